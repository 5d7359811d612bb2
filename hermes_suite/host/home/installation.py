"""Whether Hermes loads and calls the plugin, and where it looks for a plugin's user interface."""

from collections.abc import Mapping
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


def runtime_limits(profile: Profile) -> list[str]:
    """The settings under which Hermes keeps a part of the suite from working."""
    text = profile.config.read_bytes().lower() if profile.config.is_file() else b""
    limits = []
    if b"codex_app_server" in text and _runs_in_codex(profile):
        limits.append(
            "Turns run in Codex's app server, outside Hermes's loop. Expect no footers, no guard "
            "and no checkpoint before a write there. To change that: "
            "hermes config set model.openai_runtime auto"
        )
    plugins = settings.section(profile.config, "plugins") if b"isolation" in text else {}
    if plugins.get("isolation") == "host":
        limits.append(
            "Plugins run apart from Hermes, so /suite takes everyone for a guest, and files need "
            "full paths. To change that: hermes config set plugins.isolation in_process"
        )
    return limits


def _runs_in_codex(profile: Profile) -> bool:
    config = settings.parse(profile.config)
    if not isinstance(model := config.get("model"), Mapping):
        return False
    provider = str(model.get("provider") or "").strip().lower()
    is_named = provider.startswith("custom:") or provider in (config.get("providers") or ())
    is_chosen = str(model.get("openai_runtime")).strip().lower() == "codex_app_server"
    return is_chosen and (provider in ("openai", "openai-codex") or is_named)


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
