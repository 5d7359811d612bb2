"""Renderings of the same commands: agent tools, the command line and `/suite`."""
