"""Checkpoints: a log of every change to the agent's memory and skills, and a way back."""
