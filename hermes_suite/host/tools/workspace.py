"""Where the agent works, and which files Hermes would let it read."""

from functools import partial
from pathlib import Path

from ...core.command import Call, Caller
from ...core.errors import SuiteError
from ...core.paths import lies_within, typed_path
from ...core.settings import Setting
from ...core.state_folder import PLUGIN_DATA, STATES
from ..internals import loaded
from . import terminal

SHARED_FOLDERS: Setting[tuple[str, ...]] = Setting(
    "shared_folders", (), "Folders that the agent may read while its terminal is a sandbox."
)

# Hermes's rules from 0.19 to 0.22, for the script, which runs without Hermes.
_CREDENTIALS_IN_HOME = (
    "auth.json",
    "auth",
    ".anthropic_oauth.json",
    "webhook_subscriptions.json",
    "cache/bws_cache.json",
    "mcp-tokens",
    "browser-profile",
    "vault",
    "pairing",
    "skills/.hub",
)
_CREDENTIALS_OF_USER = ("ssh", "aws", "gnupg", "kube", "docker", "azure", "config/gcloud")
_UPLOADS = ("cache/documents", "document_cache")


def working_folder(task: str = "") -> Path:
    """What a relative path means to the agent: its terminal's folder, which `cd` moves."""
    recorded = loaded("tools.terminal_tool", "get_session_cwd")
    if task and recorded and (folder := recorded(task)):
        return Path(folder)
    configured = loaded("agent.runtime_cwd", "resolve_agent_cwd")
    return Path(configured() if configured else Path.cwd()).absolute()


def ensure_readable(call: Call, path: Path) -> None:
    """Raise if Hermes's own file tools would not read `path` for this caller."""
    hermes_refuses = loaded("agent.file_safety", "get_read_block_error")
    real = path.resolve()
    if _holds_secrets(call, real) or (hermes_refuses and hermes_refuses(str(path))):
        raise SuiteError(f"{path} holds credentials or Hermes's private state, so it is not read.")
    if call.caller is Caller.AGENT and (sandbox := terminal.kind()) != "local":
        allowed = [call.profile.home / name for name in _UPLOADS]
        allowed += [typed_path(Path(), folder) for folder in call.profile.get(SHARED_FOLDERS)]
        if not any(real.is_relative_to(folder.resolve()) for folder in allowed):
            raise SuiteError(
                f"The terminal runs in {sandbox}, so files of the machine that runs Hermes are "
                "out of reach. The user can attach the file to a message, or list its folder in "
                f"the {SHARED_FOLDERS.key} setting."
            )


def ensure_writable(call: Call, path: Path) -> None:
    """Raise if Hermes's own file tools would not write `path` unasked."""
    ensure_readable(call, path)
    rules = (
        loaded("agent.file_safety", n) for n in ("is_write_denied", "is_write_approval_required")
    )
    if any(refuses(str(path)) for refuses in rules if refuses):
        raise SuiteError(f"Hermes lets no tool write {path}. Choose another place.")


def _holds_secrets(call: Call, real: Path) -> bool:
    within = partial(lies_within, real)
    name = real.name.lower()
    if name.startswith(".env") or any(within(Path.home() / f".{n}") for n in _CREDENTIALS_OF_USER):
        return True
    root = call.profile.root
    homes = (root, *root.glob("profiles/*"))
    private = (*_CREDENTIALS_IN_HOME, PLUGIN_DATA, STATES)
    return any(within(home / name) for home in homes for name in private)
