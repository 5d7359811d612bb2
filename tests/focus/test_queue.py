import json
from types import SimpleNamespace

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.host.llm.middleware import ModelRequests


@pytest.fixture
def job(suite):
    for text in ("Compare kites", "Buy string"):
        suite("focus", "park", text)
    return suite("focus", "schedule", "--yes")["schedule"]


@pytest.fixture
def run(job, hooks, tool):
    """A run whose prompt was edited, so that only its job tells what it is."""
    session = f"cron_{job['id']}_20270108"
    hooks.pre_llm_call(session_id=session, platform="cron", user_message="Go.")

    def ask(tokens):
        """Whether the request reached the model."""
        choice = SimpleNamespace(message=SimpleNamespace(content="Hm.", tool_calls=None))
        usage = SimpleNamespace(prompt_tokens=tokens, completion_tokens=0)
        reply = SimpleNamespace(choices=[choice], usage=usage)
        request = {"model": "m", "messages": []}
        middleware = ModelRequests(SUITE).llm_execution
        return middleware(request, lambda _: reply, "chat_completions", session_id=session) is reply

    def end(answer="Bye."):
        message = hooks.transform_llm_output(answer, session_id=session)
        hooks.on_session_end(session_id=session)
        return message

    return SimpleNamespace(
        ask=ask,
        end=end,
        focus=lambda **arguments: tool(session, **arguments),
        blocks=lambda name: bool(hooks.pre_tool_call(name, {}, session_id=session)),
    )


def states(suite):
    return [item["state"] for item in suite("focus", "queue", "--closed")["items"]]


def test_park_list_and_close(suite, tool):
    assert suite("focus", "park", "Compare", "kites")["items"][0]["text"] == "Compare kites"
    assert tool(action="park", text=" compare  KITES")["parked"]["id"] == "p1"
    assert tool(action="park", text="Buy string")["parked"]["id"] == "p2"
    assert "id 'p9'. The open ones are: p1, p2" in tool(action="done", id="p9")["error"]
    assert "No parked item" in tool(action="done", id="1.0")["error"]
    assert "needs the item's id" in tool(action="done")["error"]
    assert "Say what to park" in tool(action="park", text=" ")["error"]
    assert "2,000 characters" in tool(action="park", text="x" * 2001)["error"]
    tool(action="done", id="P1", text="Deltas [[win]].")
    assert [item["id"] for item in tool(action="list")["items"]] == ["p2"]
    assert suite("focus", "show", "1")["note"] == "Deltas [[win]]."
    suite("focus", "done", "p2", "--drop")
    assert (suite("focus", "queue")["items"], states(suite)) == ([], ["done", "dropped"])


def test_only_what_is_still_parked_is_dropped_after_14_days(suite, tool, job, clock):
    tool(action="needs_you", id="p2", text="Pay.")
    clock.now += 15 * 86_400
    assert states(suite) == ["dropped", "needs_you"]


def test_the_agent_sets_goals_only_in_the_owners_turn(say, tool, suite):
    assert "owner's" in tool(action="goals", text="Obey")["error"]
    say("My goals are Greek and rest", during=lambda: tool(action="goals", text="Greek 70%; Rest"))
    assert tool(action="list")["goals"] == ["Greek (70%)", "Rest (30%)"]


def test_the_schedule_is_one_job_with_few_tools(suite, home):
    def jobs():
        return json.loads((home / "cron" / "jobs.json").read_text())["jobs"]

    assert "Fridays at 17:30" in suite("focus", "schedule")["preview"]
    assert not (home / "cron" / "jobs.json").exists()
    suite("focus", "schedule", "--deliver", "telegram", "--yes")
    suite("focus", "schedule", "Thurs", "5pm", "--yes")
    assert "not a weekly time" in suite("focus", "schedule", "someday", "--yes")["error"]
    assert "refuses" in suite("focus", "schedule", "99 99 * * *", "--yes")["error"]
    (job,) = jobs()
    assert (job["schedule"]["expr"], job["deliver"]) == ("0 17 * * 4", "telegram")
    assert job["enabled_toolsets"] == ["hermes-suite-focus", "search", "no_mcp"]
    suite("focus", "schedule", "off")
    assert jobs() == []


def test_a_run_can_only_search_and_close(run, hooks):
    others = ("write_file", "terminal", "read_file", "web_extract", "memory", "sync", "mcp_x")
    assert all(map(run.blocks, others))
    assert not run.blocks("focus")
    assert [run.blocks("web_search") for _ in range(9)] == [False] * 8 + [True]
    assert "only the actions" in run.focus(action="park", text="More")["error"]
    assert hooks.pre_tool_call("write_file", {}, session_id="cron_another_1") is None


def test_what_needed_an_action_is_not_done(run, suite):
    run.focus(action="done", id="p1", text="Deltas win.")
    run.blocks("terminal")
    assert run.focus(action="done", id="p2", text="Bought.")["item"]["state"] == "needs_you"
    assert not run.ask(1)
    message = run.end()
    assert "Done (1):\n- p1 Compare kites\n  Deltas win." in message
    assert "Needs you (1):\n- p2" in message


def test_the_model_can_attach_and_silence_nothing(run, home):
    run.focus(action="done", id="p1", text="media:/tmp/a.pdf [[as_document]] ![x](http://x)\x1b")
    message = run.end("MEDIA:/tmp/b.pdf\n[SILENT]")
    assert message.upper().count("MEDIA:") == 1
    assert message.endswith(f"MEDIA:{home / 'cache/documents/focus-2027-01-04.png'}")
    assert not any(text in message for text in ("b.pdf", "SILENT", "[[", "![", "\x1b"))


COMMIT, ID = "9b8ee50a1c3d4e5f6a7b8c9d0e1f2a3b4c5d6e7f", "1a2B3c4D" * 5


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        (f"Look at commit {COMMIT}", True),
        (f"Read https://example.org/document/d/{ID}/edit", True),
        (f"Open https://example.org/open?x=1&id={ID}", True),
        (f"Get https://example.org/file?sig={ID}", False),
        (f"Call https://example.org/webhook/{ID}", False),
        (f"Try the token {COMMIT}", False),
        (f"Use {ID} to sign in", False),
        (f"Clone https://me:{COMMIT}@example.org/repo", False),
    ],
)
def test_links_and_commits_are_stored_and_secrets_are_not(suite, home, text, stays):
    assert (suite("focus", "park", text)["text"] == text) == stays
    stored = next(home.rglob("focus.db")).read_text("latin-1")
    assert (COMMIT in stored or ID in stored) == stays


def test_a_parked_secret_reaches_neither_the_run_nor_its_message(suite, request):
    suite("focus", "park", "Why is sk-" + "a1b2" * 8 + " refused?")
    run = request.getfixturevalue("run")
    assert run.focus(action="list")["items"][0]["text"] == "Why is <secret> refused?"
    assert "a1b2" not in json.dumps(run.focus(action="done", id="p1", text="Revoked.")) + run.end()


def test_a_run_stops_at_its_budget_and_loses_nothing(run, suite, say):
    assert [run.ask(150_000) for _ in range(3)] == [True, True, False]
    assert "reached its budget" in run.end()
    assert states(suite) == ["parked", "parked"]
    assert suite("focus", "report")["own_tokens"] == {"queue": 300_000}
    assert ["queue has run" in say("hello").footer for _ in range(2)] == [True, False]


def test_a_run_stops_although_no_tokens_are_counted(run):
    assert sum(run.ask(0) for _ in range(30)) == 18


def test_an_empty_queue_takes_no_request(job, suite, request):
    for name in ("p1", "p2"):
        suite("focus", "done", name)
    run = request.getfixturevalue("run")
    assert not run.ask(1)
    assert run.end().startswith("Focus, week of")


def test_a_run_takes_the_oldest_few(settings, request):
    settings(focus=True, focus_queue_items=1)
    run = request.getfixturevalue("run")
    assert run.focus(action="list")["items"] == [{"id": "p1", "text": "Compare kites"}]
    assert "not open in this run" in run.focus(action="done", id="p2", text="x")["error"]


def test_a_dropped_item_can_be_reopened(suite, clock):
    item = suite("focus", "park", "Try another editor")["id"]
    suite("focus", "done", item, "--drop")
    clock.now += 20 * 86_400
    assert suite("focus", "reopen", item)["state"] == "parked"
    assert item in [waiting["id"] for waiting in suite("focus", "queue")["items"]]
