"""Writes conversations into a home's state.db, as Hermes does."""

import json
import os
import time

OUTCOMES = {
    "$": {"output": "", "exit_code": 0, "error": None},
    "!": {"output": "failed", "exit_code": 1, "error": None},
    "X": {"output": "", "exit_code": -1, "error": "BLOCKED: User denied this command."},
}


def write_history(home, script, source="cli", **session):
    """`script` is in the notation of tests/habits/conversations.txt. Returns their ids."""
    from hermes_state import SessionDB

    history, names = SessionDB(home / "state.db"), []
    for conversation in script.strip().split("\n---\n"):
        names.append(name := f"s{time.time_ns()}")
        history.create_session(name, source, **session)
        for message in _messages(conversation):
            history.append_message(name, **message)
    history.close()
    return names


def _messages(conversation):
    found = []
    for line in filter(None, conversation.splitlines()):
        mark, _, text = line.strip().partition(" ")
        if mark == "U:" and found and found[-1]["role"] == "user":
            found[-1]["content"] += f"\n{text}"
        elif mark in ("U:", "A:"):
            found.append({"role": "user" if mark == "U:" else "assistant", "content": text})
        elif mark == "T:":
            found += _call("read_file", {"path": "page"}, text)
        else:
            found += _call("terminal", {"command": text}, json.dumps(OUTCOMES[mark]))
    return found


def _call(tool, arguments, result):
    name = f"call_{os.urandom(4).hex()}"
    made = {"id": name, "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "content": result, "tool_call_id": name, "tool_name": tool},
    ]
