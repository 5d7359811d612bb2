"""A skill is one thing, and a way back brings only what was lost."""

import shlex
import shutil

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.snapshots import timeline
from hermes_suite.snapshots.journal import open_vault
from tests.support.home import write_brain

SKILL = "skills/devops/skill-1"
MEMORY = "memories/MEMORY.md"


def follow(checkpoints, warning):
    checkpoints(*shlex.split(warning.partition("hermes suite checkpoints")[2]), "--yes")


@pytest.mark.parametrize("count", [8, 14])
def test_the_alarm_s_command_spares_new_edited_and_moved_skills(home, checkpoints, picture, count):
    write_brain(home, skills=17)
    checkpoints("create")
    edited, moved, *others = sorted(home.glob("skills/*/skill-*"))
    lost = {skill: picture(skill) for skill in others[:count]}
    for skill in lost:
        shutil.rmtree(skill)
    (warning,) = checkpoints("create")["warnings"]
    (edited / "SKILL.md").write_text("Newer.")
    (edited / "scripts" / "0.py").unlink()
    moved.rename(home / "skills" / moved.name)
    shutil.copytree(edited, home / "skills" / "new")
    before = picture()
    follow(checkpoints, warning)
    assert {skill: picture(skill) for skill in lost} == lost
    for skill in lost:
        shutil.rmtree(skill)
    assert picture() == before


def test_each_skill_comes_back_as_it_last_was(brain, checkpoints, first):
    skills = sorted(brain.glob("skills/*/skill-*"))[:3]
    for skill in skills:
        (skill / "SKILL.md").write_text("The last version.")
        checkpoints("create")
        shutil.rmtree(skill)
        warnings = checkpoints("create")["warnings"]
    for warning in warnings:
        follow(checkpoints, warning)
    assert {(skill / "SKILL.md").read_text() for skill in skills} == {"The last version."}


def test_a_search_finds_the_whole_skill_and_one_file_of_it_brings_all(brain, checkpoints, picture):
    (brain / SKILL / "SKILL.md").write_text("Restart the frobnicator.")
    (brain / SKILL / "runbook.md").write_text("Steps.")
    before, first = picture(), checkpoints("create")["id"]
    shutil.rmtree(brain / SKILL)
    for words in ("frobnicator", "runbook.md", "skill-1"):
        (entry,) = checkpoints("log", "--text", words)["log"]
        assert entry["changes"] == [{"path": SKILL, "change": "deleted", "files": 11}]
    checkpoints("restore", first, f"{SKILL}/SKILL.md", "--yes")
    assert picture() == before


@pytest.mark.parametrize("named", [SKILL, "skills/skill-1"])
def test_either_half_of_a_move_takes_the_move_back(brain, checkpoints, first, picture, named):
    before = picture()
    (brain / SKILL).rename(brain / "skills" / "skill-1")
    checkpoints("restore", first, named, "--yes")
    assert picture() == before


def test_an_entry_that_is_part_of_another_comes_back_alone(home, checkpoints):
    (home / "memories").mkdir()
    (home / MEMORY).write_text("Likes tea\n§\nLikes tea with milk\n§\nStays")
    first = checkpoints("create")["id"]
    (home / MEMORY).write_text("Stays")
    checkpoints("restore", first, "--entry", "Likes tea", "--yes")
    assert (home / MEMORY).read_text() == "Likes tea\n§\nStays"


def test_undo_says_what_it_did_and_leaves_a_sync_alone(brain, checkpoints, first):
    soul = brain / "SOUL.md"
    soul.write_text("From another device.")
    synced = checkpoints("create")["id"]
    with open_vault(Profile(brain)) as vault:
        fields = {"cause": timeline.SYNC, "restore": {"before": first, "conversation": ""}}
        timeline.save(vault, timeline.find(vault, synced)._replace(**fields))
    assert "no restore to undo" in checkpoints("undo", "--yes", status="error")["error"]
    checkpoints("restore", first, "--yes")
    assert checkpoints("undo", "--yes")["headline"] == "Undone."
    assert checkpoints("undo", status="error")["preview"].startswith("Redo")
    assert checkpoints("undo", "--yes")["headline"].startswith("Redone")
    soul.write_text("From another device.")
    assert "nothing left to undo" in checkpoints("undo", "--yes")["headline"]


def test_a_yes_holds_only_for_the_files_as_they_were_shown(brain, checkpoints, first):
    script = brain / "scripts" / "watch.sh"
    script.write_text("One edit.")
    shown = checkpoints("restore", first, status="error")
    script.write_text("Another.")
    again = checkpoints("restore", first, "--digest", shown["digest"], status="error")
    assert script.read_text() == "Another."
    checkpoints("restore", first, "--digest", again["digest"])
    assert script.read_text().startswith("#!")
