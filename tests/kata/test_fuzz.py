"""Kata files, records, templates, results and Hermes's history, damaged at random."""

import json
import sqlite3
from contextlib import closing, suppress

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.kata.definition import Step
from hermes_suite.features.kata.library import RECORDS
from hermes_suite.features.kata.miner.sources import sources
from hermes_suite.features.kata.references import FUNCTIONS, Unfillable
from hermes_suite.features.kata.templates import calls_of
from hermes_suite.host.shell import words as shell_words
from hermes_suite.host.tools.effects import Effects
from hermes_suite.host.tools.traits import failure_in, value_of
from tests.support.fuzzing import fuzz

FILE = """kata: 1
name: count
cues: [count, notes]
inputs:
  folder: {type: string}
steps:
- tool: search_files
  args: {pattern: "*.md", path: "{{folder}}", limit: 5}
  returns: {type: object, fields: {total_count: number}}
- tool: terminal
  for_each: "{{step1.hits()}}"
  args: {command: "grep -c TODO {{item}}"}
"""
LOOP = {"tool": "terminal", "for_each": "{{x}}", "args": {"command": "wc {{item}}", "timeout": 9}}
RESULTS = [
    '{"total_count": 2, "matches": [{"path": "a/b.md"}], "matches_text": "c.md\\n 1: x"}',
    '{"output": "Owner: a@b.org\\n- https://b.org/1", "exit_code": 1, "error": null}\n\n[Hint]',
    "name: [a, {b: 1.5}]\nitems:\n- ? k\n  : &v 2\n",
    "1|{'a': (1, 2)}",
]


@pytest.fixture
def survives(suite):
    def survives(*words):
        result = suite(*words)
        assert "Internal" not in result.get("error", ""), result
        return result

    return survives


def review_all(survives):
    for item in survives("inbox")["items"]:
        survives("kata", "show", item["id"])
        if survives("approve", item["id"], "--yes")["status"] != "ok":
            survives("reject", item["id"])
    survives("kata", "list")


def test_files(survives, write):
    def read(content):
        survives("kata", "import", write("kata.yaml", content))
        review_all(survives)

    fuzz(read, [FILE.encode()], rounds=40)


def test_records_that_arrive(survives, home):
    def read(record):
        RECORDS.put(Profile(home), "count", record)
        review_all(survives)
        survives("kata", "rollback", "count")

    kata = {"inputs": {"x": {"type": "array"}}, "steps": [LOOP | {"effect": "read"}], "cues": ["a"]}
    fuzz(read, [{"current": 2, "versions": [kata | {"description": "Old"}, kata]}], rounds=30)


def test_commands_and_templates():
    def read(command):
        Effects().of("terminal", {"command": command})
        shell_words.skeleton(command), shell_words.meaning(command)
        calls_of(Step("terminal", {"command": command}), {"x": {"k": ["a b.md", "-1"]}})

    samples = ['cd ~/"a b" && grep -c -- \'{{x.k[0].stem()}}\' l/*.txt 2>&1 >{{x["k"][-1]}} | sort']
    fuzz(read, samples, refusals=(Unfillable,))


def test_results():
    def read(result):
        failure_in(result)
        scope = {"step1": value_of(result)}
        list(sources(scope, bool))
        for function in FUNCTIONS:
            with suppress(Unfillable):
                calls_of(Step("tool", {"a": f"{{{{step1.{function}()}}}}"}), scope)

    fuzz(read, RESULTS, rounds=100)


def test_the_history(survives, history, filing, home):
    history(map(filing, range(4)))

    def read(row):
        made, *result = map(json.dumps, row if isinstance(row, list) and row else [row])
        with closing(sqlite3.connect(home / "state.db")) as db, db:
            db.execute("UPDATE messages SET tool_calls = ? WHERE id % 8 = 4", (made,))
            db.execute("UPDATE messages SET content = ? WHERE id % 8 = 3", ("".join(result),))
        survives("kata", "mine")

    made = {"id": "c0.1", "function": {"name": "terminal", "arguments": {"command": "wc -l a.log"}}}
    fuzz(read, [[[made], json.loads(RESULTS[0])]], rounds=30)
