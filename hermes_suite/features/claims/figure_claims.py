"""Finds a figure that a result gives otherwise.

The number check binds each figure to what it is said to be. It is made for tables, and these
results can be any text, so only a figure that nothing in the record explains is reported.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice

from ...core.text import truncate
from ...evidence.numbers.quantities import Quantity, quantities_in
from ...evidence.numbers.words import content
from ...evidence.observation import Observation
from ...host.tools.effects import EDITS
from .case import Case, Finding, Judgement, describe, flagged

_RESULTS_READ, _LONGEST_RESULT, _MOST_OPERANDS, _MOST_SENTENCES = 6, 8000, 40, 100
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_IS_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|[ch]|cpp|rb|php)\b|\bgit\b")
_IS_DERIVED = re.compile(
    r"(?i)\b(?:tax|VAT|discount|fees?|plus|minus|convert\w*|estimat\w+|equiv\w+)\b"
)
_IS_A_PLACE = re.compile(r"(?i)(?:\blines? |\w:|\d[-–]|#)$")


def check(case: Case) -> Iterator[Finding]:
    if not (_NUMBER.search(case.answer) and (results := _results(case))):
        return
    record = _Figures(case, results)
    prose = (each for each in case.sentences if _NUMBER.search(each.text))
    prose = (each for each in prose if not _IS_DERIVED.search(each.text))
    suspects = [
        quantity._replace(start=each.start + quantity.start, end=each.start + quantity.end)
        for each in islice(prose, _MOST_SENTENCES)
        for quantity in quantities_in(each.text)
        if each.states(quantity.start, quantity.end)
    ]
    if not (suspects := [quantity for quantity in suspects if record.is_unexplained(quantity)]):
        return
    from ...evidence.numbers import output, verdicts

    if case.leaves_analyses and output.is_analysis(case.calls):
        return
    calls = {f"result {chr(65 + at)}": call for at, call in enumerate(results)}
    tables = [t for name, call in calls.items() for t in output.tables_in(call.shown, name)]
    checked = {
        number.end: number for number in verdicts.check(case.answer, tables, [case.question])
    }
    for quantity in suspects:
        number, judgement = checked.get(quantity.end), None
        if number and number.verdict == "flagged" and number.bound:
            judgement = _corrected(quantity, number.reason, calls[number.source])
        if not number or number.verdict == "flagged":
            judgement = judgement or record.under_the_same_word(quantity)
        if judgement:
            yield Finding("figure", quantity.start, quantity.end, judgement)


def _results(case: Case) -> list[Observation]:
    def is_telling(call: Observation) -> bool:
        is_code = call.tool in EDITS or (call.only_looked and _IS_CODE.search(call.request))
        is_aside = call.runs or call.git or call.failure or "todo" in call.tool.lower()
        return 0 < len(call.output) <= _LONGEST_RESULT and not (is_code or is_aside)

    return [call for call in case.turn[-2 * _RESULTS_READ :] if is_telling(call)][-_RESULTS_READ:]


def _corrected(quantity: Quantity, reason: str, call: Observation) -> Judgement | None:
    """A correction of another size altogether shows that the binding was wrong."""
    given = reason.partition(" has ")[2].partition("; in ")[0]
    values = _values(given) if given.startswith('"') else _values(given)[:1]
    if any(_are_alike(quantity, value) for value in values):
        return flagged(f"the result has {given} ({describe(call)})", call)
    return None


def _are_alike(quantity: Quantity, value: float) -> bool:
    return value / 2 < quantity.value < value * 2


def _values(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]


class _Figures:
    """The numbers of an answer, and of the record behind it."""

    def __init__(self, case: Case, results: Sequence[Observation]) -> None:
        self._case, self._results = case, results

    @cached_property
    def _stated(self) -> list[float]:
        return _values(self._case.answer)

    @cached_property
    def _returned(self) -> set[float]:
        return {value for call in self._results for value in _values(call.output)}

    def is_unexplained(self, quantity: Quantity) -> bool:
        """Whether it is no count of things, is nowhere in the record, and is not worked out."""
        case, text = self._case, self._case.answer[quantity.start : quantity.end]
        is_count = quantity.value < 20 and quantity.value.is_integer()
        if is_count or _IS_A_PLACE.search(case.answer, max(quantity.start - 7, 0), quantity.start):
            return False
        currency = re.findall(r"[$€£¥]", text)
        currencies = {sign for call in self._results for sign in re.findall(r"[$€£¥]", call.output)}
        if currency and currencies and currency[0] not in currencies:
            return False
        typed = "".join(_NUMBER.findall(text)[:1])
        spellings = {typed, typed.replace(",", "").removesuffix(".00").removesuffix(".0")}
        whole = re.compile(rf"(?<![\d.])(?:{'|'.join(map(re.escape, spellings))})(?!\d)")
        texts = (case.asked, *(t for c in reversed(case.calls) for t in (c.output, c.supplied)))
        if any(s in text and whole.search(text) for text in texts for s in spellings):
            return False
        return not any(map(quantity.admits, self._worked_out(quantity)))

    def _worked_out(self, quantity: Quantity) -> Iterable[float]:
        """What rounding, a change of unit or a step or two of arithmetic can give."""
        yield from (v * by for v in self._returned for by in (1, 100, 0.01, 1 / 60, 1e-3, 2**-10))
        stated = [value for value in self._stated if not quantity.admits(value)]
        given = [*stated, *_values(self._case.question[-1000:])]
        few = self._returned if len(self._returned) <= _MOST_OPERANDS / 2 else ()
        operands = [value for value in dict.fromkeys([*given, *few]) if value][:_MOST_OPERANDS]
        for a, b in combinations(operands, 2):
            yield from (a + b, a - b, a * b, a / b, b / a)
            if quantity.unit == "percent":
                yield from (100 * r for r in (a / b, b / a, a / b - 1, b / a - 1, a / (a + b)))
        for start in range(len(stated[:_MOST_OPERANDS])):
            yield from (sum(stated[start : start + count]) for count in range(3, 9))

    def under_the_same_word(self, quantity: Quantity) -> Judgement | None:
        """A number of its size that follows its label in a result, and that the answer lacks."""
        before = re.split(r"\n|[.,;] ", self._case.answer[: quantity.start][-60:])[-1]
        if not (label := content(before)[-1:]) or re.search(r"(?i)total|sum|averag|[=~≈]", before):
            return None
        for call in reversed(self._results):
            for found in _NUMBER.finditer(call.shown):
                (value,) = _values(found[0])
                if _are_alike(quantity, value) and value not in self._stated:
                    lead = call.shown[max(found.start() - 30, 0) : found.start()]
                    if content(lead.replace("\\n", " "))[-1:] == label:
                        shown = truncate(f"{re.findall(r'[A-Za-z]+', lead)[-1]} {found[0]}", 60)
                        return flagged(
                            f"no result gives it; one has {shown} ({describe(call)})", call
                        )
        return None
