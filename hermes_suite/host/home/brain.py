"""The map of a Hermes home: which files make up the agent, and how Hermes guards them."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...core import records, settings, state_folder
from ...core.errors import SuiteError
from ...core.files import locked
from ...core.hashing import text_digest
from ...core.profile import Profile
from ...core.settings import PLUGIN_ID

CONFIG, JOBS = "config.yaml", "cron/jobs.json"
RECORDS = f"{state_folder.PLUGIN_DATA}/{state_folder.RECORDS}"
PASSAGES = ("plugin-data", state_folder.PLUGIN_DATA)
"""Folders that only lead to a part of the brain. They are never changed, and may be links."""
MEMORY_LIMITS = {
    "memories/MEMORY.md": ("memory_char_limit", 2200),
    "memories/USER.md": ("user_char_limit", 1375),
}
KINDS = {
    "memories": "memories",
    "memory": "memories",
    "soul": "SOUL.md",
    "config": CONFIG,
    "cron": "cron",
    "skills": "skills",
    "scripts": "scripts",
    "hooks": "hooks",
    "plugins": "plugins",
    "skins": "skins",
    "profile": "profile.yaml",
    "records": RECORDS,
}
PARTS = tuple(sorted({*KINDS.values(), *MEMORY_LIMITS, JOBS}))
"""The places that Hermes knows by name. It follows a link there, as dotfile managers make."""

UNREADABLE_CONFIG = "# (the file was not valid YAML)\n"
"""What a checkpoint holds in place of a config.yaml whose secrets could not be told apart."""

_PART_PREFIXES = tuple(f"{part}/" for part in PARTS)
_ENTRY_SEPARATOR = "\n§\n"
_DEFAULT_SOULS = ("2765a846e1bb371d", "36c1f5a2e92cd1d0")  # of Hermes 0.19 and 0.22
_LOCK_SECONDS = 30
_MOST_SKILL_LOCKS = 100  # macOS allows a process 256 open files
_NOWHERE = re.compile(
    # Caches and what a package manager or git can fetch again
    r"__pycache__|node_modules|\.?venv|\.git|\.\w+_cache|\.DS_Store|.*\.pyc|\..*\.(?:tmp|swp)"
    r"|.*\.(?:db|sqlite3?)-(?:wal|shm|journal)",
    re.IGNORECASE,
).fullmatch
is_database = re.compile(r"(?is).*\.(?:db|sqlite3?)").fullmatch
is_credential_name = re.compile(
    r"(?i)\.(?:op\.)?env(?!\.(?:example|sample|template)$)(?:rc|\..*)?|.*\.(?:p12|pfx|env)"
    r"|id_(?:rsa|ed25519|ecdsa)|\.(?:netrc|npmrc|pypirc|git-credentials|ssh|aws|gnupg|kube)"
    r"|(?:auth|credentials?|(?:\w+_)?(?:token|client_secret\w*|secrets?))\.json"
).fullmatch
# Earlier releases stored these, so a restore or a sync can still bring one.
_ALSO_A_CREDENTIAL = re.compile(
    r"(?i)\.(?:pgpass|my\.cnf|htpasswd|s3cfg|boto|dockercfg|vault-token|secrets?)|_netrc|kubeconfig"
    r"|id_\w+_sk|id_dsa|credentials|.*\.(?:jks|keystore|ppk|kdbx)"
    r"|(?!.*\b(?:example|sample|template|schema)\b)(?:.*[._-])?"
    r"(?:secrets?|credentials?|passwords?|api[_-]?keys?|cookies|service[_-]?account(?:[_-]key)?)"
    r"(?:\.\w+)?\.(?:json|ya?ml|toml|ini|cfg|conf|txt)"
).fullmatch
_KEY_FILE = re.compile(r"(?is).*\.(?:pem|key)").fullmatch
_TOKENS_FILE = re.compile(r"(?i)(?:\w+_)?tokens\.json").fullmatch
_LARGEST_CREDENTIAL = 100_000
_PRIVATE_KEY = re.compile(rb'(?:\A\s*|"private_key":\s*")-{5}BEGIN [A-Z ]*PRIVATE KEY-{5}[^.]{60}')
_NO_KEY = re.compile(
    rb"PK\x03\x04|\s*-{5}BEGIN (?:CERTIFICATE|PUBLIC KEY)-"
)  # slides, certificates
_DESIGN_VALUE = re.compile(rb'"(?:#[0-9a-fA-F]{3,8}|[\d.]+(?:px|r?em)|(?:rgb|hsl)a?\(.*?|\$value)"')
_MEMORY_DATABASE = re.compile(r"(?i)[\w-]*memor[\w-]*\.(?:db|sqlite3?)").fullmatch
_HERMES_DATABASE = re.compile(
    r"state|kanban|projects|response_store|verification_evidence|runs_idempotency|lost_and_found"
    r"|metrics|.*queue"
).match
_NAMES_A_PROVIDER = re.compile(rb"""(?s)\bmemory["']?:(?:(?!\n\w).)*?provider["']?:[ \t]*["']?\w""")
_LOCAL = {
    "skills": re.compile(r"\.(?:usage\.json.*|curator_.*|bundled_manifest.*|hub|locks)").fullmatch,
    "memories": re.compile(r".*\.(?:lock|tmp|bak\.\d+)").fullmatch,
    "plugins": re.compile(rf"{PLUGIN_ID}|hermes_suite|\..*").fullmatch,
}


def is_withheld(name: str) -> bool:
    """Whether the name alone suggests a credential or a database."""
    tests = (is_credential_name, _ALSO_A_CREDENTIAL, _KEY_FILE, _TOKENS_FILE, is_database)
    return any(test(name) for test in tests)


def is_credential(path: str, content: bytes) -> bool:
    """A `.key` can also be a slide deck, and a `tokens.json` a design's colours."""
    name = path.rpartition("/")[2]
    if is_credential_name(name) or _ALSO_A_CREDENTIAL(name):
        return True
    if len(content) > _LARGEST_CREDENTIAL:
        return False
    if _KEY_FILE(name):
        return b"PRIVATE KEY-" in content or not _NO_KEY.match(content)
    if _TOKENS_FILE(name):
        from ...core.redaction import redact

        text = content.decode(errors="replace")
        return redact(text) != text or not _DESIGN_VALUE.search(content)
    is_prose = name.endswith(".md")
    return not is_prose and b"PRIVATE KEY-" in content and bool(_PRIVATE_KEY.search(content))


def memory_provider(profile: Profile) -> str:
    """The name of the memory plugin in use, if any."""
    # Parsing the file takes longer than most commands.
    if not (profile.config.is_file() and _NAMES_A_PROVIDER.search(profile.config.read_bytes())):
        return ""
    name = str(settings.section(profile.config, "memory").get("provider") or "")
    return name if re.fullmatch(r"\w[\w-]*", name) and name not in (*KINDS, PLUGIN_ID) else ""


def provider_folders(provider: str) -> tuple[str, ...]:
    """Where a memory plugin keeps its data. Only the databases there belong to the brain."""
    return (provider, f"{PASSAGES[0]}/{provider}") if provider else ()


def is_memory_plugin_data(path: str) -> bool:
    """Of a path in a checkpoint."""
    return not f"{path}/".startswith(_PART_PREFIXES) and path not in PASSAGES


def includes(folder: str, name: str, provider: str = "") -> bool:
    """Whether an entry of an included folder belongs to the brain. The home is the folder ""."""
    if not folder or folder in PASSAGES:
        if not folder and is_database(name):
            return bool(_MEMORY_DATABASE(name) or (provider and not _HERMES_DATABASE(name)))
        path = f"{folder}/{name}".lstrip("/")
        return path in (*KINDS.values(), *PASSAGES, *provider_folders(provider))
    if folder == "cron":
        return name == "jobs.json"
    local = _LOCAL.get(folder)
    return not _NOWHERE(name) and not (local and local(name))


def links_in(home: Path) -> list[str]:
    return [part for part in PARTS if os.path.islink(f"{home}/{part}")]  # noqa: PTH114


def linked_parts(home: Path) -> dict[str, str]:
    """Where each such link leads, unless that is nowhere or no place for a part of the brain."""
    targets = {part: os.path.realpath(home / part) for part in links_in(home)}
    return {part: to for part, to in targets.items() if may_be_followed(home, Path(to))}


def may_be_followed(home: Path, target: Path) -> bool:
    """Not to a credential, to the vault that would store it, or above Hermes's or a user's home."""
    state, user = (os.path.realpath(p) for p in (Profile(home).states, os.path.expanduser("~")))  # noqa: PTH111
    return (
        os.path.exists(target)  # noqa: PTH110
        and not any(Path(place).is_relative_to(target) for place in (home.resolve(), state, user))
        and not target.is_relative_to(state)
        and not any(map(is_withheld, target.parts))
    )


def memory_entries(content: bytes) -> list[str]:
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="surrogateescape"))
    return [entry.strip() for entry in text.split(_ENTRY_SEPARATOR) if entry.strip()]


def memory_file(entries: Iterable[str]) -> bytes:
    """In the exact form that Hermes writes, since 0.19 refuses to edit any other."""
    return _ENTRY_SEPARATOR.join(entries).encode(errors="surrogateescape")


def skill_of(path: str) -> str | None:
    """The name of the skill whose SKILL.md this is, unless it is archived."""
    is_skill = path.endswith("/SKILL.md") and path.startswith("skills/") and path.count("/") > 1
    return path.split("/")[-2] if is_skill and "/.archive/" not in path else None


def record_of(path: str) -> str | None:
    """Such as "kata deploy", if this is one of the features' records."""
    inside = path.removeprefix(f"{RECORDS}/")
    return inside.removesuffix(records.SUFFIX).replace("/", " ") if inside != path else None


def bundled_skills(home: Path) -> set[str]:
    """The checksum of each skill as Hermes shipped it."""
    manifest = home / "skills" / ".bundled_manifest"
    lines = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
    return {line.rpartition(":")[2].strip() for line in lines}


def is_default_soul(content: bytes) -> bool:
    return (
        hashlib.sha256(content.strip().replace(b"\r\n", b"\n")).hexdigest()[:16] in _DEFAULT_SOULS
    )


@contextmanager
def locks_on(home: Path, paths: Iterable[str], links: Collection[str] = ()) -> Iterator[None]:
    """The locks that Hermes takes before it changes these files, in the home or behind `links`."""
    files, skills = set(), set()
    for path in paths:
        if path in MEMORY_LIMITS or path == JOBS:
            files.add(home / ("cron/.jobs.lock" if path == JOBS else f"{path}.lock"))
        elif path.startswith("skills/"):
            skills.update(path.split("/")[1:-1][:3])
    digests = map(text_digest, skills)
    of_skills = [home / "skills" / ".locks" / f"{digest}.lock" for digest in digests]
    if (home / "skills" / ".locks").is_dir():  # Hermes 0.19 has none
        files.update(sorted(of_skills, key=Path.exists, reverse=True)[:_MOST_SKILL_LOCKS])
    places = [(home / place).resolve() for place in ("", *links)]
    with ExitStack() as held:
        for file in sorted(files):
            in_home = file.parent.is_dir() and any(map(file.resolve().is_relative_to, places))
            if in_home and not held.enter_context(locked(file, _LOCK_SECONDS)):
                raise SuiteError(f"Hermes is holding {file}. Try again when it has finished.")
        yield
