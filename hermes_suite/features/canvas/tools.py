"""The agent's tools. Each imports its work as it runs, to keep Hermes's start quick."""

from typing import Annotated, Literal

from ...core.command import Call, Result, agent_tool
from .sketch import Sketch

_State = Literal["doing", "done", "failed", "todo", "dropped", "new"]


@agent_tool(
    "canvas_draw",
    "Plan work on files of 3+ steps as boxes that the user sees. files: globs. check: a "
    "shell command that proves the box. after: ids it depends on. Call again to redraw.",
    ("boxes", "title", "root"),
    effect="write",
    writes_files=False,
)
def draw(
    call: Call,
    boxes: Annotated[list[Sketch], "Each has id, title, files, check, after and kind."],
    *,
    title: Annotated[str, "Of the plan."] = "",
    root: Annotated[str, "The project's folder."] = "",
) -> Result:
    """Draw the conversation's plan."""
    from . import agent

    return agent.draw(call, boxes, title, root)


@agent_tool(
    "canvas_update",
    "Change or add one box. A box with a check is done only by running it.",
    ("id", "state", "title", "files", "check", "after", "answer"),
    effect="write",
    writes_files=False,
)
def update(
    call: Call,
    id: Annotated[str, "A box."],
    *,
    state: Annotated[_State | None, "new adds the box."] = None,
    title: Annotated[str | None, "What it is."] = None,
    files: Annotated[list[str] | None, "A list of globs."] = None,
    check: Annotated[str | None, "A shell command."] = None,
    after: Annotated[list[str] | None, "A list of ids."] = None,
    answer: Annotated[str | None, "What the user said to a question."] = None,
) -> Result:
    """Change one box."""
    from . import agent

    fields = {"title": title, "files": files, "check": check, "after": after, "answer": answer}
    given = {name: value for name, value in fields.items() if value}
    # Some models fill in every optional list, so an empty one counts only by itself.
    emptied = {name: value for name, value in fields.items() if value == []}
    alone = not (given or state) and len(emptied) == 1
    return agent.update(call, id, state or "", emptied if alone else given)


@agent_tool(
    "canvas_get",
    "The plan's true state, and goals to delegate.",
    ("plan",),
    effect="read",
    writes_files=False,
)
def get(call: Call, *, plan: Annotated[str, "An open plan to take up."] = "") -> Result:
    """Read the plan."""
    from . import agent

    return agent.get(call, plan)
