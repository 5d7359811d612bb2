"""Runs a Python program that is not trusted."""
