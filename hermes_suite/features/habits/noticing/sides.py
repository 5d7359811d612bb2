"""What a sentence asks for, and what it rules out."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ....core.redaction import MARK
from ....similarity.words import is_telling
from . import wording

_MOST_WORDS = 4
_LEAVING = r"(?:switch|mov|migrat|chang)\w* (?:away )?from|replace|swap"
_SWAP = re.compile(rf"\b(?:{_LEAVING}) (\S+) (?:over )?(?:to|with|for|by) (\S+)")
_NEVER = r"\b(?:never|don't)(?: ever)?"
_BUT = r"anything (?:but|except|other than|besides)"
# Roundabout wordings, in which the nearest "not" is not the one that counts, said directly.
_DIRECTLY = [
    (re.compile(roundabout), direct)
    for roundabout, direct in (
        (rf"{_NEVER} (?:forget|fail|hesitate|neglect) to\b", "always"),
        (rf"{_NEVER} (?:stop|quit) using\b", "use"),
        (rf"{_NEVER} (\w+) {_BUT}\b", r"\1"),
        (rf"\b(?:use )?{_BUT}\b", "don't use"),
        (rf"{_NEVER} {_SWAP.pattern}", r"use \1, not \2"),
        (r"\b(?:don't|never) (?:hate|dislike|mind)\b", "like"),
        (r"\b(?:prefer|like) (\S+) less than (\S+)", r"use \2, not \1"),
        (r"\b(?:prefer|want|like|use|with)(?: \w+){0,2}? (?:no|without|zero)\b", "avoid"),
        (r"\b(?:rather|prefer)(?: that| if)? you didn't\b|\bno longer\b", "don't"),
        (r"^nothing (?:with|containing)\b", "avoid"),
        (r"^((?:talk|speak|write|answer|reply|explain)(?: \w+){0,2}) without\b", r"\1, avoid"),
        (r"\b(?:not allowed|forbidden) to\b", "never"),
        (r"^([^.]+) (?:is|are) (?:banned|forbidden|off.limits|not allowed)\b", r"avoid \1,"),
        (r"^(\w{4,})[^.,]*[.,] (?:so )?(?:leave|keep) (?:it|them) (?:out|off)\b", r"avoid \1,"),
        (r"\b(?:no|never) [^,.]+ without (?=an? )", "always with "),
        (wording.REPROACH.pattern, "don't use"),
        (r"\bthis is an? (\S+) (?:project|repo|shop|codebase)\b", r"use \1"),
    )
]
_BREAK = re.compile(
    r"[,;:!?()–—]+(?!\d)|\.(?:\s|$)|\s-+\s|\b(?:but|because|since|so)\b"
    r"|\s(?=(?:and )?(?:not|never|don't|instead of|rather than|in place of|as opposed to)\b)"
    r"(?<!\bi )(?<!\bwe )(?<!should )(?<!must )(?<!\band )"
)
_COMPARED = re.compile(r"(\b(?:prefer|rather|choose|pick|favou?r)\b.+?) (?:over|than|to(?= \S+$)) ")
_AGAINST = re.compile(
    r"\b(?:instead of|rather than|in place of|as opposed to|(?:don't|didn't|never) (?:ever )?"
    r"(?:want|like|need|ask for)|not|never|don't|shouldn't|mustn't|stop|quit|avoid|hate|dislike"
    r"|can't stand|no more|(?:drop|skip|ditch|lose|cut|enough with)(?= the\b)|^no|^without"
    r"|(?<!rather )(?<!prefer )you(?:'re| are)? (?:used|ran|keep|still))\b"
)
_CHOOSES = re.compile(
    r"\b(?:use[sd]?|using|prefer|stick (?:to|with)|go with|default to|switch (?:\w+ )?to"
    r"|(?:with|via)(?= \S+$)|(?:moved|switched) to|(?:is|we're) on"
    r"|(?:it's|it is)(?! (?:what|how|why|too|so|just|for|\w+er)\b)"
    r"|should be|i said|i meant?|i want(?:ed)?|give me|(?:convention|standard) is) "
)
_HEADING = re.compile(r"(?:for|in|on|at|as|with|about|note|do me)\b")
_CONDITION = re.compile(r"\s(?:for|in|on|when|whenever|if|to|unless|with|before|after|as|at)\s")
WORD = re.compile(r"[^\W_](?:[\w.+#@/'-]*[\w+#])?|--?\w[\w-]*")
_EMPTY = frozenset(
    """use using used run running want prefer remember told said wrong sorry stuff way time ugh nope
    important think don't it's that's i'd i'm i've isn't you're
    we're it'd i'll let's anymore sure favour favor note
    generally speaking default general everywhere straight directly""".split()  # noqa: SIM905
)


class Sides(NamedTuple):
    use: str = ""
    avoid: str = ""
    condition: str = ""
    """Such as "python", for "tabs in Python"."""
    named: bool = False
    """Whether `use` is a thing that was chosen, rather than the gist of an order."""


def sides(text: str, programs: Collection[str] = ()) -> Sides:
    """`programs` are those that were run, which tells `make` and `just` from ordinary words."""
    text = text.replace(MARK, "")
    for roundabout, direct in _DIRECTLY:
        text = roundabout.sub(direct, text)
    if swap := _SWAP.search(text):
        return Sides(swap[2].strip(".,!"), swap[1], named=True)
    text = wording.OCCASION.sub(",", wording.LASTING.sub(_unless_it_tells, text))
    clauses = [c.strip() for c in _BREAK.split(_COMPARED.sub(r"\1, not ", text)) if c.strip()]
    wanted, avoid, condition, at = list[tuple[int, str]](), "", "", 0
    for number, clause in enumerate(clauses):
        if not (against := _AGAINST.search(clause)):
            wanted.append((number, clause))
        elif not avoid:
            rest = clause[against.end() :]
            avoid, condition = _chosen(rest, programs) or (gist(rest, programs), "")
            at = number
    wanted.sort(key=lambda pair: abs(pair[0] - at + 0.1))  # the nearest, and else the one before
    for _, clause in wanted:
        if chosen := _chosen(clause, programs):
            return Sides(chosen[0], _head(avoid, chosen[0]), chosen[1] or condition, named=True)
    if not avoid:  # not from a heading such as "for my projects", which other habits may share
        told = [clause for _, clause in wanted if gist(clause, programs)]
        order = next((c for c in told if wording.is_order(c) and not _HEADING.match(c)), None)
        return Sides(gist(order or " ".join(told), programs))
    for _, clause in wanted:
        if gist(clause, programs) and _mirrors(clause, clauses[at]):
            use = " ".join(_kept(clause, programs)[-len(avoid.split()) :])
            return Sides(use, avoid, condition, named=True)
    return Sides("", avoid, condition)


def _unless_it_tells(marker: re.Match[str]) -> str:
    """ "Default to" leads to the thing chosen, and "for all" to its condition."""
    return marker[0] if marker[0] == "default to" or marker["loose"] else ","


def _chosen(clause: str, programs: Collection[str]) -> tuple[str, str] | None:
    """The thing after a word such as "use", and the condition after that."""
    if not (verbs := list(_CHOOSES.finditer(clause))):
        return None
    thing, *condition = _CONDITION.split(clause[verbs[-1].end() :], maxsplit=1)
    lone = re.fullmatch(r"(make|just|go)(?: instead| here| please)*", thing)
    found = lone[1] if lone else gist(thing, programs)
    general = not condition or wording.IN_PROJECT.search(clause)
    return (found, "" if general else gist(condition[0])) if found else None


def _mirrors(wanted: str, refused: str) -> bool:
    """As in "X, not Y" and "don't Y, X", and unlike a reason that is given beside a ban."""
    contrast = re.match(r"(?:and )?(?:not|never|instead of|rather than|in place|as opp)", refused)
    short = len(re.sub(r"^(?:we|i|in) | please| instead", "", wanted).split()) == 1
    return short or bool(contrast and (len(refused.split()) <= 5 or "never" not in refused))


def _head(avoid: str, use: str) -> str:
    """Without the words that both sides share, as in "single quotes, not double quotes"."""
    return " ".join(word for word in avoid.split() if word not in use.split()) or avoid


def _kept(text: str, programs: Collection[str]) -> list[str]:
    found = WORD.findall(wording.IN_PROJECT.sub("", text) if "here" not in text else text)
    return [w for w in found if w in programs or (is_telling(w) and w not in _EMPTY)]


def gist(text: str, programs: Collection[str] = ()) -> str:
    return " ".join(_kept(text, programs)[:_MOST_WORDS])
