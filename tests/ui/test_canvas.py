import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from playwright.sync_api import expect

from hermes_suite.catalog import SUITE
from hermes_suite.demo.script import call, turn
from hermes_suite.surfaces.tools import agent_tools

from .steps import MARKUP

CHECK = "grep 12 app.py"
BOXES = [
    {"id": "app", "title": "Raise the retries", "files": ["app.py"], "check": CHECK},
    {"id": "docs", "title": MARKUP, "files": ["docs"], "after": ["app"]},
]


def box(app, title):
    return app.button(re.compile(title), app.root.get_by_role("group", name="Boxes"))


def back(app):
    app.root.get_by_role("region", name="Details").press("Escape")


def test_steer_a_running_turn(app, hermes):
    steered = threading.Event()

    def after_steering(request):
        steered.wait(90)
        return call("read_file", path="app.py")

    (hermes.workdir / "app.py").write_text("retries = 3\n")
    hermes.install_plugin()
    steps = (
        call("canvas_draw", title="Retries", boxes=BOXES),
        call("terminal", command="sed -i s/3/12/ app.py"),
        call("terminal", command=CHECK),
        after_steering,
        "Done.",
    )
    app.load().open("Canvas")
    with ThreadPoolExecutor() as pool:
        talking = pool.submit(hermes.converse, [turn("Raise the retries.", *steps)])
        try:
            expect(box(app, "Raise the retries")).to_contain_text("done", timeout=90_000)
            assert app.flaws() == []
            box(app, "Raise the retries").click()
            expect(app.root.locator(".diff .added")).to_contain_text("retries = 12")
            expect(app.open("Check$").root.locator("pre")).to_contain_text("retries = 12")
            expect(app.open("History").root).to_contain_text("Raise the retries is now done")
            app.root.get_by_label("Comment on this box").fill("Log each retry.")
            app.page.keyboard.press("Enter")
            expect(app.root.get_by_role("status")).to_contain_text("The agent will hear")
            assert app.flaws() == []
            back(app)
            (hermes.workdir / "app.py").write_text("retries = 5\n")
            expect(box(app, "Raise the retries")).to_contain_text("stale")
            (hermes.workdir / "app.py").write_text("retries = 12\n")
            expect(box(app, "injected")).to_contain_text(MARKUP)
            box(app, "injected").click()
            app.button("Skip").click()
            expect(app.button("Resume")).to_be_visible()
        finally:
            steered.set()
        heard = talking.result()["turns"][0]["tool_results"][-1]
    assert "Log each retry." in heard
    assert "skipped docs" in heard

    back(app)
    expect(app.root).to_contain_text("Finished")


@pytest.fixture
def draw(suite):
    def draw(boxes):
        tool = next(tool for tool in agent_tools(SUITE) if tool.tool.name == "canvas_draw")
        assert '"status":"ok"' in tool.handle({"boxes": boxes}, session_id="one")

    yield draw
    suite("canvas", "close")


def test_add_edit_replay_and_export(app, draw, suite):
    draw(BOXES)
    app.load("light").open("Canvas").button("Add a box").click()
    app.root.get_by_label("Title").fill("Tell support")
    app.root.get_by_label("Files").fill("mail.{txt,md}, notes")
    app.root.get_by_label("The command").fill("test -s mail.txt")
    app.root.get_by_label("injected").check()
    app.button("Add").click()
    app.open("Edit").root.get_by_label("The command").fill("")
    assert app.flaws() == []
    app.button("Save").click()
    expect(app.root.get_by_role("status")).to_contain_text("check: none")
    added = suite("canvas", "show")["boxes"][-1]
    assert (added["files"], added["after"]) == (["mail.txt", "mail.md", "notes"], ["docs"])

    app.button("Pause").click()
    expect(app.button("Resume")).to_be_visible()
    back(app)
    app.button("Replay").click()
    expect(box(app, "Tell support")).to_contain_text("to do")
    app.root.get_by_role("slider").press("End")
    expect(box(app, "Tell support")).to_contain_text("paused")
    app.button("Activity").click()
    with app.page.expect_download() as download:
        app.button("↓ Mermaid").click()
    assert download.value.path().read_text().startswith("flowchart TD")

    app.button("Close plan").press("Enter")
    expect(app.button("Keep it open")).to_be_focused()
    app.button("Close it for good").click()
    expect(app.root).to_contain_text("Closed")


def test_review_undo_and_edit_what_the_agent_left(app, hermes, suite):
    def after_the_user_s_save(request):
        notes.write_text("one\nmine\n")
        return call("terminal", command="echo theirs >> notes.txt; echo 1 > app.py")

    (notes := hermes.workdir / "notes.txt").write_text("one\n")
    (hermes.workdir / "fail.sh").write_text("seq 300; exit 1")
    hermes.install_plugin()
    check, question = "sh fail.sh", {"id": "ask", "kind": "question"}
    draw = call("canvas_draw", boxes=[BOXES[0] | {"check": check}, BOXES[1], question])
    steps = draw, after_the_user_s_save, call("terminal", command=check), "It fails."
    session = hermes.converse([turn("Go.", *steps)])["session"]

    app.load().open("Canvas").button("Review").click()
    details = app.root.get_by_role("region", name="Details")
    expect(details).to_contain_text(re.compile("By you.*mine.*By the agent.*theirs"))
    expect(details.get_by_label("Box").locator("option")).to_have_text([b["title"] for b in BOXES])
    assert app.flaws() == []
    app.button("Undo the agent's changes").click()
    dialog = app.root.get_by_role("dialog")
    expect(dialog.locator(".removed")).to_have_text([re.compile("theirs")])
    app.button("Undo", dialog).click()
    expect(app.button("Undo the agent's changes")).to_have_count(0)
    assert notes.read_text() == "one\nmine\n"

    back(app)
    box(app, "Raise the retries").click()
    output = app.root.locator(".code")
    expect(output).to_contain_text("300")
    bottoms = "e => [e, e.firstChild].map(each => each.getBoundingClientRect().bottom)"
    frame, text = output.evaluate(bottoms)
    assert text <= frame
    app.open("Edit").root.get_by_label("Title").fill("Retry more")
    update = next(tool for tool in agent_tools(SUITE) if tool.tool.name == "canvas_update")
    update.handle({"id": "app", "files": ["app.py", "added.py"]}, session_id=session)
    expect(app.root).to_contain_text("app.py, added.py")
    app.button("Save").click()
    expect(app.root.get_by_role("status")).to_contain_text("title: Retry more")
    assert suite("canvas", "show")["boxes"][0]["files"] == ["app.py", "added.py"]
    app.button("Pause").click()
    app.button("Accept").click()
    expect(app.button("Accept")).to_have_count(0)
    suite("canvas", "close")


def test_answer_a_question(app, draw, suite):
    draw([{"id": "ask", "kind": "question", "title": "Which currency?", "files": []}])
    box(app.load().open("Canvas"), "asking").click()
    tabs = app.root.get_by_role("tablist", name="About this box").get_by_role("tab")
    expect(tabs).to_have_text(["History", "Edit"])
    app.root.get_by_label("Your answer").fill("يورو")
    app.button("Send", app.root.get_by_role("region", name="Details")).click()
    expect(app.root.get_by_role("status")).to_contain_text("The agent will hear")
    (asked,) = suite("canvas", "show")["boxes"]
    assert (asked["state"], asked["answer"]) == ("done", "يورو")
    assert app.flaws() == []


@pytest.mark.parametrize("app", ["desktop"], indirect=True)
def test_escape_closes_what_is_open_and_does_not_stop_the_agent(app, draw, remember):
    draw(BOXES)
    app.load().page.get_by_role("button", name="plan 0/2").click()
    box(app, "Raise the retries").click()
    app.page.keyboard.press("Escape")
    expect(box(app, "Raise the retries")).to_be_focused()
    remember("One."), remember("Two.")
    app.open("Checkpoints").button(re.compile("One")).first.click()
    app.button("Bring back").click()
    app.root.get_by_role("dialog").press("Escape")
    expect(app.root.get_by_role("dialog")).to_have_count(0)
    assert app.page.evaluate("standIn.stops.get()") == 0


def test_any_plan_is_laid_out_downwards_with_no_overlap(app, draw):
    chance = random.Random(1)
    after = [chance.sample(range(n), min(n, chance.randrange(3))) for n in range(60)]
    draw(
        [
            {"id": f"b{n}", "title": f"{n}", "files": [], "after": [f"b{a}" for a in earlier]}
            for n, earlier in enumerate(after)
        ]
    )
    boxes = box(app.load().open("Canvas"), "")
    expect(boxes).to_have_count(60)
    places = dict(boxes.evaluate_all("all => all.map(b => [+b.title, b.getBoundingClientRect()])"))
    assert all(places[a]["bottom"] < places[n]["top"] for n in places for a in after[n])
    for a, b in combinations(places.values(), 2):
        assert a["top"] != b["top"] or a["right"] < b["left"] or b["right"] < a["left"]
    assert app.flaws() == []
    boxes.first.focus()
    app.page.keyboard.press("ArrowRight")
    expect(boxes.nth(1)).to_be_focused()
