"""The sync commands. Each imports its work as it runs, to keep Hermes's start quick."""

from typing import Annotated, Literal

from ...core.command import Call, Result, Yes, agent_tool, command, show_summary
from ...core.errors import SuiteError
from ...core.text import printable
from . import views
from .settings import AUTO


@command(show=views.joined, example="sync init ~/Dropbox/hermes", guarded=True, terminal_only=True)
def init(call: Call, url: Annotated[str, "A folder, s3://BUCKET/PREFIX or git+URL."]) -> Result:
    """Create a remote, or join one. Asks for its passphrase."""
    from . import init as joining

    return joining.init(call, url)


@command(show=views.synced, example="sync now", guarded=True)
def now(call: Call, *, yes: Yes = False) -> Result:
    """Send this device's changes, and take those of the others."""
    from . import run

    return run.sync(call, send=True, take=True, yes=yes)


@command(show=views.synced, example="sync push")
def push(call: Call) -> Result:
    """Send this device's changes, and change nothing here."""
    from . import run

    return run.sync(call, send=True, take=False, yes=False)


@command(show=views.synced, example="sync pull", guarded=True)
def pull(call: Call, *, yes: Yes = False) -> Result:
    """Take the others' changes, and what a mass deletion lost here."""
    from . import run

    return run.sync(call, send=False, take=True, yes=yes)


@command(show=show_summary, example="sync diff")
def diff(call: Call) -> Result:
    """Show what a sync would do."""
    from . import run

    return run.preview(call)


@command(show=show_summary, example="sync undo", guarded=True)
def undo(call: Call, *, yes: Yes = False) -> Result:
    """Take back what the last sync changed here. The next one passes that on."""
    from ...snapshots import restore, timeline
    from ...snapshots.journal import open_vault
    from ...snapshots.restore_plan import RestoreRequest

    with open_vault(call.profile) as vault:
        last = next(
            (c for c in timeline.newest_first(vault) if c.cause == timeline.SYNC and c.restore),
            None,
        )
    if not last:
        raise SuiteError("No sync has changed anything here, so there is nothing to undo.")
    return restore.ask_and_restore(call, RestoreRequest(last.id, undo=True), yes)


@command(show=views.status, example="sync status")
def status(call: Call) -> Result:
    """Show the devices, the last success and what waits, as of the last sync."""
    from .settings import read_status

    nothing: Result = {"devices": [], "held": [], "conflicts": []}
    return nothing | read_status(call.profile) | {"automatic": call.profile.get(AUTO)}


@command(show=views.devices, example="sync devices")
def devices(call: Call) -> Result:
    """List the devices that share this profile."""
    return {"devices": status(call, {})["devices"]}


@command(show=show_summary, example="sync passphrase", guarded=True, terminal_only=True)
def passphrase(call: Call) -> Result:
    """Change the passphrase that new devices join with."""
    from . import init as joining

    return joining.change_passphrase(call)


@command(show=views.pruned, example="sync prune", guarded=True)
def prune(call: Call) -> Result:
    """Drop versions over 30 days old from the remote. This also runs by itself."""
    from . import run

    return run.prune(call)


@command(show=show_summary, example="sync recover", guarded=True)
def recover(call: Call, device: Annotated[str | None, "Whose, if there are several."]) -> Result:
    """Add the checkpoints and conversations that another device sent."""
    from . import backup

    return backup.recover(call, device or "")


@command(show=views.found, example='sync search "hotel lisbon"')
def search(call: Call, words: Annotated[str, "All must be in one message."]) -> Result:
    """Search the conversations that other devices sent."""
    from . import backup

    return backup.search(call, words)


@agent_tool(
    "sync",
    "Sync of your memory and skills with the owner's other machines. status; preview what "
    "would move; push this machine's changes. Only the owner can apply incoming ones.",
    ("action",),
    effect="external",
)
def sync(
    call: Call, action: Annotated[Literal["status", "preview", "push"], "What to do."]
) -> Result:
    """What the agent may do."""
    result = {"status": status, "preview": diff, "push": push}[action](call, {})
    lines = {"status": views.status, "preview": show_summary, "push": views.synced}[action](result)
    text = "\n".join(str(getattr(block, "rows", block)) for block in lines if block)
    return {"status": result.get("status", "ok"), "summary": printable(text)}
