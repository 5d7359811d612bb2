import shutil

import pytest

from tests.support.home import CONFIG

from .steps import MEMORY, SKILL, held, settle


def test_code_waits_for_approval_of_exactly_what_was_shown(both):
    laptop, server = both
    code = {
        "hooks/a/handler.py": "1",
        "plugins/p/x.md": "2",
        "skills/s/run": "3",
        "skills/s/SKILL.md": "!`id`",
    }
    for path, text in code.items():
        laptop.write(path, text)
    assert held(settle(laptop, server)) == set(code)
    (item,) = server("inbox")["items"]
    laptop.write("hooks/a/handler.py", "other")
    settle(laptop, server)
    server("approve", item["id"], "--yes", status="error")
    assert not any((server.home / path).exists() for path in code)
    server.approve_all()
    assert server.read("hooks/a/handler.py") == "other"
    assert server.sync()["held"] == server("inbox")["items"] == []


@pytest.mark.parametrize("meant", [True, False])
def test_a_mass_deletion_is_held_at_both_ends(both, meant):
    laptop, server = both
    brain = server.files("skills", "memories")
    shutil.rmtree(laptop.home / "skills")
    laptop.write(MEMORY, "")
    assert {MEMORY, SKILL} <= held(laptop.sync())
    assert server.sync()["held"] == []
    laptop.approve_all() if meant else laptop("sync", "pull", "--yes")
    assert bool(settle(laptop, server)["held"]) is meant
    assert server.files("skills", "memories") == brain
    laptop.approve_all()
    server.approve_all()
    assert laptop.files("skills", "memories") == server.files("skills", "memories")
    assert (server.home / SKILL).exists() is not meant


def test_a_memory_over_the_limit_asks_and_drops_nothing(both):
    for device in both:
        device.write(MEMORY, f"{device.read(MEMORY)}\n§\n{device.home.name * 130}")
    assert held(settle(*both)) == {MEMORY}
    both[1].approve_all()
    assert all(device.home.name * 130 in both[1].read(MEMORY) for device in both)


@pytest.mark.parametrize("names", [("Notes.md", "notes.md"), ("caf\u00e9/a.md", "cafe\u0301/b.md")])
def test_names_that_differ_only_in_case_or_form_are_not_written(both, names):
    for device, name in zip(both, names, strict=True):
        device.write(f"skins/{name}", name)
    both[0].sync()
    assert held(both[1].sync("partial")) == {f"skins/{names[0]}"}
    assert list(both[1].files("skins")) == [f"skins/{names[1]}"]


def test_a_short_model_setting_leaves_the_section_and_waits_for_its_provider(both):
    laptop, server = both
    server.write(
        "config.yaml", "model: short\nmemory: {memory_char_limit: 2200}\ndisplay: {skin: y}"
    )
    settle(server, laptop)
    expected = CONFIG.replace("example/model-large", "short") + 'display:\n  skin: "y"\n'
    assert laptop.read("config.yaml").split() == expected.split()
    laptop.change("config.yaml", "default: short", "provider: other\n  default: theirs")
    assert held(settle(laptop, server)) == {"setting model.default", "setting model.provider"}
    server.approve_all()
    assert "model:\n  default: theirs\n  provider: other" in server.read("config.yaml")
    assert "mcp_servers" not in server.read("config.yaml")


@pytest.mark.parametrize("path", ["config.yaml", "SOUL.md", MEMORY])
def test_an_emptied_file_is_held_and_pull_brings_it_back(both, path):
    laptop, server = both
    before = server.read(path)
    server.write(path, "")
    assert server.sync()["held"]
    assert laptop.sync()["incoming"] == []
    server.write(path, since := "Learnt since." * (path == MEMORY))
    server("sync", "pull", "--yes")
    assert server.read(path) == before + "\n§\n" * bool(since) + since


def test_code_and_settings_are_decided_apart_and_a_rejection_can_be_reopened(both):
    laptop, server = both
    laptop.write("scripts/new.sh", "true")
    laptop.write("config.yaml", CONFIG + "approvals: {mode: smart}")
    settle(laptop, server)
    code, settings = server("inbox")["items"]
    server("reject", settings["id"])
    server("approve", code["id"], "--yes")
    assert (server.read("scripts/new.sh"), server("inbox")["items"]) == ("true", [])
    assert held(server.sync()) == {"setting approvals.mode"}
    assert len(server("inbox")["items"]) == 1


def test_a_rename_that_only_changes_case_goes_through(both):
    laptop, server = both
    (laptop.home / SKILL).parent.rename(laptop.home / "skills" / "writing" / "Field-Notes")
    settle(laptop, server)
    server.approve_all()
    assert server.files("skills") == laptop.files("skills")


def test_a_new_skill_waits_whole_for_its_script(both):
    laptop, server = both
    skill = {"skills/ship/SKILL.md": "Run go.sh.", "skills/ship/scripts/go.sh": "make"}
    for path, text in (skill | {"skills/plain/SKILL.md": "Think."}).items():
        laptop.write(path, text)
    assert held(settle(laptop, server)) == set(skill)
    assert server.read("skills/plain/SKILL.md") == "Think."


def test_settings_wait_while_another_device_has_a_newer_hermes(device, folder):
    laptop, server = device("laptop", folder), device("server", folder)
    laptop.write("config.yaml", "_config_version: 40\ndisplay:\n  skin: mono\n")
    server.write("config.yaml", "_config_version: 33\ndisplay:\n  compact: true\n")
    assert held(settle(laptop, server)) == {"setting display.skin"}
    assert "compact: true" in laptop.read("config.yaml")


def test_undo_then_push_makes_the_others_follow_this_device(both):
    laptop, server = both
    mine = laptop.read(SKILL)
    server.write(SKILL, "Something else.")
    settle(server, laptop)
    laptop("sync", "undo", "--yes")
    laptop("sync", "push")
    server.sync()
    assert server.read(SKILL) == mine


@pytest.mark.parametrize("edited_meanwhile", [False, True])
def test_the_alarm_for_a_memory_goes_once_sync_has_brought_it_back(both, edited_meanwhile):
    def alarms():
        return [item for item in laptop("inbox")["items"] if "has shrunk" in item["summary"]]

    laptop, server = both
    facts = (f"Fact number {n} is worth keeping." for n in range(12))
    laptop.write(MEMORY, "\n§\n".join([laptop.read(MEMORY), *facts]))
    laptop("checkpoints", "create")
    laptop.sync()
    server.sync()
    if edited_meanwhile:
        server.change(MEMORY, "number 3", "three")
        server.sync()
    for left in ("Fact number 0 is worth keeping.", "Something new. " * 30):
        laptop.write(MEMORY, left)
        laptop("checkpoints", "create")
        assert alarms()
    laptop.write(MEMORY, "")
    laptop("sync", "pull", "--yes")
    assert ("number 11" in laptop.read(MEMORY), alarms()) == (True, [])


def test_an_edit_made_before_an_approval_is_still_counted_as_unsent(both):
    laptop, server = both
    laptop.write("scripts/new.sh", "true")
    settle(laptop, server)
    server.write(MEMORY, f"{server.read(MEMORY)}\n§\nNew.")
    server.approve_all()
    assert server("sync", "diff")["outgoing"][0]["added"] == ["New."]
    assert [item["path"] for item in server.sync()["outgoing"]] == [MEMORY]
    assert server.sync()["outgoing"] == []


def test_rejecting_a_mass_deletion_keeps_it_all_on_every_device(both):
    laptop, server = both
    before = server.files("skills", "memories")
    shutil.rmtree(laptop.home / "skills")
    laptop.write(MEMORY, "")
    laptop.sync()
    laptop.approve_all()
    settle(laptop, server)
    for item in server("inbox")["items"]:
        if item["feature"] == "sync":
            server("reject", item["id"])
    assert laptop.sync()["held"] == server.sync()["held"] == []
    assert laptop.files("skills", "memories") == server.files("skills", "memories") == before


def test_a_preview_says_that_a_new_address_empties_the_key(both):
    laptop, server = both
    section = "auxiliary:\n  vision:\n    base_url: https://one.example\n"
    laptop.write("config.yaml", laptop.read("config.yaml") + section)
    settle(laptop, server)
    server.approve_all()
    server.change("config.yaml", "one.example\n", "one.example\n    api_key: sk-abcdefghijklmnop\n")
    laptop.change("config.yaml", "one.example", "two.example")
    settle(laptop, server)
    (item,) = server("inbox")["items"]
    preview = server("approve", item["id"], status="error")["preview"]
    assert "also empties auxiliary.vision.api_key" in preview


def test_every_line_of_held_code_can_be_read_first(both):
    laptop, server = both
    laptop.write("scripts/a.sh", "".join(f"echo {n}\n" for n in range(262)))
    laptop.write("scripts/b.sh", "# padding\n" * 40_000 + "the last line\n")
    laptop.write("scripts/c.bin", "\0\1")
    settle(laptop, server)
    preview = server("approve", server("inbox")["items"][0]["id"], status="error")["preview"]
    assert all(part in preview for part in ("+echo 261", "+the last line", "c.bin is not text"))


def test_a_changed_skill_waits_whole_for_its_script(both):
    laptop, server = both
    script = SKILL.replace("SKILL.md", "go.sh")
    laptop.write(script, "make")
    laptop.change(SKILL, "A skill.", "Run go.sh.")
    assert held(settle(laptop, server)) == {script, SKILL}
