import json
import os
import random
import shutil
import threading
import time

import pytest

from hermes_suite.core.files import locked
from hermes_suite.snapshots import scanner

SKILL = "skills/writing/field-notes"
MEMORY = "memories/MEMORY.md"


def entries(home):
    return (home / MEMORY).read_text("utf-8").split("\n§\n")


def remember(home, *texts):
    (home / MEMORY).write_text("\n§\n".join(texts), "utf-8")


def test_an_unchanged_brain_adds_nothing(brain, checkpoints, first):
    (brain / "SOUL.md").write_bytes((brain / "SOUL.md").read_bytes())
    (brain / "skills" / ".usage.json").write_text("{}")
    (brain / "hooks").mkdir()
    jobs = brain / "cron" / "jobs.json"
    jobs.write_text(jobs.read_text().replace('"completed": 7', '"completed": 8'))
    again = checkpoints("create")
    assert (again["id"], again["bytes_added"]) == (first, 0)


def test_an_edit_that_keeps_size_and_time_is_seen(brain, checkpoints):
    (brain / "SOUL.md").write_text("one")
    time.sleep(0.05)
    first, before = checkpoints("create")["id"], (brain / "SOUL.md").stat()
    (brain / "SOUL.md").write_text("two")
    os.utime(brain / "SOUL.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checkpoints("create")["id"] != first


def test_modes_links_and_any_name_come_back(brain, checkpoints, picture):
    skill = brain / SKILL
    for name in (
        "a:b",
        "日本 語",
        "two\nlines",
        os.fsdecode(b"\xff"),
        "-rf",
        "uv.lock",
        ".env.example",
    ):
        (skill / name).write_bytes(b"\0" + os.fsencode(name))
    (skill / "link").symlink_to("SKILL.md")
    (skill / "dangling").symlink_to("/nowhere")
    (skill / "empty").mkdir(0o700)
    (skill / "-rf").chmod(0o777)
    (skill / ".env").unlink()
    before, first = picture(), checkpoints("create")["id"]
    shutil.rmtree(skill)
    checkpoints("restore", first, "field-notes", "--yes")
    assert picture() == before


@pytest.mark.parametrize(
    ("named", "restored"),
    [
        ([], {"SOUL.md", MEMORY, f"{SKILL}/SKILL.md", "skills/devops/skill-1/SKILL.md"}),
        (["skills"], {f"{SKILL}/SKILL.md", "skills/devops/skill-1/SKILL.md"}),
        (["Memory", "soul"], {MEMORY, "SOUL.md"}),
        (["writing/field-notes"], {f"{SKILL}/SKILL.md"}),
        (["MEMORY.md"], {MEMORY}),
        ([f"HOME/{SKILL}/SKILL.md"], {f"{SKILL}/SKILL.md"}),
    ],
)
def test_only_what_is_named_is_restored(brain, checkpoints, first, named, restored):
    damaged = {"SOUL.md", MEMORY, f"{SKILL}/SKILL.md", "skills/devops/skill-1/SKILL.md"}
    for name in damaged:
        (brain / name).write_text("gone")
    checkpoints(
        "restore", first[:5], *(word.replace("HOME", str(brain)) for word in named), "--yes"
    )
    assert {name for name in damaged if (brain / name).read_text() != "gone"} == restored


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["latest", "feild-notes"], 'Did you mean "field-notes"?'),
        (["latest", "../outside"], "No kind, skill"),
        (["latest", ".env"], "No kind, skill"),
        (["latest~9"], "There is no checkpoint"),
        (["latest", "--entry", "never said"], "No memory entry"),
        (["latest", "history"], "No conversations were stored"),
    ],
)
def test_a_wrong_name_changes_nothing(checkpoints, first, words, said):
    assert said in checkpoints("restore", *words, "--yes", status="error")["error"]
    assert checkpoints("list")["total"] == 1


def test_without_yes_there_is_only_a_preview_and_latest_stays_put(brain, checkpoints, first):
    before = entries(brain)
    remember(brain, "New.")
    (brain / "scripts" / "mine.sh").write_text("new")
    preview = checkpoints("restore", "latest", status="error")["preview"]
    assert "DELETE scripts/mine.sh" in preview
    assert "+ Staging deploys" in preview
    assert entries(brain) == ["New."]
    checkpoints("restore", "latest", "--yes")
    assert entries(brain) == before


def test_one_entry_comes_back_in_its_place_beside_newer_ones(brain, checkpoints):
    remember(brain, "A", "Uses pnpm,\nnot npm.", "C")
    first = checkpoints("create")["id"]
    remember(brain, "Newest", "A", "C", "Newer")
    checkpoints("restore", first, "--entry", "PNPM, not", "--yes")
    assert entries(brain) == ["Newest", "A", "Uses pnpm,\nnot npm.", "C", "Newer"]
    remember(brain, *entries(brain), "Since")
    checkpoints("undo", "--yes")
    assert entries(brain) == ["Newest", "A", "C", "Newer", "Since"]


def test_a_memory_over_its_limit_is_pointed_out(brain, checkpoints, first):
    remember(brain, "x" * 2190)
    assert (
        "over Hermes's limit"
        in checkpoints("restore", first, "--entry", "Staging", "--yes")["summary"]
    )


def test_undo_reverses_the_restore_and_nothing_else(brain, checkpoints, first, picture):
    shutil.rmtree(brain / "skills" / "devops")
    (brain / "scripts" / "mine.sh").write_text("never checkpointed before")
    before = picture()
    checkpoints("restore", first, "--yes")
    later = brain / "skills" / "devops" / "skill-1" / "later.md"
    later.write_text("since")
    (brain / "SOUL.md").write_text("since")
    checkpoints("undo", "--yes")
    changed = {name for name in before | picture() if before.get(name) != picture().get(name)}
    assert changed == {
        "SOUL.md",
        "skills/devops",
        "skills/devops/skill-1",
        "skills/devops/skill-1/later.md",
    }
    checkpoints("undo", "--yes")
    assert (later.parent / "SKILL.md").exists()


def test_a_link_in_place_of_a_folder_is_not_written_through(brain, checkpoints, first, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    shutil.rmtree(brain / "skills" / "devops")
    (brain / "skills" / "devops").symlink_to(outside)
    checkpoints("restore", first, "skills/devops/skill-1/SKILL.md", "--yes")
    assert list(outside.iterdir()) == []
    assert (brain / "skills" / "devops" / "skill-1" / "SKILL.md").is_file()


def test_what_was_too_large_to_store_is_never_overwritten(brain, checkpoints, first, monkeypatch):
    monkeypatch.setattr(scanner, "LARGEST_FILE", 500_000)
    (brain / "scripts" / "watch.sh").write_bytes(b"x" * 600_000)
    assert (
        "scripts/watch.sh is not stored" in checkpoints("create", status="partial")["warnings"][0]
    )
    checkpoints("restore", first, "--yes", status="partial")
    assert (brain / "scripts" / "watch.sh").stat().st_size == 600_000


@pytest.mark.parametrize("pattern", ["watch.sh", "*.sh", "scripts/watch.sh", "scripts/"])
def test_what_the_owner_excludes_is_neither_stored_nor_overwritten(
    brain, checkpoints, first, settings, pattern
):
    settings(checkpoints_exclude=[pattern])
    script = brain / "scripts" / "watch.sh"
    script.write_text("private")
    assert checkpoints("create")["new"]
    script.write_text("more private")
    assert not checkpoints("create")["new"]
    (brain / "config.yaml").write_text("plugins: {entries: [")
    assert checkpoints("log", "--text", "private")["log"] == []
    assert (
        "excluded" in checkpoints("restore", first, "scripts", "--yes", status="partial")["summary"]
    )
    assert script.read_text() == "more private"


@pytest.mark.parametrize(("answer", "restored"), [("y", True), ("", False)])
def test_a_terminal_shows_the_plan_and_asks(brain, first, typed, monkeypatch, answer, restored):
    (brain / "SOUL.md").unlink()
    keyboard, terminal = os.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:  # noqa: PTH123
        print(answer, file=keys, flush=True)
        monkeypatch.setattr("sys.stdin", stdin)
        shown, _ = typed("checkpoints", "restore", first)
    assert "bring back" in shown.partition("Go ahead? [y/N]")[0]
    assert (brain / "SOUL.md").exists() is restored


def test_cron_keeps_its_run_state_and_a_job_that_returns_is_paused(brain, checkpoints, first):
    file = brain / "cron" / "jobs.json"
    (job,) = json.loads(file.read_text())["jobs"]
    running = {"last_status": "ok", "repeat": {"times": None, "completed": 9}}
    file.write_text(json.dumps({"jobs": [job | running | {"prompt": "Changed."}]}))
    checkpoints("restore", first, "cron", "--yes")
    assert json.loads(file.read_text())["jobs"] == [job | running]
    file.write_text('{"jobs": []}')
    assert "unasked: digest" in checkpoints("restore", first, "cron", "--yes")["summary"]
    (back,) = json.loads(file.read_text())["jobs"]
    assert (back["prompt"], back["enabled"], back["state"]) == ("Sum up.", False, "paused")


def test_it_waits_for_hermes_and_keeps_what_hermes_wrote(brain, checkpoints, first):
    remember(brain, "A")
    holding = threading.Event()

    def hermes_adds_an_entry():
        with locked(brain / f"{MEMORY}.lock"):
            holding.set()
            time.sleep(0.4)
            remember(brain, "A", "Meanwhile")

    writer = threading.Thread(target=hermes_adds_an_entry)
    writer.start()
    holding.wait()
    checkpoints("restore", first, "--entry", "Staging", "--yes")
    writer.join()
    assert entries(brain) == ["Staging deploys from the release branch.", "A", "Meanwhile"]


@pytest.mark.parametrize("seed", range(8))
def test_any_state_can_be_restored_from_any_other_and_undone(home, checkpoints, picture, seed):
    pick, states = random.Random(seed), {}
    (home / "scripts").mkdir()
    (home / "scripts" / "stays").write_text("so that the folder is never empty")
    for _ in range(8):
        for _ in range(4):
            folders = [
                home / "scripts",
                *(
                    p
                    for p in sorted(home.glob("scripts/**/*"))
                    if p.is_dir() and not p.is_symlink()
                ),
            ]
            path = pick.choice(folders) / pick.choice("abc")
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(
                missing_ok=True
            )
            kind = pick.choice(["file", "file", "folder", "folder", "link", "nothing"])
            if kind == "file":
                path.write_text(pick.choice(["", "one", "two"]))
                path.chmod(pick.choice([0o600, 0o755]))
            elif kind == "folder":
                path.mkdir(pick.choice([0o700, 0o755]))
            elif kind == "link":
                path.symlink_to("nowhere")
        states[checkpoints("create")["id"]] = picture()
    for name in pick.choices(list(states), k=8):
        before = picture()
        checkpoints("restore", name, "--yes")
        assert picture() == states[name]
        if before != states[name] and pick.random() < 0.5:
            checkpoints("undo", "--yes")
            assert picture() == before
