"""Who is asking: the owner, an agent or a guest."""
