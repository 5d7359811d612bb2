"""A plan whose state follows what really happened."""
