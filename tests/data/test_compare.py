"""The expected statistics are SciPy's and statsmodels'."""

import duckdb
import pytest

from hermes_suite.features.data.analyses import compare as significance

pytestmark = pytest.mark.usefixtures("shared_home")


@pytest.fixture
def compare(data, table, untraced):
    def compare(a, b, metric="x"):
        file = table("side,x", [*(("East", x) for x in a), *(("West", x) for x in b)])
        result = data("compare", file, "--metric", metric, "--by", "side")
        assert not untraced(result)
        return result

    return compare


def test_numbers_get_welchs_test(compare):
    result = compare([19.1, 21.4, 20.3, 23.8, 22.0, 18.7, None], [24.2, 22.9, 27.5, 25.1, 21.8])
    assert (result["test"], result["effect"]["size"]) == ("Welch's t-test", "large")
    assert [result["p"], *result["interval"]] == pytest.approx([0.02551525, 0.53776685, 6.2955665])
    assert "1 row" in result["warnings"][0]["text"]


def test_a_few_skewed_numbers_get_a_rank_test(compare):
    result = compare([1, 2, 2, 3, 4, 5, 6, 900], [6, 7, 8, 9, 9, 11, 12, 14])
    assert (result["test"], result["p"]) == ("Mann-Whitney test", pytest.approx(0.015485155))


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("Yes", "No"), ("true", "false")])
def test_yes_or_no_gets_a_test_of_proportions(compare, yes, no):
    result = compare([yes] * 56 + [no] * 14, [yes] * 48 + [no] * 32)
    assert (result["test"], result["difference"]) == ("two-proportion z-test", pytest.approx(-20))
    assert [result["p"], *result["interval"]] == pytest.approx(
        [0.0080450814, -33.387265, -5.2431472]
    )


def test_few_cases_get_fishers_test(compare):
    result = compare([9] * 8 + [1] * 2, [9] + [1] * 5, "x > 5")
    assert (result["test"], result["p"]) == ("Fisher's exact test", pytest.approx(0.034965035))


def test_the_z_test_is_not_trusted_at_its_margin(compare):
    assert compare([1] * 3 + [0] * 9, [1] * 8 + [0] * 2)["p"] == pytest.approx(0.029973123)


def test_labels_get_a_chi_squared_test(compare):
    result = compare(
        "a" * 30 + "b" * 20 + "c" * 10 + "d" * 15, "a" * 15 + "b" * 25 + "c" * 20 + "d" * 15
    )
    assert (result["test"], result["p"]) == ("chi-squared test", pytest.approx(0.030805234))


@pytest.mark.parametrize(
    ("t", "freedom", "p"),
    [
        (0.001, 1, 0.99936338),
        (12.7, 1, 0.050024328),
        (2, 2.5, 0.1573915),
        (1.96, 900000, 0.049996098),
        (30, 40, 4.8509077e-29),
        (0.3, 50000.0, 0.7641784),
    ],
)
def test_the_tails_of_t(t, freedom, p):
    assert significance.t_tails(t, freedom) == pytest.approx(p, rel=1e-6, abs=0)


def test_too_little_to_test_is_an_error(suite, table):
    file = table("side,x", [("a", 5), ("b", 6), ("b", 7)])
    assert "two or more" in suite("data", "compare", file, "--metric", "x", "--by", "side")["error"]


def test_two_versions_are_matched_by_key(data, table, untraced):
    old = table(
        "id,name,n,gone",
        [(1, "a", 10, 0), (2, "b", 20, 0), (3, "c", None, 0), (4, "d", 5, 0)],
        "old.csv",
    )
    new = table("N,id,name", [(7.5, 3, "c"), (10, 1, "a"), (20, 2, "B"), (1, 9, "z")], "new.csv")
    result = data("diff", old, new)
    assert (result["key"], result["rows"], result["removed_columns"]) == (
        ["id"],
        [[1, 1, 2, 1, 4, 4]],
        ["gone"],
    )
    columns, examples = (finding["rows"] for finding in result["findings"])
    assert columns == [["N", 1, 35, 38.5, 3.5], ["name", 1, None, None, None]]
    assert examples == [
        [2, "changed", "name", "b", "B"],
        [3, "changed", "N", None, "7.5"],
        [9, "added", None, None, None],
        [4, "removed", None, None, None],
    ]
    assert not untraced(result)
    assert data("diff", old, old)["rows"] == [[0, 0, 0, 4, 4, 4]]


def test_a_key_that_repeats_is_warned_of_and_a_longer_one_found(suite, table):
    file = table("shop,week,n", [("a", "w1", 1), ("a", "w2", 2), ("b", "w1", 3)])
    assert (
        "repeats in 1 row"
        in suite("data", "diff", file, file, "--key", "shop")["warnings"][0]["text"]
    )
    assert suite("data", "diff", file, file)["key"] == ["shop", "week"]


def test_duplicate_rows_do_not_stop_a_comparison(data, table):
    same = [(n, "x", n) for n in range(4, 9)]
    old = table("id,name,n", [(1, "a", 1), (1, "a", 1), (2, "b", 5), (2, "c", 6), *same], "old.csv")
    new = table(
        "ID,name,n", [(1, "a", 1), (2, "c", 6), (2, "d", 5.5), (3, "e", 0), *same], "new.csv"
    )
    result = data("diff", old, new)
    assert (result["key"], result["rows"]) == (["ID"], [[1, 1, 1, 7, 9, 9]])
    assert result["findings"][1]["rows"][0] == [2, "changed", "name", "b", "d"]


def test_large_versions_differ_in_exactly_the_rows_that_changed(data):
    old = "SELECT i AS id, i % 7 AS a, i % 5 AS b FROM range(1100000) r(i)"
    swapped = "if(id = 6, b, a) AS a, CASE id WHEN 6 THEN a WHEN 9 THEN NULL ELSE b END AS b"
    duckdb.sql(old).write_parquet("old.parquet")
    duckdb.sql(f"SELECT if(id = 3, -1, id) AS id, {swapped} FROM ({old})").write_parquet(
        "new.parquet"
    )
    assert data("diff", "old.parquet", "new.parquet")["rows"][0][:4] == [1, 1, 2, 1_099_997]


def test_a_small_gap_between_small_shares_is_given_as_a_lift(data, table, untraced):
    sizes = {"old": 400, "new": 500}
    rows = [(page, int(n < bought)) for page, bought in sizes.items() for n in range(5000)]
    options = "--metric", "bought", "--by", "page", "--a", "old", "--b", "new"
    result = data("compare", table("page,bought", rows), *options)
    assert (round(result["difference"], 6), result["lift"]) == (2, 25)
    assert "+25.0%" in result["summary"]
    assert "negligible" not in str(result)
    assert untraced(result) == []
