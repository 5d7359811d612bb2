import sys
from types import SimpleNamespace

import pytest

from hermes_suite.features.focus import tracker
from tests.support.focus import settle

ASIDE, MORE = "Off topic: box kites", "which of those is best?"


@pytest.fixture
def drift(say):
    return lambda **how: [say(text, **how).footer for text in (ASIDE, MORE)][-1]


def test_the_second_detour_in_a_row_gets_one_nudge(say):
    texts = ("thesis outline", ASIDE, "thanks", MORE, "and then?", MORE)
    turns = [say(text) for text in texts]
    assert [bool(turn.footer) for turn in turns] == [False, False, False, True, False, False]
    assert "from “Finish my thesis” to “box kites”" in turns[3].footer
    assert [bool(turn.context) for turn in turns] == [False, False, False, False, True, False]


def test_work_or_a_break_between_detours_is_no_drift(say, clock):
    assert not any(say(text).footer for text in (ASIDE, "Stripe keys", ASIDE))
    clock.now += 31 * 60
    assert not say(ASIDE).footer


@pytest.mark.parametrize(
    "texts",
    [
        (ASIDE, "outline the limitations section"),
        (ASIDE, "what is left before I finish it?"),
        (ASIDE, "ok, that's it for now", "hang on", "makes sense, thanks", "I'm back"),
        ("Find the tangent of a parabola", "and of a circle?"),
    ],
)
def test_what_may_be_work_gets_no_nudge(say, texts):
    assert not any(say(text).footer for text in texts)


def test_a_pastime_that_a_goal_may_need_gets_no_nudge(say, suite):
    suite("focus", "goals", "Give the conference keynote")
    assert not any(say(t).footer for t in ("Find a flight and a hotel", "which of those is best?"))
    assert any(say(t).footer for t in ("A pasta recipe for dinner", "which of those is best?"))


def test_a_message_that_stays_in_doubt_gets_no_nudge(say, drift, suite):
    suite("focus", "snooze", "1h")
    drift()
    suite("focus", "snooze", "off")
    assert not say("Reword my argument about coral bleaching thresholds").footer


def test_to_park_a_goals_work_makes_it_no_detour(say, suite, sorted_as):
    suite("focus", "park", "Partial refunds and chargebacks")
    say("Handle partial refunds")
    assert sorted_as() == ["integration"]


def test_a_kanban_worker_is_not_followed(drift, sorted_as, monkeypatch):
    monkeypatch.setenv("HERMES_KANBAN_TASK", "t1")
    assert (drift(), sorted_as()) == ("", [])


def test_three_a_day_and_45_minutes_apart(drift, clock):
    given = []
    for minutes in (0, 35, 10, 46, 46, 24 * 60):
        clock.now += minutes * 60
        given.append(bool(drift(session=str(clock.now))))
    assert given == [True, False, True, True, False, True]


def test_a_snooze_ends_by_itself_or_when_told(drift, suite, clock):
    suite("focus", "snooze", "2", "hours")
    assert not drift()
    clock.now += 2 * 3600
    assert drift()
    assert suite("focus", "snooze")["snoozed_until"] % 86_400 == 0
    clock.now += 3600
    assert not drift()
    assert suite("focus", "snooze", "off")["snoozed_until"] is None
    assert "7 days at most" in suite("focus", "snooze", "8d")["error"]
    assert "not a span" in suite("focus", "snooze", "soon")["error"]


@pytest.mark.parametrize("platform", ["cron", "subagent"])
def test_unattended_turns_are_not_followed(drift, sorted_as, platform):
    assert (drift(platform=platform), sorted_as()) == ("", [])


def test_a_group_is_not_followed_and_sees_nothing(drift, sorted_as, tool, monkeypatch):
    session = SimpleNamespace(get_session_env=lambda *_: "agent:main:telegram:group:-100:42")
    monkeypatch.setitem(sys.modules, "gateway.session_context", session)
    assert (drift(platform="telegram"), sorted_as()) == ("", [])
    assert "private" in tool(action="list")["error"]


def test_a_restart_remembers_the_nudge(drift, say, suite):
    assert drift()
    tracker._turns._states.clear()
    assert "box kites" in say("yes, park it").context
    assert suite("focus", "park")["text"] == ASIDE


def test_to_park_is_no_detour_and_teaches(say, tool, sorted_as):
    say(ASIDE)
    parking = say(
        "park that", during=lambda: (settle(), tool(action="park", text="Sextant repair"))
    )
    say("Who offers sextant repair?", session="later")
    assert (parking.footer, sorted_as()) == ("", ["detour", "neutral", "detour"])


def test_in_portuguese(drift, monkeypatch, suite):
    monkeypatch.setenv("HERMES_LANGUAGE", "pt-BR")
    assert drift().startswith("Foco: a conversa foi de")
    assert suite("focus", "report")["chart"]["title"] == "Foco, semana de 2027-01-04"


def test_zero_nudges_is_off(say, settings, typed):
    settings(focus=True, checkpoints=False, focus_nudges=0)
    assert not any(say(ASIDE).footer for _ in range(3))
    assert "Nudges are off." in typed("focus", "status")[0]
