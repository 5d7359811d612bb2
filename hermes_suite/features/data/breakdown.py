"""The chart builder: writes the SQL for a measure by one or two columns, and runs it."""

import math
from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.sql import identifier, literal
from . import periods, queries
from .readers.report import Column
from .store import Binding
from .wording import no_column

_MOST_ROWS = 1000
_LABELS = {"day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


def run(call: Call, table: Binding, form: Mapping[str, Any]) -> Result:
    """`form` has the command's options. The result's `where` leads one level further down."""
    columns = [Column(**column) for column in queries.report(call, table)["columns"]]

    def column(key: str) -> Column:
        if found := next((c for c in columns if form[key].lower() in c.spellings), None):
            return found
        raise SuiteError(no_column(form[key], [c.name for c in columns]))

    measure = form["measure"] or ("sum" if form["of"] else "count")
    if measure != "count" and not form["of"]:
        raise UsageError(f"Say which column to take the {measure} of, with --of.")
    value = f"{measure}({identifier(column('of').name)})" if form["of"] else "count(*)"
    name = f"{measure} of {column('of').name}" if form["of"] else "rows"
    keys = [column(key) for key in ("by", "split") if form[key]]
    conditions = [f"({form['where']})"] if form["where"] else []
    conditions += [_condition(column("only"), form["equals"], form["per"])] if form["only"] else []
    where = " AND ".join(conditions)
    groups = [f"{_group(key, form['per'], form['step'])} AS {identifier(key.name)}" for key in keys]
    sql = f"SELECT {', '.join([*groups, f'{value} AS {identifier(name)}'])}\nFROM t"
    if where:
        sql += f"\nWHERE {where}"
    if keys:
        first, size = keys[0], f"{len(keys) + 1} DESC"
        if first.is_time or first.order == "calendar" or (first.is_number and not _is_code(first)):
            order = f"1, {size}"
        else:
            order = size if first.doubt else f"{size}, 1"
        sql += f"\nGROUP BY ALL\nORDER BY {order}"
    kept = {**form, "where": where, "only": "", "equals": ""}
    return queries.run(call, sql, {"t": table}, _MOST_ROWS, breakdown=kept) | {
        "sql": sql,
        "breakdown": kept,
    }


def _is_code(column: Column) -> bool:
    return column.is_id and not column.name.lower().endswith("year")


def _group(column: Column, per: str, step: float) -> str:
    name = identifier(column.name)
    if column.is_time:
        start = f"date_trunc('{per}', {name})"
        if per == "quarter":
            return f"year({start}) || '-Q' || quarter({start})"
        return f"strftime({start}, '{_LABELS[per]}')"
    if column.is_number and 0 < step < math.inf:
        return f"floor({name} / {step} + 1e-9) * {step}"
    return name


def _condition(column: Column, value: str, per: str) -> str:
    name = identifier(column.name)
    if not value:
        return f"{name} IS NULL"
    if not column.is_time:
        return f"{name} = {literal(value)}"
    period = periods.parse(value)
    return (periods.around(period.first, per) if per == "week" else period).condition(column.name)
