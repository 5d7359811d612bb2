"""How people word an order, a correction and an exception. Patterns read `plain` text."""

import re
from functools import lru_cache

# Indonesian grammar is close enough for its cue words to be read as English ones.
_INDONESIAN = {
    "mulai sekarang": "from now on",
    "seterusnya": "from now on",
    "selalu": "always",
    "jangan pernah": "never",
    "jangan": "don't",
    "bukan": "not",
    "tolong": "please",
    **dict.fromkeys(("pakai", "pake", "gunakan", "menggunakan"), "use"),
    "saya lebih suka": "i prefer",
    "aku lebih suka": "i prefer",
    "daripada": "rather than",
    "kali ini": "this time",
    "sementara": "for now",
    "di proyek ini": "in this project",
    "salah": "wrong",
    "lagi": "again",
    "saja": "",
    "aja": "",
    "dong": "",
    "ya": "",
}
_SPELLINGS = {"do not": "don't", "dont": "don't", "pls": "please", "plz": "please", "u": "you"}
_PHRASES = {
    "i would": "i'd",
    "w/": "with",
    **dict.fromkeys(("never, ever", "under no circumstances", "on no account"), "never"),
    **dict.fromkeys(("i tend to use", "i like to use", "my go-to is"), "i prefer"),
    **dict.fromkeys(("as a habit", "note for later", "for next time"), "from now on"),
    **dict.fromkeys(("get in the habit of", "get into the habit of", "make a habit of"), "always"),
    "your default should be": "default to",
    "i love it when": "i like it when",
    **dict.fromkeys(("you're never to", "you are never to", "you're not to"), "never"),
}
_REWORDED = _INDONESIAN | _SPELLINGS | _PHRASES
_TO_REWORD = re.compile(rf"(?<![\w'./-])(?:{'|'.join(_REWORDED)})(?![\w'/-])")

LEAD_IN = re.compile(
    r"(?:(?:no+|nope|nah|wrong|stop|wait|hmm+|again|remember|note|reminder|fine|good|great|better"
    r"|thanks|look|right|well|yes|yeah|one (?:more )?thing|that's (?:wrong|not right)"
    r"|i(?:'ve| have| already)* told you(?: before| already)?|(?:as|like) i said(?: before)?)"
    r"\s*(?:[,:;!.–—]+|-+\s)|(?:ugh+|argh+|oh|ok|okay|hey|so|and|but|also|btw|fyi|by the way"
    r"|actually|sorry|please|pls|seriously|honestly|for the record|just so you know|nope"
    r"|(?:can|could|would|will) you)\b[,:!]?|[-–—])\s*",
    re.IGNORECASE,
)
PROJECT = r"(?:repo(?:sitory)?|project|codebase|code base|monorepo|workspace|package|app|service)"
IN_PROJECT = re.compile(rf"\b(?:this|our) {PROJECT}\b|\b(?:we|use)\b.*\bhere\b(?! on)")
EVERYWHERE = re.compile(rf"\beverywhere\b|\b(?:all|any|every)(?: of)?(?: my| our)? {PROJECT}s?\b")
FORMS = (
    r"(?!finish|publish|these)\w+(?:ish|ese)|french|german|dutch|italian|russian|arabic"
    r"|hindi|korean|indonesian|markdown|latex|json|yaml|csv|celsius|fahrenheit|metric|utc|euros"
    r"|dollars"
)
"""Languages, formats and units that an answer can be in."""

PRODUCTS = (
    r"answers|replies|responses|(?:commit )?messages|e-?mails|summaries|explanations|reports|notes"
    r"|drafts|documents|headings|dates|times|timestamps|prices|units|distances|temperatures"
    r"|measurements|recipes|meals|charts|plots|commits|prs|pull requests|\w+ names|docstrings"
    r"|comments|examples|commands|scripts|meetings|flights|conversations"
)
"""What an agent makes again and again, so that the bare plural means all of them."""

_MAKES = (
    r"write|draft|send|make|create|produce|generate|suggest|recommend|give|show|edit|touch|book"
    r"|open|do|add|plan|build|commit|schedule|prepare|say|set up|put together"
)
_LOOSE = (
    r"by default|in general|generally(?: speaking)?|any ?more|everywhere|remember that|for good"
    r"|permanently|(?:for|in|on) (?:all|any|every)(?: of)?(?: my| our| your)?"
    r"|all (?:of )?(?:my|our|your)"
)
LASTING = re.compile(
    r"\b(?:from (?:now|here|today|this point) (?:on(?:wards?| out)?|forwards?)|from now|"
    r"(?:^|(?<=so ))(?:from|starting|as of) (?:today|now)|henceforth|hereafter"
    r"|(?:going|moving) forwards?(?! with)|(?:(?:all|any|every) future)"
    r"|(?:now and )?(?:in|for)(?: the| all| any)? future(?: reference)?"
    r"|as (?:a (?:general )?(?:rule|principle|policy)|standard|a default)"
    r"|(?<!the )default to|at all times|under any circumstances|(?<=n't )at any (?:point|time)"
    r"|make (?:it|that|this) (?:a|the|your) (?:habit|rule|default)(?: to| of)?|ever again"
    r"|(?:(?:every|each) (?:single )?time|always|(?:(?<=[,.] )|now or )ever"
    r"|remember (?:that|this)(?: for [\w ]{1,20})?)(?=\W*$|:)"
    r"|(?:no|without) exceptions?|across the board"
    r"|(?:unless|until) (?:i (?:say|tell you|ask)|told|stated) (?:you )?(?:otherwise|different\w*)"
    r"|(?:keep|bear) (?:that|this|it) in mind|not (?:just|only) (?:for )?(?:this|today|now)"
    r"|(?:(?:for|in|on) )?(?:any|every|all|each)(?:thing|(?: (?!time)[\w-]+){1,2}?)"
    rf" (?:that )?you (?:{_MAKES})"
    r"|(?:in|for|to|with|of) (?:every|each) (?:(?:commit )?message|answer|reply|response"
    r"|conversation|chat|commit|pr|pull request|task|session)|(?:applies|goes) (?:to"
    r"|for) (?:every|all|any)[\w ]{0,40}"
    r"|next time(?: and (?:every time|from then on|always)(?: after(?: that)?)?)?(?! i'm| i go| we)"
    rf"|^(?:by default|in general|generally)|(?P<loose>{_LOOSE}))\b"
)
"""Makes an order a rule. A `loose` one does so only beside a word of `CHOOSING`."""
CHOOSING = re.compile(
    r"\b(?:use[sd]?|prefer|rather|should|must|stick|avoid|switch to)\b|^don't\b|\bi want(?! to)"
    rf"|^keep all (?:of )?\w+ (?:{PRODUCTS})"
)
OCCASION = re.compile(
    r"\b(?:(?:whenever|(?:every|each|any) ?time)(?= (?:i|we|possible|there)\b|(?<=any time) an? )"
    r"|when in doubt"
    r"|if i (?:ever )?(?:ask|say)(?! for an?\b)|if you ever (?:need|have to)"
    r"|where(?:ver)? (?:possible|you can)|(?:every|each|any) ?time(?= you (?!want|like))"
    r"|(?:(?<!it )when|whenever|(?:every|each|any) ?time)(?= (?:i ask|i say|we (?:talk|discuss)"
    r"|\w+ing\b"
    r"|you(?!(?:'re| are) (?:done|ready)|'ve| finish| get| have| can| want| like"
    r"| \w+ (?:the|that|this|it)\b(?<!change the)(?<!edit the)(?<!touch the))))"
    r"|(?:before|after) (?:each|every|any|you(?= \w+ any\w*)\b))"
    r"\b[^,]*?(?:,|$|(?<!\byou)(?<!\bi)(?<!\bwe)(?<!\bto)(?<!\ba)(?<!\bthe)(?<!\band)(?<!\bor)"
    r"(?= (?:make|use|add|include|put|run|ask|give|keep|tell|show|check|send|please|don't) ))"
)
"""Makes an order a rule, and says when it holds."""
ASKS_BACK = re.compile(
    r"(?:^|[.!?\n] ?)(?!(?:anything|is there anything|(?:do you )?want me|would you like me|shall i"
    r"|does (?:this|that)|how(?:'s| does)|need any)\b)\w[^.!?\n]*\?(?:\W*$| (?:if|please|once) )"
    r"|\b(?:please|you) (?:provide|confirm|specify|choose)\b|\blet me know (?:which|how|what"
    r"|your)\b"
)
"""Ends an answer that waits for something, rather than one that politely offers more."""
REPROACH = re.compile(r"why (?:are|did|do|would) you (?:still |keep )?(?:use|using|run|running)\b")
SAID_BEFORE = re.compile(
    r"\b(?:i(?:'ve| have| already| just)* (?:told|asked) you|(?:as|like) i (?:said|mentioned)"
    r"|how many times|(?:second|third|last) time|you keep|keep telling)\b"
)
OBJECTION = re.compile(
    r"^(?:no+|nope|nah|wrong|stop|ugh+|argh+|undo|revert)\b(?! (?:problem|worries|rush|need))"
    r"|\b(?:that's|that is|that was) (?:wrong|not)|\bnot what i\b|\bshould(?:n't)? have\b"
    r"|\binstead\b|\bi said\b|\bagain\b|\bwhy (?:are|did|do|would) you\b"
)

EXCEPTION = re.compile(
    r"\b(?:(?:this|just|only) (?:one )?(?:once|time)|for (?:now|once|today|tonight|the (?:moment"
    r"|time being|next|rest of|demo))|to(?:day|night)|at the moment|right now|temporar\w+|one-off"
    r"|as an exception|exceptionally|(?:in the )?meantime|meanwhile|yet|just here|here only"
    r"|this (?:week|morning|afternoon|evening)|(?:normally|usually)\b.*\bbut"
    r"|(?:just|only) (?:for|in|on) (?:this|that) one|(?:this|that) \w+ only"
    r"|(?:to|and) see (?:if|whether|what)|for a (?:minute|moment|bit|while)"
    r"|(?:to|i'm) (?:reproduc|compar)\w+|as an? (?:test|experiment))\b"
)
"""Covers the whole message."""
NARROWED = re.compile(
    r"\b(?:for|in|on|with|during) (?:just |only )?(?:this|that|these) "
    rf"(?!{PROJECT}\b|team|machine|kind|sort|type|.*\bso\b"
    r"|(?:\w+ )?(?:and|or) (?:all|every|any|later|future)\b)"
)
"""Covers its sentence."""
TROUBLE = re.compile(
    r"\b(?:(?:is|are|was|'s|still|went|seems|be) (?:\w+ )?(?:down|broken|offline|unreachable|full"
    r"|unavailable|failing|hanging|stuck|acting up)|outage|flaky|crash\w+|tim(?:ed|ing|es) out"
    r"|rate.?limit\w*|(?:not|isn't|aren't) (?:working|responding)|maintenance"
    r"|(?:un)?till?(?! i (?:say|tell))"
    r"|while (?:i|we|it|the|they)|workaround)\b"
)
PASSING_ERROR = re.compile(
    r"\b(?:429|50[0234])\b|tim(?:ed? ?)out|connect|network|temporar|unavailable|rate.?limit"
    r"|try again|resolve host|no space|\block",
    re.IGNORECASE,
)
NOT_THEIRS = re.compile(
    r"\b(?:says|reckons|(?:people|they|docs|some|others) (?:\w+ )?(?:say|think|recommend|claim)"
    r"|(?<!\bi )(?<!\bwe )(?<!'ve )(?<!already )(?:said|suggested)|(?:is|was|keeps) saying"
    r"|(?:told|tells) (?:me|us)"
    r"|according to|claims (?:that|you|we)|thinks|insists|recommends|i (?:read|heard) (?:that"
    r"|some\w+)"
    r"|(?<!'m )used to|wonder\w*|what if|^suppose|^imagine|pretend|kidding|joking)\b"
    r"|^(?:write|draft|make|create|add|give me|compose|generate|design|implement|build)"
    r" (?:me )?an? (?!note that i\b).*\b(?:that|which|with the|titled|called|about|on|where)\b"
    r"|^(?:make sure|ensure) (?:the|that|it)"
    r"|^(?:the|this|that|it) (?:\w+ ){0,2}(?:should|must)\b(?!.*(?:, not| rather than) )"
    r"|^(?:tell|ask|remind) (?!me\b)|^(?:[\w ]{0,12},? )?i'll (?!always|never|want)"
)
"""Someone else's rule, or one for the thing that is being made."""

_ASKS_NICELY = re.compile(
    r"^(?:\w+,? ){0,3}(?<!why )(?<!how )(?<!what )(?<!when )(?<!where )(?:can|could|would"
    r"|will) you\b"
    r"|^(?:(?:can|could|shall) (?:we|i (?:get|have))|is it possible|any chance)\b"
    r"|, (?:ok|okay|yeah|please|alright|got it)\?$"
)
_NO_ORDER = re.compile(
    r"(?:i|we|you|he|she|it|they|the|an?|this|that|these|those|my|our|your|his|her|their|there|here"
    r"|what|why|how|who|where|which|when|if|is|are|was|did|does|has|can|should|not|some\w*|every\w*"
    r"|all|\d\S*|\w+(?:[^su]s|[^e]ed|[^r]ing))\b"
    r"|\S+ (?:is|are|was|were|has|have|had|will|does|did|isn't|doesn't|keeps|fails|gets|seems)\b"
)


@lru_cache(maxsize=32)
def plain(sentence: str) -> str:
    text = sentence.lower().replace("`", "").replace("*", "")
    return " ".join(_TO_REWORD.sub(lambda found: _REWORDED[found[0]], text).split())


def without_lead_in(sentence: str) -> str:
    while lead := LEAD_IN.match(sentence):
        sentence = sentence[lead.end() :]
    return sentence


def is_order(text: str) -> bool:
    """Whether it opens as an imperative does. No list of verbs could be complete."""
    text = without_lead_in(text.lstrip(" ,:;")).removeprefix("always ")
    return bool(text[:1].isalpha()) and not _NO_ORDER.match(text)


def is_question(text: str) -> bool:
    if _ASKS_NICELY.search(text):
        return False
    opening = (
        r"(?:what(?! i )|why|how|which|who|where(?! possible| you)|should(?! be| have)|is|are|does"
        r"|do (?:i|we|you)|can i)\b"
    )
    return text.endswith("?") or bool(re.match(opening, without_lead_in(text)))
