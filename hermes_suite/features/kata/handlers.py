"""What kata does unasked: names a fitting kata, and starts mining now and then."""

import re
import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...core import jobs
from ...core.command import Call
from ...core.conversation_state import ConversationState
from ...core.events import Context, ToolFinished, TurnEnded, TurnStarted
from ...core.files import private_folder
from ...core.profile import Profile
from ...core.text import pluralize, truncate
from ...host.tools import nested_calls
from .settings import AUTO, TOOL

if TYPE_CHECKING:
    from .cues import Cues

_MOST_OFFERED = 3
_BUSY_TURNS, _HOUR, _DAY = 3, 3600, 86400

_calls = ConversationState[int]()
"""In each turn that is under way."""


class _Offer(NamedTuple):
    name: str
    cues: "Cues"
    line: str


def offer_fitting(event: TurnStarted) -> Context | None:
    profile = event.call.profile
    if not (folder := _changed(profile.records / "katas")):
        return None
    from .cues import Request

    offers = _offers(profile, folder, _changed(profile.state / "kata.db"))
    request, named = Request.of(event.message), re.findall(r"[\w-]+", event.message[:2000].lower())
    # A name of one word may be there by chance.
    names = {name for name in named if "-" in name or "_" in name or "kata" in named}
    fitting = [offer for offer in offers if offer.name in names or offer.cues.fit(request)]
    fitting.sort(key=lambda offer: -offer.cues.fit(request))
    if not (fitting and nested_calls.conversation_has(event.call, TOOL)):
        return None
    lines = "\n".join(offer.line for offer in fitting[:_MOST_OFFERED])
    return Context(
        f"[If one of these routines fits, kata_run makes all its calls at once:\n{lines}]"
    )


def count_call(event: ToolFinished) -> None:
    profile, session = event.call.profile, event.call.session
    _calls.put(profile, session, (_calls.get(profile, session) or 0) + 1)


def mine_when_due(event: TurnEnded) -> None:
    """Only a turn with several calls can hold a routine. Each adds a byte to a tally."""
    profile = event.call.profile
    if (_calls.pop(profile, event.call.session) or 0) < 2:
        return
    _note_schemas(profile, int(time.time() // _HOUR))
    if not profile.get(AUTO):
        return
    tally, stamp = private_folder(profile.state) / "kata.turns", profile.state / "kata.mined"
    with tally.open("ab") as file:
        file.write(b".")
        turns = file.tell()
    last = _changed(stamp) / 1e9
    since = abs(time.time() - last)
    if (turns >= _BUSY_TURNS and since > _HOUR) or (last and since > _DAY):
        stamp.touch(0o600)
        tally.write_bytes(b"")  # Windows deletes no file that another process has open
        jobs.start(profile, "kata", "mine")


def mine(call: Call) -> str:
    from .proposals import mine

    found = mine(call)
    calls = pluralize(found["calls"], "call")
    return f"{calls} read; {pluralize(len(found['proposals']), 'proposal')}"


def take_arrivals(call: Call) -> str:
    if not _changed(call.profile.records / "katas"):
        return "no katas"
    from .proposals import take_arrivals

    return f"{pluralize(take_arrivals(call), 'kata')} arrived"


@lru_cache(maxsize=32)
def _offers(profile: Profile, *stamps: int) -> list[_Offer]:
    """Read again only when the records or the store have changed."""
    from .cues import Cues
    from .definition import signature, stored
    from .library import Library
    from .views import call_line

    library, offers = Library(profile), []
    if library.arrivals():
        jobs.start(profile, "kata", "arrivals")
    for name, version in library.current().items():
        if version.state == "active":
            kata = stored(version.definition)
            calls = "; ".join(truncate(call_line(vars(step)), 160) for step in kata.steps)
            line = f"- {name}, with inputs {signature(kata) or '{}'}: {calls}"
            offers.append(_Offer(name, Cues.of(name, kata), line))
    return offers


@lru_cache(maxsize=32)
def _note_schemas(profile: Profile, hour: int) -> None:
    """The history lacks them, and neither a job nor the script loads Hermes."""
    from .store import Store

    Store(profile).note_schemas(nested_calls.tool_schemas())


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0
