"""One drawing of a chart, saved as SVG or PNG. Slow to import, so do that only to draw."""

import io
import json
import threading
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from .chart import Chart, Tile
from .plots import PLOTS
from .typography import fonts_for, width, wrapped

_INCHES_ACROSS, _DOTS_AN_INCH = 8, 150
_TILES_ACROSS = 4
# Told apart with the common kinds of colour blindness, at least for the first few.
_COLOURS = "#2a6fb0 #d9622b #2e9c7c #b46aa5 #d4a017 #62b3e0 #7a5b3a #6b7280 #a3212f #8bb33d"
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=_COLOURS.split()),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#999",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
    "text.parse_math": False,  # "$5 to $10" is no formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "chart",
}
_drawing = threading.Lock()  # matplotlib's style is global


def svg(chart: Chart) -> str:
    """An `<svg>` element, fit for a file or a page."""
    text = _draw(chart, "svg").decode()
    return text[text.index("<svg") :]


def png(chart: Chart) -> bytes:
    return _draw(chart, "png")


def lacking_fonts(chart: Chart) -> str:
    """A note for the user if a PNG would show boxes in place of letters, or nothing."""
    with _drawing:
        missing = _fonts(chart)[1]
    if not missing:
        return ""
    return (
        f"No font here has the letters {missing[:12]}, so the picture shows boxes for them. "
        f"Install one, such as Noto Sans, and delete {matplotlib.get_cachedir()}; or save as SVG."
    )


def _fonts(chart: Chart) -> tuple[list[str], str]:
    return fonts_for(json.dumps(chart, ensure_ascii=False))


def _draw(chart: Chart, form: Literal["svg", "png"]) -> bytes:
    picture = io.BytesIO()
    unsigned = dict.fromkeys(
        ("Creator", "Date", "Format", "Type") if form == "svg" else ("Software",)
    )
    with _drawing, warnings.catch_warnings(action="ignore"):  # of glyphs: see `lacking_fonts`
        families = [*_fonts(chart)[0], "sans-serif"]
        with matplotlib.rc_context(_STYLE | {"font.family": families}):
            _figure(chart).savefig(picture, format=form, dpi=_DOTS_AN_INCH, metadata=unsigned)
    return picture.getvalue()


def _figure(chart: Chart) -> Figure:
    tiles, plot = chart.get("tiles", []), PLOTS.get(chart["kind"])
    rows = [tiles[start : start + _TILES_ACROSS] for start in range(0, len(tiles), _TILES_ACROSS)]
    heights = [0.9] * len(rows) + ([_plot_height(chart)] if plot else [])
    figure = Figure((_INCHES_ACROSS, sum(heights) + 0.8), layout="constrained")
    figure.suptitle(wrapped(chart["title"], 68), x=0.012, ha="left", size=14)
    if caption := chart.get("caption"):
        figure.supxlabel(wrapped(caption, 120, 4), x=0.012, ha="left", size=8, color="#555")
    grid = figure.add_gridspec(len(heights) or 1, height_ratios=heights or None)
    for place, row in enumerate(rows):
        _tiles(figure.add_subplot(grid[place]), row, len(rows[0]))
    if plot:
        axes = figure.add_subplot(grid[-1])
        plot(axes, chart)
        _legend(axes)
    return figure


def _plot_height(chart: Chart) -> float:
    if chart["kind"] == "heatmap":
        return max(2.5, 1.2 + 0.28 * len(chart["series"]))
    if chart["kind"] == "bar":
        return max(1.8, 0.8 + len(chart["x"]) * max(0.36, 0.2 * len(chart["series"]) + 0.1))
    return 4


def _tiles(axes: Axes, tiles: Sequence[Tile], across: int) -> None:
    axes.set_axis_off()
    values = [wrapped(tile["value"], 80 // across, 1) for tile in tiles]
    size = min(22, 740 / across / max(1, *map(width, values)))
    for place, (tile, value) in enumerate(zip(tiles, values, strict=True)):
        left = place / across
        axes.text(left, 0.55, value, size=size, color="C0")
        axes.text(left, 0.42, wrapped(tile["label"], 84 // across), va="top", color="#555")


def _legend(axes: Axes) -> None:
    names = axes.get_legend_handles_labels()[1]
    if len(names) > 1:
        columns = max(1, 76 // (max(map(width, names)) + 7))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, handletextpad=0.2)
