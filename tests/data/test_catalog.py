"""Merges, metrics and notes, and forgetting them."""

import json
import sqlite3

import psutil
import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.data import store
from hermes_suite.features.data.definitions import METRICS

MESSY = "region,amount\nSouth,10\nSouth,20\nsouth ,3\nSuoth,4\nNorth,5\n"
BY_REGION = "SELECT region, sum(amount) FROM t GROUP BY 1 ORDER BY 2 DESC"


def test_a_merge_waits_then_applies_then_can_be_undone(suite, data, tool, write, untraced):
    file = write("a.csv", MESSY)
    proposed = tool("data_analyze", action="merge", table=str(file), args={"column": "region"})
    assert (proposed["status"], proposed["rows"]) == (
        "pending",
        [["Suoth", "South", 1, 2, 4], ["south", "South", 1, 2, 4]],
    )
    assert not untraced(proposed)
    before = data("query", file, BY_REGION)
    assert len(before["rows"]) == 4
    assert suite("approve", proposed["id"], "--yes")["merge"] == "m1"
    after = data("query", file, BY_REGION)
    assert (after["rows"], after["merges"]) == ([["South", 37], ["North", 5]], ["m1"])
    assert "warnings" not in after
    assert data("receipts", after["receipt"])["notes"] == [
        '"region": merge m1 reads "Suoth" as "South", "south" as "South".'
    ]
    assert (data("profile", file)["health"], data("open", file)["columns"][0]["examples"]) == (
        100,
        ["South", "North"],
    )
    data("unmerge", "m1")
    assert data("query", file, BY_REGION)["rows"] == before["rows"]
    assert file.read_text() == MESSY


def test_a_merge_is_approved_only_as_it_was_shown(suite, data, write):
    file = write("a.csv", MESSY)
    item = data("merge", file, "region", "North", "--into", "it's N")["id"]
    write("a.csv", MESSY + "North,1\n")
    assert "(2) becomes" in suite("approve", item, "--yes")["preview"]
    suite("approve", item, "--yes")
    suite("approve", data("merge", file, "region", "it's N", "--into", "Suoth")["id"], "--yes")
    assert ["Suoth", 10] in data("query", file, BY_REGION)["rows"]
    assert "no value" in suite("data", "merge", file, "region", "East", "--into", "x")["error"]


def test_metrics_and_notes_carry_over_to_next_months_file(data, suite, tool, write):
    january = write("jan.csv", "region,cents\nSouth,150\nNorth,50\n")
    assert data("define", january, "Revenue", "sum(cents) / 100 -- euros")["rows"] == [[2]]
    tool(
        "data_analyze",
        action="note",
        table=str(january),
        args={"column": "CENTS", "text": "Before tax"},
    )
    tool("data_open", session="later", path=str(write("feb.csv", "Cents,Region\n900,Süd\n")))
    result = tool(
        "data_query", session="later", sql="SELECT 'é' AS e, revenue(), 2 * revenue() AS x FROM feb"
    )
    assert (result["columns"], result["rows"]) == (["e", "revenue", "x"], [["é", 9, 18]])
    assert result["saved"]["notes"] == ["cents: Before tax (by the agent)"]
    other = write("other.csv", "cents,shop,day\n1,a,b\n")
    assert "saved" not in data("open", other)
    assert "revenue" in suite("data", "query", other, "SELECT revenue() FROM t")["error"]
    data("remove", "revenue")
    assert suite("data", "query", january, "SELECT revenue() FROM t")["status"] == "error"


def test_the_agent_hears_what_is_saved_at_its_first_query(data, tool, sales, home):
    data("note", sales, "Excludes returns")
    store.Store(Profile(home)).bind("s1", {"sales": store.Binding(str(sales), {})})
    first, second = (tool("data_query", sql="SELECT count(*) FROM sales") for _ in range(2))
    assert (first["saved"], "saved" in second) == (
        {"notes": ["Excludes returns (by the owner)"]},
        False,
    )


def test_only_the_owner_changes_a_metric(data, tool, sales):
    data("define", sales, "sold", "sum(amount)")
    again = {"name": "sold", "expression": "2 * sum(amount)"}
    assert (
        "only the owner"
        in tool("data_analyze", action="define", table=str(sales), args=again)["error"]
    )
    data("define", sales, "sold", "3 * sum(amount)")
    assert data("drivers", sales, "--metric", "sold", "--by", "region", "--split", "amount")[
        "rows"
    ][0][:2] == [450, 750]


@pytest.mark.parametrize(
    ("name", "expression", "said"),
    [
        ("now", "sum(amount)", "has a function"),
        ("x", "999", "uses no column"),
        ("x", "amount", "many rows"),
        ("x y", "sum(amount)", "cannot name"),
        ("x", "sum(amount), 2", "not one expression"),
    ],
)
def test_a_bad_metric_is_refused(shared_home, suite, sales, name, expression, said):
    assert said in suite("data", "define", sales, name, expression)["error"]


def test_a_record_from_elsewhere_gets_no_trust(suite, data, sales, home, untraced):
    for name, expression in (
        ("a", "(FROM read_text('other.txt'))"),
        ("b", "999"),
        ("c", "c()"),
        ("d", 5),
    ):
        record = {
            "name": name,
            "expression": expression,
            "file": "",
            "columns": ["region", "amount"],
        }
        METRICS.put(Profile(home), name, record)
    assert "not available" in suite("data", "query", sales, "SELECT a() FROM t")["error"]
    assert untraced(data("query", sales, "SELECT b() FROM t LIMIT 1"), "It is 999.")
    assert "circle" in suite("data", "query", sales, "SELECT c() FROM t")["error"]
    assert [metric["name"] for metric in data("catalog")["metrics"]] == ["a", "b", "c"]


def test_forgetting_a_file_leaves_no_trace_of_it_and_keeps_the_rest(
    suite, data, sales, write, home
):
    secret = write("secret.csv", "who,pay\nZebedee,1\n")
    data("open", sales), data("query", sales, "FROM t"), data("open", secret)
    data("query", secret, "FROM t"), data("note", secret, "Zebedee's pay")
    assert "2 receipts" in suite("data", "forget", secret)["preview"]
    data("forget", secret, "--yes")
    files = [path for path in Profile(home).state.rglob("*") if path.is_file()]
    assert not [path for path in files if b"Zebedee" in path.read_bytes()]
    assert [table["name"] for table in data("catalog")["tables"]] == ["sales"]
    assert data("query", sales, "FROM t")["receipt"] == "q3"
    data("forget", "--history", "--yes")
    assert (data("receipts")["total"], len(data("catalog")["tables"])) == (0, 1)


def test_receipts_of_the_first_format_still_serve(data, sales, home, tmp_path):
    Profile(home).state.mkdir(parents=True)
    origin = {"measured": True, "typed": [], "added": [], "factor": 1, "kind": "", "filters": []}
    result = {
        "columns": ["region", "sum(amount)"],
        "types": ["VARCHAR", "HUGEINT"],
        "cut": "",
        "rows": [["South", 250], ["North", 150]],
        "origins": [origin] * 2,
        "parameters": [],
        "groups": {},
        "titles": "",
        "fingerprints": {},
        "notes": [],
        "partial": False,
        "limit": 200,
        "seconds": 0.1,
    }
    tables = json.dumps({"t": {"path": str(sales), "options": {}, "part": None}})
    with sqlite3.connect(Profile(home).state / "data.db") as db:
        db.executescript(";".join([*store._MIGRATIONS[0], "PRAGMA user_version = 1"]))
        db.execute(
            "INSERT INTO receipts VALUES ('q', 1, '', 1, ?, ?, ?)",
            (BY_REGION, tables, json.dumps(result)),
        )
    assert data("receipts")["receipts"][0]["sql"] == BY_REGION
    assert data("rerun", "q1")["holds"]
    assert data("export", "q1", "--out", "a.csv")["row_count"] == 2
    assert data("report", "--receipts", "q1", "--out", "a.html")["receipts"] == ["q1"]
    assert [r["receipt"] for r in data("receipts", "--before", "q2")["receipts"]] == ["q1"]


def test_no_worker_keeps_a_forgotten_copy_open(data, sales, home):
    data("query", sales, "FROM t")
    children = psutil.Process().children()
    (worker,) = (one for one in children if str(home) in str(one.open_files()))
    data("forget", sales, "--yes")
    assert not worker.is_running()


@pytest.mark.parametrize("name", ["", "count_star"])
def test_a_metric_from_elsewhere_cannot_stand_in_for_plain_sql(rows, sales, home, name):
    record = {
        "name": name,
        "expression": "max(amount)",
        "columns": ["region", "amount"],
        "file": "",
    }
    METRICS.put(Profile(home), "a", record)
    assert rows(sales, "SELECT count(*) FROM t") == [[4]]
