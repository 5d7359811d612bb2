"""Labelled messages for focus, a model that knows their labels, and waiting for its threads."""

import re
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from hermes_suite.features.focus import tracker
from hermes_suite.features.focus.classifier import evaluation
from hermes_suite.host.llm import client

CASES = Path(__file__).parents[1] / "focus" / "cases"


def people_in(file):
    return evaluation.people_in(Path(file).read_text("utf-8"))


class RightModel:
    """Stands where Hermes's model does, and gives each message its label.

    For a goal's words it gives nonsense, which costs tokens and teaches nothing.
    """

    def __init__(self):
        self.llm, self.labels, self.questions = self, {}, []

    def complete(self, messages, **_):
        self.questions.append(question := messages[-1]["content"])
        asked = re.findall(r"(?m)^(m\d+)(?: \(after “.*”\))?: (.*)$", question)
        said = {"detour": "detour other things", "neutral": "chat"}
        labels = [(m, self.labels.get(text, "unsure")) for m, text in asked]
        lines = [f"{m}: {said.get(label, label)}" for m, label in labels]
        wanted = "".join(re.findall(r"Then, for goal ([\d, ]+)", question))
        lines += [f"words {goal}: {'qqqqqq, ' * 30}" for goal in re.findall(r"\d", wanted)]
        usage = SimpleNamespace(total_tokens=0)
        return SimpleNamespace(text="\n".join(lines), model="right", usage=usage)


@contextmanager
def attached(model):
    client.attach(model)
    try:
        yield model
    finally:
        client.attach(None)


def settle():
    """Does now what a turn's wait for the model gives time for."""
    with patch.object(tracker, "_UNTIL_IT_IS_SENT", 0):
        for turn in list(tracker._turns.values()):
            turn.is_waiting.set()
        for lane in (tracker.LOCAL, tracker.MODEL, tracker.LOCAL):
            lane.wait()
