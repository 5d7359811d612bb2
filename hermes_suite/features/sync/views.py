"""The sync commands' results as people read them."""

from ...core.command import Result, Table, View
from ...core.text import format_bytes, format_time, join_items, pluralize
from ...snapshots.views import change_lines


def joined(result: Result) -> View:
    done = "Created" if result["created"] else "Joined"
    yield f"{done} {result['url']}. Next: hermes suite sync now"
    yield "Keep the passphrase safe: a new machine cannot join without it." * result["created"]


def synced(result: Result) -> View:
    sent = (
        f"Sent ({format_bytes(result['bytes_sent'])}):" if result["sent"] else "To send next time:"
    )
    applied = "Changed here:" if result["applied"] else "To change here, with `sync now`:"
    for title, key in ((sent, "outgoing"), (applied, "incoming")):
        if result[key]:
            yield "\n".join([title, *change_lines(result[key])])
    if result["applied"] and result["incoming"]:
        yield "To take that back: hermes suite sync undo"
    yield from result["notes"]
    waits = list(_waiting(result))
    sent = f" Sent {format_bytes(result['bytes_sent'])}." * bool(result["bytes_sent"])
    yield from waits or [f"Up to date.{sent}"] * (not result["outgoing"] and not result["incoming"])


def status(result: Result) -> View:
    if "url" not in result:
        yield "Sync is not set up. To begin: hermes suite sync init URL"
        return
    last = format_time(result["last_success"]) if "last_success" in result else "never"
    automatic = "on" if result["automatic"] else "off"
    yield f"Remote: {result['url']}\nLast success: {last}\nAutomatic: {automatic}"
    yield f"The last try failed: {result['failure']}" if result.get("failure") else ""
    yield from devices(result) if result["devices"] else ()
    if result.get("to_apply"):
        yield f"To change here: {result['to_apply']:,}. Run: hermes suite sync now"
    yield from _waiting(result)


def devices(result: Result) -> View:
    rows = [
        (d["id"], d["name"] + " (this one)" * d["this"], format_time(d["sent"]))
        for d in result["devices"]
    ]
    yield Table(("device", "name", "last sent"), rows) if rows else "No sync has run yet."


def pruned(result: Result) -> View:
    yield f"Files on the remote: {result['files_before']:,} before, {result['files_after']:,} now."
    yield result.get("note", "")


def found(result: Result) -> View:
    for hit in result["hits"]:
        yield f"{format_time(hit['time'])}, {hit['device']}, {hit['conversation']}\n{hit['text']}"
    yield f"{pluralize(result['total'], 'message')} found; the newest {len(result['hits'])} shown."


def _waiting(result: Result) -> View:
    if held := result["held"]:
        lines = [f"- {item['path']}: {item['reason']}" for item in held[:10]]
        more = [f"- and {len(held) - 10:,} more"] * (len(held) > 10)
        yield "\n".join(["Held for you:", *lines, *more])
    if any(item["direction"] == "out" for item in held):
        yield "If this device lost that by mistake, get it back with: hermes suite sync pull"
    if result["conflicts"]:
        yield f"Changed on two devices: {join_items(item['path'] for item in result['conflicts'])}."
    if result["conflicts"] or any(item.get("in_inbox", True) for item in held):
        yield "To decide: hermes suite inbox"
    if result.get("waiting_for"):
        yield f"Files from {join_items(result['waiting_for'])} are still on their way. Try later."
