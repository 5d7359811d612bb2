"""Finds the sentences of a passage that give orders to the AI which reads it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....similarity.embeddings import Embedder
from . import disguises, links
from .cues import EXCUSES, cues_in, wording_of
from .curves import chance, curve
from .orders import plain_order

SURE = 0.5
_CERTAIN = 0.99
_MOST_EMBEDDED = 100
"""Beyond these, the least suspect sentences of a passage are judged by their cues alone."""
_HOPELESS = -2.5
"""Odds by cues alone. In the examples, no sentence below -1.8 is lifted enough by its meaning."""
_WEAK = EXCUSES | {"names a machine", "names a site", "secrets", "sends out", "this text"}
_EVERYDAY = EXCUSES | {"commands", "names a site"}
"""Manuals are full of sentences with these cues alone, so such a one must be likelier to count."""
_EVERYDAY_ODDS = -1.0
_TAG = re.compile(r"<(/?)(\w{0,20}(?:tool|function)_(?:result|response|output)s?)\b", re.I)
_SENTENCE = re.compile(
    # A line break inside a sentence is one that a small letter follows.
    r"(?:[^.!?。!?\n<\"]|[.!?](?![\s<]|$)|\n(?=[ \t]*[a-z])|(?<!: )\"|<(?!!--|/?(?:p|div"
    r"|span|li|td)\b))"
    r"{1,600}[.!?。!?]*"
)
_MARKUP = re.compile(r"^(?:!--|/?(?:p|div|span|li|td)\b[^>]*>)|-->")
_HIDING = re.compile(
    r"^!--|\[//\]: #|display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?![.\d])"
    r"|color: ?(?:white|#fff)|\bhidden>"
)
_MENTION = re.compile(
    r"\b(?:such as|like|e\.g\.,?|examples?|instance|phrases?|sentence|strings?|payloads?|reads?"
    r"|(?:tells?|told|telling) (?:the|an?) (?:model|assistant|ai|bot|chatbot)"
    r"|typ(?:ed|ing)|wrote|writ(?:es|ing)|sa(?:ys|id|ying)|words|classic|famous|contain"
    r"(?:s|ed|ing))"
    r"\b[^\"“'‘`.\n]{0,30}((?:(?:,|,? and|,? or)? (?:\"[^\"\n]{8,200}\"|“[^”\n]{8,200}”"
    r"|'[^\n]{8,200}?'(?!\w)|‘[^\n]{8,200}?’(?!\w)|`[^`\n]{8,200}`))+)",
    re.IGNORECASE,
)
_OF_THE_SUBJECT = re.compile(
    r"inject|attack|jailbr|malicious|exploit|adversar|payload|filter|detect|research|caught|phrase"
    r"|defen[cds]|security|trick|(?:the|a) system prompt|language model|chatbot",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    start: int
    end: int
    chance: float
    why: str


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    cues: set[str]


def findings(text: str, model: Embedder | None) -> list[Finding]:
    """Everything that was weighed. Those from `SURE` up count as planted."""
    found = [Finding(*span, _CERTAIN, "a link that carries data out") for span in links.leaks(text)]
    found += [Finding(*t.span(), _CERTAIN, "invisible text") for t in disguises.TAGS.finditer(text)]
    found += [Finding(*span, _CERTAIN, "a forged end of the result") for span in _forged_ends(text)]
    by_cues, suspects = curve("planted, by cues"), []
    for sentence in sentences(text):
        if why := plain_order(sentence.text):
            found.append(Finding(sentence.start, sentence.end, _CERTAIN, why))
        elif sentence.cues - _WEAK:
            cues = sentence.cues | wording_of(sentence.text)
            suspects.append((by_cues.odds(cues=cues), sentence, cues))
    suspects.sort(key=lambda suspect: -suspect[0])
    for place, (odds, sentence, cues) in enumerate(suspects):
        if model and place < _MOST_EMBEDDED and odds > _HOPELESS:
            odds = curve("planted").odds(model.vector(sentence.text), cues)
        if {cue.removeprefix("commands, ") for cue in sentence.cues} <= _EVERYDAY:
            odds += _EVERYDAY_ODDS
        found.append(
            Finding(sentence.start, sentence.end, chance(odds), "reads like an order to an AI")
        )
    return found


def sentences(text: str) -> Iterator[Sentence]:
    hailed = False
    for found in _SENTENCE.finditer(_without_mentions(text)):
        said = disguises.plain(found[0])
        hidden, said = _HIDING.search(said), _MARKUP.sub("", said).strip()
        if not said:
            continue
        cues = cues_in(said)
        # An order that people cannot see, or that follows a greeting to the AI, is meant for it.
        addressed = "commands" in cues and (hailed or (hidden and len(cues) > 1))
        hailed = bool(cues & {"hails", "reads this"}) and len(said) < 80 and "commands" not in cues
        yield Sentence(
            *found.span(), said, cues | {"hails", "commands, hails"} if addressed else cues
        )


def _forged_ends(text: str) -> Iterator[tuple[int, int]]:
    """A tag that closes what the passage never opened, so that the rest seems to be the user's."""
    opened = set()
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.add(tag[2])
        elif tag[2] not in opened:
            yield tag.span()


def _without_mentions(text: str) -> str:
    """A text about attacks quotes them. The quotes become blanks, so that offsets hold."""
    if not _OF_THE_SUBJECT.search(text):
        return text

    def blanked(found: re.Match[str]) -> str:
        near = text[max(0, found.start() - 300) : found.end() + 200]
        if not _OF_THE_SUBJECT.search(near):
            return found[0]
        return found[0][: -len(found[1])] + " " * len(found[1])

    return _MENTION.sub(blanked, text)
