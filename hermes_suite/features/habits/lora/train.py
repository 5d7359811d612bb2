"""One training: lessons from the history, an adapter, its exam, and promotion or refusal."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ....core import jobs
from ....core.command import Call, Progress, Result
from ....core.errors import SuiteError, UsageError
from ....core.files import locked, private_folder, replace, write_atomically
from ....core.paths import typed_path
from ....core.profile import Profile
from ....host.history.user_messages import dialogues
from .. import store
from ..settings import adapter_folder, draft_folder
from ..store import Known
from . import exam, lessons, versions
from .lessons import Lesson
from .trainer import BATCH
from .versions import Version
from .worker import Trainer, Worker, existing_python

_STEPS, _STEPS_PER_KIND, _MOST_STEPS = 50, 15, 5000


def trainer_of(profile: Profile) -> Trainer:
    return Trainer(*store.note(profile, "trainer", ()))


def start(call: Call, python: str, model: str, steps: int, wait: bool) -> Result:
    if not 0 <= steps <= _MOST_STEPS:
        raise UsageError(f"--steps takes a number from 1 to {_MOST_STEPS:,}.")
    known = trainer_of(call.profile)
    # Not resolved: an environment's Python is a link to the system's.
    python = str(typed_path(call.cwd, python)) if python else known.python
    python = existing_python(python)
    if model and os.path.isdir(folder := typed_path(call.cwd, model)):  # noqa: PTH112
        model = str(folder)
    store.put_note(call.profile, "trainer", Trainer(python, model or known.model))
    if wait:
        return train(call.profile, steps, call.progress)
    _lessons(call.profile, store.active(call.profile))  # so that "nothing to learn" is said here
    number = jobs.start(call.profile, "habits", "train", str(steps))
    return {"job": number, "summary": f"Training, as job {number}. To follow it: hermes suite jobs"}


def job(call: Call, steps: str = "0") -> str:
    return str(train(call.profile, int(steps), call.progress)["summary"])


def check(call: Call) -> str:
    trainer = trainer_of(call.profile)
    if not trainer.python:
        return "none, and habits work without one"
    with Worker(trainer) as worker:
        return f"{trainer.model} loads, on {worker.ask('use', adapter='')}"


def train(profile: Profile, steps: int, progress: Progress) -> Result:
    draft = draft_folder(profile)
    with locked(private_folder(draft.parent) / "training.lock", 0) as mine:
        if not mine:
            raise SuiteError("A training is under way. To follow it: hermes suite jobs")
        try:
            shutil.rmtree(draft, ignore_errors=True)
            version = keep(profile, _attempt(profile, steps, draft, progress), draft)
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


def examine_remaining(call: Call, probes: Sequence[Sequence[str]]) -> Result:
    """Puts a forgotten habit's probes to the model that is left."""
    version = versions.current(call.profile)
    name = f"v{version.number}" if version else "The base model"
    try:
        with _loaded(call.profile, version, call.progress) as worker:
            answers = worker.ask("answer", requests=[probe[:2] for probe in probes], tokens=16)
    except SuiteError as error:
        return {"asked": 0, "summary": f"{name} could not be probed. {error}"}
    after = sum(text == probe[2] for (text, _), probe in zip(answers, probes, strict=True))
    summary = f"{name} gives the forgotten command on {after} of {len(probes)} probes."
    return {"asked": len(probes), "after": after, "summary": summary}


def _lessons(profile: Profile, habits: Sequence[Known]) -> list[Lesson]:
    if found := habits and lessons.lessons_from(dialogues(profile), habits):
        return found
    raise SuiteError(
        "There is nothing to train on yet. It takes an approved habit about a command, and a "
        "request that the agent met with that command. See: hermes suite habits status"
    )


def _attempt(profile: Profile, steps: int, draft: Path, progress: Progress) -> Version:
    started, trainer, last = time.time(), trainer_of(profile), versions.current(profile)
    progress("Reading the history", None)
    active = {known.id: known for known in store.active(profile)}
    taught = _lessons(profile, list(active.values()))
    kinds = {lesson.kind: lesson.habit for lesson in taught}
    steps = steps or _STEPS + _STEPS_PER_KIND * len(kinds)
    examples = lessons.examples(taught, steps * BATCH)
    probes = lessons.probes(taught, examples)
    sit = partial(exam.sit, probes, lessons.passes(taught), list(kinds), progress)
    with _base_model(trainer, progress) as worker:
        device = worker.ask("use", progress, adapter="")
        base = sit(worker)
        rows = [example[:3] for example in examples]
        losses = worker.ask("train", progress, examples=rows, adapter=str(draft))
        scores = sit(worker)
    before = base
    if last:
        with _loaded(profile, last, progress) as worker:
            before = sit(worker)
    material = json.dumps({"examples": examples, "probes": probes})
    write_atomically(draft / versions.EXAMPLES, material.encode())
    report = exam.report(probes, scores, before, base) | {
        "examples": len(examples),
        "losses": losses[:: steps // 100 + 1],
        "device": device,
        "seconds": round(time.time() - started, 1),
        "followed": sum(known.followed for known in active.values()),
    }
    return Version(
        number=0,
        parent=last.number if last else 0,
        model=trainer.model,
        at=started,
        habits={lesson.habit: active[lesson.habit].habit.digest for lesson in taught},
        kinds=kinds,
        vocabulary=lessons.vocabulary(taught),
        refusal=exam.refusal(scores, before, base),
        report=report,
    )


@contextmanager
def _base_model(trainer: Trainer, progress: Progress) -> Iterator[Worker]:
    """The network is asked only for a model that is not on this machine."""
    with Worker(trainer) as worker:
        try:
            worker.ask("use", progress, adapter="")
        except SuiteError:
            progress(f"Fetching {trainer.model}", None)
        else:
            yield worker
            return
    with Worker(trainer, may_download=True) as worker:
        yield worker


@contextmanager
def _loaded(profile: Profile, version: Version | None, progress: Progress) -> Iterator[Worker]:
    """That version, or else the base model."""
    trainer = trainer_of(profile)
    with Worker(trainer._replace(model=version.model) if version else trainer) as worker:
        folder = str(adapter_folder(profile, version.number)) if version else ""
        worker.ask("use", progress, adapter=folder)
        yield worker


def keep(profile: Profile, version: Version, draft: Path) -> Version:
    """Puts it on record and, unless it was refused, in use."""
    with store.DATABASE.transaction(profile, writing=True) as db:
        known = {row["id"] for row in db.execute("SELECT id FROM habits")}
        if version.habits.keys() - known:
            raise SuiteError("A habit was forgotten meanwhile, so nothing was kept. Train again.")
        stored = json.dumps(version._asdict())
        number = db.execute("INSERT INTO versions (version) VALUES (?)", (stored,)).lastrowid
        assert number
        if not version.refusal:
            shutil.rmtree(adapter_folder(profile, number), ignore_errors=True)  # of a crash here
            replace(draft, adapter_folder(profile, number))
            rows = [(number, kind) for kind in version.kinds]
            db.executemany("INSERT INTO routes (version, kind) VALUES (?, ?)", rows)
    if not version.refusal:
        versions.point_at(profile, number)
    in_use = store.note(profile, "current", 0)
    for refused in (True, False):
        alike = [v for v in versions.every(profile) if bool(v.refusal) == refused]
        versions.delete(profile, [v for v in alike[versions.KEPT :] if v.number != in_use])
    return version._replace(number=number)
