"""The only code that knows Hermes: its hooks, its home, its history and its file rules."""
