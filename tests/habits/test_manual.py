import sys

from hermes_suite.core import processes
from tests.support.habit_histories import write_history
from tests.support.habit_training import ADDING


def test_every_line_of_the_manual_runs(suite, manual, home, monkeypatch):
    # The job of training is queued here, and carried out in test_local_model.py.
    monkeypatch.setattr(processes, "detach", lambda *_: None)
    write_history(home, ADDING)
    for words in manual("docs/habits.md"):
        words = [sys.executable if word.endswith("bin/python") else word for word in words]
        result = suite(*words, *["--yes"] * (words[0] == "approve"))
        assert result["status"] == "ok", (words, result)
    assert result["job"]
