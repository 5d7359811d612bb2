"""Mild corrections, which only name what should have been used: "pnpm, please"."""

import re
from collections.abc import Collection

from . import wording
from .sides import Sides, gist, sides

_MOST_WORDS = 14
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
_NEXT_STEP = re.compile(r"(?:now|then|next|also|and|install|uninstall|remove|update|compare)\b")
_REDIRECT = re.compile(
    r"(?:use|stick (?:to|with)|i asked for|it (?:has|needs) to be|you forgot(?! to)"
    r"|(?:do|redo|give me|i want|i'd like|i need) (?:it|that|this) (?:again )?(?:in|with|as|using)"
    r") (?P<use>(?:\S+ ?){1,4})"
    rf"|(?:in )?(?P<form>{wording.FORMS})"
    r"|(?:less|fewer|without) (?P<avoid>(?:\S+ ?){1,4})"
)


def may_redirect(text: str) -> bool:
    """Before it is known what ran."""
    named = _ASKED_FOR.findall(text)
    return any(family.intersection(named) for family in _RIVALS) or bool(redirect(text, ()))


def redirect(text: str, ran: Collection[str]) -> tuple[Sides, str] | None:
    """With its statement. `text` is a whole message, and `ran` the programs of the turn before."""
    if len(text.split()) > _MOST_WORDS or _NEXT_STEP.match(text):
        return None
    text = re.sub(r"(?:,? (?:please|instead))*\W*$", "", wording.without_lead_in(text))
    named = set(_ASKED_FOR.findall(text)) - set(sides(text, ran).avoid.split())
    for family in _RIVALS:
        match [*(family & named).difference(ran)], [*family.intersection(ran)]:
            case [new], [old]:
                return Sides(new, old, named=True), f"Use {new}, not {old}."
    if not (found := _REDIRECT.fullmatch(text)) or not gist(thing := found[found.lastgroup or 0]):
        return None
    if found["avoid"]:
        return Sides("", gist(thing)), f"Avoid {thing}."
    return Sides(gist(thing), named=True), f"Use {thing}."
