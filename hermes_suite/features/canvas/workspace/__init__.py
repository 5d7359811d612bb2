"""Sees what changes in a folder, by content."""
