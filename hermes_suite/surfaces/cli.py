"""Commands in a terminal: `hermes suite …` and the `hermes-suite` script."""

import argparse
import io
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..core.command import Call, Caller, Result
from ..core.dispatcher import Suite, error_result
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..host.auth import agent_processes
from ..host.auth.guard import ONLY_THE_OWNER
from ..host.home.profiles import active_profile, all_profiles
from .parser import HelpWanted, Request, parse
from .render import WIDTH, is_bare_error, paragraphs, render

_CLEAR_SCREEN = "\x1b[H\x1b[2J"
_WORST_FIRST = ("error", "partial", "pending", "ok")


def run(suite: Suite, program: str, words: Sequence[str]) -> int:
    """Print the outcome and return the exit code."""
    try:
        code = _run(suite, program, words)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would fail once more when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return code


def _run(suite: Suite, program: str, words: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    command, as_json = None, "--json" in words
    try:
        request = parse(suite, program, words)
        command = request.command
        if request.all_profiles:
            results = {p.name: _execute(suite, request, p) for p in all_profiles()}
            status = min((r["status"] for r in results.values()), key=_WORST_FIRST.index)
            result = {"status": status, "profiles": results}
        else:
            result = _execute(suite, request, active_profile())
            if result.pop("live", False):
                return _keep_showing(suite, request)
    except HelpWanted as wanted:
        print(wanted)
        return 0
    except (SuiteError, OSError) as error:
        result = error_result(error)
    except KeyboardInterrupt:
        result = {"status": "error", "error": "Interrupted."}
    if as_json:
        print(json.dumps(result))
    else:
        stream = sys.stderr if is_bare_error(result) else sys.stdout
        print(render(command, result, _width()), file=stream)
    return 0 if result["status"] == "ok" else 2 if result.get("usage") else 1


def take_all_words(parser: argparse.ArgumentParser) -> None:
    """Make Hermes's parser for `hermes suite` hand everything over, options included."""
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs=argparse.REMAINDER)


def _keep_showing(suite: Suite, request: Request) -> int:
    """For a result marked `live`: shows it anew whenever it changes, until Ctrl-C."""
    shown, on_screen = "", sys.stdout.isatty() and not request.json
    with suppress(KeyboardInterrupt):
        while True:
            result = _execute(suite, request, active_profile())
            text = json.dumps(result) if request.json else render(request.command, result, _width())
            if text != shown:
                shown = text
                print(_CLEAR_SCREEN + text if on_screen else text, flush=True)
            time.sleep(0.5)
    return 0


def _working_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError as error:
        raise SuiteError("The current folder has been deleted. Change to another.") from error


def _width() -> int:
    return max(40, os.get_terminal_size().columns) if sys.stdout.isatty() else WIDTH


def _execute(suite: Suite, request: Request, profile: Profile) -> Result:
    if request.command.guarded and agent_processes.started_this_process(all_profiles()):
        return error_result(SuiteError(f"An agent started this command. {ONLY_THE_OWNER}"))
    with closing(_ProgressBar()) as bar:

        def ask(preview: str) -> bool:
            if request.json or not sys.stdin.isatty():
                return False
            bar.close()
            print(paragraphs([preview]), end="\n\nGo ahead? [y/N] ", flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise SuiteError("Nothing was changed.")
            return True

        call = Call(suite, profile, _working_folder(), Caller.OWNER, progress=bar.update, ask=ask)
        return suite.run(request.feature, request.command, call, request.arguments)


class _ProgressBar:
    """Appears on a terminal once the work has taken long enough to wonder about."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 0.5
        self._bar: Any = None

    def update(self, doing: str, fraction: float | None) -> None:
        if time.monotonic() < self._due or not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=1, leave=False, bar_format="{desc}")
        gauge = "" if fraction is None else " {percentage:3.0f}% |{bar}|"
        self._bar.bar_format = "{desc}" + gauge + " {elapsed}"
        self._bar.n = min(fraction or 0, 1)
        self._bar.set_description_str(doing)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
