"""From the turns in Hermes's history to the few katas worth proposing."""
