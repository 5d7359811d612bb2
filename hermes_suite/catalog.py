"""Everything that the suite offers. A new feature is one name here."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from .admin.doctor import doctor
from .admin.features import demo, off, on, status
from .admin.inbox import approve, inbox, jobs, reject
from .admin.ui_install import ui
from .core.dispatcher import Suite
from .core.feature import Feature

_NAMES = ("data", "checkpoints", "sync", "canvas", "kata", "audit", "focus", "habits", "decisions")


class _Features:
    """Each is imported once it is reached, so that a command pays for few besides its own."""

    def __iter__(self) -> Iterator[Feature]:
        return map(_feature, _NAMES)


@cache
def _feature(name: str) -> Feature:
    found: Feature = getattr(import_module(f".features.{name}.feature", __package__), name.upper())
    return found


SUITE = Suite(
    commands=(status, doctor, on, off, inbox, approve, reject, jobs, ui, demo),
    features=_Features(),
)
