"""The only path by which a judged text leaves the machine, and the limits on it."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from itertools import chain
from threading import Lock
from typing import Any

from ....core.command import Call, Caller
from ....core.errors import SuiteError
from ....core.files import locked, private_folder
from ....core.redaction import redact
from .. import store
from ..conversations import conversation
from ..questions import Judgments, Question
from ..settings import AT_ONCE, DAY_REQUESTS, TURN_REQUESTS, backend_of
from . import hermes, jev
from .jev_format import Batch, batches, encode, verdict_from

BACKENDS = {"jev": jev, "hermes": hermes}
SECONDS = 30.0
SECONDS_UNASKED = 4.0
_PAUSES = (0.25, 0.5)


def judge(call: Call, questions: Mapping[str, Question], *, unasked: bool) -> Judgments:
    """Each question ends up with a verdict, or among the unjudged."""
    source = backend_of(call.profile)
    try:
        BACKENDS[source].check(call.profile)
    except SuiteError as error:
        return Judgments({}, dict.fromkeys(questions, str(error)))
    judged = Judgments({}, dict.fromkeys(_with_secrets(questions), "it seems to hold a secret"))
    sendable = {name: q for name, q in questions.items() if name not in judged.unjudged}
    for batch, future in _sent(call, list(batches(sendable)), unasked):
        answers, failure = _outcome(future)
        for number, name in enumerate(batch.names):
            if verdict := verdict_from(questions[name], answers.get(f"q{number}"), source):
                judged.verdicts[name] = verdict
            else:
                judged.unjudged[name] = failure
    return judged


def _with_secrets(questions: Mapping[str, Question]) -> list[str]:
    """Reads the whole of each text: a clipped one can hold half a key, or lose its label."""
    texts = {
        name: {q.asks, *q.about.values(), *q.options, *q.options.values()}
        for name, q in questions.items()
    }
    secret = {text for text in set(chain(*texts.values())) if redact(text) != text}
    return [name for name in questions if not secret.isdisjoint(texts[name])]


def _sent(call: Call, packed: list[Batch], unasked: bool) -> list[tuple[Batch, Future[Any]]]:
    """Returns at the deadline, whatever a back end makes of its own timeout."""
    seconds = SECONDS_UNASKED if unasked else SECONDS
    deadline = time.monotonic() + seconds
    pool = ThreadPoolExecutor(call.profile.get(AT_ONCE))
    futures = [pool.submit(copy_context().run, _send, call, b, unasked, deadline) for b in packed]
    wait(futures, seconds)
    pool.shutdown(wait=False, cancel_futures=True)
    return list(zip(packed, futures, strict=True))


def _send(call: Call, batch: Batch, unasked: bool, deadline: float) -> Any:
    if not batch.fits:
        raise SuiteError("it is too large for one request")
    for pause in () if unasked else _PAUSES:
        with suppress(jev.Busy):
            return _send_once(call, batch, unasked, deadline)
        time.sleep(pause)
    return _send_once(call, batch, unasked, deadline)


def _send_once(call: Call, batch: Batch, unasked: bool, deadline: float) -> Any:
    with slot(call, deadline):
        if not (backend := BACKENDS.get(backend_of(call.profile))):
            raise SuiteError("the back end was made local meanwhile")
        spend(call, len(encode(batch.body)), unasked)
        return backend.answers(call.profile, batch.body, deadline)


def _outcome(future: Future[Any]) -> tuple[Mapping[str, Any], str]:
    """The answers, and the reason to give for any that is missing."""
    if future.cancelled() or not future.done():
        return {}, "time ran out"
    try:
        answers = future.result()
    except SuiteError as error:
        return {}, str(error)
    return answers if isinstance(answers, Mapping) else {}, "the answer did not fit the question"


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
