"""Habits in the inbox: those noticed here, and those that came by sync or a restore."""

import time
from collections.abc import Mapping
from typing import Any

from ...core import inbox
from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.inbox import Preview
from ...core.profile import Profile
from ...core.text import format_time, truncate
from . import store
from .forget import erase
from .habit import LONGEST, Habit, agree, conflict, fingerprint, from_record
from .injection import fits
from .lora import routes
from .relevance import probes
from .settings import RECORDS, TOKENS
from .store import PROPOSED_AT, Known

MOST_APPROVED = 500
_LEFT_FOR_OTHERS = 10


def gather(call: Call) -> None:
    if store.DATABASE.path(call.profile).exists() or RECORDS.all(call.profile):
        take_arrivals(call.profile)
        update_inbox(call.profile)


def take_arrivals(profile: Profile) -> None:
    """A record that is new or changed has no approval here."""
    records = {name: from_record(record) for name, record in RECORDS.all(profile).items()}
    with store.DATABASE.transaction(profile, writing=True) as db:
        known = {row["id"]: store.known_from(row) for row in db.execute("SELECT * FROM habits")}
        for name, habit in records.items():
            ours = known.get(name)
            if habit and not (ours and ours.habit.digest == habit.digest):
                store.save(db, Known(name, habit, "", PROPOSED_AT, True, time.time()))
        for name in known.keys() - records.keys():
            db.execute(
                """DELETE FROM habits WHERE id = ?1 AND (decision = 'declined' OR decision = ''
                   AND NOT EXISTS (SELECT 1 FROM evidence WHERE habit = ?1))""",
                (name,),
            )


def update_inbox(profile: Profile) -> Result:
    """Makes the inbox hold what is proposed now, strongest first, as far as it has room."""
    proposed = store.habits(profile, "decision = '' AND strength >= ?", PROPOSED_AT)
    requests = [_request(known) for known in proposed]
    items = {}
    for item in inbox.items(profile):
        if item.feature == "habits" and "habit" in item.request:
            if item.request in requests:
                items[item.request["habit"]] = item.id
            else:
                inbox.remove(profile, item)
    room = max(0, inbox.MOST_ITEMS - _LEFT_FOR_OTHERS - len(inbox.items(profile)))
    for known in [known for known in proposed if known.id not in items][:room]:
        summary = f"A habit, {known.habit.scope}: {truncate(known.habit.statement, 200)}"
        digest = _digest(profile, known)
        items[known.id] = inbox.add(profile, "habits", summary, _request(known), digest)
    shown = [
        {"id": items[k.id], "habit": k.id, **k.habit._asdict()} for k in proposed if k.id in items
    ]
    return {"proposals": shown, "queued": len(proposed) - len(shown)}


def preview(call: Call, request: Mapping[str, Any]) -> Preview:
    if "habit" not in request:
        return routes.preview(call, request)
    known = store.find(call.profile, request["habit"])
    evidence = store.evidence(call.profile, known.id)
    lines = [f"The agent will be told, {known.habit.scope}: {known.habit.statement}"]
    lines += [
        f"{format_time(e['at'])}, {'against it' if e['against'] else e['kind']}: {e['quote']}"
        for e in evidence[-5:]
    ] or ["It came by sync or from a checkpoint. You have not said it on this machine."]
    fitting = [p["request"] for p in probes(call.profile, known) if p["applies"]]
    lines.append(f"With requests such as: {fitting[-1]}")
    lines += [f"It replaces {k.id}: {k.habit.statement}" for k in _replaced(call.profile, known)]
    return Preview("\n".join(lines), _digest(call.profile, known))


def approve(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    if "habit" not in request:
        return routes.approve(call, request, digest)
    known = store.find(call.profile, request["habit"])
    if _digest(call.profile, known) != digest:
        raise SuiteError("The habit has changed meanwhile. Look at it again: hermes suite inbox")
    return _adopt(call.profile, known)


def reject(call: Call, request: Mapping[str, Any]) -> None:
    """One that another machine uses keeps its record, or sync would delete it there."""
    if "habit" not in request:
        routes.reject(call, request)
        return
    name = request["habit"]
    if RECORDS.get(call.profile, name):
        store.change(call.profile, "UPDATE habits SET decision = 'declined' WHERE id = ?", name)
    else:
        erase(call.profile, store.habits(call.profile, "id = ?", name))


def write(profile: Profile, known: Known | None, statement: str, project: str | None) -> Result:
    """The owner's own wording, which needs no further approval."""
    from .noticing.rules import without_preamble
    from .noticing.sentences import scrubbed
    from .noticing.sides import sides
    from .noticing.wording import plain

    habit = known.habit if known else Habit("")
    if statement := scrubbed(" ".join(statement.split())):
        found = sides(without_preamble(plain(statement)))
        habit = Habit(statement, *found[:3], habit.project, habit.cues)
    habit = habit._replace(project=habit.project if project is None else project)
    if not from_record(habit._asdict()):
        raise UsageError(f"Say the habit in plain text, with 1 to {LONGEST} characters.")
    known = known or Known(f"h{fingerprint(habit, time.time())[:8]}", habit)
    known.habit, known.pinned, known.at = habit, True, time.time()
    return _adopt(profile, known)


def _adopt(profile: Profile, known: Known) -> Result:
    if not fits(profile, known):
        raise SuiteError(f"This habit is too long to send. Shorten it, or raise {TOKENS.key}.")
    replaced = _replaced(profile, known)
    if known.decision != "approved" and len(store.approved(profile)) >= MOST_APPROVED + len(
        replaced
    ):
        raise SuiteError(f"There are {MOST_APPROVED} habits already. Forget one first.")
    known.decision, known.strength = "approved", max(known.strength, PROPOSED_AT)
    with store.DATABASE.transaction(profile, writing=True) as db:
        store.save(db, known)
        recorded = from_record(RECORDS.get(profile, known.id))
        if not recorded or recorded.digest != known.habit.digest:
            RECORDS.put(profile, known.id, known.habit._asdict())
    erase(profile, replaced)
    update_inbox(profile)
    summary = f"{known.id} now applies {known.habit.scope}: {known.habit.statement}"
    summary += "".join(f"\nIt replaced {other.id}: {other.habit.statement}" for other in replaced)
    return {"habit": known.id, "replaced": [other.id for other in replaced], "summary": summary}


def _replaced(profile: Profile, known: Known) -> list[Known]:
    ours = known.habit
    peers = (k for k in store.approved(profile) if k.habit.project == ours.project)
    return [
        peer
        for peer in peers
        if peer.id != known.id
        and (
            conflict(peer.habit, ours) or (agree(peer.habit, ours) and peer.habit[1:4] == ours[1:4])
        )
    ]


def _request(known: Known) -> dict[str, str]:
    return {"habit": known.id, "digest": known.habit.digest}


def _digest(profile: Profile, known: Known) -> str:
    return fingerprint(known.habit.digest, sorted(k.id for k in _replaced(profile, known)))
