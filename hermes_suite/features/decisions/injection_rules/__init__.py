"""Finds prompt injection: the sentences of a passage that give orders to the AI."""
