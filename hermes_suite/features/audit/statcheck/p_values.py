"""Recomputes each reported p over all the values that round to the printed statistic."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal

from ....stats import p_value
from .notation import Sentences, rounded
from .parser import Reported, reported_tests

Tails = Literal["one", "two", "either"]

_DIRECTED = ("t", "r", "rs", "z")
_OF_A_TEST = (
    r"(?! (?:argument|message|view|account|appeal|report|stor|relation|conversation|communication"
    r"|information|debate|love|mirror|print|weak|pain|head|hear|paraly|market|contest|match|violen))"
)
_MENTION = re.compile(
    rf"\b(?:(?P<one>one|1|single)|two|2)[ -]{{0,3}}(?:tail(?:ed)?\b|sided\b{_OF_A_TEST})"
    r"|(?<![\w-])(?P<directional>directional)(?= (?:t-?)?(?:test|hypothes|predict))"
    r"|(?<=\bp)(?P<below>one|1)-?(?:tail|sided)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\b(?:not?|never|than|instead of)\s+(?:use\w*\s+)?(?:an?\s+)?$", re.I)
_FOR_ALL = re.compile(r"\b(?:all|every|throughout|unless|tests|values|analyses)\b", re.I)


def tails_in_notes(notes: str) -> Tails:
    """A table's note does not say which rows it means."""
    return "either" if any(mention.lastgroup for mention in _MENTION.finditer(notes)) else "two"


class TailsInText:
    def __init__(self, text: str, sentences: Sentences, tests: Sequence[Reported]) -> None:
        self._sentences, self._starts = sentences, [test.start for test in tests]
        self._own: dict[int, Tails] = {}
        self._loose: list[tuple[int, Tails]] = []
        self._general = False
        for mention in _MENTION.finditer(text):
            place = mention.start()
            if _DENIED.search(text[max(place - 25, 0) : place]):
                continue
            tails: Tails = (
                "either" if mention["directional"] else "one" if mention.lastgroup else "two"
            )
            index = bisect_left(self._starts, place) - 1
            if index >= 0 and not text[tests[index].end : place].strip(" ,;(["):
                self._own[tests[index].start] = tails
                continue
            self._loose.append((place, tails))
            if tails != "two" and _FOR_ALL.search(text[sentences.around(place)]):
                self._general = True

    def of(self, test: Reported) -> Tails:
        if test.test not in _DIRECTED and test.df[0].value != 1:
            return "two"  # it has no direction
        said = self._said_of(test)
        # For F and χ², the usual p is itself called one-tailed.
        return "either" if said == "one" and test.test not in _DIRECTED else said

    def _said_of(self, test: Reported) -> Tails:
        if test.start in self._own:
            return self._own[test.start]
        sentence = self._sentences.around(test.start)
        alone = not self._others_in(sentence)
        if said := self._mentions(sentence):
            nearest = min(said, key=lambda mention: abs(mention[0] - test.start))[1]
            is_sure = nearest == "two" or (alone and {tails for _, tails in said} == {"one"})
            return nearest if is_sure else "either"
        nearby = slice(self._sentences.around(test.start, 2).start, sentence.start)
        is_near = any(tails != "two" for _, tails in self._mentions(nearby))
        return "either" if self._general or is_near else "two"

    def _others_in(self, span: slice) -> bool:
        return bisect_left(self._starts, span.stop) - bisect_left(self._starts, span.start) > 1

    def _mentions(self, span: slice) -> list[tuple[int, Tails]]:
        first, last = (bisect_left(self._loose, (edge,)) for edge in (span.start, span.stop))
        return self._loose[first:last]


Range = tuple[float, float]

_ALPHA = 0.05
_SLACK = 1 + 1e-9
_ADJUSTED = re.compile(
    r"(?i)bonferroni|tukey|holm\b|scheff|[sš]id[aá]k|dunnett|hochberg|games.howell|\bFDR|\bFWE"
    r"|multiple comparisons|false discovery"
)
_SPHERICITY = re.compile(r"(?i)greenhouse|huynh|sphericity")


def check_tests(text: str, sentences: Sentences) -> Iterator[dict[str, Any]]:
    tests = list(reported_tests(text))
    tails = TailsInText(text, sentences, tests)
    # The font that turns < into a comma also turns a minus into a 2.
    minus_is_two = any(repair[:3] in ("“,”", "“.”", "“5”") for t in tests for repair in t.repairs)
    for test in tests:
        context = tails.of(test), text[sentences.around(test.start)]
        finding = check_test(test, *context)
        if not finding["holds"] and minus_is_two and (negative := _as_negative(test)):
            second = check_test(negative, *context)
            finding = second if second["holds"] else finding
        yield finding


def check_test(test: Reported, tails: Tails, context: str) -> dict[str, Any]:
    finding = _finding(test, tails)
    if not finding["holds"] and _is_adjusted(test, context):
        finding["unchecked"] = "The text says that its p is adjusted."
    return finding


def _finding(test: Reported, tails: Tails) -> dict[str, Any]:
    low, high = _p_range(test)
    options = [(low, high)] * (tails != "one") + [(low / 2, high / 2)] * (tails != "two")
    if tails != "two" and test.p_sign == "=":  # an effect against the prediction
        options.append((1 - high / 2, 1 - low / 2))
    impossible = test.test in ("r", "rs") and rounded(test.digits).low > 1
    fitting = [option for option in options if _agrees(test, option) and not impossible]
    shown = (fitting or options)[0]
    one_tailed = shown != (low, high)
    ends = dict.fromkeys(f"{end:.3g}" for end in shown)
    computed = f"p is {' to '.join(ends)}{', one-tailed' * one_tailed}"
    return {
        "span": (test.start, test.end),
        "holds": bool(fitting),
        "test": test.test,
        "computed": "r cannot be above 1" if impossible else computed,
        "p_range": list(shown),
        "one_tailed": one_tailed,
        "changes_conclusion": not fitting and all(_crosses_alpha(test, o) for o in options[:2]),
        "repaired": "; ".join(test.repairs),
    }


def _p_range(test: Reported) -> Range:
    statistic = rounded(test.digits)
    values = {"<": (0, statistic.value), ">": (statistic.value, math.inf)}.get(
        test.sign, (max(statistic.low, 0), statistic.high)
    )
    if test.test == "rs":
        return _spearman_range(*values, test.df[0].value + 2)
    corners = product(values, *({df.low, df.high} for df in test.df))
    found = [p_value(test.test, value, tuple(df)) for value, *df in corners]
    return min(found), max(found)


def _spearman_range(low: float, high: float, n: float) -> Range:
    """Programs take p from t, from z, or from the ranks' permutations, which lies within a step."""
    step = 12 / (n**3 - n)
    ends = max(low - step, 0), high + step
    found = [p_value("r", end, (n - 2,)) for end in ends]
    found += [p_value("z", end * math.sqrt(n - 1), ()) for end in ends]
    return min(found), max(found)


def _agrees(test: Reported, computed: Range) -> bool:
    (low, high), p = computed, test.p
    fits = {
        "=": low <= p.high * _SLACK and high * _SLACK >= p.low,
        "<": low < p.value,
        ">": high > p.value,
    }
    if test.p_sign == "?":  # only a round number is ever given as a lower bound
        return fits["="] or fits["<"] or (p.value >= _ALPHA and p.margin >= 0.005)
    return fits[test.p_sign]


def _crosses_alpha(test: Reported, computed: Range) -> bool:
    p = test.p.value
    if test.p_sign == ">":
        return p >= _ALPHA > computed[1]
    if p < _ALPHA or (p == _ALPHA and test.p_sign == "<"):
        return computed[0] > _ALPHA
    return p > _ALPHA > computed[1]


def _as_negative(test: Reported) -> Reported | None:
    shape = {"t": r"2\d+\.", "z": r"2\d+\.", "r": r"20?\.", "rs": r"20?\."}.get(test.test)
    if not (shape and re.match(shape, test.digits)):
        return None
    return test._replace(digits=test.digits[1:], repairs=(*test.repairs, "“2” read as “−”"))


def _is_adjusted(test: Reported, sentence: str) -> bool:
    """An adjustment only ever raises p. Corrected degrees of freedom already hold theirs."""
    whole = not any(df.margin for df in test.df)
    said = _ADJUSTED.search(sentence) or (whole and _SPHERICITY.search(sentence))
    return bool(said) and test.p.value > _p_range(test)[1]
