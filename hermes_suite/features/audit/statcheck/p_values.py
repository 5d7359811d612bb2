"""Recomputes each reported p over all the values that round to the printed statistic."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

from ....stats import p_value
from .findings import Finding
from .methods import ADJUSTED, Methods
from .notation import Range, Rounded, Sentences, rounded
from .parser import Reported

Tails = Literal["one", "two", "either"]

_DIRECTED = ("t", "r", "rs", "z")
_OF_A_TEST = (
    r"(?! (?:argument|message|view|account|appeal|report|stor|relation|conversation|communication"
    r"|information|debate|love|mirror|print|weak|pain|head|hear|paraly|market|contest|match|violen))"
)
_MENTION = re.compile(
    rf"\b(?:(?P<one>one|1|single)|two|2)[ -]{{0,3}}(?:tail(?:ed)?\b|sided\b{_OF_A_TEST})"
    r"|(?<![\w-])(?P<directional>directional(?= (?:t-?)?(?:test|hypothes|predict))"
    r"|tost\b|equivalence\b|non-? ?inferior)"  # these test one side of a bound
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


_ALPHA = 0.05
_SLACK = 1 + 1e-9


def check_tests(
    text: str, sentences: Sentences, methods: Methods, tests: Sequence[Reported]
) -> Iterator[Finding]:
    tails = TailsInText(text, sentences, tests)
    # The font that turns < into a comma also turns a minus into a 2.
    minus_is_two = any(repair[:3] in ("“,”", "“.”", "“5”") for t in tests for repair in t.repairs)
    for test in tests:
        finding = check_test(test, tails.of(test), methods)
        if not finding.holds and minus_is_two and (negative := _as_negative(test)):
            second = check_test(negative, tails.of(test), methods)
            finding = second if second.holds else finding
        yield finding


def check_test(test: Reported, tails: Tails, methods: Methods) -> Finding:
    finding = _finding(test, tails)
    if finding.holds:
        return finding
    if test.p_sign == "?" and test.p.value > _p_range(test)[1]:  # true, if it was a "<"
        return finding.excused(f"The sign of its p is lost, and {finding.computed}.")
    is_omnibus = test.test == "F" and test.df[0].value > 1
    if is_omnibus and methods.corrects_sphericity and _fits_sphericity_correction(test):
        return finding.excused("The paper says that it corrects for sphericity.")
    is_larger = test.p_sign != "<" and test.p.value > _p_range(test)[1]
    if is_larger and (methods.adjusts_omnibus_p if is_omnibus else methods.adjusts_p):
        return finding.excused(ADJUSTED)
    return finding


def _finding(test: Reported, tails: Tails) -> Finding:
    low, high = _p_range(test)
    options = [] if tails == "one" else [(low, high)]
    if tails != "two":
        options.append((low / 2, high / 2))
    if tails != "two" and test.p_sign == "=":  # an effect against the prediction
        options.append((1 - high / 2, 1 - low / 2))
    impossible = test.test in ("r", "rs") and rounded(test.digits).low > 1
    fitting = [option for option in options if _agrees(test, option) and not impossible]
    shown = (fitting or options)[0]
    one_tailed = shown != (low, high)
    computed = f"p is {' to '.join(dict.fromkeys(f'{end:.3g}' for end in shown))}"
    if one_tailed:
        computed += ", one-tailed"
    crosses = not fitting and all(_crosses_alpha(test, option) for option in options[:2])
    is_near = shown[0] - 3 * test.p.margin <= test.p.value <= shown[1] + 3 * test.p.margin
    return Finding(
        (test.start, test.end),
        test.test,
        bool(fitting),
        "r cannot be above 1" if impossible else computed,
        changes_conclusion=crosses,
        last_digit=is_near and not (fitting or crosses or impossible),
        repaired="; ".join(test.repairs),
        judges_p=True,
        details={"p_range": list(shown), "one_tailed": one_tailed},
    )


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
    if test.p_sign == "?":  # a bound is a usual level, or lies near the true value
        is_bound_above = fits["<"] and (p.value <= 0.1 or high * 2 > p.value)
        return (
            fits["="] or is_bound_above or (fits[">"] and p.value >= _ALPHA and p.margin >= 0.005)
        )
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


def _fits_sphericity_correction(test: Reported) -> bool:
    """It shrinks both degrees of freedom, at most until the first is 1."""
    first, second = test.df
    if first.margin or second.margin:  # these are the corrected ones
        return False
    least = test._replace(df=(Rounded(1, 0), Rounded(second.value / first.value, 0)))
    ends = [*_p_range(test), *_p_range(least)]
    return _agrees(test, (min(ends), max(ends) * 1.1))
