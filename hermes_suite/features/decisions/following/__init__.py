"""The uses at work in a conversation: each in shadow, where it only logs, or live."""
