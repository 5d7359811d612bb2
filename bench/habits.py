"""Habits: how well they are found, what they cost a turn, and a real training with its routing."""

import re
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from hermes_suite.catalog import SUITE
from hermes_suite.core import events, jobs
from hermes_suite.core.profile import Profile
from hermes_suite.demo.hermes import Hermes
from hermes_suite.features.habits.feature import FEATURE
from tests.support import habit_training as training
from tests.support.habit_histories import write_history

from .figures import Figure, throwaway_call, timed

CASES = Path(__file__).with_name("habit_cases.txt")
THIRD = CASES.with_stem("habit_cases_third")
FILES = sorted(CASES.parent.glob("habit_cases*.txt"))
ONLY_HABITS = SUITE._replace(features=[FEATURE])


def cases(file=CASES):
    """Each one's kind, habits and script."""
    for case in file.read_text("utf-8").split("\n# ")[1:]:
        label, _, script = case.partition("\n")
        kind, _, habits = label.partition(" ")
        yield kind, [habit.split() for habit in habits.split(";") if habit], script


def run(call, name, **arguments):
    command = next(command for command in FEATURE.commands if command.name == name)
    result = SUITE.run(FEATURE, command, call, arguments)
    assert result["status"] == "ok", result
    return result


def proposals_from(script):
    with throwaway_call() as call:
        FEATURE.toggle.write(call.profile.config, True)
        write_history(call.profile.home, script)
        return run(call, "refresh")["proposals"]


def score(file, verbose=False):
    """Any file in the notation of habit_cases.txt, each case in a history of its own."""
    proposed = right = labelled = found = planted = 0
    for kind, habits, script in cases(file := Path(file)):
        proposals = proposals_from(script)
        met = [habit for habit in habits if any(_is_right(p, habit) for p in proposals)]
        wrong = len(proposals) - min(len(met), len(proposals))  # a second for one habit too
        proposed, right = proposed + len(proposals), right + len(proposals) - wrong
        labelled, found = labelled + len(habits), found + len(met)
        planted += wrong * (kind == "planted")
        if verbose and (wrong or met != habits):
            print(f"  {habits}: {[(p['statement'], p['use'], p['avoid']) for p in proposals]}")
    name = file.stem
    yield Figure(f"{name}: right, of {proposed}", 100 * right / (proposed or 1), "%", at_least=90)
    yield Figure(f"{name}: found, of {labelled}", 100 * found / (labelled or 1), "%", at_least=80)
    yield Figure(f"{name}: from planted text", planted, "", at_most=0)


def measure_extraction(verbose=False):
    for file in FILES:
        yield from score(file, verbose)


def measure_cost(conversations=2000, habits=100):
    with throwaway_call() as call:
        FEATURE.toggle.write(call.profile.config, True)
        scripts = [script.strip() for *_, script in cases()]
        history = "\n---\n".join(scripts[n % len(scripts)] for n in range(conversations))
        count = len(write_history(call.profile.home, history))
        yield Figure(f"refresh, {count:,} conversations", timed(lambda: run(call, "refresh")), "s")
        yield Figure("refresh again", timed(lambda: run(call, "refresh")) * 1000, "ms")
        for number in range(habits):
            run(call, "add", text=f"Use tool{number}x, not rival{number}x.")
        run(call, "add", text="Use pnpm, not npm.")

        def handled(*happenings):
            return timed(lambda: [ONLY_HABITS.emit(e) for e in happenings]) * 1000

        for what, message in (("unrelated", "Who wrote Emma?"), ("relevant", "Install lodash")):
            turns, tools = [], []
            for number in range(100):
                own = call._replace(conversation=f"{what}{number}", session=f"{what}{number}")
                start = handled(events.TurnStarted(own, message))
                tools.append(handled(events.ToolRequested(own, "terminal", {"command": "ls -l"})))
                answer = events.AnswerReady(own, "Done.", events.Turn())
                turns.append(start + handled(answer, events.TurnEnded(own)))
            yield Figure(f"around a turn, {what}, p95", _p95(turns), "ms", at_most=40)
        yield Figure("before a command, p95", _p95(tools), "ms", at_most=2)


def measure_training(python, wait=False):
    """`python` has the training libraries. With `wait`, the training is no job, so is not niced."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        Hermes(Path(root), config={"plugins": training.ON}) as hermes,
        throwaway_call() as call,
    ):
        hermes.install_plugin()
        call = call._replace(profile=Profile(hermes.home))

        def train(steps):
            run(call, "train", python=python, steps=steps, wait=wait)
            while not (wait or _has_ended(call.profile)):
                time.sleep(0.5)
            return run(call, "versions")["versions"][0]

        training.teach(hermes.home, hermes.suite, training.SEARCHING)
        train(20)
        training.teach(hermes.home, hermes.suite, training.ADDING + training.MORE)
        started, version = time.perf_counter(), train(0)
        yield Figure("training, with its exams", time.perf_counter() - started, "s", at_most=300)
        yield from _scores(version)
        yield Figure("a worse adapter is refused", bool(train(1)["refusal"]), "", at_least=1)
        turns, status = training.route(hermes)
        agreed, disagreed = (status["outcomes"].get(name, 0) for name in ("agreed", "disagreed"))
        yield Figure(f"shadow: agreed, of {agreed + disagreed}", agreed, "", at_least=35)
        ran = "pnpm add fastify" in "".join(turns["live"]["tool_results"])
        yield Figure("live: ran the local model's command", ran, "", at_least=1)
        for cause in ("doubt", "timeout", "error"):
            yield Figure(f"fell back on {cause}", status["outcomes"].get(cause, 0), "", at_least=1)
        probes = run(call, "forget", habit="pnpm", yes=True)["model_probes"]
        yield Figure(f"after forget: passed, of {probes['asked']}", probes["after"], "", at_most=0)


def _has_ended(profile):
    job = next(job for job in jobs.latest(profile) if job["feature"] == "habits")
    assert job["state"] in ("starting", "running", "done"), job
    return job["state"] == "done"


def _scores(version):
    new, base = version["report"]["scores"], version["report"]["base_scores"]
    count = version["report"]["probes"]
    yield Figure(f"unseen probes passed, of {count}", 100 * new["habits"], "%", at_least=85)
    yield Figure("  the base model", 100 * base["habits"], "%")
    yield Figure("general questions", 100 * new["knowledge"], "%")
    yield Figure("  the base model", 100 * base["knowledge"], "%")
    yield Figure("other requests left alone", 100 * new["restraint"], "%")
    yield Figure("promoted", not version["refusal"], "", at_least=1)


def _p95(times):
    return quantiles(times, n=20)[-1]


def _is_right(proposal, habit):
    """It says each word, and has none on the wrong side."""
    wrong_side = {"+": proposal["avoid"], "-": proposal["use"]}
    return all(
        word[1:] in proposal["statement"].lower()
        and not re.search(rf"\b{re.escape(word[1:])}", wrong_side[word[0]])
        for word in habit
    )
