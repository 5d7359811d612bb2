"""The data commands. Each imports its work as it runs, to keep Hermes's start quick."""

from typing import Annotated, Unpack

from ...core.command import Call, Caller, Result, Tool, command
from ...core.errors import SuiteError, UsageError
from . import views
from .formats import ReadOptions

_AGENT_ROWS, _OWNER_ROWS, _MOST_ROWS = 200, 1000, 50_000
_PROFILED_COLUMNS = 150
_LONGEST_ANSWER = 200_000


@command(
    show=views.opened,
    example="data open sales.xlsx --name sales",
    tool=Tool(
        "data_open",
        "Open a CSV, Excel, Parquet, JSON or SQLite file or glob as a SQL table. "
        "Set options only when a result asks.",
        ("path", "name", *ReadOptions.__annotations__),
    ),
)
def open_(
    call: Call,
    path: Annotated[str, "A file, a folder or a glob."],
    *,
    name: Annotated[str, "The table's name; by default, the file's."] = "",
    **options: Unpack[ReadOptions],
) -> Result:
    """Open a file as a table, and show how it was read."""
    from . import opening, sources

    return opening.open_source(call, sources.absolute(call, path), name, options)


@command(
    show=views.result,
    example='data query sales.csv "SELECT sum(amount) FROM t"',
    tool=Tool(
        "data_query",
        "Run one read-only DuckDB SELECT on opened tables. Compute every number you report "
        "here: your answer is checked against the results.",
        ("sql",),
    ),
)
def query(
    call: Call,
    file: Annotated[str | None, "Read as table t. Without it, the tables from `data open`."],
    sql: Annotated[str, "One SELECT, in DuckDB's dialect."],
    *,
    limit: Annotated[int, f"The most rows to return (default {_OWNER_ROWS:,})."] = _OWNER_ROWS,
    **options: Unpack[ReadOptions],
) -> Result:
    """Run a read-only query, and keep a receipt."""
    from . import queries, sources
    from .store import Binding, Store

    if not 0 < limit <= _MOST_ROWS:
        raise UsageError(f"--limit must be from 1 to {_MOST_ROWS:,}.")
    if options and not file:
        raise UsageError("Reading options need a FILE. Name one, or give them to `data open`.")
    tables = Store(call.profile).tables(call.conversation)
    if file:
        path = sources.absolute(call, file)
        tables |= dict.fromkeys(("t", sources.name_for(path)), Binding(str(path), options))
    return queries.run(call, sql, tables, _AGENT_ROWS if call.caller is Caller.AGENT else limit)


@command(
    show=views.profile,
    example="data profile sales.csv",
    tool=Tool(
        "data_analyze",
        "Profile an opened table: each column's type, empties, distinct values and range.",
        ("table",),
    ),
)
def profile(
    call: Call,
    table: Annotated[str, "An opened table, or a file."],
    **options: Unpack[ReadOptions],
) -> Result:
    """Show each column's type, empty cells, distinct values and range."""
    from . import profiling, queries, sources
    from .store import Binding, Store

    tables, path = Store(call.profile).tables(call.conversation), sources.absolute(call, table)
    if table.lower() in tables or (table.isidentifier() and not path.exists()):
        found = queries.binding(table.lower(), tables)
        bound = Binding(found.path, found.options | options, found.part)
    else:
        bound = Binding(str(path), options)
    source = sources.locate(call, sources.absolute(call, bound.path), bound.options)
    reports, main = queries.read(call, source, whole=True)
    report = next((report for report in reports if report["part"] == bound.part), reports[main])
    result = profiling.profile(call, "t", bound, report, _PROFILED_COLUMNS)
    notes = [f'"{c["name"]}": {c["note"]}.' for c in report["columns"] if c["note"]]
    result["notes"] = [*result.get("notes", ()), *notes]
    if len(report["columns"]) > _PROFILED_COLUMNS:
        cut = f"Only the first {_PROFILED_COLUMNS} of {len(report['columns']):,} columns are shown."
        result |= {"status": "partial", "cut": cut}
    return result


@command(show=views.checked, example='data check answer.txt --receipts q1,q2 --question "Sales?"')
def check(
    call: Call,
    answer_file: Annotated[str, "A UTF-8 text file."],
    *,
    receipts: Annotated[list[str], "The receipts that the text rests on."],
    question: Annotated[str, "What was asked; its numbers are the asker's own."] = "",
) -> Result:
    """Check each number in a text against receipts."""
    from ...host.workspace import ensure_readable
    from . import sources
    from .check import footer, verdicts
    from .store import Store

    path = sources.absolute(call, answer_file)
    ensure_readable(call, path)
    if path.stat().st_size > _LONGEST_ANSWER:
        raise SuiteError(f"{path} is over {_LONGEST_ANSWER // 1000} kB. Check it in parts.")
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeError as error:
        raise SuiteError(f"{path} is not UTF-8 text. Save it as that.") from error
    store = Store(call.profile)
    found = verdicts.check(text, [store.receipt(name) for name in receipts], [question])
    return {
        "summary": footer.footer(found) or "The text has no numbers to check.",
        "traced": [v.to_json() for v in found if v.receipt],
        "flagged": [v.to_json() for v in found if not v.receipt],
    }


@command(show=views.receipts, example="data receipts q1")
def receipts(
    call: Call,
    receipt: Annotated[str | None, "One to show in full."],
    *,
    last: Annotated[int, "How many to list (default 20)."] = 20,
) -> Result:
    """List the latest receipts, or show one."""
    from . import queries
    from .store import Store

    store = Store(call.profile)
    if not receipt:
        return {"receipts": [found.summary for found in store.latest(min(max(last, 1), 10_000))]}
    found = store.receipt(receipt)
    details = {key: found.result[key] for key in ("fingerprints", "seconds")}
    return queries.visible(found.result) | found.summary | details | {"status": "ok"}


@command(show=views.rerun, example="data rerun q1")
def rerun(call: Call, receipt: Annotated[str, "The receipt to run again."]) -> Result:
    """Run a receipt's query on the files as they are now, and compare."""
    from . import queries
    from .store import Store

    store = Store(call.profile)
    old = store.receipt(receipt)
    result = queries.run(call, old.sql, old.tables, old.result["limit"], series=old.id[0])
    before, now = (
        old.result["fingerprints"],
        store.receipt(result["receipt"]).result["fingerprints"],
    )
    holds = old.result["columns"] == result["columns"] and queries.same_rows(
        old.result["rows"], result["rows"]
    )
    return result | {
        "original": old.id,
        "holds": holds,
        "changed_files": sorted(f for f in before | now if before.get(f) != now.get(f)),
        **({} if holds else {"previous": queries.visible(old.result)}),
    }
