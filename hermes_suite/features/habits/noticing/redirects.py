"""Mild corrections, which only name what should have been used: "pnpm, please"."""

import re
from collections.abc import Collection

from ....similarity.words import terms
from . import wording
from .choices import OPTIONS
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
_NEXT_STEP = re.compile(
    r"(?:now|then|next|also|and|install|uninstall|remove(?! all| th)|update|compare)\b"
)
_THING = r"(?:\S+ ){0,3}\S+"
_CLAUSE = re.compile(r"[,;:!?.]+(?:\s|$)|\s[-–—]\s")
_WANTED = re.compile(
    r"(?:use|stick (?:to|with)|go with|i (?:asked for|meant|said|wanted)|you forgot(?! to)"
    r"|(?:(?:it|that) )?(?:has to|needs to|should) be"
    r"|(?:do|redo|give me|i want|i'd like|i need) (?:it|that|this) (?:again )?(?:in|with|as|using)"
    rf") (?P<thing>{_THING})"
    rf"|(?:in |as an? )?(?P<form>(?:british |american )?(?:{wording.FORMS}|{OPTIONS}|spelling)"
    r"(?: time| units| format| clock)?)"
)
_UNWANTED = re.compile(
    r"(?:less|fewer|(?:do (?:it|that) )?without|leave (?:out|off)|again with|easy on"
    r"|i (?:don't|can't) (?:eat|drink|do|like|think in|work in)|what's with"
    rf") ({_THING})|leave ({_THING}) (?:out|off)|you(?:'ve)? (?:did|used|put"
    rf"|added) ({_THING}) again"
)
# These are also plain tasks, so they correct only what the agent has just written.
_TAKEN_BACK = re.compile(
    rf"(?:remove|get rid of|take out) ({_THING})|take ({_THING}) out|(\w+s) again"
)
_CHANGED = re.compile(rf"(?:change|switch|convert) ({_THING}) to ({_THING})")


def may_redirect(text: str) -> bool:
    """Before it is known what ran."""
    named = _ASKED_FOR.findall(text)
    return any(family.intersection(named) for family in _RIVALS) or bool(redirect(text, (), text))


def redirect(text: str, ran: Collection[str], answer: str) -> tuple[Sides, str] | None:
    """With its statement. `text` is a whole message, and the others are of the turn before."""
    if len(text.split()) > _MOST_WORDS or _NEXT_STEP.match(text):
        return None
    said = wording.without_lead_in(text)
    text = re.sub(r"(?:,? (?:please|instead))*\W*$", "", said)
    named = set(_ASKED_FOR.findall(text)) - set(sides(text, ran).avoid.split())
    for family in _RIVALS:
        match [*(family & named).difference(ran)], [*family.intersection(ran)]:
            case [new], [old]:
                return Sides(new, old, named=True), f"Use {new}, not {old}."
    use, avoid = _things(said, "" if ran else answer)
    if not (found := Sides(gist(use), gist(avoid), named=bool(use))).use:
        return (found, f"Avoid {avoid}.") if found.avoid else None
    return found, f"Use {use}, not {avoid}." if found.avoid else f"Use {use}."


def _things(text: str, answer: str) -> tuple[str, str]:
    """What is wanted and what is not, from whichever clauses say so."""
    use = avoid = bare = ""
    for whole in map(wording.without_lead_in, _CLAUSE.split(text)):
        clause = re.sub(r"(?: please| instead)+$", "", whole)
        if found := _WANTED.fullmatch(clause):
            use = use or _thing(found)
        elif found := _UNWANTED.fullmatch(clause) or _taken_back(clause, answer):
            avoid = avoid or _thing(found)
        elif (found := _CHANGED.fullmatch(clause)) and _wrote(answer, found[1]):
            avoid, use = found.groups()
        elif clause != whole and len(clause.split()) <= 2:
            bare = clause
    if avoid:  # beside what was wrong, "const please" says what is right
        use = use or bare
    return use, re.sub(r"^(?:all )?(?:the|those|these) ", "", avoid)


def _taken_back(clause: str, answer: str) -> re.Match[str] | None:
    found = _TAKEN_BACK.fullmatch(clause)
    return found if found and _wrote(answer, _thing(found)) else None


def _thing(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _wrote(answer: str, thing: str) -> bool:
    named = set(terms(thing))
    return bool(named) and named <= set(terms(f"{answer[-4000:]} emoji emojis"))
