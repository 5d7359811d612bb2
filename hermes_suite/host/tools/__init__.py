"""Hermes's tools: what they do, where they work, and how to call one."""
