import json
import random

import pytest

from hermes_suite.core.errors import UsageError
from hermes_suite.features.focus.goals import parse_goals


@pytest.mark.parametrize(
    "given",
    [
        ["Ship billing 60%", "Hire Ana 40%"],
        ["Ship billing 60%", "Hire Ana"],
        ["Ship", "billing", "60%,", "Hire", "Ana", "40%"],
        ["Ship", "billing", "60%", "Hire", "Ana", "40%"],
        ["Ship billing 60% and Hire Ana 40%"],
        ["Ship billing 60.0%", "Hire Ana (40,0%)"],
        ["Ship billing (60%); Hire Ana (40 %)"],
        ["1. Ship billing: 60\r\n2. Hire Ana = 40%\r\n"],
        ["1) Ship billing - 60% 2) Hire Ana - 40%"],
        ["- 60% Ship billing\n\n- 40% Hire Ana"],
    ],
)
def test_goals_as_people_type_them(given):
    assert parse_goals(given) == [("Ship billing", 60), ("Hire Ana", 40)]


def test_a_goals_own_numbers_are_not_shares():
    texts = ["Cut the bill by 20%", "Run a mile in 6:30", "Reach 2,000 users, with no ads"]
    assert parse_goals(texts) == list(zip(texts, (34, 33, 33), strict=True))
    assert parse_goals(texts[2:]) == [(texts[2], 100)]
    assert parse_goals(["Cut the bill by 20% 70%", "Rest"])[0] == (texts[0], 70)
    assert parse_goals(["Move 50% of users to 10%"]) == [("Move 50% of users to 10%", 100)]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["a b 50%", "c d 30%"], "add up to 80%"),
        (["a b 100%", "c d"], "leaves nothing"),
        (["a; b; c; d; e; f"], "6 goals"),
        ([" ; "], "0 goals"),
        (["long " * 50], "over 200"),
    ],
)
def test_bad_goals_change_nothing(suite, given, cause):
    assert cause in suite("focus", "goals", *given)["error"]
    assert len(suite("focus", "goals")["goals"]) == 2


def test_any_text_gives_a_whole_plan_or_a_refusal():
    dice, pieces = random.Random(1), ["a", "é", "5", "50%", ";", ", ", " ", "(", ")", ": ", "2. "]
    plans = 0
    for _ in range(3000):
        try:
            plan = parse_goals(["".join(dice.choices(pieces, k=dice.randrange(12)))])
        except UsageError:
            continue
        plans += 1
        assert sum(share for _, share in plan) in range(101 - len(plan), 101)
        assert all(text and share > 0 for text, share in plan)
    assert plans > 1000


def test_a_reworded_goal_keeps_its_past_and_its_ties(suite):
    old = suite("focus", "tie", "thesis", "--words", "coral,reef")["goals"][1]
    new = suite("focus", "goals", "Finish the PhD thesis", "Learn Greek")["goals"]
    assert (new[0]["id"], new[0]["words"]) == (old["id"], ["coral", "reef"])
    assert new[1]["id"] != old["id"]
    assert "1 Finish the PhD thesis; 2 Learn Greek" in suite("focus", "tie", "3")["error"]
    assert suite("focus", "tie", "1")["goals"][0]["words"] == []


def test_a_checkpoint_carries_the_goals(suite, settings):
    settings(focus=True)
    before = suite("checkpoints", "create")["id"]
    assert suite("focus", "goals", "--clear")["goals"] == []
    suite("checkpoints", "restore", before, "--yes")
    assert [goal["share"] for goal in suite("focus", "goals")["goals"]] == [60, 40]


def test_a_spoilt_record_keeps_its_sound_goals(suite, home):
    (file,) = home.glob("plugin-data/*/records/goals/*")
    stored = json.loads(file.read_text())
    stored["record"]["goals"][0]["share"] = "much"
    stored["record"]["goals"][1]["words"] = 3
    file.write_text(json.dumps(stored))
    assert [goal["text"] for goal in suite("focus", "goals")["goals"]] == ["Finish my thesis"]


def test_off_it_does_nothing(suite, settings, say, home):
    settings()
    say("Off topic: kites")
    assert say("which of those?").footer == ""
    assert "focus is off" in suite("focus", "park", "kites")["error"]
    assert not list(home.rglob("focus.db"))


def test_a_goal_keeps_its_colour(suite):
    def colors():
        return {goal["text"]: goal["color"] for goal in suite("focus", "report")["goals"]}

    thesis = colors()["Finish my thesis"]
    suite("focus", "goals", "Finish the thesis", "Learn Greek", "Row daily")
    assert colors()["Finish the thesis"] == thesis
    assert len(set(colors().values())) == 3
    assert suite("focus", "status")["goals"][0]["color"] == thesis


@pytest.mark.parametrize(
    "goal", ["Ship billing, invoices and refunds", "Finish chapter 3. Send it"]
)
def test_a_line_or_a_quoted_text_is_one_goal(goal):
    assert parse_goals([goal]) == [(goal, 100)]
    assert parse_goals([f"{goal}\nRest"]) == [(goal, 50), ("Rest", 50)]


def test_commas_divide_goals_that_are_typed_without_quotes():
    assert parse_goals(["Ship", "billing,", "hire", "Ana"]) == [
        ("Ship billing", 50),
        ("hire Ana", 50),
    ]


def test_a_goal_that_comes_back_has_its_week_again(suite, say):
    say("Edit the second chapter of my thesis")
    before = suite("focus", "report")["goals"][1]
    suite("focus", "goals", "Learn Greek")
    goals = suite("focus", "goals", "Learn Greek", "Finish my thesis")["goals"]
    assert suite("focus", "report")["goals"][1]["seconds"] == before["seconds"] > 0
    assert goals[0]["color"] != goals[1]["color"]
