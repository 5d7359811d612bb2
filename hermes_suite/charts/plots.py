"""How each kind of chart lies on its axes."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import Formatter, MaxNLocator

from ..core.errors import SuiteError
from . import typography
from .chart import Chart, Kind, Series
from .typography import number, wrapped

_LETTERS_ACROSS = 84
_LABELLED_CELLS = 200
_LARGEST = 1e300
_MARKERS = "osD^vPX<>h"


class _Ticks(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        return typography.ticks(values)


def _values(series: Series) -> list[float]:
    return [
        math.nan if v is None or not math.isfinite(v) else _drawable(v) for v in series["values"]
    ]


def _drawable(value: float) -> float:
    if abs(value) > _LARGEST:
        raise SuiteError(f"{number(value)} is too large to draw. Leave it out, or divide it.")
    return float(value)


def _name(series: Series) -> str:
    return " " + wrapped(series["name"], 30, 1)  # a legend leaves out names that start with _


def _measure(axes: Axes, chart: Chart, *, across: bool = False) -> None:
    """The axis of the values, with the reference lines."""
    values, labels = (axes.xaxis, axes.yaxis) if across else (axes.yaxis, axes.xaxis)
    values.set_major_formatter(_Ticks())
    values.set_label_text(wrapped(chart.get("y_label", ""), 44))
    labels.set_label_text(wrapped(chart.get("x_label", ""), 44))
    values.grid(True)
    line = axes.axvline if across else axes.axhline
    for index, reference in enumerate(chart.get("references", ())):
        label = f" {wrapped(reference['label'], 30, 1)} ({number(reference['value'])})"
        line(
            _drawable(reference["value"]),
            color="#333",
            linestyle=("--", ":", "-.")[index % 3],
            label=label,
        )
    low, high = values.get_view_interval()
    if low < 0 <= high:
        line(0, color="#555", linewidth=0.8)


def _label(axis: Axis, labels: Sequence[object], letters: int = _LETTERS_ACROSS) -> None:
    """Level if they fit, else slanted and, of very many, only some."""
    room = letters // max(len(labels), 1)
    longest = max((typography.width(w) for text in labels for w in str(text).split()), default=0)
    if room > min(longest, 12):
        axis.set_ticks(range(len(labels)), [wrapped(text, room - 1, 3) for text in labels])
    else:
        places = range(0, len(labels), math.ceil(len(labels) / 30))
        texts = [wrapped(labels[place], 24, 1) for place in places]
        axis.set_ticks(places, texts, rotation=40, ha="right", rotation_mode="anchor")


def _bars(axes: Axes, chart: Chart) -> None:
    across, labels, every = chart["kind"] == "bar", chart["x"], chart["series"]
    thickness = 0.8 / max(len(every), 1)
    for index, series in enumerate(every):
        values = _values(series)
        places = [place - 0.4 + thickness * (index + 0.5) for place in range(len(labels))]
        bars = (axes.barh if across else axes.bar)(places, values, thickness, label=_name(series))
        if len(every) == 1 and any(value > 0 for value in values):
            for bar in (bar for bar, value in zip(bars, values, strict=True) if value < 0):
                bar.set_facecolor("C1")
        for bar, color in zip(bars, chart.get("colors", ()), strict=False):
            bar.set(facecolor=color, alpha=1 if series is every[-1] else 0.35)
        texts = ["" if math.isnan(value) else number(value) for value in values]
        needed = len(labels) * len(every) * (max(map(len, texts), default=0) + 1)
        if across or needed <= _LETTERS_ACROSS:
            axes.bar_label(bars, texts, padding=3, fontsize=9)
    if across:
        axes.set_yticks(range(len(labels)), [wrapped(text, 34) for text in labels])
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.margins(x=0.22)
        axes.locator_params(axis="x", nbins=6)
    else:
        _label(axes.xaxis, labels)
        axes.margins(y=0.1)
    _measure(axes, chart, across=across)


def _places(axes: Axes, labels: Sequence[Any]) -> Sequence[Any]:
    """Numbers and dates lie where their size puts them, so that a gap shows."""
    if not any(isinstance(label, str) for label in labels):
        whole = all(label == int(label) for label in labels)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=whole, steps=[1, 2, 5, 10]))
        if not (whole and all(1000 <= label <= 2999 for label in labels)):  # years
            axes.xaxis.set_major_formatter(_Ticks())
        return list(map(_drawable, labels))
    try:
        days = [datetime.fromisoformat(f"{t}-01" if len(t) == 7 else t) for t in labels]
    except ValueError:
        days = []
    if len(days) <= 8 or not all(1000 < day.year < 9000 for day in days):  # 9999 stands for "never"
        _label(axes.xaxis, labels)
        return range(len(labels))
    locator = AutoDateLocator(minticks=4, maxticks=12)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    return days


def _lines(axes: Axes, chart: Chart) -> None:
    places = _places(axes, chart["x"])
    for series in chart["series"]:
        values = _values(series)
        size = 4 if len(values) <= 60 else 1.5  # a value between two gaps has no line
        (line,) = axes.plot(places, values, marker="o", markersize=size, label=_name(series))
        if chart["kind"] == "area":
            axes.fill_between(places, values, color=line.get_color(), alpha=0.2)
    _measure(axes, chart)


def _points(axes: Axes, chart: Chart) -> None:
    labelled, every = chart["kind"] == "dots", chart["series"]
    places = range(len(chart["x"])) if labelled else _places(axes, chart["x"])
    for index, series in enumerate(every):
        aside = 0.4 * ((index + 0.5) / len(every) - 0.5) * labelled  # or equal values would hide
        axes.plot(
            [place + aside for place in places],
            _values(series),
            _MARKERS[index % len(_MARKERS)],
            markersize=7 if len(places) <= 100 else 3.5,
            alpha=0.85,
            label=_name(series),
        )
    if labelled:
        _label(axes.xaxis, chart["x"])
        axes.set_xlim(-0.5, len(places) - 0.5)
    _measure(axes, chart)


def _histogram(axes: Axes, chart: Chart) -> None:
    edges = _places(axes, chart["x"])
    widths = [high - low for low, high in pairwise(edges)]
    axes.bar(edges[:-1], _values(chart["series"][0]), widths, align="edge", edgecolor="white")
    _measure(axes, chart)


def _donut(axes: Axes, chart: Chart) -> None:
    values = [value or 0 for value in chart["series"][0]["values"]]
    wedges = axes.pie(values, startangle=90, counterclock=False, wedgeprops={"width": 0.4})[0]
    labels = [
        f"{wrapped(label, 36, 1)}\n{number(value)} ({value / sum(values):.1%})"
        for label, value in zip(chart["x"], values, strict=True)
    ]
    axes.figure.legend(wedges, labels, loc="outside right center")


def _heatmap(axes: Axes, chart: Chart) -> None:
    rows = [_values(series) for series in chart["series"]]
    cells = [(x, y, v) for y, row in enumerate(rows) for x, v in enumerate(row) if v == v]
    low, high = min((v for *_, v in cells), default=0), max((v for *_, v in cells), default=1)
    reach, signed = max(-low, high), low < 0
    image = axes.pcolormesh(
        [x - 0.5 for x in range(len(chart["x"]) + 1)],
        [y - 0.5 for y in range(len(rows) + 1)],
        rows,
        cmap="RdBu" if signed else "Blues",
        vmin=-reach if signed else low,
        vmax=reach,
    )
    for x, y, value in cells if len(cells) <= _LABELLED_CELLS and len(chart["x"]) <= 12 else ():
        dark = abs(value) > 0.6 * reach if signed else value - low > 0.6 * (high - low)
        colour = "white" if dark else "black"
        axes.text(x, y, number(value), ha="center", va="center", size=8, color=colour)
    _label(axes.xaxis, chart["x"], letters=50)
    axes.set_yticks(range(len(rows)), [wrapped(s["name"], 26, 1) for s in chart["series"]])
    axes.invert_yaxis()
    axes.set_xlabel(wrapped(chart.get("x_label", ""), 44))
    axes.figure.colorbar(image, format=_Ticks(), label=wrapped(chart.get("y_label", ""), 44))


PLOTS: dict[Kind, Callable[[Axes, Chart], None]] = {
    "column": _bars,
    "bar": _bars,
    "line": _lines,
    "area": _lines,
    "dots": _points,
    "scatter": _points,
    "histogram": _histogram,
    "donut": _donut,
    "heatmap": _heatmap,
}
