"""`checkpoints forget`, and a changed passphrase, reach what sync has stored."""

import subprocess

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.sync import replica
from hermes_suite.features.sync.commits import Commits
from hermes_suite.vault import trees
from hermes_suite.vault.store import Vault

from .steps import MEMORY, SKILL, settle


def stored(device):
    """All that its copy of the remote holds, which has every pack that the remote has."""
    with replica.open_replica(Profile(device.home)) as own:
        return b"".join(own.vault.get(n) for index in own.vault.indexes.values() for n in index)


@pytest.fixture
def leak():
    def leak(laptop, server):
        laptop.change(MEMORY, "Staging", "hunter2")
        laptop.write("skins/hunter2.txt", "With hunter2.")
        settle(laptop, server)
        laptop.change(MEMORY, "hunter2", "Staging")
        (laptop.home / "skins" / "hunter2.txt").unlink()

    return leak


def test_a_secret_leaves_the_remote_and_does_not_come_back(any_remote, pair, device, leak):
    laptop, server = pair(any_remote)
    leak(laptop, server)
    laptop("checkpoints", "forget", "--text", "hunter2", "--yes")
    assert b"hunter2" not in stored(laptop)
    server.sync()
    server.change(SKILL, "A skill.", "Edited.")
    settle(server, laptop, new := device("new", any_remote))
    new.approve_all()
    assert new.files("memories", "skills", "skins") == server.files("memories", "skills", "skins")
    assert b"hunter2" not in stored(laptop) + stored(new)
    server("checkpoints", "forget", "--text", "hunter2", "--yes")
    assert b"hunter2" not in stored(server)


def test_a_device_that_edited_meanwhile_still_merges(both, folder, leak, tmp_path):
    laptop, server = both
    leak(laptop, server)
    server.write(MEMORY, f"{server.read(MEMORY)}\n§\nMeanwhile.")
    before = set(folder.iterdir())
    server("sync", "push")
    late = {path: path.rename(tmp_path / path.name) for path in set(folder.iterdir()) - before}
    laptop("checkpoints", "forget", "--text", "hunter2", "--yes")
    for path, away in late.items():
        away.rename(path)
    laptop.sync("partial")
    settle(server, laptop)
    assert laptop.read(MEMORY) == server.read(MEMORY)
    assert ("Meanwhile." in laptop.read(MEMORY), "hunter2" in laptop.read(MEMORY)) == (True, False)


def test_a_file_that_is_still_in_use_is_named_and_can_still_merge(both, folder):
    laptop, server = both
    laptop.change(SKILL, "A skill.", "hunter2")
    laptop.sync()
    laptop.change(SKILL, "hunter2", "A skill.")
    laptop.sync()
    laptop("checkpoints", "create")
    result = laptop("checkpoints", "forget", "--file", SKILL, "--yes", status="partial")
    assert "the brain that sync shares" in result["still_in"]
    assert b"hunter2" not in stored(laptop)
    server.sync()
    laptop.change(SKILL, "name: field-notes", "name: mine")
    server.write(SKILL, f"{server.read(SKILL)}\nMore.")
    assert settle(laptop, server)["conflicts"] == []
    folder.rename(folder.with_name("away"))
    result = laptop("checkpoints", "forget", "--text", "never said", "--yes", status="partial")
    assert "is not there" in result["note"]


@pytest.mark.parametrize("forced", [True, False])
def test_git_s_history_loses_the_old_passphrase(pair, tmp_path, monkeypatch, forced):
    def git(*words, at=tmp_path / "remote.git"):
        return subprocess.check_output(["git", f"--git-dir={at}", *words], text=True)

    git("init", "--quiet", "--bare")
    git("config", "receive.denyNonFastForwards", str(not forced))
    laptop, server = pair(tmp_path / "remote.git")
    monkeypatch.setenv("HERMES_SUITE_NEW_PASSPHRASE", "battery staple")
    laptop("sync", "passphrase", status="ok" if forced else "partial")
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "battery staple")
    server.change(MEMORY, "Staging", "Production")
    settle(server, laptop)
    assert "Production" in laptop.read(MEMORY)
    assert git("rev-list", "--objects", "--all").count(" key.") == (1 if forced else 2)


def test_forgetting_what_was_never_sent_does_not_send_it(both):
    laptop, server = both
    laptop.change(MEMORY, "Staging", "hunter2")
    result = laptop("checkpoints", "forget", "--text", "hunter2", "--yes", status="partial")
    assert (result["still_in"], server.sync()["incoming"]) == ([MEMORY], [])
    assert b"hunter2" not in stored(server)


def test_a_list_counts_only_once_its_commit_has_arrived(tmp_path):
    with Vault(tmp_path / "vault") as vault:
        commits, secret = Commits(vault), trees.Entry("file", 0o600, 7, vault.put(b"hunter2"))
        holding = commits.add("a", trees.edited(vault, "", {"SOUL.md": secret}), {})
        removed = commits.add("b", trees.write(vault, {}), holding)
        purged, _ = commits.forget("b", removed, [secret.id])
        assert (commits.forgotten(holding), commits.forgotten(purged)) == (set(), {secret.id})


def requests(device):
    return [item for item in device("inbox")["items"] if "forget" in item["request"]]


def test_each_device_is_asked_once_to_forget_it_too(both, leak):
    laptop, server = both
    leak(laptop, server)
    laptop("checkpoints", "forget", "--text", "hunter2", "--yes")
    settle(server, laptop)
    assert "hunter2" in server("checkpoints", "log")["text"]
    (item,) = requests(server)
    assert "On laptop" in item["summary"]
    assert "hunter2" not in server("approve", item["id"], status="error")["preview"] + str(item)
    server("approve", item["id"], "--yes")
    assert "hunter2" not in server("checkpoints", "log")["text"]
    settle(server, laptop)
    assert requests(laptop) == requests(server) == []


def test_a_text_with_quotes_is_found_in_another_device_s_conversations(both):
    laptop, server = both
    server.say("s1", 'The code is "öffne-dich".')
    server.sync()
    laptop("checkpoints", "forget", "--text", '"öffne-dich"', "--yes")
    server.sync()
    (item,) = requests(server)
    assert "conversation s1" in server("approve", item["id"], "--yes", status="partial")["summary"]


def test_many_requests_leave_room_in_the_inbox_and_follow_in_turn(both):
    laptop, server = both
    for number in range(6):
        laptop("checkpoints", "forget", "--text", f"secret {number}", "--yes")
    server.sync()
    assert len(requests(server)) == 5
    for item in requests(server):
        server("reject", item["id"])
    server.sync()
    assert len(requests(server)) == 1
