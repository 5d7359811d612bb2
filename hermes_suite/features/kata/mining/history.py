"""The past turns, with each call listed under its form."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ....host.history.tool_calls import PastTurn
from ..definition import Kata
from ..rules import NEEDS_THE_AGENT, Rules
from .replay import Form, Run, Track, form_of_step, runs_of

_SAMPLE = 20

Place = tuple[Track, int]
Item = TypeVar("Item")


class History:
    def __init__(self, turns: Iterable[PastTurn], rules: Rules) -> None:
        self.tracks = [Track(turn, rules) for turn in turns]
        self.places: dict[Form, list[Place]] = defaultdict(list)
        for track in self.tracks:
            for position, (form, call) in enumerate(zip(track.forms, track.calls, strict=True)):
                if not call.failed and call.tool not in NEEDS_THE_AGENT:
                    self.places[form].append((track, position))
        self.size = sum(len(track.calls) for track in self.tracks)

    def runs_of(self, kata: Kata) -> list[Run]:
        return list(runs_of(kata, self.places.get(form_of_step(kata.steps[0]), ())))


def conversations(tracks: Iterable[Track]) -> int:
    return len({track.turn.conversation for track in tracks})


def spread(items: Sequence[Item], most: int = _SAMPLE) -> list[Item]:
    """Evenly, and mixed so that the first few come from far apart."""
    chosen = [items[n * len(items) // most] for n in range(most)] if len(items) > most else items
    return [item for start in range(3) for item in chosen[start::3]]
