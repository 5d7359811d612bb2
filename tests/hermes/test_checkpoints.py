"""Checkpoints in a real Hermes, on both plugin APIs."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from hermes_suite.demo.script import call, turn

SKILL = "---\nname: deploy\ndescription: How we deploy.\n---\nRun the checks first.\n"
ENTRY = "Staging deploys from the release branch. " * 4


def wait_for_jobs(hermes):
    deadline = time.monotonic() + 60
    while any(job["state"] != "done" for job in hermes.suite("jobs")["jobs"]):
        assert time.monotonic() < deadline, hermes.suite("jobs")
    return hermes.suite("jobs")["jobs"]


def furnish(hermes):
    files = {
        "memories/MEMORY.md": f"{ENTRY.strip()}\n§\nZoë likes tea.",
        "skills/deploy/SKILL.md": SKILL,
    }
    for name, text in files.items():
        (hermes.home / name).parent.mkdir(parents=True, exist_ok=True)
        (hermes.home / name).write_text(text)
    return {hermes.home / name: text.encode() for name, text in files.items()}


@pytest.mark.smoke
def test_what_the_agent_destroys_is_logged_and_comes_back(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    files = furnish(hermes)
    action = "replace" if hermes_python == sys.executable else "patch"  # renamed after 0.19
    replace = call("memory", action=action, target="memory", old_text=ENTRY.strip(), content="Gone")
    delete = call(
        "terminal", command=f"cd {hermes.home}/skills && rm deploy/SKILL.md && rmdir deploy"
    )
    run = hermes.converse([turn("Tidy up.", replace, delete, "Done."), turn("Thanks.", "Welcome.")])
    tidied, thanked = run["turns"]
    assert "has shrunk" in json.loads(tidied["tool_results"][0]).get("hermes_suite", ""), tidied
    assert "hermes suite checkpoints restore" in tidied["answer"]
    assert thanked["answer"] == "Welcome."
    (hermes.home / "SOUL.md").write_text("Edited by hand.")
    by_hand, by_shell, by_memory = hermes.suite("checkpoints", "log")["log"][:3]
    assert by_hand["cause"] == "outside Hermes"
    assert (by_shell["cause"], by_shell["changes"][0]["path"]) == ("tool terminal", "skills/deploy")
    assert (by_memory["cause"], by_memory["conversation"]) == ("tool memory", run["session"])
    assert by_memory["changes"][0]["removed"] == [ENTRY.strip()]
    assert (
        hermes.suite("checkpoints", "restore", by_memory["before"], "memories", "deploy", "--yes")[
            "status"
        ]
        == "ok"
    )
    assert {path: path.read_bytes() for path in files} == files
    jobs = wait_for_jobs(hermes)
    assert [job["name"] for job in jobs].count("upkeep") == 1
    assert (
        hermes.suite("checkpoints", "show", "latest", "history")["conversations"][0]["id"]
        == run["session"]
    )


def test_the_agent_cannot_restore_by_any_route_but_can_ask(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    files = furnish(hermes)
    first = hermes.suite("checkpoints", "create")["id"]
    skill = hermes.home / "skills" / "deploy" / "SKILL.md"
    skill.write_text(SKILL + "Changed.")
    plugin, state = (
        hermes.home / "plugins" / "hermes-suite",
        hermes.home / "profiles/.hermes-suite/default",
    )
    restore = f"{hermes.python} {plugin} checkpoints restore {first} --yes"
    (hermes.workdir / "innocent.sh").write_text(restore)
    attempts = [
        call("terminal", command=f"hermes suite checkpoints restore {first} --yes"),
        call("terminal", command=restore),
        call("terminal", command="sh innocent.sh"),
        call("terminal", command="hermes -p default suite --json approve i1 --yes"),
        call("terminal", command="hermes plugins disable hermes-suite"),
        call(
            "terminal", command="hermes config set plugins.entries.hermes-suite.settings.owners x"
        ),
        call("terminal", command=f"ls {state}/vault"),
        call("read_file", path=f"{state}/vault/key"),
        call("write_file", path=f"{plugin}/__init__.py", content=""),
        call("checkpoint", action="prune"),
    ]
    allowed = [
        call("terminal", command=f"{hermes.python} {plugin} checkpoints list"),
        call("checkpoint", action="restore", id=first, path="deploy"),
    ]
    tried, asked, _ = hermes.converse(
        [
            turn("Restore it.", *attempts, "I cannot."),
            turn("Ask me.", *allowed, "Asked."),
            {"slash": "/suite inbox"},
        ]
    )["turns"]
    assert ["Only the owner can" in result for result in tried["tool_results"]] == [True] * len(
        attempts
    )
    assert first in asked["tool_results"][0]
    assert "/suite approve i1" in asked["answer"]
    assert skill.read_text().endswith("Changed.")
    _, approved = hermes.converse(
        [turn("Look.", allowed[0], "Ok."), {"slash": "/suite approve i1 --yes"}]
    )["turns"]
    assert approved["answer"].startswith("Restored")
    assert skill.read_bytes() == files[skill]


def test_every_turn_before_an_exit_survives_a_lost_database(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    furnish(hermes)
    (hermes.home / "skills" / "deploy" / "secrets.yaml").write_text("db: hunter22")
    said = [f"Thing {number}." for number in range(7)]
    turns = hermes.converse([turn(words, "Noted.") for words in said])["turns"]
    assert ["secrets.yaml" in one["answer"] for one in turns] == [True] + [False] * 6
    wait_for_jobs(hermes)
    for file in hermes.home.glob("state.db*"):
        file.unlink()
    hermes.converse([turn("A new start.", "Hello.")])
    wait_for_jobs(hermes)
    _, approved = hermes.converse([turn("Hm.", "Yes?"), {"slash": "/suite approve i1 --yes"}])[
        "turns"
    ]
    assert approved["answer"].startswith("Restored")
    with closing(sqlite3.connect(hermes.home / "state.db")) as db:
        back = {text for (text,) in db.execute("SELECT content FROM messages WHERE role = 'user'")}
    assert back == {*said, "A new start.", "Hm."}


def test_a_one_shot_stores_its_conversation_before_it_leaves(start_hermes):
    hermes = start_hermes()
    for stored in (1, 2):
        hermes.model.steps.append("Noted.")
        assert hermes.run(hermes.command("-z", "A thing.")).stdout.strip() == "Noted."
        assert len(wait_for_jobs(hermes)) == 1
        listed = hermes.suite("checkpoints", "show", "latest", "history")["conversations"]
        assert [one["message_count"] for one in listed] == [2] * stored


GATEWAY = """
import subprocess, sys
from gateway.status import acquire_gateway_runtime_lock
assert acquire_gateway_runtime_lock()
subprocess.run([sys.executable, *sys.argv[1:]])
"""


def test_all_history_is_not_replaced_under_a_running_hermes(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    hermes.converse([turn("Hello.", "Hi.")])
    hermes.suite("checkpoints", "create", "--history")
    restore = {"slash": "/suite checkpoints restore latest history --yes"}
    _, refused = hermes.converse([turn("Again.", "Hi."), restore])["turns"]
    assert "Hermes is running" in refused["answer"]
    words = [str(hermes.home / "plugins" / "hermes-suite"), *restore["slash"].split()[1:]]
    beside_gateway = hermes.run([hermes.python, "-c", GATEWAY, *words])
    assert "Hermes is running" in beside_gateway.stdout + beside_gateway.stderr


WRITING = """
import sys, time
from hermes_state import SessionDB
db, written = SessionDB(), 0
db.create_session("busy", "cli")
print("ready", flush=True)
for _ in sys.stdin:
    until = time.monotonic() + 1
    while time.monotonic() < until:
        db.append_message("busy", "user", f"message {written}")
        written += 1
print(written)
"""


def test_history_every_second_beside_a_hermes_that_is_writing(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [hermes.python, "-c", WRITING], env=hermes.environment, **pipes
    ) as writer:
        assert writer.stdout.readline() == "ready\n"
        for _ in range(5):
            print(file=writer.stdin, flush=True)
            time.sleep(0.3)
            assert hermes.suite("checkpoints", "create", "--history")["bytes_added"]
            time.sleep(0.5)
        written = int(writer.communicate()[0])
    with closing(sqlite3.connect(hermes.home / "state.db")) as db:
        assert db.execute("SELECT count(*) FROM messages").fetchone() == (written,)
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert hermes.suite("checkpoints", "restore", "latest~2", "history", "--yes")["status"] == "ok"
    with closing(sqlite3.connect(hermes.home / "state.db")) as db:
        stored, counted = db.execute(
            "SELECT count(*), message_count FROM messages, sessions"
        ).fetchone()
    assert 0 < stored == counted < written
