"""An option that the user picks without remark: "as a table", "by train"."""

import re

from ....similarity.words import is_telling, words
from . import wording

OPTIONS = (
    r"table|checklist|bullets|bullet points|prose|pdf|docx|xlsx|excel|spreadsheet|svg|png|html"
    r"|plain text|bash|zsh|powershell|python|typescript|javascript|rust|golang|kotlin|ruby"
    r"|train|bus|bike|ferry|economy|business class|kilomet(?:re|er)s|km|miles|grams|ounces|pounds"
    r"|(?:12|24)[ -]hour|[a-z]+_case|camelcase|tabs|spaces|(?:single|double) quotes|lower ?case"
)
"""Common formats, languages, ways to travel and units, which are options wherever they stand."""

_OPTION = re.compile(
    rf"\b(?i:(?:in|into|by|as) (?:an? )?(?P<known>{OPTIONS})"
    rf"|an? (?P<kind>{OPTIONS}) (?:script|one-liner|version|summary|ticket))\b"
    r"|\b(?:(?:[Uu]sing|via|[Uu]se|as(?: an?)?) (?P<any>[A-Za-z][\w.+#-]*\w)"
    r"|with (?P<tool>[a-z][\w.+-]*\w)"
    rf"|in (?P<form>(?i:{wording.FORMS})))"
    r"(?=\W*$|,| (?:please|pls|and|to|for|about|format)\b)"
)
_TAKES_WITH = re.compile(
    r"\b(?:sync|merge|compare|start|begin|continue|help|deal|work|meet|share|talk|go|replace)\b"
)
_NO_OPTION = re.compile(r"usual|possible|needed|follows|draft|example|care|caution|error|details?")
_ASKS = re.compile(r"\b(?:please|i need|i want|i'd like)\b")
_NEGATED = re.compile(r"\b(?:not|never|don't)\b")


def option_in(request: str) -> str:
    text = wording.plain(request)
    asks = (wording.is_order(text) or _ASKS.search(text)) and not _NEGATED.search(text)
    if not (asks and (option := _OPTION.search(request))):
        return ""
    name = option[option.lastgroup or 0]
    idiom = _NO_OPTION.fullmatch(name.lower()) or (option["tool"] and _TAKES_WITH.search(text))
    return name if is_telling(name.lower()) and not idiom else ""


def pick_in(reply: str, answer: str) -> str:
    """The one word with which the user settles an either-or question."""
    question = answer[-300:]
    match [word for word in words(reply) if is_telling(word)]:
        case [picked] if "?" in question and {"or", picked} <= set(words(question)):
            return picked
    return ""
