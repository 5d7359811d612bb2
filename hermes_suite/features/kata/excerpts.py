"""The little of a value that is kept: redacted first, so that no cut hides a secret's shape."""

from itertools import islice
from typing import Any

from ...core.redaction import MARK, is_secret_name, redact
from ...host.tools.traits import value_of
from .extractors import as_text

_CHARACTERS, _ITEMS, _DEPTH = 200, 10, 2


def result_excerpt(result: str) -> str:
    """Decoded first, since JSON's escapes would hide a secret's name or beginning."""
    return str(excerpt(as_text(excerpt(value_of(result)))))


def excerpt(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        text = redact(value[: 10 * _CHARACTERS])
        return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"
    if not isinstance(value, dict | list):
        return value
    if depth > _DEPTH:
        return "…"
    if isinstance(value, list):
        return [excerpt(item, depth + 1) for item in value[:_ITEMS]] + ["…"] * (len(value) > _ITEMS)
    return {
        key: MARK if is_secret_name(key) else excerpt(inner, depth + 1)
        for key, inner in islice(value.items(), _ITEMS)
    }
