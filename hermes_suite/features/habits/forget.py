"""Removes habits, with their evidence and every adapter that learnt from them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.profile import Profile
from ...core.text import join_items, pluralize
from ...host.history.sessions import conversation_of
from . import detector, store
from .habit import agree
from .lora import versions
from .relevance import probes, relevant
from .settings import RECORDS, draft_folder
from .store import Known


def forget_habits(call: Call, name: str, conversation: str, text: str, yes: bool) -> Result:
    profile = call.profile
    if sum(map(bool, (name.strip(), conversation.strip(), text.strip()))) != 1:
        raise UsageError("Name one of: a habit's id, --conversation ID or --text WORDS.")
    detector.read_history(profile)  # or what is unread would bring it back
    habits = _chosen(profile, name, conversation, text)
    doomed = versions.taught(profile, {known.id for known in habits})
    lines = [f"{known.id}: {known.habit.statement}" for known in habits]
    adapters = join_items(f"v{version.number}" for version in doomed)
    preview = "\n".join(["To forget, with the evidence:", *lines])
    if doomed:
        preview += f"\nAdapters to delete, with their examples: {adapters}"
    call.confirm(preview, yes)
    asked = [(k, str(p["request"])) for k in habits for p in probes(profile, k) if p["applies"]]
    lessons = versions.probes_of(profile, doomed, {known.id for known in habits})
    before = _sent(profile, asked)
    erase(profile, habits)
    result = {
        "forgotten": [known.id for known in habits],
        "adapters": [version.number for version in doomed],
        "probes": {"asked": len(asked), "before": before, "after": _sent(profile, asked)},
    }
    if lessons:
        from .lora.train import examine_remaining

        result["model_probes"] = examine_remaining(call, lessons)
    return result | {"summary": _summary(result, adapters)}


def erase(profile: Profile, habits: Sequence[Known]) -> None:
    """Adapters go first, so that a crash leaves a habit to forget again, not a stray adapter."""
    versions.delete(profile, versions.taught(profile, {known.id for known in habits}))
    if any(known.decision for known in habits):  # a training that was killed leaves its draft
        shutil.rmtree(draft_folder(profile), ignore_errors=True)
    for known in habits:
        with store.DATABASE.transaction(profile, writing=True) as db:
            RECORDS.remove(profile, known.id)
            db.execute("DELETE FROM habits WHERE id = ?", (known.id,))
            store.note_forgotten(db, known)
            db.execute(  # its words may be the request before another habit's correction
                """UPDATE evidence AS theirs SET request = '' WHERE EXISTS (SELECT 1 FROM evidence
                   WHERE habit = ? AND instr(lower(theirs.request), lower(rtrim(quote, '.!'))))""",
                (known.id,),
            )
            db.execute(  # its words also stand as evidence against other habits
                """DELETE FROM evidence WHERE habit = ?1
                   OR mark IN (SELECT mark FROM evidence WHERE habit = ?1 AND NOT against)""",
                (known.id,),
            )


def _chosen(profile: Profile, name: str, conversation: str, text: str) -> list[Known]:
    if name and (found := store.habits(profile, "id = ?", name.strip().lower())):
        return found
    rows, root = store.DATABASE.select(profile, "SELECT * FROM evidence WHERE NOT against"), ""
    if conversation:
        root = conversation_of(profile, conversation)
    wanted = (text or name).strip().casefold()

    def holds(*texts: str) -> bool:
        return bool(wanted) and any(wanted in text.casefold() for text in texts)

    cited = {
        row["habit"]
        for row in rows
        if row["conversation"] == root or holds(row["quote"], row["request"], row["command"])
    }
    if found := [k for k in store.habits(profile) if k.id in cited or holds(k.habit.statement)]:
        return found
    given = name or conversation or text
    raise SuiteError(f"No habit matches {given!r}. To list them: hermes suite habits list")


def _sent(profile: Profile, asked: Sequence[tuple[Known, str]]) -> int:
    """On how many probes the agent would be told this habit, or another that says the same."""
    active = store.active(profile)
    return sum(
        any(agree(k.habit, known.habit) or k.id == known.id for k in found)
        for known, request in asked
        for found in [relevant(active, request, Path("/", known.habit.project))]
    )


def _summary(result: Result, adapters: str) -> str:
    sent, model = result["probes"], result.get("model_probes")
    lines = [
        f"Forgot {join_items(result['forgotten'])}. Of {pluralize(sent['asked'], 'probe')}, "
        f"{sent['before']} brought it up before, and {sent['after']} now."
    ]
    if adapters:
        lines.append(f"Deleted {adapters}. To train on what remains: hermes suite habits train")
    if model:
        lines.append(model["summary"])
    lines.append(
        "The next sync removes it from your other machines. Old conversations and checkpoints keep "
        "their text; to purge checkpoints: hermes suite checkpoints forget --text WORDS"
    )
    return "\n".join(lines)
