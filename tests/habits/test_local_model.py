"""One short, real training. The rest needs no trainer."""

import os
import re
import sys
import time
import zipfile

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.habits import store
from hermes_suite.features.habits.lora import exam, lessons, routes, worker
from hermes_suite.features.habits.lora.train import keep
from hermes_suite.features.habits.lora.versions import Version
from hermes_suite.host.history.user_messages import dialogues
from tests.support import habit_training as training


@pytest.fixture
def trainer_python(monkeypatch):
    if not (python := os.environ.get("TRAINER_PYTHON")):
        pytest.skip("needs the train extra, which `make test` sets up")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # other tests run beside this one
    return python


@pytest.fixture
def version(home):
    """Puts a version on record, as a training does."""

    def version(*habits, parent=0, refusal=""):
        profile, scores = Profile(home), dict.fromkeys(("habits", "restraint", "knowledge"), 1.0)
        (draft := profile.state / "habits" / "draft").mkdir(parents=True, exist_ok=True)
        (draft / "adapter_config.json").write_text("{}")
        learnt = {name: store.find(profile, name).habit.digest for name in habits}
        kinds = {f"run {name}": name for name in habits}
        report = {"scores": scores, "parent_scores": scores, "changed": [], "followed": 0}
        return keep(profile, Version(0, parent, "m", 0, learnt, kinds, [], refusal, report), draft)

    return version


@pytest.mark.slow
def test_a_real_adapter_from_training_to_forgetting(
    trainer_python, start_hermes, suite, monkeypatch
):
    hermes = start_hermes(plugins=training.ON)
    monkeypatch.setenv("HERMES_HOME", str(hermes.home))
    training.teach(hermes.home, suite, training.ADDING)
    first = suite("habits", "train", "--python", trainer_python, "--steps", 30, "--wait")
    assert first.get("promoted"), first
    assert first["base_scores"]["habits"] < 0.1 < 0.7 < first["scores"]["habits"]
    worse = suite("habits", "train", "--steps", 1, "--wait")
    assert "v2 was refused: it passed 0%" in worse["summary"]

    turns, status = training.route(hermes)
    assert "ran pnpm add fastify" in turns["live"]["tool_results"][0]
    assert "The local model v1 chose the command" in turns["live"]["answer"]
    asked = [request["messages"][-1]["content"] for request in hermes.model.requests]
    assert not any(text.startswith("Please install fastify") for text in asked)
    assert turns["doubt"]["answer"] == "With pnpm add."
    assert "ran pnpm add vue" in turns["timeout"]["tool_results"][0]
    assert "ran pnpm add react" in turns["error"]["tool_results"][0]
    assert {"agreed", "live", "doubt", "timeout", "error", "corrected"} <= status["outcomes"].keys()
    assert not status["routes"][0]["live"], "the correction put it back in shadow"

    forgotten = suite("habits", "forget", "pnpm", "--yes")
    assert (forgotten["adapters"], forgotten["model_probes"]["after"]) == ([2, 1], 0)
    assert list(hermes.home.rglob("*.safetensors")) == []


def test_a_job_without_the_libraries_says_what_to_install(suite, home, tmp_path):
    training.teach(home, suite, training.ADDING)
    assert suite("habits", "train", "--python", sys.executable)["job"]
    while (job := suite("jobs")["jobs"][0])["state"] in ("starting", "running"):
        time.sleep(0.2)
    assert job["state"] == "failed"
    assert "No module named 'torch'" in job["detail"]
    assert "pip install" in job["detail"]


def test_the_trainers_python_may_be_named_without_its_exe(write):
    program = write("python.exe", "")
    assert worker.existing_python(str(program.with_suffix(""))) == str(program)


def test_lessons_come_from_met_requests_and_probes_are_unseen(suite, home):
    unmet = """---
U: Install broken
! pnpm add broken
U: Install with token=abcdef123456
$ pnpm add private
U: Install the thing
$ pnpm add wrong
U: No, that's not it"""
    training.teach(home, suite, training.ADDING + training.MORE + unmet)
    taught = lessons.lessons_from(dialogues(Profile(home)), store.active(Profile(home)))
    assert {lesson.kind for lesson in taught} == {"pnpm add …", "pnpm remove …", "pnpm test"}
    examples = lessons.examples(taught, 2000)
    probes = lessons.probes(taught, examples)
    assert len(probes) >= 20
    assert {p.answer for p in probes} & {e.answer for e in examples} == {"pnpm test"}
    wordings = [lesson.request.replace("…", r"\S+") for lesson in taught]
    trained_on = "\n".join(example.request.lower() for example in examples)
    assert sum(not re.search(wording, trained_on) for wording in wordings) >= 2


@pytest.mark.parametrize(
    ("command", "kind"),
    [("pnpm add zod", "pnpm add …"), ("pnpm add ky", ""), ("pnpm add zod; ls", ""), ("ls", "")],
)
def test_only_a_known_command_on_the_requests_own_subject_counts(command, kind):
    assert lessons.kind_of(command, "Install zod; ls.", ["pnpm add …"]) == kind


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ((0.9, 1, 0.9), ""),
        ((0.8, 1, 0.9), "unseen probes"),
        ((1, 0.8, 0.9), "leaving requests alone"),
        ((1, 1, 0.84), "general questions"),
    ],
)
def test_the_gate(new, cause):
    last, base = exam.Scores(0.8, 1, 0.86, []), exam.Scores(0, 1, 0.9, [])
    refusal = exam.refusal(exam.Scores(*new, []), last, base)
    assert (cause in refusal, bool(refusal)) == (True, bool(cause))


def test_live_needs_mastery_and_then_approval(suite, home, version):
    name = suite("habits", "add", "Use pnpm, not npm.")["habit"]
    version(name)
    for _ in range(35):
        assert suite("inbox")["items"] == []
        routes.log(Profile(home), 1, f"run {name}", "agreed")
    (item,) = suite("inbox")["items"]
    assert not suite("habits", "status")["routes"][0]["live"]
    routes.log(Profile(home), 1, f"run {name}", "disagreed")
    assert "no longer good enough" in suite("approve", item["id"], "--yes")["error"]
    assert [routes.is_mastered(n - 1, n) for n in (52, 53)] == [False, True]


def test_lineage_rollback_export_and_forgetting(suite, typed, version, home, tmp_path):
    one, two = (suite("habits", "add", f"Use {x}.")["habit"] for x in ("pnpm", "ripgrep"))
    version(one)
    version(one, two, parent=1)
    version(one, two, parent=2, refusal="it is worse")
    assert suite("habits", "diff")["habits_added"] == [two]
    assert suite("habits", "diff", "v2", "v1")["kinds_removed"] == [f"run {two}"]
    assert "was refused" in suite("habits", "rollback", "v3", "--yes")["error"]
    assert [suite("habits", "rollback", "--yes")["version"] for _ in range(2)] == [1, 0]
    suite("habits", "rollback", "v2", "--yes")
    for words in (["versions"], ["diff"], ["status"], ["show", two]):
        assert "v2" in typed("habits", *words)[0]
    exported = suite("habits", "export", "--out", "a.zip")["path"]
    assert "adapter_config.json" in zipfile.ZipFile(exported).namelist()
    assert "a new file" in suite("habits", "export", "--out", "a.zip")["error"]
    suite("habits", "edit", two, "--text", "Use ugrep.")
    assert suite("habits", "status")["resting"]
    assert suite("habits", "forget", two, "--yes")["adapters"] == [3, 2]
    assert suite("habits", "versions")["current"] == 1
    assert [folder.name for folder in Profile(home).state.glob("habits/v*")] == ["v1"]
