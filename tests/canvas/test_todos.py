import subprocess
import sys
from pathlib import Path

import pytest

from hermes_suite.features.canvas.workspace import watcher

DOING, DONE, NEXT = "in_progress", "completed", "pending"
TEST = "from app import N\n\n\ndef test_n():\n    assert N == 22\n"


@pytest.fixture
def boxes(suite):
    return lambda: {box["title"]: box for box in suite("canvas", "show")["boxes"]}


def test_each_item_has_what_was_written_and_run_while_it_was_in_progress(agent, write, boxes):
    write("app.py", "N = 1\n"), write("test_app.py", TEST)
    results = [
        agent.todo(Reproduce=DOING, Fix=NEXT, Tell=NEXT),
        agent.shell("pytest -q | tail"),
        agent.todo(Reproduce=DONE, Fix=DOING, Tell=NEXT),
        agent.shell("sed -i s/1/22/ app.py"),
        agent.shell("pytest -q test_app.py"),
    ]
    assert (agent.gate(), agent.footer()) == (None, "")
    results.append(agent.todo(Reproduce=DONE, Fix=DONE, Tell=DONE))
    assert not any("hermes_suite" in result for result in results)
    assert (agent.start_turn(), agent.footer()) == (None, "")
    assert [(b["state"], b["changed"], b["by_word"]) for b in boxes().values()] == [
        ("done", [], False),
        ("done", ["app.py"], False),
        ("done", [], True),
    ]
    assert boxes()["Reproduce"]["runs"] == [{"name": "pytest", "outcome": "failed before any work"}]
    assert boxes()["Fix"]["runs"] == [{"name": "pytest test_app.py", "outcome": "passed"}]


def test_a_completed_item_whose_run_failed_shows_until_that_test_passes(agent, write, boxes):
    write("test_app.py", TEST)
    agent.todo(Fix=DOING, More=NEXT)
    agent.shell("echo N = 3 > app.py; pytest -q | tail")
    agent.todo(Fix=DONE, More=DOING)
    assert "- Fix (1): marked completed, but `pytest` last failed" in agent.footer()
    assert agent.footer() == ""
    agent.shell("echo N = 22 > app.py; pytest -q test_app.py")
    assert boxes()["Fix"]["state"] == "done"


@pytest.mark.parametrize("is_wide", [False, True])
def test_an_item_is_undone_without_the_next(agent, any_system, write, suite, monkeypatch, is_wide):
    monkeypatch.setattr(watcher, "_MOST_FOR_TODOS", 2 if is_wide else 100)
    write("src/app.py", "one\n"), write("src/unread.py", "1\n")
    agent.todo(First=DOING, Second=NEXT)
    agent.shell("echo two >> src/app.py; mkdir -p new/deep; echo 1 > new/deep/a")
    agent.todo(First=DONE, Second=DOING)
    agent.shell("echo three >> src/app.py")
    assert bool(suite("canvas", "show")["notice"]) == is_wide
    assert suite("canvas", "undo", "1", "--yes")["restored"] == ["new/deep/a", "src/app.py"]
    assert Path("src/app.py").read_text() == "one\nthree\n"


def test_a_list_is_steered_like_a_drawn_plan(agent, suite, boxes):
    agent.todo(First=DOING, Second=NEXT)
    suite("canvas", "steer", "pause", "First")
    suite("canvas", "steer", "add", "Third")
    suite("canvas", "steer", "move", "Second", "first")
    assert "paused your to-do item First" in agent.shell("echo 1 > a")["error"]
    heard = agent.todo(First=NEXT, Second=DOING)["hermes_suite"]
    assert ("paused First (1)" in heard, '"Third"' in heard) == (True, True)
    assert agent.shell("echo 1 > a")["exit_code"] == 0
    agent.todo(First=NEXT, Second=DONE, Third=DOING)
    states = [(title, box["state"]) for title, box in boxes().items()]
    assert states == [("Second", "done"), ("First", "paused"), ("Third", "doing")]


def test_items_keep_their_files_when_renumbered_and_another_list_is_another_plan(
    agent, suite, boxes
):
    agent.todo(First=DOING, Second=NEXT)
    agent.shell("echo 1 > a")
    agent.todo(Inserted=NEXT, First=DOING, Second=NEXT)
    changed = [(title, box["changed"]) for title, box in boxes().items()]
    assert changed == [("Inserted", []), ("First", ["a"]), ("Second", [])]
    agent.todo(Other=DOING)
    assert (list(boxes()), suite("canvas", "show")["plan"]) == (["Other"], "p2")


def test_a_drawn_plan_outranks_a_list(agent, boxes):
    agent.todo(First=DOING)
    agent.draw({"id": "1", "title": "Drawn"})
    agent.todo(First=DONE, Second=DOING)
    assert list(boxes()) == ["Drawn"]


def test_the_handlers_import_nothing_heavy_until_there_is_a_plan():
    code = "import sys, hermes_suite.features.canvas.handlers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    own = {name.rpartition(".")[2] for name in loaded.decode().split() if ".canvas." in name}
    assert own == {"handlers", "trackers", "schema"}
