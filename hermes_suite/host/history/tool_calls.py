"""The tool calls in Hermes's history, turn by turn. Read only, and only through SQLite."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import SuiteError
from ...core.profile import Profile
from ..tools.traits import failure_in
from .sessions import conversation_of, database_of, read_only

MOST_CALLS, _MOST_CHARACTERS = 250_000, 400_000_000
_SESSIONS = """
SELECT id, parent_session_id,
       (input_tokens + cache_read_tokens + cache_write_tokens + output_tokens) / api_call_count
FROM sessions ORDER BY started_at DESC, id
"""
# What the user took back is left out; what compression summarised is not.
_MESSAGES = """
SELECT id, role, content, tool_calls, tool_call_id, timestamp FROM messages
WHERE session_id = ? AND (active OR compacted) ORDER BY id
"""
_WRAPPED = re.compile(r"<untrusted_tool_result .*?\n\n(.*)\n</untrusted_tool_result>", re.DOTALL)


@dataclass(slots=True, eq=False)
class PastCall:
    tool: str
    arguments: dict[str, Any]
    request: int
    """The model request that made it. Parallel calls share one."""
    heard: int
    """How many of the turn's `texts` came before that request."""
    at: float = 0.0
    result: str = ""
    failed: bool = True


@dataclass(slots=True, eq=False)
class PastTurn:
    conversation: str
    prompt: str
    texts: list[str]
    """All that was said and returned in the session, shared by its turns."""
    tokens_per_request: int = 0
    calls: list[PastCall] = field(default_factory=list)


def finished_turns(profile: Profile) -> list[PastTurn]:
    """Those that called a tool and ended in an answer, from the newest session back."""
    database = database_of(profile)
    if not database.exists():
        return []
    try:
        with read_only(database) as db:
            return list(_newest(profile, db))
    except sqlite3.Error as error:
        raise SuiteError(f"Cannot read {database}: {error}. Run: hermes doctor") from error


def _newest(profile: Profile, db: sqlite3.Connection) -> Iterator[PastTurn]:
    calls = characters = 0
    seen: dict[str, set[int]] = {}
    for session, parent, tokens in db.execute(_SESSIONS).fetchall():
        conversation = conversation_of(profile, session) if parent else session
        start = PastTurn(conversation, "", [], tokens or 0)
        messages = db.execute(_MESSAGES, (session,)).fetchall()
        for turn in _turns(start, messages, seen.setdefault(conversation, set())):
            calls += len(turn.calls)
            yield turn
        characters += sum(map(len, start.texts))
        if calls >= MOST_CALLS or characters >= _MOST_CHARACTERS:
            return


def _turns(turn: PastTurn, messages: Iterable[Any], seen: set[int]) -> Iterator[PastTurn]:
    texts, waiting = turn.texts, dict[str, PastCall]()
    for number, role, content, made, answers, at in messages:
        text = content if isinstance(content, str) else ""
        if role == "tool" and (call := waiting.pop(str(answers), None)):
            wrapped = _WRAPPED.match(text)
            call.result = wrapped[1] if wrapped else text
            call.failed = bool(failure_in(call.result))
        elif role == "assistant" and made:
            if hash(made) not in seen:  # compression and branching store messages again
                seen.add(hash(made))
                waiting = dict(calls_in(made, number, len(texts), at))
                turn.calls += waiting.values()
        elif role != "tool":
            if role == "assistant" and turn.calls:
                yield turn
            prompt = text if role == "user" else turn.prompt
            turn = PastTurn(turn.conversation, prompt, texts, turn.tokens_per_request)
        if text:
            texts.append(text)


def calls_in(made: str, request: int, heard: int, at: float) -> Iterator[tuple[str, PastCall]]:
    try:
        for entry in json.loads(made):
            function = entry.get("function", entry)
            tool, arguments = function["name"], _object(function["arguments"])
            if tool == "tool_call" and "name" in arguments:  # Tool Search's bridge
                tool, arguments = arguments["name"], _object(arguments.get("arguments"))
            if not tool:
                raise LookupError("name")
            yield str(entry.get("id")), PastCall(str(tool), arguments, request, heard, at)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield "", PastCall("", {}, request, heard, at)  # the model wrote no valid call


def _object(stored: Any) -> dict[str, Any]:
    return dict(json.loads(stored or "{}") if isinstance(stored, str) else stored or {})
