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


class Merge(TypedDict):
    """Spellings that the owner has approved to be read as others."""

    id: str
    part: str
    column: str
    spellings: dict[str, str]


class Metric(TypedDict):
    name: str
    expression: str
    columns: list[str]
    """Those of the data set that it was saved for."""


class TableRef(TypedDict):
    source: Source
    part: str | None
    """None for the largest table in the source."""
    merges: list[Merge]


def family(path: str) -> str:
    """How the names of a file's typed copies start."""
    import hashlib

    return hashlib.sha256(path.encode(errors="surrogatepass")).hexdigest()[:16]
