"""Parked side quests, and the weekly run that works through them."""
