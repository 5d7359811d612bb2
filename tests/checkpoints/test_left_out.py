"""Databases and ordinary files are stored. Whatever is not, is named."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core import notices
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.events import ToolFinished
from hermes_suite.core.profile import Profile
from hermes_suite.snapshots import scanner

PEM = "-----BEGIN PRIVATE " + "KEY-----\n" + "MIIE" * 30
ORDINARY = {
    "slides.key": "PK\3\4 a deck",
    "tokens.json": '{"color": {"brand": {"value": "#0a84ff"}}}',
    "Thumbs.db": "no database",
    "ca.pem": "-----BEGIN CERTIFICATE-----\nMIIE",
    "secrets.example.yaml": "token: fill me in",
    "secrets.md": "How we rotate them.",
}
CREDENTIALS = {
    "service-account.json": "{}",
    "project-4711.json": json.dumps({"private_key": PEM}),
    "secrets.yaml": "db: hunter22",
    ".pgpass": "db:5432:*:me:hunter22",
    "server.key": PEM,
    "deploy": PEM,
    "oauth_tokens.json": '{"mail": "hunter22"}',
}


@pytest.fixture
def skill(home):
    (skill := home / "skills" / "talk").mkdir(parents=True)
    (skill / "SKILL.md").write_text("Steps.")
    return skill


def test_only_credentials_and_huge_files_are_left_out_and_each_is_named_once(
    home, skill, checkpoints, monkeypatch
):
    monkeypatch.setattr(scanner, "LARGEST_FILE", 1000)
    monkeypatch.setattr(notices, "_MOST_TOLD", 99)
    for name, text in (ORDINARY | CREDENTIALS | {"demo.mp4": "x" * 1001}).items():
        (skill / name).write_text(text)
    made = checkpoints("create", status="partial")
    stored = checkpoints("show", made["id"], "talk")["entries"]
    assert {e["name"] for e in stored if e["kind"] == "file"} == {"SKILL.md", *ORDINARY}
    named = {line.split()[0] for line in notices.announcements(Profile(home))}
    assert named == {f"skills/talk/{name}" for name in (*CREDENTIALS, "demo.mp4")}
    (skill / "SKILL.md").write_text("More steps.")
    checkpoints("create", status="partial")
    assert notices.announcements(Profile(home)) == []


def test_a_file_that_has_become_a_credential_is_not_overwritten(skill, checkpoints):
    (skill / "deploy").write_text("A placeholder.")
    first = checkpoints("create")["id"]
    (skill / "deploy").write_text(PEM)
    assert "credential" in checkpoints("restore", first, "--yes", status="partial")["summary"]
    assert (skill / "deploy").read_text() == PEM


@pytest.mark.parametrize(
    "path",
    [
        "skills/talk/contacts.db",
        "memory_store.db",
        "recall/data/a.sqlite3",
        "plugin-data/recall/a.db",
    ],
)
def test_a_database_in_use_is_stored_and_restored_under_its_connection(
    home, skill, checkpoints, path
):
    def facts(db):
        return [fact for (fact,) in db.execute("SELECT * FROM facts")]

    (home / "config.yaml").write_text("memory:\n  # ours\n  provider: recall\n")
    (file := home / path).parent.mkdir(parents=True, exist_ok=True)
    finished = ToolFinished(Call(SUITE, Profile(home), home, Caller.AGENT), "fact_store", {})
    without = checkpoints("create")["id"]
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE facts (fact)")
        for fact in ("one", "two", "three"):
            db.execute("INSERT INTO facts VALUES (?)", (fact,))
            SUITE.emit(finished)
        two = checkpoints("log", "--stored")["log"][0]["before"]
        checkpoints("restore", two, "--yes")
        assert facts(db) == ["one", "two"]
        assert checkpoints("diff", two)["changes"] == []
        checkpoints("undo", "--yes")
        assert facts(db) == ["one", "two", "three"]
    for spoil in (file.unlink, lambda: file.write_bytes(os.urandom(5000))):
        spoil()
        checkpoints("restore", two, "memories", "skills", "--yes")
        with closing(sqlite3.connect(file)) as db:
            assert facts(db) == ["one", "two"]
    checkpoints("restore", without, "--yes")
    assert file.exists() is not path.startswith("skills")


def test_nothing_else_of_a_memory_plugin_or_of_hermes_is_stored(home, checkpoints):
    (home / "config.yaml").write_text("memory: {provider: recall}")
    (home / "recall").mkdir()
    for path in ("recall/config.json", "recall/a.db", "facts.db", "state.db", "kanban.db"):
        (home / path).write_text("Some data.")
    made = checkpoints("create")["id"]
    assert {e["name"] for e in checkpoints("show", made)["entries"]} == {
        "config.yaml",
        "facts.db",
        "recall",
    }
    assert [e["name"] for e in checkpoints("show", made, "recall")["entries"]] == ["a.db"]
    (home / "config.yaml").write_text("memory: {provider: ''}")
    (home / "facts.db").write_text("Newer data.")
    checkpoints("restore", made, "memories", "--yes", status="partial")
    assert (home / "facts.db").read_text() == "Newer data."


def test_a_database_still_opens_once_a_secret_in_it_is_forgotten(home, checkpoints):
    with closing(sqlite3.connect(file := home / "memory_store.db")) as db:
        db.executescript("CREATE TABLE facts (fact); INSERT INTO facts VALUES ('it is hunter2.')")
    first = checkpoints("create")["id"]
    file.unlink()
    checkpoints("forget", "--text", "hunter2", "--yes")
    checkpoints("restore", first, "--yes")
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT * FROM facts").fetchall() == [("it is *******.",)]


def test_credentials_that_an_earlier_release_stored_are_hidden_from_the_agent(
    skill, checkpoints, monkeypatch
):
    (skill / "secrets.yaml").write_text("db: hunter22")
    with monkeypatch.context() as earlier:
        earlier.setattr(scanner.brain, "is_credential", lambda *_: False)
        first = checkpoints("create")["id"]
    (skill / "secrets.yaml").unlink()
    assert "hunter22" in checkpoints("diff", first)["diff"]
    with monkeypatch.context() as agent:
        agent.setattr("hermes_suite.host.auth.agent_processes.started_this_process", bool)
        assert "hunter22" not in checkpoints("diff", first)["diff"]
    checkpoints("restore", first, "--yes")
    assert (skill / "secrets.yaml").read_text() == "db: hunter22"
