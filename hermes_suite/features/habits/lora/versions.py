"""Adapters on record: what each learnt from, how it scored, and which one is in use."""

import json
import shutil
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ....core import inbox
from ....core.command import Call, Result
from ....core.errors import SuiteError
from ....core.paths import typed_path
from ....core.profile import Profile
from .. import store
from ..settings import adapter_folder

KEPT = 10
EXAMPLES = "examples.json"


class Version(NamedTuple):
    number: int
    parent: int
    """The version that it was measured against. 0 is the base model."""
    model: str
    at: float
    habits: dict[str, str]
    """Ids, with the digest of each as it was learnt."""
    kinds: dict[str, str]
    """Each kind of task, with its habit."""
    vocabulary: list[str]
    refusal: str
    report: dict[str, Any]


def every(profile: Profile) -> list[Version]:
    """Newest first."""
    rows = store.DATABASE.select(profile, "SELECT * FROM versions ORDER BY number DESC")
    return [Version(**json.loads(row["version"]) | {"number": row["number"]}) for row in rows]


def current(profile: Profile) -> Version | None:
    number = store.note(profile, "current", 0)
    return next((v for v in every(profile) if v.number == number), None) if number else None


def find(profile: Profile, name: str) -> Version:
    for version in every(profile):
        if name.lower().removeprefix("v") == str(version.number):
            return version
    raise SuiteError(f"There is no version {name}. To list them: hermes suite habits versions")


def chosen(profile: Profile, name: str | None) -> Version:
    if found := find(profile, name) if name else current(profile):
        return found
    raise SuiteError("No adapter is in use. To train one: hermes suite habits train")


def taught(profile: Profile, habits: Collection[str]) -> list[Version]:
    return [version for version in every(profile) if version.habits.keys() & set(habits)]


def probes_of(profile: Profile, versions: Sequence[Version], habits: Collection[str]) -> list[Any]:
    files = (adapter_folder(profile, version.number) / EXAMPLES for version in versions)
    stored: Any = next((json.loads(file.read_bytes()) for file in files if file.exists()), {})
    return [probe for probe in stored.get("probes", ()) if probe[-1] in habits]


def delete(profile: Profile, doomed: Sequence[Version]) -> None:
    """If the one in use is among them, its nearest remaining ancestor takes over."""
    if not doomed:
        return
    parents = {version.number: version.parent for version in doomed}
    number = store.note(profile, "current", 0)
    while number in parents:
        number = parents[number]
    point_at(profile, number)
    for version in doomed:
        if (folder := adapter_folder(profile, version.number)).exists():
            shutil.rmtree(folder)
        with store.DATABASE.transaction(profile, writing=True) as db:
            db.execute("DELETE FROM versions WHERE number = ?", (version.number,))
            for table in ("routes", "routed"):
                db.execute(f"DELETE FROM {table} WHERE version = ?", (version.number,))


def point_at(profile: Profile, number: int) -> None:
    exists = any(version.number == number for version in every(profile))
    store.put_note(profile, "current", number if exists else 0)
    for item in inbox.items(profile):
        if item.feature == "habits" and item.request.get("version", number) != number:
            inbox.remove(profile, item)


def roll_back(call: Call, name: str | None, yes: bool) -> Result:
    if name:
        target = find(call.profile, name)
        if target.refusal:
            raise SuiteError(f"v{target.number} was refused, so its adapter was not kept.")
        number = target.number
    else:
        parent = chosen(call.profile, None).parent
        number = parent if any(v.number == parent for v in every(call.profile)) else 0
    outcome = f"v{number} is the version in use." if number else "No adapter is in use."
    call.confirm(f"After this: {outcome}", yes)
    point_at(call.profile, number)
    return {"version": number, "summary": outcome}


def difference(profile: Profile, first: str | None, second: str | None) -> Result:
    """From a version's parent to it, or from the first version to the second."""
    new = chosen(profile, second or first)
    parent = next((v for v in every(profile) if v.number == new.parent), None)
    old = find(profile, first) if first and second else parent
    before = old.kinds if old else {}
    return {
        "from": old.number if old else 0,
        "to": new.number,
        "kinds_added": sorted(new.kinds.keys() - before.keys()),
        "kinds_removed": sorted(before.keys() - new.kinds.keys()),
        "habits_added": sorted(new.habits.keys() - (old.habits.keys() if old else set())),
        "habits_removed": sorted(old.habits.keys() - new.habits.keys()) if old else [],
        # A version's report holds its parent's score on the same probes.
        "same_probes": old == parent,
        "before": old.report["scores"] if old and old != parent else new.report["parent_scores"],
        "after": new.report["scores"],
        "changed": new.report["changed"] if old == parent else [],
    }


def export(call: Call, name: str | None, out: str) -> Result:
    from zipfile import ZipFile

    version = chosen(call.profile, name)
    folder = adapter_folder(call.profile, version.number)
    target = typed_path(call.cwd, out)
    if not folder.exists():
        raise SuiteError(f"v{version.number} has no adapter. See: hermes suite habits versions")
    if target.suffix.lower() != ".zip" or target.exists():
        raise SuiteError(f"Give --out a new file whose name ends in .zip, not {target}.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "x", strict_timestamps=False) as archive:  # weights do not compress
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    summary = f"Wrote {target}: a peft adapter for {version.model}. `forget` does not reach it."
    return {"path": str(target), "summary": summary}
