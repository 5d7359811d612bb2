import itertools
import json
from pathlib import Path

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.profile import Profile
from hermes_suite.features.kata import commands, runner
from hermes_suite.host.tools import nested_calls
from tests.support.tool_histories import write_history


@pytest.fixture(autouse=True)
def has_the_tool(monkeypatch):
    monkeypatch.setattr(nested_calls, "conversation_has", lambda call, tool: True)


@pytest.fixture
def call(home):
    return Call(SUITE, Profile(home), Path.cwd(), Caller.AGENT, "chat", session="chat")


@pytest.fixture
def history(home):
    """Adds a conversation for each turn: a prompt, and (tool, arguments, result) for each call."""
    batches = itertools.count()

    def history(turns, **options):
        write_history(
            home / "state.db", [[turn] for turn in turns], f"b{next(batches)}-", **options
        )

    return history


@pytest.fixture
def filing():
    """A routine of three steps."""

    def filing(number, folder="filed"):
        path, lines = f"logs/day{number}.log", 10 + 3 * number
        return f"Archive the logfile {path}", [
            ("read_file", {"path": path}, {"content": "1|fine"}),
            (
                "terminal",
                {"command": f"wc -l {path}"},
                {"output": f"{lines} {path}", "exit_code": 0},
            ),
            ("write_file", {"path": f"{folder}/day{number}.md", "content": f"{lines} lines"}, {}),
        ]

    return filing


@pytest.fixture
def imported(suite, write):
    def imported(*steps, name="mine", inputs=None, **more):
        """A step is (tool, arguments), and then any other keys of it."""
        written = [{"tool": tool, "args": args, **dict(*rest)} for tool, args, *rest in steps]
        shapes = {key: {"type": kind} for key, kind in (inputs or {}).items()}
        document = {"kata": 1, "name": name, "inputs": shapes, "steps": written, **more}
        return suite("kata", "import", write("kata.yaml", json.dumps(document)))

    return imported


@pytest.fixture
def approved(imported, suite):
    def approved(*steps, **options):
        result = suite("approve", imported(*steps, **options)["id"], "--yes")
        assert result["status"] == "ok", result

    return approved


class Agent:
    """Stands in for Hermes's dispatch, which tests/hermes/test_kata.py has for real."""

    def __init__(self, call):
        self._call, self.made, self.asked, self.answer = call, [], [], ""

    def offers(self, tool):
        return True

    def refusal(self, tool, reason):
        self.asked.append(reason)
        return self.answer

    def perform(self, tool, arguments, seconds):
        self.made.append((tool, arguments))
        result = next(self._results, {})
        if isinstance(result, Exception):
            raise result
        return result if isinstance(result, str) else json.dumps(result)

    def run(self, *results, name="mine", resume=False, **inputs):
        self._results, self.made = iter(results), []
        arguments = {"name": name, "inputs": inputs, "resume": resume}
        return SUITE.run(SUITE.feature("kata"), commands.run_as_tool, self._call, arguments)


@pytest.fixture
def agent(call, monkeypatch):
    agent = Agent(call)
    monkeypatch.setattr(runner, "Dispatcher", lambda call: agent)
    return agent
