"""Charts, reports and exports."""

from functools import partial
from typing import Annotated, Literal

from ....core.command import Call, Caller, Result, Yes, command
from ....core.errors import UsageError
from .. import views

_ROWS_KEPT = 200

ReceiptId = Annotated[str, "A receipt, such as q1."]
Title = Annotated[str, "In place of the usual title."]


@command(show=views.charted, example="data chart q1 --out sales.png")
def chart(
    call: Call,
    receipt: ReceiptId,
    *,
    out: Annotated[str, "A .png or .svg file. Without it, the bars are drawn as text."] = "",
    kind: Annotated[
        str, "bar, column, donut, line, area, heatmap, histogram, scatter or tiles."
    ] = "",
    columns: Annotated[list[str] | None, "The columns of numbers to plot."] = None,
    title: Title = "",
    yes: Yes = False,
) -> Result:
    """Chart a receipt's result."""
    from .. import queries
    from ..output import files
    from ..output.chart import chart_of, draw, ensure_unflagged

    found = queries.receipt_named(call, receipt)
    if call.caller is Caller.AGENT:
        ensure_unflagged(title, [found])
    result = chart_of(found, kind, title, columns or ())
    if not out and call.caller is not Caller.AGENT:
        return result
    write = partial(draw, result["chart"])
    drawn = {key: result["chart"][key] for key in ("kind", "title", "caption")}
    saved = files.save(call, out, (".png", ".svg"), [found], write, yes)
    return {"receipt": found.id, **drawn, "kinds": result["kinds"], **saved}


@command(show=views.written, example="data report --receipts q1,q2 --out report.html")
def report(
    call: Call,
    table: Annotated[str | None, "Report the receipts of this table or file."],
    *,
    receipts: Annotated[list[str] | None, "By default, those of the latest conversation."] = None,
    findings: Annotated[str, "Text to open with. Each number in it is checked."] = "",
    title: Title = "",
    out: Annotated[str, "An .html file."] = "",
    yes: Yes = False,
) -> Result:
    """Write one HTML page with findings, charts and receipts."""
    from .. import queries
    from ..output import files
    from ..output.chart import ensure_unflagged
    from ..output.report import choose_receipts, write_report

    path = queries.file_named(call, table).path if table else None
    chosen = choose_receipts(call, receipts or (), path)
    if call.caller is Caller.AGENT:
        ensure_unflagged(title, chosen)
    write = partial(write_report, call, chosen, title, findings)
    return files.save(call, out, (".html",), chosen, write, yes)


@command(show=views.written, example="data export q1 --out result.xlsx")
def export(
    call: Call,
    receipt: Annotated[str | None, "A receipt, such as q1."],
    *,
    sql: Annotated[str, "A query to export, in place of a receipt."] = "",
    out: Annotated[str, "A .csv, .parquet or .xlsx file."] = "",
    format: Annotated[Literal["csv", "parquet", "xlsx"], "Where no file is named."] = "csv",
    yes: Yes = False,
) -> Result:
    """Save a receipt's whole result as CSV, Parquet or xlsx."""
    from .. import queries
    from ..output import files
    from ..store import Store

    if bool(receipt) == bool(sql):
        raise UsageError("Give either a receipt or sql.")
    tables = Store(call.profile).tables(call.conversation)
    name = receipt or queries.run(call, sql, tables, _ROWS_KEPT)["receipt"]
    found = queries.receipt_named(call, name)
    endings = files.ENDINGS if out else (f".{format}",)
    return files.save(call, out, endings, [found], partial(files.write_table, call, found), yes)
