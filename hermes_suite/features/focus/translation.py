"""What focus says, in Hermes's display language: English or Portuguese."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ...core.profile import Profile
from ...host.home.locale import language

Say = Callable[..., str]

NUDGE = (
    'Focus: this has moved from “{}” to “{}”. Say "park it" to save that for later, or carry on.'
)
TAPS = "Park it: {}   No more today: {}"
RAN = "Focus: the queue has run. To see what came of it: /suite focus queue"
PRIORITY = "A hidden priority? {} detours were about “{}”."
COST = "Shares are of active time. Messages: {}. Tokens: {}. Nudges: {}. Focus's own tokens: {}."
OVER_BUDGET = "The run reached its budget."


def translator(profile: Profile) -> Say:
    """A function from an English phrase, and the values for its gaps, to what the owner reads."""
    phrases = _portuguese() if language(profile) == "pt" else {}
    return lambda phrase, *values: phrases.get(phrase, phrase).format(*values)


@cache
def _portuguese() -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_name("portuguese.json").read_bytes()))
