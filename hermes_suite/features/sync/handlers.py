"""What sync does unasked."""

import time

from ...core import jobs
from ...core.command import Call
from ...core.errors import SuiteError
from ...core.events import AnswerReady, Footer, Forgotten, TurnEnded, TurnStarted, VaultDamaged
from ...core.files import locked
from .settings import AUTO, read_status, status_file, sync_folder, write_status

_PAUSE_SECONDS, _BREAK_SECONDS = 60, 900


def at_turn_start(event: TurnStarted) -> None:
    """After a break, the other devices may have moved on."""
    file = status_file(event.call.profile)
    if file.exists() and time.time() - file.stat().st_mtime > _BREAK_SECONDS:
        start_soon(event)


def start_soon(event: TurnStarted | TurnEnded) -> None:
    profile = event.call.profile
    if status_file(profile).exists() and profile.get(AUTO):
        with locked(sync_folder(profile) / "next.lock", 0) as none_is_due:
            pass
        if none_is_due:
            jobs.start(profile, "sync", "auto")


def auto(call: Call) -> str:
    """Waits out the pause rather than skip it, so that the last turn's edits go too."""
    from .run import sync

    with locked(sync_folder(call.profile) / "next.lock", 1) as mine:
        if not mine:
            return "another was due"
        since = time.time() - read_status(call.profile).get("auto", 0)
        time.sleep(min(max(_PAUSE_SECONDS - since, 0), _PAUSE_SECONDS))
    write_status(call.profile, auto=time.time())
    call.progress("Syncing", None)
    result = sync(call, send=True, take=True, yes=True, automatic=True)
    return (
        f"{len(result['outgoing'])} out, {len(result['incoming'])} in, {len(result['held'])} held"
    )


def tell_of_failure(event: AnswerReady) -> Footer | None:
    """Once until a sync succeeds again, since no one watches the automatic one."""
    profile = event.call.profile
    if not (event.turn.with_owner and status_file(profile).exists() and profile.get(AUTO)):
        return None
    known = read_status(profile)
    if not known.get("failure") or known.get("told"):
        return None
    write_status(profile, told=True)
    return Footer(f"Sync has failed, and tries again after each turn. {known['failure']}")


def heal(event: VaultDamaged) -> Footer | None:
    if not status_file(event.call.profile).exists():
        return None
    from ...snapshots.settings import vault_folder
    from ...vault.store import Vault
    from . import backup
    from .replica import open_replica
    from .transfer import Transfer

    try:
        with (
            open_replica(event.call.profile) as replica,
            Vault(vault_folder(event.call.profile)) as local,
            local.keeping_packs(),
            local.publishing(),
        ):
            backup.heal(replica, Transfer(replica), local, event.packs, event.records)
    except (SuiteError, OSError) as error:
        return Footer(f"The remote was no help. {error}")
    return None


def forget(event: Forgotten) -> Footer | None:
    if not status_file(event.call.profile).exists():
        return None
    from .forget import purge

    try:
        return Footer(purge(event))
    except (SuiteError, OSError) as error:
        return Footer(f"sync's remote ({str(error).rstrip('.')})")
