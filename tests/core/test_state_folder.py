"""Which state belongs to which profile, whatever Hermes does to their folders."""

import errno
import itertools
import shutil
import time
from pathlib import Path

import pytest

from hermes_suite.core import state_folder
from hermes_suite.core.profile import Profile

OLD = {
    "core.db": "inbox",
    "vault/key": "key",
    "vault/checkpoints/1-a": "record",
    "vault-key.spare": "key",
    "sync/vault/checkpoints/1-state": "state",
}
MOVED = {name.replace("checkpoints", "records"): text for name, text in OLD.items()}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != "owner.json")
    return {str(path.relative_to(folder)): path.read_text() for path in found}


def state_of(home):
    """As a new process finds it."""
    state_folder._known.clear()
    return Profile(home).state


@pytest.fixture
def work(home):
    (work := home / "profiles" / "work").mkdir(parents=True)
    fill(state_of(work), {"mine": "work's"})
    return work


def test_reading_the_default_profile_creates_nothing(home):
    assert not state_of(home).exists()
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("name", ["", "profiles/work"])
@pytest.mark.parametrize("other_disk", [False, True])
def test_old_state_moves_whole_wherever_the_move_is_cut(tmp_path, monkeypatch, name, other_disk):
    rename, remove = Path.rename, state_folder.remove

    def cut(step):
        def stepped(path, *target):
            if next(steps) == last:
                raise KeyboardInterrupt
            if other_disk and target and target[0].parent != path.parent:
                raise OSError(errno.EXDEV, "Another disk")
            return step(path, *target)

        return stepped

    monkeypatch.setattr(Path, "rename", cut(rename))
    monkeypatch.setattr(state_folder, "remove", cut(remove))
    for last in itertools.count():
        home, steps = tmp_path / str(last) / name, itertools.count()
        fill(home / state_folder.PLUGIN_DATA, OLD | {"records/goals/a": "goal"})
        try:
            state_of(home)
            break
        except KeyboardInterrupt:
            moved = files_in(state_of(home))
        assert {name: text for name, text in moved.items() if "set-aside" not in name} == MOVED
        assert files_in(home / "plugin-data").keys() - {"hermes-suite/profile.id"} == {
            "hermes-suite/records/goals/a"
        }
    assert last > 5


def test_what_an_old_process_writes_after_the_move_replaces_nothing(home):
    fill(home / state_folder.PLUGIN_DATA, OLD)
    state = Profile(home).state
    time.sleep(0.02)  # a tick of the file system's clock
    fill(home / state_folder.PLUGIN_DATA, {"vault/key": "another"})
    assert (Profile(home).state / "vault/key").read_text() == "key"
    assert [path.read_text() for path in state.glob("set-aside/*/vault/key")] == ["another"]


def test_imported_state_is_made_private_again(home):
    fill(home / state_folder.STATES / "default", MOVED)
    state = state_of(home)
    assert not any(p.stat().st_mode & 0o077 for p in (state.parent, state, *state.rglob("*")))


def test_a_rename_keeps_the_state_and_a_copy_gets_none_whichever_runs_first(work):
    copy = shutil.copytree(work, work.with_name("copy"))
    renamed = work.rename(work.with_name("job"))
    copy = copy.rename(work)
    assert files_in(state_of(copy)) == {}
    assert files_in(state_of(renamed)) == {"mine": "work's"}


def test_after_an_import_the_name_tells_a_profile_from_its_copy(home, work, tmp_path):
    shutil.copytree(work, work.with_name("copy"))
    elsewhere = shutil.copytree(home, tmp_path / "elsewhere")
    assert files_in(state_of(elsewhere / "profiles/copy")) == {}
    assert files_in(state_of(elsewhere / "profiles/work")) == {"mine": "work's"}


def test_an_id_from_someone_else_s_archive_leads_nowhere(home, work):
    fill(work / state_folder.PLUGIN_DATA, {"profile.id": "default"})
    assert state_of(work) != state_of(home)


def test_a_deleted_profile_s_state_stays_30_days_from_when_it_is_missed(home, work, monkeypatch):
    state, now = state_of(work), time.time()
    assert state_folder.orphans(home) == []
    shutil.rmtree(work)
    work.mkdir()
    assert state_of(work) != state
    for days, names in ((100, ["work"]), (129, ["work"]), (131, [])):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        assert [orphan.name for orphan in state_folder.orphans(home)] == names
        assert state.exists() == bool(names)
