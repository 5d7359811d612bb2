"""Finds the routines that the agent repeats, and runs an approved one as a single call."""
