"""Focus in a real Hermes: its conversation, its cron and its gateway."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from hermes_suite.demo.script import call, turn

GOALS = "Ship the billing page 70%; Hire an engineer 30%"


@pytest.fixture
def hermes(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python, auxiliary={"hermes_suite_focus": {"model": "small"}})
    hermes.suite("on", "focus")
    return hermes


def once_sorted(hermes, messages, answer):
    """A real model takes longer over an answer than focus takes over the message."""

    def step(request):
        (file,) = hermes.home.rglob("focus.db")
        query = "SELECT count(*) FROM messages WHERE label != 'unsorted'"
        deadline = time.monotonic() + 30
        with closing(sqlite3.connect(file)) as db:
            while db.execute(query).fetchone()[0] < messages and time.monotonic() < deadline:
                time.sleep(0.02)
        time.sleep(0.2)
        return answer

    return step


def test_a_goal_a_drift_a_nudge_the_queue_and_the_report(hermes):
    questions = []
    hermes.model.errand = lambda request: questions.append(request) or "m1: detour box kites"
    hermes.suite("focus", "park", "Order a kite")
    first = hermes.converse(
        [
            {"slash": f"/suite focus goals {GOALS}"},
            turn("Why is the billing page blank?", "A wrong id."),
            turn("How do box kites stay aloft?", once_sorted(hermes, 2, "By lift.")),
            {"compress": True},
            turn("and in a storm?", once_sorted(hermes, 3, "They do not.")),
        ]
    )
    answers = [outcome["answer"] for outcome in first["turns"]]
    assert answers[1:3] == ["A wrong id.", "By lift."]
    assert answers[4].startswith(
        "They do not.\n\nFocus: this has moved from “Ship the billing page”"
    )
    assert [q["model"] for q in questions if "Goals:" in json.dumps(q)] == ["small"]

    park = call("focus", action="park", text="How box kites fly")
    turns = [
        turn("Park it.", park, call("focus", action="done", id="p7"), "Parked."),
        turn("Off topic: stunt kites?", "Fast."),
        turn("which of those?", once_sorted(hermes, 6, "Deltas.")),
    ]
    asked = len(hermes.model.requests)
    parked, _, again = hermes.converse(turns, resume=first["session"])["turns"]
    assert "offered to park" in json.dumps(hermes.model.requests[asked]["messages"][-1])
    assert "No parked item has the id 'p7'" in parked["tool_results"][1]
    assert again["answer"] == "Deltas."

    job = hermes.suite("focus", "schedule", "--yes")["schedule"]
    target = hermes.workdir / "order.txt"
    hermes.model.steps.extend(
        [
            call("focus", action="list"),
            call("write_file", path=str(target), content="One kite."),
            call("checkpoint", action="create"),
            call("focus", action="done", id="p1", text="Ordered."),
            call("focus", action="done", id="p2", text="Two cells give lift."),
            "This is never asked for.",
        ]
    )
    done = hermes.run(hermes.command("cron", "run", job["id"]))
    assert len(hermes.model.steps) == 1, done.stdout + done.stderr
    last = hermes.model.requests[-1]
    assert not target.exists()
    assert not {"write_file", "checkpoint"} & {tool["function"]["name"] for tool in last["tools"]}
    items = hermes.suite("focus", "queue", "--closed")["items"]
    assert [item["state"] for item in items] == ["needs_you", "done"]
    (output,) = hermes.home.glob(f"cron/output/{job['id']}/*.md")
    message = output.read_text("utf-8").rpartition("## Response")[2]
    assert "Needs you (1)" in message
    assert Path(message.rpartition("MEDIA:")[2].strip()).read_bytes().startswith(b"\x89PNG")

    report = hermes.suite("focus", "report")
    assert (report["nudges"], report["closed"], report["detour"]["messages"]) == (1, 1, 4)
    assert report["goals"][0]["tokens"] == 110
    assert report["own_tokens"] == {"queue": 550, "sorting": 110}
    assert not [c for c in hermes.suite("doctor")["checks"] if c["name"] == "hooks" and not c["ok"]]


def test_the_guard_holds_when_the_job_is_given_file_tools(hermes):
    hermes.suite("focus", "park", "Order a kite")
    job = hermes.suite("focus", "schedule", "--yes")["schedule"]
    jobs = hermes.home / "cron" / "jobs.json"
    jobs.write_text(jobs.read_text("utf-8").replace('"search"', '"file"'), "utf-8")
    target = hermes.workdir / "order.txt"
    hermes.model.steps.extend([call("write_file", path=str(target), content="One."), "Ordered."])
    hermes.run(hermes.command("cron", "run", job["id"]))
    assert "The focus queue is read-only" in json.dumps(hermes.model.requests[-1]["messages"])
    assert not target.exists()
    assert hermes.suite("focus", "queue")["items"][0]["state"] == "needs_you"


def test_with_focus_off_the_job_has_none_of_the_suites_tools(hermes):
    job = hermes.suite("focus", "schedule", "--yes")["schedule"]
    hermes.suite("off", "focus")
    without_tools = []
    hermes.model.errand = lambda request: without_tools.append(request) or "[SILENT]"
    hermes.model.steps.append("[SILENT]")
    hermes.run(hermes.command("cron", "run", job["id"]))
    request, *_ = (*hermes.model.requests, *without_tools)
    assert "side quests" in json.dumps(request["messages"])
    assert {tool["function"]["name"] for tool in request.get("tools") or ()} <= {"web_search"}


def test_a_one_shot_keeps_its_label_and_its_time(hermes):
    hermes.suite("focus", "goals", GOALS)
    hermes.model.steps.append("A wrong id.")
    done = hermes.run(hermes.command("-z", "Why is the billing page blank?"))
    assert done.stdout.strip() == "A wrong id.", done.stderr
    billing = hermes.suite("focus", "report")["goals"][0]
    assert (billing["messages"], billing["actual"]) == (1, 100)


CHAT = """
import asyncio, json, sys
from gateway.config import Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource
from hermes_cli.plugins import discover_plugins

async def main():
    discover_plugins()
    runner, replies = GatewayRunner(), []
    for user, chat, text in json.load(sys.stdin):
        source = SessionSource(Platform.TELEGRAM, chat_id=chat + user, chat_type=chat, user_id=user)
        event = MessageEvent(text=text, source=source)
        replies.append(await asyncio.create_task(runner._handle_message(event)))
    print("REPLIES", json.dumps(replies))

asyncio.run(main())
"""


def test_in_a_gateway_only_the_owners_direct_messages_count(start_hermes, hermes_python):
    settings = {"focus": True, "owners": ["telegram:42"]}
    plugins = {"entries": {"hermes-suite": {"settings": settings}}}
    hermes = start_hermes(hermes_python, plugins=plugins)
    (hermes.home / ".env").write_text("TELEGRAM_ALLOWED_USERS=42,7\n")
    hermes.suite("focus", "goals", GOALS)
    texts = ("What are my goals?", "Off topic: kites", "and then?")
    for answer in ("Fine.", "Fine.", once_sorted(hermes, 3, "Fine.")):
        hermes.model.steps.extend([call("focus", action="list"), "These.", "Kites.", answer])
    senders = (("42", "group"), ("7", "dm"), ("42", "dm"))
    messages = [(*who, text) for who in senders for text in texts]
    messages += [("7", "dm", "/suite_focus_park"), ("42", "dm", "/suite_focus_park")]
    messages += [("42", "dm", "/suite_focus_snooze"), ("42", "dm", "/suite focus report")]
    done = hermes.run([hermes.python, "-c", CHAT], json.dumps(messages))
    assert "REPLIES" in done.stdout, done.stderr
    *answers, guest, parked, snoozed, report = json.loads(
        done.stdout.rpartition("REPLIES")[2].splitlines()[0]
    )
    assert ["Focus:" in answer for answer in answers] == [False] * 8 + [True]
    assert "/suite_focus_park" in answers[-1]
    assert guest.startswith("Only the owner")
    assert (parked, snoozed[:15]) == ("Parked as p1: Off topic: kites", "No nudges until")
    results = [
        r["messages"][-1] for r in hermes.model.requests if r["messages"][-1]["role"] == "tool"
    ]
    assert ["billing" in result["content"] for result in results] == [False, False, True]
    assert len(hermes.suite("focus", "log")["messages"]) == 3
    assert Path(report.rpartition("MEDIA:")[2]).read_bytes().startswith(b"\x89PNG")
