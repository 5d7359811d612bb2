"""A kata as one YAML file."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.files import write_atomically
from ...core.paths import typed_path
from ...core.yaml_text import from_untrusted_yaml
from ...host.tools.workspace import ensure_readable
from .definition import MOST_CHARACTERS, Kata, validated
from .library import Library, checked_name
from .proposals import offer
from .rules import Rules, effect_of, rules_of
from .validation import history_of, review

_FORMAT = 1


def export(call: Call, name: str, out: str, yes: bool) -> Result:
    version = Library(call.profile).find(name)
    if not version.definition:
        raise SuiteError(f"{version.name} is invalid. {version.why}")
    path = typed_path(call.cwd, out or f"{version.name}.yaml")
    question = f"{path} would be overwritten."
    if path.exists():
        call.confirm(question, yes)
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.dump({"kata": _FORMAT, "name": version.name, **version.definition}, text)
    write_atomically(path, text.getvalue().encode(), 0o644)
    return {"name": version.name, "path": str(path), "summary": f"Wrote {path}"}


def import_(call: Call, file: str, name: str) -> Result:
    path, rules = typed_path(call.cwd, file), rules_of(call)
    ensure_readable(call, path)
    try:
        document = _document(path)
        wish = document.pop("name", None)
        kata = _with_effects(validated(document), document, rules)
    except SuiteError as error:
        raise SuiteError(f"{path.name} is not a valid kata. {error}") from error
    name = checked_name(name or str(wish or path.stem))
    reviewed = review(kata, history_of(call.profile, rules), rules)
    return offer(call, name, kata, reviewed, "imported")


def _document(path: Path) -> dict[str, Any]:
    if path.stat().st_size > 2 * MOST_CHARACTERS:
        raise SuiteError(f"It is longer than {MOST_CHARACTERS:,} characters.")
    try:
        document = from_untrusted_yaml(path.read_bytes(), "1.2")
    except ValueError as error:
        raise SuiteError(str(error)) from error
    if not isinstance(document, dict) or "kata" not in document:
        raise SuiteError(f"It must have the line `kata: {_FORMAT}`.")
    if str(document.pop("kata")) != str(_FORMAT):
        raise SuiteError("It was written by a newer Hermes Suite. Update the plugin.")
    return {key: value for key, value in document.items() if value is not None}


def _with_effects(kata: Kata, document: dict[str, Any], rules: Rules) -> Kata:
    """A file written by hand may leave them out."""
    steps = [
        step if "effect" in written else replace(step, effect=effect_of(step, rules).effect)
        for step, written in zip(kata.steps, document["steps"], strict=True)
    ]
    return replace(kata, steps=steps)
