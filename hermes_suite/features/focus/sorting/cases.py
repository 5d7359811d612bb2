"""Messages whose right label is known, to fit the sorting on and to score it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....core.errors import UsageError
from ....core.text import truncate
from ..goals import MOST_GOALS, Goal
from . import cues
from .labels import DETOUR, NEUTRAL, NO_GOAL, UNSORTED, Context, Example, Thread, Verdict

_LETTERS = {"d": DETOUR, DETOUR: DETOUR, "n": NEUTRAL, NEUTRAL: NEUTRAL}
_EXAMPLES = 200


class Person(NamedTuple):
    goals: list[Goal]
    sessions: list[list[Example]]


def people_in(text: str) -> list[Person]:
    """Lines of `goal: TEXT`, then lines of `LABEL MESSAGE`. An empty line ends a session."""
    people: list[Person] = []
    session: list[Example] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line:
            session = []
        elif line.lower().startswith("goal:"):
            if not people or people[-1].sessions:
                people.append(Person([], []))
            goals, session = people[-1].goals, []
            if len(goals) == MOST_GOALS:
                raise UsageError(f"Line {number} is one goal too many. Give {MOST_GOALS} at most.")
            goals.append(Goal(str(len(goals) + 1), truncate(line[5:], 200), 0))
        elif not line.startswith("#"):
            example = _example(number, line, people[-1].goals if people else [])
            if not session:
                people[-1].sessions.append(session)
            session.append(example)
    return people


def _example(number: int, line: str, goals: Sequence[Goal]) -> Example:
    typed, *message = line.split(maxsplit=1)
    label = (_LETTERS | {goal.id: goal.id for goal in goals}).get(typed.lower().rstrip(".:,;"))
    if not (goals and label and message):
        raise UsageError(
            f"Line {number} is not a case. After lines like `goal: Ship billing`, begin each "
            "message with its goal's number, d for a detour or n for neither."
        )
    return Example(truncate(message[0], 400), Verdict(label))


def replayed(person: Person) -> Iterator[tuple[Example, Context]]:
    """Each message, with what it would be sorted against if all before it were sorted rightly."""
    earlier: list[Example] = []
    for session in person.sessions:
        thread = None
        for case in session:
            yield case, Context(person.goals, thread, earlier)
            if case.verdict.label == NEUTRAL:
                continue
            follows: bool = thread is not None and _seems_to_follow(case, thread)
            first = thread.text.partition("\n")[0] if thread and follows else case.text
            goal = thread.goal if thread else ""
            goal = goal if case.verdict.label in NO_GOAL else case.verdict.label
            thread = Thread(0, f"{first}\n{case.text}", case.verdict, goal=goal)
            if not follows and case.verdict.label != UNSORTED:
                earlier = [case, *earlier[:_EXAMPLES]]


def _seems_to_follow(case: Example, thread: Thread) -> bool:
    """A label does not say where a subject begins."""
    leans = len(cues.subject(case.text)) <= 2 or cues.points_back(case.text)
    return case.verdict.label == thread.verdict.label and leans
