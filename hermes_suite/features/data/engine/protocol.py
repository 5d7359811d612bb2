"""What passes between the suite and its worker, as one JSON object a line.

A request is `{"do": method, ...arguments}`. The worker answers with any number of
`{"progress": [doing, fraction]}`, then `{"result": ...}` or `{"error": message}`.
"""

from typing import TypedDict

from ..formats import Source

QUERYING = "Running the query"
"""The one stage that the query time limit applies to. Reading a file has a longer one."""


class Limits(TypedDict):
    cache: str
    cache_mb: int
    memory_mb: int
    seconds: int


class TableRef(TypedDict):
    source: Source
    part: str | None
    """None for the largest table in the source."""
