"""Checks the numbers in a text against tables: binds each to what it is said to be, then compares.

`verdicts.check` is the way in, and `output.tables_in` reads tables from what a tool printed.
"""
