"""The only path by which a judged text leaves the machine."""

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from itertools import chain
from typing import Any

from ....core.command import Call
from ....core.errors import SuiteError
from ....core.redaction import redact
from ..questions import Judged, Question
from ..settings import AT_ONCE, backend_of
from . import hermes, jev, limits
from .answers import verdict_from
from .packing import Batch, batches, encoded

BACKENDS = {"jev": jev, "hermes": hermes}
SECONDS = 30.0
SECONDS_UNASKED = 4.0
_PAUSES = (0.25, 0.5)


def judge(call: Call, questions: Mapping[str, Question], *, unasked: bool) -> Judged:
    """Each question ends up with a verdict, or among the unjudged."""
    source = backend_of(call.profile)
    try:
        BACKENDS[source].check(call.profile)
    except SuiteError as error:
        return Judged({}, dict.fromkeys(questions, str(error)))
    judged = Judged({}, dict.fromkeys(_with_secrets(questions), "it seems to hold a secret"))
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
    with limits.slot(call, deadline):
        if not (backend := BACKENDS.get(backend_of(call.profile))):
            raise SuiteError("the back end was made local meanwhile")
        limits.spend(call, len(encoded(batch.body)), unasked)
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
