"""One training: lessons from the history, an adapter, its exam, and promotion or refusal."""

import json
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....core import jobs
from ....core.command import Call, Progress, Result
from ....core.errors import SuiteError, UsageError
from ....core.files import locked, private_folder, write_atomically
from ....core.profile import Profile
from ....host.past_words import dialogues
from .. import store
from ..settings import adapter_folder
from . import exam, lessons, versions
from .lessons import Lesson
from .versions import Version
from .worker import Trainer, Worker, how_to_install

_BATCH, _STEPS, _STEPS_PER_KIND, _MOST_STEPS = 8, 60, 15, 5000


def trainer_of(profile: Profile) -> Trainer:
    return Trainer(*store.note(profile, "trainer", ()))


def start(call: Call, python: str, model: str, steps: int, wait: bool) -> Result:
    if not 0 <= steps <= _MOST_STEPS:
        raise UsageError(f"--steps takes a number from 1 to {_MOST_STEPS:,}.")
    known = trainer_of(call.profile)
    # Not resolved: an environment's Python is a link to the system's.
    python = str(call.cwd / Path(python).expanduser()) if python else known.python
    if not Path(python).is_file():
        raise SuiteError(f"There is no Python at {python}. " * bool(python) + how_to_install())
    if model and (folder := call.cwd / Path(model).expanduser()).is_dir():
        model = str(folder)
    with store.transaction(call.profile) as db:
        store.set_note(db, "trainer", Trainer(python, model or known.model))
    if wait:
        return train(call.profile, steps, call.progress)
    _lessons(call.profile)  # so that "nothing to learn" is said here
    number = jobs.start(call.profile, "habits", "train", str(steps))
    return {"job": number, "summary": f"Training, as job {number}. To follow it: hermes suite jobs"}


def train(profile: Profile, steps: int, progress: Progress) -> Result:
    draft = adapter_folder(profile, 0).with_name("draft")
    with locked(private_folder(draft.parent) / "training.lock", 0) as mine:
        if not mine:
            raise SuiteError("A training is under way. To follow it: hermes suite jobs")
        try:
            shutil.rmtree(draft, ignore_errors=True)
            version = _keep(profile, _attempt(profile, steps, draft, progress), draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    scores, base = version.report["scores"], version.report["base_scores"]
    summary = (
        f"v{version.number} was refused: {version.refusal}."
        if version.refusal
        else f"v{version.number} is in use, in shadow. It passed {scores['habits']:.0%} of unseen "
        f"probes; the base model passed {base['habits']:.0%}."
    )
    outcome = {"version": version.number, "promoted": not version.refusal, "summary": summary}
    return outcome | version.report


def examine_remaining(profile: Profile, probes: Sequence[Sequence[str]]) -> Result:
    """Puts a forgotten habit's probes to the model that is left."""
    version, trainer = versions.current(profile), trainer_of(profile)
    name = f"v{version.number}" if version else "The base model"
    try:
        with Worker(trainer._replace(model=version.model) if version else trainer) as worker:
            worker.ask(
                "use", adapter=str(adapter_folder(profile, version.number)) if version else ""
            )
            answers = worker.ask("answer", requests=[probe[:2] for probe in probes], tokens=16)
    except SuiteError as error:
        return {"asked": 0, "summary": f"{name} could not be probed. {error}"}
    after = sum(text == probe[2] for (text, _), probe in zip(answers, probes, strict=True))
    summary = f"{name} gives the forgotten command on {after} of {len(probes)} probes."
    return {"asked": len(probes), "after": after, "summary": summary}


def _lessons(profile: Profile) -> list[Lesson]:
    if found := lessons.lessons_from(dialogues(profile), store.active(profile)):
        return found
    raise SuiteError(
        "There is nothing to train on yet. It takes an approved habit about a command, and a "
        "request that the agent met with that command. See: hermes suite habits status"
    )


def _attempt(profile: Profile, steps: int, draft: Path, progress: Progress) -> Version:
    started, trainer, last = time.time(), trainer_of(profile), versions.current(profile)
    progress("Reading the history", None)
    active = {known.id: known for known in store.active(profile)}
    taught = _lessons(profile)
    kinds = {lesson.kind: lesson.habit for lesson in taught}
    steps = steps or _STEPS + _STEPS_PER_KIND * len(kinds)
    examples, probes = lessons.examples(taught, steps * _BATCH), lessons.probes(taught)
    seen = {example.request.lower() for example in examples}
    probes = [probe for probe in probes if probe.request.lower() not in seen]
    paper = probes, lessons.passes(taught), list(kinds), progress
    with Worker(trainer) as worker:
        device = worker.ask("use", progress, adapter="")
        base = before = exam.sit(worker, *paper)
        rows = [example[:3] for example in examples]
        losses = worker.ask("train", progress, examples=rows, steps=steps, adapter=str(draft))
        scores = exam.sit(worker, *paper)
        if last:
            with (
                worker
                if last.model == trainer.model
                else Worker(trainer._replace(model=last.model)) as old
            ):
                old.ask("use", progress, adapter=str(adapter_folder(profile, last.number)))
                before = exam.sit(old, *paper)
    write_atomically(
        draft / versions.EXAMPLES, json.dumps({"examples": examples, "probes": probes}).encode()
    )
    compared = zip(probes, before.answers, scores.answers, strict=True)
    report: dict[str, Any] = {
        "scores": scores.shares(),
        "parent_scores": before.shares(),
        "base_scores": base.shares(),
        "changed": [
            {"request": probe.request, "wanted": probe.answer, "before": old, "after": new}
            for probe, old, new in compared
            if (old == probe.answer) != (new == probe.answer)
        ],
        "probes": len(probes),
        "examples": len(examples),
        "losses": losses[:: steps // 100 + 1],
        "device": device,
        "seconds": round(time.time() - started, 1),
        "followed": sum(known.followed for known in active.values()),
    }
    habits = {lesson.habit: active[lesson.habit].habit.digest for lesson in taught}
    refusal = exam.refusal(scores, before, base)
    return Version(
        0, last.number if last else 0, trainer.model, started, habits, kinds, refusal, report
    )


def _keep(profile: Profile, version: Version, draft: Path) -> Version:
    with store.transaction(profile) as db:
        known = {row["id"] for row in db.execute("SELECT id FROM habits")}
        if version.habits.keys() - known:
            raise SuiteError("A habit was forgotten meanwhile, so nothing was kept. Train again.")
        stored = json.dumps(version._asdict())
        number = db.execute("INSERT INTO versions (version) VALUES (?)", (stored,)).lastrowid
        assert number
        if not version.refusal:
            shutil.rmtree(adapter_folder(profile, number), ignore_errors=True)  # of a crash here
            draft.rename(adapter_folder(profile, number))
            rows = [(number, kind) for kind in version.kinds]
            db.executemany("INSERT INTO routes (version, kind) VALUES (?, ?)", rows)
    if not version.refusal:
        versions.point_at(profile, number)
    in_use = store.note(profile, "current", 0)
    for refused in (True, False):
        alike = [v for v in versions.every(profile) if bool(v.refusal) == refused]
        versions.delete(profile, [v for v in alike[versions.KEPT :] if v.number != in_use])
    return version._replace(number=number)
