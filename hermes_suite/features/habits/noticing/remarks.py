"""A short reply that steers the answer before it, and the thing that it steers to or from.

One remark proves little, so this reads loosely: only the same thing coming up again makes a habit.
"""

import re
from collections.abc import Iterator

from ....similarity.words import terms
from . import wording
from .sides import Sides
from .things import OPTIONS, thing_in

_MOST_WORDS = 20
_CLAUSE = re.compile(r"[,;:!.]+(?:\s|$)|(?<=\?)\s|\s[-–—]\s|\b(?:but|because|so|and just)\b")
_NEXT_STEP = re.compile(r"(?:(?:ok\w*|good|great|thanks)\W+)*(?:now|then|next|also|and)\b")
_NEGOTIATES = re.compile(
    r"\b(?:i'll|let's go|i (?:\w+ )?(?:apologi[sz]e|appreciate|understand)|hoping|possib\w+"
    r"|help (?:me|with)|proceed|is there)\b"
)
# These tell how things stand, or ask about them.
_REPORT = re.compile(
    r"(?:it|that|this|there|nothing|he|she|they|my|if)\b"
    r"(?!.*\b(?:should|ought|needs?|has to|too|wrong|again|missing)\b)"
    r"|(?:still|same (?:error|thing|problem)|i (?:get|got|see|am|was|have|had|did)|i'm)\b"
    r"(?!.*\b(?:allergic|fan|sick|tired|too)\b)"
    r"|(?:how|which|who|when|is|are|does|did|should i|what(?!'s with| did i))\b"
    r"|.*\b(?:(?:does|is|did|was|are|wo|has)n't|(?:is|are|does|did|was|still) not)\b"
    r"(?! (?:needed|necessary|ask|want|need))"
    r"|.*\b(?:i (?:don't|can't|cannot) (?:have|know|see|remember|find|understand|think(?! in)))\b"
)
_UNWANTED = re.compile(
    r"\b(?:(?:leave|cut|keep) (?P<out>.+?) (?:out|off)\b"
    r"|(?:no(?! use)|not|don't|didn't|can't|never|without|less|fewer|stop|quit|avoid|hate|dislike"
    r"|too (?:many|much)|enough|instead of|rather than|(?:leave|take|cut|lay) (?:out|off)"
    r"|lose|ditch|skip|spare me|(?:easy|back|down) on|tone down|what's with|again with"
    r"|allergic to|sick of"
    r"|why (?:all|so|the|(?:are|is) there|(?:are|did|do) you)|you(?:'ve|'re)? (?:keep|still)"
    r"|you(?:'ve)? (?:did|used|put|added|wrote)) (?P<after>.+)"
    r"|(?P<before>.+) (?:is|are) (?:so |really )?(?:annoying|unnecessary|distracting|useless"
    r"|not (?:needed|necessary)|banned))"
)
# These are also plain tasks, so they correct only what the agent has just written.
_TAKEN_BACK = re.compile(
    r"\b(?:remove|delete|drop|cut|strip|kill|get rid of) (?P<after>.+)|take (?P<out>.+) (?:out|off)"
    r"|^(?P<before>\S+(?: \S+)?) again"
)
_CHANGED = re.compile(r"^(?:change|switch|convert|turn) (.+) (?:in)?to (.+)")
_WANTED = re.compile(
    r"\b(?:(?<!\bi )(?<!\bwe )(?:should|needs?(?: to)?|must|(?:has|have|supposed|ought) to)"
    r" (?:be|have|go|come)?|i(?:'d)? (?:asked for|meant|said|wanted|prefer|rather)"
    r"|you (?:forgot|missed|left (?:out|off))|missing"
    r"|(?:that|it) be|(?:redo|rewrite) (?:with|in|as|using)"
    r"|(?:we|i) (?:say|write|spell|call|go by)|use|stick (?:to|with)|go with"
    r"|(?:make|keep) (?:it|that|them)|(?:be|bit|little|^) ?more"
    r"|(?:(?:it|that|this|them|those)(?: \w+)?|^) ?(?:in|into|as|using)"
    r"|(?:do|redo|rewrite|write) (?:it|that|this)(?: again)? with"
    r"|(?:with|where(?:'s| is| are)) the(?= \w+s\b))\b(?P<after>.+)"
    rf"|^(?P<form>(?:british |american )?(?:{wording.FORMS})\b.{{0,12}})$"
    r"|^(?:put |lead with |start with )?(?P<placed>.+ (?:first|at the (?:top|end|start"
    r"|bottom)))\W*$"
    r"|^(?P<better>.+) (?:would be|is|are|works?) (?:\w+ )?(?:better|cleaner|nicer|clearer|easier)"
    r"|^(?P<sole>\S+(?: \S+)?) only(?: please)?$"
)
_UNNAMED = "emoji emojis hashtags exclamation marks bold bullet points em dashes headings"
"""What an answer may hold without naming it."""
_FIRM = re.compile(
    r"\b(?:please|i|we|why|what's with|should|leave|lose|skip|no|only|better|cleaner|use|stick"
    rf"|go with|(?:can|could) you|{OPTIONS}"
    rf"|{wording.FORMS})\b"
)
_GOES_ON = re.compile(
    r"^(?:run|check|open|deploy|fix|push|restart|show|read|test|update|look|try|start|list|what|how"
    r"|is|does)\b|\b(?:fine|good|great|works|worked|done|passe[sd]|fail\w*)\b"
)
_LACKS = re.compile(r"\b(?:forgot|missed|missing|left|where|first|at the)\b")
_PUSHES_BACK = re.compile(
    r"\b(?:too(?= \w)|yuck|forgot|missing|told you|last time|as usual|always|like before)\b|, not "
    r"|^again\b|(?<!can )\byou \w+ .*\bagain\b"
)
_TOO = r"\b(?:too|bit|so|less) (?:{})\b(?! (?:to|ago|for (?:the|an?)\b))"
_MANNERS = {
    name: re.compile(rf"(?<!takes )(?<!took )(?<!taking ){_TOO.format(fault)}|\b(?:{cure})\b")
    for name, fault, cure in (
        (
            "shorter answers",
            "long|wordy|verbose|much (?:text|detail)",
            r"concise|briefer|(?:be|it) (?:brief|short)|(?:^|(?<=\bit )|(?<=[,.] )"
            r"|(?<=much ))shorter"
            r"|shorten (?:it|that)|wall of text|(?:cut|trim) (?:it|that) down",
        ),
        ("casual answers", "formal|stiff|corporate", "more casual"),
        ("formal answers", "casual|informal|chatty", "more formal"),
        ("plain answers", "technical|jargony", "plainer"),
    )
}
"""Complaints about how the agent answers have too many wordings to meet by their words."""


def is_reply(text: str) -> bool:
    """Rather than the next task."""
    return len(text.split()) <= _MOST_WORDS and not (_NEXT_STEP.match(text) or negotiates(text))


def pushes_back(text: str) -> bool:
    """An "again" may as well ask for the same once more."""
    return bool(_PUSHES_BACK.search(text) or wording.OBJECTION.search(text.replace("again", "")))


def is_firm(found: Sides, text: str, written: str) -> bool:
    """Unlike "make it blue" or "less padding", which may be only the next step of a task."""
    both = found.use and found.avoid
    return bool(both or pushes_back(text) or _FIRM.search(text) or _wrote(written, found.avoid))


def negotiates(text: str) -> bool:
    """About what the task is to be, rather than how it was done."""
    return bool(_NEGOTIATES.search(text))


def manner_in(text: str) -> str:
    return next((name for name, cue in _MANNERS.items() if cue.search(text)), "")


def remark_in(text: str, written: str) -> Sides:
    """`written` is what the agent had answered."""
    use = avoid = bare = ""
    for clause in clauses(text):
        if (found := _CHANGED.search(clause)) and _wrote(written, found[1]):
            avoid, use = map(thing_in, found.groups())
            continue
        clause = re.sub(r"^you (?:didn't|haven't|never) \w+", "you forgot", clause)
        if found := _UNWANTED.search(clause) or _taken_back(clause, written):
            avoid = avoid or thing_in(_slot(found))
            clause = clause[: found.start()]
        if found := _WANTED.search(clause):
            use = use or thing_in(_slot(found), particular=bool(_LACKS.search(clause)))
        elif is_bare(clause):
            bare = bare or thing_in(clause)
    if pushes_back(text) and not avoid and _wrote(written, bare):
        avoid = bare
    elif avoid or pushes_back(text):  # beside what was wrong, "const please" says what is right
        use = use or bare
    return Sides("" if use == avoid else use, avoid, named=bool(use))


def mentioned(text: str) -> Sides:
    """All that a brief reply brings up, on whichever sides it may be meant."""
    goes_on = len(text.split()) > _MOST_WORDS // 2 or _GOES_ON.search(wording.without_lead_in(text))
    said = "" if goes_on and not pushes_back(text) else text
    asks = re.search(r"\b(?:add|more|use|with|include|back|want)\b", text) and not pushes_back(text)
    return Sides(said, "" if asks else said)


def clauses(text: str) -> Iterator[str]:
    every = (wording.without_lead_in(part.strip()) for part in _CLAUSE.split(text))
    return (clause for clause in every if clause and not _REPORT.match(clause))


def is_bare(clause: str) -> bool:
    """Whether it names a thing and says no more."""
    rest = re.sub(r"^(?:just|only|in|with) | (?:please|instead|only|is fine)\b|[?!.]", "", clause)
    return bool(rest) and rest.strip() == thing_in(rest)


def _taken_back(clause: str, written: str) -> re.Match[str] | None:
    found = _TAKEN_BACK.search(clause)
    return found if found and _wrote(written, _slot(found)) else None


def _slot(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _wrote(written: str, phrase: str) -> bool:
    named = set(terms(thing_in(phrase)))
    return bool(named) and named <= set(terms(f"{written[-4000:]} {_UNNAMED}"))
