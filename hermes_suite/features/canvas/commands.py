"""The owner's canvas commands. Each imports its work as it runs, to keep Hermes's start quick."""

from typing import Annotated, Literal

from ...core.command import Call, Result, Yes, command, show_summary
from . import views
from .settings import database_of

PlanId = Annotated[str, "As `list` names it. By default this chat's, this folder's or the latest."]
Target = Annotated[str | None, "A box, a file, or `unplanned`."]
Action = Literal[
    "comment", "add", "skip", "pause", "resume", "move", "answer", "edit", "adopt", "accept"
]


@command(show=views.plan, example="canvas show --watch", guests=True)
def show(
    call: Call, *, plan: PlanId = "", watch: Annotated[bool, "Keep it on screen, live."] = False
) -> Result:
    """Draw the plan, with each box's true state."""
    from .reading import choose, described
    from .store import opened

    if database_of(call.profile).exists():
        with opened(call.profile) as store:
            if found := choose(call, store, plan):
                return described(call, store, found) | ({"live": True} if watch else {})
    return {"boxes": []} | ({"live": True} if watch else {})


@command(show=views.plans, example="canvas list")
def list_(call: Call) -> Result:
    """List the plans, open ones first, as last observed."""
    from .reading import plans

    return {"plans": plans(call)}


@command(show=views.box, example="canvas diff api")
def diff(call: Call, target: Target, *, plan: PlanId = "") -> Result:
    """Show what has changed, with a box's last check output."""
    from . import diffs
    from .reading import chosen, standing_of

    with chosen(call, plan) as (store, found):
        changes = diffs.selected(standing_of(call, store, found), target or "")
        run = store.last_check(found, target or "")
        return {
            "plan": found.id,
            "files": diffs.diffs(store, found, changes),
            "files_changed": len(changes),
            "check": run and {k: getattr(run, k) for k in ("command", "code", "output", "at")},
        }


@command(show=views.history, example="canvas history api")
def history(
    call: Call,
    box: Annotated[str | None, "Only this box's."],
    *,
    plan: PlanId = "",
    last: Annotated[int, "How many entries."] = 50,
) -> Result:
    """List what happened to the plan, and who did it."""
    from .reading import chosen

    with chosen(call, plan) as (store, found):
        return {"history": store.history(found, found.box(box).id if box else "", last)}


@command(show=show_summary, example='canvas steer comment api "keep the old route"', guarded=True)
def steer(
    call: Call,
    action: Annotated[Action, "What to do."],
    words: Annotated[list[str], "A box, then the text, place or files. For add, the title."],
    *,
    files: Annotated[list[str] | None, "For add and edit: the box's globs."] = None,
    check: Annotated[str | None, "For add and edit: the command that proves it."] = None,
    after: Annotated[list[str] | None, "For add and edit: the boxes that it depends on."] = None,
    plan: PlanId = "",
) -> Result:
    """Change the plan while the agent works. It hears with its next tool result."""
    from . import steering
    from .reading import chosen

    given = {"files": files, "check": check, "after": after}
    terms = {name: value for name, value in given.items() if value is not None}
    with chosen(call, plan, writing=True) as (store, found):
        box, note = steering.steer(store, found, action, words, terms)
    return {"plan": found.id, "box": box, "summary": f"The agent will hear: {note}"}


@command(show=show_summary, example="canvas undo unplanned", guarded=True)
def undo(
    call: Call,
    target: Annotated[str, "A box, a file, or `unplanned`."],
    *,
    plan: PlanId = "",
    all: Annotated[bool, "Also what you may have saved during a long call."] = False,
    yes: Yes = False,
) -> Result:
    """Put files back as they were when the plan was drawn."""
    from . import diffs, undoing
    from .reading import chosen, standing_of

    with chosen(call, plan) as (store, found):
        found.ensure_open()
        changes, remark = diffs.selected(standing_of(call, store, found), target), ""
        if target in (*found.boxes, diffs.UNPLANNED):
            changes, remark = undoing.by_the_agent(changes, also_presumed=all)
        return undoing.undo(call, store, found, changes, remark, yes)


@command(show=views.exported, example="canvas export --format mermaid")
def export(
    call: Call,
    *,
    format: Annotated[
        Literal["markdown", "mermaid"], "Markdown includes the diagram."
    ] = "markdown",
    out: Annotated[str, "A new file to write it to."] = "",
    plan: PlanId = "",
) -> Result:
    """Give the plan as Markdown or Mermaid."""
    from . import exporting
    from .reading import chosen, described

    with chosen(call, plan) as (store, found):
        return exporting.export(call, described(call, store, found), format, out)


@command(show=show_summary, example="canvas close", guarded=True)
def close(call: Call, *, plan: PlanId = "") -> Result:
    """End a plan: nothing more is watched, and answers no longer mention it."""
    from . import reading

    return reading.close(call, plan)
