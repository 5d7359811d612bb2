"""Whether Hermes loads the plugin, and where it looks for a plugin's user interface."""

from pathlib import Path

from ...core import settings
from ...core.errors import SuiteError
from ...core.files import private_folder, write_atomically
from ...core.paths import shipped
from ...core.profile import Profile

_UI_FILES = (
    "dashboard/index.js",
    "dashboard/plugin_api.py",
    "dashboard/manifest.json",
    "desktop/plugin.js",
)


def ensure_enabled(profile: Profile) -> None:
    plugins = settings.section(profile.config, "plugins")

    def lists_it(key: str) -> bool:
        """Hermes ignores anything but a list."""
        return isinstance(names := plugins.get(key), list) and settings.PLUGIN_ID in names

    if lists_it("disabled") or not lists_it("enabled"):
        hermes = "hermes" if profile.name == "default" else f"hermes -p {profile.name}"
        raise SuiteError(
            f"Hermes does not load the suite in profile {profile.name}. Run:\n"
            f"  {hermes} plugins enable {settings.PLUGIN_ID}"
        )


def folder(profile: Profile) -> Path:
    return profile.home / "plugins" / settings.PLUGIN_ID


def has_ui(profile: Profile) -> bool:
    return any((folder(profile) / name).exists() for name in _UI_FILES)


def ui_to_place(profile: Profile) -> dict[Path, bytes]:
    """Nothing where the whole plugin is in that folder, since it then brings its own."""
    if (folder(profile) / "plugin.yaml").exists():
        return {}
    wanted = {folder(profile) / name: shipped(name).read_bytes() for name in _UI_FILES}
    return {
        path: content
        for path, content in wanted.items()
        if not (path.exists() and path.read_bytes() == content)
    }


def place_ui(profile: Profile) -> bool:
    """Whether anything had to be written."""
    files = ui_to_place(profile)
    for path, content in files.items():
        private_folder(path.parent)
        write_atomically(path, content)
    return bool(files)
