"""Sync: the same agent on every machine, encrypted, with nothing lost."""
