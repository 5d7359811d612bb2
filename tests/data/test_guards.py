"""A query reads the opened tables and nothing else, within bounds."""

import json
from pathlib import Path

import duckdb
import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.features.data.engine.session import Session
from hermes_suite.surfaces.tools import agent_tools

TOOLS = {tool.tool.name: tool for tool in agent_tools(SUITE)}


def tool(name, **arguments):
    return json.loads(TOOLS[name].handle(arguments, session_id="s1"))


@pytest.mark.usefixtures("shared_home")
@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t",
        "UPDATE t SET amount = 0",
        "CREATE TABLE x AS FROM t",
        "SELECT 1; DROP VIEW t",
        "COPY t TO 'out.csv'",
        "WITH x AS (COPY (SELECT 9) TO 'sales.csv' (USE_TMP_FILE false)) SELECT * FROM x",
        "WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x",
        "ATTACH 'out.db'",
        "LOAD json",
        "SET memory_limit = '99GB'",
        "PRAGMA database_list",
        "EXPLAIN ANALYZE SELECT 1",
        "SHOW DATABASES",
        "FROM 'other.csv'",
        "FROM read_text('other.csv')",
        "SELECT (SELECT max(secret) FROM read_csv('other.csv')) FROM t",
        "FROM glob('*')",
        "FROM query('SELECT 1')",
        "FROM duckdb_settings()",
        "FROM information_schema.tables",
        "FROM cache0.t0",
        "WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
        "FROM (WITH duckdb_views AS (SELECT 1) FROM duckdb_views), duckdb_views",
        "SELECT current_setting('temp_directory')",
        "SELECT json_serialize_plan('FROM other.csv')",
        "SELECT " + "(" * 2000 + "1" + ")" * 2000,
        "",
    ],
    ids=lambda sql: sql[:40],
)
def test_is_refused(suite, sales, write, sql):
    write("other.csv", "secret\n4711\n")
    before = {path: path.read_bytes() for path in Path.cwd().iterdir()}
    result = suite("data", "query", sales, sql)
    assert result["status"] == "error"
    assert "4711" not in result["error"]
    assert "Internal error" not in result["error"]
    assert {path: path.read_bytes() for path in Path.cwd().iterdir()} == before


@pytest.mark.usefixtures("shared_home")
@pytest.mark.parametrize(
    ("sql", "first"),
    [
        ("select sum(T.Amount) from T; -- all", 400),
        ("WITH a AS (FROM t), b AS (FROM a WHERE amount > 50) SELECT count(*) FROM b", 3),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i % 5 + 1 FROM n) SELECT max(i) FROM n",
            5,
        ),
        ("SELECT amount FROM t QUALIFY rank() OVER (ORDER BY amount DESC) = 1", 150),
        ("PIVOT t ON region IN ('South') USING sum(amount)", 250),
        ("UNPIVOT (SELECT sum(amount) AS a FROM t) ON a", "a"),
        ("SELECT max(COLUMNS('am.*')) FROM t, range(2), unnest([1])", 150),
        ("SELECT list_transform([amount], lambda x: x + 1)[1] FROM t ORDER BY ALL", 51),
        ("SELECT amount FROM t EXCEPT SELECT 100 ORDER BY 1 LIMIT 50%", 50),
        (
            "SELECT DISTINCT ON (1) region FROM t WHERE EXISTS (FROM t) ORDER BY 1",
            "North",
        ),
        (
            "SELECT {'a': 1.5, 'b': [DATE '2024-01-31' + INTERVAL 1 DAY]}",
            {"a": 1.5, "b": ["2024-02-01"]},
        ),
        ("DESCRIBE t", "region"),
        ("SUMMARIZE t", "region"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_ordinary_sql_runs(rows, sales, sql, first):
    assert rows(sales, sql)[0][0] == first


def test_the_connection_is_locked_even_without_the_allow_list(write, home):
    other = write("other.csv", "secret\n4711\n")
    limits = {"cache": str(home), "cache_mb": 1, "memory_mb": 200, "seconds": 1}
    connection = Session(print)._connect({}, set(), limits)
    for sql in (
        f"FROM '{other}'",
        "COPY (SELECT 1) TO 'out.csv'",
        "SET enable_external_access = true",
    ):
        with pytest.raises(duckdb.Error, match=r"disabled|locked"):
            connection.execute(sql)


@pytest.mark.parametrize(
    "name",
    [
        "auth.json",
        "mcp-tokens/a.json",
        "profiles/work/auth.json",
        "profiles/.hermes-suite/default/data.db",
    ],
)
def test_credentials_are_refused_by_any_route(suite, home, name):
    secret = home / name
    secret.parent.mkdir(parents=True, exist_ok=True)
    secret.write_text("" if name.endswith(".db") else '[{"key": "4711"}]')
    Path("link.json").symlink_to(secret)
    for path in (secret, "link.json", "*.json", secret.parent / f"*{secret.suffix}"):
        assert "is not read" in suite("data", "open", path)["error"]


def test_a_link_is_checked_again_at_each_query(suite, home, write):
    file = write("a.json", '[{"key": "1"}]')
    suite("data", "open", file)
    (home / "auth.json").write_text('[{"key": "4711"}]')
    file.unlink()
    file.symlink_to(home / "auth.json")
    assert "is not read" in suite("data", "query", "FROM a")["error"]


def test_an_agent_in_a_sandbox_gets_only_uploads_and_shared_folders(
    sales, home, settings, monkeypatch
):
    monkeypatch.setenv("TERMINAL_ENV", "docker")
    assert "The terminal runs in docker" in tool("data_open", path=str(sales))["error"]
    upload = home / "cache" / "documents" / "up.csv"
    upload.parent.mkdir(parents=True)
    upload.write_bytes(sales.read_bytes())
    assert tool("data_open", path=str(upload))["rows"] == 4
    settings(shared_folders=[str(sales.parent)])
    assert tool("data_open", path=str(sales))["rows"] == 4


@pytest.mark.parametrize(
    ("sql", "limit", "said"),
    [
        (
            "SELECT count(*) FROM range(100000000000) r(i) WHERE hash(i) = 1",
            {"data_seconds": 1},
            "Stopped after 1 s",
        ),
        ("SELECT length(repeat('x', 2000000000))", {"data_memory_mb": 300}, "data_memory_mb"),
        (
            "SELECT len(list(i)) FROM range(900000000) r(i)",
            {"data_memory_mb": 300},
            "data_memory_mb",
        ),
    ],
    ids=["time", "one value", "aggregate"],
)
def test_time_and_memory_are_bounded(suite, rows, settings, sales, sql, limit, said):
    settings(**limit)
    assert said in suite("data", "query", sql)["error"]
    settings()
    assert rows(sales, "SELECT count(*) FROM t") == [[4]]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("FROM range(201)", "Only the first 200 rows"),
        ("SELECT repeat('x', 900) FROM range(100)", "Only the first 44 rows"),
        ("SELECT repeat('x', 5000), range(5000)", "Cells are cut"),
    ],
)
def test_a_cut_result_says_so(sql, said):
    result = tool("data_query", sql=sql)
    assert result["status"] == "partial"
    assert said in result["cut"]
    assert len(json.dumps(result)) < 45_000


def test_a_mistyped_name_gets_a_suggestion(sales):
    tool("data_open", path="sales.csv")
    assert (
        'Did you mean "amount"?' in tool("data_query", sql="SELECT sum(amuont) FROM sales")["error"]
    )
    assert (
        'Did you mean "amount"?' in tool("data_query", sql="SELECT s.amont FROM sales s")["error"]
    )
    assert 'Did you mean "sales"?' in tool("data_query", sql="FROM sale")["error"]
    assert 'Did you mean "sales.csv"?' in tool("data_open", path="sale.csv")["error"]


def test_conversations_do_not_share_tables(sales):
    tool("data_open", path="sales.csv")
    assert "no file is open" in TOOLS["data_query"].handle({"sql": "FROM sales"}, session_id="s2")


def test_brackets_without_end_are_refused_before_they_are_parsed(suite, sales):
    assert "nested too deeply" in suite("data", "query", sales, "SELECT f" + "(" * 40_000)["error"]
