"""Names that stand where a group would and that no result has, as in "Atlantis sold 250".

Nothing here can tell Britain, given the United Kingdom's figure, from France. So as a rule the
figure traces, and the footer says whose it is.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from .candidates import Candidate
from .context import Context
from .facts import Evidence
from .labels import TIME, Label
from .language import RANKS, REST, WHOLE, language_of, says, stem

_NAME = r"[A-ZÀ-Þ][^\W\d]+"
_LEADING = re.compile(
    rf"[\W\d_]*(?:(?i:and|but|while|whereas|the|in|for|at) )*[*_]*({_NAME})"
).match
_TRAILING = re.compile(rf"[*_]*(?: [a-z]+)? (?:in|for|at|from) (?:the )?[*_]*({_NAME})").match
_NO_NAMES = (
    r"i[tn]?|its|the[ymnr]?e?|their|th[ia][st]|th[eo]se|we|our|your?|s?he|his|her|an?|on|of|to|by"
    r"|at|for|with|and|but|so|or|if|as|yes|no|one|each|some|most|only|just|about|around|roughly"
    r"|nearly|over|under|here|note|also|however|meanwhile|revenue|sales|orders?|units|spend\w*"
    rf"|profit|costs?|\w+(?:ly|ing)|{WHOLE}"
)
_is_a_direction = re.compile(r"(?i)(?:north|south|east|west|central|mid|ern|[ -])+").fullmatch


def marked(found: list[Context], text: str, evidence: Evidence) -> list[Context]:
    """Several, where no group is spelled as in the data, are the groups in other words."""
    if language_of(text) not in ("", "en"):  # other languages have other capitals, and translate
        return found
    words = " ".join([*evidence.column_names, *evidence.group_counts])
    known = set(map(stem, re.findall(r"[^\W_]+", words)))
    strangers = [name * (stem(name) not in known) for name in map(_name, found)]
    if len(set(strangers) - {""}) > 1 and not any(map(_groups, found)):
        return found
    return [
        replace(c, stranger=name) if name else c for c, name in zip(found, strangers, strict=True)
    ]


def owners(candidate: Candidate, context: Context) -> set[Label]:
    """The groups whose figure this is, if the text gives it to a name that no result has."""
    fact, stranger = candidate.facts[0], context.stranger
    if not stranger or candidate.how not in ("", "share", "sum"):
        return set()
    if says(f"{RANKS}|{REST}", context.sentence):
        return set()
    # A text may well spell out a code such as DE, or write Acme for Acme Ltd.
    unnamed = {
        label
        for label in fact.labels - context.spoken
        if label.dimension not in TIME
        and re.match(r"[A-ZÀ-Þ].*[a-z]{2}", label.name)
        and stranger[:3].lower() not in label.name.lower()
        and not (stranger.isupper() and stranger[0] == label.name[0])
    }
    return {x for x in unnamed if not all(x in other.labels for other in fact.series.facts)}


def is_wrong(context: Context, owning: set[Label]) -> bool:
    """East cannot be another word for South."""
    return bool(_is_a_direction(context.stranger)) and any(_is_a_direction(x.name) for x in owning)


def _name(context: Context) -> str:
    names = () if _groups(context) else (_LEADING(context.clause), _TRAILING(context.after))
    return next((name[1] for name in names if name and not says(_NO_NAMES, name[1])), "")


def _groups(context: Context) -> Sequence[object]:
    return [label for label in context.subject if label.dimension not in TIME]
