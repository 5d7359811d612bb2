import re
import shutil

from playwright.sync_api import expect

from hermes_suite.core import notices
from hermes_suite.core.profile import Profile
from hermes_suite.demo.script import call, turn

from .steps import MARKUP, memory


def test_bring_back_a_memory_that_the_agent_removed_and_undo_that(app, hermes, home, remember):
    kept = "The office is closed on the first Monday of each month, all through the year."
    remember(kept, MARKUP)
    hermes.install_plugin()
    steps = call("memory", target="memory", action="remove", old_text="injected"), "Done."
    hermes.converse([turn("Tidy up.", *steps)])
    remember(kept, "Newer.")

    app.load().open("Checkpoints").button(re.compile("The agent, with its memory tool")).click()
    expect(app.root.locator(".diff .removed").last).to_contain_text(MARKUP)
    assert app.flaws() == []
    app.button("Bring back").click()
    dialog = app.root.get_by_role("dialog")
    expect(dialog).to_contain_text(f"+ {MARKUP}")
    app.page.keyboard.press("Escape")
    expect(app.button("Bring back")).to_be_focused()
    assert memory(home) == [kept, "Newer."]

    app.settle()
    app.button("Bring back").click()
    app.button("Restore", dialog).click()
    expect(app.root.get_by_role("status")).to_contain_text("Restored.")
    assert memory(home) == [kept, MARKUP, "Newer."]
    app.button("Undo").click()
    app.button("Undo", dialog).click()
    expect(app.root.get_by_role("status")).to_contain_text("Undone")
    assert memory(home) == [kept, "Newer."]


def test_find_page_and_walk_the_timeline_by_keyboard(app, home, remember, suite):
    for number in range(30):
        remember(*(f"Note {n}." for n in range(number + 1)))
    (home / "SOUL.md").write_text("Be brief.")
    changes = app.load("light").open("Checkpoints").root.get_by_role("list").get_by_role("button")
    expect(changes).to_have_count(25)
    app.button("Show older").click()
    expect(changes).to_have_count(29)
    assert suite("checkpoints", "list")["total"] == 30  # looking took none

    changes.first.focus()
    app.page.keyboard.press("ArrowDown")
    app.page.keyboard.press("Enter")
    details = app.root.get_by_role("region", name="Details")
    expect(details).to_contain_text("+ Note 28.")
    assert app.flaws() == []
    details.press("Escape")
    expect(changes.nth(1)).to_be_focused()

    app.root.get_by_role("searchbox").fill("note 7.")
    app.page.keyboard.press("Enter")
    expect(changes).to_have_count(1)
    app.root.get_by_role("searchbox").fill("")
    app.button("Checkpoint now").click()
    app.root.get_by_role("combobox").select_option("Soul")
    expect(changes).to_have_text([re.compile("SOUL.md")])


def test_a_deleted_skill_is_found_pinned_and_brought_back_whole(app, home, suite):
    (skill := home / "skills" / "deploy" / "scripts").mkdir(parents=True)
    (skill.parent / "SKILL.md").write_text("Restart the frobnicator.")
    (skill / "rollout.sh").write_text("ls")
    suite("checkpoints", "create")
    shutil.rmtree(skill.parent)
    suite("checkpoints", "create")
    suite("reject", "i1")
    suite("checkpoints", "pin", "latest~1", "--off")

    app.load().open("Checkpoints").root.get_by_role("searchbox").fill("rollout.sh")
    app.page.keyboard.press("Enter")
    app.button(re.compile("deleted skills.deploy")).click()
    app.button("Pin").click()
    expect(app.button("Unpin")).to_be_visible()
    suite("checkpoints", "prune", "--keep", "1", "--yes")
    app.button("Restore skills/deploy").click()
    app.button("Restore", app.root.get_by_role("dialog")).click()
    expect(app.root.get_by_role("status")).to_contain_text("Restored.")
    assert (skill / "rollout.sh").read_text() == "ls"


def test_an_edit_under_an_open_dialog_asks_again_and_undo_says_what_it_did(app, home, suite):
    (script := home / "scripts" / "a.sh").parent.mkdir()
    for text in ("One.", "Two."):
        script.write_text(text)
        suite("checkpoints", "create")
    dialog, status = app.root.get_by_role("dialog"), app.root.get_by_role("status")
    app.load().open("Checkpoints").button(re.compile("changed scripts.a.sh")).click()
    app.button("Restore scripts/a.sh").click()
    expect(dialog).to_contain_text("What this would do")
    script.write_text("Three.")
    app.button("Restore", dialog).click()
    expect(dialog).to_contain_text("changed since you saw it")
    assert script.read_text() == "Three."
    app.button("Restore", dialog).click()
    expect(status).to_contain_text("Restored.")
    app.root.get_by_role("region", name="Details").press("Escape")
    for said, text in (("Undone.", "Three."), ("Redone", "One.")):
        app.settle()
        app.button("Undo last restore").click()
        app.button("Undo", dialog).click()
        expect(status).to_contain_text(said)
        assert script.read_text() == text


def test_an_entry_inside_another_comes_back_and_a_notice_has_its_button(app, home, remember):
    remember("Likes tea", "Likes tea with milk", "Stays")
    remember("Stays")
    again = notices.Action("Try again", "checkpoints create")
    notices.tell(Profile(home), "checkpoints", "Checkpoints have stopped.", again)
    app.load().button("Try again").click()
    expect(app.root.get_by_text("Checkpoints have stopped.")).to_have_count(0)
    app.open("Checkpoints").button(re.compile("MEMORY.md")).first.click()
    app.button("Bring back").first.click()
    app.button("Restore", app.root.get_by_role("dialog")).click()
    expect(app.root.get_by_role("status")).to_contain_text("Restored.")
    assert memory(home) == ["Likes tea", "Stays"]
