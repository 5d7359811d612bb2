"""What waits for the owner, and what runs in the background."""

from contextlib import suppress
from typing import Annotated

from ..core import inbox as items
from ..core import jobs as background
from ..core.command import Call, Result, Table, View, Yes, command, show_summary, unconfirmed
from ..core.dispatcher import ensure_usable
from ..core.errors import SuiteError
from ..core.text import format_time

ItemId = Annotated[str, "An item, as `inbox` lists them."]


def _show_inbox(result: Result) -> View:
    if not result["items"]:
        yield "Nothing is waiting for you."
        return
    yield from (f"{item['id']} ({item['feature']}): {item['summary']}" for item in result["items"])
    yield "`approve ID` shows what an item would do, and asks. `reject ID` drops it."


@command(show=_show_inbox, example="inbox")
def inbox(call: Call) -> Result:
    """List the decisions that wait for you."""
    for feature in call.suite.features:
        with suppress(SuiteError):  # it is off, or its own commands will say what is wrong
            if feature.approvals:
                ensure_usable(feature, call)
                feature.approvals.gather(call)
    waiting = items.items(call.profile)
    fields = ("id", "feature", "summary", "request")
    return {"items": [{field: getattr(item, field) for field in fields} for item in waiting]}


@command(show=show_summary, example="approve i1", guarded=True)
def approve(
    call: Call,
    item: ItemId,
    *,
    yes: Yes = False,
    digest: Annotated[str, "Go ahead only if this is still the preview's digest."] = "",
) -> Result:
    """Show what an item would do, and do it."""
    found = items.item(call.profile, item)
    feature = call.suite.feature(found.feature)
    ensure_usable(feature, call)
    assert feature.approvals
    preview = feature.approvals.preview(call, found.request)
    items.mark_shown(call.profile, found, preview.digest)
    text = f"{found.summary}\n{preview.text}"
    if (yes or digest) and preview.digest != (digest or found.shown):
        changed = f"{text}\nThis is not what it would have done when you last saw it."
        return unconfirmed(changed) | {"digest": preview.digest}
    if not (yes or digest or call.ask(text)):
        return unconfirmed(text) | {"digest": preview.digest}
    result = feature.approvals.apply(call, found.request, preview.digest)
    items.remove(call.profile, found)
    return result


@command(show=lambda result: [f"{result['id']} is dropped."], example="reject i1", guarded=True)
def reject(call: Call, item: ItemId) -> Result:
    """Drop an item from the inbox."""
    found = items.item(call.profile, item)
    if approvals := call.suite.feature(found.feature).approvals:
        approvals.reject(call, found.request)
    items.remove(call.profile, found)
    return {"id": found.id}


def _show_jobs(result: Result) -> View:
    rows = [
        (
            job["id"],
            f"{job['feature']} {job['name']}",
            format_time(job["at"]),
            job["state"],
            job["detail"],
        )
        for job in result["jobs"]
    ]
    yield Table(("id", "job", "started", "state", ""), rows) if rows else "No job has run yet."


@command(show=_show_jobs, example="jobs --cancel 3")
def jobs(call: Call, *, cancel: Annotated[int, "A running job to stop."] = 0) -> Result:
    """List the work that runs in the background."""
    if cancel:
        background.cancel(call.profile, cancel)
    return {"jobs": background.latest(call.profile)[:20]}
