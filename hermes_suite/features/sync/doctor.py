"""What `status` and `doctor` say about sync."""

from ...core.command import Call
from ...core.text import format_time, pluralize
from .settings import read_status, status_file

_IDLE = "idle until `sync init URL`"


def status(call: Call) -> str:
    if not status_file(call.profile).exists():
        return _IDLE
    known = read_status(call.profile)
    last = f"last {format_time(known['last_success'])}" if "last_success" in known else "never run"
    waiting = len(known.get("held", ())) + len(known.get("conflicts", ()))
    return (
        last
        + ", then failed" * bool(known.get("failure"))
        + f", {pluralize(waiting, 'change')} for you" * bool(waiting)
    )


def check_remote(call: Call) -> str:
    if not status_file(call.profile).exists():
        return _IDLE
    from .replica import open_replica
    from .transfer import Transfer

    with open_replica(call.profile) as replica:
        Transfer(replica).fetch()
        return f"{replica.state.url} answers, with {pluralize(len(replica.state.heads), 'device')}"
