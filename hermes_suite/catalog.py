"""Everything that the suite offers. A new feature is its folder's name here."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from .admin.doctor import doctor
from .admin.features import demo, off, on, status
from .admin.inbox import approve, inbox, reject
from .admin.installation import recover, ui
from .admin.jobs import jobs
from .core.dispatcher import Suite
from .core.feature import Feature

if TYPE_CHECKING:
    from .core.events import Handler

_FOLDERS = (
    "claims",
    "data",
    "checkpoint",
    "sync",
    "canvas",
    "kata",
    "audit",
    "focus",
    "habits",
    "decisions",
)


class _Features:
    """Each is imported once it is reached, so that a command pays for few besides its own."""

    def __iter__(self) -> Iterator[Feature]:
        return map(_feature, _FOLDERS)


@cache
def _feature(folder: str) -> Feature:
    found: Feature = import_module(f".features.{folder}.feature", __package__).FEATURE
    return found


def _ledger_handlers() -> "Iterable[Handler]":
    from .evidence.ledger import handlers

    return handlers()


SUITE = Suite(
    commands=(status, doctor, on, off, inbox, approve, reject, jobs, ui, recover, demo),
    features=_Features(),
    ledger=Feature("evidence", "What tool calls showed", True, handlers=_ledger_handlers),
)
