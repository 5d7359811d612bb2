"""Tests that stand in a table: a row with a statistic, its degrees of freedom and its p."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .findings import Finding
from .methods import Methods
from .notation import plain_line
from .p_values import check_test, tails_in_notes
from .parser import reported_tests

_P = r"[pP](?:[ -]?val(?:ue)?)?|Sig\b\.?|Pr ?\(> ?[\w ]{1,6}\)"
# Every column from the statistic or its df to the right edge must be known, to count cells by.
_COLUMN = re.compile(
    rf"""(?<!\w)(?:
      (?P<p>{_P})(?:\ ?\((?:2|two)-(?:tailed|sided)\))?
    | (?P<df>\(?(?i:(?:num|den)\ ?)?(?i:d\.?f\.?)(?:\ ?[12])?\)?)
    | (?P<test>[tFzZ]|r\ ?s|rho|ρ|r|[χX][ ^]{{0,2}}2|(?i:chi[ -]?sq(?:uared?)?))
      (?:[ -](?i:value|statistic|ratio))?(?:\ ?\((?P<own>\d[\d., ]{{0,12}})\))?
    | (?P<n>[nN])
    | (?:(?i:partial)\ )?[ηω][ ^p2G]{{1,7}}(?<!\ )(?<!2\ p) | (?i:partial\ )?(?i:eta\ squared)
    | (?:(?:Cohen's|Hedges'|Cramer's)\ )?[dgV] | (?:9\d\ ?%\ ?)?CI
    | \(?(?:M|S[DES]|MSE?|LL|UL|OR|BF\ ?10)\)? | (?:Sum|Mean)\ Sq(?:uare)? | Sum\ of\ Squares
    )(?!\w)\ ?""",
    re.VERBOSE,
)
_NUMBER = r"(?:[<>≤≥] ?)?-?(?:\d{1,9}(?:[.,·]\d{1,9})?|\.\d{1,9})(?:[eE]-\d{1,3})?"
_CELL = re.compile(
    rf"(?<!\S)(?:[\[(][-\d.,; to]{{1,40}}[\])]|{_NUMBER}(?:, {_NUMBER}| to {_NUMBER})?|n\.?s\.?)"
    r"(?:[†‡a-c]| \.(?= ?$))?(?: |$)"
)
_MAY_BE_HEADER = re.compile(r"(?<![a-zA-Z])(?:[pP]r?|Sig)(?![a-uw-zA-Z]| ?[=<>](?!/))")
_RESIDUAL = re.compile(r"(?i)error|residuals?|within(?: groups)?")
_LONGEST_LINE, _MOST_GAP, _NOTE_LINES = 400, 2, 4

Row = tuple[int, str, list[str]]
"""Its line's number, its label, and the cells at its end."""


def check_test_rows(text: str, methods: Methods) -> Iterator[Finding]:
    lines = text.splitlines(keepends=True)
    starts, done = list(accumulate(map(len, lines), initial=0)), 0
    for number, line in enumerate(lines):
        may_be = number >= done and len(line) <= _LONGEST_LINE and _MAY_BE_HEADER.search(line)
        if may_be and (columns := _header(plain_line(line))) and (rows := _rows(lines, number + 1)):
            done = rows[-1][0] + 1
            notes = [*lines[max(number - _NOTE_LINES, 0) : number], *lines[done:][:_NOTE_LINES]]
            for row, finding in _findings(columns, rows, " ".join(notes)[:4000], methods):
                yield finding._replace(span=(starts[row], starts[row + 1]))


def _header(line: str) -> list[re.Match[str]]:
    """The known columns at its end, if they hold one test and one p."""
    columns = _at_the_end(_COLUMN, line)
    return (
        columns if all(sum(bool(c[kind]) for c in columns) == 1 for kind in ("test", "p")) else []
    )


def _at_the_end(pattern: re.Pattern[str], line: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    for each in pattern.finditer(line):
        found = [*found, each] if found and found[-1].end() == each.start() else [each]
    return found if found and found[-1].end() == len(line) else []


def _rows(lines: Sequence[str], first: int) -> list[Row]:
    """Up to a caption, a note, another header, or several lines that are no rows."""
    rows: list[Row] = []
    for number in range(first, len(lines)):
        gap = number - (rows[-1][0] + 1 if rows else first)
        line = plain_line(lines[number][:_LONGEST_LINE])
        if gap > _MOST_GAP or re.match(r"(?i)table|notes?\b", line) or _header(line):
            break
        if len(cells := _at_the_end(_CELL, line)) > 1:
            texts = [re.sub(r"(?<=\d)(?:[†‡a-c]| \.)$", "", cell[0].strip()) for cell in cells]
            rows.append((number, line[: cells[0].start()].strip(), texts))
    return rows


def _findings(
    columns: Sequence[re.Match[str]], rows: Sequence[Row], notes: str, methods: Methods
) -> list[tuple[int, Finding]]:
    # An empty cell leaves no trace, so a row that is shorter than most would be misread.
    sizes = Counter(len(cells) for *_, cells in rows if len(cells) >= len(columns))
    usual = max(sorted(sizes), key=sizes.__getitem__, default=len(columns))
    residual = _residual_df(columns, rows, usual)
    found = [
        (number, check_test(test, tails_in_notes(notes), methods))
        for number, _, cells in rows
        if len(cells) >= usual
        for test in reported_tests(_in_apa_style(columns, cells[-len(columns) :], residual))
    ]
    if sum(finding.holds is False for _, finding in found) > len(found) / 2:
        reason = "Its {}, but most rows disagree, so the columns may be misread."
        return [(row, finding.excused(reason.format(finding.computed))) for row, finding in found]
    return found


def _residual_df(columns: Sequence[re.Match[str]], rows: Sequence[Row], usual: int) -> list[str]:
    """An analysis of variance gives F's second one in a row of its own, which ends early."""
    places = [usual - len(columns) + place for place, c in enumerate(columns) if c["df"]]
    match places, [cells for _, label, cells in rows if _RESIDUAL.fullmatch(label)]:
        case [place], [cells] if place < len(cells) < usual:
            return [cells[place]]
    return []


def _in_apa_style(
    columns: Sequence[re.Match[str]], cells: Sequence[str], residual: list[str]
) -> str:
    def under(kind: str) -> list[str]:
        return [
            cell.strip("()") for column, cell in zip(columns, cells, strict=True) if column[kind]
        ]

    test = next(column for column in columns if column["test"])
    df = [test["own"]] if test["own"] else under("df")
    df += residual if test["test"] == "F" and len(df) == 1 and "," not in df[0] else []
    size = [f"N = {n}" for n in under("n")[:1] if not df]
    given = f"({', '.join(df + size)})" if df or size else ""
    value, p = (re.sub(r"^(?![<>≤≥])", "= ", under(kind)[0]) for kind in ("test", "p"))
    return f"{test['test']}{given} {value}, p {p}"
