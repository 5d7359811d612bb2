"""How well the sorting does on messages whose right label is known."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ....core.command import Call, Result
from ....core.errors import SuiteError
from ....core.profile import Profile
from ....core.redaction import without_credentials
from .. import store
from ..goals import current
from . import allowance, asking, cases, context, local, meaning
from .labels import DETOUR, UNSORTED, Context, Example, Source, Verdict

_MOST_CASES, _MOST_BYTES, _MISSES_SHOWN = 2_000, 2_000_000, 20
_OWN_MESSAGES = 500
_Case = tuple[Example, Context]


def score(call: Call, file: Path | None, with_model: bool) -> Result:
    profile, model = call.profile, meaning.embedder(call.profile)
    every = _in_file(file) if file else _own(profile)
    given = []
    for done, (case, known) in enumerate(every):
        call.progress("Sorting", done / len(every))
        verdict = local.sort(case.text, known, model)
        given.append(UNSORTED if verdict.source == Source.GUESS else verdict.label)
    return {
        "of": "file" if file else "own",
        "cases": len(every),
        "by": Source.MEANING if model else Source.WORDS,
        "local": _tally(every, given),
        "model": _by_model(call, every, bool(file)) if with_model else None,
    }


def _in_file(file: Path) -> list[_Case]:
    if not file.is_file():
        raise SuiteError(f"There is no file {file}. Give one of cases, as the manual describes.")
    if file.stat().st_size > _MOST_BYTES:
        raise SuiteError(f"{file} is over {_MOST_BYTES:,} bytes. Give part of it.")
    try:
        people = cases.people_in((data := file.read_bytes()).decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        raise SuiteError(f"{file} is not UTF-8 text. Save it as that.") from error
    count = sum(len(session) for person in people for session in person.sessions)
    if not 1 <= count <= _MOST_CASES:
        raise SuiteError(f"{file} has {count:,} messages. Give 1 to {_MOST_CASES:,}.")
    return [case for person in people for case in cases.replayed(person)]


def _own(profile: Profile) -> list[_Case]:
    """The latest that the owner or the model labelled, each against those before it."""
    goals, sessions = current(profile), defaultdict(list)
    rows = store.DATABASE.select(
        profile, "SELECT * FROM messages ORDER BY id DESC LIMIT ?", _OWN_MESSAGES
    )
    for row in reversed(rows):
        if goals and context.holds(row, goals):
            sessions[row["conversation"]].append(Example(row["text"], context.verdict(row)))
    vocabulary = context.vocabulary(profile)
    every = [
        (case, known._replace(vocabulary=vocabulary))
        for case, known in cases.replayed(cases.Person(goals, list(sessions.values())))
        if case.verdict.source in (Source.OWNER, Source.MODEL)
    ]
    if not every:
        raise SuiteError(
            "No message has a label of yours or of the model's yet. Correct some with "
            "`hermes suite focus fix`, or give a file of cases."
        )
    return every


def _by_model(call: Call, every: Sequence[_Case], in_file: bool) -> Result:
    """One question a message, as in a conversation. Its own labels would tell nothing."""
    asked = [pair for pair in every if in_file or pair[0].verdict.source == Source.OWNER]
    now, started, given, stopped = time.time(), time.monotonic(), list[str](), ""
    spent = allowance.spent_today(call.profile, now)
    for case, known in asked:
        call.progress("Asking", len(given) / len(asked))
        after = known.thread.text.rpartition("\n")[2] if known.thread else ""
        # Naming every goal as known keeps a file's goals out of the stored vocabulary.
        known = known._replace(vocabulary={goal.text: "" for goal in known.goals})
        try:
            verdicts = asking.ask(call.profile, [asking.Doubt(case.text, after)], known, now)
        except SuiteError as error:
            if not given:
                raise
            stopped = str(error)
            break
        given.append(verdicts.get(0, Verdict(UNSORTED)).label)
    count = max(len(given), 1)
    return _tally(asked[: len(given)], given) | {
        "tokens_each": round((allowance.spent_today(call.profile, now) - spent) / count),
        "seconds_each": round((time.monotonic() - started) / count, 2),
        "stopped": stopped,
    }


def _tally(every: Sequence[_Case], given: Iterable[str]) -> Result:
    rows = [(case, known, label) for (case, known), label in zip(every, given, strict=True)]
    pairs = [(case.verdict.label, label) for case, _, label in rows]
    misses = [
        {
            "text": without_credentials(case.text),
            "is": _name(case.verdict.label, known),
            "sorted_as": _name(label, known),
        }
        for case, known, label in rows
        if label not in (case.verdict.label, UNSORTED)
    ]
    return {
        "cases": len(pairs),
        "decided": sum(label != UNSORTED for _, label in pairs),
        "right": sum(right == label for right, label in pairs),
        "detours": sum(right == DETOUR for right, _ in pairs),
        "detours_noticed": pairs.count((DETOUR, DETOUR)),
        "false_detours": sum(right != label == DETOUR for right, label in pairs),
        "misses": misses[:_MISSES_SHOWN],
    }


def _name(label: str, known: Context) -> str:
    return next((goal.text for goal in known.goals if goal.id == label), label)
