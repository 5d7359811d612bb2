"""The places in a dialogue where the user corrects, states a preference or makes a choice."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from ....core.text import truncate
from ....host.history.tool_calls import PastCall
from ....host.history.user_messages import Exchange, was_denied
from ....host.shell.words import simple_commands
from ....similarity.words import words
from . import generality, remarks, rivals, rules, wording
from .choices import options_in, pick_in, placed_as_options
from .sentences import LONGEST, scrubbed, sentences
from .sides import Sides, sides

Kind = Literal["preference", "correction", "denial", "choice"]
Ran = dict[str, tuple[str, PastCall]]
"""Each program of a turn, with its command."""
ENOUGH, ONCE, CHOICE = 2.0, 1.0, 0.7
"""Weights. A habit is proposed once they add up to `ENOUGH`."""
CHOSEN = ("Prefer ", "Given the choice")
"""How the statement of a choice opens."""

_LONGEST_CORRECTION, _LONGEST_AFTER_A_QUESTION = 45, 12
_STARK = re.compile(r"\b(?:not|never|don't|why|instead|rather than|over|from|replace|swap)\b")
_STATES_A_FACT = re.compile(
    r"(?:it|this|that|the \w+|there)(?: is| was| does|'s)(?: still)?(?: not|n't)|i (?:was|did)\b"
    r"|my (?:\w+ ){1,2}(?:is|are|was) (?:from|on|at|to)\b"
)
_BAN = re.compile(
    r"(?:no|not|don't|avoid|stop|quit|(?:drop|skip|ditch|lose|cut) the|enough"
    r"|i (?:didn't|don't) want)\b"
)
# What is picked out or counted belongs to the task at hand.
_PARTICULAR = re.compile(
    r"\b(?:(?:the|this|that) (?:\w+ )?one|other|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow"
    r"|(?:not|instead of) \d+\b|worry|bother|not (?:sure|bad|quite|really$)"
    r"|don't (?:know|care|think(?! in))|understand|forget|mind"
    r"|no,? (?:idea|problem|thanks|worries|rush|luck))\b"
    r"|\bno (?:errors?|output|change|difference|response|results?)\b|\bnot found\b"
)


class Sighting(NamedTuple):
    kind: Kind
    weight: float
    quote: str
    sides: Sides
    scope: Literal["project", "everywhere", ""] = ""
    """As far as the user said."""
    request: str = ""
    """What the agent was doing."""
    command: str = ""
    """What it ran, if that is what was corrected."""
    loose: bool = False
    """Read by guesswork, so that it counts once a conversation and weakens nothing."""


def sightings(this: Exchange, before: Exchange) -> list[Sighting]:
    own = sentences(this.said)
    whole, ran = wording.plain(" ".join(own)), _ran(before)
    passing = _is_passing(whole, before)
    asked, found = _has_asked(before), []
    longest = _LONGEST_AFTER_A_QUESTION if asked else _LONGEST_CORRECTION
    corrects = not passing and len(whole.split()) <= longest
    for quote in (thoughts := list(_thoughts(own))):
        text = wording.plain(quote)
        if _is_beside(rules.without_aside(text)):
            continue
        seen = _preference(text, ran) if rules.is_rule(text, whole, asked) else None
        if seen := seen or (_correction(text, whole, ran) if corrects else None):
            found.append(seen._replace(quote=_statement(quote, seen)))
    if not (asked or any(seen.weight >= ENOUGH for seen in found)):
        found = list(_in_general(thoughts, whole, ran)) or found
    if ran and not (passing or any(seen.sides.use and seen.sides.avoid for seen in found)):
        found = _with_swap(found, " ".join(own), ran, _ran(this))
    if not (found or passing):
        return _remarked(own, before, ran) or list(_choices(own, before))
    objects = wording.OBJECTION.search(whole)
    return [
        _with_request(seen, before.said)
        if objects or seen.kind != "preference" or seen.sides.avoid in ran
        else seen
        for seen in found
    ]


def mention(this: Exchange, before: Exchange) -> Sighting | None:
    """A message that shows no habit by itself, but may bear out one that was sighted elsewhere."""
    own = sentences(this.said) if len(this.said) <= LONGEST else []
    text = wording.plain(quote := " ".join(own))
    if not text or _is_passing(text, before) or _is_beside(text):
        return None
    if _is_reply(text, before):
        seen = Sighting("correction", ONCE, quote, remarks.mentioned(text), loose=True)
        return _with_request(seen, before.said) if seen.sides.use else None
    named = not _has_asked(before) and " ".join(placed_as_options(text))
    return Sighting("choice", CHOICE, quote, Sides(named), loose=True) if named else None


def may_hold_one(message: str) -> bool:
    """Without the history, which says what a bare "no, use rg" or a one-word answer is about."""
    text = wording.plain(message[:500])
    brief = len(text.split()) <= 3 or remarks.pushes_back(text) or rivals.names_one(text)
    return bool(brief or sightings(Exchange(message, 0), Exchange("Do it", 0, [], text + ".")))


def programs_in(command: str) -> list[str]:
    every = (word for part in simple_commands(command) for word in part if word.role == "program")
    names = (word.raw.rpartition("/")[2].lower() for word in every if "=" not in word.raw)
    return [name.removesuffix(".exe").removesuffix(".cmd") for name in names]


def _statement(quote: str, seen: Sighting) -> str:
    """The user's words, made to stand alone."""
    found = seen.sides
    stated = wording.without_lead_in(re.sub(r"(?i)\b(?:can|could) you not\b", "don't", quote))
    first = stated.partition(" ")[0].rstrip(",.!")
    if first not in (found.use, found.avoid):  # a program's name keeps its case
        stated = stated[:1].upper() + stated[1:]
    unnamed = found.avoid.isalpha() and found.avoid not in words(wording.plain(quote))
    return stated + f" (Not {found.avoid}.)" * unnamed


def _ran(exchange: Exchange) -> Ran:
    return {name: pair for pair in exchange.commands for name in programs_in(pair[0])}


def _thoughts(own: Sequence[str]) -> Iterator[str]:
    """Sentences, but "Not npm. Use pnpm." is one thought."""
    rest = [s for s in own if not wording.is_question(wording.plain(s)) or _reproaches(s, own)]
    while rest:
        first = rest.pop(0)
        if rest and _completes(wording.plain(first), wording.plain(rest[0])):
            first = f"{first.rstrip('.')}{'.' * (first[-1] not in '!:?')} {rest.pop(0)}"
        yield first


def _reproaches(question: str, own: Sequence[str]) -> bool:
    """Whether it is "Why did you use X?" with the right thing after it."""
    after = own[own.index(question) + 1 :]
    asks = wording.REPROACH.match(wording.without_lead_in(wording.plain(question)))
    return bool(asks and after and sides(wording.plain(after[0])).named)


def _completes(first: str, second: str) -> bool:
    if re.fullmatch(r"(?:ever|never)\W*", second) or rules.extends(first, second):
        return True
    if len(second.split()) <= 5 and wording.LASTING.search(second) and not sides(second).named:
        return not wording.LASTING.search(first) and len(sides(second).use.split()) <= 1
    if rules.ABSOLUTE.match(second) and second.startswith("always"):  # a rule of its own
        return False
    one, other = (sides(wording.without_lead_in(text)) for text in (first, second))
    if one.avoid and not one.use and not other.avoid:
        remedy = other.named or "instead" in second or wording.LASTING.search(second)
        return bool(remedy or (other.use and len(second.split()) == 1))
    refuses = other.avoid and not other.use and len(other.avoid.split()) <= 2
    return bool(refuses and not one.avoid and (one.named or 0 < len(one.use.split()) <= 1))


def _in_general(thoughts: Sequence[str], whole: str, ran: Ran) -> Iterator[Sighting]:
    for quote in generality.thoughts(thoughts):
        text = wording.plain(quote)
        lasts = generality.is_general(text) and not rules.is_bounded(text, whole)
        if lasts and not _is_beside(rules.without_aside(text)) and (seen := _preference(text, ran)):
            yield seen._replace(quote=_statement(quote, seen))


def _preference(text: str, programs: Collection[str]) -> Sighting | None:
    found = sides(rules.without_preamble(wording.without_lead_in(text)), programs)
    if not (found.use or found.avoid):
        return None
    local = wording.IN_PROJECT.search(text) and not wording.EVERYWHERE.search(text)
    return Sighting("preference", ENOUGH, "", found, "project" if local else "everywhere")


def _is_narrowed(text: str) -> bool:
    return bool(wording.NARROWED.search(text)) and not re.search("not (?:just|only) ", text)


def _is_passing(whole: str, before: Exchange) -> bool:
    """Whether the message makes an exception, or finds a way around a failure."""
    errors = [call.result for call in before.calls if call.failed and not was_denied(call)]
    rebukes = wording.SAID_BEFORE.search(whole) or re.search(r"^no\b|, not |don't use", whole)
    return bool(
        wording.EXCEPTION.search(whole)
        or wording.TROUBLE.search(whole)
        or (any(map(wording.PASSING_ERROR.search, errors)) and not rebukes)
        or (errors and re.search(r"\btry\b", whole))
    )


def _correction(text: str, whole: str, ran: Ran) -> Sighting | None:
    text, objects = wording.without_lead_in(text), wording.OBJECTION.search(whole)
    found = sides(text, ran)
    denied = [name for name, (_, call) in ran.items() if was_denied(call)]
    if denied and found.named and not found.avoid:
        found = found._replace(avoid=denied[-1])
    contrast = found.use and found.avoid and (objects or _STARK.search(text))
    ban = found.avoid and _BAN.match(text)
    asks = objects and found.named and re.search(r"\b(?:use|used|stick|switch)\b", text)
    reports = _STATES_A_FACT.match(text) or (remarks.negotiates(whole) and found.avoid not in ran)
    if not (contrast or ban or asks) or reports or _PARTICULAR.search(text):
        return None
    return _weighed(found, ran, bool(wording.SAID_BEFORE.search(whole)))


def _weighed(found: Sides, ran: Ran, said_before: bool = False) -> Sighting:
    command, call = ran.get(found.avoid, ("", None))
    denied = call and was_denied(call)
    # Nobody swaps a program that works for another by the way: it is how they want it done.
    swap = call and found.named and (denied or not call.failed)
    weight = ENOUGH if swap or said_before else ONCE
    kind: Kind = "denial" if denied else "correction"
    return Sighting(kind, weight, "", found, command=truncate(scrubbed(command), 200))


def _with_swap(found: list[Sighting], said: str, ran: Ran, now: Ran) -> list[Sighting]:
    """However it was worded: the user named a program, and the agent did the same job with it."""
    text = wording.plain(said)
    named = set(re.findall(r"\w[\w.+-]*\w", text))
    named_for = named - {sides(clause, now).avoid for clause in re.split(r"[.?!] ", text)}
    for new, old in product(
        sorted(named_for & now.keys() - ran.keys()), sorted(ran.keys() - now.keys())
    ):
        before, after = (set(commands[0].split()[1:]) for commands in (ran[old], now[new]))
        objects = wording.OBJECTION.search(text)
        meant = objects or old in named or re.search(r"\b(?:use|switch to|only)\b", text)
        same_job = before & after or (old in named and len(ran) == 1)
        if meant and same_job and len(said) <= LONGEST and not wording.NARROWED.search(text):
            swap = _weighed(Sides(new, old, named=True), ran)
            weight = swap.weight if objects or old in named else ONCE
            swap = swap._replace(quote=f"Use {new}, not {old}.", weight=weight)
            about = [seen for seen in found if {new, old} & set(seen.sides[:2])]
            stated = [
                seen._replace(sides=swap.sides) for seen in about if seen.kind == "preference"
            ]
            return [seen for seen in found if seen not in about] + (stated[:1] or [swap])
    return found


def _is_beside(text: str) -> bool:
    return bool(wording.NOT_THEIRS.search(wording.without_lead_in(text))) or _is_narrowed(text)


def _is_reply(text: str, before: Exchange) -> bool:
    return bool(before.said) and not _has_asked(before) and remarks.is_reply(text)


def _has_asked(before: Exchange) -> bool:
    """The answer to a question is about the task, unless it plainly says otherwise."""
    return bool(wording.ASKS_BACK.search(before.answer[-300:].lower()))


def _remarked(own: Sequence[str], before: Exchange, ran: Ran) -> list[Sighting]:
    text = wording.plain(said := " ".join(own))
    if not _is_reply(text, before) or _is_beside(text) or _PARTICULAR.search(text):
        return []
    if not wording.is_question(text) and (rival := rivals.rival_in(text, ran)):
        seen = _weighed(rival, ran)._replace(quote=f"{_as_an_order(rival)}.")
        return [_with_request(seen._replace(weight=ONCE), before.said)]
    manner = remarks.manner_in(text)
    found = Sides(manner) if manner else remarks.remark_in(text, "" if ran else before.answer)
    if not (found.use or found.avoid):
        return []
    seen = _weighed(found, ran, bool(wording.SAID_BEFORE.search(text)))
    quote = f"{f'Give {manner}' if manner else _as_an_order(found)}: “{said}”"
    firm = seen.command or remarks.is_firm(found, text, before.answer)
    weight = seen.weight if manner else ONCE if firm else CHOICE
    return [_with_request(seen._replace(quote=quote, weight=weight, loose=True), before.said)]


def _as_an_order(found: Sides) -> str:
    if found.use and found.avoid:
        return f"Use {found.use}, not {found.avoid}"
    return f"Use {found.use}" if found.use else f"Avoid {found.avoid}"


def _choices(own: Sequence[str], before: Exchange) -> Iterator[Sighting]:
    if picked := pick_in(" ".join(own), before.answer):
        quote = f"Given the choice, pick {picked}."
        yield _with_request(Sighting("choice", CHOICE, quote, Sides(picked)), before.said)
    for sentence in own if len(own) <= 3 and not _has_asked(before) else ():
        for name in options_in(sentence, follows=sentence != own[0]):
            quote = f"Prefer {name} for requests such as: {truncate(' '.join(own), LONGEST)}"
            seen = Sighting("choice", CHOICE, quote, Sides(name.lower(), named=True))
            yield _with_request(seen, " ".join(own))


def _with_request(seen: Sighting, said: str) -> Sighting:
    return seen._replace(request=truncate(" ".join(sentences(said)[:2]), 200))
