"""Which stored conversations someone means, and what restoring them would cost."""

import sqlite3
from contextlib import suppress
from typing import Any

from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import format_time, pluralize
from ..host.history.sessions import database_of
from ..vault import trees
from ..vault.store import Vault
from . import timeline
from .history import connected, conversations, path_of, rows_in
from .planning import EVERY_CONVERSATION
from .timeline import Checkpoint


def listing(vault: Vault, tree: str) -> list[dict[str, Any]]:
    keys = ("id", "title", "started_at", "message_count")
    return [
        {key: dict(zip(columns, rows[0], strict=True)).get(key) for key in keys}
        for folder in conversations(vault, tree).values()
        for _, columns, rows in rows_in(vault, folder, "sessions")
    ]


def holder(vault: Vault, checkpoint: Checkpoint) -> Checkpoint:
    if not (found := timeline.with_history(vault, checkpoint)):
        raise SuiteError(
            f"No conversations were stored by the time of {checkpoint.id}. "
            "To see which checkpoints have them: hermes suite checkpoints list"
        )
    return found


def choose(vault: Vault, checkpoint: Checkpoint, typed: str, must_exist: bool) -> tuple[str, str]:
    """The session that an id, its start or a title means, and a line for the preview."""
    source = holder(vault, checkpoint)
    stored, when = conversations(vault, source.history), format_time(source.time)
    if typed == EVERY_CONVERSATION:
        size = pluralize(len(stored), "conversation")
        return typed, f"ALL history, newer conversations too, gives way to the {size} of {when}."
    matches = (
        [typed]
        if typed in stored or not must_exist
        else [name for name in stored if name.startswith(typed)]
    )
    matches = matches or [
        s["id"] for s in listing(vault, source.history) if str(s["title"]).lower() == typed.lower()
    ]
    if len(matches) != 1:
        raise SuiteError(
            f"{len(matches)} conversations in {source.id} have the id or whole title {typed!r}. "
            f"To list them: hermes suite checkpoints show {source.id} history"
        )
    fate = f"goes back to {when}" if matches[0] in stored else "is removed"
    return matches[0], f"Conversation {matches[0]} {fate}."


def what_goes(vault: Vault, profile: Profile, checkpoint: Checkpoint, conversation: str) -> str:
    """A line for the preview, on what the live database has beyond the stored one."""
    tree = holder(vault, checkpoint).history
    with suppress(sqlite3.Error), connected(database_of(profile), "ro") as db:
        if conversation == EVERY_CONVERSATION:
            live = {name for (name,) in db.execute("SELECT id FROM sessions")}
            newer = len(live - conversations(vault, tree).keys())
            return f"That removes {pluralize(newer, 'conversation')}." * bool(newer)
        folder = trees.inside(trees.lookup(vault, tree, path_of(conversation)))
        then = sum(len(rows) for _, _, rows in rows_in(vault, folder, "messages"))
        query = "SELECT count(*) FROM messages WHERE session_id = ?"
        (now,) = db.execute(query, (conversation,)).fetchone()
        return f"It goes from {pluralize(now, 'message')} to {then:,}."
    return ""
