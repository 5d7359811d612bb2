"""Data receipts: read-only SQL over files, and a check of every number in the answer."""
