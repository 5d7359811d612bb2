"""A reply that only names another program for the job: "pnpm, please"."""

import re
from collections.abc import Collection

from . import wording
from .sides import Sides, sides

_RIVALS = [
    frozenset(family.split())
    for family in (
        "npm pnpm yarn bun",
        "pip pip3 uv poetry pipenv pdm conda mamba",
        "docker podman nerdctl",
        "grep rg ripgrep",
        "curl wget httpie",
        "terraform tofu opentofu",
        "jest vitest mocha",
        "black ruff flake8 pylint",
        "mvn gradle",
    )
]
_ASKED_FOR = re.compile(
    r"(?:^(?=\S+(?: \w+)?$)(?!\S+ \w+s$)|\b(?:use|using|with|for|like|want|on|be|it's|is an?) )"
    r"(?=(\w[\w.-]*\w))"
)
_MANAGES = re.compile(r"(?:install|uninstall|remove|update|compare)\b")


def names_one(text: str) -> bool:
    """Before it is known what ran."""
    return any(family & _named(text) for family in _RIVALS)


def rival_in(text: str, ran: Collection[str]) -> Sides | None:
    named = set() if _MANAGES.match(text) else _named(text) - set(sides(text, ran).avoid.split())
    for family in _RIVALS:
        match [*(family & named).difference(ran)], [*family.intersection(ran)]:
            case [new], [old]:
                return Sides(new, old, named=True)
    return None


def _named(text: str) -> set[str]:
    bare = re.sub(r"(?:,? (?:please|instead))*\W*$", "", wording.without_lead_in(text))
    return set(_ASKED_FOR.findall(bare))
