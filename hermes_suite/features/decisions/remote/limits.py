"""How many requests may be sent: in a turn, in a day and at once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from ....core.command import Call, Caller
from ....core.errors import SuiteError
from ....core.files import locked, private_folder
from .. import store
from ..conversations import conversation
from ..settings import AT_ONCE, DAY_REQUESTS, TURN_REQUESTS

_counting = Lock()


def spend(call: Call, size: int, unasked: bool) -> None:
    """Raise if a budget has no room for one more request. The owner's commands have no turn."""
    if call.caller is Caller.AGENT:
        with _counting:
            made = conversation(call).turn.requests
            spent = made["all"] >= call.profile.get(TURN_REQUESTS)
            if spent or (unasked and made["unasked"]):
                raise SuiteError(f"this turn's budget is spent ({TURN_REQUESTS.key})")
            made.update(all=1, unasked=int(unasked))
    if not store.spend(call.profile, size, call.profile.get(DAY_REQUESTS)):
        raise SuiteError(f"today's budget is spent ({DAY_REQUESTS.key})")


@contextmanager
def slot(call: Call, deadline: float) -> Iterator[None]:
    """One of a few lock files, so that the limit holds across processes."""
    folder = private_folder(call.profile.state / "decisions-slots")
    while time.monotonic() < deadline:
        for number in range(call.profile.get(AT_ONCE)):
            with locked(folder / str(number), 0) as taken:
                if taken:
                    yield
                    return
        time.sleep(0.01)
    raise SuiteError("time ran out")
