import random
import statistics
from datetime import date, timedelta

import duckdb
import pytest

from hermes_suite.features.data.spellings import variants

pytestmark = pytest.mark.usefixtures("shared_home")


def finding(result, title):
    return next((f["rows"] for f in result["findings"] if f["title"].startswith(title)), [])


def clean(count=100):
    start = date(2024, 1, 1)
    return [
        [n, start + timedelta(n), ("North", "South")[n % 2], 10 + n % 7]
        for n in range(1, count + 1)
    ]


def test_a_clean_table_has_full_marks_a_key_and_roles(data, table, untraced):
    result = data("profile", table("id,day,region,amount", clean()))
    assert (result["health"], result["keys"][0], finding(result, "Problems")) == (100, ["id"], [])
    assert result["roles"] == {
        "key": ["id"],
        "time": ["day"],
        "group": ["region"],
        "measure": ["amount"],
    }
    assert not untraced(result)


@pytest.mark.parametrize(
    ("place", "value", "problem"),
    [
        (3, 5000, ["amount", "far outliers", 1]),
        (3, 9999, ["amount", "placeholders", 1]),
        (3, "twelve", ["amount", "mixed types", 1]),
        (3, -3, ["amount", "negative amounts", 1]),
        (2, "Suoth", ["region", "spellings", 1]),
        (2, "N/A", ["region", "placeholders", 1]),
        (1, "2099-01-01", ["day", "future dates", 1]),
        (1, "2024-01-05", ["day", "gaps in dates", 1]),
        (0, 7, ["id", "repeated ids", 1]),
    ],
)
def test_one_bad_cell_is_found(data, table, place, value, problem):
    rows = clean()
    rows[50][place] = value
    result = data("profile", table("id,day,region,amount", rows))
    assert problem in [row[:3] for row in finding(result, "Problems")]
    assert result["health"] < 100


def test_the_parts_of_the_score_add_up_to_it(data, table, untraced):
    rows = clean(90) + clean(10) + [[1, "2024-01-02", "North", 3, "spilt"]]
    for row in rows[20:40]:
        row[3] = None
    result = data("profile", table("id,day,region,amount", rows))
    *parts, score = finding(result, "Health")
    assert [part[:2] for part in parts[:3]] == [
        ["empty cells", 20],
        ["duplicate rows", 10],
        ["unread rows", 1],
    ]
    assert 100 + sum(part[3] for part in parts) == score[3] == result["health"] == 73
    assert not untraced(result)


@pytest.mark.parametrize(
    ("days", "missing"),
    [
        ([d for n in range(60) if (d := date(2024, 1, 1) + timedelta(n)).weekday() < 5], []),
        ([date(2024, m, 1) for m in range(1, 13)], []),
        ([date(2024, m, 1) for m in range(1, 13) if m not in (5, 6)], [2]),
        ([date(2024, 1, 1) + timedelta(7 * n) for n in range(20) if n != 9], [1]),
    ],
)
def test_gaps_follow_the_rhythm_of_the_dates(data, table, days, missing):
    result = data("profile", table("day,n", [(day, 1) for day in days]))
    assert [row[2] for row in finding(result, "Problems")] == missing


def test_quartiles_outliers_and_correlation_agree_with_the_standard_library(data, table):
    rng = random.Random(3)
    x = [round(rng.lognormvariate(2, 1), 1) for _ in range(202)]
    y = [round(v + rng.gauss(0, 5), 1) for v in x]
    result = data("profile", table("x,y", zip(x, y, strict=True)))
    low, _, high = quartiles = statistics.quantiles(x, method="inclusive")
    beyond = sum(not low - 1.5 * (high - low) <= v <= high + 1.5 * (high - low) for v in x)
    assert finding(result, "Numbers")[0][1:] == pytest.approx(
        [statistics.mean(x), *quartiles, beyond]
    )
    assert finding(result, "Measures") == [["x", "y", round(statistics.correlation(x, y), 2)]]


def test_a_key_of_two_columns_and_a_join_to_another_table_are_found(data, table):
    data("open", table("id,city", [(1, "Rome"), (2, "Oslo")], "stores.csv"))
    rows = [(store, week, 5) for store in (1, 2, 3) for week in "abc"]
    result = data("profile", table("store_id,week,sold", rows))
    assert result["keys"] == [["store_id", "week"]]
    assert finding(result, "Joins") == [["store_id", "stores.id", "many to one", 66.67, 3]]


def test_one_column_in_detail(data, table):
    file = table("id,day,region,amount", clean())
    amount, day = (data("profile", file, "--column", name) for name in ("AMOUNT", "day"))
    assert sum(row[2] for row in finding(amount, "Spread")) == 100
    assert [50, 13] in finding(amount, "Percentiles")
    assert finding(day, "Rows per month")[:2] == [["2024-01", 30], ["2024-02", 29]]
    assert data("chart", amount["findings"][-1]["receipt"])["chart"]["kind"] == "histogram"


def test_a_profile_can_be_run_again(data, table):
    health = data("profile", table("id,day,region,amount", clean()))["findings"][0]["receipt"]
    assert data("rerun", health)["holds"]
    table("id,day,region,amount", clean() * 2)
    assert not data("rerun", health)["holds"]


def test_spellings_of_one_value_are_found():
    odd = ["south ", "SOUTH.", "Suoth", "Sout", "Southh", "Sputh", "Soath"]
    assert variants({"South": 50, **dict.fromkeys(odd, 2)}) == dict.fromkeys(odd, "South")
    assert variants({"São Paulo": 9, "Sao-Paulo": 1}) == {"Sao-Paulo": "São Paulo"}


@pytest.mark.parametrize(
    "pair",
    ["North|South", "Iran|Iraq", "Gambia|Zambia", "A+|A-", "Store 11|Store 12", "Type II|Type III",
     "Austria|Australia", "Male|Female", "1.5|15", "はは|ばば", "C|C++", "Ireland|Iceland",
     "Insured|Injured", "Maria|Mario", "Daniel|Daniela"],
)  # fmt: skip
def test_different_values_stay_apart(pair):
    assert not variants(dict(zip(pair.split("|"), (100, 1), strict=True)))


def test_over_a_million_rows_counts_stay_exact_and_samples_say_so(data):
    rows = (
        "SELECT i // 2 * 2 AS id, 'k' || i AS label, i / 8 AS x, i % 4 AS y FROM range(1100000) "
        "r(i)"
    )
    duckdb.sql(f"{rows} UNION ALL ({rows} LIMIT 7)").write_parquet("large.parquet")
    result = data("profile", "large.parquet")
    assert [row[4] for row in result["rows"]] == [550_000, 1_100_000, 1_100_000, 4]
    assert result["duplicates"] == 7
    x, y = finding(result, "Numbers")
    assert (x[0], x[3], y[0]) == ("x (sampled)", pytest.approx(68_750, rel=0.02), "y")
    assert data("rerun", result["findings"][-1]["receipt"])["holds"]


def test_columns_of_any_type_and_tables_of_any_size_have_a_profile(data, table):
    odd = (
        "[i] AS v, {'a': i} AS n, 'nan'::DOUBLE AS \"a\"\"{b}\", NULL::INT AS f, INTERVAL 1 DAY "
        "AS q"
    )
    duckdb.sql(f"SELECT {odd}, DATE '9999-12-31' AS day FROM range(9) r(i)").write_parquet(
        "a.parquet"
    )
    assert [row[3] for row in data("profile", "a.parquet")["rows"]] == [0, 0, 9, 9, 0, 0]
    assert (
        data("export", data("query", "a.parquet", "FROM t")["receipt"], "--out", "a.xlsx")[
            "row_count"
        ]
        == 9
    )
    assert data("query", "a.parquet", "SELECT week(day), count(*) FROM t GROUP BY 1")["rows"] == [
        [52, 9]
    ]
    empty = table("a,b", [])
    assert (data("profile", empty)["rows"][0][2], data("diff", empty, empty)["rows"]) == (
        0,
        [[0] * 6],
    )
