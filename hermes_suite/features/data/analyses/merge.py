"""What merging spellings would do. It changes nothing."""

from collections.abc import Mapping

from ....core.errors import SuiteError
from ....core.sql import identifier, literals
from ....core.text import did_you_mean, pluralize
from ..spellings import MOST_VALUES, variants
from .workbench import Finding, Headings, Outcome, Workbench, counts

_MOST_SPELLINGS = 200


def effect(bench: Workbench, column: str, spellings: Mapping[str, str]) -> Outcome:
    """Without `spellings`, it looks for them."""
    found = bench.column(column)
    if found.type != "VARCHAR":
        raise SuiteError(
            f'"{found.name}" is {found.type}, and only text has spellings. Name another column.'
        )
    name, named = identifier(found.name), [*spellings, *spellings.values()]
    rows = dict(
        bench.rows(
            f"SELECT * FROM (SELECT {name} AS v, count(*) AS n FROM t GROUP BY 1) WHERE v IS NOT "
            "NULL ORDER BY "
            f"list_contains({literals([*named, *map(str.strip, named)])}, v) DESC, n DESC, v "
            f"LIMIT {MOST_VALUES}"
        )
    )
    merges = (
        _checked(spellings, rows, found.name)
        if spellings
        else dict(list(variants(rows).items())[:_MOST_SPELLINGS])
    )
    gains = {
        usual: sum(rows[odd] for odd in merges if merges[odd] == usual) for usual in merges.values()
    }
    table = [
        [odd, usual, rows[odd], rows.get(usual, 0), rows.get(usual, 0) + gains[usual]]
        for odd, usual in sorted(merges.items(), key=lambda pair: pair[::-1])
    ]
    moved = sum(gains.values())
    summary = (
        f'Merging {pluralize(len(merges), "spelling")} in "{found.name}" moves '
        f"{pluralize(moved, 'row')}."
    )
    columns: Headings = ["spelling", "becomes", *counts("rows moved", "rows before", "rows after")]
    return Outcome(
        summary if merges else f'No values in "{found.name}" look like slips. Name any that are.',
        [Finding(f"Spellings in {found.name}", columns, table)],
        details={"column": found.name, "part": bench.table.part, "spellings": merges},
    )


def _checked(spellings: Mapping[str, str], rows: Mapping[str, int], column: str) -> dict[str, str]:
    """Reading trims most text, so "south " may be "south" by now."""
    merges = {odd if odd in rows else odd.strip(): usual for odd, usual in spellings.items()}
    merges = {odd: usual for odd, usual in merges.items() if odd != usual}
    for odd, usual in merges.items():
        if odd not in rows:
            raise SuiteError(
                f'"{column}" has no value "{odd}".{did_you_mean(odd, rows) or " Check it."}'
            )
        if usual in merges or not usual.strip():
            raise SuiteError(f'"{odd}" cannot become "{usual}". Name the spelling that is to stay.')
    if len(merges) > _MOST_SPELLINGS:
        raise SuiteError(f"One merge takes {_MOST_SPELLINGS} spellings. Propose them in parts.")
    return merges
