"""Checks what an answer says was done against the tool calls behind it."""
