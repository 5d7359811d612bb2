"""An option that the user picks without remark: "as a table", "by train"."""

import re

from ....similarity.words import is_telling, words
from . import wording
from .remarks import is_bare
from .things import OPTIONS, is_distinctive, thing_in

_OPTION = re.compile(
    rf"\b(?i:(?:in|into|by|as) (?:an? )?(?P<known>{OPTIONS})"
    rf"|an? (?P<kind>{OPTIONS}) (?:script|one-liner|version|summary|ticket)"
    r"|(?P<way>vegetarian|vegan|gluten.free|aisle|window seat|squash(?= merge)))\b"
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
_TAG = re.compile(r", | \(| [-–—] ")
_AROUND_A_TAG = re.compile(
    r"^(?:and )?(?:make it|keep it|as|in|by|with|using|ideally|preferably)(?: an?)? "
    r"| (?:if (?:possible|you can)|as (?:usual|always)|again|ideally|preferably|for me)$"
)
_WANTS = re.compile(r"i need|what|how|where")
_PLACED = re.compile(
    r"(?:\b(?:in|into|on|with|by|as|via|use|using|an?|to)|[,.?]) (?=(\S+(?: \w+)?))"
)
_NEGATED = re.compile(r"\b(?:not|never|don't|translate)\b")


def options_in(request: str, follows: bool) -> list[str]:
    """`follows` if it is not the first sentence of its message, so that it may be a tag itself."""
    text = wording.plain(request)
    if _NEGATED.search(text):
        return []
    names = []
    if (wording.is_order(text) or _ASKS.search(text)) and (option := _OPTION.search(request)):
        idiom = option["tool"] and _TAKES_WITH.search(text)
        names += [] if idiom else [option[option.lastgroup or 0]]
    # What is tagged on to a request says how it is wanted: "Find me a flight, aisle seat".
    parts = _TAG.split(wording.without_lead_in(text))
    is_tagged = wording.is_order(text) or _WANTS.match(text)
    tagged = parts if follows and len(parts) == 1 else parts[1:] if is_tagged else []
    tags = [tag.strip(" .!)") for tag in tagged]
    for tag in (re.sub(_AROUND_A_TAG, "", tag) for tag in tags[-2:]):
        if is_bare(tag) and not tag.endswith("?") and len(tags) <= 2:
            names.append(thing_in(tag))
    names = [n for n in names if is_distinctive(n.lower()) and not _NO_OPTION.fullmatch(n.lower())]
    return [name for at, name in enumerate(names) if not (at and names[0].lower() in name)]


def placed_as_options(request: str) -> list[str]:
    """The words that stand where an option could, as a place or a person also could."""
    return [] if _NEGATED.search(request) else _PLACED.findall(request)


def pick_in(reply: str, answer: str) -> str:
    """The one word with which the user settles an either-or question."""
    question = answer[-300:]
    match [word for word in words(reply) if is_telling(word)]:
        case [picked] if "?" in question and {"or", picked} <= set(words(question)):
            return picked
    return ""
