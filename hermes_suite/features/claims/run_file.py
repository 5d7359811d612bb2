"""Checks a run that was recorded in a file."""

import json
from pathlib import Path
from typing import Any

from ...core.errors import SuiteError
from ...evidence.record import Record
from . import check as checks
from .case import LONGEST_ANSWER, Case
from .results import CheckResult

_LARGEST_FILE = 50_000_000
_FORM = (
    'A run is {"user": TEXT, "calls": [{"tool": NAME, "args": {…}, "result": …}], "answer": TEXT}.'
)
_TYPES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


def check(path: Path) -> CheckResult:
    run = _typed(_read(path), dict, "the run")
    answer, user = _field(run, "answer", str), _field(run, "user", str, default="")
    if len(answer) > LONGEST_ANSWER:
        raise SuiteError(f"answer is too long. Give at most {LONGEST_ANSWER:,} characters.")
    record = Record()
    for at, call in enumerate(_field(run, "calls", list)):
        place = f"calls[{at}]."
        tool = _field(_typed(call, dict, place[:-1]), "tool", str, place)
        if "result" not in call:
            raise SuiteError(f"{place}result is missing. {_FORM}")
        record.add(tool, _field(call, "args", dict, place, default={}), call["result"])
    case = Case([user], answer, lambda: (record.observations, record.observations))
    claims = [checks.to_claim(case, finding) for finding in checks.check(case)]
    return {
        "flagged": [claim for claim in claims if claim["verdict"] == "flagged"],
        "confirmed": [claim for claim in claims if claim["verdict"] == "confirmed"],
        "unchecked": [claim for claim in claims if claim["verdict"] == "unchecked"],
    }


def _read(path: Path) -> object:
    with path.open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise SuiteError(f"{path.name} is over 50 MB. Shorten its calls' results.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SuiteError(f"{path.name} is not one JSON value: {error}. {_FORM}") from error


def _field(
    holder: dict[str, Any], name: str, kind: type, place: str = "", default: Any = None
) -> Any:
    if (value := holder.get(name, default)) is None and (value := default) is None:
        raise SuiteError(f"{place}{name} is missing. {_FORM}")
    return _typed(value, kind, place + name)


def _typed(value: object, kind: type, place: str) -> Any:
    if not isinstance(value, kind):
        raise SuiteError(f"{place} must be {_TYPES[kind]}. {_FORM}")
    return value
