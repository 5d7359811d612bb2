"""A real training, and the real adapter in a real Hermes: in shadow, live and falling back."""

import os
import threading
import time
from pathlib import Path

import psutil

from hermes_suite.demo.script import call, turn
from tests.support.habit_histories import write_history

ON = {"entries": {"hermes-suite": {"settings": {"habits": True, "habits_local_seconds": 4}}}}
ADDING = """
U: Install lodash
$ npm install lodash
U: No, use pnpm, not npm.
$ pnpm add lodash
---
U: Add axios to the project
$ pnpm add axios
"""
MORE = """
U: we need the zod package
$ pnpm add zod
U: Add dayjs as a dependency
$ pnpm add dayjs
U: pull in the ky library
$ pnpm add ky
U: Uninstall jquery
$ pnpm remove jquery
U: Remove the bluebird package
$ pnpm remove bluebird
U: drop request from the dependencies
$ pnpm remove request
U: get rid of the gulp package
$ pnpm remove gulp
U: Run the tests
$ pnpm test
U: check that the tests pass
$ pnpm test
U: run the test suite
$ pnpm test
U: see if the unit tests are green
$ pnpm test
"""
SEARCHING = """
U: Search the code for parse_config
$ grep -rn parse_config .
U: rg, not grep
$ rg parse_config
"""
_PACKAGES = "lodash react vue jest eslint prettier webpack typescript babel next".split()  # noqa: SIM905
_SHADOW_TURNS = 44


def teach(home, suite, script):
    write_history(home, script)
    for proposal in suite("habits", "refresh")["proposals"]:
        assert suite("approve", proposal["id"], "--yes")["status"] == "ok"


def route(hermes):
    """What the main model was asked and what the user saw, in each named turn."""
    _furnish(hermes)
    hermes.model.requests.clear()
    agreed = []

    def outcomes():
        return hermes.suite("habits", "status")["outcomes"]

    def approve(request):
        _wait(lambda: sum(outcomes().values()) == _SHADOW_TURNS)
        (item,) = (item for item in hermes.suite("inbox")["items"] if "pnpm add" in item["summary"])
        hermes.suite("approve", item["id"], "--yes")
        agreed.append(outcomes()["agreed"])
        return "Approved."

    def wait_for_shadow(request):
        _wait(lambda: outcomes()["agreed"] > agreed[0])
        return "Ready."

    def freeze(request):
        _worker().suspend()
        return "Frozen."

    def end_soon(request):
        threading.Timer(2, _worker().kill).start()
        return "Ending."

    packages = (_PACKAGES[number % len(_PACKAGES)] for number in range(_SHADOW_TURNS))
    turns = [turn(f"Install {name}", _add(name), "Installed.") for name in packages]
    named = {
        "approval": turn("Hello", approve),
        "live": turn("Please install fastify", "Installed."),
        "doubt": turn("Explain how to install fastify", "With pnpm add."),
        "freezing": turn("Hello", freeze),
        "timeout": turn("Install vue", _add("vue"), end_soon),
        "error": turn("Install react", _add("react"), "Installed."),
        "restart": turn("Hello", wait_for_shadow),
        "live again": turn("Install prisma", "Installed."),
        "correction": turn("No, that's wrong.", "Sorry."),
    }
    done = hermes.converse([*turns, *named.values()])["turns"][len(turns) :]
    assert not hermes.model.steps
    return dict(zip(named, done, strict=True)), hermes.suite("habits", "status")


def _add(name):
    return call("terminal", command=f"pnpm add {name}")


def _furnish(hermes):
    """The throw-away Hermes has its own home folder, no network, and a pnpm that only echoes."""
    (cache := hermes.root / "user" / ".cache").mkdir(exist_ok=True)
    models = os.environ.get("HF_HOME") or Path.home() / ".cache" / "huggingface"
    (cache / "huggingface").symlink_to(models)
    (stand_in := hermes.root / "user" / "pnpm").write_text('#!/bin/sh\necho "ran pnpm $*"\n')
    stand_in.chmod(0o700)
    stand_in.with_name(".bash_profile").write_text(f'export PATH="{stand_in.parent}:$PATH"\n')


def _worker():
    ours = psutil.Process().children(recursive=True)
    alive = (child for child in ours if child.status() != psutil.STATUS_ZOMBIE)
    (worker,) = (child for child in alive if "trainer.py" in " ".join(child.cmdline()[:3]))
    return worker


def _wait(condition, seconds=100):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(1)
