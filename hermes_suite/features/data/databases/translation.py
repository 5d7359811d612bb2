"""SQL from a server's dialect to DuckDB's, where it is examined, and back."""

import re
from collections.abc import Mapping
from itertools import count
from typing import cast

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, UnsupportedError

from ..readers.report import Column
from .server import Server

_HASHES = {
    "postgres": "abs(hashint8(:x)::bigint)",
    "mysql": "crc32(:x)",
    "trino": "crc32(to_utf8(CAST(:x AS varchar)))",
}
_CORRELATION = "(avg(:a * :b) - avg(:a) * avg(:b)) / nullif(stddev_pop(:a) * stddev_pop(:b), 0)"


def to_duckdb(server: Server, tree: exp.Expr) -> tuple[str, dict[str, str]]:
    """Each table gets a plain name. With the SQL comes what each stands for on the server."""
    tree, names = tree.copy(), dict[str, str]()
    defined = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        name = table.name.lower()
        if not isinstance(table.this, exp.Identifier) or (name in defined and not table.db):
            continue
        own = ".".join(part.sql(server.dialect) for part in table.parts)
        if name in defined or names.get(name, own) != own:
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
            name = f"{table.db}.{table.name}".lower()
        names[name] = own
        table.set("this", exp.to_identifier(name, quoted=True))
        table.set("db", None)
        table.set("catalog", None)
    for column in tree.find_all(exp.Column):
        column.set("db", None)
    for division in tree.find_all(exp.Div):  # as written, to be sent back as written
        division.set("typed", False)
        division.set("safe", False)
    return tree.sql("duckdb", comments=False, unsupported_level=ErrorLevel.IGNORE), names


def from_duckdb(
    server: Server,
    sql: str,
    tables: Mapping[str, str],
    columns: Mapping[str, Column],
    divides_as_server: bool,
) -> str:
    """`tables` has the server's SQL for each, and both are by lower-case name."""
    tree, dialect, numbers = sqlglot.parse_one(sql, "duckdb"), server.dialect, count()
    for node in reversed(list(tree.walk())):  # the innermost first
        is_sum = isinstance(node, exp.Add | exp.Sub) and dialect != "postgres"
        if (other := _of_dates(node, columns) if is_sum else _portable(node, dialect)) is not node:
            node.replace(other)
    for name in tree.find_all(exp.Identifier):
        column = columns.get(lower := name.name.lower())
        name.set("this", column.name if column else lower)
        name.set("quoted", True)
    for table in list(tree.find_all(exp.Table)):
        if own := tables.get(table.name.lower()):
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
            table.set("this", exp.Var(this=own))
            table.set("sample", None)
    for subquery in tree.find_all(exp.Subquery):
        is_query = isinstance(subquery.this, exp.Select | exp.SetOperation)  # and not a join
        if is_query and isinstance(subquery.parent, exp.From | exp.Join) and not subquery.alias:
            subquery.set("alias", exp.TableAlias(this=exp.to_identifier(f"part{next(numbers)}")))
    for division in tree.find_all(exp.Div):
        division.set("typed", divides_as_server and dialect != "mysql")
        division.set("safe", not divides_as_server or dialect == "mysql")
    return tree.sql(dialect, unsupported_level=ErrorLevel.RAISE)


def _portable(node: exp.Expr, dialect: str) -> exp.Expr:
    """What sqlglot does not translate by itself."""
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    values = node.expressions
    if isinstance(node, exp.DataType) and node.is_type("int128"):
        return exp.DataType.build("decimal(38, 0)")
    if name == "count_star":
        return exp.Count(this=exp.Star())
    if unit := re.fullmatch("to_(year|quarter|month|week|day|hour|minute|second)s", name):
        return _interval(node, unit[1])
    if isinstance(node, exp.ToDays) and node.find(exp.Trunc):  # and not MySQL's own
        return _interval(node, "day")
    if name == "date_part" and values[0].name.isalpha():
        part = values[0].name.upper()
        part = {"DAYOFWEEK": "DOW", "DAYOFYEAR": "DOY", "DAYOFWEEKISO": "ISODOW"}.get(part, part)
        return exp.Extract(this=exp.var(part), expression=values[1])
    if name == "fsum":
        return exp.Sum(this=values[0])
    if name == "isfinite":
        return _fill(_finite(dialect), dialect, x=values[0])
    if name == "bitstring_agg":
        return exp.Count(this=exp.Distinct(expressions=values[:1]))
    if name == "bit_count" and isinstance(values[0], exp.Count):
        return cast("exp.Expr", values[0])
    if isinstance(node, exp.Ordered) and node.this.is_number and dialect == "mysql":
        node.set("nulls_first", not node.args.get("desc"))  # it has no way to say otherwise
    if name in ("row", "hash") and isinstance(node.parent, exp.Distinct):
        return exp.Anonymous(this="json_array" if dialect == "mysql" else "row", expressions=values)
    if name == "hash":
        return _fill(_HASHES[dialect], dialect, x=values[0])
    if isinstance(node, exp.Avg | exp.Variance) and not isinstance(node.this, exp.Distinct):
        node.set("this", exp.cast(node.this, "double"))  # or a server rounds to a few decimals
    if isinstance(node, exp.Variance):  # MySQL's own is of a population
        return exp.Anonymous(this="var_samp", expressions=[node.this])
    if isinstance(node, exp.Filter) and dialect == "mysql":
        return _without_filter(node.this, node.expression.this)
    return node


def _interval(call: exp.Expr, unit: str) -> exp.Expr:
    """DuckDB prints INTERVAL 3 DAY as a call, with casts around the number."""
    (number,) = call.iter_expressions()
    while isinstance(number, exp.Cast | exp.Trunc):
        number = number.this
    if not isinstance(number, exp.Literal):
        raise UnsupportedError(call.sql("duckdb"))
    return exp.Interval(this=exp.Literal.string(number.name), unit=exp.var(unit.upper()))


def _of_dates(node: exp.Expr, columns: Mapping[str, Column]) -> exp.Expr:
    """MySQL would add to a date's digits, without complaint."""

    def kind(value: exp.Expr) -> str:
        if isinstance(value, exp.Cast):
            return value.to.sql("duckdb")
        if isinstance(value, exp.Column) and (column := columns.get(value.name.lower())):
            return column.type
        return "DATE" if isinstance(value, exp.CurrentDate | exp.DateAdd) else ""

    a, b, day = node.this.unnest(), node.expression.unnest(), exp.var("DAY")
    if isinstance(b, exp.Interval) or not re.search("DATE|TIMESTAMP", kind(a) + kind(b)):
        return node
    if kind(a) == kind(b) == "DATE" and isinstance(node, exp.Sub):
        return exp.DateDiff(this=a, expression=b, unit=day)
    if kind(a) == "DATE" and b.is_int:
        days = int(b.to_py()) * (-1 if isinstance(node, exp.Sub) else 1)
        return exp.DateAdd(this=a, expression=exp.Literal.number(days), unit=day)
    raise UnsupportedError(f"{node.sql('duckdb')}. Work it out in a query, and analyse that.")


def _finite(dialect: str) -> str:
    if dialect == "mysql":  # which has no infinity
        return "(CASE WHEN :x IS NOT NULL THEN true END)"
    return "(CAST(:x AS varchar) NOT IN ('NaN', 'Infinity', '-Infinity', 'infinity', '-infinity'))"


def _without_filter(aggregate: exp.Expr, condition: exp.Expr) -> exp.Expr:
    def kept(value: exp.Expr) -> exp.Expr:
        return exp.case().when(condition, exp.Literal.number(1) if value.is_star else value)

    if isinstance(aggregate, exp.Corr):
        a, b = (exp.cast(kept(v), "double") for v in (aggregate.this, aggregate.expression))
        return _fill(_CORRELATION, "mysql", a=a, b=b)
    if isinstance(distinct := aggregate.this, exp.Distinct):
        distinct.set("expressions", list(map(kept, distinct.expressions)))
    elif isinstance(aggregate, exp.Anonymous):
        aggregate.set("expressions", list(map(kept, aggregate.expressions)))
    else:
        aggregate.set("this", kept(aggregate.this))
    return aggregate


def _fill(template: str, dialect: str, **values: exp.Expr) -> exp.Expr:
    def filled(node: exp.Expr) -> exp.Expr:
        return exp.paren(values[node.name]) if isinstance(node, exp.Placeholder) else node

    return sqlglot.parse_one(template, dialect).transform(filled)
