import io
import json
import subprocess
import sys
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest
from PIL import Image

from hermes_suite.charts import page, render, typography
from hermes_suite.charts.chart import Kind

HOSTILE = "<b>$5 & $6</b>"


def chart_of(kind):
    x = {"scatter": [1, 2.5, 4], "histogram": [0, 10, 20, 30]}.get(kind, ["Юг", "北", HOSTILE])
    values = [3, 1, 2] if kind in ("donut", "histogram") else [-1500.5, None, 2_400_000]
    return {
        "kind": kind,
        "title": HOSTILE,
        "x": x,
        "series": [{"name": "_sold", "values": values}, {"name": "plan", "values": [1, 2, 3]}],
        "references": [{"label": "goal", "value": 9_000_000}],
        "tiles": [{"label": "Done", "value": "7 of 9"}],
    }


def texts(chart):
    root = ElementTree.fromstring(render.svg(chart))
    return ["".join(node.itertext()).strip() for node in root.findall(".//{*}text")]


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_draws_and_text_stays_text(kind):
    assert {HOSTILE, "7 of 9"} <= set(texts(json.loads(json.dumps(chart_of(kind)))))


def test_bars_show_their_values_their_series_and_a_reference_beyond_them():
    assert {"−1,500", "2.4M", "_sold", "goal (9M)", "北"} <= set(texts(chart_of("bar")))
    assert "8M" in texts(chart_of("column"))


def test_a_png_is_wide_enough_to_read():
    assert Image.open(io.BytesIO(render.png(chart_of("line")))).width == 1200


def test_letters_that_no_font_has_are_reported():
    assert not render.lacking_fonts({"kind": "tiles", "title": "Юг Νότος جنوب"})
    assert "𓀀" in render.lacking_fonts({"kind": "tiles", "title": "𓀀"}) or (
        len(typography.fonts_for("a𓀀")[0]) == 2
    )


def test_long_labels_that_differ_at_the_end_stay_different():
    labels = [typography.wrapped(f"{'Department of Things ' * 9}{n}", 20) for n in (1, 2)]
    assert labels[0] != labels[1]
    assert typography.width(labels[0]) <= 20 >= typography.width(typography.wrapped("北" * 99, 20))


def test_close_ticks_are_told_apart():
    assert typography.ticks([1_000_001, 1_000_002]) == ["1,000,001", "1,000,002"]


def test_a_page_escapes_text_everywhere():
    body = [HOSTILE, page.tag("p", HOSTILE, title='"><b>'), page.table([HOSTILE], [[HOSTILE]])]
    html = page.page(HOSTILE, [*body, page.figure(chart_of("bar"))]).decode()
    assert "<b>" not in html
    assert "default-src 'none'" in html


def test_values_and_pages_need_no_matplotlib():
    code = "import sys, hermes_suite.charts.page; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
