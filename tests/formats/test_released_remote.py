"""A remote and one of its two devices, as release 0.3.0 left them.

It has an off-site copy, an open conflict, a forgotten text and a changed passphrase.
"""

import base64
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

MEMORY = "Likes tea.\n§\nLives in Porto."


@pytest.fixture
def on(tmp_path, monkeypatch, suite):
    kept = json.loads(Path(__file__).with_name("remote-0.3.0.json").read_text())
    age = time.time() - kept["at"]
    monkeypatch.setattr(time, "time", lambda now=time.time: now() - age)
    for name, lines in kept["files"].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(base64.b64decode("".join(lines)))
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "correct horse")
    monkeypatch.setattr("hermes_suite.core.jobs.start", lambda *job: 0)

    def on(device, *words):
        monkeypatch.setenv("HERMES_HOME", str(tmp_path / device))
        result = suite(*words)
        assert result["status"] == "ok", result
        return result

    return on


@pytest.mark.parametrize("new_key", [False, True])
def test_it_opens_whole(on, tmp_path, monkeypatch, new_key):
    assert not on("server", "sync", "status")["automatic"]
    joined = on("server", "sync", "init", tmp_path / "shared")  # the remote has moved
    assert joined["outgoing"] == joined["incoming"] == []
    if new_key:
        monkeypatch.setenv("HERMES_SUITE_NEW_PASSPHRASE", "battery staple")
        on("server", "sync", "passphrase")
        monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "battery staple")
    on("new", "sync", "init", tmp_path / "shared", "--yes")
    new = tmp_path / "new"
    assert (new / "memories" / "MEMORY.md").read_text() == MEMORY
    assert (new / "skills" / "ship" / "go.sh").read_text() == "make\n"
    assert "mono" in (new / "config.yaml").read_text()
    with closing(sqlite3.connect(new / "state.db")) as db:
        assert db.execute("SELECT count(*) FROM messages").fetchone() == (6,)
    on("new", "sync", "recover", "laptop")
    assert "good" in [c["label"] for c in on("new", "checkpoints", "list")["checkpoints"]]
    (conflict,) = on("new", "inbox")["items"]
    on("new", "approve", conflict["id"], "--yes")
    assert on("server", "sync", "now", "--yes")["conflicts"] == []
    assert "Announce it." in (tmp_path / "server" / "skills" / "ship" / "SKILL.md").read_text()
