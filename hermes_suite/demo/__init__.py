"""A real Hermes in a throw-away home, driven by a scripted model. The tests use it too."""
