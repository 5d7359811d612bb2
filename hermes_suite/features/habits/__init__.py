"""Habits: how the user wants things done, learnt from their own words."""
