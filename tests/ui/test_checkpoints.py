import re

from playwright.sync_api import expect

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
    expect(app.root.get_by_role("status")).to_contain_text("undone")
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
