"""A receipt's chart, chosen by the shape of its result. Nothing is added up here."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from ....charts.chart import Chart, Kind, Series, Tile
from ....core.command import Result
from ....core.errors import SuiteError
from ....core.text import join_items
from ..check import verdicts
from ..store import Receipt
from ..wording import figure, warnings
from . import shapes
from .shapes import Field, Shape

_MOST: dict[Kind, int] = {"bar": 30, "column": 60, "heatmap": 60, "donut": 6}
_MOST_SERIES, _MOST_ROWS_OF_CELLS, _MOST_TILES = 8, 40, 12
_CAVEATS = {
    "period": "A period is incomplete.",
    "cut": "The result is cut.",
    "join": "A join repeats rows.",
    "dropped": "Some rows are left out.",
    "nulls": "Empty values are left out.",
    "ratios": "An average of ratios.",
    "spellings": "Some spellings are not merged.",
    "uneven": "The periods differ in size.",
}


def chart_of(
    receipt: Receipt, wanted: str = "", title: str = "", columns: Sequence[str] = ()
) -> Result:
    """The `chart`, and the `kinds` that its result can take, the best first."""
    shape = shapes.of(receipt, columns)
    x, series = _laid_out(shape)
    kinds = _kinds(shape, x, series, whole=not receipt.result["cut"])
    if not (kind := next((kind for kind in kinds if wanted.lower() in ("", kind)), None)):
        raise SuiteError(
            f"{receipt.id} does not fit a {wanted} chart. It fits: {join_items(kinds)}."
        )
    measures = join_items((f.name.replace("count_star()", "rows") for f in shape.values), 3)
    groups = [field.name for field in shape.labels]
    by = f" by {' and '.join(groups[:2])}" * bool(groups)
    chart = Chart(kind=kind, title=title or receipt.result.get("title") or measures + by)
    notes = [f"Not shown: {join_items((f.name for f in shape.left_out), 4)}."] * bool(
        shape.left_out
    )
    if kind == "tiles":
        chart["tiles"] = [Tile(label=f.name, value=_figure(f)) for f in shape.values[:_MOST_TILES]]
        notes += [f"{field.name}: {field.labels[0]}." for field in shape.labels[:3]]
    else:
        most, rows = (
            _MOST.get(kind, len(x)),
            _MOST_ROWS_OF_CELLS if kind == "heatmap" else _MOST_SERIES,
        )
        notes += [f"The first {most} of {len(x):,} are shown."] * (len(x) > most)
        notes += [f"{rows} of {len(series):,} series are shown."] * (len(series) > rows)
        chart["x"] = _places(x[:most], kind)
        chart["series"] = [Series(name=s["name"], values=s["values"][:most]) for s in series[:rows]]
        chart["x_label"], chart["y_label"] = (
            " / ".join(f.name for f in _axis(shape)),
            measures if groups else "",
        )
    notes += [_CAVEATS.get(w["kind"], w["text"]) for w in warnings(receipt.result)]
    notes += (
        [f"With merge {join_items(receipt.result['merges'])}."]
        if receipt.result.get("merges")
        else []
    )
    files = join_items((Path(path).name for path in receipt.summary["sources"]), 2)
    chart["caption"] = " ".join([f"Receipt {receipt.id}, {files}.", *dict.fromkeys(notes)])
    return {
        "receipt": receipt.id,
        "chart": chart,
        "kinds": kinds,
        "groups": [f.name for f in _axis(shape)],
    }


def ensure_traced(title: str, receipts: Sequence[Receipt]) -> None:
    """A title has no room for a flag, so a number in it that does not trace is refused."""
    for verdict in verdicts.check(title, receipts, []) if title else ():
        if not verdict.receipt:
            raise SuiteError(f"{verdict.text} in the title: {verdict.reason}. Leave it out.")


def draw(chart: Chart, path: Path) -> Result:
    from ....charts import render

    if path.suffix == ".svg":
        path.write_bytes(render.svg(chart).encode(errors="replace"))
        return {}
    path.write_bytes(render.png(chart))
    return {"status": "partial", "notes": [note]} if (note := render.lacking_fonts(chart)) else {}


def _is_pivot(shape: Shape) -> bool:
    """Two labels that cross, with one value for each pair."""
    if len(shape.labels) != 2:
        return False
    first, second = (field.labels for field in shape.labels)
    pairs = set(zip(first, second, strict=True))
    return (
        len(pairs) == len(first) > max(len(set(first)), len(set(second))) and len(shape.values) == 1
    )


def _axis(shape: Shape) -> list[Field]:
    """Time if there is any, else as few labels as tell the rows apart."""
    ordered = sorted(shape.labels, key=lambda field: not field.is_time)
    if _is_pivot(shape) and not all(field.is_time for field in ordered):
        return ordered[:1]
    unique = [field for field in ordered if len(set(field.labels)) == len(field.labels)]
    return unique[:1] or shape.labels[:3]


def _laid_out(shape: Shape) -> tuple[list[Any], list[Series]]:
    axis, values = _axis(shape), shape.values
    if not axis and len(values[0].cells) == 1:
        return [f.name for f in values], [
            Series(name="value", values=[f.numbers[0] for f in values])
        ]
    x: list[Any] = [" / ".join(parts) for parts in zip(*(f.labels for f in axis), strict=True)]
    x = x or [f"row {n}" for n in range(1, len(values[0].cells) + 1)]
    rows = list(range(len(x)))
    if len(axis) == 1 and (axis[0].is_time or axis[0].is_measure):
        if axis[0].is_number and None not in axis[0].numbers:
            x = list(axis[0].cells if axis[0].is_time else axis[0].numbers)
        rows.sort(key=lambda row: (x[row] == "(empty)", x[row]))
    if not _is_pivot(shape) or len(axis) > 1:
        numbers = [(field.name, field.numbers) for field in values]
        return [x[row] for row in rows], [
            Series(name=name, values=[n[row] for row in rows]) for name, n in numbers
        ]
    (names,) = (field.labels for field in shape.labels if field is not axis[0])
    cells = dict(zip(zip(names, x, strict=True), values[0].numbers, strict=True))
    places = list(dict.fromkeys(x[row] for row in rows))
    return places, [
        Series(name=n, values=[cells.get((n, p)) for p in places]) for n in dict.fromkeys(names)
    ]


def _kinds(shape: Shape, x: Sequence[Any], series: Sequence[Series], whole: bool) -> list[Kind]:
    axis, values = _axis(shape), series[0]["values"]
    bars: list[Kind] = ["bar", "column"]
    grid: list[Kind] = ["heatmap"] if len(series) > 1 else []
    if len(shape.values[0].cells) == 1:
        return ["tiles", *bars]
    if axis and all(field.is_time for field in axis):
        lines: list[Kind] = ["line", "area", "column"] if len(x) > 3 else ["column", "line", "area"]
        return [*grid, *lines, "bar"] if len(series) > _MOST_SERIES else [*lines, "bar", *grid]
    if not isinstance(x[0], str):
        return _kinds_for_numbers(x, axis[0], len(series) == 1 and shape.values[0].is_count)
    if grid:
        return [*grid, *bars] if _is_pivot(shape) and len(x) * len(series) > 12 else [*bars, *grid]
    parts = whole and len(x) <= _MOST["donut"] and all(value and value > 0 for value in values)
    return [*bars, "donut"] if parts else bars


def _kinds_for_numbers(x: Sequence[float], axis: Field, counted: bool) -> list[Kind]:
    """Whole numbers that lie close together are groups, such as stores or ratings."""
    if len(set(x)) < len(x):
        return ["scatter"]
    are_groups = axis.is_whole and x[-1] - x[0] < 2 * len(x)
    is_few = len(x) <= _MOST["column"]
    if counted and _bin_width(x):
        first: list[Kind] = (
            ["column", "histogram"] if are_groups and is_few else ["histogram", "column"]
        )
        return [*first, "line", "scatter"]
    if is_few and (are_groups or _bin_width(x)):
        return ["column", "bar", "line", "scatter"]
    return ["scatter", "line", "column"]


def _bin_width(x: Sequence[float]) -> float:
    """0 unless the numbers are in equal steps."""
    steps = [later - earlier for earlier, later in pairwise(x)]
    return steps[0] if len(steps) > 1 and max(steps) - min(steps) < 1e-6 * min(steps) else 0


def _places(x: list[Any], kind: Kind) -> list[Any]:
    if kind == "histogram":
        return [*x, x[-1] + x[1] - x[0]]
    if kind in ("line", "area", "scatter"):
        return x
    return [f"{place:.15g}" if isinstance(place, float) else str(place) for place in x]


def _figure(field: Field) -> str:
    (value,) = field.numbers
    if value is None:
        return "empty"
    return f"{value:,.2f}" if field.type.endswith(",2)") else figure(value)
