"""The passages in a tool's result, and the result without those that failed the screen."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

is_retrieval = re.compile(
    r"(?:web|browser|mcp)_\w+|(?!tool_|data_)\w+_(?:search|recall|retrieve|fetch)"
).fullmatch
"""Not the readers of files: the agent might write back what it read, gaps included."""

_SHORTEST = 16
_DEEPEST = 100


def parse_result(result: str) -> Any:
    """What is not JSON, or is nested too deeply to walk, stays one text."""
    try:
        value = json.loads(result)
    except (ValueError, RecursionError):
        return result
    level = [value]
    for _ in range(_DEEPEST):
        level = [inner for part in level for inner in _inside(part)]
    return result if level else value


def passages_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) >= _SHORTEST:
        yield value
    for inner in _inside(value):
        yield from passages_in(inner)


def hits_in(value: Any) -> list[dict[str, Any]]:
    """The first list of records, as a search returns them."""
    if isinstance(value, dict):
        return next(filter(None, map(hits_in, value.values())), [])
    is_list = isinstance(value, list) and all(isinstance(hit, dict) for hit in value)
    return value if is_list else []


def rewrite_result(value: Any, texts: Mapping[str, str], dropped: Collection[int]) -> str:
    """`texts` maps a passage to its replacement, and `dropped` holds the `id` of each hit."""

    def changed(part: Any) -> Any:
        if isinstance(part, dict):
            return {changed(key): changed(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [changed(inner) for inner in part if id(inner) not in dropped]
        return texts.get(part, part) if isinstance(part, str) else part

    new = changed(value)
    return new if isinstance(new, str) else json.dumps(new, ensure_ascii=False)


def _inside(value: Any) -> list[Any]:
    """Keys too, since the model reads them."""
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value if isinstance(value, list) else []
