"""Conversations, in the schema that each real Hermes makes."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from hermes_suite.core import jobs
from hermes_suite.core.profile import Profile
from hermes_suite.snapshots import conversation_restore, search_index
from hermes_suite.snapshots.conversations import DatabaseSchema
from tests.support.home import add_messages

MAKE = """
from hermes_state import SessionDB
db = SessionDB()
db.create_session("mine", "cli", system_prompt="You are kind.")
db.set_session_title("mine", "Holiday plans")
for text in ("Where is the lighthouse?", "日本 \\x00 with a NUL"):
    db.append_message("mine", "user", text)
db.close()
"""
SEARCH = """
from hermes_state import SessionDB
db = SessionDB()
hits = [hit["session_id"] for hit in db.search_messages("lighthouse")]
print(hits, db.get_session("mine")["system_prompt"])
db.append_message("mine", "user", "And it still takes new messages.")
"""


def sql(home, script):
    with closing(sqlite3.connect(home / "state.db")) as db, db:
        db.executescript(script)


def dump(home):
    with closing(sqlite3.connect(home / "state.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        schema = DatabaseSchema.of(db)
        rows = {t: sorted(map(repr, db.execute(f'SELECT * FROM "{t}"'))) for t in schema.tables}
        return rows | {"schema": sorted(schema.objects)}


@pytest.fixture
def hermes(hermes_python, brain):
    def hermes(script):
        return subprocess.check_output([hermes_python, "-c", script], text=True).strip()

    hermes(MAKE)
    add_messages(brain, 300)
    sql(brain, 'CREATE TABLE "a plugin\'s" (k PRIMARY KEY, v) WITHOUT ROWID')
    sql(
        brain,
        "INSERT INTO \"a plugin's\" VALUES (1, x'00ff'), (2, 0.1 + 0.2), (3, 9e999), (4, NULL)",
    )
    return hermes


@pytest.mark.parametrize("fate", ["edited", "deleted", "garbage"])
def test_every_table_comes_back_and_hermes_can_search_it(hermes, brain, checkpoints, fate):
    before, first = dump(brain), checkpoints("create", "--history")["id"]
    sql(brain, 'DELETE FROM messages WHERE id % 2; DELETE FROM "a plugin\'s"')
    add_messages(brain, 10, seed=1)
    edited = dump(brain)
    if fate != "edited":
        (brain / "state.db").unlink()
    if fate == "garbage":
        (brain / "state.db").write_bytes(b"garbage" * 1000)
    checkpoints("restore", first, "history", "--yes")
    assert dump(brain) == before
    assert len(list(brain.glob("state.db.damaged-*[0-9]"))) == (fate == "garbage")
    if fate == "edited":
        checkpoints("undo", "--yes")
        assert dump(brain) == edited
        checkpoints("undo", "--yes")
    assert hermes(SEARCH) == "['mine'] You are kind."


def test_one_conversation_comes_back_alone(hermes, brain, checkpoints, typed):
    before, first = dump(brain), checkpoints("create", "--history")["id"]
    hermes("from hermes_state import SessionDB; SessionDB().delete_session('mine')")
    add_messages(brain, 10, seed=1)
    without = dump(brain)
    assert "Holiday plans" in typed("checkpoints", "show", first, "history")[0]
    checkpoints("restore", first, "--conversation", "holiday plans", "--yes")
    assert set(dump(brain)["messages"]) == {*before["messages"], *without["messages"]}
    checkpoints("undo", "--yes")
    assert dump(brain)["messages"] == without["messages"]
    checkpoints("undo", "--yes")
    assert hermes(SEARCH) == "['mine'] You are kind."


def test_the_preview_says_what_goes_and_a_taken_title_is_no_obstacle(hermes, brain, checkpoints):
    first = checkpoints("create", "--history")["id"]
    sql(brain, "UPDATE sessions SET title = NULL; DELETE FROM messages WHERE id = 1")
    add_messages(brain, 10, seed=1)
    sql(
        brain,
        "UPDATE sessions SET title = 'Holiday plans' WHERE id = (SELECT max(id) FROM sessions)",
    )
    everything = checkpoints("restore", first, "history", status="error")["preview"]
    assert "removes 1 conversation." in everything
    restored = checkpoints("restore", first, "--conversation", "mine", "--yes")
    assert "from 1 message to 2" in restored["summary"]
    assert "Holiday plans (restored)" in str(dump(brain)["sessions"])


def test_a_conversation_comes_back_into_a_database_made_anew(hermes, brain, checkpoints):
    first = checkpoints("create", "--history")["id"]
    (brain / "state.db").unlink()
    hermes("from hermes_state import SessionDB; SessionDB().close()")
    add_messages(brain, 10, seed=1)
    checkpoints("restore", first, "--conversation", "mine", "--yes")
    assert len(dump(brain)["messages"]) == 12
    assert hermes(SEARCH) == "['mine'] You are kind."


def test_a_hundred_messages_cost_kilobytes_and_none_cost_nothing(brain, checkpoints):
    add_messages(brain, 3000)
    assert checkpoints("create", "--history")["bytes_added"] > 500_000
    sql(brain, "VACUUM")
    assert checkpoints("create", "--history")["bytes_added"] == 0
    add_messages(brain, 100, seed=1)
    assert checkpoints("create", "--history")["bytes_added"] < 100_000


@pytest.mark.parametrize(
    ("part", "stored"),
    [("messages", False), ("idx_messages_session", False), ("messages_fts_data", True)],
)
def test_a_damaged_database_never_counts_as_a_good_copy(brain, checkpoints, part, stored):
    add_messages(brain, 300)
    with closing(sqlite3.connect(brain / "state.db")) as db:
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", (part,)
        ).fetchone()
    with (brain / "state.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "damaged" in checkpoints("create", "--history", status="partial")["warnings"][0]
    assert checkpoints("list")["checkpoints"][0]["history"] is stored


def test_hermes_works_on_a_large_history_while_its_search_index_follows(
    hermes, brain, checkpoints, monkeypatch
):
    monkeypatch.setattr(conversation_restore, "_INDEXED_AT_ONCE", 0)
    monkeypatch.setattr(jobs, "start", lambda *_: 1)
    before, first = dump(brain), checkpoints("create", "--history")["id"]
    for file in brain.glob("state.db*"):
        file.unlink()
    assert "in the background" in checkpoints("restore", first, "history", "--yes")["summary"]
    assert dump(brain) | {"state_meta": []} == before | {"state_meta": []}

    def cut_short(doing, fraction):
        if fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search_index.build(Profile(brain), cut_short)
    hermes(SEARCH)
    sql(brain, "DELETE FROM messages WHERE id IN (50, 250)")
    search_index.build(Profile(brain), lambda *_: None)
    assert hermes(SEARCH) == "['mine'] You are kind."
    assert "fts_rebuild" not in str(dump(brain)["state_meta"])
    with closing(sqlite3.connect(brain / "state.db")) as db:
        counts = "SELECT (SELECT count(*) FROM messages), count(*) FROM messages_fts_docsize"
        assert db.execute(counts).fetchone() == (302, 302)
        for index in DatabaseSchema.of(db).virtual:
            db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('integrity-check', 1)")
