"""What this device knows of the remote: a vault under the remote's key, and one state record."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import SuiteError
from ...core.files import locked, private_folder
from ...core.profile import Profile
from ...vault.keys import Damaged
from ...vault.store import Vault
from .commits import Clock, Commits
from .settings import status_file, sync_folder

_RECORD = "1-state"  # the number is the format's
_WAIT_SECONDS = 120


@dataclass
class State:
    url: str
    device: str = ""
    machine: str = ""
    profile: str = ""
    """The name under which this device joined, which a rename of the profile does not change."""
    clock: Clock = field(default_factory=dict)
    base: str = ""
    """The home as of when its edits were last committed. What differs from it is a new edit."""
    applying: str = ""
    """While changes are written, the `base` to be."""
    heads: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The last that was taken in from each device."""
    on_remote: list[str] = field(default_factory=list)
    """The packs that the remote had when it last held all that this device needs."""
    scanned: str = ""
    views: dict[str, str] = field(default_factory=dict)
    """Remembers slow steps of `travelling`, by the id of their input."""
    offered: dict[str, str] = field(default_factory=dict)
    """For each kind of held change, the digest of what the inbox last got."""
    name: str = ""
    """What the owner calls this device, if not by its host's name."""
    before_deletion: str = ""
    """The `base` before the last mass deletion here. Its code comes back without a hold."""


class Replica:
    def __init__(self, profile: Profile, vault: Vault, state: State) -> None:
        self.profile, self.vault, self.state = profile, vault, state
        self.commits = Commits(vault)
        self.commits.note_lists(state.heads.values())
        self._saved: dict[str, Any] = asdict(state)
        state.profile = state.profile or profile.name
        self.prefix = vault.key.name(f"profile {state.profile}".encode())[:12]
        # A copied home must not go on writing in its original's name.
        machine = f"{platform.node()} {vault.folder.stat().st_ino}"
        if state.machine != machine:
            self.become_new_device()
            state.machine = machine

    def become_new_device(self) -> None:
        self.state.device, self.state.name = os.urandom(6).hex(), ""

    def name_of(self, device: str) -> str:
        if device == self.state.device:
            return self.state.name or platform.node()
        return str(self.state.heads.get(device, {}).get("name", "a removed device"))

    @property
    def newest_config(self) -> int:
        """The latest format of settings that any device's Hermes has."""
        return max((head.get("config_version", 0) for head in self.state.heads.values()), default=0)

    def save(self) -> None:
        if (state := asdict(self.state)) != self._saved:
            self.vault.write_record(_RECORD, state)
            self._saved = state


def stored_state(vault: Vault) -> State:
    try:
        return State(**vault.read_record(_RECORD))
    except FileNotFoundError:
        raise Damaged("Sync's state") from None


def vault_path(profile: Profile) -> Path:
    return sync_folder(profile) / "vault"


@contextmanager
def sync_lock(profile: Profile) -> Iterator[None]:
    with locked(private_folder(sync_folder(profile)) / "lock", _WAIT_SECONDS) as mine:
        if not mine:
            raise SuiteError("Another sync is still running. Try again when it has finished.")
        yield


@contextmanager
def open_replica(profile: Profile) -> Iterator[Replica]:
    if not status_file(profile).exists():
        raise SuiteError("Sync is not set up. The owner can begin with: hermes suite sync init URL")
    with sync_lock(profile), Vault(vault_path(profile)) as vault:
        try:
            yield Replica(profile, vault, stored_state(vault))
        except Damaged as error:
            raise SuiteError(
                f"{error} If that finds nothing, it is in sync's own copy. "
                "To start that anew: hermes suite sync init URL"
            ) from error
