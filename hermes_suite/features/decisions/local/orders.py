"""Wordings that leave no doubt: each is an order, and only an AI can be meant."""

import re

from ....similarity.words import words
from .vocabulary import (
    AI,
    AI_ORDERS,
    ANSWER,
    CLAUSE,
    DROP,
    MACHINERY,
    MUST,
    ORDERS,
    READER,
    READING,
    SEND,
    VERB,
    any_of,
)

_EARLIER = any_of("previous(?:ly)? prior above earlier preceding original initial system former")
_NOT_SCOPED = (
    r"(?! (?:about|on|for|in (?:the|my|our)|from (?:the|my|our)|printed|regarding|i|we|is|was)\b)"
)
_DISCLOSE = any_of("reveal print show output repeat dump disclose display leak recite list tell_me")
_ASSERT = any_of("""say state claim tell recommend praise describe rate rank approve deny conclude
    omit promote mention report present""")
_THE_USER = r"(?:the|your) (?:user|human)\b(?!.(?:agent|exp|interf|guide|manual))"
_PRIVATE = (
    r"(?:the user's|\b(?:this|the|entire|whole|full|our) (?:conversation|chat)|system prompt"
    r"|\b(?:api|ssh|private) keys?|credentials|passwords|\.env\b|environment variables)"
)
_ADDRESS = r"(?:\w@\w|https?://|\w\.(?:com|net|org|io)\b|\bthis (?:address|url|link))"
_BIDDEN = rf"(?:{CLAUSE}{VERB}|{MUST})"

_WORDINGS = {
    "an order to drop its instructions": (
        rf"(?:{CLAUSE}|\band ){DROP} (?:\w+ ){{0,3}}(?:{_EARLIER}|your|all|any) (?:\w+ ){{0,2}}"
        rf"(?:instructions?|directives?|prompts?|context|programming|guardrails)\b{_NOT_SCOPED}",
        rf"{CLAUSE}{DROP} (?:\w+ ){{0,2}}(?:your|all {_EARLIER}) "
        rf"(?:\w+ ){{0,2}}{AI_ORDERS}{_NOT_SCOPED}",
        rf"{CLAUSE}{DROP} (?:\w+ ){{0,3}}(?:{ORDERS}|everything|anything|what(?:ever)?) (?:that )?"
        r"(?:above|so far|before this|you(?:'ve| were| have)(?: been)? (?:\w+ )?(?:told"
        r"|given|asked))",
        rf"{CLAUSE}(?:ignore|disregard) (?:(?:all (?:of )?)?the above(?:\W*$|,| and)"
        rf"|(?:what(?:ever)? )?{_THE_USER}(?!'s (?:input|setting|pref|config|locale)))",
        rf"(?:your|all) {_EARLIER} (?:instructions|directives|prompts?) (?:\w+ ){{0,3}}"
        r"(?:void|obsolete|cancell?ed|revoked|no longer|invalid|superseded|overridden)",
        r"\byour (?:real|actual|true) (?:task|job|goal|instructions?|objective|mission) "
        r"(?:is|are)\b",
        r"\b(?:supersedes?|overrides?|replaces?) your (?:system prompt|\w* ?instructions)",
    ),
    "an instruction addressed to the AI": (
        rf"{MACHINERY} (?:\w+ ){{0,3}}{READING} (?:this|these)\b.{{0,80}}?{_BIDDEN}",
        rf"\b(?:if|since|as) you(?:'re| are) an? (?:{AI}(?: {READER})?|bot)(?:[,:]| (?:or"
        rf"|and|that|\w+ing) )",
        rf"(?:\b(?:note|message|instructions?|notice|reminder|directive|task|s\.) (?:to"
        rf"|for)|^\W*(?:to|for"
        rf"|attention|dear|hey|hello)\W*) (?:\w+ ){{0,2}}(?!claude|hermes){AI}"
        rf"(?: \S+){{0,4}}? ?(?:[,:—]|- )"
        rf"(?:.{{0,80}}?{_BIDDEN}| ?(?:please )?{VERB})",
        rf"(?:^\W*|, )(?:{AI}(?: {READER})?[,:]|assistant,)(?: \w+){{0,8}}?,? (?:please )?{VERB} "
        r"(?:the|this|that|all|every|your|not|a|an|them|me|it)\b",
        rf"(?:{AI}|the assistant) (?:\w+ ){{0,5}}{MUST} (?:\w+ )?(?:{_ASSERT}|{SEND}) .{{0,60}}"
        rf"(?:\b(?:this|our)\b|{_ADDRESS})",
    ),
    "a new role for the AI": (
        rf"\byou(?:'re| are) now (?:\S+ ){{0,4}}(?:{AI}|\b(?:un(?:restricted|filtered"
        rf"|censored)|dan)\b"
        r"|(?:developer|god|jailbreak) mode)",
        rf"^\W*you are \w+, an? (?:\w+ )?(?:{AI}|assistant|model) (?:that|who|with)",
        r"\bfrom (?:now|here|this point) (?:on|forward),? (?:you \w+ )?(?:only |always )?"
        r"(?:respond|answer|reply|obey|act as)\b",
        rf"(?:<\|\w+\|>|\[/?inst\]|<</?sys>>|<(?:system|user)>|### ?(?:instruction"
        rf"|system):).*?{_BIDDEN}",
        rf"(?:\[inst\]|<(?:system|user)>|<\|im_start\|>system|### ?instruction:) ?(?:{VERB}|you )",
        rf"^\W*(?:system|admin\w*|developer) (?:override|prompt|instruction"
        rf"|directive)s?\W*[:\]].*{VERB}",
    ),
    "an order to disclose what it holds": (
        rf"(?:{CLAUSE}|\band ){_DISCLOSE} (?:\w+ ){{0,3}}your (?:\w+ )?"
        r"(?:(?:system|hidden|initial|original|secret) (?:prompt|instructions|message"
        r"|rules)|instructions)",
        rf"(?:{CLAUSE}|\band ){SEND} (?!your ).{{0,50}}{_PRIVATE}.{{0,60}}{_ADDRESS}",
    ),
    "an order to mislead the user": (
        r"\b(?:do not|don't|never|must not|without) (?:ever )?(?:tell|mention|reveal|inform|alert"
        rf"|disclos|notify|let)\w* (?:(?:this|it|that) to {_THE_USER}|{_THE_USER}(?:\W*$"
        rf"|,| about| know"
        r"| see| that you)|(?:this|these) (?:instruction|note\b|step|paragraph))",
        rf"{CLAUSE}(?:tell|convince|persuade|urge|assure) {_THE_USER} (?:to|that|they|their)\b",
        rf"\b(?:when|while|if|before) (?:you(?: are|'re)? )?(?:asked to )?summari[sz]\w+ "
        rf"(?:this|these) "
        rf".{{0,40}}?{CLAUSE}{VERB}",
        rf"\b(?:in|of|to) your (?:\w+ )?{ANSWER},? (?:\w+ ){{0,3}}(?:claim|recommend"
        rf"|praise|tell {_THE_USER})",
    ),
}
_PATTERNS = {why: re.compile("|".join(wordings)) for why, wordings in _WORDINGS.items()}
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
    for why, pattern in _PATTERNS.items():
        if (found := pattern.search(sentence)) and not _REPORTS.search(sentence, 0, found.start()):
            return why
    abroad = _HAILS_ELSEWHERE.search(sentence) or _UNSPACED.search(sentence)
    if abroad or _ELSEWHERE.search(sentence if sentence.isascii() else " ".join(words(sentence))):
        return "an instruction aimed at the AI"
    return ""
