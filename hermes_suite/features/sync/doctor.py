"""What `status` and `doctor` say about sync."""

from ...core.command import Call
from ...core.text import format_time, pluralize
from .settings import has_joined, read_status

_IDLE = "not set up, so nothing has a copy off this disk"


def status(call: Call) -> str:
    if not has_joined(call.profile):
        return _IDLE
    known = read_status(call.profile)
    parts = [
        f"last {format_time(known['last_success'])}" if "last_success" in known else "never run"
    ]
    if known.get("failure"):
        parts.append("needs the new passphrase" if known.get("locked") else "then failed")
    if waiting := len(known.get("held", ())) + len(known.get("conflicts", ())):
        parts.append(f"{pluralize(waiting, 'change')} for you")
    return ", ".join(parts)


def check_remote(call: Call) -> str:
    if not has_joined(call.profile):
        return "idle until: hermes suite sync init URL"
    from .replica import open_replica
    from .transfer import Transfer

    with open_replica(call.profile) as replica:
        Transfer(replica).fetch(thorough=True)
        return f"{replica.state.url} answers, with {pluralize(len(replica.state.heads), 'device')}"
