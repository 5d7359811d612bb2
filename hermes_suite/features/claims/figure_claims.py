"""Finds a figure that a result gives otherwise.

A figure that no result holds may be known or worked out, so that alone proves nothing. It is
flagged only where a result has the number whose place it has taken: one under the same label, one
with the same digits, or the cell that the number check binds it to.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from ...core.text import truncate
from ...evidence.numbers.quantities import Quantity, quantities_in
from ...evidence.numbers.words import content
from ...evidence.observation import Observation
from ...host.tools.effects import EDITS
from .case import Case, Finding, Judgement, describe, flagged
from .sentences import Sentence, words

_RESULTS_READ, _LONGEST_RESULT, _MOST_OPERANDS, _MOST_FIGURES = 12, 8000, 40, 60
_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_NUMBER = re.compile(_DIGITS)
# Not a part of a date, a time, a version or an id.
_AMOUNT = re.compile(rf"(?<![\w.#/])(?<!\w-)(?<!\d:)(?>{_DIGITS})(?![-:/.]\d|[\w]*\d)")
_IS_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|[ch]|cpp|rb|php)\b|\bgit\b")
_IS_DERIVED = words(r"tax|VAT|discount|fees?|plus|minus|convert\w*|estimat\w+|equiv\w+")
_IS_SUMMED = words(
    r"total\w*|sum|overall|altogether|combined|averag\w+|mean|median|after|leaves|left|remain\w*"
)
_UNIT = re.compile(
    r"(?i) ?(°[CF]?|[kmgt]i?b|mph|km/h|[kcm]?m|miles?|feet|ft|inch(?:es)?|k?g|lbs?|pounds?|oz"
    r"|m?l|cups?|ms|(?:second|minute|hour|day|week|month|year)s?)(?!\w)"
)
_IS_DIVIDED = re.compile(r"(?i)\b(?:per|each|an? (?:day|night|week|month)|ratio|times|avg)\b|[/÷]")
_IS_ROUGH = re.compile(
    r"(?i)(?:[~≈<>]|\b(?:about|around|roughly|nearly|almost|approx\w*|over|under|above|below|than"
    r"|least|most|up to|some|my \w+))\W*$"
)
_IS_A_PLACE = re.compile(r"(?i)(?:\blines? |\w:|\d[-–]|#)$")
_IS_A_FIELD = re.compile(r"[:=|][\s`$€£]*$")


@dataclass
class _Figure:
    """A number with the words around it, in an answer or a result."""

    text: str
    value: float
    before: str
    after: str

    @cached_property
    def label(self) -> tuple[str, ...]:
        return content(self.before)[-3:]

    @cached_property
    def noun(self) -> tuple[str, ...]:
        """What it counts, as in "12 errors"."""
        return content(self.after)[:1] if re.match(r"[\s`.]+[^\W\d]", self.after) else ()

    @property
    def is_small(self) -> bool:
        """Such a number occurs in any record, and can be counted by eye."""
        return self.value < 20 and self.value.is_integer()

    @cached_property
    def digits(self) -> str:
        return f"{self.value:f}".rstrip("0").rstrip(".")


class _Given(NamedTuple):
    figure: _Figure
    call: Observation

    def goes_with(self, said: _Figure) -> bool:
        """By a word of their labels. A number that is a whole result is named by its call."""
        if len(self.call.output) < 40 and self.call.output.strip() == self.figure.text:
            names = content(self.call.command or self.call.tool)
            return not {*said.label[-1:], *said.noun}.isdisjoint(names)
        return not {*said.label[-2:], *said.noun}.isdisjoint(
            self.figure.label[-2:] or self.figure.noun
        )

    @property
    def verdict(self) -> Judgement:
        text, before, after = self.figure.text, self.figure.before, self.figure.after
        label = " ".join(re.findall(r"[^\W\d]+", before)[-2:])
        given = truncate(
            f"{text} for {label}" if label else " ".join([text, *after.split()[:1]]), 60
        )
        return flagged(f"the result has {given} ({describe(self.call)})", self.call)


def check(case: Case) -> Iterator[Finding]:
    if not (_NUMBER.search(case.answer) and (results := _results(case))):
        return
    record, slips, others = _Record(case, results), list[Finding](), list[Finding]()
    unexplained, copied, changed = dict[int, Quantity](), 0, 0
    for sentence, quantity, said in record.said:
        start, end = sentence.span(quantity.start, quantity.end)
        is_new, given = record.lacks(said, quantity), None
        if is_new and (slip := record.miscopied(said, quantity, sentence)):
            slips.append(Finding("figure", start, end, slip.verdict))
        elif sentence.states(quantity.start, quantity.end) and not record.may_differ(said):
            if said.is_small:
                given = record.under_the_same_name(said)
            elif is_new and not record.works_out(quantity, sentence):
                given = record.under_the_same_name(said) or record.left_out(said, sentence)
                unexplained |= {} if given else {end: quantity._replace(start=start, end=end)}
        others += [Finding("figure", start, end, given.verdict)] if given else []
        changed += bool(is_new or given)
        copied += not (is_new or said.is_small)
    if changed > copied + 1:  # as in a recipe for more people, they are meant to differ
        others, unexplained = [], {}
    if slips or others or unexplained:
        from ...evidence.numbers import output

        if not (case.leaves_analyses and output.is_analysis(case.calls)):
            yield from slips + others
            yield from _check_tables(case, results, unexplained) if unexplained else ()


def _results(case: Case) -> list[Observation]:
    def is_telling(call: Observation) -> bool:
        is_code = call.tool in EDITS or (call.only_looked and _IS_CODE.search(call.request))
        is_aside = call.runs or call.git or call.failure or "todo" in call.tool.lower()
        return 0 < len(call.output) <= _LONGEST_RESULT and not (is_code or is_aside)

    results = [call for call in case.turn[-2 * _RESULTS_READ :] if is_telling(call)]
    while len(results) > _RESULTS_READ or sum(len(c.output) for c in results) > 3 * _LONGEST_RESULT:
        del results[0]
    return results


def _stated(case: Case) -> Iterator[tuple[Sentence, Quantity, _Figure]]:
    prose = (each for each in case.sentences if _NUMBER.search(each.text))
    for sentence in (each for each in prose if not _IS_DERIVED.search(each.text)):
        for quantity in quantities_in(sentence.text):
            before, after = sentence.text[: quantity.start], sentence.text[quantity.end :]
            digits = _NUMBER.search(sentence.text, quantity.start, quantity.end)
            if digits and not _IS_A_PLACE.search(before):
                yield sentence, quantity, _Figure(digits[0], quantity.value, _lead(before), after)


def _figures_in(output: str) -> Iterator[_Figure]:
    heading = ""
    for line in re.split(r"\n|\\n", output):
        for found in _AMOUNT.finditer(line):
            start, end = found.span()
            before = (
                heading if found[0] == line.strip() else _lead(line[max(start - 80, 0) : start])
            )
            yield _Figure(found[0], _values(found[0])[0], before, line[end : end + 30])
        heading = line if line.endswith(":") else ""


def _lead(text: str) -> str:
    """The words since the last comma or number. Both ends of a range have the same."""
    text = re.sub(r"\d[\d.,]* (?:[-–]|to) [$€£]?$", "", text)
    return re.split(r"[,;{\[\d]", text)[-1]


def _values(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _are_alike(one: float, other: float) -> bool:
    return other / 2 < one < other * 2


def _swaps(digits: str) -> Iterator[float]:
    """The numbers in which two neighbouring digits have changed places."""
    for at in range(len(digits) - 1):
        swapped = digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :]
        if digits[at : at + 2].isdecimal() and not re.match(r"0\d", swapped):
            yield float(swapped)


class _Record:
    """The numbers behind an answer."""

    def __init__(self, case: Case, results: Sequence[Observation]) -> None:
        self._case, self._results = case, results
        self.said = list(islice(_stated(case), _MOST_FIGURES))

    @cached_property
    def _given(self) -> list[_Given]:
        """The latest result first."""
        return [_Given(f, call) for call in self._results[::-1] for f in _figures_in(call.shown)]

    @cached_property
    def _stated(self) -> list[float]:
        return _values(self._case.answer)

    @cached_property
    def _returned(self) -> list[float]:
        return sorted({value for call in self._results for value in _values(call.output)})

    def _has(self, low: float, high: float) -> bool:
        at = bisect_left(self._returned, low * (1 - 1e-12))
        return at < len(self._returned) and self._returned[at] <= high * (1 + 1e-12)

    @cached_property
    def _texts(self) -> list[str]:
        calls = reversed(self._case.calls)
        return [self._case.asked, *(text for c in calls for text in (c.output, c.supplied))]

    def under_the_same_name(self, said: _Figure) -> _Given | None:
        """The answer repeats the last result's wording, as in "Passed: 9", with another number."""
        is_field = _IS_A_FIELD.search(said.before)
        if not (label := said.label or tuple(_IS_SUMMED.findall(said.before.lower()))):
            return None
        if not any(label[-1] in call.output.lower() for call in self._results):
            return None
        same = [
            given
            for given in self._given
            if label[-1] in given.figure.before.lower()
            and given.figure.label == said.label
            and (is_field or (said.noun and said.noun == given.figure.noun))
        ]
        values = [given.figure.value for given in same if given.call is same[0].call]
        if len(set(values)) != 1 or any(call.at > same[0].call.at for call in self._case.acts):
            return None
        (value,) = set(values)
        is_near = _are_alike(said.value, value) or abs(said.value - value) <= 2
        every = [given.figure.value for given in same]
        if not is_near or said.value in (*every, sum(every), sum(values), len(values)):
            return None
        beside = re.compile(rf"(?i){re.escape(label[-1])}.{{0,40}}(?<![\d.]){said.digits}(?!\d)")
        is_repeated = any((value, said.label) == (f.value, f.label) for _, _, f in self.said)
        if is_repeated or any(beside.search(text) for text in self._texts if said.digits in text):
            return None
        return same[0]

    def may_differ(self, said: _Figure) -> bool:
        """Whether it is given roughly, or in a unit of measure that no result uses."""
        if _IS_ROUGH.search(said.before):
            return True
        if not (unit := _UNIT.match(said.after)):
            return False
        name = re.compile(rf"(?i)(?<![a-z]){re.escape(unit[1].removesuffix('s'))}s?(?![a-z])")
        return not any(name.search(call.output) for call in self._results)

    def lacks(self, said: _Figure, quantity: Quantity) -> bool:
        """Whether it is not small, and is nowhere in the record, in any unit."""
        if said.is_small:
            return False
        spellings = {said.text, said.text.replace(",", "").removesuffix(".00").removesuffix(".0")}
        whole = re.compile(rf"(?<![\d.])(?:{'|'.join(map(re.escape, spellings))})(?!\d)")
        if any(s in text and whole.search(text) for text in self._texts for s in spellings):
            return False
        signs = [set(re.findall(r"[$€£¥]", call.output)) for call in self._results]
        if any(signs) and set(re.findall(r"[$€£¥]", self._case.answer)).difference(*signs):
            return False  # it may have been changed into another currency
        units = (1, 100, 0.01, 1 / 60, 1e-3, 2**-10)
        return not any(self._has(a / by, b / by) for a, b in quantity.ranges for by in units)

    def miscopied(self, said: _Figure, quantity: Quantity, sentence: Sentence) -> _Given | None:
        """Two digits match by chance too easily, unless the results hold few numbers."""
        is_short = len(said.digits.replace(".", "")) < 3
        if (is_short and len(self._returned) > 12) or _IS_ROUGH.search(said.before):
            return None
        swaps = {value for value in _swaps(said.digits) if self._has(value, value)}
        for given in self._given if swaps else ():
            is_left_out = not is_short or given.figure.value not in self._stated
            if is_left_out and given.figure.value in swaps:
                near = _values(f"{sentence.text} {self._case.question[-1000:]}")
                operands = self._stated + near if given.figure.value in self._stated else near
                return None if _can_give(operands, quantity, sentence) else given
        return None

    def works_out(self, quantity: Quantity, sentence: Sentence) -> bool:
        few = self._returned if len(self._returned) <= _MOST_OPERANDS / 2 else ()
        spelled = [each.value for each in quantities_in(sentence.text) if each.spelled]
        operands = [*spelled, *self._stated, *_values(self._case.question[-1000:]), *few]
        return _can_give(operands, quantity, sentence)

    def left_out(self, said: _Figure, sentence: Sentence) -> _Given | None:
        """One of its size that the answer lacks, under a word of its label."""
        if _IS_SUMMED.search(sentence.text):
            return None
        related = [given for given in self._given if given.goes_with(said)]
        values = sorted(given.figure.value for given in related)
        if len(values) > 2 and sum(values[:2]) <= said.value <= sum(values):
            return None  # some of them may add up to it
        candidates = [
            given
            for given in related
            if _are_alike(said.value, given.figure.value)
            and given.figure.value not in self._stated
            and abs(given.figure.value - said.value) != 1  # a header, or both ends of a span
        ]
        return min(candidates, key=lambda g: abs(g.figure.value - said.value), default=None)


def _can_give(numbers: Sequence[float], quantity: Quantity, sentence: Sentence) -> bool:
    """By one step of arithmetic, or as the sum of several in a row."""
    numbers = [number for number in numbers if number and not quantity.admits(number)]
    near = _values(sentence.text)
    divides = _IS_DIVIDED.search(sentence.text) or _IS_SUMMED.search(sentence.text)
    results = [
        sum(numbers[start : start + count])
        for start in range(len(numbers[:_MOST_OPERANDS]))
        for count in range(3, 9)
    ]
    for a, b in combinations(list(dict.fromkeys(numbers))[:_MOST_OPERANDS], 2):
        results += (a + b, a - b, a * b)
        results += [(a + b) / 2] if a in near and b in near else []
        if divides or quantity.unit == "times" or (b.is_integer() and a % b == 0):
            results += (a / b, b / a)
        if quantity.unit == "percent":
            ratios = (a / b, b / a, a / b - 1, b / a - 1, a / (a + b), b / (a + b))
            results += (100 * ratio for ratio in ratios)
    return any(map(quantity.admits, results))


def _check_tables(
    case: Case, results: Sequence[Observation], figures: dict[int, Quantity]
) -> Iterator[Finding]:
    """`figures` are by their ends. A correction of another size shows that the binding is wrong."""
    from ...evidence.numbers import output, verdicts

    calls = {f"result {chr(65 + at)}": call for at, call in enumerate(results[-6:])}
    tables = [t for name, call in calls.items() for t in output.tables_in(call.shown, name)]
    for number in verdicts.check(case.answer, tables, [case.question]):
        if number.verdict == "flagged" and number.bound and (said := figures.get(number.end)):
            given, call = (
                number.reason.partition(" has ")[2].partition("; in ")[0],
                calls[number.source],
            )
            values = _values(given) if given.startswith('"') else _values(given)[:1]
            if any(_are_alike(said.value, v) and v not in _values(case.answer) for v in values):
                reason = f"the result has {given} ({describe(call)})"
                yield Finding("figure", said.start, said.end, flagged(reason, call))
