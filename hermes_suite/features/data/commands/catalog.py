"""What outlasts a conversation: metrics, notes and merges."""

from typing import Annotated

from ....core.command import Call, Result, Yes, command, show_summary
from ....core.errors import UsageError
from .. import views
from .analysis import TableName


@command(show=views.catalog, example="data catalog")
def catalog(call: Call) -> Result:
    """List the files used lately, and the saved metrics, notes and merges."""
    from ..catalog import list_catalog

    return list_catalog(call)


@command(show=show_summary, example='data define sales.csv revenue "sum(amount) / 100"')
def define(
    call: Call,
    table: TableName,
    name: Annotated[str, "What to call it. A query then uses it as name()."],
    expression: Annotated[str, "SQL such as sum(amount) / 100."],
) -> Result:
    """Save a metric for every file with these columns."""
    from .. import queries
    from ..catalog import define_metric

    return define_metric(call, queries.file_named(call, table), name, expression)


@command(show=show_summary, example='data note sales.csv "In cents, before tax" --column amount')
def note(
    call: Call,
    table: TableName,
    text: Annotated[str, "What to remember."],
    *,
    column: Annotated[str, "The column that it is about."] = "",
) -> Result:
    """Save a note for every file with these columns."""
    from .. import queries
    from ..catalog import add_note

    return add_note(call, queries.file_named(call, table), column, text)


@command(show=show_summary, example="data remove revenue", guarded=True)
def remove(call: Call, name: Annotated[str, "A metric's name, or an id from `catalog`."]) -> Result:
    """Remove a saved metric or note."""
    from ..catalog import remove_definition

    return remove_definition(call, name)


@command(show=views.analysis, example="data merge sales.csv region")
def merge(
    call: Call,
    table: TableName,
    column: Annotated[str, "A column of text."],
    values: Annotated[list[str] | None, "The spellings to merge; by default it looks for slips."],
    *,
    into: Annotated[str, "The spelling that they become."] = "",
) -> Result:
    """Propose to read several spellings as one. It waits in the inbox."""
    from .. import approvals, queries

    if bool(values) != bool(into):
        raise UsageError("Give both the values and what they go into, or neither.")
    spellings = dict.fromkeys(values or (), into)
    return approvals.propose(call, queries.file_named(call, table), column, spellings)


@command(show=show_summary, example="data unmerge m1", guarded=True)
def unmerge(call: Call, merge: Annotated[str, "An id from `catalog`."]) -> Result:
    """Undo an approved merge."""
    from .. import approvals

    return approvals.remove(call, merge)


@command(show=show_summary, example="data forget sales.csv", guarded=True)
def forget(
    call: Call,
    table: Annotated[str | None, "A table or file. Without it, all of them."],
    *,
    history: Annotated[bool, "Only receipts and answers."] = False,
    yes: Yes = False,
) -> Result:
    """Delete what is kept about a file."""
    from .. import queries
    from ..catalog import forget_file

    path = queries.file_named(call, table).path if table else None
    return forget_file(call, path, history, yes)
