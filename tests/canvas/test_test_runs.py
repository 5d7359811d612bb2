"""Checks that are test suites, judged by what real runs of pytest print."""

import json

import pytest

GOOD = "def test_one():\n    pass\n\n\ndef test_two():\n    pass\n"
BAD = GOOD.replace("two():\n    pass", "two():\n    assert False")
SKIPPED = "import pytest\n" + GOOD.replace("def test_two", "@pytest.mark.skip\ndef test_two")
ALL = {"id": "all", "files": ["tests"], "check": "python -m pytest -q"}
ONE = {"id": "one", "files": ["tests/test_a.py"], "check": "pytest tests/test_a.py"}


@pytest.fixture
def put(agent, write):
    return lambda name, text: agent.call(
        "write_file", lambda args: write(args["path"], text) and "{}", path=f"tests/{name}"
    )


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ("test -d tests && python3 -m pytest -v --tb=short 2>&1 | tail -5", "done"),
        ("set -o pipefail; timeout 60 pytest tests/ | cat", "done"),
        ("pytest tests/test_a.py", "doing"),
        ("pytest -k one", "doing"),
        ("pytest --collect-only", "doing"),
        ("pytest | head -1", "doing"),
        ("git stash; pytest -q; git stash pop", "doing"),
        ("echo '4 passed in 0.01s'", "doing"),
    ],
)
def test_a_run_counts_if_it_is_seen_to_pass_the_same_tests(agent, put, command, state):
    agent.draw(ALL)
    put("test_a.py", GOOD), put("test_b.py", GOOD)
    agent.shell(command)
    assert agent.states() == {"all": state}


def test_a_wider_run_counts_for_the_boxes_that_were_worked_on(agent, put, write):
    write("tests/test_b.py", GOOD)
    other = {"id": "other", "files": ["b.py"], "check": "pytest tests/test_b.py"}
    unwritten = {"id": "unwritten", "files": ["tests"], "check": "pytest tests/test_c.py"}
    agent.draw(ONE, other, unwritten)
    put("test_a.py", GOOD)
    agent.shell("pytest -q")
    assert agent.states() == {"one": "done", "other": "todo", "unwritten": "todo"}


def test_the_parts_of_a_check_may_pass_one_by_one(agent, put):
    agent.draw(ALL | {"check": "test -d tests && pytest"})
    put("test_a.py", GOOD)
    agent.shell("pytest -q")
    assert agent.states() == {"all": "doing"}
    agent.shell("test -d tests")
    assert agent.states() == {"all": "done"}


def test_a_later_failure_shows_though_a_pipe_hides_the_exit_code(agent, put, suite):
    agent.draw(ALL)
    put("test_a.py", GOOD)
    agent.shell("pytest -q")
    put("test_a.py", BAD)
    assert agent.shell("pytest -q | tail -3")["exit_code"] == 0
    assert agent.footer("All green.") == "Canvas: 0 of 1 box done.\n- all: failed"


def test_a_suite_that_turns_red_elsewhere_shows_until_it_passes(agent, put, write):
    write("tests/test_b.py", BAD)
    agent.draw(ONE, {"id": "later"})
    put("test_a.py", GOOD)
    agent.shell("pytest tests/test_a.py")
    agent.shell("pytest -q | tail")
    assert agent.states()["one"] == "done"
    assert "- `pytest` failed, and has not passed since" in agent.footer("All green.")
    agent.shell("pytest -q | tail -1")  # which does not say where
    assert agent.states()["one"] == "stale"
    put("test_b.py", GOOD)
    agent.shell("pytest -q")
    assert (agent.states()["one"], "failed" in agent.footer()) == ("done", False)


@pytest.mark.parametrize("instead", [SKIPPED, GOOD.partition("\n\n\n")[0]])
def test_a_pass_with_fewer_tests_counts_only_once_the_user_accepts_it(agent, put, suite, instead):
    agent.draw(ONE)
    put("test_a.py", BAD)
    agent.shell("pytest tests/test_a.py")
    put("test_a.py", instead)
    assert "fewer tests ran than before (1, down from 2)" in agent.hears("pytest tests/test_a.py")
    assert (agent.states(), agent.gate()) == ({"one": "doing"}, None)
    suite("canvas", "steer", "accept", "one")
    assert agent.states() == {"one": "done"}


def test_a_run_in_which_all_was_skipped_does_not_count(agent, put):
    agent.draw(ONE)
    put("test_a.py", SKIPPED.replace("def test_one", "def helper"))
    assert "nothing ran" in agent.hears("pytest tests/test_a.py")
    assert agent.states() == {"one": "doing"}


def test_removing_another_file_s_test_is_told_but_leaves_a_box_proven(agent, put):
    agent.draw(ONE, {"id": "later"})
    put("test_a.py", GOOD), put("test_scratch.py", BAD)
    agent.shell("pytest -q")
    agent.shell("rm tests/test_scratch.py; pytest -q")
    assert agent.states()["one"] == "done"
    assert "`pytest` passes, but with fewer tests than when it failed" in agent.footer()


def test_a_wider_run_does_not_hide_that_a_box_s_own_test_went(agent, put):
    agent.draw(ONE)
    put("test_a.py", BAD), put("test_b.py", GOOD)
    agent.shell("pytest -q")
    put("test_a.py", GOOD.partition("\n\n\n")[0])
    assert "fewer tests ran than before (3, down from 4)" in agent.hears("pytest -q")
    assert agent.footer().count("fewer tests") == 1


@pytest.mark.parametrize(
    ("script", "check", "command", "state"),
    [
        ("pytest tests", "pytest tests/test_a.py", "npm test", "done"),
        ("pytest tests", "npm test", "pytest -q", "done"),
        ("pytest tests/test_b.py", "pytest tests/test_a.py", "npm test", "doing"),
        ("pytest tests && test -f built", "npm test", "pytest -q", "doing"),
    ],
)
def test_a_package_s_script_stands_for_what_it_runs(
    agent, put, write, script, check, command, state
):
    write("package.json", json.dumps({"scripts": {"test": script}}))
    agent.draw(ONE | {"check": check})
    put("test_a.py", GOOD), put("test_b.py", GOOD)
    agent.shell(command)
    assert agent.states() == {"one": state}
