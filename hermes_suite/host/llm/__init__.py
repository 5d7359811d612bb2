"""The user's model: its requests as events, and the one way to ask it."""
