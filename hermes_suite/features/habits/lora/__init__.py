"""The optional local model: its lessons, training, versions and routing."""
