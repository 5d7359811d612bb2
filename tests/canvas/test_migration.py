import json
from pathlib import Path

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.canvas.schema import DATABASE

# The fingerprint that 0.3.0 gave this box before any change.
FINGERPRINT = "ce99f1f5eb0229d411dc9504661e0535"
BOX = {"id": "a", "title": "A", "check": "make", "files": ["a"], "agreed": ["make", ["a"], []]}


@pytest.mark.parametrize(
    ("finished", "stored", "later"), [(True, "stale", "done"), (False, "done", "stale")]
)
def test_a_plan_of_0_3_0_keeps_its_proof_and_stays_finished(
    home, suite, write, finished, stored, later
):
    plan = {"number": 1, "conversation": "c", "title": "Old", "root": str(Path.cwd()), "drawn": 1}
    plan |= {"tag": "t", "boxes": [BOX | {"state": stored}], "finished": finished}
    with DATABASE._replace(migrations=DATABASE.migrations[:2]).transaction(Profile(home)) as db:
        columns = "number, conversation, open, updated, plan"
        db.execute(f"INSERT INTO plans ({columns}) VALUES (1, 'c', 1, 1, ?)", [json.dumps(plan)])
        db.execute("INSERT INTO runs VALUES (1, 'a', ?, 0, 1, 'make', 'Built', '')", [FINGERPRINT])
    assert suite("canvas", "show")["boxes"][0]["state"] == "done"
    assert suite("canvas", "diff", "a")["check"]["output"] == "Built"
    write("a", "changed")
    assert suite("canvas", "show")["boxes"][0]["state"] == later
