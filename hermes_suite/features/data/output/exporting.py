"""A receipt's result as a table file."""

from pathlib import Path

from ....core.command import Call, Result
from .. import queries, saved
from ..store import Receipt

ENDINGS = (".csv", ".parquet", ".xlsx")


def write(call: Call, receipt: Receipt, path: Path) -> Result:
    """A result that was cut is run again, so that the file has all of it."""
    result = receipt.result
    if result["cut"]:
        rows = queries.ask(
            call,
            do="export_whole",
            sql=receipt.sql,
            tables=queries.refs(call, receipt.tables),
            saved=saved.metrics(call.profile),
            expected={
                "fingerprints": result["fingerprints"],
                "merges": result.get("merges", []),
                "metrics": result.get("metrics", {}),
            },
            path=str(path),
        )
    else:
        table = {key: result[key] for key in ("columns", "types", "rows")}
        rows = queries.ask(call, do="export", result=table, path=str(path))
    partial = {"status": "partial", "notes": result["notes"]} if result["partial"] else {}
    return {"receipt": receipt.id, "row_count": rows, **partial}
