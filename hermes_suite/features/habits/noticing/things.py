"""What a phrase names, if that could be a way of doing things."""

import re
from itertools import takewhile

from ....similarity.words import is_telling, stem, terms
from .sides import WORD

OPTIONS = (
    r"table|checklist|bullets|bullet points|prose|pdf|docx|xlsx|excel|spreadsheet|svg|png|html"
    r"|plain text|bash|zsh|powershell|python|typescript|javascript|rust|golang|kotlin|ruby"
    r"|train|bus|bike|ferry|economy|business class|kilomet(?:re|er)s|km|miles|grams|ounces|pounds"
    r"|(?:12|24)[ -]hour|[a-z]+_case|camelcase|tabs|spaces|(?:single|double) quotes|lower ?case"
    r"|vegetarian|vegan|gluten.free|aisle|window seat|squash|landscape|sqlite|postgres|mermaid"
)
"""Common formats, languages, ways to travel and units, which are options wherever they stand."""

_MOST_WORDS = 3
_EVERYDAY = frozenset(
    terms(
        """add put use used write wrote say said give keep take call show see look try run rerun
        start stop fix check change update open close send sent save find found read include
        pull commit push merge deploy build test install delete remove cancel book pay proceed
        continue retry undo revert restart finish wait help work know think mean ask forget
        forgot prefer worry bother mind care touch happen understand remember matter sound feel
        seem hear fan good great fine nice cool perfect right wrong sure sorry bad better best
        correct true ready possible necessary able happy glad clear exactly lol haha ugh hmm
        nope nah wow awesome yep first second third last next new old previous latest original
        current different whole real way time day week month today tomorrow bit lot little kind
        sort stuff part rest half end top bottom left bigger smaller larger faster big small
        high low early earlier late later file folder line code function page version branch
        error bug problem issue idea option question answer result output reason case point luck
        rush hurry longer detail talk soon anymore two three appreciate hope interested alright
        yuck typo import flag cache simple monday tuesday wednesday thursday friday saturday
        sunday noon morning afternoon evening"""
    )
)
"""Any two conversations may share one of these."""
_NO_NAME = re.compile(r"'|\d{3}|(?:al|ent|ate|ful|ite|ous)ly$")
_POINTS = re.compile(r"\W*(?:\w+ )?(?:the|my|his|her|their|our) (?!\w+ (?:format|style)\b)")


def is_distinctive(word: str) -> bool:
    return is_telling(word) and not _NO_NAME.search(word) and stem(word) not in _EVERYDAY


def thing_in(phrase: str, particular: bool = True) -> str:
    """Its first run of telling words. A `particular` one may be "the" thing of the task."""
    found = WORD.findall(phrase)
    start = next((at for at, word in enumerate(found[:6]) if is_distinctive(word)), None)
    if start is None or (not particular and _POINTS.match(phrase)):
        return ""
    run = takewhile(_goes_on, found[start + 1 :])
    thing = " ".join([found[start], *run][:_MOST_WORDS])
    return "" if re.fullmatch(r"\w+[^e]ed", thing) else thing


def _goes_on(word: str) -> bool:
    return (is_telling(word) and "'" not in word) or word[0].isdigit()
