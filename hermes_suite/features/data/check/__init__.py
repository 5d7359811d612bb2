"""Traces each number in a text to a receipt, with rules alone: no model is asked."""
