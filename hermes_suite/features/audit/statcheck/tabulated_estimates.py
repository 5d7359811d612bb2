"""Checks cells that hold several figures: "30 (25.0)", "1.40 (0.85-2.31)", and rows of b, SE, p."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .counts import Share
from .estimates import RATIO, check_estimates
from .findings import Finding, Span
from .grim import count_of
from .methods import Methods
from .notation import LOST, Sentences, plain_line, signed
from .tables import CAPTION

_NUMBER = r"-?(?:\d{1,6}[.·]\d{1,6}|\.\d{1,6})"
_P_CELL = r"[<>]? ?0?\.\d{1,6}"
_INTERVAL = re.compile(
    rf"(?<![^ ])(?P<value>{_NUMBER}) [(\[]?(?P<low>{_NUMBER})(?: to |[,;] | ?- ?(?<! -))"
    rf"(?P<high>{_NUMBER})[)\]]?(?: (?P<p>{_P_CELL})$)?"
)
_SLOPES = re.compile(
    r"(?<!\S)(?P<name>[bBβ]|Estimate|Coef\w*\.?) \(?(?:SE(?: [bB])?|Std\. Error)\)?"
    r"(?P<between>(?: (?:β|Beta|[tz](?: value)?))*) (?:[pP](?:[ -]value)?|Sig\.?|Pr ?\(.*\))$"
)
_SIZE = re.compile(r"\b[nN] ?[=¼] ?(\d{1,3}(?:[, ]\d{3}(?=\)))+|\d{1,7})")
_SHARE = re.compile(
    r"(?<![^ ])(?<!\d )(\d{1,3}(?:,\d{3})+|\d{1,7}) ?\((\d{1,3}(?:[.·]\d{1,2})?) ?%?\)"
)
_FEWER = re.compile(r"(?i)missing|unknown|available|weighted|imputed|respond")
_MOST_LINES, _HEAD_LINES, _LONGEST_LINE = 70, 12, 250

Line = tuple[Span, str]


def check_cells(text: str, methods: Methods) -> Iterator[Finding]:
    lines = text.splitlines(keepends=True)
    starts = list(accumulate(map(len, lines), initial=0))
    captions = [number for number, line in enumerate(lines) if CAPTION.match(line)]
    for first, later in zip(captions, [*captions[1:], len(lines)], strict=False):
        table = [
            ((starts[n], starts[n + 1]), plain_line(lines[n]))
            for n in range(first, min(later, first + _MOST_LINES))
            if len(lines[n]) <= _LONGEST_LINE
        ]
        yield from _check_intervals(table, methods)
        yield from _check_slopes(table, methods)
        yield from _check_shares(table)


def _as_prose(span: Span, sentence: str, methods: Methods) -> Iterator[Finding]:
    return (f._replace(span=span) for f in check_estimates(sentence, Sentences(sentence), methods))


def _unless_misread(findings: Sequence[Finding]) -> Iterator[Finding]:
    is_misread = sum(finding.holds is False for finding in findings) > max(len(findings) / 3, 1)
    for finding in findings:
        yield finding.excused("Its table may be misread.") if is_misread else finding


def _check_intervals(table: Sequence[Line], methods: Methods) -> Iterator[Finding]:
    rows = [n for n, (_, line) in enumerate(table) if _INTERVAL.search(line)]
    head = " ".join(line for _, line in table[: rows[0]]) if rows else ""
    if not re.search(r"\bCI|onfidence", head) or rows[0] > 2 * _HEAD_LINES:
        return
    ratios = re.findall(rf"\b{RATIO}\b", head)
    # A p is of the ratio only if its column comes directly after the interval's.
    has_p = ratios and re.search(r"(?:CI|nterval)[)\]]? [pP](?:[ -][vV]alue)?(?! for|\w)", head)
    level = re.search(r"(9\d) ?%", head)
    findings: list[Finding] = []
    for span, line in (table[n] for n in rows):
        cells = list(_INTERVAL.finditer(line)) if "CI" not in line and LOST not in line else []
        for cell in cells:
            is_ratio = ratios and len(cells) == 1 and "-" not in cell["value"] + cell["low"]
            name = "OR " if is_ratio else ""
            said = f"It is {name}{cell['value']} ({level[1] if level else 95}% CI "
            said += f"{cell['low']} to {cell['high']})"
            if is_ratio and has_p and cell["p"] and not re.search(r"(?i)interaction|trend", head):
                said += f", p {_with_sign(cell['p'])}"
            is_bracketed = cell[0].count("(") + cell[0].count("[")
            for finding in _as_prose(span, said, methods):
                findings.append(finding if is_bracketed else finding.excused("It may be misread."))
    yield from _unless_misread(findings)


def _with_sign(p: str) -> str:
    return p if p[0] in "<>" else f"= {p}"


def _check_slopes(table: Sequence[Line], methods: Methods) -> Iterator[Finding]:
    for place, (_, head) in enumerate(table[:_HEAD_LINES]):
        if not (columns := _SLOPES.search(head)):
            continue
        skipped = len(columns["between"].replace(" value", "").split())
        row = re.compile(
            rf"(?<![^ ])({_NUMBER}) \(?({_NUMBER})\)?(?: {_NUMBER}){{{skipped}}} ({_P_CELL})$"
        )
        name = "β" if columns["name"] == "β" else "b"
        findings: list[Finding] = []
        for span, line in table[place + 1 :]:
            if cells := row.search(line):
                said = f"{name} = {cells[1]}, SE = {cells[2]}, p {_with_sign(cells[3])}"
                findings += _as_prose(span, said, methods)
        yield from _unless_misread(findings)
        return


def _check_shares(table: Sequence[Line]) -> Iterator[Finding]:
    rows = [(span, line, list(_SHARE.finditer(line))) for span, line in table]
    first = next((n for n, (*_, cells) in enumerate(rows) if cells), 0)
    head = " ".join(line for _, line in table[:first])
    sizes = [size for size in map(count_of, _SIZE.findall(head)) if size]
    whole = " ".join(line for _, line in table)
    if not sizes or "%" not in whole:
        return
    grid = [
        (
            line,
            [
                Share(span, count_of(c[1]), n, signed(c[2]))
                for c, n in zip(cells, sizes, strict=True)
            ],
        )
        for span, line, cells in rows
        if len(cells) == len(sizes)
    ]
    right = [shares for _, shares in grid if all(share.holds for share in shares)]
    if len(right) < 2:  # they are means with their SD, or shares of the row
        return
    yield from (shares[0].finding() for shares in right)
    for line, shares in grid:
        wrong = [share for share in shares if not share.holds]
        is_count = "%" in line or len(shares) > 1
        if len(wrong) == 1 and is_count and not re.search(r"(?i)mean|median|\bSD\b|[nN] ?=", line):
            finding = wrong[0].finding()
            is_usual = len(grid) - len(right) > max(len(grid) / 5, 1)
            if wrong[0].fits_fewer or is_usual or _FEWER.search(whole):
                finding = finding.excused("The percentage may be of another total.")
            yield finding
