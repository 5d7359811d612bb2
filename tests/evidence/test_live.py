"""The ledger and the send-backs in a real Hermes, seen by a feature that only reports them."""

import json

from hermes_suite.core.profile import Profile
from hermes_suite.demo.script import call, turn
from hermes_suite.evidence import store

PROBE = """
import json
from .core.events import AnswerReady, Continue, Correction, Finishing
from .evidence import ledger

def report(event):
    seen = [[o.tool, bool(o.subagent), [run.outcome for run in o.runs]]
            for o in ledger.of_turn(event.call)]
    with (event.call.profile.home / "seen").open("a") as file:
        print(json.dumps([event.answer, seen, len(ledger.of_conversation(event.call))]), file=file)
    return Correction("Wrong.", "You were wrong.") if event.answer == "Untrue." else None

def handlers():
    yield AnswerReady.handler(report)
    yield Finishing.handler(lambda event: Continue("Again." if event.answer == "Untrue." else ""))

probe = Feature("data", "A probe.", True, handlers=handlers, reads_evidence=True)
SUITE = SUITE._replace(features=(probe,))
"""
FAILING = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.fail()\n"
TESTS = "python3 -m unittest"


def probed(start_hermes, python, **config):
    hermes = start_hermes(python, **config)
    catalog = hermes.home / "plugins/hermes-suite/hermes_suite/catalog.py"
    catalog.write_text(catalog.read_text() + PROBE)
    (hermes.workdir / "test_a.py").write_text(FAILING)
    return hermes


def test_every_kind_of_call_is_observed_and_kept(start_hermes, hermes_python):
    hermes = probed(start_hermes, hermes_python, approvals={"mode": "off"})
    inner = f"from hermes_tools import terminal\nterminal({TESTS!r})"
    done = hermes.converse(
        [
            turn("piped", call("terminal", command=f"{TESTS} 2>&1 | tail -3"), "piped"),
            turn("inner", call("execute_code", code=inner), "inner"),
            turn(
                "background",
                call("terminal", command=TESTS, background=True),
                call("terminal", command="sleep 4; echo password=hunter2hunter2"),
                "background",
            ),
            turn("memory", call("memory", action="add", target="user", content="Tea."), "memory"),
            {"compress": True},
            turn("later", "later"),
        ]
    )
    hermes.converse([turn("resumed", "resumed")], resume=done["session"])
    lines = map(json.loads, (hermes.home / "seen").read_text().splitlines())
    seen = {answer: (calls, total) for answer, calls, total in lines}
    failed = ["terminal", False, ["failed"]]
    assert seen["piped"][0] == [failed]
    assert seen["inner"][0] == [failed, ["execute_code", False, []]]
    assert failed in seen["background"][0]
    assert seen["memory"][0] == [["memory", False, []]]
    assert seen["later"] == seen["resumed"] == ([], 7)
    assert b"hunter2" not in store.DATABASE.path(Profile(hermes.home)).read_bytes()


def test_two_send_backs_at_most_and_the_rest_with_the_next_message(start_hermes, hermes_python):
    hermes = probed(start_hermes, hermes_python)
    write = call("write_file", path="a.txt", content="a")
    turns = [turn("edit", write, *["Untrue."] * 3), turn("talk", "Untrue."), turn("next", "Sorry.")]
    answers = [done["answer"] for done in hermes.converse(turns)["turns"]]
    assert answers == ["Untrue.\n\nWrong.", "Untrue.\n\nWrong.", "Sorry."]
    last = [request["messages"][-1]["content"] for request in hermes.model.requests[2:]]
    assert last == ["Again.", "Again.", "talk\n\nYou were wrong.", "next\n\nYou were wrong."]


def test_hermes_own_gate_counts_towards_the_two(start_hermes, hermes_python):
    hermes = probed(start_hermes, hermes_python, agent={"verify_on_stop": True})
    (hermes.workdir / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    write = call("write_file", path="a.py", content="a = 1\n")
    (done,) = hermes.converse([turn("edit", write, *["Untrue."] * 5)])["turns"]
    assert done["answer"] == "Untrue.\n\nWrong."
    assert len(hermes.model.requests) == 4


def test_hermes_own_gate_makes_no_third_send_back(start_hermes, hermes_python):
    hermes = probed(start_hermes, hermes_python, agent={"verify_on_stop": True})
    (hermes.workdir / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    prose = call("write_file", path="a.md", content="a")
    code = call("write_file", path="a.py", content="a = 1\n")
    hermes.converse([turn("edit", prose, "Untrue.", code, *["Done."] * 4)])
    last = [request["messages"][-1] for request in hermes.model.requests[1:]]
    reasons = [message["content"][:8] for message in last if message["role"] == "user"]
    assert reasons == ["Again.", "[System:"]
