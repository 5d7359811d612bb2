"""A forced push takes only sync's own commits."""

import os
import subprocess

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.sync.remotes import connect
from hermes_suite.features.sync.settings import write_status

from .steps import MEMORY, settle


@pytest.fixture
def git(tmp_path):
    def git(*words, at="remote.git"):
        owner = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        return subprocess.check_output(["git", *owner, *words], cwd=tmp_path / at, text=True)

    git("init", "--quiet", "--bare", "--initial-branch=hermes-suite", "remote.git", at="")
    return git


@pytest.fixture
def add_readme(git, tmp_path):
    def add_readme():
        git("clone", "--quiet", "remote.git", "clone", at="")
        (tmp_path / "clone" / "README.md").write_text("Mine.")
        git("add", "README.md", at="clone")
        git("commit", "--quiet", "-m", "Sync", at="clone")
        git("push", "--quiet", "origin", "HEAD:hermes-suite", "HEAD:other", at="clone")
        return git("rev-parse", "other")

    return add_readme


@pytest.mark.parametrize("came_first", [True, False])
def test_the_owner_s_commit_stays(git, add_readme, pair, tmp_path, came_first):
    theirs = came_first and add_readme()
    laptop, server = pair(tmp_path / "remote.git")
    theirs = theirs or add_readme()
    laptop.change(MEMORY, "Staging", "Production")
    laptop.sync()
    result = laptop("sync", "prune", status="ok" if came_first else "partial")
    assert ("not sync's own" in " ".join(result["text"].split())) != came_first
    assert git("rev-parse", "hermes-suite~", "other") == theirs * 2
    assert git("show", "hermes-suite:README.md") == "Mine."
    settle(server, laptop)
    assert "Production" in server.read(MEMORY)


def test_a_refused_push_is_no_failure_of_sync(git, pair, tmp_path):
    git("config", "receive.denyNonFastForwards", "true")
    laptop, _ = pair(tmp_path / "remote.git")
    assert "must allow a forced push" in laptop("sync", "prune", status="partial")["note"]
    forgot = laptop("checkpoints", "forget", "--text", "never said", "--yes", status="partial")
    assert "must allow a forced push" in forgot["note"]
    assert not laptop("sync", "status").get("failure")


def test_pushes_that_race_with_the_forced_one_are_kept(git, tmp_path):
    one, other = (connect(f"git+{tmp_path}/remote.git", Profile(tmp_path / n)) for n in "ab")
    one.names()
    one.write({"old": b"1"})
    one.write({"a": b"2"}, delete=["old"])
    other.names()
    other.write({"before": b"3"})
    assert one.drop_history() == ""
    other.write({"after": b"4"})
    assert one.names() == {"a", "before", "after"}
    assert " old" not in git("rev-list", "--objects", "--all")


def test_the_automatic_sync_drops_a_history_that_outweighs_the_files(
    git, pair, tmp_path, monkeypatch
):
    laptop, server = pair(tmp_path / "remote.git")
    laptop.run_job()
    assert int(git("rev-list", "--count", "hermes-suite")) > 1
    monkeypatch.setattr("hermes_suite.features.sync.remotes.git._SLACK_BYTES", 0)
    remote = connect(f"git+{tmp_path / 'remote.git'}", Profile(laptop.home))
    remote.names()
    remote.write({"old": os.urandom(500_000)})
    remote.write(delete=["old"])
    write_status(Profile(laptop.home), weighed=0)  # a day later
    laptop.write(MEMORY, news := laptop.read(MEMORY) + "\n§\nNews.")
    laptop.run_job()
    assert int(git("rev-list", "--count", "hermes-suite")) == 1
    server.sync()
    assert server.read(MEMORY) == news
