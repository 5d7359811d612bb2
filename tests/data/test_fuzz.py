"""Each reader and parser, fed damaged copies of good inputs, answers or refuses clearly."""

import gzip
import io
import json
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.events import TurnStarted
from hermes_suite.core.profile import Profile
from hermes_suite.features.data import (
    definitions,
    handlers,
    number_check,
    periods,
    spellings,
    tutor,
)
from hermes_suite.features.data.engine.cache import Entry
from hermes_suite.features.data.engine.session import Session
from hermes_suite.features.data.readers import connection as sql
from hermes_suite.features.data.readers import loader
from hermes_suite.features.data.settings import limits
from hermes_suite.features.data.store import Store
from tests.data import test_formats as formats
from tests.data.test_number_check import CASES, ORDERS, REGIONS, WIDE, YEARS
from tests.support.fuzzing import fuzz

TEXTS = {
    "a.csv": [
        ORDERS,
        'Umsatz\n\n;2024;\nOrt;Tag;Betrag\n;;EUR\n"Köln; Süd";1.2.24 10:30;1.000,5\n'
        "Bonn;13.2.24;(3,0)\nSumme;;997,5\nQuelle: Amt\n",
        "date\tshare\tcode\n45292\t12%\t007\n45293\tn/a\t1e5\n",
    ],
    "a.json": [
        json.dumps({"data": [{"a": {"b": 1.5}, "day": "2024-01-02T03:04:05Z"}, {"c": [1]}]})
    ],
    "a.jsonl": ['{"a": 1, "b": "x"}\n{"a": 2.5e3, "B": null}\n[1, 2]\n'],
}
QUERIES = [
    *CASES,
    "WITH m AS (SELECT date_trunc('month', day) m, avg(amount / units) a FROM t GROUP BY 1) "
    "SELECT avg(a), count(*) FROM m JOIN t ON m = day WHERE status <> 'x' ORDER BY 1 LIMIT 2",
    "PIVOT t ON status IN ('returned') USING sum(units) GROUP BY region",
    "SELECT * REPLACE (-units AS units), lag(amount) OVER (ORDER BY day) FROM t",
    "SELECT region, big() FROM t GROUP BY ALL",
]


def quiet(doing, fraction):
    pass


@pytest.fixture
def call(home):
    return Call(SUITE, Profile(home), Path.cwd(), Caller.OWNER)


def source(path, **options):
    return {"path": str(path), "files": [str(path)], "combined": False, "options": options}


@pytest.fixture
def load(write, tmp_path_factory):
    def load(name, content, **options):
        file, scratch = write(name, content), tmp_path_factory.mktemp("scratch")
        connection.execute("DETACH DATABASE IF EXISTS draft; ATTACH ':memory:' AS draft")
        return loader.load(connection, source(file, **options), scratch, quiet)

    with closing(sql.connect(200, tmp_path_factory.mktemp("spill"))) as connection:
        yield load


@pytest.mark.parametrize("name", TEXTS)
def test_text_files(load, name):
    fuzz(
        lambda content: load(name, content[:900]),
        [text.encode() for text in TEXTS[name]],
        rounds=15,
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.ods", "a.parquet", "a.sqlite", "a.zip"])
def test_binary_files(load, name):
    formats.WRITERS[name](Path(name))
    fuzz(lambda content: load(name, content), [Path(name).read_bytes()], rounds=12)


def test_a_compressed_file(load):
    fuzz(lambda content: load("a.csv.gz", content), [gzip.compress(formats.CSV, mtime=0)], 20)


@pytest.mark.parametrize("save", [formats.xlsx, formats.ods])
def test_the_parts_of_a_workbook(load, save):
    def read(parts):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
            for part, text in (whole | parts).items():
                book.writestr(part, str(text).encode(errors="replace"))
        load(name, content.getvalue())

    save(name := f"a.{save.__name__}", {"Data": [formats.NAMES, *formats.ROWS]}, [(1, 0, 2, 0)])
    with zipfile.ZipFile(name) as book:
        whole = {part: book.read(part).decode() for part in book.namelist()}
    parts = [part for part in whole if any(word in part for word in ("sheet", "style", "content"))]
    for part in parts:
        fuzz(lambda text, part=part: read({part: text}), [whole[part]], rounds=8)


def test_reading_options(load):
    for name, sample in {"separator": ";", "quote": "'", "encoding": "cp1252", "sheet": ""}.items():
        fuzz(
            lambda value, name=name: load("a.csv", TEXTS["a.csv"][1], **{name: value}), [sample], 8
        )


def test_sql(write, call):
    session, table = Session(quiet), {"part": None, "merges": []}
    tables = {"t": table | {"source": source(write("a.csv", ORDERS))}}
    big = [{"name": "big", "expression": "max(amount)", "columns": ORDERS.split()[0].split(",")}]

    def run(text):
        session.tables_in(text, limits(call.profile))
        result = session.query(text, tables, 20, limits(call.profile), big)
        assert not {"unchecked", "crash"} & {remark["kind"] for remark in result["remarks"]}
        session.analyze("explain", {"sql": text}, tables, big, limits(call.profile))

    fuzz(run, QUERIES, rounds=150)


def test_the_arguments_of_analyses(write, call):
    session, table = Session(quiet), {"part": None, "merges": []}
    tables = {"t": table | {"source": source(write("a.csv", ORDERS))}}

    def run(text):
        name, *values = text.split("~")
        arguments = dict(zip(("metric", "by", "a", "b", "where"), [*values, ""], strict=False))
        name = "compare" if "compare" in name else "drivers"
        session.analyze(name, arguments, tables, [], limits(call.profile))

    samples = [
        "drivers~sum(amount) / sum(units)~day~2024~2025-01..2025-Q1~units > 1",
        "compare~amount~status~delivered~returned",
        "compare~units > 10~region~North",
    ]
    fuzz(run, samples, rounds=40)


def test_answers(data, write, call):
    file = write("a.csv", ORDERS)
    names = [data("query", file, query)["receipt"] for query in (REGIONS, YEARS, WIDE)]
    receipts = list(map(Store(call.profile).receipt, names))
    answers = [a.replace("«", "").replace("»", "") for some in CASES.values() for a in some]
    fuzz(lambda text: number_check.check(text, receipts, [text[::2]]), answers, rounds=40)


def test_messages(call, sales):
    def read(message):
        handlers.offer_named_files(TurnStarted(call, message))
        list(tutor._score(message, "250"))

    fuzz(read, ['See "sales.csv" and ~/a b.xlsx.gz', "I'd guess about $300, I think"], rounds=100)


def test_periods():
    def read(text):
        periods.parse(text, date(2026, 1, 1)).previous.condition("day")

    fuzz(read, ["2024-Q1", "March", "2024-03-01..2024-03-15", "0003", "9999-12-31"])


def test_spellings():
    fuzz(lambda text: spellings.variants({"North East": 90, text: 1}), ["Nroth East", "north-east"])


def test_records_from_another_machine(call, tool, sales):
    def read(record):
        for kind in (definitions.METRICS, definitions.NOTES) if isinstance(record, dict) else ():
            kind.put(call.profile, "a", record)
        said = [
            tool("data_query", sql="SELECT sum(amount) FROM t"),
            tool("data_analyze", action="catalog"),
        ]
        assert [result["status"] for result in said] == ["ok", "ok"], said

    tool("data_open", path=str(sales))
    record = {"name": "big", "expression": "max(amount)", "columns": ["region", "amount"]}
    fuzz(read, [record | {"file": "a.csv", "column": "amount", "text": "Net", "by": "owner"}], 40)


def test_the_report_beside_a_typed_copy(sales, call):
    entry = Entry(source(sales), limits(call.profile))
    entry.build(quiet)
    (report,) = Path(entry.limits["cache"]).glob("*.json")

    def read(content):
        report.write_bytes(content)
        entry.stored()

    fuzz(read, [report.read_bytes()], rounds=100)
