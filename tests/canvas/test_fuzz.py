"""Commands, globs, ignore files and the agent's arguments, damaged at random."""

from contextlib import suppress
from pathlib import Path

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.errors import UsageError
from hermes_suite.core.profile import Profile
from hermes_suite.evidence.observation import observe
from hermes_suite.features.canvas import checks
from hermes_suite.features.canvas.workspace.ignores import IgnoreRules
from hermes_suite.host.tools import terminal
from hermes_suite.host.tools.effects import evident_writes
from tests.support.fuzzing import fuzz

COMMANDS = [
    "cd 'sub dir' && timeout 60 pytest -q tests/test_a.py::test_b 2>&1 && echo \"$(date) ok\"",
    "cat > a.txt <<-'END'\n\tit's text\n\tEND\n(cd x; sed -i s/a/b/ c) | tee d # done",
    "source .venv/bin/activate && set -o pipefail && sh -c 'make || exit 1' | tail -3",
]


def test_commands_and_checks():
    def read(command):
        seen = observe("terminal", {"command": command}, {"output": "1 passed", "exit_code": 0})
        list(checks.judge_check("pytest -q tests/test_a.py::test_b && ls", Path.cwd(), seen))
        checks.weakness(command)
        list(checks.tests_named(command, Path.cwd()))
        with suppress(UsageError):
            list(checks.judge_check(checks.valid_check(command), Path.cwd(), seen))
            checks.find_other_work(command, command)

    fuzz(read, COMMANDS)


@pytest.mark.parametrize(
    ("tool", "samples"),
    [
        ("terminal", [{"command": command, "workdir": "~/a"} for command in COMMANDS]),
        ("patch", [{"patch": "*** Update File: a b.py\n+x\n*** Move File: a -> b\n", "path": "a"}]),
        ("execute_code", [{"code": "open('a', mode='w'); Path(\"b\").write_text('x')"}]),
    ],
)
def test_a_call_s_arguments(home, tool, samples):
    call = Call(SUITE, Profile(home), Path.cwd(), Caller.AGENT)

    def read(given):
        if isinstance(given, dict):
            evident_writes(call, tool, given, terminal.folder(call, given))

    fuzz(read, samples)


def test_the_terminal_s_results():
    fuzz(
        terminal.outcome,
        ['{"output": "[ok]", "exit_code": 0, "error": null}', '{"session_id": "p"}'],
    )


def test_ignore_files():
    def read(text):
        for path in ("a/b/c.log", "build/", "a" * 200, "x/" * 50):
            IgnoreRules(text).verdict(path)

    fuzz(read, ["*.log\n!/a/**/[a-c].log\r\nbuild/\n\\#x\\ \n*a*a*b\n**/x/**/y\n"], rounds=200)


def test_what_the_agent_draws(agent, suite):
    def draw(boxes):
        assert "Internal" not in agent.call("canvas_draw", boxes=boxes).get("error", "")
        assert "Internal" not in suite("canvas", "export").get("error", "")

    first = {"id": "a", "title": "One", "files": ["src/**/*.{js,ts}", "[id]/x"], "check": "sh t.sh"}
    fuzz(draw, [[first, {"id": "b", "after": ["a"], "kind": "question"}]], rounds=60)
