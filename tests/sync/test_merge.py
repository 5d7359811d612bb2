import json
import random

import pytest

from hermes_suite.features.sync import merge
from hermes_suite.vault import trees
from hermes_suite.vault.store import Vault
from tests.support.home import CONFIG

from .steps import SKILL, held, settle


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
        merge.merge_lines(text([]), *sides)
        == merge.merge_lines(text([]), *sides[::-1])
        == text(places)
    )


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


def test_only_settling_removes_a_conflict(tmp_path):
    with Vault(tmp_path / "vault") as vault:
        lost, mark = trees.Entry("file", 0o644, 4, vault.put(b"lost")), merge.settled_mark(vault)
        without, waiting, settled = (
            trees.edited(vault, "", {"conflicts/x/SOUL.md": entry}) for entry in (None, lost, mark)
        )
        for other, outcome in ((without, waiting), (settled, settled)):
            assert merge.merge_trees(vault, waiting, waiting, other) == outcome
            assert merge.merge_trees(vault, waiting, other, waiting) == outcome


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
