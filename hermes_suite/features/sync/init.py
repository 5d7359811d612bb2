"""Creating or joining a remote, and the first sync, which offers a new machine everything back."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core import jobs
from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.profile import Profile
from ...core.text import format_time
from ...host.system_prompt import refresh_tool_list
from ...vault import keys, trees
from ...vault.store import Vault
from . import backup, conversations, devices, holds, new_skills, passphrase, remotes, report, run
from .plan import Plan, make_plan, take_checkpoint
from .replica import Replica, State, new_salt, stored_state, sync_lock, vault_path
from .settings import BACKUP, is_on, read_status, status_file, switches, write_status
from .transfer import visit


def init(call: Call, typed: str, name: str, yes: bool) -> Result:
    profile, url = call.profile, remotes.normalise(typed, call.cwd)
    created = _join(call, url, name and devices.check_name(name))
    refresh_tool_list(profile)
    result = {"url": url, "created": created, **switches(call)}
    try:
        return result | _first_sync(call, yes)
    except (SuiteError, OSError) as error:
        return result | {"status": "partial", "failure": str(error)}


def _join(call: Call, url: str, name: str) -> bool:
    """Whether the remote is new. A new device has no base, so its first sync only adds."""
    profile = call.profile
    if (folder := Path(url)).is_absolute():
        if folder.resolve().is_relative_to(profile.root.resolve()):
            raise UsageError("That folder is inside Hermes's home. Choose one outside it.")
        if folder.parent.is_dir():
            folder.mkdir(exist_ok=True)
    with sync_lock(profile):
        remote = remotes.connect(url, profile)
        is_new = not passphrase.key_files(names := remote.names())
        typed = passphrase.ask(call, passphrase.CURRENT, twice=is_new)
        if is_new:
            remote.write((key_file := passphrase.create(typed)).copies)
        else:
            key_file = passphrase.unlock(remote, names, typed)
        known = read_status(profile)
        status_file(profile).unlink(missing_ok=True)
        if not (state := _sound_state(profile, key_file.first)):
            shutil.rmtree(vault_path(profile), ignore_errors=True)
            known = {"has_taken": False}
        with Vault(vault_path(profile)) as vault:
            for path in vault.key_files:
                keys.write(path, key_file.first)
            replica = Replica(profile, vault, state or State(url, copy_salt=new_salt()))
            replica.state.url, replica.state.name = url, name or replica.state.name
            replica.use_key(key_file)
        kept = {key: known[key] for key in ("has_taken", "manual") if key in known}
        write_status(profile, url=url, **kept)
    return is_new


def _sound_state(profile: Profile, key: bytes) -> State | None:
    """Of a device that has joined under this key before, unless its copy is damaged."""
    with suppress(SuiteError), Vault(vault_path(profile)) as vault:
        if keys.read(vault.key_files[0]) == key:
            state, seen, read = stored_state(vault), set[str](), set[str]()
            shared = Replica(profile, vault, replace(state)).commits.state(state.clock)
            for tree in (state.base, state.scanned, state.before_deletion, shared):
                for name in trees.reach(vault, tree, seen, read):
                    vault.get(name)
            return state
    return None


def _first_sync(call: Call, yes: bool) -> Result:
    """A device that has taken nothing yet is offered all at once, its code and settings too."""
    profile = call.profile
    with visit(call) as (replica, transfer):
        is_new = not read_status(profile).get("has_taken", True)
        copies = backup.of_others(replica, transfer)
        folders = new_skills.find(replica) if is_new else {}
        planned = whole = make_plan(replica, without=folders if yes else ())
        if planned.outgoing:
            take_checkpoint(call)
        if is_new:
            held = (change for change, why in planned.held_in.items() if why not in holds.LOSSES)
            whole = planned.taking({*planned.incoming, *held})
            replica.state.forget_seen = [request["id"] for request in replica.forget_requests]
        is_offered = bool(whole.incoming or copies or folders)
        offer = _offer(replica, planned, whole, copies) if is_offered and not yes else ""
        if not (is_offered and (yes or _agrees(call, offer))):
            result = run.carry_out(call, replica, transfer, planned, take=False, quietly=True)
            if not is_offered:
                write_status(profile, has_taken=True)
            return result | {"offer": offer}
        rest = [c for c in whole.incoming if folders.keys().isdisjoint(trees.folders_of([c.path]))]
        whole = whole._replace(incoming=rest)
        result = run.carry_out(call, replica, transfer, whole, take=True, back_up=False)
        result["incoming"] += new_skills.write(replica, folders, call.progress)
        write_status(profile, has_taken=True, to_recover=bool(copies))
        result["conversations"] = conversations.bring_all(call, copies)
        for copy in reversed(copies):
            result["notes"] += backup.bring_memory_databases(call, copy)
    if copies or is_on(profile, BACKUP):
        jobs.start(profile, "sync", "auto")
    return result | {"recovering": bool(copies)}


def _offer(replica: Replica, planned: Plan, whole: Plan, copies: list[backup.Copy]) -> str:
    lines = [report.preview(replica, whole)] if whole.incoming else []
    released = {c: why for c, why in planned.held_in.items() if c not in whole.held_in}
    if risky := {c: why for c, why in released.items() if why != holds.WITH_ITS_SKILL}:
        lines += ["That includes what a later sync would hold:", *report.list_reasons(risky, 20)]
    lines += (
        f"Adds the conversations and checkpoints of {copy.device}, as of {format_time(copy.time)}."
        for copy in copies
    )
    return "\n".join(lines)


def _agrees(call: Call, offer: str) -> bool:
    try:
        return call.ask(offer)
    except SuiteError:  # which is how a terminal says no
        return False
