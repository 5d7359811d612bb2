"""What is known about Hermes's tools: their effects, their special arguments, their results."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from .shell_words import Word, simple_commands

Effect = Literal["read", "write", "external", "unknown"]
RISK: Mapping[Effect, int] = {"read": 0, "write": 1, "external": 2, "unknown": 2}

CONVERSES = frozenset({"clarify", "kata_run"})
"""What follows one of these depends on more than the calls before it."""
NEEDS_THE_AGENT = CONVERSES | {
    *("memory", "todo", "todo_list", "session_search", "delegate_task"),
    *("tool_search", "tool_describe", "tool_call"),
}
CODE_ARGUMENTS = frozenset(
    {
        *(("execute_code", "code"), ("browser_exec", "code"), ("browser_console", "expression")),
        *(("process", "data"), ("process_manage", "data"), ("browser_cdp", "params")),
    }
)

_TOOLS: Mapping[Effect, str] = {
    "read": r"read_file|search_files|web_search|web_extract|x_search|(?:vision|video)_analyze"
    r"|skills_list|skill_view|session_search|todo(?:_list)?|tool_(?:search|describe)"
    r"|data_(?:open|query)|canvas_get|browser_snapshot|ha_(?:list|get)_\w+"
    r"|kanban_(?:show|list)",
    "write": r"write_file|patch|skill_manage|memory|canvas_\w+|checkpoint|data_analyze",
    "external": r"send_message|browser_\w+|computer_use|cronjob\w*|ha_call_service|discord\w*"
    r"|\w+_generate|text_to_speech|mqtt_\w+|sync",
}
# Matched against a whole simple command. The look-aheads rule out options that write or run.
_PROGRAMS: Mapping[Effect, str] = {
    "read": r"(?:ls|cat|head|tail|wc|grep|egrep|pwd|cd|echo|cut|tr|stat|du|df|diff|cmp|jq"
    r"|nl|tac|which|basename|dirname|realpath|uname|uptime|free|ps|whoami|true|sleep"
    r"|md5sum|sha\d+sum|comm|paste|column|rev|fold|seq)(?: .*)?|(?:printf|test)(?!.* -v)(?: .*)?"
    r"|(?:sort|tree|rg)(?!.* (?:-\w*o|--o|--pre|--co|--hostname))(?: .*)?"
    r"|uniq(?: -\w+)*(?: [^\s*?]+)?|date(?: -u| -I\w*| \+\S*)*|sed -n [\d,$]+p(?: [^-]\S*)*"
    r"|find(?!.* -(?:exec|ok|delete|fprint|fls))(?: .*)?"
    r"|git(?: -C \S+| --no-pager)* (?:(?:status|log|diff|show|blame|rev-parse|ls-files|describe)"
    r"(?!.* --(?:ou|ext))(?: .*)?|branch(?: -[arv]+| --show-current)*)",
    "write": r"(?:mkdir|cp|mv|touch|tee|gzip|gunzip|git(?: -C \S+)? (?:add|commit)"
    r"|(?:python[\d.]* -m )?(?:pytest|black|ruff|mypy)|prettier|gofmt)(?: .*)?",
    "external": r"(?:curl|wget|ssh|scp|rsync|gh|mail|kubectl|git (?:push|pull|fetch))(?: .*)?",
}
_REASONS: Mapping[Effect, str] = {
    "read": "only reads",
    "write": "changes local files",
    "external": "acts outside this machine",
    "unknown": "could do anything",
}
HIT_KEYS = ("files", "counts", "matches", "matches_text", "matches_format")
"""Which of these a search's result has depends on how much was found."""
_raw_decode = json.JSONDecoder().raw_decode


class Judgement(NamedTuple):
    effect: Effect
    reason: str


class Effects(NamedTuple):
    """The owner's patterns class what is otherwise unknown: `mcp_notes_*`, `terminal:make`."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()

    def of(self, tool: str, arguments: Mapping[str, Any]) -> Judgement:
        return self._of(tool, shell_command(tool, arguments))

    @lru_cache(maxsize=4096)  # noqa: B019
    def _of(self, tool: str, command: str | None) -> Judgement:
        if command is None:
            return self._judged(tool, tool, tool, _TOOLS)
        parts = [part for words in simple_commands(command) for part in self._of_command(words)]
        unread = Judgement("unknown", "the command is too intricate to judge")
        return max(parts, key=lambda part: RISK[part.effect], default=unread)

    def _of_command(self, words: Sequence[Word]) -> list[Judgement]:
        found, plain = [], []
        for before, word in zip((None, *words), words, strict=False):
            if before and before.role == "redirection":
                target = word.text or "/dev/"
                if target.startswith("/dev/") and target != "/dev/null":
                    found.append(Judgement("unknown", "a redirection could lead anywhere"))
                elif ">" in before.raw and target != "/dev/null":
                    found.append(Judgement("write", "the output goes to a file"))
            elif word.role not in ("redirection", "merge"):
                # A variable or a brace could turn into any option.
                hidden = word.text is None and re.search(r"[${]", word.raw)
                unspaced = re.sub(r"\s", "_", word.text or word.raw)
                plain.append("-o --ou -exec" if hidden else unspaced)
        line = " ".join(plain)
        return [*found, self._judged(words[0].raw, line, f"terminal:{words[0].raw}", _PROGRAMS)]

    def _judged(self, name: str, text: str, key: str, table: Mapping[Effect, str]) -> Judgement:
        for effect, pattern in table.items():
            if re.fullmatch(pattern, text, re.DOTALL):
                return Judgement(effect, f"{name} {_REASONS[effect]}")
        own: Mapping[Effect, Sequence[str]] = {"write": self.writes, "read": self.reads}
        for effect, patterns in own.items():
            if any(fnmatchcase(key, pattern) for pattern in patterns):
                return Judgement(effect, f"by your settings, {name} {_REASONS[effect]}")
        return Judgement("unknown", f"{name} {_REASONS['unknown']}")


def riskiest(effects: Iterable[Effect]) -> Effect:
    return max(effects, key=RISK.__getitem__, default="read")


def is_shell(tool: str, argument: str) -> bool:
    return tool == "terminal" and argument == "command"


def shell_command(tool: str, arguments: Mapping[str, Any]) -> str | None:
    command = arguments.get("command") if tool == "terminal" else None
    return command if isinstance(command, str) else None


def value_of(result: str) -> Any:
    """A JSON object or array, without the hints that Hermes appends to one. Else the text."""
    if result[:1] in ("{", "["):
        try:
            value, end = _raw_decode(result)
        except (ValueError, RecursionError):
            return result
        if not result[end:].strip() or result.startswith("\n\n", end):
            return value
    return result


def is_search_result(value: Any) -> bool:
    return isinstance(value, dict) and "total_count" in value


def files_hit(result: Any) -> list[str]:
    """Each file of a `search_files` result once, however Hermes has laid it out."""
    if not is_search_result(result):
        raise TypeError("not the result of a search")
    headings = re.findall(r"^\S.*", result.get("matches_text", ""), re.MULTILINE)
    matched = (match["path"] for match in result.get("matches", ()))
    found = (*result.get("files", ()), *result.get("counts", ()), *matched, *headings)
    return list(dict.fromkeys(found))


def failure_in(result: str) -> str:
    """What went wrong, or nothing."""
    if result.startswith(("Error", "[Tool execution", "[TOOL_ERROR")):
        return result
    if not ('"error"' in result or '"exit_code"' in result or '"success"' in result):
        return ""
    value = value_of(result)
    if not isinstance(value, dict):
        return ""
    if value.get("error") or value.get("success") is False or value.get("status") == "error":
        return str(value.get("error") or "the tool reported a failure")
    # Hermes explains a code that is an answer, such as grep's for no match.
    answers = value.get("exit_code") == 1 and "exit_code_meaning" in value
    return f"exit code {value['exit_code']}" if value.get("exit_code") and not answers else ""
