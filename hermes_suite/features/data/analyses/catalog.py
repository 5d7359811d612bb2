"""The analyses, by the names that receipts keep in order to run them again."""

from collections.abc import Callable
from importlib import import_module

from .findings import Outcome

_ANALYSES = {
    "profile": ("profile", "profile"),
    "column": ("column", "describe"),
    "links": ("links", "links"),
    "drivers": ("drivers", "drivers"),
    "compare": ("groups", "compare"),
    "diff": ("versions", "diff"),
    "merge": ("merging", "effect"),
    "explain": ("steps", "explain"),
    "metric": ("metric", "trial"),
}


def analysis(name: str) -> Callable[..., Outcome]:
    """Only this one is imported."""
    module, function = _ANALYSES[name]
    found: Callable[..., Outcome] = getattr(import_module(f".{module}", __package__), function)
    return found
