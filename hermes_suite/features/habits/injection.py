"""Gives the agent a habit when it first applies, and sees whether it is followed.

Hermes keeps the added text with its message, so a habit is sent once: again only after
compression, and with a retraction once it no longer holds. Nothing earlier is ever changed.
"""

from collections.abc import Sequence

from ...core.command import Call
from ...core.profile import Profile
from ...host.history.user_messages import context_mark
from ...host.llm.client import estimate_tokens
from ...similarity.words import terms
from . import store
from .habit import is_kept, stems
from .relevance import in_force, relevant
from .settings import TOKENS
from .store import Known
from .turns import Turn

_MOST_TOLD = 5000
_HEADING = "[The user's standing preferences. What they ask for now comes first."


def open_turn(call: Call, message: str) -> tuple[Turn, str]:
    """The turn, and the text for the model."""
    approved = store.approved(call.profile)
    habits = _active(call, relevant(approved, message, call.cwd))
    budget = call.profile.get(TOKENS)
    retraction = _retract(call, approved)
    untold = _untold(call, habits)
    sent: list[Known] = []
    for known in untold:
        if estimate_tokens(retraction + _block([*sent, known])) <= budget:
            sent.append(known)
    _note_told(call, sent)
    known_to_agent = [known for known in habits if known in sent or known not in untold]
    text = "\n".join(filter(None, (retraction, _block(sent))))
    return Turn(message, approved, known_to_agent), text


def fits(profile: Profile, known: Known) -> bool:
    return estimate_tokens(_block([known])) <= profile.get(TOKENS)


def before_command(call: Call, turn: Turn, command: str) -> str | None:
    """Stops a program that a habit rules out, if nothing has told the agent of that habit yet."""
    turn.ran_what_was_named |= command.lower().partition(" ")[0] in turn.message.lower()
    touched = [known for known in turn.approved if is_kept(known.habit, command) is not None]
    touched = _active(call, in_force(touched, call.cwd))
    broken = [k for k in touched if not (is_kept(k.habit, command) or k.habit.condition)]
    if broken:
        from .noticing.sightings import programs_in

        broken = _untold(call, [k for k in broken if k.habit.avoid in programs_in(command)])
    if broken and not any(known.habit.avoid in turn.message.lower().split() for known in broken):
        _note_told(call, broken)
        for known in broken:
            store.change(
                call.profile, "UPDATE habits SET caught = caught + 1 WHERE id = ?", known.id
            )
        return f"Not run. {_block(broken)} Go by that, or run it again if it does not apply here."
    for known in touched:
        # Asking for the other thing is the user's own exception.
        excepted = known.habit.avoid and stems(known.habit.avoid) <= set(terms(turn.message[:4000]))
        if not excepted and turn.kept.get(known.id, True):
            turn.kept[known.id] = bool(is_kept(known.habit, command))
    return None


def read_answer(turn: Turn, answer: str) -> None:
    """For a habit that names two things, such as units, and that no command has settled."""
    contrasts = [k for k in turn.habits if k.habit.use and k.habit.avoid and k.id not in turn.kept]
    said = set(terms(answer[:20_000])) if contrasts else set()
    for known in contrasts:
        used, avoided = (stems(side) <= said for side in (known.habit.use, known.habit.avoid))
        if used or avoided:
            turn.kept[known.id] = used


def close_turn(call: Call, turn: Turn) -> None:
    names = {known.id for known in turn.habits} | turn.kept.keys()
    if names:
        with store.DATABASE.transaction(call.profile, writing=True) as db:
            db.executemany(
                """UPDATE habits SET applied = applied + 1, followed = followed + ?,
                   broken = broken + ? WHERE id = ?""",
                [(turn.kept.get(n) is True, turn.kept.get(n) is False, n) for n in names],
            )


def _active(call: Call, habits: Sequence[Known]) -> list[Known]:
    return [known for known in habits if known.state(call.profile) == "active"]


def _block(habits: Sequence[Known]) -> str:
    lines = (
        f"- {k.id}{f' ({k.habit.scope})' * bool(k.habit.project)}: {k.habit.statement}"
        for k in habits
    )
    return "\n".join([_HEADING, *lines]) + "]" if habits else ""


def _untold(call: Call, habits: Sequence[Known]) -> list[Known]:
    if not habits:
        return []
    query = "SELECT habit FROM told WHERE conversation = ? AND session = ? AND context = ?"
    context = context_mark(call.profile, call.session)
    rows = store.DATABASE.select(call.profile, query, call.conversation, call.session, context)
    told = {row["habit"] for row in rows}
    return [known for known in habits if known.id not in told]


def _note_told(call: Call, habits: Sequence[Known]) -> None:
    if habits:
        context = context_mark(call.profile, call.session)
        rows = [(call.conversation, call.session, k.id, k.habit.digest, context) for k in habits]
        with store.DATABASE.transaction(call.profile, writing=True) as db:
            db.executemany("REPLACE INTO told VALUES (?, ?, ?, ?, ?)", rows)
            store.keep_newest(db, "told", _MOST_TOLD)


def _retract(call: Call, approved: Sequence[Known]) -> str:
    """By id, so that a forgotten habit's words are not kept for this."""
    where = "FROM told WHERE conversation = ? AND session = ?"
    rows = store.DATABASE.select(
        call.profile, f"SELECT habit, digest {where}", call.conversation, call.session
    )
    told = {row["habit"]: row["digest"] for row in rows}
    standing = _active(call, [k for k in approved if told.get(k.id) == k.habit.digest])
    gone = sorted(told.keys() - {known.id for known in standing})
    for name in gone:
        store.change(
            call.profile, f"DELETE {where} AND habit = ?", call.conversation, call.session, name
        )
    return f"[Withdrawn by the user, so disregard what was sent as: {', '.join(gone)}]" * bool(gone)
