"""Creating or joining a remote, and changing its passphrase."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.profile import Profile
from ...host.home.secrets import secret
from ...vault import keys, trees
from ...vault.keys import Key
from ...vault.store import Vault
from . import passphrase, remotes
from .replica import Replica, State, open_replica, stored_state, sync_lock, vault_path
from .settings import status_file, write_status
from .transfer import Transfer

_CURRENT, _NEW = "HERMES_SUITE_PASSPHRASE", "HERMES_SUITE_NEW_PASSPHRASE"


def init(call: Call, typed: str) -> Result:
    """A new device starts with no base, so its first sync adds and never deletes."""
    profile, url = call.profile, remotes.normalise(typed, call.cwd)
    if (folder := Path(url)).is_absolute():
        if folder.resolve().is_relative_to(profile.root.resolve()):
            raise UsageError("That folder is inside Hermes's home. Choose one outside it.")
        if folder.parent.is_dir():
            folder.mkdir(exist_ok=True)
    with sync_lock(profile):
        remote = remotes.connect(url, profile)
        if files := passphrase.key_files(remote.names()):
            key = passphrase.unlock(remote, files, _asked(call, _CURRENT, twice=False))
        else:
            key = Key(os.urandom(32))
            passphrase.lock(remote, [], _asked(call, _CURRENT, twice=True), key)
        status_file(profile).unlink(missing_ok=True)
        if not (state := _sound_state(profile, key)):
            shutil.rmtree(vault_path(profile), ignore_errors=True)
        with Vault(vault_path(profile)) as vault:
            for path in vault.key_files:
                keys.write(path, key.master)
            # As a new device, which expects nothing of the remote and sends whatever that lacks.
            known = replace(state or State(url), url=url, machine="", heads={}, on_remote=[])
            Replica(profile, vault, known).save()
        write_status(profile, url=url)
    return {"url": url, "created": not files}


def _sound_state(profile: Profile, key: Key) -> State | None:
    """Of a device that has joined under this key before, unless its copy is damaged."""
    with suppress(SuiteError), Vault(vault_path(profile)) as vault:
        if keys.read(vault.key_files[0]) == key.master:
            state, seen, read = stored_state(vault), set[str](), set[str]()
            shared = Replica(profile, vault, replace(state)).commits.state(state.clock)
            for tree in (state.base, state.scanned, shared):
                for name in trees.reach(vault, tree, seen, read):
                    vault.get(name)
            return state
    return None


def change_passphrase(call: Call) -> Result:
    """A device that has joined holds the key itself, so it needs no old passphrase."""
    with open_replica(call.profile) as replica:
        transfer = Transfer(replica)
        new = _asked(call, _NEW, twice=True)
        passphrase.lock(transfer.remote, transfer.key_files, new, replica.vault.key)
        done = "The passphrase is changed. Devices that have joined carry on as they are."
        if why := transfer.remote.drop_history():
            return {"status": "partial", "summary": f"{done} The old one still works. {why}"}
    return {"summary": done}


def _asked(call: Call, variable: str, twice: bool) -> str:
    if given := secret(call.profile, variable):
        return given
    if not sys.stdin.isatty():
        raise SuiteError(f"Run this in a terminal, or put the passphrase in {variable}.")
    from getpass import getpass

    typed = getpass("Choose a passphrase: " if twice else "Passphrase: ")
    if twice and getpass("Again: ") != typed:
        raise SuiteError("The two differ. Nothing was changed; try again.")
    return typed
