"""When the model may be asked, and what it may cost."""

from ....core.errors import SuiteError
from ....core.profile import Profile
from ....host.llm import client
from .. import store
from ..days import midnight
from ..settings import DAILY_TOKENS, MODEL

_PURPOSE = "sorting"
_ROOM_TO_THINK, _SECONDS = 1500, 20
_REST, _REST_SECONDS = "model rests until", 600


def spent_today(profile: Profile, now: float) -> int:
    query = "SELECT total(tokens) FROM costs WHERE at >= ? AND purpose = ?"
    rows = store.DATABASE.select(profile, query, midnight(profile, now).timestamp(), _PURPOSE)
    return int(rows[0][0]) if rows else 0


def may_ask(profile: Profile, now: float) -> bool:
    return client.available() and profile.get(MODEL) and not is_resting(profile, now)


def is_resting(profile: Profile, now: float) -> bool:
    """After a failure, so that a model that is down is not asked at every message."""
    return now < float(store.mark(profile, _REST) or 0)


def ask(profile: Profile, instructions: str, question: str, answer_tokens: int, now: float) -> str:
    expected = client.estimate_tokens(instructions + question) + answer_tokens
    if spent_today(profile, now) + expected > profile.get(DAILY_TOKENS):
        raise SuiteError(f"Today's tokens are spent. Wait a day, or raise {DAILY_TOKENS.key}.")
    store.add_cost(profile, now, _PURPOSE, expected)  # first, since Hermes may exit meanwhile
    try:
        reply = client.ask(
            instructions, question, purpose="focus", most_tokens=_ROOM_TO_THINK, seconds=_SECONDS
        )
    except SuiteError:
        store.add_cost(profile, now, _PURPOSE, -expected)
        if client.available():
            store.set_mark(profile, _REST, now + _REST_SECONDS)
        raise
    store.add_cost(profile, now, _PURPOSE, reply.tokens - expected)
    return reply.text
