"""Checks a paper's reported statistics, with no model and no script."""
