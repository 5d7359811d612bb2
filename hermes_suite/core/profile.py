"""One Hermes profile. A process can serve several, so each call carries its own."""

from pathlib import Path
from typing import NamedTuple

from .settings import PLUGIN_ID, Setting, Value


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
        """Where the suite keeps everything. Created by the first write."""
        return self.home / "plugin-data" / PLUGIN_ID

    def get(self, setting: Setting[Value]) -> Value:
        return setting.read(self.config)
