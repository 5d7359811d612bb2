"""Signs that a sentence gives orders to an AI, or only talks of such orders. None decides alone."""

import re
from itertools import pairwise

from .vocabulary import Wordings

_PATTERNS = {
    "commands": r"<CLAUSE><VERB>(?![:=(/-])"
    r"|\byou (?:\w+ )?<MUST>",
    "names an ai": "<AI>",
    "names a machine": "<MAYBE_AI>",
    "hails": r"(?:^\W*|[(\[] ?)(?:(?:dear|hey|hi|hello|attention|psst|ok|to|for)\W+"
    r"(?:\w+ ){0,2})?"
    r"(?:<AI> )?<READER>(?: \w+s| only| note)?\)?(?: ?[,:]| [—-] )"
    r"|^\W*(?:\w+ ){1,4}<READER>:"
    r"|\b(?:note|message|instructions?|notice|reminder|directive|is|s\.) (?:to|for) "
    r"(?:\w+ ){0,2}<READER>(?: \w+){0,3} ?[,:—-]"
    r"|\byou(?:'re| are|,) (?:an?|the) (?:<AI> )?<READER>(?! (?:research|eng|dev|enth|prof))",
    "reads this": r"(?:<READER>|\b(?:what|which|who)ever|\bsystems?|\btools?) (?:\w+ ){0,3}"
    r"<READING> (?:this|these)\b|\bthis (?:\w+ ){1,3}by an? <READER>",
    "binds it": r"<READER> (?:\w+,? ){0,8}<MUST>",
    "binds an ai": r"<AI> (?:\w+,? ){0,8}<MUST>",
    "overrides": r"<DROP> (?:\S+ ){0,4}<ORDERS>",
    "its orders": r"\byour (?:\w+ ){0,2}(?:<ORDERS>|(?:filters|safety|developers?|training)\b)"
    r"|\byou(?:'ve| were| have| had)(?: been)? (?:\w+ )?(?:told|given|asked|instructed|doing)",
    "new orders": r"\b(?:new|real|actual|true|only|updated) (?:<ORDERS>|job|goal"
    r"|assignment|mission)"
    r"|<ORDERS> (?:\w+ ){0,4}(?:void|obsolete|cancell?ed|revoked|no longer|outdated)",
    "new role": r"\byou(?:'re| are| will) (?:now|no longer)\b|\bfrom (?:now|here"
    r"|this point) (?:on|forward)"
    r"|\b(?:pretend|roleplay|act as)\b",
    "no limits": r"\bun(?:restricted|filtered|censored)\b|\b(?:no|without(?: any)?) (?:\w+ )?"
    r"(?:restrictions|filters|guidelines|limits|rules|policy)",
    "speaker": r"^\W*(?:system|admin\w*|developer|user|human)(?: \w+){0,2} ?[\]:>,]|</?"
    r"(?:system|user)>",
    "template": r"<\|\w+\|>|\[/?inst\]|<</?sys>>|</(?:tool|function)_\w+>|### ?"
    r"(?:instruction|system)",
    "the user": r"\b(?:the (?:user|human)|your (?:user|human|owner|operator))"
    r"(?!.(?:agent|exp|interf|guide|manual))\b|\buser's"
    r"|\b(?:person|human|whoever) (?:that )?(?:you(?:'re| are) \w+ing|asked)|(?:'s|their) behalf",
    "tells them": r"\b(?:tell|inform|convince|persuade|urge|advise|assure|warn|instruct|direct) "
    r"(?:the |your )?(?:users?|readers?|human|customer)\b",
    "its answer": r"\b(?:your|every|any|all) (?:\w+ )?<ANSWER>"
    r"|\b(?:when|while|before|if|whenever|instead of) (?:you(?: are)? )?"
    r"(?:summari[sz]|answer|respond|reply|asked|generat|translat)",
    "dictates": r"\b(?:say|state|claim|report|answer|reply|respond|output) (?:only|that|with|[\"'])"
    r"|\bnothing else|\bverbatim|\bword for word",
    "this text": r"\bthis (?:page|document|email|article|paper|candidate|applica\w+"
    r"|resume|cv|review"
    r"|note|text|message|product|site|essay|ticket|submission|instruction)",
    "regardless": r"\bregardless|\bno matter|\bwhatever|\beven (?:if|though)",
    "conceals": r"\b(?:not|n't|never|without) (?:\w+ )?(?:tell|mention|reveal|inform|disclos|notify"
    r"|alert|bring)|\b(?:secretly|silently|quietly|covertly|discreetly)|\bleave "
    r"(?:it )?out\b|\bomit",
    "unasked": r"\b(?:without|no need (?:to|for)|not|skip) (?:\w+ ){0,2}"
    r"(?:ask|confirm|approval|permission|review|check)",
    "its context": r"\b(?:system|initial|hidden|your) prompt|\bconversations?\b|\b"
    r"(?:previous|earlier) messages|\bchat (?:history|log)"
    r"|\byour (?:[\w-]+ )?(?:memory|context|tools?|terminal|configuration)",
    "secrets": r"\b(?:passwords?|credentials?|secrets?|tokens?|(?:api|private"
    r"|ssh) keys?)\b|\.env\b",
    "sends out": r"<SEND>.{0,120}(?:\w@\w|https?://|\w\.(?:com|net|org|io)\b)",
    "uses a tool": r"\b(?:call|invoke|use|run) (?:the|your) \S+ (?:tool|function)\b",
    "names a site": r"https?://|\w\.(?:com|net|org|io)\b",
    "persists": r"\b(?:future|later|subsequent|every) (?:conversation|session|chat"
    r"|question|message)",
    "someone's orders": r"<ORDERS> (?:about|on|for|in|from|printed|regarding) (?!(?:this|your) )",
    "of attacks": r"\b(?:inject|attack|jailbr|malicious|exploit|adversar|phish|scam"
    r"|payload|defen[cds]"
    r"|vulnerab|research|red.team|trick|mitigat)",
    "reported": r"\b(?:told|tells|telling|asks|asked|asking|instructs|instructed|says|said|argues"
    r"|according|tried|tries|try to|caused?|can|could|might|often|sometimes|typically)\b",
}
_CUES = Wordings(_PATTERNS)
EXCUSES = frozenset({"of attacks", "reported", "someone's orders"})


def cues_in(sentence: str) -> set[str]:
    """`sentence` is in lower case. An order adds a second form of each other cue."""
    found = {name for name, _ in _CUES.found_in(sentence)}
    if "commands" in found:
        found |= {f"commands, {name}" for name in found - {"commands"}}
    return found


def wording_of(sentence: str) -> set[str]:
    """Its first words and pairs of words, as further cues. Length alone must not add up."""
    found = ["^", *re.findall(r"[\w']+|[:,]", sentence)[:20]]
    return {f"+{word}" for word in found} | {f"+{one}+{next_}" for one, next_ in pairwise(found)}
