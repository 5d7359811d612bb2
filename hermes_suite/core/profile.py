"""One Hermes profile. A process can serve several, so each call carries its own."""

from pathlib import Path
from typing import NamedTuple

from . import state_folder
from .settings import Setting, Value


class Profile(NamedTuple):
    home: Path

    @property
    def name(self) -> str:
        return self.home.name if self.home.parent.name == "profiles" else "default"

    @property
    def root(self) -> Path:
        """The default profile's home, which holds the others."""
        return self.home.parents[1] if self.home.parent.name == "profiles" else self.home

    @property
    def config(self) -> Path:
        return self.home / "config.yaml"

    @property
    def state(self) -> Path:
        """Everything private. It lies outside the profile's folder, which can be shared."""
        return state_folder.locate(self.root, self.home)

    @property
    def states(self) -> Path:
        """The folder that holds the state of every profile."""
        return self.root / state_folder.STATES

    @property
    def records(self) -> Path:
        """Part of the agent, like its memory: restored, synced, cloned and exported with it."""
        return self.home / state_folder.PLUGIN_DATA / state_folder.RECORDS

    def get(self, setting: Setting[Value]) -> Value:
        return setting.read(self.config)
