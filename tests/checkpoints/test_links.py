"""Parts of the brain that a dotfile manager has linked from elsewhere."""

import shutil

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.events import ToolFinished, TurnStarted
from hermes_suite.core.profile import Profile
from hermes_suite.snapshots import scanner

SKILL = "skills/writing/field-notes/SKILL.md"
PARTS = {
    "skills": SKILL,
    "SOUL.md": "SOUL.md",
    "config.yaml": "config.yaml",
    "memories": "memories/MEMORY.md",
    "memories/USER.md": "memories/USER.md",
}


@pytest.fixture
def link(brain, tmp_path):
    def link(part):
        target = tmp_path / "dotfiles" / part
        target.parent.mkdir(parents=True, exist_ok=True)
        (brain / part).rename(target)
        (brain / part).symlink_to(target)
        return target

    return link


@pytest.mark.parametrize(("part", "file"), PARTS.items())
def test_what_a_link_leads_to_is_stored_and_comes_back_there(brain, checkpoints, link, part, file):
    target, before = link(part), (brain / file).read_bytes()
    first = checkpoints("create")["id"]
    (brain / file).write_bytes(edited := before.replace(b"e", b"E", 1))
    assert f"written to {target}" in checkpoints("restore", first, file, status="error")["preview"]
    for words, expected in ((["restore", first, file], before), (["undo"], edited)):
        checkpoints(*words, "--yes")
        assert ((brain / part).readlink(), (brain / file).read_bytes()) == (target, expected)


def test_a_link_made_since_is_never_written_through(brain, checkpoints, first, link, picture):
    before, target = (brain / SKILL).read_bytes(), link("skills")
    assert checkpoints("create")["id"] != first
    (brain / SKILL).write_text("Edited.")
    outside = picture(target)
    refused = checkpoints("restore", first, "field-notes", "--yes", status="partial")
    assert f"now leads to {target}" in refused["summary"]
    checkpoints("restore", first, "--yes")
    assert ((brain / "skills").is_symlink(), (brain / SKILL).read_bytes()) == (False, before)
    checkpoints("undo", "--yes")
    assert ((brain / "skills").readlink(), picture(target)) == (target, outside)


def test_what_a_lost_link_led_to_comes_back_as_a_copy(brain, checkpoints, link):
    before, target = (brain / SKILL).read_bytes(), link("skills")
    first = checkpoints("create")["id"]
    shutil.rmtree(target)
    assert "as a copy" in checkpoints("restore", first, "--yes")["summary"]
    assert ((brain / SKILL).read_bytes(), target.exists()) == (before, False)


@pytest.mark.parametrize("target", [".env", "..", "nowhere"])
def test_a_link_to_a_credential_or_above_the_home_is_not_followed(brain, checkpoints, target):
    (brain / "hooks").symlink_to(target)
    made = checkpoints("create", status="partial")
    assert checkpoints("show", made["id"], "hooks")["text"] == target


@pytest.mark.parametrize("part", ["skills", "SOUL.md"])
def test_an_edit_behind_a_link_is_seen_by_a_brain_that_was_still(brain, checkpoints, link, part):
    call = Call(SUITE, Profile(brain), brain, Caller.AGENT)
    for linked in (False, True):
        file = link(part) / PARTS[part].removeprefix(part).lstrip("/") if linked else None
        for _ in range(3):
            SUITE.emit(TurnStarted(call, "Hello."))
    file.write_text("By the agent.")
    SUITE.emit(ToolFinished(call, "write_file", {"path": str(file)}))
    (entry, *_) = checkpoints("log", "--stored")["log"]
    assert (entry["cause"], entry["changes"][0]["path"]) == ("tool write_file", PARTS[part])


@pytest.mark.parametrize("target", ["profiles", "profiles/.hermes-suite/default/vault", "~"])
def test_a_link_to_the_vault_or_the_user_s_home_is_not_followed(
    brain, checkpoints, first, tmp_path, monkeypatch, target
):
    (user := tmp_path / "user").mkdir()
    (user / "diary.txt").write_text("Private.")
    monkeypatch.setenv("HOME", str(user))
    (brain / "hooks").symlink_to(leads_to := target.replace("~", str(user)))
    made = checkpoints("create", status="partial")
    assert checkpoints("show", made["id"], "hooks")["text"] == leads_to


def test_a_link_to_a_huge_folder_is_named_and_never_written(
    brain, checkpoints, link, picture, monkeypatch
):
    monkeypatch.setattr(scanner, "_MOST_LINKED_FILES", 3)
    monkeypatch.setattr(scanner, "may_change_unseen", lambda *_: False)
    target = link("skills")
    for _ in range(2):
        made = checkpoints("create", status="partial")
        assert "skills is not stored: it leads to over" in made["warnings"][0]
    (target / "new.md").write_text("New.")
    outside = picture(target)
    checkpoints("restore", made["id"], "--yes")
    assert picture(target) == outside
    shutil.rmtree(target)
    target.mkdir()
    (target / "new.md").write_text("Small.")
    assert checkpoints("show", checkpoints("create")["id"], "skills/new.md")["text"] == "Small."


def test_a_link_inside_a_replaced_link_comes_back_too(brain, checkpoints, first, link, tmp_path):
    user, before = brain / "memories/USER.md", (brain / "memories/USER.md").read_bytes()
    link("memories")
    user.rename(tmp_path / "user.md").write_text("Edited.")
    user.symlink_to(tmp_path / "user.md")
    checkpoints("restore", first, "--yes")
    assert (user.read_bytes(), (tmp_path / "user.md").read_text()) == (before, "Edited.")


@pytest.mark.parametrize("part", ["skills/writing", "skills/writing/field-notes", SKILL])
def test_a_linked_skill_that_the_agent_overwrites_comes_back(brain, checkpoints, link, part):
    target, before = link(part), (brain / SKILL).read_bytes()
    call = Call(SUITE, Profile(brain), brain, Caller.AGENT)
    for _ in range(3):
        SUITE.emit(TurnStarted(call, "Hello."))
    (brain / SKILL).write_text("By the agent.")
    SUITE.emit(ToolFinished(call, "write_file", {"path": str(brain / SKILL)}))
    (entry,) = checkpoints("log", "--stored")["log"]
    assert (entry["cause"], entry["changes"][0]["path"]) == ("tool write_file", SKILL)
    checkpoints("restore", entry["before"], "field-notes", "--yes")
    assert ((brain / part).readlink(), (brain / SKILL).read_bytes()) == (target, before)


@pytest.mark.parametrize("target_stays", [True, False])
def test_a_deleted_link_to_a_skill_returns_as_a_link_or_else_as_a_copy(
    brain, checkpoints, link, target_stays
):
    skill, before = brain / "skills/writing/field-notes", (brain / SKILL).read_bytes()
    target, first = link("skills/writing/field-notes"), checkpoints("create")["id"]
    skill.unlink()
    if not target_stays:
        (target / "SKILL.md").unlink()
    checkpoints("restore", first, "field-notes", "--yes")
    assert (skill.is_symlink(), (brain / SKILL).read_bytes()) == (target_stays, before)
    checkpoints("undo", "--yes")
    assert not (brain / SKILL).exists()
    assert (target / "scripts" / "0.py").exists()


def test_a_link_in_a_skill_reaches_no_credential_and_makes_no_loop(brain, checkpoints, link):
    target = link("skills/writing/field-notes")
    for name, to in (("up", ".."), ("tokens", brain / "mcp-tokens"), ("sh", "/bin/sh")):
        (target / name).symlink_to(to)
    made = checkpoints("create", status="partial")
    kinds = {
        e["name"]: e["kind"] for e in checkpoints("show", made["id"], "field-notes")["entries"]
    }
    assert [kinds[name] for name in ("up", "tokens", "sh")] == ["link"] * 3
    assert [line.split()[0] for line in made["warnings"]] == ["skills/writing/field-notes/tokens"]
