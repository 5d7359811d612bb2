import random
from decimal import Decimal

import pytest

pytestmark = pytest.mark.usefixtures("shared_home")
YEARS = ("--by", "year", "--a", "2024", "--b", "2025")


def exact(rows, place):
    return sum(Decimal(str(row[place])) for row in rows)


def test_a_planted_cause_is_named_and_every_figure_traces(data, orders, untraced):
    result = data("drivers", orders, "--metric", "amount")
    assert result["cause"] == {"region": "South", "category": "Servers"}
    assert result["columns"][:2] == ["2025-11", "2025-12"]
    assert not untraced(result)
    assert [warning["kind"] for warning in result["warnings"]] == ["spellings"]
    (_, _, change, growth), south = result["rows"][0], result["findings"][1]["rows"][0]
    right = (
        f"Sales fell {-growth:.0f}% in December. South fell by {-south[3]:,.0f}, which is "
        f"{south[4]:.0f}% of the drop of {-change:,.0f}."
    )
    assert not untraced(result, right)
    assert untraced(result, f"East fell by {-south[3]:,.0f}.")
    assert untraced(result, f"Sales rose {-growth:.0f}% in December.")
    assert data("rerun", result["findings"][1]["receipt"])["holds"]


@pytest.mark.parametrize(
    "metric", ["amount", "avg(amount)", "100 * sum(amount) / sum(units)", "sum(amount) / 7", ""]
)
@pytest.mark.parametrize("seed", range(3))
def test_contributions_add_up_exactly(data, table, untraced, metric, seed):
    rng = random.Random(seed)
    rows = [
        (
            rng.choice((2024, 2025)),
            rng.choice([None, *"abcdefghijklmnop"]),
            rng.choice([None, *(f"{rng.uniform(-50, 200):.2f}" for _ in range(5))]),
            rng.randrange(3),
        )
        for _ in range(70)
    ]
    result = data("drivers", table("year,shop,amount,units", rows), "--metric", metric, *YEARS)
    ((before, after, change, _),), groups = result["rows"], result["findings"][1]["rows"]
    assert exact([[after], [-before]], 0) == exact([[change]], 0) == exact(groups, 3)
    assert all(exact(zip(row[5:]), 0) == exact([row], 3) for row in groups)
    assert exact(zip(result["findings"][0]["rows"][0][1:]), 0) == exact([[change]], 0)
    assert not untraced(result)


@pytest.mark.parametrize(
    "metric",
    [
        "1 - sum(unit_price) / sum(amount)",
        "100 * (avg(quantity) / avg(unit_price) - 1)",
        "avg(quantity) - avg(unit_price)",
        "coalesce(sum(amount) / nullif(sum(quantity), 0), 0)",
        "7 / avg(quantity)",
        "sum(quantity) - sum(quantity) FILTER (channel < 'p')",
        "sum(amount) / (sum(quantity) / 100)",
    ],
)
def test_a_metric_has_the_value_that_a_query_gives(data, rows, orders, metric):
    result = data("drivers", orders, "--metric", metric, "--b", "2025", "--split", "channel")
    wanted = rows(
        orders, f"SELECT {metric} FROM t GROUP BY year(order_date) ORDER BY year(order_date)"
    )
    assert result["rows"][0][:2] == pytest.approx([value for (value,) in wanted], abs=0.005)


def test_noise_is_not_passed_off_as_a_cause(data, table):
    def result(fall):
        rng = random.Random(1)
        rows = [(year, rng.randrange(5), rng.gauss(100, 20)) for year in (2024, 2025) * 400]
        rows = [(y, store, round(n - fall * (y == 2025 and store == 3), 2)) for y, store, n in rows]
        return data("drivers", table("year,store,n", rows, f"{fall}.csv"), "--metric", "n", *YEARS)

    assert [warning["kind"] for warning in result(0)["warnings"]] == ["chance"]
    planted = result(50)
    assert (planted["cause"], planted.get("warnings")) == ({"store": "3"}, None)


@pytest.mark.parametrize(
    ("options", "sides"),
    [
        (("--by", "region"), ["2025-11", "2025-12"]),
        (("--by", "region", "--a", "2024", "--b", "2025"), ["2024", "2025"]),
        (
            ("--by", "month", "--a", "March", "--b", "apr", "--split", "region"),
            ["2025-03", "2025-04"],
        ),
        (("--by", "quarter", "--split", "region"), ["2025-Q3", "2025-Q4"]),
    ],
)
def test_by_may_name_the_groups_or_the_unit(data, orders, options, sides):
    result = data("drivers", orders, *options)
    assert (result["columns"][:2], result["findings"][1]["columns"][0]) == (sides, "region")


def test_a_table_with_no_groups_still_gives_the_change(data, table):
    result = data("drivers", table("year,n", [(2024, 5), (2025, 8)]), "--metric", "n", *YEARS)
    assert (result["rows"], result["cause"]) == ([[5, 8, 3, 60]], {})


@pytest.mark.parametrize(
    ("column", "labels"),
    [("year", ["2023", "2024", "2025"]), ("Month", ["2025-11", "2025-12", "2026-01"])],
)
def test_labels_that_are_periods_are_set_against_the_one_before(data, table, column, labels):
    file = table(f"{column},shop,n", [(p, shop, 1) for p in labels[::-1] for shop in "ab"])
    assert data("drivers", file)["columns"][:2] == labels[1:]
    assert data("drivers", file, "--by", column, "--b", labels[1])["columns"][:2] == labels[:2]


def test_an_average_says_what_it_leaves_out(data, table):
    file = table("year,shop,n", [(y, s, n) for y in (2024, 2025) for s in "ab" for n in (1, None)])
    assert "4 rows" in data("drivers", file, "--metric", "avg(n)")["warnings"][0]["text"]


def test_a_month_that_the_file_joins_late_is_warned_of(data, table):
    rows = [(f"2025-0{m}-{d:02}", "ab"[d % 2]) for m in (7, 8) for d in range(1, 32)]
    assert "warnings" not in data("drivers", table("day,shop", rows))
    late = data("drivers", table("day,shop", rows[19:], "late.csv"))
    assert "begin on 2025-07-20" in late["warnings"][0]["text"]


def test_mix_is_told_from_rate(data, table):
    """Each shop's average rises by 1, yet the whole falls, since the cheap shop has grown."""
    rows = [(2024, "dear", 100)] * 8 + [(2024, "cheap", 10)] * 2
    rows += [(2025, "dear", 101)] * 2 + [(2025, "cheap", 11)] * 8
    result = data("drivers", table("year,shop,price", rows), "--metric", "avg(price)", *YEARS)
    assert result["rows"][0][:3] == [82, 29, -53]
    assert result["findings"][0]["rows"] == [["shop", -54, 1]]


def test_growth_that_is_alike_everywhere_is_volume_and_has_no_cause(data, table):
    rows = [(year, shop, n) for year in (2024, 2025, 2025) for shop, n in (("a", 90), ("b", 10))]
    result = data("drivers", table("year,shop,n", rows), "--metric", "n", *YEARS)
    assert (result["findings"][0]["rows"], result["cause"]) == ([["shop", 100, 0, 0]], {})


def test_periods_are_read_as_people_write_them(data, orders):
    def change(a, b):
        return data("drivers", orders, "--a", a, "--b", b, "--split", "region")["rows"][0][2]

    assert change("Q1 2024", "2025-q1") == change("January 2024..2024-03", "2025-01-01..2025-03-31")


def test_an_unfinished_month_is_passed_over_or_warned_of(data, table):
    rows = [
        (f"2025-0{m}-{d:02}", "ab"[d % 2]) for m in (4, 5, 6) for d in range(1, 31 if m < 6 else 9)
    ]
    file = table("day,shop", [*rows, ("2025-05-31", "a")])
    assert data("drivers", file)["columns"][:2] == ["2025-04", "2025-05"]
    assert data("drivers", file, "--b", "2025-06")["warnings"][0]["kind"] == "period"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--metric", "median(amount)"), "do not add up"),
        (("--metric", "sum(amount) / avg(quantity)"), "do not add up"),
        (("--metric", "amont"), 'Did you mean "amount"'),
        (("--metric", "region"), "VARCHAR"),
        (("--a", "2019", "--b", "2024"), "runs from 2024-01-01"),
        (("--a", "2024", "--b", "2024-03"), "overlap"),
        (("--a", "spring"), "not a period"),
        (("--by", "region", "--a", "Nort"), 'Did you mean "North"'),
        (("--metric", "1 FROM read_csv('other.csv')"), "not available"),
        (("--where", "true; DELETE FROM t"), "read-only"),
        (("--where", "amount > (SELECT 1)"), "not one expression"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(suite, orders, options, said):
    assert said in suite("data", "drivers", orders, *options)["error"]
