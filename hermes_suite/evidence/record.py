"""A conversation's observations in order, and what links one call to an earlier one."""

from collections.abc import Mapping
from typing import Any

from ..host.shell.parser import parse
from ..host.tools import terminal
from ..host.tools.traits import shell_command, value_of
from .observation import HEAD, Observation, observe

_OWN_FILES_KEPT = 100


class Record:
    """Pure, so that a live conversation, a past one and a file are read alike."""

    def __init__(self) -> None:
        self.observations: list[Observation] = []
        self.running: dict[str, Observation] = {}
        """The commands that were started in the background, by Hermes's id for each."""
        self._own_files: dict[str, str] = {}

    def add(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        result: object,
        folder: str = ".",
        at: float | None = None,
    ) -> Observation:
        """Without a time, a call's position stands in for one."""
        at = len(self.observations) if at is None else at
        if tool in terminal.PROCESS_TOOLS:
            ended = terminal.outcome_of(value_of(result) if isinstance(result, str) else result)
            if ended.code is not None:
                self.finish(str(arguments.get("session_id")), ended, at)
        named = shell_command(tool, arguments) or str(arguments.get("path", ""))
        own = "\n".join(text for name, text in self._own_files.items() if name in named)
        seen = observe(tool, arguments, result, folder, own)
        seen.began = seen.at = at
        self.observations.append(seen)
        self._note_own_files(seen, arguments)
        if seen.process:
            self.running[seen.process] = seen
        return seen

    def finish(self, process: str, ended: terminal.Outcome, at: float) -> None:
        """A background command's end is observed as if it had run in the foreground."""
        if start := self.running.pop(process, None):
            result = {"output": ended.output, "exit_code": ended.code}
            seen = self.add(terminal.TOOL, {"command": start.command}, result, start.folder, at)
            seen.began, seen.call_id, seen.subagent = start.began, start.call_id, start.subagent

    def _note_own_files(self, seen: Observation, arguments: Mapping[str, Any]) -> None:
        typed = arguments.get("content") or arguments.get("new_string") or arguments.get("patch")
        if seen.writes and seen.command:
            steps = parse(seen.command)
            echoed = (" ".join(s.argv) for s in steps if s.program in ("echo", "printf"))
            typed = "\n".join([*echoed, *(step.stdin for step in steps)])
        for write in seen.writes:
            name = write.path.rpartition("/")[2]
            earlier = self._own_files.pop(name, "")
            if name and isinstance(typed, str) and write.action == "written":
                self._own_files[name] = f"{typed}\n{earlier}"[:HEAD]
        while len(self._own_files) > _OWN_FILES_KEPT:
            del self._own_files[next(iter(self._own_files))]
