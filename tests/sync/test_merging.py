import hashlib
import json
import random
import shutil
import time

import pytest
from hermes_cli.default_soul import DEFAULT_SOUL_MD

from bench.home import CONFIG
from hermes_suite.features.sync import text_merge

MEMORY = "memories/MEMORY.md"
SKILL = "skills/writing/field-notes/SKILL.md"


@pytest.fixture
def both(pair, folder):
    return pair(folder)


def settle(*devices):
    return [device.sync() for device in (*devices, *devices)][-1]


def held(result):
    return {item["path"] for item in result["held"]}


@pytest.mark.parametrize("seed", range(40))
def test_edits_of_different_lines_merge_in_either_order(seed):
    pick = random.Random(seed)
    newline = pick.choice(["\n", "\r\n"])
    places = pick.sample(range(0, 40, 2), 8)
    edits = {at: pick.choice([[], [f"new {at}"], [f"line {at}", f"extra {at}"]]) for at in places}

    def text(chosen):
        lines = (new for n in range(40) for new in (edits[n] if n in chosen else [f"line {n}"]))
        return newline.join(lines).encode()

    sides = text(places[:5]), text(places[3:])
    assert (
        text_merge.lines(text([]), *sides)
        == text_merge.lines(text([]), *sides[::-1])
        == text(places)
    )


def test_a_preview_comes_first_and_undo_works_with_checkpoints_off(both):
    laptop, server = both
    server("off", "checkpoints")
    before = server.read(MEMORY)
    laptop.change(MEMORY, "Staging", "Production")
    laptop("sync", "push")
    assert "+ Production deploys" in server("sync", "now", status="error")["preview"]
    assert server("sync", "push")["to_apply"] == 1
    assert server.read(MEMORY) == before
    server("sync", "pull", "--yes")
    assert server.read(MEMORY) == laptop.read(MEMORY)
    server("sync", "undo", "--yes")
    assert server.read(MEMORY) == before


@pytest.mark.parametrize(
    ("decision", "outcome"), [("approve", "Server's."), ("reject", "Laptop's.")]
)
def test_a_conflict_keeps_both_and_is_settled_everywhere(both, decision, outcome):
    laptop, server = both
    laptop.change(SKILL, "A skill.", "Laptop's.")
    server.change(SKILL, "A skill.", "Server's.")
    assert settle(laptop, server)["conflicts"] == [{"path": SKILL}]
    assert laptop.read(SKILL) == server.read(SKILL)
    (item,) = laptop("inbox")["items"]
    assert "+description: Server's." in laptop("approve", item["id"], status="error")["preview"]
    laptop(decision, item["id"], *["--yes"] * (decision == "approve"))
    assert settle(laptop, server)["conflicts"] == server("inbox")["items"] == []
    assert f"description: {outcome}\n" in server.read(SKILL)


def test_an_edit_outlives_a_deletion_and_a_file_meets_a_folder(both):
    laptop, server = both
    (laptop.home / SKILL).unlink()
    server.change(SKILL, "A skill.", "Edited.")
    laptop.write("skins/a", "file")
    server.write("skins/a/b", "in a folder")
    assert {c["path"] for c in settle(laptop, server)["conflicts"]} == {SKILL, "skins/a/b"}
    assert "Edited." in laptop.read(SKILL)
    assert laptop.files("skins") == server.files("skins") == {"skins/a": b"file"}


def test_config_merges_by_key_and_keeps_comments_secrets_and_local_settings(both):
    laptop, server = both
    server.change("config.yaml", "memory:", "# Mine\nterminal: {backend: docker}\nmemory:")
    server.change("config.yaml", "2200", "3000")
    laptop.change("config.yaml", "model-large", "model-small")
    extra = "approvals: {mode: 'off'}\nnotes: {folder: /srv/notes}\n"
    laptop.write("config.yaml", laptop.read("config.yaml") + extra)
    assert held(settle(laptop, server)) == {"setting approvals.mode"}
    expected = CONFIG.replace("model-large", "model-small").replace("2200", "3000")
    assert laptop.read("config.yaml") == expected + extra
    assert "approvals" not in server.read("config.yaml")
    server.approve_all()
    config = server.read("config.yaml")
    assert all(part in config for part in ("# Mine", "docker", "model-small", 'mode: "off"'))
    assert "/srv" not in config
    assert settle(laptop, server)["outgoing"] == []


def test_cron_merges_by_job_and_what_arrives_is_paused(both):
    laptop, server = both

    def jobs(device):
        return {job["id"]: job for job in json.loads(device.read("cron/jobs.json"))["jobs"]}

    (old,) = jobs(laptop).values()
    own = {"id": "own", "prompt": "Mine.", "enabled": True}
    server.write("cron/jobs.json", json.dumps({"jobs": [old | {"enabled": True}, own]}))
    laptop.write(
        "cron/jobs.json", json.dumps({"jobs": [old | {"prompt": "New.", "enabled": True}]})
    )
    settle(laptop, server)
    for device, running in ((laptop, old["id"]), (server, "own")):
        assert {job["prompt"] for job in jobs(device).values()} == {"New.", "Mine."}
        assert [name for name, job in jobs(device).items() if job["enabled"]] == [running]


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


def test_init_again_loses_no_edit_and_the_first_of_two_keys_stands(both, device, folder, tmp_path):
    laptop, _ = both
    laptop.write("SOUL.md", "Edited.")
    laptop("sync", "init", folder)
    (hasty := device("hasty", tmp_path / "late")).write("skins/a", "new")
    hasty.sync()
    shutil.copytree(tmp_path / "late", folder, dirs_exist_ok=True)
    assert laptop.sync()["conflicts"] == []
    shutil.copytree(folder, tmp_path / "late", dirs_exist_ok=True)
    assert "began it first" in hasty.sync("error")["error"]
    hasty("sync", "init", folder)
    settle(hasty, laptop)
    assert (hasty.read("SOUL.md"), laptop.read("skins/a")) == ("Edited.", "new")


def test_an_edit_after_an_interrupted_apply_does_not_undo_what_was_arriving(both, monkeypatch):
    laptop, server = both
    laptop.change(MEMORY, "Staging", "Production")
    laptop.sync()

    def cut_short(*_):
        raise OSError("cut short")

    with monkeypatch.context() as fault:
        fault.setattr("hermes_suite.snapshots.applying._move_in", cut_short)
        server.sync("error")
    server.write(MEMORY, server.read(MEMORY) + "\n§\nNew.")
    settle(server, laptop)
    assert all(word in laptop.read(MEMORY) for word in ("Production", "New."))


def test_a_rename_that_only_changes_case_goes_through(both):
    laptop, server = both
    (laptop.home / SKILL).parent.rename(laptop.home / "skills" / "writing" / "Field-Notes")
    settle(laptop, server)
    server.approve_all()
    assert server.files("skills") == laptop.files("skills")


def test_what_is_broken_linked_or_excluded_deletes_nothing_elsewhere(both, tmp_path):
    laptop, server = both
    for damage in ("memory: [", "since: 2024-13-45\nmemory:"):
        laptop.write("config.yaml", CONFIG.replace("memory:", damage))
        assert "YAML" in laptop.sync("error")["error"]
    settings = "  entries: {hermes-suite: {settings: {sync_exclude: [USER.md]}}}\nmcp_servers:"
    laptop.write("config.yaml", CONFIG.replace("mcp_servers:", settings))
    laptop.write("memories/USER.md", "Private.")
    (laptop.home / "skills").rename(tmp_path / "elsewhere")
    (laptop.home / "skills").symlink_to(tmp_path / "elsewhere")
    result = laptop.sync()
    assert (
        result["outgoing"]
        == result["incoming"]
        == result["held"]
        == server.sync()["incoming"]
        == []
    )


def test_a_new_install_adds_its_own_and_not_what_hermes_shipped(both, device, folder):
    new = device("new", folder)
    new.write("SOUL.md", DEFAULT_SOUL_MD)
    new.write(MEMORY, "Learnt here.")
    new.write("skills/stock/SKILL.md", "Shipped.")
    new.write("skills/.bundled_manifest", f"stock:{hashlib.md5(b'SKILL.mdShipped.').hexdigest()}")
    new("checkpoints", "create", "--label", "mine")
    result = new.sync()
    assert ([item["path"] for item in result["outgoing"]], result["conflicts"]) == ([MEMORY], [])
    assert new.read("SOUL.md") == both[0].read("SOUL.md")
    assert new.read(MEMORY) == both[0].read(MEMORY) + "\n§\nLearnt here."
    assert new.read("skills/stock/SKILL.md") == "Shipped."
    new("checkpoints", "restore", "mine", "--yes")


def test_a_copied_home_becomes_a_device_of_its_own(both, device):
    laptop, copy = both[0], device("copy")
    shutil.copytree(laptop.home, copy.home, symlinks=True, dirs_exist_ok=True)
    for each in (laptop, copy):
        each.write(f"skins/{each.home.name}", "new")
    settle(laptop, copy)
    assert len(copy("sync", "devices")["devices"]) == 3
    assert len(laptop.files("skins")) == 2


def test_pruning_spares_a_device_that_was_away(both, device, folder, monkeypatch):
    laptop, server = both
    server.write("skins/away", "made long ago")
    server("sync", "pull", "--yes")
    start = time.time()
    for day in range(0, 100, 10):
        monkeypatch.setattr(time, "time", lambda day=day: start + day * 86_400)
        laptop.write("skins/large", random.Random(day).randbytes(300_000).hex())
        laptop.sync()
    size = sum(path.stat().st_size for path in folder.iterdir())
    laptop("sync", "prune")
    assert sum(path.stat().st_size for path in folder.iterdir()) < size / 2
    settle(server, laptop)
    (new := device("new", folder)).sync()
    assert (
        new.files("skins", "memories")
        == laptop.files("skins", "memories")
        == server.files("skins", "memories")
    )
    assert len(new.files("skins")) == 2
