"""Five devices on a cloud folder that races, drops requests and delivers late, with kills.
Some of what is replaced is also forgotten.

EDITS=1000 gives the long run.
"""

import os
import random
import re
import signal
import time

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.sync import replica, settings
from hermes_suite.features.sync.remotes.folder import Folder
from hermes_suite.vault import trees

EDITS = int(os.environ.get("EDITS", 150))
MEMORY = "memories/MEMORY.md"


def marks(text):
    return set(re.findall(r"edit-\d+", text))


def edit(device, pick, mark):
    """Gives the marks that it wrote, and those that it knowingly replaced."""
    path = pick.choice([MEMORY, *(f"skills/s/{n}.md" for n in range(4))])
    separator = "\n§\n" if path == MEMORY else "\n"
    before = device.read(path) if (device.home / path).exists() else ""
    parts = before.split(separator) if before else []
    if before and path != MEMORY and pick.random() < 0.03:
        (device.home / path).unlink()
        return set(), marks(before)
    at = pick.randint(0, len(parts))
    parts[at : at + pick.choice([0, 1, len(parts) // 8])] = [mark]
    device.write(path, separator.join(parts))
    return {mark}, marks(before) - marks(device.read(path))


def sync_until_killed(device, flushes):
    if pid := os.fork():
        return os.WIFSIGNALED(os.waitpid(pid, 0)[1])
    left, fsync = iter(range(flushes)), os.fsync
    os.fsync = lambda file: (
        os.kill(os.getpid(), signal.SIGKILL) if next(left, None) is None else fsync(file)
    )
    try:
        device.sync(status=None)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("seed", range(3))
def test_all_converge_and_no_edit_is_lost(device, folder, monkeypatch, seed):
    pick = random.Random(seed)
    devices = [device(f"device{n}", folder) for n in range(5)]
    for each in devices:
        each.write("memories/USER.md", "So that no home looks wiped.")
    seen, running = {each: set() for each in devices}, []
    names, write = Folder.names, Folder.write

    def sync(each):
        running.append(each)
        each.sync(status=None)
        running.pop()

    def late_names(self):
        arrived = seen[running[-1]]
        by_age = sorted(names(self), key=lambda name: (folder / name).stat().st_mtime_ns)
        arrived.update(name for name in by_age if name.startswith("key") or pick.random() < 0.7)
        own = settings.read_status(Profile(running[-1].home)).get("devices", ())
        arrived.update(name for name in by_age for d in own if d["this"] and d["id"] in name)
        return arrived & set(by_age)

    def unreliable_write(self, *stages, delete=()):
        if len(running) == 1 and pick.random() < 0.3:
            sync(pick.choice([each for each in devices if each not in running]))
        for stage in (*stages, {}):
            if pick.random() < 0.07:
                raise OSError("The request was dropped")
            write(self, stage)
            seen[running[-1]].update(stage)
        write(self, delete=delete)

    written, replaced, kills = set(), set(), 0
    with monkeypatch.context() as faults:
        faults.setattr(Folder, "names", late_names)
        faults.setattr(Folder, "write", unreliable_write)
        for number in range(EDITS):
            new, old = edit(pick.choice(devices), pick, f"edit-{number}")
            written, replaced = written | new, replaced | old
            each = pick.choice(devices)
            if old and pick.random() < 0.15:
                running.append(each)
                each("checkpoints", "forget", "--text", f"{min(old)}\n", "--yes", status=None)
                running.pop()
            if pick.random() < 0.2:
                running.append(each)
                kills += sync_until_killed(each, pick.randrange(24))
                running.pop()
                seen[each] |= names(Folder(folder))
            else:
                sync(each)
    later = time.time() + 7200  # a merge waits an hour for what has been forgotten
    monkeypatch.setattr(time, "time", lambda: later)
    for each in devices * 4:
        each.sync(status=None)
        for item in (item for item in each("inbox")["items"] if "holds" in item["summary"]):
            each("approve", item["id"], "--yes")
    assert kills
    final = devices[0].files("memories", "skills")
    for each in devices:
        result = each.sync()
        assert result["outgoing"] == result["incoming"] == result["held"] == []
        assert each.files("memories", "skills") == final
    with replica.open_replica(Profile(devices[0].home)) as own:
        shared = trees.file_changes(own.vault, "", own.commits.state(own.state.clock))
        conflicts = [c.after.id for c in shared if c.path.startswith("conflicts/")]
        assert len(conflicts) == len(result["conflicts"])
        kept = b" ".join([*final.values(), *map(own.vault.get, conflicts)]).decode()
    assert written - replaced <= marks(kept)
