"""Tables, queries and receipts."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from ....core.command import Result, Table, View
from ....core.text import join_items, pluralize, truncate
from .parts import remarks, table_of


def result(found: Result) -> View:
    yield table_of(found)
    yield remarks(found)
    yield f"{pluralize(len(found['rows']), 'row')}, receipt {found['receipt']}"


def opened(found: Result) -> View:
    for table in (found, *found.get("other_tables", ())):
        if "columns" not in table:
            yield f"Table {table['table']}"
            continue
        size = (
            pluralize(table["rows"], "row")
            if isinstance(table["rows"], int)
            else f"rows {table['rows']}"
        )
        how = ", ".join(f"{key} {value}" for key, value in table["read_as"].items())
        yield f"Table {table['table']}: {size}\nRead as: {how}"
        rows = [(c["name"], c["type"], c.get("empty"), _values(c)) for c in table["columns"]]
        yield Table(("column", "type", "empty", "values"), rows)
        lines = [f'- "{c["name"]}": {c["note"]}.' for c in table["columns"] if "note" in c]
        for reason, entry in table.get("skipped", {}).items():
            lines.append(f"- Skipped {pluralize(entry['count'], 'line')} ({reason})")
            lines += [f"    {truncate(line, 76)}" for line in entry["lines"]]
        yield "\n".join([*lines, remarks(table)]).strip()


def checked(found: Result) -> View:
    yield found["summary"]


def receipts(found: Result) -> View:
    if "receipts" not in found:
        yield f"Receipt {found['receipt']}, {_local(found['time'])}, took {found['seconds']} s"
        yield from (found.get("title", ""), found.get("summary", ""), found["sql"])
        yield table_of(found)
        yield remarks(found)
        yield Table(
            ("file", "fingerprint"), [(f, p[:19]) for f, p in found["fingerprints"].items()]
        )
    elif found["receipts"]:
        rows = [
            (r["receipt"], _local(r["time"]), truncate(_subject(r), 100)) for r in found["receipts"]
        ]
        yield Table(("receipt", "time", "query"), rows)
    else:
        yield "There are no receipts yet. Each query leaves one."


def rerun(found: Result) -> View:
    files = (
        f"Changed since: {join_items(found['changed_files'], 3)}."
        if found["changed_files"]
        else "No file has changed."
    )
    if found["holds"]:
        extent = " in the rows shown" if "cut" in found else ""
        yield f"{found['original']} still holds{extent}. {files}"
    else:
        yield f"{found['original']} no longer holds. {files}"
        yield from ("Then:", table_of(found["previous"]), "Now:")
    yield from result(found)


def answers(found: Result) -> View:
    for answer in found["answers"]:
        yield f"{_local(answer['time'])}: {truncate(answer['question'], 200)}"
        yield f"{truncate(answer['text'], 600)}\n{answer['footer']}"
    yield "" if found["answers"] else "The agent has given no answer from data yet."


def _subject(receipt: Mapping[str, Any]) -> str:
    if receipt["receipt"].startswith("q"):
        return str(receipt["sql"])
    return f"{receipt.get('title') or 'Columns'}: {join_items(receipt['sources'])}"


def _values(column: Mapping[str, Any]) -> str:
    if "examples" in column:
        return truncate(", ".join(column["examples"]), 40)
    return f"{column['min']} to {column['max']}" if "min" in column else ""


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
