"""Whether a thought is meant in general, by signs of which none would be enough alone.

It reads what rules.py has no pattern for. `python -m bench.habit_fitting` fits the weights.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from . import wording

WEIGHTS_FILE = Path(__file__).with_name("generality.json")
_WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
_PLURAL = (
    r"(?!(?:always|thanks|yes|does|has|was|its|needs|gets|goes|seems|looks|works|means|sounds"
    r"|perhaps|sometimes|\w+days)\b)[a-z-]{2,}[^\Wsui]s\b"
)
_OFTEN = r"(?:always|never|ever|only|usually|generally|normally|typically|mostly|tend to)"
_ANY = r"(?:any|every|all|each|whatever|whichever)"
_GENERAL = {
    "always": r"(?<!n't )always|never|ever",
    "without exception": r"forever|permanent\w*|without fail|no matter|regardless|consistently"
    r"|whatever the|whichever|non-negotiable|routinely|automatically|all the time",
    "onward": r"(?:from|starting|as of|after) (?:now|today|here|this point)|future|forwards?"
    r"|(?:later|other|subsequent) (?:chats|sessions|conversations|times?)|for later|next time"
    rf"|(?:and|or) {_ANY} (?:the )?(?:one|other|time)s?|these days|nowadays",
    "a norm": r"rules?|norm|policy|standard|default|conventions?|habit|standing|in general"
    r"|house style|around here|matter of|preferences?|how (?:it's done|i|we)",
    "made a norm": r"(?:make|treat|consider|as|that's|it's)\b[^,.]{0,24}\b(?:the|your|an?|my"
    r"|our) "
    r"(?!good|great|bad)(?:\w+ )?(?:rule|norm|default|habit|standard|standing|matter of"
    r"|policy)",
    "any": rf"{_ANY}(?:thing)?",
    "in any": rf"(?:in|for|on|of|with|across|before|after|prior to) {_ANY}(?:thing)?(?! the\b)",
    "in everything": r"(?:in|for|on|of|with) (?:every|any)thing|everywhere",
    "any that you make": rf"{_ANY}(?:thing| [^,.]{{1,24}}?) you (?!\w+ed\b|find|can|made|did"
    r"|know|think|have|need|want|like)\w+",
    "an occasion": rf"whenever \w+|{_ANY} ?time (?:you|i|we)|where(?:ver)? (?:you can|possible)"
    r"|unless|(?:before|after|when) (?:you (?!finish|start|are|get|have)\w+|\w+ing)|if (?:you"
    r"|i) (?:ever|don't say)",
    "your answers": rf"(?:your|{_ANY}) (?:\w+ )?(?:answers?|repl(?:y|ies)|responses?|writing)"
    r"|(?:answer|talk to|speak to|address) me",
    "to be kept": r"remember(?:ing)?(?! to| that \w+ (?:we|i)\b)|(?:that|this|it) in mind"
    r"|(?:save|note) this|for the record|assume|just so you know|fyi",
    "a taste": r"(?:i|we)(?:'d)?(?: \w+ly| much| always)? (?:prefer|favou?r|hate|love|rather"
    r"|go by)"
    r"|believer|of choice|go-to|my (?:style|way)|fan of|i'm an? [\w -]{1,16} person|suits? me"
    r"|(?:best|easier|better) for me",
    "a custom": rf"(?:i|we) {_OFTEN}|(?:i|we) (?:use|write|do|follow|keep|work|take|run)",
    "a ban": r"banned|forbidden|off.limits|not allowed|a no-no|must(?:n't| not)",
}
"""Signs of more than the task at hand."""
_OTHERS = {
    "a duty": r"should|must|needs?|ha(?:s|ve) to|(?:gets?|go(?:es)?) (?:\w+ed|in|out|to|under)",
    "for me": r"for me|on my behalf|with me",
    "the same way": r"that way|the same|like (?:that|this)|stick (?:to|with)|too\W*$",
    "a kind": rf"(?:^|(?<=[,.:] )|(?:in|for|on|with|about|use|no|put|write|so) )(?:\w+ )?"
    rf"(?<!the )(?<!these )(?<!those )(?<!my )(?<!\d ){_PLURAL}",
    "all of mine": rf"(?:my|our|your) (?:\w+ )?{_PLURAL}",
    "a product": wording.PRODUCTS,
    "so": r"so(?! (?:much|far|many|that|i)\b)",
    "the thing": r"the (?!same|time|future|default|norm|record|top|end|morning)\w+",
    "this thing": r"(?:this|these|those) (?!point|repo|project|team)\w+",
    "it": r"(?:\w+ ){1,3}it(?= unless|,|\W*$)|that (?!you|the|as|a\b|way|in mind|for|goes|i\b"
    r"|we\b)\w+[^s\W]",
    "a thing": r"^\w+ (?:me )?(?:an?|some)|i(?:'d like| need| want| prefer) (?:an?|to)",
    "the past": r"(?:i|we|you|it|he|she|they)(?:'ve| have| just)?(?: n?ever"
    r"| always)? (?:\w+ed|had|got|saw"
    r"|seen|made|been|did)|was|were|ago|yesterday",
    "a plan": r"(?:i|we)(?:'ll| will)|(?:old|last) \w+|i'm (?:on|at|\w+ing|free)",
    "a mishap": r"errors?|fail(?:s|ed|ing)|bugs?|happens|hangs|crash\w*|wrong|can't \w+|why"
    rf"|(?:i {_OFTEN} (?:forget|get)|{_OFTEN} (?!gets|goes|needs)\w+[^su]s)|users?",
    "a chore": r"^(?:delete|remove|fix|find|list|show|print|rename|check|search|book|cancel"
    r"|undo"
    r"|update|move|set|replace|run|give me|convert|send|tell|explain|summari[sz]e|order"
    r"|change|add|make|let me)",
    "a chore on it": r"(?:cancel|delete|fix|book|send|move|push|restart|close) (?:it|this)"
    r"|some|might",
    "a number": r"\w*\d{3}\w*|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow",
    "others": r"he|she|his|her|they|their|people",
    "courtesy": r"thanks?|appreciate|sorry|apologi[sz]e for|understand|yes|hi|hello|help"
    r"|let me know",
}
_WHOLE = r"(?<![\w'])(?:{})(?![\w'])"
_SIGNS = {name: re.compile(_WHOLE.format(sign)) for name, sign in (_GENERAL | _OTHERS).items()}
_ANY_SIGN = re.compile(_WHOLE.format("|".join(_GENERAL.values())))
_REFERS_BACK = re.compile(
    r"(?:[\w'-]+,? ){0,3}(?:it|that|them|this)\b|.*\b(?:that way|the same|too)\W*$"
    r"|(?:\S+ ){0,2}\S+$|i mean"
)


def signs(text: str) -> set[str]:
    text = wording.without_lead_in(text)
    found = {name for name, sign in _SIGNS.items() if sign.search(text)}
    general = len(found & _GENERAL.keys())
    others = {
        "base": True,
        "two signs": general > 1,
        "no sign": not general,
        "a marker": any(not marker["loose"] for marker in wording.LASTING.finditer(text)),
        "an order": any(map(wording.is_order, re.split(r"[.,:;] |\bso ", text))),
        "a question": wording.is_question(text),
        "long": len(text.split()) > 24,
    }
    return found | {name for name, shows in others.items() if shows}


def is_general(text: str) -> bool:
    if not (_ANY_SIGN.search(text) or wording.LASTING.search(text)):  # most thoughts end here
        return False
    return sum(_WEIGHTS.get(name, 0) for name in signs(text)) > 0


def thoughts(own: Iterable[str]) -> list[str]:
    """Sentences, each with those after it that lean on it."""
    found: list[str] = []
    for sentence in own:
        if found and _REFERS_BACK.match(wording.without_lead_in(wording.plain(sentence))[:200]):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found
