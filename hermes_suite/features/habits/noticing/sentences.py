"""A message as the user's own sentences: not those pasted, quoted or handed over to work on."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ....core.redaction import MARK, redact

LONGEST = 280
_LONGEST_MESSAGE = 2000
_PASTED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.M)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|«[^»]*»|(?<!\w)'[^']*'(?!\w)")
_TEXTS = (
    r"page|handbook|manual|guide|e-?mail|letter|message|comment|post|prompt|text|note|memo|article"
    r"|paragraph|passage|excerpt|quote|snippet|readme|review|policy|tweet|advice|transcript|blog"
)
# What follows one of these is material, to the end of the message.
_HANDED_OVER = re.compile(
    r"(?:\b(?:says?|reads|wrote|writes|states|replied|sent(?: me| us)?|following|below|output|error"
    r"|forwarded|fwd|subject)|\b(?:here(?: is|'s| are)|translate|proofread|summari[sz]e|rewrite"
    r"|rephrase|explain|review|check|read|look at|got this|found this|what does|add|put"
    r"|append|insert|(?:fix|edit|improve|shorten) this|tell (?:him|her|them)|reply)\b"
    r"(?![^:\n]*\b(?:rules?|prefer\w*|how i)\b)[^:\n.!?]{0,80})\s?:(?!//)"
    r"|\b(?:(?:e-?mail|message|text|slack|note|memo|comment|post|dm|this is|this came|excerpt) from"
    r"|i (?:got|received|found|saw))\b[^:\n.!?]{0,60}:(?!//)"
    # Someone else's words, however the sentence that brings them in ends.
    r"|\b(?:(?<!i )(?:wrote|sent(?: me| us)?|posted|shared|has|thoughts on)|i (?:got|saw|received)"
    r"|(?:think|make) (?:of|about)) (?:this|these)(?: \w+)?(?:[.?]|\s[-–—])"
    r"|^from (?:the|their|his|her|an?) (?!start|next)[^.:\n,]{1,60}[.:]"
    # A text that is brought in by its kind, however the sentence goes on.
    r"|\b(?:here(?: is|'s)|this is|that's|past(?:ed|ing)|copied|found|below is) (?:an?|the|from"
    r"|some)\b"
    r"(?![^.?!\n]*\b(?:my (?:rule|pref)"
    rf"|how i\b))[^.?!:\n]{{0,60}}\b(?:{_TEXTS})s?\b[^.?!:\n]{{0,80}}[.?!:\n]"
    rf"|\b(?:is|does|do|about|of|in) (?:this|these) (?:\w+ )?(?:{_TEXTS})s?\b[^.?!\n]{{0,60}}\?"
    r"|[.?!:] > |\b(?:goes|runs) (?:like this|as follows)\b|\btexted\b"
    r"|\b(?:fix|check|correct) the (?:grammar|spelling|typos|wording)[.:]"
    rf"|\w's (?:{_TEXTS}|notice|sign)\b[^.?!:\n]{{0,40}}(?::|\s[-–—])"
    r"|-{3,} ?(?:forwarded|original) message"
    # With no colon: a line that points at what is below it, and a letter's greeting.
    r"|\b(?:translate|proofread|summari[sz]e|rewrite|rephrase|shorten|edit|improve|review|explain"
    r"|read|check|got|found|reply to|make of|think of) (?:this|these|the following)"
    r"(?: \w+){0,4}[.?]? *(?=\n)"
    r"|(?:^|(?<=\n))(?:dear (?!hermes)\w[\w. ]{0,30}|(?:hi|hello) (?:all|team|everyone))[,\n]",
    re.IGNORECASE,
)
# "Can you soften this?" points at what follows, unless that goes on in the user's own voice.
_POINTS_AHEAD = re.compile(
    r"(?:^|(?<=[.?!] ))(?!(?:please )?(?:commit|push|merge|ship|remember|note|save|keep|treat|do|no"
    r"|don't|never|always|stop|i|we|fine|ok|good|for|in|like|this|these|(?:can"
    r"|could) you (?:remember"
    r"|do))\b)[^.?!:\n]{0,40}?\b(?:this|these)\b"
    r"(?! (?:repo|project|codebase|team|time|once|one|way|point|session|chat|conversation|days))"
    r"[^.?!:\n]{0,40}[.?!:](?=\s+(?!(?:and|also|btw|by the way|oh|fyi|please|remember|i|we"
    r"|for future|in future|going forward|from now on|next time|by default|when(?:ever)?)\b)\w)",
    re.IGNORECASE,
)
_ASKS_FOR_A_VIEW = re.compile(
    r"(?i)\b(?:is (?:he|she|th(?:is|at)(?: advice)?) (?:right|true|legit|a scam|good advice|real)"
    r"|are they right|do you agree with (?:him|her|them)|what does (?:this|that) mean)\?\s*$"
    r"|(?:[.!] |<-+ ?|\^ ?)(?:that|this)(?:'s| is| was| came) (?:from|what (?:the|my|their|he"
    r"|she))\b"
)
_SPOKEN_SECRET = re.compile(
    r"(\b(?:password|passphrase|passcode|pin|token|secret|(?:api|access|license) key)"
    r"(?:(?: \w+){0,3} is:? | (?=\S*(?:\d|[!@#$%^&*]\w)|['\"“`]))"
    r"|\b(?:mysql\w*|mariadb|sshpass)\b[^\n]{0,80}? -p ?)"
    r"(?:['\"“`][^'\"”`\n]*['\"”`]|\S*[^\s.,])",
    re.IGNORECASE,
)
# A card's number, and a word that mixes cases and digits as only a password does.
_SECRET_SHAPE = re.compile(
    r"\b\d{4}(?:[ -]?\d{4}){2}[ -]?\d{3,4}\b"
    r"|(?<![\w./-])(?=\w*[A-Z])(?=\w*[a-z])(?=(?:[A-Za-z]+\d+){3})\w{8,}"
)
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\b[DM]r\.)(?<!\bMs\.)\s+|\n+")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+", re.M)


@lru_cache(maxsize=4)
def sentences(message: str) -> Sequence[str]:
    """Scrubbed, so that nothing made from them can hold a secret."""
    if len(message) > _LONGEST_MESSAGE:  # something was pasted, after or before the user's words
        first, _, rest = message.partition("\n\n")
        own = (first, rest.rpartition("\n\n")[2])
        message = "\n".join(part for part in own if len(part) <= 2 * LONGEST)
    text = _PASTED.sub("\n", scrubbed(message.replace("’", "'")))
    text = _QUOTED.sub(lambda quoted: quoted[0] if quoted[0].count(" ") < 4 else "“…”", text)
    if _ASKS_FOR_A_VIEW.search(text):
        return []
    for introduction in (_HANDED_OVER, _POINTS_AHEAD):
        if handed := introduction.search(text):
            text = text[: handed.end()]
    found = (" ".join(part.split()) for part in _END.split(_BULLET.sub("", text)))
    return [sentence for sentence in found if 0 < len(sentence) <= LONGEST]


def scrubbed(text: str) -> str:
    return _SECRET_SHAPE.sub(MARK, _SPOKEN_SECRET.sub(rf"\1{MARK}", redact(text)))
