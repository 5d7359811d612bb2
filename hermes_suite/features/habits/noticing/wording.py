"""How people word a rule, a correction and an exception. Patterns read `plain` text."""

import re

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
    "get in the habit of": "always",
    "your default should be": "default to",
    "i love it when": "i like it when",
    "keep in mind i": "remember that i",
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
_PROJECT = r"(?:repo(?:sitory)?|project|codebase|code base|monorepo|workspace|package|app|service)"
IN_PROJECT = re.compile(rf"\b(?:this|our) {_PROJECT}\b|\b(?:we|use)\b.*\bhere\b(?! on)")
EVERYWHERE = re.compile(rf"\beverywhere\b|\b(?:all|any|every)(?: of)?(?: my| our)? {_PROJECT}s?\b")
FORMS = (
    r"(?!finish|publish|these)\w+(?:ish|ese)|french|german|dutch|italian|russian|arabic"
    r"|hindi|korean|indonesian|markdown|latex|json|yaml|csv|celsius|fahrenheit|metric|utc|euros"
    r"|dollars"
)
"""Languages, formats and units that an answer can be in."""

_LOOSE = (
    r"by default|in general|generally(?: speaking)?|any ?more|everywhere|remember that"
    r"|(?:for|in|on) (?:all|any|every)(?: of)?(?: my| our| your)?|all (?:of )?(?:my|our|your)"
)
LASTING = re.compile(
    r"\b(?:from (?:now|here|today|this point) on(?:wards?| out)?|from now|(?:going|moving) forward"
    r"|(?:now and )?(?:in|for)(?: the| all| any)? future(?: reference)?|henceforth"
    r"|as a (?:general )?rule|(?:general|standing|house|ground|new) (?:rule|preference)|default to"
    r"|at all times|^rule(?=:)"
    r"|make (?:it|that|this) (?:a|the|your) (?:habit|rule|default)(?: to| of)?|ever again|for good"
    r"|(?:every (?:single )?time|always|(?<=[,.] )ever|remember (?:that|this))(?=\W*$)"
    r"|no exceptions"
    r"|keep (?:that|this|it) in mind|(?:any|every)thing you|next time(?! i'm| i go| we)"
    rf"|^(?:by default|in general|generally)|(?P<loose>{_LOOSE}))\b"
)
"""Makes an order a rule. A `loose` one does so only beside a word of `CHOOSING`."""
CHOOSING = re.compile(r"\b(?:use[sd]?|prefer|rather|should|must|stick|avoid)\b|^don't\b|\bi want")
OCCASION = re.compile(
    r"\b(?:(?:whenever|(?:every|each|any) ?time)(?= (?:i|we|possible)\b)|when in doubt"
    r"|(?<!it )(?:when|whenever|(?:every|each|any) ?time)(?= (?:i ask|i say|we (?:talk|discuss)"
    r"|\w+ing\b"
    r"|you(?!(?:'re| are) (?:done|ready)|'ve| finish| get| have| can| want| like)))"
    r"|(?:before|after) (?:each|every|any|you(?= \w+ any\w*)\b))"
    r"\b[^,]*?(?:,|$|(?<!\byou)(?<!\bi)(?<!\bwe)(?<!\bto)(?<!\ba)(?<!\bthe)(?<!\band)(?<!\bor)"
    r"(?= (?:make|use|add|include|put|run|ask|give|keep|tell|show|check|send|please|don't) ))"
)
"""Makes an order a rule, and says when it holds."""
STATED = re.compile(
    r"(?:^|[,:;] |\b(?:so|and|but|that) )(?:"
    r"i(?: really| much| strongly| generally| usually| always| just)? (?:prefer|hate|dislike"
    r"|can't stand|don't like|like(?= (?:it when|to (?:have|see|get|keep)|my \S+s \w+)\b))"
    r" (?!the\b|this\b|that\b(?! you)|th[eo]se\b|it\b(?! when)"
    r"|to \w+\W*$|option|how\b|him|her|them|what|\w+days?\b)"
    r"|i (?:always|never|only ever|don't ever) (?:want|need|like|use)\b(?! th(?:at|is)\b| it\b)"
    r"|i(?:(?: want|'d like| need) you to|'d (?:appreciate|like|love) it if you) (?:always|never)"
    r"|i (?:usually|generally) (?:want|go with)\b(?!.*\bbut\b)|i like \w+ (?:answers|replies)\b"
    r"|i (?:only use|use \S+,? (?:not|never|for (?:all|every)))"
    r"|i(?: want|'d like|'d prefer| don't want)\b(?! you to| to (?!see))[^,]*\b(?:every|answers"
    r"|replies)\b"
    r"|(?:we|i) (?:don't|no longer) use\b|we only use\b"
    r"|we(?: use|'re on) .*\b(?:here|not|never|(?:in|for) this)\b"
    rf"|(?:(?<!so )(?:we|our team) (?:always|never)|in this {_PROJECT},? we) "
    r"(?!\w+ed\b|ha[dv]|got|are|need)"
    r"|we(?:'ve| have)? (?:switched|moved|migrated|standardi[sz]ed) (?:from \S+ to|on)\b"
    rf"|(?:this|our|the) (?:{_PROJECT}|team) (?:only |always )?(?:uses|is on|is managed with"
    r"|prefers)\b"
    r"|(?:my|our|the (?:team|house)(?:'s)?) (?:\w+ )?(?:preference|convention|standard|policy|rule"
    r"|style|default)(?: \w+){0,3} is\b|my preferred\b|remember that i (?:like|want)\b"
    r"|(?!users|people|customers|visitors)(?:[\w'-]+ ){1,4}"
    r"(?:should|must|needs? to|ha(?:ve|s) to) (?:always|never)\b"
    r"|(?:all|every|each) (?!time)(?:[\w-]+ ){1,3}(?:should|must)\b"
    r"|call me (?!(?:at|on|when|if|back|in|to|an?)\b))"
)
"""A rule in itself."""
ABSOLUTE = re.compile(
    r"(?:^|[,:;–—] ?|\s- |\b(?:so|and|but|please|(?:sure|that) you"
    r"|(?:remember|sure|try) to) )(?:always|never"
    r"(?: ever)?|(?:don't|only) ever|(?:stop|quit)(?= \w+ing\b(?! (?:the|it|this|that|on)\b))) "
    r"(?!(?:mind|again|been|seen|heard|got|had|thought|knew|said|told|done|did|sent|get|seem|the"
    r"|an?|on|in|at|good|nice|happy|fun|great|worrying|\w+[^e]ed)\b|forget(?! to)"
    r"|\w+[^su]s\b(?! ?\W*$))"
)
WISH = re.compile(
    r"\b(?:should|must|needs? to|i (?:don't )?(?:want|expect)|i'd (?:like|rather|prefer)|please"
    r"|you don't|prefer|stick to|let's|use|(?:every|all|each) \w+ (?:gets?|needs?|go(?:es)?))\b"
)
_TOO = r"^(?:(?:that|this|it|your \w+)(?:'s| is| are| was) )?(?:way |far |much )?too "
MANNERS = {
    name: re.compile(rf"{_TOO}(?:{fault})\W*(?:$|[,;.] )|(?:^|\bbe )(?:{cure})(?: please)?\W*$")
    for name, fault, cure in (
        ("short answers", "long|wordy|verbose", "(?:more )?(?:concise|brief)|less wordy|shorter"),
        ("casual answers", "formal|stiff", "more casual|less formal"),
        ("formal answers", "casual|informal", "more formal|less casual"),
        ("plain answers", "technical|jargony", "less technical"),
    )
}
"""Complaints about how the agent answers, by what they ask for."""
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
    rf"(?!{_PROJECT}\b|team|machine|kind|sort|type|.*\bso\b)"
)
"""Covers its sentence."""
TROUBLE = re.compile(
    r"\b(?:(?:is|are|was|'s|still|went|seems|be) (?:\w+ )?(?:down|broken|offline|unreachable|full"
    r"|unavailable|failing|hanging|stuck|acting up)|outage|flaky|crash\w+|tim(?:ed|ing|es) out"
    r"|rate.?limit\w*|(?:not|isn't|aren't) (?:working|responding)|maintenance|until|till"
    r"|while (?:i|we|it|the|they)|workaround)\b"
)
PASSING_ERROR = re.compile(
    r"\b(?:429|50[0234])\b|tim(?:ed? ?)out|connect|network|temporar|unavailable|rate.?limit"
    r"|try again|resolve host|no space|\block",
    re.IGNORECASE,
)
NOT_THEIRS = re.compile(
    r"\b(?:says?|(?<!i )said|saying|told (?:me|us)|tells (?:me|us)|according to|claims?|thinks?"
    r"|insists?|recommends?|suggested|i (?:read|heard)|used to|wonder\w*|whether|what if|suppose"
    r"|imagine|pretend|kidding|joking)\b(?<!you say)(?<!i say)(?<!before saying)"
    r"|^(?:write|draft|make|create|add|give me|compose|generate|design|implement|build)"
    r" (?:me )?an? .*\b(?:that|which|with the|titled|called|about|where)\b"
    r"|^(?:make sure|ensure) (?:the|that|it)"
    r"|^(?:the|this|that|it) (?:\w+ ){0,2}(?:should|must)\b(?!.*(?:, not| rather than) )"
    r"|^(?:tell|ask|remind) (?!me\b)"
)
"""Someone else's rule, or one for the thing that is being made."""
MAKE_BELIEVE = re.compile(
    r"(?:you(?: are|'re) an?|act as|pretend|role.?play|let's play)\b|(?:write|generate|tell me)\b"
    r"[^.]{0,30}\b(?:story|poem|song|slogans?|jokes?|dialogue|scene)\b"
)
"""Opens a message whose "always" and "never" are rules of the game."""

_NO_ORDER = re.compile(
    r"(?:i|we|you|he|she|it|they|the|an?|this|that|these|those|my|our|your|his|her|their|there|here"
    r"|what|why|how|who|where|which|when|if|is|are|was|did|does|has|can|should|not|some\w*|every\w*"
    r"|all|\d\S*|\w+(?:[^su]s|[^e]ed|[^r]ing))\b"
    r"|\S+ (?:is|are|was|were|has|have|had|will|does|did|isn't|doesn't|keeps|fails|gets|seems)\b"
)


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
    if re.match(r"(?:\w+,? )?(?:can|could|would|will) you\b", text):
        return False
    opening = (
        r"(?:what|why|how|which|who|where|should(?! be| have)|is|are|does|do (?:i|we|you)|can i)\b"
    )
    return text.endswith("?") or bool(re.match(opening, without_lead_in(text)))
