"""What tool calls showed: observations, their typed facts, and the ledger that keeps them."""
