"""What `status` and `doctor` say about the feature."""

from ...core import inotify
from ...core.command import Call
from ...core.dependencies import require
from ...core.text import join_items, pluralize
from .schema import DATABASE


def status(call: Call) -> str:
    if not DATABASE.path(call.profile).exists():
        return "no open plan"
    from .store import open_store

    with open_store(call.profile) as store:
        titles = [plan.title for plan in store.plans() if plan.open]
    return (
        f"{pluralize(len(titles), 'open plan')}: {join_items(titles, 2)}"
        if titles
        else "no open plan"
    )


def check_watcher(call: Call) -> str:
    """Not among the requirements, since the canvas works without it, only more slowly."""
    if not inotify.AVAILABLE:
        return "files are scanned"
    require(("inotify_simple",))
    return "inotify"
