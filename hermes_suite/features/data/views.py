"""The data commands' results as people read them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from ...core.command import Result, Table, View
from ...core.words import counted, listed, shortened


def result(found: Result) -> View:
    yield _table(found)
    yield _remarks(found)
    yield f"{counted(len(found['rows']), 'row')}, receipt {found['receipt']}"


def profile(found: Result) -> View:
    rows = [row[:2] + row[3:] for row in found["rows"]]
    yield Table(found["columns"][:2] + found["columns"][3:], rows)
    yield _remarks(found)
    yield f"{counted(found['rows'][0][2], 'row')}, receipt {found['receipt']}"


def opened(found: Result) -> View:
    for table in (found, *found.get("other_tables", ())):
        if "columns" not in table:
            yield f"Table {table['table']}"
            continue
        size = (
            counted(table["rows"], "row")
            if isinstance(table["rows"], int)
            else f"rows {table['rows']}"
        )
        how = ", ".join(f"{key} {value}" for key, value in table["read_as"].items())
        yield f"Table {table['table']}: {size}\nRead as: {how}"
        rows = [(c["name"], c["type"], c.get("empty"), _values(c)) for c in table["columns"]]
        yield Table(("column", "type", "empty", "values"), rows)
        lines = [f'- "{c["name"]}": {c["note"]}.' for c in table["columns"] if "note" in c]
        for reason, entry in table.get("skipped", {}).items():
            lines.append(f"- Skipped {counted(entry['count'], 'line')} ({reason})")
            lines += [f"    {shortened(line, 76)}" for line in entry["lines"]]
        yield "\n".join([*lines, _remarks(table)]).strip()


def checked(found: Result) -> View:
    yield found["summary"]


def receipts(found: Result) -> View:
    if "receipts" not in found:
        yield f"Receipt {found['receipt']}, {_local(found['time'])}, took {found['seconds']} s"
        yield found["sql"]
        yield _table(found)
        yield _remarks(found)
        yield Table(
            ("file", "fingerprint"), [(f, p[:19]) for f, p in found["fingerprints"].items()]
        )
    elif found["receipts"]:
        rows = [
            (r["receipt"], _local(r["time"]), shortened(r["sql"], 100))
            if r["receipt"].startswith("q")
            else (r["receipt"], _local(r["time"]), f"profile of {listed(r['sources'])}")
            for r in found["receipts"]
        ]
        yield Table(("receipt", "time", "query"), rows)
    else:
        yield "There are no receipts yet. Each query leaves one."


def rerun(found: Result) -> View:
    files = (
        f"Changed since: {listed(found['changed_files'], 3)}."
        if found["changed_files"]
        else "No file has changed."
    )
    if found["holds"]:
        extent = " in the rows shown" if "cut" in found else ""
        yield f"{found['original']} still holds{extent}. {files}"
    else:
        yield f"{found['original']} no longer holds. {files}"
        yield from ("Then:", _table(found["previous"]), "Now:")
    yield from result(found)


def _table(found: Mapping[str, Any]) -> Table:
    """Money keeps the zeros that JSON drops."""
    from decimal import Decimal

    scales = [re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", kind) for kind in found["types"]]
    rows = [
        [
            Decimal(f"{Decimal(str(cell)):.{scale[1]}f}") if scale and cell is not None else cell
            for cell, scale in zip(row, scales, strict=True)
        ]
        for row in found["rows"]
    ]
    return Table(found["columns"], rows)


def _remarks(found: Mapping[str, Any]) -> str:
    remarks = [*([found["cut"]] if "cut" in found else []), *found.get("notes", ())]
    return "\n".join(f"- {remark}" for remark in remarks)


def _values(column: Mapping[str, Any]) -> str:
    if "examples" in column:
        return shortened(", ".join(column["examples"]), 40)
    return f"{column['min']} to {column['max']}" if "min" in column else ""


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
