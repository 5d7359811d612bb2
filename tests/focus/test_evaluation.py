import pytest

CASES = """# Mine
goal: Ship billing
Goal: Hire an engineer

1 The billing page is blank
1 and now?
2 Off topic: kites

n thanks
D\tDescribe alpha beta gamma
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_scored_and_nothing_is_stored(suite, write, home, encoding):
    local = suite("focus", "eval", write("a.txt", CASES.replace("\n", "\r\n"), encoding))["local"]
    assert [local[key] for key in ("cases", "decided", "right", "false_detours")] == [5, 4, 3, 1]
    assert local["misses"] == [
        {"text": "Off topic: kites", "is": "Hire an engineer", "sorted_as": "detour"}
    ]
    assert not list(home.rglob("focus.db"))


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("1 Hello", "Line 1 is not a case"),
        ("goal: A\n\n2 Hello", "Line 3 is not a case"),
        ("goal: A\n" * 6, "Line 6 is one goal too many"),
        ("goal: A", "has 0 messages"),
        ("goal: A\n" + "1 Hello\n" * 2001, "Give 1 to 2,000"),
        (b"goal: caf\xe9", "not UTF-8"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_explained(suite, write, content, error):
    assert error in suite("focus", "eval", write("a.txt", content))["error"]


def test_the_model_is_scored_within_the_budget(suite, write, model, settings):
    settings(focus=True, focus_daily_tokens=700)
    model.reply = "m1: 1"
    result = suite("focus", "eval", write("a.txt", CASES), "--model")
    assert [result["model"][key] for key in ("cases", "right", "tokens_each")] == [3, 2, 200]
    assert (result["status"], "tokens are spent" in result["model"]["stopped"]) == ("partial", True)


def test_the_owners_corrections_are_the_cases(say, suite, typed):
    assert "No message has a label" in suite("focus", "eval")["error"]
    for text in ("Stripe stock options vesting", "Sell my Stripe stock options"):
        say(text, session=text)
        suite("focus", "fix", "detour")
    printed = " ".join(typed("focus", "eval")[0].split())
    assert "by words: 2 of 2 decided, 1 of those rightly. Detours: 1 of 2 noticed" in printed
    assert "needs Hermes's model" in suite("focus", "eval", "--model")["error"]
