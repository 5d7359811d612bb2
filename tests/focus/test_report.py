from hermes_suite.core import dependencies
from hermes_suite.features.focus import weekly_report

PNG = b"\x89PNG"


def test_shares_are_of_time_and_leave_small_talk_out(say, suite):
    say("Stripe keys", seconds=585)
    for text in ("thesis outline", "thanks", "Off topic: kites", "Describe alpha beta gamma"):
        say(text, seconds=185)
    report = suite("focus", "report")
    assert [(g["planned"], g["actual"]) for g in report["goals"]] == [(60, 50), (40, 17)]
    assert (report["detour"]["actual"], report["unsorted"]["actual"]) == (17, 17)
    assert (report["on_goal"], report["messages"], report["seconds"]) == (67, 4, 1200)


def test_an_earlier_week_has_its_own_goals(say, suite, clock):
    say("Stripe keys")
    clock.now += 7 * 86_400
    say("thesis outline")
    suite("focus", "goals", "Learn Greek")
    assert suite("focus", "report")["earlier"]["actual"] == 100
    earlier = suite("focus", "report", "--back", "1")
    assert (earlier["week"], [g["actual"] for g in earlier["goals"]]) == ("2027-01-04", [100, 0])
    assert "12 weeks" in suite("focus", "report", "--back", "13")["error"]


def test_the_week_begins_in_hermess_time_zone(suite, clock, monkeypatch):
    clock.now -= 8 * 3600
    monkeypatch.setenv("HERMES_TIMEZONE", "America/Los_Angeles")
    assert suite("focus", "report")["week"] == "2026-12-28"


def test_five_detours_on_a_theme_are_a_hidden_priority(say, suite, model, clock, settings):
    settings(focus=True, focus_nudges=9)
    found = []
    for number, theme in enumerate(["kites", "Kite design", "tea", "kites", "kites", "box kites"]):
        model.reply, clock.now = f"m1: detour {theme}", clock.now + 3600
        say(f"Describe alpha{number} beta{number} gamma{number}", session=str(number))
        say("why is that?", session=str(number))
        found.append(suite("focus", "report")["hidden_priority"])
    assert found == [None] * 5 + [{"theme": "kites", "detours": 5}]


def test_the_picture_replaces_only_its_own_kind_unasked(suite, write):
    mine = write("mine.png", "A photo")
    assert "preview" in suite("focus", "report", "--out", mine)
    assert mine.read_text() == "A photo"
    suite("focus", "report", "--out", "week.png")
    assert suite("focus", "report", "--sample", "--out", "week.png")["path"].endswith("week.png")
    assert mine.with_name("week.png").read_bytes().startswith(PNG)
    assert suite("focus", "report")["messages"] == 0
    assert ".png or .svg" in suite("focus", "report", "--out", "week.doc")["error"]


def test_without_the_library_there_are_words(tool, suite, monkeypatch):
    monkeypatch.setitem(dependencies.LIBRARIES, "plots", dependencies.Library("plots", "1", "2"))
    monkeypatch.setattr(weekly_report, "REQUIRES", ["plots"])
    assert "Finish my thesis: 0% (planned 40%)" in tool(action="report")["report"]
    assert "plots>=1" in suite("focus", "report", "--out", "week.png")["error"]


def test_every_command_reads_well(typed, say):
    say("Stripe keys")
    shown = {
        "status": "Now: Ship the Stripe billing integration",
        "log": "m1",
        "fix 2": "now counts as: Finish my thesis",
        "park kites": "Parked as p1: kites",
        "queue": "parked",
        "show p1": "p1, parked",
        "done p1": "p1 is done",
        "snooze 1h": "No nudges until",
        "tie 1 --words acme": "acme",
        "schedule --yes": "hermes cron run",
        "report": "100% on goal",
    }
    for words, text in shown.items():
        printed, code = typed("focus", *words.split())
        assert (code, text in " ".join(printed.split())) == (0, True), printed


def test_a_folder_is_no_picture(suite, write):
    assert "is a folder" in suite("focus", "report", "--out", write("a.png/b", "").parent)["error"]
