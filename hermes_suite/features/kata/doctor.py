"""Kata's status line and checks."""

from collections import Counter

from ...core.command import Call
from ...core.text import pluralize
from .library import Library
from .store import Store


def status(call: Call) -> str:
    if not (call.profile.state / "kata.db").exists():
        return "no katas yet; try `kata mine`"
    library = Library(call.profile)
    current = library.current()
    states = Counter[str](v.state for v in current.values() if v.state != "proposed")
    states["proposed"] = len(library.waiting())
    saved = sum(library.store.savings(name)["requests"] for name in current)
    found = ", ".join(f"{count} {state}" for state, count in states.items() if count)
    found = found or "no katas yet"
    return f"{found}; {pluralize(saved, 'request')} saved" if saved else found


def check_store(call: Call) -> str:
    return f"{pluralize(len(Store(call.profile).versions()), 'version')} on record"
