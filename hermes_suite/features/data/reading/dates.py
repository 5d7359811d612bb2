"""Chooses one order of day and month for a column of dates, and writes the SQL that reads it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ....core.sql import literal
from .cells import ORDERS, date_formats
from .census import Census

_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datum|fecha)(?:$|[\W_])|[a-z]Date$", re.IGNORECASE)


@dataclass(frozen=True)
class DateFormat:
    order: str
    formats: tuple[str, ...]
    fitting: int = 0

    @property
    def type(self) -> str:
        return "TIMESTAMP" if any("%M" in form for form in self.formats) else "DATE"

    @property
    def zoned(self) -> bool:
        return any("%z" in form for form in self.formats)

    def sql(self, text: str) -> str:
        # One call a format: given a list, DuckDB carries an offset over to the next value.
        tries = (f"{_parsed(text, form)}::{self.type}" for form in self.formats)
        moment = f"coalesce({', '.join(tries)})"
        return f"CASE WHEN {moment} >= DATE '1000-01-01' THEN {moment} END"  # %Y takes 24 too


def _parsed(text: str, form: str) -> str:
    moment = f"try_strptime({text}, {literal(form)})"
    if "%y" in form:  # strptime would put a birthday in 55 in the future
        return f"({moment} - to_years(if(year({moment}) >= 2050, 100, 0)))"
    return moment


def readings(
    census: Census, text: str, ask: Callable[[Sequence[str]], Sequence[Any]]
) -> list[DateFormat]:
    """The readings that fit most values: several, if the values allow that and they differ.

    `ask` computes aggregates over the column.
    """
    by_shape = [date_formats(shape.text) for shape in census.shapes]
    distinct: dict[tuple[str, ...], str] = {}
    for order in ORDERS:
        forms = {found[order] for found in by_shape if order in found}
        # %y goes first, since %Y would take its two digits for a year of antiquity.
        distinct.setdefault(tuple(sorted(forms, key=lambda form: ("%Y" in form, form))), order)
    options = [DateFormat(order, forms) for forms, order in distinct.items() if forms]
    if not options:
        return []
    first = options[0].sql(text)
    measures = [
        f"[count({sql}), count_if({sql} <> {first})::BIGINT, date_diff('day', min({sql}), "
        f"max({sql}))]"
        for sql in (option.sql(text) for option in options)
    ]
    measured = list(zip(options, ask(measures), strict=True))
    most, _, first_span = max((found for _, found in measured), key=lambda found: found[0])
    best = [(option, found) for option, found in measured if found[0] == most]
    # 14/07/17 is also 17 July 2014, which is believable only if it bunches the dates together.
    rivals = [
        option
        for option, (_, differing, span) in best[1:]
        if differing and (option.order != "ymd" or span < first_span)
    ]
    return [DateFormat(option.order, option.formats, most) for option in (best[0][0], *rivals)]


def numbered_dates(name: str, census: Census, text: str, asked: bool) -> tuple[str, str] | None:
    """SQL and a description, for a date column that holds 45292 or 20240101."""
    if not census.shapes or not (asked or _DATE_NAME.search(name)):
        return None

    def within(shape: str, low: str, high: str) -> bool:
        return all(s.text == shape and low <= s.lowest and s.highest <= high for s in census.shapes)

    if within("99999", "20000", "70000"):
        days = f"CASE WHEN regexp_full_match({text}, '[2-6][0-9]{{4}}') THEN {text}::INTEGER END"
        return f"DATE '1899-12-30' + {days}", "spreadsheet day numbers"
    if within("99999999", "19000101", "21001231"):
        return f"try_strptime({text}, '%Y%m%d')::DATE", "YYYYMMDD"
    return None
