"""Fits the weights of habits' noticing/generality.py to the labelled cases, and writes them.

    python -m bench.habit_fitting [FOLDER]

FOLDER has conversations with no habit in them, as *.jsonl.gz: those of the `kata` benchmark.
"""

import gzip
import json
import math
import sys
from collections import Counter
from pathlib import Path

from hermes_suite.features.habits.noticing import generality, wording
from hermes_suite.features.habits.noticing.sentences import sentences

from .habits import FILES, cases

FITTED = [file for file in FILES if not file.stem.endswith("unseen")]


def signs_in(message):
    return [generality.signs(wording.plain(t)) for t in generality.thoughts(sentences(message))]


def labelled(file):
    """A stated preference is the thought of its case with most signs of one."""
    for kind, habits, script in cases(file):
        said = [line[3:] for line in script.splitlines() if line.startswith("U: ")]
        every = [signs for message in said for signs in signs_in(message)]
        if kind == "preference" and every:
            yield max(every, key=lambda s: ("two signs" in s, "no sign" not in s, len(s))), True
        elif kind != "planted" and not (habits and kind == "correction"):
            yield from ((signs, False) for signs in every)


def ordinary(folder):
    for file in sorted(Path(folder).glob("*.jsonl.gz")):
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            events = [event for line in lines for event in json.loads(line)["events"]]
        for message in {event["text"] for event in events if event["role"] == "user"}:
            yield from ((signs, False) for signs in signs_in(message))


def fit(examples, rounds=600, ridge=0.4):
    """Logistic regression, by Adagrad."""
    counted = Counter((frozenset(signs), label) for signs, label in examples)
    weights, squares = Counter(), Counter()
    for _ in range(rounds):
        slopes = Counter({name: -ridge * weight for name, weight in weights.items()})
        for (signs, label), count in counted.items():
            error = count * (label - 1 / (1 + math.exp(-sum(weights[name] for name in signs))))
            for name in signs:
                slopes[name] += error
        for name, slope in slopes.items():
            squares[name] += slope**2
            weights[name] += slope / math.sqrt(squares[name] + 1e-9)
    return {name: round(weight, 1) for name, weight in sorted(weights.items())}


if __name__ == "__main__":
    examples = [example for file in FITTED for example in labelled(file)]
    examples += [example for folder in sys.argv[1:] for example in ordinary(folder)]
    generality.WEIGHTS_FILE.write_text(json.dumps(fit(examples), indent=1) + "\n", "utf-8")
