"""Each warning has a query where it fires, and one much like it where it does not."""

from datetime import date, timedelta

import pytest

DAYS = [date(2025, 1, 1) + timedelta(n) for n in range(69)]  # to 10 March
BY_MONTH = "SELECT date_trunc('month', day), {} FROM {} {} GROUP BY 1"
CASES = {
    "join: a repeated key": (
        "SELECT sum(amount) FROM sales JOIN twice USING (shop)",
        "SELECT sum(amount) FROM sales JOIN shops USING (shop)",
    ),
    "join: the one side is summed": (
        "SELECT sum(h.rent) FROM sales s JOIN shops h ON s.shop = h.shop",
        "SELECT sum(s.amount * h.rent) FROM sales s JOIN shops h ON s.shop = h.shop",
    ),
    "join: summed later": (
        "WITH j AS (SELECT amount AS x FROM sales JOIN twice USING (shop)) SELECT sum(x) FROM j",
        "WITH j AS (SELECT DISTINCT shop FROM twice) SELECT sum(amount) FROM sales JOIN j USING "
        "(shop)",
    ),
    "join: counted": (
        "SELECT count(*) FROM sales, twice WHERE sales.shop = twice.shop",
        "SELECT count(DISTINCT id) FROM sales, twice WHERE sales.shop = twice.shop",
    ),
    "dropped: by a join": (
        "SELECT sum(amount) FROM sales JOIN (FROM shops WHERE rent > 10) USING (shop)",
        "SELECT sum(amount) FROM sales LEFT JOIN (FROM shops WHERE rent > 10) USING (shop)",
    ),
    "dropped: of the rows counted, not of a longer list": (
        "SELECT count(*) FROM sales JOIN (FROM shops WHERE rent > 10) USING (shop)",
        "SELECT count(*) FROM (SELECT n FROM monthly) JOIN sales ON n = id",
    ),
    "dropped: not by a join after the sums": (
        "SELECT count(*) FROM sales a JOIN sales b ON a.id = b.id + 1",
        "WITH m AS (SELECT id, count(*) AS n FROM sales GROUP BY 1) "
        "SELECT a.n - b.n FROM m a JOIN m b ON a.id = b.id + 1",
    ),
    "ratios: by a name": ("SELECT avg(share) FROM shops", "SELECT avg(share_price) FROM shops"),
    "period: of a short month's figure": (
        "SELECT quarter(day), sum(n) FROM monthly WHERE month(day) IN (4, 5) GROUP BY 1",
        "SELECT month(day), sum(n) FROM monthly WHERE month(day) IN (2, 3) GROUP BY 1",
    ),
    "dropped: by a negation": (
        "SELECT count(*) FROM sales WHERE tip <> 1",
        "SELECT count(*) FROM sales WHERE amount <> 1",
    ),
    "nulls: in a column": ("SELECT avg(tip) FROM sales", "SELECT avg(coalesce(tip, 0)) FROM sales"),
    "nulls: among the rows kept": (
        "SELECT avg(tip) FROM sales WHERE id < 9",
        "SELECT avg(tip) FROM sales WHERE id % 2 = 1",
    ),
    "ratios: of rows": (
        "SELECT avg(id / amount) FROM sales",
        "SELECT sum(id) / sum(amount) FROM sales",
    ),
    "ratios: not a scaling": (
        "SELECT avg(round(100.0 * id / nullif(amount, 0), 1)) FROM sales",
        "SELECT avg(round(amount / 100.0, 1)) FROM sales",
    ),
    "ratios: of averages": (
        "SELECT avg(x) FROM (SELECT avg(amount) AS x FROM sales GROUP BY shop)",
        "SELECT avg(x) FROM (SELECT sum(amount) AS x FROM sales GROUP BY shop)",
    ),
    "ratios: in the file": ("SELECT avg(margin_pct) FROM shops", "SELECT avg(rent) FROM shops"),
    "period: a month": (
        BY_MONTH.format("sum(amount)", "sales", ""),
        BY_MONTH.format("sum(amount)", "sales", "WHERE day < '2025-03-01'"),
    ),
    "period: not for a weekend": (
        BY_MONTH.format("count(*)", "weekdays", "WHERE day < '2025-05-21'"),
        BY_MONTH.format("count(*)", "weekdays", ""),
    ),
    "period: of monthly figures": (
        "SELECT year(day), sum(n) FROM monthly GROUP BY ALL",
        "SELECT strftime(day, '%Y-%m'), sum(n) FROM monthly GROUP BY ALL",
    ),
    "uneven: periods": (
        BY_MONTH.format("avg(amount)", "sales", "WHERE day < '2025-03-02'"),
        BY_MONTH.format("avg(amount)", "sales", "WHERE day < '2025-03-01'"),
    ),
    "spellings: grouped": (
        "SELECT region, count(*) FROM sales GROUP BY 1",
        "SELECT shop, count(*) FROM sales GROUP BY 1",
    ),
    "spellings: picked": (
        "SELECT sum(amount) FROM sales WHERE region = 'South'",
        "SELECT sum(amount) FROM sales WHERE region IN ('South', 'south', 'Suoth')",
    ),
    "spellings: of another value": (
        "SELECT sum(amount) FROM sales WHERE region = 'south'",
        "SELECT sum(amount) FROM sales WHERE region = 'North'",
    ),
    "cut: too many rows": ("FROM sales a, sales b", "FROM sales"),
    "cut: any groups": (
        "SELECT shop, sum(amount) FROM sales GROUP BY 1 LIMIT 1",
        "SELECT shop, sum(amount) FROM sales GROUP BY 1 LIMIT 2",
    ),
}


@pytest.fixture
def query(shared_home, data, table, tmp_path_factory):
    if not (done := tmp_path_factory.getbasetemp() / "warnings-opened").exists():
        regions = ["south", "Suoth", *["South", "North"] * 40]
        sales = [
            (n, day, "AB"[n % 2], regions[n], n + 1, n % 2 or None) for n, day in enumerate(DAYS)
        ]
        may = (date(2025, 4, 1) + timedelta(n) for n in range(61))  # ends on a Saturday
        for name, header, rows in (
            ("sales", "id,day,shop,region,amount,tip", sales),
            (
                "shops",
                "shop,rent,margin_pct,share,share_price",
                [("A", 10, 5, 1, 2), ("B", 20, 7, 3, 4)],
            ),
            ("twice", "shop,owner", [("A", "x"), ("A", "y"), ("B", "z")]),
            ("weekdays", "day,n", [(day, 1) for day in may if day.weekday() < 5]),
            ("monthly", "day,n", [(f"2025-0{m}-01", 1) for m in range(1, 7)]),
        ):
            data("open", table(header, rows, f"{name}.csv"))
        done.touch()
    return lambda sql: data("query", sql)


@pytest.mark.parametrize("case", CASES)
def test_a_warning_fires_only_where_it_should(query, case):
    loud, quiet = ([w["kind"] for w in query(sql).get("warnings", ())] for sql in CASES[case])
    assert case.partition(":")[0] in loud
    assert not quiet


def test_a_warning_has_its_counts_and_an_answer_may_repeat_them(query, untraced):
    result = query("SELECT avg(tip) FROM sales")
    assert "leaves out 35 of 69 rows" in result["warnings"][0]["text"]
    assert not untraced(result, "The average tip is 1, leaving out 35 of 69 rows.")
    assert untraced(result, "The average tip is 1, leaving out 37 rows.")


def test_what_a_result_assumes_is_said_apart_from_its_faults(query):
    top = query("SELECT id, sum(amount) FROM sales WHERE id > 8 GROUP BY 1 ORDER BY 2 DESC LIMIT 3")
    assert top["assumes"] == [
        "id > 8 keeps 60 of 69 rows.",
        "LIMIT keeps 3 of 60 rows, from the top.",
    ]
    assert "warnings" not in top
    assert "assumes" not in query("SELECT sum(amount) FROM sales WHERE id >= 0")


def test_hours_name_their_clock(shared_home, data, table):
    file = table("at,n", [(f"2025-01-01T0{h}:00:00+02:00", 1) for h in range(3, 7)])
    by = 'SELECT {}("at"), sum(n) FROM t GROUP BY 1'
    assert "local time" in data("query", file, by.format("hour"))["assumes"][0]
    assert "assumes" not in data("query", file, by.format("year"))


def test_a_subquery_that_cannot_run_alone_costs_no_answer(query):
    sql = "SELECT (SELECT avg(tip) FROM sales s WHERE s.shop = h.shop) FROM shops h ORDER BY shop"
    assert query(sql)["rows"] == [[None], [1]]


def texts(result):
    return {warning["kind"]: warning["text"] for warning in result.get("warnings", ())}


def test_a_join_that_repeats_and_loses_rows_is_told_both(data, table):
    data("open", table("sku,cost", [("a", 7), ("b", 9), ("x", 300), ("y", 1)], "lines.csv"))
    data("open", table("sku,maker", [("a", "M"), ("b", "M"), ("b", "N")], "makers.csv"))
    joined = "SELECT sum(cost) FROM lines JOIN makers USING (sku)"
    found = texts(data("query", joined))
    assert "into 3" in found["join"]
    assert "301 of 317" in found["dropped"]
    assert "300 of 316" in texts(data("query", f"{joined} WHERE cost > 1"))["dropped"]
    assert texts(data("query", f"{joined} WHERE maker = 'N'")) == {}


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        ("sum(fee) FROM t WHERE seen BETWEEN '2025-06-01' AND '2025-06-30'", "currencies,last day"),
        ("count(*) FILTER (seen <= DATE '2025-06-30') FROM t", "last day"),
        ("count(*) FROM t WHERE seen = '2025-06-30'", "last day"),
        ("count(*) FROM t WHERE seen::DATE <= '2025-06-30'", ""),
        ("count(*) FROM t WHERE seen <= '2025-06-20'", ""),
        ("shop, avg(fee) FROM t GROUP BY 1", "currencies"),
        ("cur, sum(fee) FROM t GROUP BY 1", ""),
        ("sum(fee), sum(fee) FILTER (shop = 'b') FROM t WHERE cur = 'SEK'", ""),
        ("sum(fee * fx_rate), sum(qty) FROM t", ""),
    ],
)
def test_a_lost_last_day_and_mixed_currencies(data, table, sql, kinds):
    rows = [
        ("2025-06-02 08:00", "a", 5, "SEK", 1, 0.1),
        ("2025-06-03 08:00", "a", 6, "KES", 2, 0.01),
        ("2025-06-30 14:00", "b", 7, "SEK", 3, 0.1),
    ]
    file = table("seen,shop,fee,cur,qty,fx_rate", rows)
    assert ",".join(texts(data("query", file, f"SELECT {sql}"))) == kinds


def test_the_28th_ends_a_month_and_na_is_a_region(data, table):
    days = [f"2025-{month:02}-{day:02}" for month in (6, 7) for day in range(1, 29)]
    file = table("day,area,n", [(day, area, 1) for day in days for area in ("NA", "EMEA")])
    assert texts(data("query", file, "SELECT month(day), sum(n) FROM t GROUP BY 1")) == {}
    assert "placeholders" not in data("profile", file)["summary"]
