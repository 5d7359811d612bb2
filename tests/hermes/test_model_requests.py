"""A feature sees, reroutes and answers requests to the model, in a real Hermes."""

import json
import subprocess
from pathlib import Path

import pytest

from hermes_suite.demo.script import call, turn

PROBE = """
import json
from .core.events import ModelAnswered, ModelRequested, RerouteFailed
from .core.model_io import Answer, Changes, ToolCall
from .core.feature import Feature

failed = []

def requested(event):
    last = event.request.messages[-1]
    if last.role == "tool":
        return Answer("Read here.") if "South" in last.text else None
    return {
        "text": lambda: Answer("Said here."),
        "tool": lambda: Answer("", (ToolCall("read_file", {"path": "sales.csv"}),)),
        "unknown tool": lambda: Answer("", (ToolCall("no_such_tool", {}),)),
        "crash": lambda: 1 / 0,
        "reroute": lambda: Changes("small"),
        "missing": lambda: None if failed else Changes("missing-model"),
    }.get(last.text, lambda: None)()

def answered(event):
    with (event.call.profile.home / "answers").open("a") as file:
        calls = [call[:2] for call in event.answer.tool_calls]
        print(json.dumps([event.model, event.answer.text, calls, event.usage]), file=file)

def handlers():
    yield ModelRequested.handler(requested)
    yield ModelAnswered.handler(answered)
    yield RerouteFailed.handler(failed.append)

SUITE = SUITE._replace(features=(Feature("data", "A probe.", True, handlers=handlers),))
"""

ROUND_TRIP = """
import json, sys
sys.path.insert(0, sys.argv[1])
from agent.transports import get_transport
from hermes_suite.core.model_io import Answer, Changes, ToolCall
from hermes_suite.host.llm.provider_formats import WIRES

picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
function = {"name": "look", "arguments": '{"at": 1}'}
messages = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "See?"}, picture]},
    {"role": "assistant", "content": "", "tool_calls": [
        {"id": "call_1", "type": "function", "function": function}]},
    {"role": "tool", "tool_call_id": "call_1", "content": "A cat."},
]
schema = {"type": "object", "properties": {}}
tools = [{"type": "function", "function": {"name": "look", "parameters": schema}}]
found = {}
for mode, wire in WIRES.items():
    transport = get_transport(mode)
    sent = transport.build_kwargs("m", messages, tools)
    changed = wire.request(wire.changed(sent, Changes("small", 50, {"call_1": "Cut."})))
    request = wire.request(sent)
    response = wire.response(Answer("On it.", (ToolCall("look", {"at": 2}),)), "m")
    taken, again = transport.normalize_response(response), wire.answer(response)
    found[mode] = {
        "seen": [[m.role, m.images, m.answers, m.tool_calls] for m in request.messages
                 if m.text or m.tool_calls],
        "changed": [changed.model, changed.most_tokens <= 50, changed.messages[-1].text,
                    changed.messages[:-1] == request.messages[:-1]],
        "last": [request.messages[-1].text, [tool.name for tool in request.tools]],
        "taken": [transport.validate_response(response), taken.content, taken.finish_reason,
                  [[call.name, json.loads(call.arguments)] for call in taken.tool_calls]],
        "again": [again.text, again.tool_calls[0][:2], wire.usage(response)],
    }
print(json.dumps(found))
"""


@pytest.mark.crashes
def test_a_feature_answers_reroutes_or_leaves_the_request_alone(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python, agent={"api_max_retries": 2})
    catalog = hermes.home / "plugins/hermes-suite/hermes_suite/catalog.py"
    catalog.write_text(catalog.read_text() + PROBE)
    hermes.model.refused = {"missing-model"}
    asked = ("unknown tool", "crash", "reroute", "missing")
    turns = [turn("text"), turn("tool"), *(turn(text, f"Main: {text}") for text in asked)]
    turns.append(turn("plain", call("read_file", path="none"), "Gone."))
    outcomes = hermes.converse(turns)["turns"]
    assert [outcome["answer"] for outcome in outcomes] == [
        *("Said here.", "Read here."),
        *(f"Main: {text}" for text in asked),
        "Gone.",
    ]
    main = "scripted-model"
    assert [r["model"] for r in hermes.model.requests] == [main, main, "small", main, main, main]
    assert all(request["stream"] for request in hermes.model.requests)
    answers = [json.loads(line) for line in (hermes.home / "answers").read_text().splitlines()]
    assert answers[0] == ["", "Said here.", [], [0, 0, 0]]
    assert answers[5] == ["small", "Main: reroute", [], [100, 10, 0]]
    assert answers[7] == [main, "", [["read_file", {"path": "none"}]], [100, 10, 0]]


def test_each_format_reads_what_hermes_sends_and_writes_what_it_takes(hermes_python):
    command = [hermes_python, "-c", ROUND_TRIP, str(Path(__file__).parents[2])]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    expected = {
        "seen": [
            ["system", 0, "", []],
            ["user", 1, "", []],
            ["assistant", 0, "", [["look", {"at": 1}, "call_1"]]],
            ["tool", 0, "call_1", []],
        ],
        "changed": ["small", True, "Cut.", True],
        "last": ["A cat.", ["look"]],
        "taken": [True, "On it.", "tool_calls", [["look", {"at": 2}]]],
        "again": ["On it.", ["look", {"at": 2}], [0, 0, 0]],
    }
    modes = ("chat_completions", "anthropic_messages", "codex_responses")
    assert json.loads(done.stdout) == dict.fromkeys(modes, expected)
