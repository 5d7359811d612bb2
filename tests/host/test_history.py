"""Which sessions are one conversation."""

import json
import sqlite3
from contextlib import closing

from hermes_suite.core.profile import Profile
from hermes_suite.host.history.sessions import conversation_of, speaker_of
from hermes_suite.host.history.tool_calls import calls_in, results_in

# Its parent, why it ended, its marks; and the speaker and conversation that follow.
SESSIONS = {
    "first": (None, "compression", None, "first", "first"),
    "second": ("first", "branched", "not JSON", "first", "first"),
    "child": ("first", "compression", {"_delegate_from": "first"}, "child", "first"),
    "child again": ("child", None, {"_delegate_from": "first"}, "child", "first"),
    "branch": ("second", "compression", {"_branched_from": "second"}, "branch", "first"),
    "branch again": ("branch", None, {"_branched_from": "second"}, "branch", "first"),
    "new": ("second", "compression", {"_reset_from": "second"}, "new", "new"),
    "new again": ("new", None, {"_reset_from": "second"}, "new", "new"),
}


def test_a_compression_keeps_the_speaker_and_a_reset_ends_the_conversation(home):
    with closing(sqlite3.connect(home / "state.db")) as db, db:
        db.execute(
            "CREATE TABLE sessions (id PRIMARY KEY, parent_session_id, end_reason, model_config)"
        )
        for name, (parent, reason, marks, *_) in SESSIONS.items():
            config = json.dumps(marks) if isinstance(marks, dict) else marks
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", (name, parent, reason, config))
    profile = Profile(home)
    found = {name: (speaker_of(profile, name), conversation_of(profile, name)) for name in SESSIONS}
    assert found == {name: row[3:] for name, row in SESSIONS.items()}


def test_tool_search_s_bridge_is_read_in_both_of_its_shapes():
    def read(arguments):
        function = {"name": "tool_call", "arguments": json.dumps(arguments)}
        made = json.dumps([{"id": "c", "function": function}])
        return [(call.tool, call.arguments) for _, call in calls_in(made, 0, 0, 0)]

    one, two = {"name": "mail", "arguments": {"to": "a"}}, {"name": "note", "arguments": "{}"}
    assert read(one) == read({"calls": [one]}) == [("mail", {"to": "a"})]
    assert read({"calls": [one, two]}) == [("mail", {"to": "a"}), ("note", {})]
    batch = json.dumps({"results": [{"response": "sent"}, {"error": "full"}]})
    assert results_in(batch, 2) == ["sent", '{"error": "full"}']
