"""Takes what the owner has forgotten out of the old versions, and asks each device to as well."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...core import inbox
from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.events import Forgotten
from ...core.text import format_time, join_items
from ...host.home import brain
from ...snapshots import conversations, timeline
from ...snapshots.diff import content
from ...snapshots.journal import open_vault
from ...vault import trees
from ...vault.keys import Damaged
from ...vault.store import Vault
from . import backup, plan
from .merge import CONFLICTS
from .plan import make_plan
from .portable import CONFIG, CRON
from .replica import Replica, open_replica
from .settings import BACKUP, is_on
from .transfer import Sender, visit

_TRAVELS_AS = {brain.CONFIG: CONFIG, brain.JOBS: CRON}
_MOST_ASKED, _MOST_SEEN = 50, 1000
_MOST_OFFERED = 5  # the inbox is shared, and more follow as these are decided


def purge(event: Forgotten) -> str | None:
    """Gives what still holds any of it."""
    with visit(event.call) as (replica, transfer):
        state, commits, listed = replica.state, replica.commits, ""
        backup.drop_downloads(replica.profile)
        _ask_the_others(replica, event)
        _commit_its_removal(replica, event)
        if found := set(_objects(replica, event)):
            # This list replaces the device's last, so it has what that one had.
            earlier = commits.listed_in(state.heads.get(state.device, {}).get("forgotten", ""))[2]
            state.clock, listed = commits.forget(state.device, state.clock, found.union(earlier))
        replica.save()
        Sender(replica, transfer).send(forgetting=listed)
        if is_on(replica.profile, BACKUP):
            backup.send(replica, transfer)
        why = transfer.remote.drop_history()
        if not found.isdisjoint(commits.needed({}, commits.state(state.clock))):
            return "the brain that sync shares"
        return f"sync's remote ({why.rstrip('.')})" if why else None


def _commit_its_removal(replica: Replica, event: Forgotten) -> None:
    """Unless this device's edits would take it to the remote."""
    if event.paths or event.spellings:
        planned = make_plan(replica)
        for path, _, after in planned.outgoing:
            text = os.fsencode(path) + content(replica.vault, after)
            if after and (_is_named(event, path) or any(s in text for s in event.spellings)):
                return
        plan.commit(replica, planned)


def _is_named(event: Forgotten, path: str) -> bool:
    in_home = path.split("/", 2)[-1] if path.startswith(f"{CONFLICTS}/") else path
    return f"{in_home}/".startswith(tuple(f"{_TRAVELS_AS.get(p, p)}/" for p in event.paths))


def _objects(replica: Replica, event: Forgotten) -> Iterator[str]:
    vault, earlier = replica.vault, ""
    vault.flush()
    for name in [name for index in vault.indexes.values() for name in index]:
        if event.spellings and any(map(vault.get(name).__contains__, event.spellings)):
            yield name
    for tree in replica.commits.versions(replica.state.clock) if event.paths else ():
        try:
            changes = list(trees.file_changes(vault, earlier, tree))
        except Damaged:  # it has been pruned
            continue
        for path, _, entry in changes:
            if entry and entry.size and _is_named(event, path):
                yield entry.id
        earlier = tree


def _ask_the_others(replica: Replica, event: Forgotten) -> None:
    """A text travels as two bytes, its length and a keyed hash, by which its holder finds it."""
    state, name = replica.state, replica.vault.key.name
    texts = sorted([text[:2].hex(), len(text), name(text)] for text in event.spellings)
    what = {"paths": sorted(event.paths), "conversation": event.conversation, "texts": texts}
    request_id = name(json.dumps(what).encode())
    if any(what.values()) and request_id not in (r["id"] for r in replica.forget_requests):
        origin = {"id": request_id, "device": replica.name_of(state.device), "time": time.time()}
        state.forget_asked = [*state.forget_asked, what | origin][-_MOST_ASKED:]
        state.forget_seen.append(request_id)


def offer(replica: Replica) -> None:
    """Adds an inbox item for each request from another device that this one has not seen."""
    state = replica.state
    with suppress(SuiteError):  # the inbox is full
        for request in (r for r in replica.forget_requests if r["id"] not in state.forget_seen):
            if sum("forget" in i.request for i in inbox.items(replica.profile)) < _MOST_OFFERED:
                when = format_time(request["time"])
                summary = (
                    f"On {request['device']} ({when}) you had {_subject(request)} forgotten. "
                    "Approve to remove it from this device's checkpoints too."
                )
                inbox.add(
                    replica.profile, "sync", summary, {"forget": request["id"]}, request["id"]
                )
                state.forget_seen = [*state.forget_seen, request["id"]][-_MOST_SEEN:]


def _subject(request: Mapping[str, Any]) -> str:
    if request["conversation"]:
        return f"conversation {request['conversation']}"
    return join_items(request["paths"], 3) or "a text"


def preview(call: Call, request_id: str) -> inbox.Preview:
    targets = _targets(call, request_id)
    lines = [
        f"Removes the text of {len(value)} characters that starts with {value[:2]!r}, for good."
        if kind == "text"
        else f"Removes the {kind} {value} from every checkpoint here, for good."
        for kind, value in targets
    ]
    return inbox.Preview("\n".join(lines) or "No checkpoint here holds it.", request_id)


def approve(call: Call, request_id: str) -> Result:
    feature, lines, status = call.suite.feature("checkpoints"), list[str](), "ok"
    (command,) = (command for command in feature.commands if command.name == "forget")
    for kind, value in _targets(call, request_id):
        result = call.suite.run(feature, command, call, {kind: value, "yes": True})
        if result["status"] == "error":
            raise SuiteError(result["error"])
        lines += map(str, command.show(result))
        status = "partial" if result["status"] == "partial" else status
    summary = "\n".join(filter(None, lines)) or "No checkpoint here holds it."
    return {"status": status, "summary": summary}


def _targets(call: Call, request_id: str) -> list[tuple[str, str]]:
    """The options of `checkpoints forget`, for as much of the request as is stored here."""
    with open_replica(call.profile) as replica, open_vault(call.profile) as local:
        if not (request := next((r for r in replica.forget_requests if r["id"] == request_id), {})):
            raise SuiteError("That request is no longer on the remote. Reject it to clear it.")
        checkpoints = list(timeline.newest_first(local))
        places = {path: {c.tree for c in checkpoints} for path in request["paths"]}
        targets = [("file", p) for p in places if any(trees.lookup(local, t, p) for t in places[p])]
        if name := request["conversation"]:
            path = conversations.path_of(name)
            if any(trees.lookup(local, checkpoint.history, path) for checkpoint in checkpoints):
                targets.append(("conversation", name))
        if text := _find_text(replica, (local, replica.vault), request["texts"]):
            targets.append(("text", text))
        return targets


def _find_text(replica: Replica, vaults: Sequence[Vault], hints: Sequence[Sequence[Any]]) -> str:
    """The text as it was typed, from any place that has one of its spellings."""
    name, known = replica.vault.key.name, {digest for _, _, digest in hints}
    for vault in vaults if hints else ():
        for stored in [stored for index in vault.indexes.values() for stored in index]:
            data = vault.get(stored)
            for start, length, digest in hints:
                for match in re.finditer(b"(?=%s)" % re.escape(bytes.fromhex(start)), data):
                    if name(found := data[match.start() : match.start() + length]) == digest:
                        return _as_typed(found, lambda text: name(os.fsencode(text)) in known)
    return ""


def _as_typed(spelling: bytes, is_a_spelling: Callable[[str], bool]) -> str:
    text = os.fsdecode(spelling)
    with suppress(ValueError):
        if is_a_spelling(unquoted := json.loads(f'"{text}"')):
            text = unquoted
    plain = text.replace("\r\n", "\n")
    return plain if is_a_spelling(plain) else text
