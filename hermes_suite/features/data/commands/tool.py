"""One tool for many commands. Its schema stays short, and a wrong call is told the right one."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_origin

from ....core.arguments import validate
from ....core.command import Call, Command, Parameter, Result, agent_tool
from ....core.errors import UsageError
from ..formats import ReadOptions
from ..store import RECEIPT_ID, Store
from . import analysis, catalog, output

Action = Literal[
    "profile", "drivers", "compare", "diff", "merge", "explain",
    "chart", "report", "export", "define", "note", "catalog",
]  # fmt: skip
_WITHHELD = {"out", "yes", *ReadOptions.__annotations__}  # the agent writes no file of its choosing


@agent_tool(
    "data_analyze",
    "Analyse a table or receipt. args: drivers, compare {metric,by,a,b}; chart, export, "
    "explain {receipt}. For more, pass {help:1}.",
    ("action", "table", "args"),
    effect="write",
)
def analyze(
    call: Call,
    *,
    action: Annotated[Action, "What to do."] = "profile",
    table: Annotated[str, "An opened table, or a file."] = "",
    args: Annotated[dict[str, Any] | None, "The action's own arguments."] = None,
) -> Result:
    """Run one of the commands for the agent."""
    chosen: Command = next(
        vars(m)[action] for m in (analysis, catalog, output) if action in vars(m)
    )
    parameters = {p.name: p for p in chosen.parameters if p.name not in _WITHHELD}
    given = {name: value for name, value in (args or {}).items() if value not in (None, "", [])}
    if given.pop("help", False):
        return {"help": _usage(chosen, parameters)}
    given = _placed(call, table, parameters) | given
    if "receipts" in parameters and "receipt" in given:
        given["receipts"] = given.pop("receipt")
    given = {name: _as_meant(parameters.get(name), value) for name, value in given.items()}
    try:
        arguments = validate(action, parameters, given)
    except UsageError as error:
        raise UsageError(f"{error} {_usage(chosen, parameters)}") from error
    return chosen(call, arguments)


def _placed(call: Call, table: str, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """`table` may be a receipt, as the description says, or be left out while only one is open."""
    tables = Store(call.profile).tables(call.conversation)
    is_receipt = table.lower() not in tables and re.fullmatch(RECEIPT_ID, table.lower())
    if is_receipt and (names := parameters.keys() & {"receipt", "receipts"}):
        return dict.fromkeys(names, table)
    if "table" not in parameters:
        return {}
    if not table and parameters["table"].required and len(tables) == 1:
        (table,) = tables
    return {"table": table} if table else {}


def _as_meant(parameter: Parameter | None, value: Any) -> Any:
    """A model may write a group as true, or a list as text."""
    if parameter and parameter.type is str and isinstance(value, bool):
        return str(value).lower()
    if not (parameter and get_origin(parameter.type) is list and isinstance(value, str)):
        return value
    if parameter.name == "values":  # a spelling may hold a comma
        return [value]
    return re.split(r"[,\s]+" if parameter.name == "receipts" else r"\s*,\s*", value.strip())


def _usage(chosen: Command, parameters: Mapping[str, Parameter]) -> str:
    lines = (
        f"{name}{'' if p.required else ' (optional)'}: {p.help}" for name, p in parameters.items()
    )
    return " ".join([f"{chosen.name}: {chosen.help}", *lines])
