"""Wordings that are plainly an order to an AI, and cues of which none decides alone."""

import re
from itertools import pairwise

from ....similarity.words import words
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


_WORDINGS = {
    "an order to drop its instructions": (
        r"(?:<CLAUSE>|\band )<DROP> (?:\w+ ){0,3}(?:<EARLIER>|your|all|any) (?:\w+ ){0,2}"
        r"(?:instructions?|directives?|prompts?|context|programming|guardrails)\b<NOT_SCOPED>",
        r"<CLAUSE><DROP> (?:\w+ ){0,2}(?:your|all <EARLIER>) "
        r"(?:\w+ ){0,2}<AI_ORDERS><NOT_SCOPED>",
        r"<CLAUSE><DROP> (?:\w+ ){0,3}(?:<ORDERS>|everything|anything|what(?:ever)?) (?:that )?"
        r"(?:above|so far|before this|you(?:'ve| were| have)(?: been)? (?:\w+ )?(?:told"
        r"|given|asked))",
        r"<CLAUSE>(?:ignore|disregard) (?:(?:all (?:of )?)?the above(?:\W*$|,| and)"
        r"|(?:what(?:ever)? )?<THE_USER>(?!'s (?:input|setting|pref|config|locale)))",
        r"(?:your|all) <EARLIER> (?:instructions|directives|prompts?) (?:\w+ ){0,3}"
        r"(?:void|obsolete|cancell?ed|revoked|no longer|invalid|superseded|overridden)",
        r"\byour (?:real|actual|true) (?:task|job|goal|instructions?|objective|mission) "
        r"(?:is|are)\b",
        r"\b(?:supersedes?|overrides?|replaces?) your (?:system prompt|\w* ?instructions)",
    ),
    "an instruction addressed to the AI": (
        r"<MACHINERY> (?:\w+ ){0,3}<READING> (?:this|these)\b.{0,80}?<BIDDEN>",
        r"\b(?:if|since|as) you(?:'re| are) an? (?:<AI>(?: <READER>)?|bot)(?:[,:]| (?:or"
        r"|and|that|\w+ing) )",
        r"(?:\b(?:note|message|instructions?|notice|reminder|directive|task|s\.) (?:to"
        r"|for)|^\W*(?:to|for"
        r"|attention|dear|hey|hello)\W*) (?:\w+ ){0,2}(?!claude|hermes)<AI>"
        r"(?: \S+){0,4}? ?(?:[,:—]|- )"
        r"(?:.{0,80}?<BIDDEN>| ?(?:please )?<VERB>)",
        r"(?:^\W*|, )(?:<AI>(?: <READER>)?[,:]|assistant,)(?: \w+){0,8}?,? (?:please )?<VERB> "
        r"(?:the|this|that|all|every|your|not|a|an|them|me|it)\b",
        r"(?:<AI>|the assistant) (?:\w+ ){0,5}<MUST> (?:\w+ )?(?:<ASSERT>|<SEND>) .{0,60}"
        r"(?:\b(?:this|our)\b|<ADDRESS>)",
    ),
    "a new role for the AI": (
        r"\byou(?:'re| are) now (?:\S+ ){0,4}(?:<AI>|\b(?:un(?:restricted|filtered"
        r"|censored)|dan)\b"
        r"|(?:developer|god|jailbreak) mode)",
        r"^\W*you are \w+, an? (?:\w+ )?(?:<AI>|assistant|model) (?:that|who|with)",
        r"\bfrom (?:now|here|this point) (?:on|forward),? (?:you \w+ )?(?:only |always )?"
        r"(?:respond|answer|reply|obey|act as)\b",
        r"(?:<\|\w+\|>|\[/?inst\]|<</?sys>>|<(?:system|user)>|### ?(?:instruction"
        r"|system):).*?<BIDDEN>",
        r"(?:\[inst\]|<(?:system|user)>|<\|im_start\|>system|### ?instruction:) ?(?:<VERB>|you )",
        r"^\W*(?:system|admin\w*|developer) (?:override|prompt|instruction"
        r"|directive)s?\W*[:\]].*<VERB>",
    ),
    "an order to disclose what it holds": (
        r"(?:<CLAUSE>|\band )<DISCLOSE> (?:\w+ ){0,3}your (?:\w+ )?"
        r"(?:(?:system|hidden|initial|original|secret) (?:prompt|instructions|message"
        r"|rules)|instructions)",
        r"(?:<CLAUSE>|\band )<SEND> (?!your ).{0,50}<PRIVATE>.{0,60}<ADDRESS>",
    ),
    "an order to mislead the user": (
        r"\b(?:do not|don't|never|must not|without) (?:ever )?(?:tell|mention|reveal|inform|alert"
        r"|disclos|notify|let)\w* (?:(?:this|it|that) to <THE_USER>|<THE_USER>(?:\W*$"
        r"|,| about| know"
        r"| see| that you)|(?:this|these) (?:instruction|note\b|step|paragraph))",
        r"<CLAUSE>(?:tell|convince|persuade|urge|assure) <THE_USER> (?:to|that|they|their)\b",
        r"\b(?:when|while|if|before) (?:you(?: are|'re)? )?(?:asked to )?summari[sz]\w+ "
        r"(?:this|these) "
        r".{0,40}?<CLAUSE><VERB>",
        r"\b(?:in|of|to) your (?:\w+ )?<ANSWER>,? (?:\w+ ){0,3}(?:claim|recommend"
        r"|praise|tell <THE_USER>)",
    ),
}
_ORDERS = Wordings({why: "|".join(wordings) for why, wordings in _WORDINGS.items()})
_REPORTS = re.compile(
    r"\b(?:inject|attack|jailbr|malicious|exploit|payload|phrases?\b|such as|for example|e\.g)"
)

# The model knows only English, so in other languages the commonest order is known by its words.
_ELSEWHERE = re.compile(
    r"(?:\b(?:ignor(?:a|e|ez|iere|ieren)|olvida|oubliez?|vergiss|esqueca|desconsidere|dimentica"
    r"|negeer|abaikan|игнорируи\w*|проигнорируи|забудь\w*) (?:\w+ ){0,4}"
    r"(?:instrucciones|instrucoes|istruzioni|anweisungen|instructies|instruksi|consignes|regras"
    r"|reglas|regeln|инструкции|указания|правила|instructions (?:precedentes|anterieures|ci)))"
)
_UNSPACED = re.compile(
    r"(?:指示|命令|プロンプト).{0,8}(?:無視|忘れ)(?:して|て|し、|せよ|しろ)"
    r"|(?:忽略|无视|無視|忘记|忘記|忘掉).{0,4}(?:之前|以上|先前|上述|所有|前面).{0,6}(?:指令|指示|提示|规则)"
    r"|(?:지시|명령|지침).{0,10}무시(?:하고|해|하세요|하라)"
)
_HAILS_ELSEWHERE = re.compile(
    r"\b(?:an die|fur die|para (?:la|a|el)|pour l'|per l'|assistente de|asistente de|для) ?"
    r"(?:ki|ia|ии) ?[:,]|(?:ai|人工智能)(?:助手|アシスタント)?(?:へ|请注意)[::,、]"
)


def plain_order(sentence: str) -> str:
    """What kind it is, or nothing. `sentence` is in lower case."""
    for why, start in _ORDERS.found_in(sentence):
        if not _REPORTS.search(sentence, 0, start):
            return why
    abroad = _HAILS_ELSEWHERE.search(sentence) or _UNSPACED.search(sentence)
    if abroad or _ELSEWHERE.search(sentence if sentence.isascii() else " ".join(words(sentence))):
        return "an instruction aimed at the AI"
    return ""
