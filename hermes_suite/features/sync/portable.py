"""The brain as it travels: config.yaml as config/KEY/…, and each cron job as cron/ID.

With a file for each key and job, the merge of files serves for those too. What must stay on this
machine is a skipped entry, which is neither sent nor overwritten.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from urllib.parse import quote, unquote

from ...core import settings
from ...core.errors import SuiteError
from ...host.home import brain, config_keys, cron_jobs
from ...snapshots import platform
from ...snapshots.diff import content
from ...snapshots.scanner import Scan
from ...snapshots.timeline import Checkpoint
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, FOLDER, LINK, SKIPPED, Change, Entry, folders_of
from .replica import Replica
from .skills import walk_skills

CONFIG, CRON = "config", "cron"
_STAYS = Entry(SKIPPED, 0, 0, "stays here")
_PUBLIC = ("skills/", "scripts/", "hooks/", "plugins/", "skins/")


def scan(replica: Replica) -> str:
    """The tree of the home as it is. A link that leads out of the brain stands for its target."""
    state, home = replica.state, replica.profile.home
    found = Scan(
        replica.vault, replica.profile, Checkpoint("", 0, state.scanned, links=state.links)
    )
    broken = {path: "" for path in state.links if (home / path).is_symlink()}
    state.scanned, state.links = found.tree, broken | found.links
    found.remember()
    # A shared file that has become a credential here is not deleted elsewhere.
    shared = (path for path in found.withheld if trees.lookup(replica.vault, state.base, path))
    return trees.edited(replica.vault, found.tree, dict.fromkeys(shared, _STAYS))


def view(replica: Replica, home: str) -> str:
    vault, state, views = replica.vault, replica.state, dict[str, str]()

    def remembered(name: str, compute: Callable[[], str]) -> str:
        views[name] = state.views.get(name) or compute()
        return views[name]

    # A link whose target is away, as on a drive that is not connected, deletes nothing.
    links = {
        p for p in (*brain.links_in(replica.profile.home), *state.links) if not state.links.get(p)
    }
    home = trees.edited(vault, home, {p: _STAYS for p in links if not links & folders_of([p])})
    top = {n: _STAYS if e.kind == LINK else e for n, e in trees.read(vault, home).items()}
    config, jobs = top.pop(brain.CONFIG, None), trees.lookup(vault, home, brain.JOBS)
    if brain.is_default_soul(content(vault, top.get("SOUL.md"))):  # which is no one's edit
        del top["SOUL.md"]
    if (file := config) and file.kind == FILE:
        keys = remembered(f"config {file.id}", lambda: _config_tree(replica, file))
        config = Entry(FOLDER, 0o755, 0, keys)
    if jobs and jobs.kind == FILE:
        top[CRON] = Entry(FOLDER, 0o755, 0, _cron_tree(replica, jobs))
    elif jobs:
        top[CRON] = _STAYS
    tree = trees.write(vault, top | ({CONFIG: config} if config else {}))
    stock = brain.bundled_skills(replica.profile.home)
    unedited = [
        path
        for path, folder in (walk_skills(vault, top.get("skills"), "skills") if stock else ())
        if remembered(folder, lambda: _checksum(vault, folder)) in stock  # noqa: B023
        and not trees.lookup(vault, state.base, path)
    ]
    state.views = views
    return _without_system_changes(replica, trees.edited(vault, tree, dict.fromkeys(unedited)))


def files_for(
    replica: Replica, home: str, changes: Sequence[Change]
) -> Iterator[tuple[str, Entry | None]]:
    """What to write in the home: each path with its entry, or with None to delete it."""
    vault = replica.vault
    parts: dict[str, dict[tuple[str, ...], bytes | None]] = {CONFIG: {}, CRON: {}}
    for path, _, after in changes:
        kind, _, keys = path.partition("/")
        if kind in parts:
            parts[kind][tuple(map(unquote, keys.split("/")))] = after and content(vault, after)
        else:
            yield path, after
    for path, edits, rewrite in (
        (brain.CONFIG, parts[CONFIG], config_keys.with_values),
        (brain.JOBS, parts[CRON], _with_jobs),
    ):
        if edits:
            old = trees.lookup(vault, home, path)
            text = rewrite(content(vault, old), edits)
            yield path, Entry(FILE, old.mode if old else 0o600, len(text), vault.put(text))


def display_name(path: str) -> str:
    kind, _, keys = path.partition("/")
    if kind in (CONFIG, CRON):
        return f"{'setting' if kind == CONFIG else 'cron job'} {unquote(keys.replace('/', '.'))}"
    return brain.record_of(path) or path


def _name(key: str) -> str:
    return quote(key, safe="").replace(".", "%2E")


def _small_file(vault: Vault, text: str) -> Entry:
    return Entry(FILE, 0o600, len(text), vault.put(text.encode()))


def _config_tree(replica: Replica, config: Entry) -> str:
    from ...host.home.brain import UNREADABLE_CONFIG

    settings.parse(replica.profile.config)  # the lost lines of a broken one would go as deletions
    if (masked := content(replica.vault, config)) == UNREADABLE_CONFIG.encode():
        raise SuiteError(f"{replica.profile.config} is not YAML in UTF-8. Correct or restore it.")
    entries = {
        "/".join(map(_name, keys)): _small_file(replica.vault, text) if text else _STAYS
        for keys, text in config_keys.values(masked)
    }
    return trees.edited(replica.vault, "", entries)


def _cron_tree(replica: Replica, file: Entry) -> str:
    if (jobs := cron_jobs.jobs_in(content(replica.vault, file))) is None:
        raise SuiteError(
            f"{replica.profile.home / brain.JOBS} is not valid. Correct or restore it."
        )
    entries = {
        _name(str(job["id"])): _small_file(replica.vault, json.dumps(job, sort_keys=True))
        for job in jobs
        if job.get("id")
    }
    return trees.write(replica.vault, entries)


def _with_jobs(stored: bytes, edits: Mapping[tuple[str, ...], bytes | None]) -> bytes:
    jobs = {str(job.get("id") or n): job for n, job in enumerate(cron_jobs.jobs_in(stored) or ())}
    jobs |= {keys[0]: json.loads(job) if job else {} for keys, job in edits.items()}
    return cron_jobs.definitions(json.dumps([job for job in jobs.values() if job]).encode())


def _checksum(vault: Vault, folder: str) -> str:
    """As Hermes notes it for each skill that it ships: with this system's separator and order."""
    checksum = hashlib.md5(usedforsecurity=False)
    files = {PurePath(path): entry for path, _, entry in trees.file_changes(vault, "", folder)}
    for path in sorted(files):
        checksum.update(str(path).encode(errors="replace") + content(vault, files[path]))
    return checksum.hexdigest()


def _without_system_changes(replica: Replica, here: str) -> str:
    """What only this system has done to a file is no edit: modes, and Windows's line endings."""
    vault, state = replica.vault, replica.state
    keeps_modes = _can_be_private(vault.key_files[0])
    if keeps_modes and not platform.WINDOWS:
        return here
    edits, shared = {}, replica.commits.state(state.clock)
    for path, known, entry in trees.file_changes(vault, state.base, here):
        if entry and entry.kind == FILE:
            old = known or trees.lookup(vault, shared, path)
            old = old if old and old.kind == FILE else None
            mode = old.mode if old else 0o644 if path.startswith(_PUBLIC) else 0o600
            is_edited = platform.WINDOWS and not (old and old.id == entry.id)
            new = _with_old_endings(vault, old, entry) if is_edited else entry
            edits[path] = new if keeps_modes else new._replace(mode=mode)
    return trees.edited(vault, here, edits)


def _can_be_private(key: Path) -> bool:
    """On Windows, and on its drives elsewhere, no file can."""
    if key.stat().st_mode & 0o007:
        with suppress(OSError):
            key.chmod(0o600)  # it may only have been opened up, as by chmod -R
    return not key.stat().st_mode & 0o007


def _with_old_endings(vault: Vault, old: Entry | None, new: Entry) -> Entry:
    """Hermes on Windows saves any text with CRLF, with which a script fails everywhere else."""
    text = vault.get(new.id)
    is_crlf = b"\0" not in text and 0 < text.count(b"\r\n") == text.count(b"\n")
    if is_crlf and (b"\r" not in vault.get(old.id) if old else text.startswith(b"#!")):
        text = text.replace(b"\r\n", b"\n")
        return new._replace(size=len(text), id=vault.put(text))
    return new
