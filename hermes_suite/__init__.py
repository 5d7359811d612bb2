"""Hermes Suite: the model proposes, the suite observes, a person decides."""

__version__ = "0.4.0"
