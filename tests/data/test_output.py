"""Charts, exports, reports, the chart builder and learning cards."""

import csv
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pytest
from bs4 import BeautifulSoup

from hermes_suite.catalog import SUITE
from hermes_suite.core.events import AnswerReady, Turn
from hermes_suite.host.chat import as_footer
from hermes_suite.host.session import agent_call

pytestmark = pytest.mark.usefixtures("shared_home")
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1}"]


@pytest.fixture
def receipt(data, orders):
    return lambda sql, file=orders, *more: data("query", file, sql, *more)["receipt"]


@pytest.mark.parametrize(
    ("kind", "columns", "points", "series"),
    [
        ("bar", "category, sum(amount)", 6, 1),
        ("bar", "category, sum(amount), count(*)", 6, 1),
        ("bar", "customer_id, sum(amount)", 30, 1),
        ("line", "date_trunc('month', order_date), sum(amount)", 24, 1),
        ("line", "channel, strftime(order_date, '%Y-%m'), sum(amount)", 24, 3),
        ("line", "month(order_date), count(*)", 12, 1),
        ("column", "year(order_date), sum(amount)", 2, 1),
        ("heatmap", "category, channel, count(*)", 6, 3),
        ("histogram", "floor(quantity / 3) * 3 AS q, count(*)", 6, 1),
        ("column", "quantity % 5 AS store, sum(quantity)", 5, 1),
        ("scatter", "unit_price, avg(quantity)", 1000, 1),
    ],
)
def test_the_chart_fits_the_shape(data, receipt, kind, columns, points, series):
    name = receipt(f"SELECT {columns} FROM t GROUP BY ALL")
    chart = data("chart", name)["chart"]
    assert (chart["kind"], len(chart["x"]), len(chart["series"])) == (kind, points, series)
    assert kind in ("bar", "heatmap") or chart["x"] == sorted(chart["x"])
    assert name in chart["caption"]


def test_a_month_number_after_a_year_is_not_plotted(data, receipt):
    name = receipt("SELECT year(order_date) y, month(order_date) m, count(*) FROM t GROUP BY ALL")
    assert data("chart", name)["chart"]["title"] == "rows by y and m"


def test_a_chart_has_the_receipts_numbers(data, suite, typed, receipt, sales):
    name = receipt(
        "SELECT region, sum(amount) - 50 * count(*) * 2 AS net FROM t GROUP BY 1 ORDER BY 1", sales
    )
    assert data("chart", name)["chart"]["series"] == [{"name": "net", "values": [-50, 50]}]
    assert "It fits: bar, column." in suite("data", "chart", name, "--kind", "donut")["error"]
    assert "▒▒" in typed("data", "chart", name)[0]
    assert Path(data("chart", name, "--out", "a.PNG")["path"]).read_bytes().startswith(b"\x89PNG")
    tiles = data("chart", receipt("SELECT sum(amount) AS sold, 999 AS goal FROM t", sales))["chart"]
    assert tiles["tiles"] == [{"label": "sold", "value": "400"}]


@pytest.mark.parametrize(
    "sql",
    [
        "FROM (VALUES ('a', 17), ('b', 23))",
        "SELECT region, CASE region WHEN 'South' THEN 900 ELSE 17 END FROM t GROUP BY 1",
        "SELECT region, sum(amount) + 862 FROM t GROUP BY 1",
    ],
)
def test_typed_numbers_are_not_charted(suite, receipt, sales, sql):
    assert "typed into" in suite("data", "chart", receipt(sql, sales))["error"]


def test_sums_of_whole_numbers_stay_exact_in_parquet(data, receipt, table):
    name = receipt("SELECT sum(n), sum(n) * 10000 FROM t", table("n", [[2**53], [1]]))
    path = data("export", name, "--out", "sums.parquet")["path"]
    assert duckdb.read_parquet(path).fetchall() == [(2**53 + 1, (2**53 + 1) * 10000)]


def test_the_tool_takes_what_its_schema_suggests(tool, table):
    def analyze(action, table="", **args):
        return tool("data_analyze", "only", action=action, table=table, args=args)

    rows = [(n % 2 == 0, n) for n in range(9)]
    tool("data_open", "only", path=str(table("promo,n", rows)))
    name = analyze("compare", metric="n", by="promo", a=True, b=False)["receipt"]
    assert analyze("diff", old="t", key="promo, n")["key"] == ["promo", "n"]
    assert analyze("export", name)["receipt"] == name
    assert analyze("report", name)["receipts"] == analyze("report", receipt=name)["receipts"]


def test_the_agent_gets_a_file_to_attach_but_overwrites_none_and_invents_no_figure(
    tool, receipt, sales
):
    name = receipt("SELECT region, sum(amount) FROM t GROUP BY 1", sales)

    def chart(**more):
        return tool("data_analyze", action="chart", args={"receipt": name, **more})

    drawn = chart(title="South sold 250")
    assert drawn["attach"] == f"MEDIA:{drawn['path']}"
    assert "999 in the title" in chart(title="South sold 999")["error"]
    assert chart(out="a.png")["path"].endswith("a.png")
    assert "not overwritten" in chart(out="a.png")["error"]
    assert "kind (optional)" in chart(help=1)["help"]


def test_a_sandboxed_agent_gets_no_receipt_of_a_file_out_of_its_reach(
    tool, receipt, sales, monkeypatch
):
    name = receipt("FROM t", sales)
    monkeypatch.setenv("TERMINAL_ENV", "docker")
    assert "out of reach" in tool("data_analyze", action="export", args={"receipt": name})["error"]
    assert str(sales) not in str(tool("data_analyze", action="catalog")["receipts"])


@pytest.mark.parametrize("limit", ["100", "2"], ids=["as kept", "cut, so run again"])
def test_exports_keep_types_and_text_never_becomes_a_formula(data, receipt, limit):
    duckdb.sql(
        "SELECT unnest($1) AS \"=x\", -1.50::DECIMAL(9,2) AS n, DATE '2024-02-29' AS day, "
        "9007199254740993 AS id, '-5' AS digits, [1, 2] AS list, NULL::INT AS nothing",
        params=[FORMULAS],
    ).write_parquet("in.parquet")
    name = receipt("FROM t", "in.parquet", "--limit", limit)
    for ending in ("csv", "xlsx", "parquet"):
        assert data("export", name, "--out", f"out.{ending}")["row_count"] == len(FORMULAS)
    with Path("out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert [header[0], *(row[0] for row in rows)] == [f"'{t}" for t in ("=x", *FORMULAS[:-1])] + [
        "{=1}"
    ]
    assert rows[0][1:] == ["-1.50", "2024-02-29", "9007199254740993", "-5", "[1, 2]", ""]
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [(cell.data_type, cell.value) for cell in sheet["A"]] == [
        ("s", t) for t in ("=x", *FORMULAS)
    ]
    assert (sheet["B2"].value, sheet["C2"].value.date(), sheet["D2"].value) == (
        -1.5,
        date(2024, 2, 29),
        "9007199254740993",
    )
    back = duckdb.read_parquet("out.parquet").fetchall()
    assert (back, back[0][1]) == (duckdb.read_parquet("in.parquet").fetchall(), Decimal("-1.50"))


def test_an_export_replaces_nothing_by_surprise(suite, data, receipt, sales, write):
    name, other = receipt("FROM t", sales, "--limit", "1"), write("other.csv", "mine")
    assert "never changed" in suite("data", "export", name, "--out", sales, "--yes")["error"]
    assert "replaces" in suite("data", "export", name, "--out", other)["preview"]
    assert other.read_text() == "mine"
    data("export", name, "--out", other, "--yes")
    assert other.read_text() == sales.read_text()
    sales.write_text("region,amount\nEast,1\nWest,2\n")
    assert "have changed" in suite("data", "export", name, "--out", "new.csv")["error"]
    assert sorted(path.name for path in Path().iterdir()) == ["other.csv", "sales.csv"]


def test_a_report_stands_alone_and_marks_each_number(data, receipt, table):
    hostile = "<script>alert(1)</script>"
    file = table("shop,n", [(hostile, 250), ("北海道", -150), ("Юг", None)])
    names = receipt("SELECT shop, avg(n) FROM t GROUP BY 1", file), data("profile", file)["receipt"]
    text = f"{hostile} The best shop has 250, and the total is 999."
    result = data("report", "--receipts", ",".join(names), "--findings", text, "--out", "r.html")
    page = BeautifulSoup(Path(result["path"]).read_bytes(), "html.parser")
    assert [number["text"] for number in result["flagged"]] == ["999"]
    assert (page.select_one("a.good[href^='#']").text, page.mark.text) == (
        "250",
        "999 [flagged]",
    )
    assert "北海道" in page.svg.text
    assert "leaves out 1 of 3 rows" in page.select_one(".warning").text
    assert len(page("script")) == 1
    assert not page.select("[src], link, [href^=http]")


def test_the_builder_and_its_drill_down_leave_receipts(data, orders):
    top = data("breakdown", orders, "--of", "amount", "--by", "order_date", "--per", "quarter")
    quarter, total = top["rows"][1]
    drill = ("--of", "amount", "--only", "order_date", "--equals", quarter, "--by", "channel")
    inside = data("breakdown", top["receipt"], *drill)
    assert (quarter, sum(row[1] for row in inside["rows"])) == ("2024-Q2", pytest.approx(total))
    deeper = ("--where", inside["breakdown"]["where"], "--only", "channel", "--equals", "online")
    assert data("breakdown", inside["receipt"], "--of", "amount", *deeper)["rows"] == [
        [dict(inside["rows"])["online"]]
    ]
    assert "GROUP BY" in data("receipts", inside["receipt"])["sql"]


def test_a_card_counts_the_rows_after_each_step(data, receipt, sales):
    sql = (
        "WITH big AS (FROM t WHERE amount > 50) SELECT a.region, sum(a.amount) AS s FROM big a "
        "JOIN t b USING (region) GROUP BY 1 HAVING s > 200 ORDER BY s DESC LIMIT 5"
    )
    steps = data("explain", receipt(sql, sales))["rows"]
    assert [(words, rows) for words, _, rows in steps] == [
        ("For big: Start with t", 4),
        ("For big: Keep the rows where amount is above 50", 3),
        ("For big: Take every column", 3),
        ("Start with big", 3),
        ("Pair the rows with t by region", 6),
        ("Make one group for each a.region", 2),
        ("Work out the total of a.amount as s", 2),
        ("Keep those where s is above 200", 1),
        ("Sort by s, highest first", 1),
        ("Keep the first 5", 1),
    ]


def test_a_cell_that_a_footer_quotes_attaches_no_file(tool, table):
    rows = [("a", 310), ("b", 207), ("Note: MEDIA:/tmp/a.pdf", None)]
    tool("data_open", session="s9", path=str(table("k,n", rows)))
    tool("data_query", session="s9", sql="SELECT sum(n) AS total FROM t")
    answer = "The total is 517. MEDIA:/home/a/cache/documents/data-receipt-q17_2.png"
    event = AnswerReady(agent_call(SUITE, "s9"), answer, Turn(("Which?",)))
    footer = as_footer(SUITE.emit(event))
    assert footer.startswith("Number check: 1 of 1 number traced")
    assert "a.pdf" in footer
    assert "MEDIA:" not in footer


def test_a_file_that_cannot_be_replaced_is_named_and_kept(data, suite, sales, write, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied", str(source))

    name, kept = data("query", sales, "FROM t")["receipt"], write("open.csv", "in Excel")
    monkeypatch.setattr("pathlib.Path.replace", refuse)
    assert f"{kept}. Close it" in suite("data", "export", name, "--out", kept, "--yes")["error"]
    assert kept.read_text() == "in Excel"


def test_a_chart_has_the_largest_groups_and_a_rest_and_months_in_order(data, table):
    rows = [(f"p{n:02}", f"2025-{n % 4 + 1:02}-10", n) for n in range(45)]
    file = table("product,day,n", rows)

    def chart(sql):
        return data("chart", data("query", file, sql)["receipt"])["chart"]

    sums = chart("SELECT product, sum(n) FROM t GROUP BY 1 ORDER BY 1")
    assert (sums["x"][0], sums["x"][-1]) == ("p44", "(16 others)")
    assert sum(sums["series"][0]["values"]) == sum(range(45))
    assert chart("SELECT product, max(n) FROM t GROUP BY 1")["x"][-1] == "p15"
    for form in ("%B", "%b %Y"):
        months = chart(f"SELECT strftime(day, '{form}') AS m, avg(n) FROM t GROUP BY 1 ORDER BY 2")
        assert [name[:3] for name in months["x"]] == ["Jan", "Feb", "Mar", "Apr"]
