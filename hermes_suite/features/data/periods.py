"""Stretches of days, as people write them: 2024, 2024-Q1, 2024-03, March 2024, A..B."""

import re
from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from ...core.errors import UsageError
from ...core.sql import identifier

DAY = timedelta(days=1)
_QUIET_DAYS = 3
"""A month whose rows end this near its end is whole."""
UNITS = ("day", "week", "month", "quarter", "year")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_FORMS = {"%Y": "year", "%Y-%m": "month", "%B %Y": "month", "%b %Y": "month", "%Y-%m-%d": "day"}


class Period(NamedTuple):
    label: str
    first: date
    last: date
    unit: str = ""

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def previous(self) -> "Period":
        if self.first.toordinal() <= self.days + 1:
            raise UsageError(f"No period comes before {self.label}. Give both a and b.")
        if self.unit:
            return around(self.first - DAY, self.unit)
        return parse(f"{self.first - DAY * self.days}..{self.first - DAY}")

    def condition(self, column: str) -> str:
        name = identifier(column)
        return f"{name} >= DATE '{self.first}' AND {name} < DATE '{self.last}' + 1"


def around(day: date, unit: str) -> Period:
    if unit == "day":
        return Period(str(day), day, day, unit)
    if unit == "week":
        monday = day - DAY * day.weekday()
        return Period(
            f"the week of {monday}", monday, min(monday, date.max - DAY * 6) + DAY * 6, unit
        )
    months = _MONTHS_IN[unit]
    end = (day.month - 1) // months * months + months
    label = {"month": f"{day.year}-{end:02}", "quarter": f"{day.year}-Q{end // 3}"}
    first, last = date(day.year, end - months + 1, 1), monthrange(day.year, end)[1]
    return Period(label.get(unit, str(day.year)), first, date(day.year, end, last), unit)


def parse(text: str, latest: date | None = None) -> Period:
    """With `latest`, a month or quarter that has no year is the last to begin by then."""
    start, dots, end = (part.strip() for part in text.partition(".."))
    if dots:
        first, last = parse(start, latest).first, parse(end, latest).last
        return Period(f"{start}..{end}", first, last)
    if latest and re.fullmatch(r"(?i)[a-z]+|q\d", start):
        with suppress(UsageError):
            period = parse(f"{start} {latest.year}")
            return period if period.first <= latest else parse(f"{start} {latest.year - 1}")
    with suppress(ValueError):
        quarter = re.fullmatch(r"(?i)(\d{4})\W?Q(\d)|Q(\d)\W?(\d{4})", start)
        if quarter:
            year, number = quarter[1] or quarter[4], quarter[2] or quarter[3]
            return around(date(int(year), 3 * int(number), 1), "quarter")
    for form, unit in _FORMS.items():
        with suppress(ValueError):
            return around(datetime.strptime(start, form).date(), unit)
    raise UsageError(
        f"{text!r} is not a period. Write 2024, 2024-Q1, 2024-03, 2024-03-15, or two with .. "
        "between."
    )


def is_period(text: str) -> bool:
    with suppress(UsageError):
        return bool(parse(text, date.today()))
    return False


def is_unfinished(period: Period, days: Sequence[date]) -> bool:
    """Whether the dates, in order, stop too early for their usual gaps, such as a weekend."""
    is_over = period.last < date.today()
    if is_over and period.days >= 28 and (period.last - days[-1]).days <= _QUIET_DAYS:
        return False
    recent = [day for day in days if day <= period.last][-60:]
    return period.first <= days[-1] and _lacks_a_date(days[-1], period.last, recent)


def starts_late(period: Period, days: Sequence[date]) -> bool:
    return days[0] <= period.last and _lacks_a_date(period.first, days[0], days[:60])


def _lacks_a_date(start: date, end: date, days: Sequence[date]) -> bool:
    """Whether a stretch is as long as the usual gap between `days`."""
    if not (gaps := sorted((later - earlier).days for earlier, later in pairwise(days))):
        return False
    if (gap := gaps[len(gaps) * 9 // 10]) >= 28:  # in months, since those differ in length
        return (end.year - start.year) * 12 + end.month - start.month >= round(gap / 30.4)
    return (end - start).days >= gap
