"""Runs DuckDB in a worker process, where its time and memory can be bounded."""
