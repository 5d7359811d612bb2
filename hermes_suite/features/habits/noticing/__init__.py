"""Finds, by rule, where the user says how they want things done."""
