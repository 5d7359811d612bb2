import json
from typing import get_args
from xml.etree import ElementTree

import pytest

from hermes_suite.charts import page, render, typography
from hermes_suite.charts.chart import Kind
from hermes_suite.core.errors import SuiteError
from tests.support.fuzzing import fuzz

DAYS = [f"2025-03-{day:02}" for day in range(1, 11)]
AWKWARD_LABELS = [
    [],
    ["", " ", "\n"],
    ["a\x00b\x85", "\ufffe\uffff", "\ud83d"],
    [*DAYS, "2025-03-11T00:00+02:00"],
    [*DAYS, "0001-01-01", "9999-12-31"],
    DAYS[:1] * 9,
    [f"2025-03-01 10:00:00.{n:06}" for n in range(9)],
]
AWKWARD_VALUES = [[None], [0], [5], [-1, 1], [1e300, -1e300], [5e-324, 0], [10**38, 1]]
AWKWARD_VALUES += [[float("nan"), float("inf"), 1], [1e15, 1e15 + 1]]


def chart_of(kind, labels, values):
    """Of the right shape for its kind, whatever it holds."""
    x = labels
    if kind in ("scatter", "histogram"):
        x = list(range(len(labels) + (kind == "histogram")))
    series = [{"name": "".join(labels[:1]), "values": (values * len(labels))[: len(labels)]}]
    text = " ".join(labels)
    return {"kind": kind, "title": text, "caption": text, "x": x, "series": series} | {
        "tiles": [{"label": text, "value": text}],
        "references": [{"label": text, "value": value} for value in values[:1] if value],
    }


def draw(chart):
    ElementTree.fromstring(render.svg(chart).encode())


@pytest.mark.parametrize("kind", ["bar", "line", "heatmap", "histogram"])
def test_any_values_draw(kind):
    for values in AWKWARD_VALUES:
        draw(chart_of(kind, ["a", "b", "c"], values))


def test_a_value_that_leaves_no_room_for_an_axis_is_refused():
    with pytest.raises(SuiteError, match=r"1.7e\+308 is too large"):
        draw(chart_of("line", ["a", "b"], [1, 1.7e308]))


@pytest.mark.parametrize("labels", AWKWARD_LABELS, ids=lambda labels: json.dumps(labels[-1:]))
def test_any_labels_draw(labels):
    for kind in set(get_args(Kind)) - {"donut"} if not labels else ["area"]:
        draw(chart_of(kind, labels, [1, 2]))
    assert render.png(chart_of("tiles", labels, [1])).startswith(b"\x89PNG")


def test_damaged_labels_draw():
    kinds = get_args(Kind)

    def read(text):
        draw(chart_of(kinds[len(text) % len(kinds)], text.split("|")[:40], [3, 2.5]))

    fuzz(read, ["North|Юг|北京|جنوب", "|".join(DAYS)], rounds=12, refusals=())


def test_any_text_is_cut_to_fit_and_stays_text_on_a_page():
    def read(text):
        assert typography.width(typography.wrapped(text, 20, 3)) <= 20
        assert page.page(text, [page.table([text], [[text]])]).count(b"<b") == 2  # body, button

    fuzz(read, ["<b>Department</b> of 北京 things é and جنوب"], refusals=())
