"""The analyses. The agent reads these help texts too, when it asks how an action is called."""

from typing import Annotated, Literal, Unpack

from ....core.command import Call, Result, command, show_summary
from .. import views
from ..formats import ReadOptions

TableName = Annotated[str, "An opened table, a file, a receipt such as q1, or SOURCE.TABLE."]
By = Annotated[str, "The column that tells the two sides apart; by default the first of dates."]
A = Annotated[str, "The first side: a value, or a period such as 2024, 2024-Q1, 2024-03 or A..B."]
B = Annotated[
    str, "The second side. By default: the last two whole months; one value against the rest."
]
Where = Annotated[str, "A SQL condition that the rows must meet."]


@command(show=views.analysis, example="data profile sales.csv")
def profile(
    call: Call,
    table: TableName,
    *,
    column: Annotated[str, "One column to show in detail."] = "",
    **options: Unpack[ReadOptions],
) -> Result:
    """Show a table's columns, keys, problems and health score."""
    from .. import queries

    found = queries.table_named(call, table, options)
    if column:
        return queries.on_rows(
            call, found, lambda rows: queries.analyze(call, "column", {"t": rows}, column=column)
        )
    return queries.profile_table(call, found)


@command(
    show=views.analysis, example="data drivers sales.csv --metric amount --a 2026-02 --b 2026-03"
)
def drivers(
    call: Call,
    table: TableName,
    *,
    metric: Annotated[
        str, "A column to sum, a saved metric, or SQL such as avg(price); by default, rows."
    ] = "",
    by: By = "",
    a: A = "",
    b: B = "",
    split: Annotated[
        list[str] | None, "The columns to look in; by default all that have groups."
    ] = None,
    where: Where = "",
    **options: Unpack[ReadOptions],
) -> Result:
    """Find why a metric moved from one period or group to another."""
    from .. import queries

    given = {"metric": metric, "by": by, "a": a, "b": b, "split": split or [], "where": where}
    return queries.on_rows(
        call,
        queries.table_named(call, table, options),
        lambda rows: queries.analyze(call, "drivers", {"t": rows}, **given),
        unsummed=True,
    )


@command(
    show=views.analysis,
    example="data compare sales.csv --metric amount --by region --a North",
)
def compare(
    call: Call,
    table: TableName,
    *,
    metric: Annotated[str, "A column, or SQL for each row such as status = 'returned'."],
    by: By = "",
    a: A = "",
    b: B = "",
    where: Where = "",
    **options: Unpack[ReadOptions],
) -> Result:
    """Test whether b differs from a, and by how much."""
    from .. import queries

    given = {"metric": metric, "by": by, "a": a, "b": b, "where": where}
    return queries.on_rows(
        call,
        queries.table_named(call, table, options),
        lambda rows: queries.analyze(call, "compare", {"t": rows}, **given),
    )


@command(show=views.analysis, example="data diff january.csv february.csv --key order_id")
def diff(
    call: Call,
    old: Annotated[str, "The earlier version: an opened table, a file or a receipt."],
    table: Annotated[str, "The later version."],
    *,
    key: Annotated[
        list[str] | None, "The columns that name a row; by default it looks for them."
    ] = None,
    **options: Unpack[ReadOptions],
) -> Result:
    """Compare two versions of a table, row by row."""
    from .. import queries

    tables = {
        "t": queries.table_named(call, table, options),
        "old": queries.table_named(call, old, options),
    }
    return queries.analyze(call, "diff", tables, key=key or [])


@command(show=views.built, example="data breakdown sales.csv --of amount --by date --split region")
def breakdown(
    call: Call,
    table: TableName,
    *,
    measure: Annotated[
        Literal["count", "sum", "avg", "median", "min", "max"] | None,
        "By default sum or, with no --of, count.",
    ] = None,
    of: Annotated[str, "The column to measure."] = "",
    by: Annotated[str, "The column to group by."] = "",
    split: Annotated[str, "A second one, for a pivot."] = "",
    per: Annotated[
        Literal["day", "week", "month", "quarter", "year"], "How dates are grouped (default month)."
    ] = "month",
    step: Annotated[float, "Groups numbers in steps of this size."] = 0,
    only: Annotated[str, "Keeps the rows where this column has the value of --equals."] = "",
    equals: Annotated[str, "A value or a period; nothing means empty."] = "",
    where: Where = "",
    **options: Unpack[ReadOptions],
) -> Result:
    """Measure by one or two columns, without writing SQL."""
    from .. import breakdown, queries

    form = {"measure": measure, "of": of, "by": by, "split": split, "per": per, "step": step}
    form |= {"only": only, "equals": equals, "where": where}
    found = queries.table_named(call, table, options)
    return queries.on_rows(call, found, lambda rows: breakdown.run(call, rows, form), unsummed=True)


@command(show=views.explained, example="data explain q1")
def explain(call: Call, receipt: Annotated[str, "A query's receipt."]) -> Result:
    """Show a query step by step, with the rows after each."""
    from .. import tutor

    return tutor.explain(call, receipt)


@command(show=show_summary, example="data learn plain --guess")
def learn(
    call: Call,
    cards: Annotated[Literal["off", "plain", "sql"] | None, "The card under each answer."],
    *,
    guess: Annotated[bool, "Have the agent ask for your guess first."] = False,
) -> Result:
    """Show or set learning mode."""
    from ..settings import GUESS, LEARN, LEARN_SQL

    profile = call.profile
    wanted = {LEARN: cards != "off", LEARN_SQL: cards == "sql"} if cards else {}
    for setting, value in (wanted | ({GUESS: guess} if cards or guess else {})).items():
        setting.write(profile.config, value)
    style = ("sql" if profile.get(LEARN_SQL) else "plain") if profile.get(LEARN) else "off"
    guessing = profile.get(GUESS)
    summary = f"Learning cards: {style}. Guessing first: {'on' if guessing else 'off'}."
    return {"summary": summary, "cards": style, "guess": guessing}
