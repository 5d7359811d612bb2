"""Each of the twelve checks fails for a kata that deserves it."""

from dataclasses import replace

import pytest

from hermes_suite.features.kata import executor, validation
from hermes_suite.features.kata.definition import Shape, Step, stored
from hermes_suite.features.kata.library import Library
from hermes_suite.features.kata.rules import Rules
from hermes_suite.features.kata.validation import history_of


@pytest.fixture
def kata(history, filing, suite, call):
    history(map(filing, range(4)))
    (proposal,) = suite("kata", "mine")["proposals"]
    return stored(Library(call.profile).find(proposal["id"]).definition)


@pytest.fixture
def failed(call):
    def failed(kata, **settings):
        rules = Rules(**settings)
        found = validation.all_checks(kata, history_of(call.profile, rules).runs_of(kata), rules)
        assert len(found) == 12
        return {check.name for check in found if check.passed is False}

    return failed


def changed(kata, index, **fields):
    steps = [replace(s, **fields) if n == index else s for n, s in enumerate(kata.steps)]
    return replace(kata, steps=steps)


def running(kata, command, **more):
    return changed(kata, 1, args={"command": command, **more}, effect="unknown")


def test_a_mined_kata_fails_none(kata, failed):
    assert failed(kata) == set()


@pytest.mark.parametrize(
    "step",
    [
        Step("memory"),
        Step("kata_run"),
        Step("execute_code", {"code": "print({{path}})"}),
        Step("terminal", {"command": "bash -c {{path}}"}),
    ],
)
def test_compilable_tools(kata, failed, step):
    assert failed(replace(kata, steps=[*kata.steps, step])) == {"compilable_tools"}


def test_recorded_examples(kata, failed):
    assert failed(kata, conversations=5) == {"recorded_examples"}


def test_replay_matches_recorded(kata, failed, history, filing):
    history((filing(n, "elsewhere") for n in range(10)), at=4e9)
    assert failed(kata, fit=0.1) == {"replay_matches_recorded"}


def test_holdout_fit(kata, failed, history, filing):
    history([filing(8, "elsewhere")])
    assert failed(kata) == {"holdout_fit"}


@pytest.mark.parametrize("inputs", [{"path": Shape("array")}, {"path": Shape(), "x": Shape()}])
def test_input_schema(kata, failed, inputs):
    assert "input_schema" in failed(replace(kata, inputs=inputs))


def test_executor_replay(kata, failed, monkeypatch):
    monkeypatch.setattr(executor, "calls_of", lambda step, scope: [step.args])
    assert "executor_replay" in failed(kata)


def test_failure_handling(kata, failed, monkeypatch):
    assert failed(running(kata, "cp {{path}} backup || true")) == {"failure_handling"}
    monkeypatch.setattr(executor, "failure_in", lambda result: "")
    assert failed(kata) == {"failure_handling"}


@pytest.mark.parametrize(
    ("command", "more"),
    [("serve", {"background": True}), ("serve {{path}} &", {}), ("build", {"timeout": 3600})],
)
def test_timeout_handling(kata, failed, command, more):
    assert failed(running(kata, command, **more)) == {"timeout_handling"}


def test_output_schema(kata, failed):
    assert "output_schema" in failed(changed(kata, 2, returns=Shape("array")))


def test_no_secrets(kata, failed):
    assert failed(running(kata, "login --password hunter22")) == {"no_secrets"}


def test_tools_available(kata, failed):
    schemas = {"read_file": {}, "terminal": {}}
    assert failed(kata, schemas=schemas) == {"tools_available"}
    renamed = {"write_file": {"properties": {"file": {}, "content": {}}}}
    assert failed(kata, schemas=schemas | renamed) == {"tools_available"}
    assert failed(kata, schemas=schemas | {"write_file": {}}) == set()


def test_side_effects(kata, failed):
    assert "side_effects" in failed(changed(kata, 2, effect="read"))


def test_a_failed_check_of_safety_rules_out_approval(imported, suite):
    item = imported(("write_file", {"path": "a", "content": "b"}, {"effect": "read"}))["id"]
    assert "side_effects" in suite("approve", item, "--yes")["error"]
    assert suite("kata", "list")["katas"] == []
