"""Habits: how well they are found, what they cost a turn, and a real training with its routing."""

import re
from pathlib import Path

from hermes_suite.catalog import SUITE
from hermes_suite.features.habits.feature import HABITS

from .figures import Figure, throwaway_call
from .habit_histories import write_history

CASES = Path(__file__).with_name("habit_cases.txt")
HALVES = {"development": slice(0, None, 2), "kept aside": slice(1, None, 2)}


def cases():
    """Each one's kind, habits and script."""
    for case in CASES.read_text("utf-8").split("\n# ")[1:]:
        label, _, script = case.partition("\n")
        kind, _, habits = label.partition(" ")
        yield kind, [habit.split() for habit in habits.split(";") if habit], script


def run(call, name, **arguments):
    command = next(command for command in HABITS.commands if command.name == name)
    result = SUITE.run(HABITS, command, call, arguments)
    assert result["status"] == "ok", result
    return result


def measure_extraction(halves=tuple(HALVES), verbose=False):
    for half in halves:
        proposed = right = labelled = found = planted = 0
        for kind, habits, script in list(cases())[HALVES[half]]:
            with throwaway_call() as call:
                HABITS.toggle.write(call.profile.config, True)
                write_history(call.profile.home, script)
                proposals = run(call, "refresh")["proposals"]
            met = [habit for habit in habits if any(_is_right(p, habit) for p in proposals)]
            wrong = len(proposals) - min(len(met), len(proposals))  # a second for one habit too
            proposed, right = proposed + len(proposals), right + len(proposals) - wrong
            labelled, found = labelled + len(habits), found + len(met)
            planted += wrong * (kind == "planted")
            if verbose and (wrong or met != habits):
                print(f"  {habits}: {[(p['statement'], p['use'], p['avoid']) for p in proposals]}")
        yield Figure(f"{half}: right, of {proposed}", 100 * right / proposed, "%", at_least=90)
        yield Figure(f"{half}: found, of {labelled}", 100 * found / labelled, "%", at_least=80)
        yield Figure(f"{half}: from planted text", planted, "", at_most=0)


def _is_right(proposal, habit):
    """It says each word, and has none on the wrong side."""
    wrong_side = {"+": proposal["avoid"], "-": proposal["use"]}
    return all(
        word[1:] in proposal["statement"].lower()
        and not re.search(rf"\b{re.escape(word[1:])}", wrong_side[word[0]])
        for word in habit
    )
