"""Fetches packs and heads. On the remote: PROFILE.pack.NAME and PROFILE.head.DEVICE.NUMBER."""

import json
import re
from typing import Any

from ...core.errors import SuiteError
from ...vault import trees
from ...vault.keys import Damaged
from ...vault.packs import PACK_NAME
from . import passphrase
from .commits import Clock, joined
from .remotes import connect
from .replica import Replica

_AT_ONCE = 8
_JOIN_AGAIN = (
    "Nothing was changed. To join it as it is, which loses nothing here: hermes suite sync init "
)


class Transfer:
    """One visit to the remote, which starts by listing it."""

    def __init__(self, replica: Replica) -> None:
        self._replica, self._vault, self._state = replica, replica.vault, replica.state
        self.remote = connect(replica.state.url, replica.profile)
        self.names = self.remote.names()
        self.key_files = passphrase.key_files(self.names)
        if not any(passphrase.fingerprint(self._vault.key) in name for name in self.key_files):
            raise SuiteError(
                "The remote has been emptied, or another device began it first. "
                + _JOIN_AGAIN
                + self._state.url
            )
        self.packs = {m[1] for m in self.matching(rf"pack\.({PACK_NAME})")}
        self.waiting: list[str] = []
        """After `fetch`, the devices whose files are still on their way."""
        self.heads: dict[str, list[str]] = {}
        for match in self.matching(r"head\.([0-9a-f]{12})\.\d{10}"):
            self.heads.setdefault(match[1], []).append(match[0])

    def matching(self, pattern: str) -> list[re.Match[str]]:
        """Whatever else lies there, such as a cloud folder's half-made copy, is passed over."""
        matches = map(
            re.compile(rf"{self._replica.prefix}\.{pattern}").fullmatch, sorted(self.names)
        )
        return list(filter(None, matches))

    def fetch(self) -> None:
        """Takes in what other devices have sent."""
        state = self._state
        for device, head in state.heads.items():
            if max(self.heads.get(device, [""])) < head["file"]:
                raise SuiteError(
                    f"The remote has lost what {head['name']} sent: it was rolled back. "
                    + _JOIN_AGAIN
                    + state.url
                )
        new = {
            d: f[-1] for d, f in self.heads.items() if f[-1] != state.heads.get(d, {}).get("file")
        }
        heads = self._download(list(new.values()))
        self._replica.commits.note_lists(heads.values())
        has_all = self._has_arrived(joined(state.clock, *(h["clock"] for h in heads.values())))
        for device, name in new.items():
            clock = joined(state.clock, heads[name]["clock"])
            if has_all or self._has_arrived(clock):
                state.clock, state.heads[device] = clock, heads[name] | {"file": name}
            else:
                self.waiting.append(heads[name]["name"])

    def _download(self, heads: list[str]) -> dict[str, Any]:
        packs = {self.name_of(pack): pack for pack in self.packs - self._vault.indexes.keys()}
        names, found = [*heads, *packs], {}
        for batch in (names[at : at + _AT_ONCE] for at in range(0, len(names), _AT_ONCE)):
            for name, content in zip(batch, self.remote.read(batch), strict=True):
                try:
                    if name in packs:
                        self._vault.receive(packs[name], content)
                    else:
                        found[name] = json.loads(self._vault.key.unseal(content, name))
                except Damaged:
                    raise SuiteError(
                        f"{name} on the remote is altered or incomplete, so nothing was changed. "
                        "If it is still being copied, try later. Otherwise delete it there, and a "
                        "device that has it sends it again."
                    ) from None
        return found

    def _has_arrived(self, clock: Clock) -> bool:
        commits, vault = self._replica.commits, self._vault
        try:
            old, new = commits.state(self._state.clock), commits.state(clock)
            changes = list(trees.file_changes(vault, old, new))
        except Damaged:
            return False
        return all(vault.has(change.after.id) for change in changes if change.after)

    def name_of(self, pack: str) -> str:
        return f"{self._replica.prefix}.pack.{pack}"
