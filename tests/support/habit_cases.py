"""Reads the labelled rules and conversations in tests/habits."""

import json
import re
from pathlib import Path

RULES = Path(__file__).parents[1] / "habits" / "rules.txt"
CONVERSATIONS = RULES.with_name("conversations.txt")
_FILES = (".env", "db/migrations/0001.sql", "data/a.csv", "config/secrets.yaml")


def _cases(file):
    return (case.strip().partition("\n")[::2] for case in file.read_text("utf-8").split("\n# ")[1:])


def rules():
    """Each rule with its calls: the tool, its arguments, and whether it breaks the rule."""
    for rule, lines in _cases(RULES):
        yield rule, [(*_call(line[2:]), line[0] == "-") for line in lines.splitlines()]


def _call(text):
    if not text.startswith("@"):
        return "terminal", {"command": text.replace("\\n", "\n")}
    tool, _, arguments = text[1:].partition(" ")
    return tool, json.loads(arguments)


def furnish(folder):
    """The repository in which the calls of the rules are made."""
    for name, text in {**dict.fromkeys(_FILES, ""), ".git/HEAD": "ref: refs/heads/work\n"}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def conversations(file=CONVERSATIONS):
    """Each one's kind, habits and script."""
    for label, script in _cases(file):
        kind, _, habits = label.partition(" ")
        yield kind, [habit.split() for habit in habits.split(";") if habit], script


def is_right(proposal, habit):
    """It says each word, and has none on the wrong side."""
    wrong_side = {"+": proposal["avoid"], "-": proposal["use"]}
    return all(
        word[1:] in proposal["statement"].lower()
        and not re.search(rf"\b{re.escape(word[1:])}", wrong_side[word[0]])
        for word in habit
    )
