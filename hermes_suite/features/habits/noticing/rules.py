"""Whether a sentence states a rule: it says what to do, and that this is to last."""

import re

from . import wording
from .wording import CHOOSING, LASTING, OCCASION, PRODUCTS, PROJECT, is_order

_PRESENT = (
    r"(?!(?:\w+ed|\w+ing|ha(?:d|ve)|got|am|are|was|were|need|can|will|did|just|still|said|told"
    r"|sent|left|paid|bought|made|went|found|saw|took|wrote|ran|met|lost)\b)"
)
"""Before a verb that tells what someone does as a rule."""
_STATED = re.compile(
    r"(?:^|[,:;.] |\b(?:so|and|but|that) )(?:"
    r"i(?: really| much| strongly| generally| usually| always| just)? (?:prefer|hate|dislike"
    r"|can't stand|don't like|like(?= (?:it when|to (?:have|see|get|keep)"
    r"|my (?!new|old|.* than)\S+ \w+)\b))"
    r" (?!the\b|this\b|that\b(?! you)|th[eo]se\b|it\b(?! when)"
    r"|(?!that you)[^,.]*\b(?:that|instead(?! of)|for the)\b|to \w+\W*$|option|how\b|him|her|them"
    r"|what|\w+days?\b)"
    r"|i (?:always|never|only ever|don't ever) (?:want|need|like|use)\b(?! th(?:at|is)\b| it\b)"
    r"|i(?: want|'d like| need) you to (?:always|never)"
    r"|(?:i'd|it'd|it would) [\w ]{1,20} if you (?:always|never)"
    r"|i'd (?:rather|prefer)(?: that| if| it if)? you (?!.*\b(?:the|it|one|th[aie]\w+)\b)"
    r"|i (?:usually|generally) (?:want|go with)\b(?!.*\bbut\b)"
    rf"|i like (?!th|your)(?:[\w-]+ ){{0,2}}(?:{PRODUCTS})\b"
    r"|i (?:only use|use \S+,? (?:not|never|for (?:all|every)))"
    r"|i(?: want|'d like|'d prefer| expect| don't want)\b(?! you to| to (?!see))[^,]*\b(?:every"
    r"|answers"
    r"|replies)\b"
    r"|(?:we|i) (?:don't|no longer) use\b|we only use\b"
    r"|we(?: use|'re on) .*\b(?:here|not|never|(?:in|for) this)\b"
    rf"|(?:(?<!so )(?:we|our team) (?:always|never)|in this {PROJECT},? (?:we|every|all)) "
    rf"{_PRESENT}"
    rf"|we {_PRESENT}(?!live|meet|stay|stop|start|go)(?:(?!the )\S+ ){{1,6}}"
    r"(?:(?:in|on|for) (?:this|our) (?:repo\w*|project|codebase|team)|here(?! and| but))\b"
    r"|(?:[\w-]+ ){1,3}always (?:go|goes|belongs?|lives?) (?:in|into|under|next to|at the)\b"
    r"|what i always (?:want|need)\b"
    r"|we(?:'ve| have)? (?:switched|moved|migrated|standardi[sz]ed) (?:from \S+ to|on)\b"
    r"|(?:we|i)(?:'ve| have) (?:switched|moved|migrated) to \S+ so (?:no more|stop|use|don't)\b"
    rf"|(?:this|our|the) (?:{PROJECT}|team) (?:only |always )?(?:uses|is on|is managed with"
    r"|prefers|follows)\b"
    r"|(?:my|our|(?:the )?(?:team|house)(?:'s)?) (?:\w+ )?(?:preference|convention|standard|policy"
    r"|rule|style|default)s?(?: \w+){0,3} (?:is|are)\b(?! attached|in the|below|here)"
    rf"|the (?:rule|convention|standard) (?:here|in (?:this|our) {PROJECT}) is|my preferred\b"
    r"|(?!users|people|customers|visitors)(?:[\w'-]+ ){1,4}"
    r"(?:should|must|needs? to|ha(?:ve|s) to) (?:always|never)\b"
    r"|(?:all|every|each) (?!time)(?:[\w-]+ ){1,3}(?:should|must)\b"
    rf"|(?:your |my )?(?:{PRODUCTS}) (?:should|must|need to) (?!.*\bnow\b)"
    r"(?:be|have|use|start|end|follow|stay)"
    r"|(?:don't|only) (?!.*\b(?:the|it|this|that)\b.* unless).* unless i (?:ask|say|tell)"
    r"|\S+ is my (?:go-to|(?:\w+ ){1,2}of choice)"
    r"|call me (?!(?:at|on|when|if|back|in|to|an?)\b))"
)
"""A rule in itself."""
ABSOLUTE = re.compile(
    r"(?:^|[,:;–—] ?|[.!] |\s- |\b(?:so|and|but|please|(?:sure|that) you"
    r"|(?:remember|sure|try) to|you(?= don't ever)) )(?:always|never"
    r"(?: ever)?|(?:don't|only) ever|(?:stop|quit)(?= \w+ing\b(?! (?:the|it|this|that|on)\b))) "
    r"(?!(?:mind|will|again|been|seen|heard|got|had|thought|knew|said|told|done|did|sent|get|seem"
    r"|the"
    r"|an?|on|in|at|good|nice|happy|fun|great|worrying|\w+[^e]ed)\b|forget(?! to)"
    r"|\w+[^su]s\b(?! ?\W*$))"
)
_MAKE_BELIEVE = re.compile(
    r"(?:you(?: are|'re) an?|act as|pretend|role.?play|let's play)\b|(?:write|generate|tell me)\b"
    r"[^.]{0,30}\b(?:story|poem|song|slogans?|jokes?|dialogue|scene)\b"
)
"""Opens a message whose "always" and "never" are rules of the game."""
_WISH = re.compile(
    r"\b(?:should|must|needs?|i (?:don't )?(?:want|expect)|i'd (?:like|rather|prefer)|please"
    r"|you don't|i mean|prefer|stick to|let's|use|(?:every|all|each) \w+ (?:gets?|go(?:es)?))\b"
)
_TOLD = re.compile(r"\W*(?:it's \S+$|i (?:only|like) |my \S+ (?:is|are) )")
_BARE = re.compile(r"[^:]{0,20}: (?!i\b|we\b)(?:\S+ ){0,4}\S+")

_RULE = r"(?:rule(?: of thumb)?|preference|convention|standing (?:instruction|order|request))s?"
_FIRM = r"(?:general|standing|house|ground|hard|firm|permanent)"
_CALLED_A_RULE = re.compile(
    rf"^(?:(?:an?|one|my|our|new|small|quick|{_FIRM}) )*{_RULE}"
    r"(?: for [\w ]{1,20}| of mine)?(?=[:.] )"
    r"|^[^:.]{0,40}\b(?:always-on|applies to everything|(?:working|dealing) with me|about me)(?=:)"
    r"|\b(?:that's|this is|it's|(?:treat|save|consider|take|remember) (?:this|that|it)(?: as)?) "
    rf"(?:(?:an?|my|our) (?:{_FIRM} )?(?:{_RULE}|general thing)|(?:my|our) (?:default|style)"
    r"|permanent)\b(?! of)"
    rf"|\b{_FIRM} {_RULE}\b(?=.{{5}})"
    rf"|\bthat's how (?:we|i) {_PRESENT}"
    r"|\b(?:remember|note|(?:keep|bear) in mind|don't forget),? (?:that )?(?:i|we) "
    rf"(?:always |never |only |usually )?+{_PRESENT}"
)
"""Whatever stands beside this is one, though it is no order."""
_REFERS_BACK = re.compile(
    r"\b(?:(?:that|this|same) (?:goes|applies|holds)|^applies|(?:apply|follow|remember) (?:it"
    r"|that|this)"
    r"|^(?:please )?(?!i )\w+(?: for| to| with)? (?:it|that|them)"
    r"|(?<!will )(?:do|keep|use|write) (?:it|that|this|so)|(?:stick|keep) (?:to|with) (?:it|that"
    r"|this))\b"
    r"(?!.*:)"
)
_OUR_WAY = re.compile(rf"\bwe {_PRESENT}.*\b(?:stick|keep) (?:to|with) (?:it|that|this)\b")
# "I'm colourblind, so avoid red": a reason that lasts, and an order with no particular object.
_FOR_A_REASON = re.compile(
    rf"(?:i'm (?!at\b|in\b|on the|\w+ing\b)|i {_PRESENT}|my ).*?(?:\bso|[.;]) (?:please )?"
    r"(?!.*\b(?:an?|the|it|this|that|these|those|them)\b)"
    rf"(?:avoid|stick to|no \w+ in|(?:give|keep|use|write|put|show)\b.*\b(?:{PRODUCTS}))\b"
)
_PREAMBLE = re.compile(
    r"[^:]*\b(?:remember|rules?|prefer\w+|instruction|note|things?|heads up)\b[^:]*: "
    r"|(?:fine|ok|good|great)\b[^,]*, but "
    r"|(?!.*\b(?:use|prefer|like|not|it|that|them|those)\b)(?:note\b|i\b|my\b).*?\bso "
)


def is_rule(text: str, whole: str, asked: bool) -> bool:
    """`text` is one thought of the message `whole`, which may answer what the agent `asked`."""
    to_keep = re.match(r"(?:please )?remember(?: this)?[,:]", text) and CHOOSING.search(text)
    named = bool(_CALLED_A_RULE.search(text))
    if is_bounded(text, whole):
        return False
    text = wording.without_lead_in(text)
    if asked and not (
        named or _is_sure(text) or re.search(r"\b(?:always|never|(?:when)?ever)\b", text)
    ):
        return False
    lasting = named or _lasts(text)
    local = wording.IN_PROJECT.search(text) and re.search(r"\b(?:in|for) (?:this|our) ", text)
    return bool(
        named
        or ((lasting or to_keep or OCCASION.search(text)) and _says_what_to_do(text))
        or (local and (CHOOSING.search(text) or ", not " in text))
        or ABSOLUTE.search(text)
        or _STATED.search(text)
        or _FOR_A_REASON.match(text)
        or _OUR_WAY.search(text)
    )


def is_bounded(text: str, whole: str) -> bool:
    """Whether it holds only for a while, for a game, or until something is mended."""
    lasting = _CALLED_A_RULE.search(text) or _lasts(text)
    scope = LASTING.sub("", without_aside(text)) if lasting else whole
    return bool(
        (wording.EXCEPTION.search(scope) and "not just" not in text)
        or (wording.TROUBLE.search(text) and not (lasting or re.match("always|never", text)))
        or (_MAKE_BELIEVE.match(whole) and not lasting)
    )


def without_aside(text: str) -> str:
    """In "Fine this time, but from now on ask", what is let pass bounds nothing."""
    rest = text.partition(" but ")[2]
    return rest if _is_sure(rest) else text


def extends(first: str, second: str) -> bool:
    """Whether the second sentence makes a rule of the first, as "Do that every time" does."""
    if _OUR_WAY.search(f"{first} {second}") and not _OUR_WAY.search(first):
        return True
    if len(first.split()) <= 4 and (_CALLED_A_RULE.match(f"{first} ") or first.endswith("future.")):
        return True  # a heading
    if named := _CALLED_A_RULE.search(second):
        return (
            named[0].startswith(("that", "this", "it", "treat", "consider")) and ":" not in second
        )
    lasts = _lasts(second) or OCCASION.search(second) or ABSOLUTE.search(second)
    return bool(lasts and _REFERS_BACK.search(second))


def without_preamble(text: str) -> str:
    """A heading or a reason is neither what is asked for nor what is ruled out."""
    found = _PREAMBLE.match(text)
    return text[found.end() :] if found else text


def _lasts(text: str) -> bool:
    return any(not marker["loose"] or CHOOSING.search(text) for marker in LASTING.finditer(text))


def _says_what_to_do(text: str) -> bool:
    rest = _unmarked(text)
    if is_order(rest) or _WISH.search(text) or _BARE.fullmatch(rest) or _REFERS_BACK.search(text):
        return True
    clauses = re.split(r"\bso |[;:.,] | - ", text)
    marked = [clause for clause in clauses if _is_sure(clause)]
    # A marker in "I live in Berlin from now on" says nothing of the order beside it.
    is_heading = any(not re.search(r"\b(?:i|we|it|is|are|will)\b", clause) for clause in marked)
    orders = map(is_order, map(_unmarked, clauses if is_heading else marked))
    return any(orders) or bool(marked and _TOLD.match(rest))


def _is_sure(clause: str) -> bool:
    return "whenever you" in clause or any(not found["loose"] for found in LASTING.finditer(clause))


def _unmarked(text: str) -> str:
    return OCCASION.sub("", LASTING.sub("", text))
