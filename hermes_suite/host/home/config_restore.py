"""A stored config.yaml, with the secrets of the live one put back where they belong."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...core.errors import SuiteError
from ...core.redaction import MARK, redact
from ...core.settings import PLUGIN_ID, edited
from ...core.yaml_text import from_yaml
from .config_mask import COMMENT, KeyPath, Scalar, parsed, without_secrets

_ADDRESSES = ("provider", "base_url", "url", "endpoint", "host")


class Restored(NamedTuple):
    content: bytes
    missing: list[str]
    """Secrets that no source has, which are left empty."""
    displaces: bool
    """Whether the live file holds something that neither the result nor a checkpoint does."""


class _Place(NamedTuple):
    """Where a secret belongs: list items move, and a key must not reach another service."""

    names: tuple[object, ...]
    addresses: frozenset[tuple[str, str]] = frozenset()


class _File:
    def __init__(self, content: bytes) -> None:
        self.text, self.scalars = parsed(content)
        self.broken = self.text.encode() != content
        self.secrets = [s for s in self.scalars if s.secret and s.value not in (MARK, "")]
        self.places = dict(_places(_loaded(without_secrets(content).decode()), (), _Place(())))

    def place(self, path: KeyPath) -> _Place:
        return self.places.get(path, _Place(path))

    def secret_for(self, wanted: _Place) -> str | None:
        # Not only those taken for secrets now, since an earlier release hid more.
        for scalar in (s for s in self.scalars if s.value not in (MARK, "")):
            names, addresses = place = self.place(scalar.path)
            # A broken file may have lost the line that held an address.
            if place == wanted or (
                self.broken and names == wanted.names and addresses < wanted.addresses
            ):
                return _spelling(self.text, scalar)
        return None


def restored(stored: bytes, live: bytes, earlier: Sequence[bytes]) -> Restored:
    """`stored` with the live secrets, or else `earlier` ones, and the suite as it is now."""
    goal, now = _File(stored), _File(live)
    sources, text, missing = [now, *map(_File, earlier)], goal.text, list[str]()
    marked = {s.start: s for s in reversed(goal.scalars) if s.value == MARK}  # an alias counts once
    for _, scalar in sorted(marked.items(), reverse=True):
        found = (source.secret_for(goal.place(scalar.path)) for source in sources)
        if not (secret := next(filter(None, found), None)):
            missing.insert(0, ".".join(map(str, scalar.path)))
        text = text[: scalar.start] + (secret or '""') + text[scalar.end :]
    text = _with_comments(text, sources)
    current, paths = _loaded(now.text), {place: path for path, place in goal.places.items()}

    def keep_live(document: Any) -> None:
        for scalar in now.secrets:
            path = paths.get(now.place(scalar.path[:-1]))
            parent = None if path is None else _at(document, path)
            if isinstance(parent, dict) and parent.get(scalar.path[-1]) in (None, ""):
                parent[scalar.path[-1]] = scalar.value
        if current:
            _keep_suite(document, current)

    document = _loaded(text)
    keep_live(document)
    if document != _loaded(text):
        try:
            text = edited(text, keep_live)
        except Exception as error:  # as in `_loaded`
            raise SuiteError(
                "That config.yaml was not valid YAML. Choose another checkpoint."
            ) from error
    return Restored(text.encode(), missing, _loses(now, text.encode()))


def as_it_was(stored: bytes, live: bytes, earlier: Sequence[bytes]) -> Restored | None:
    """The very file that a restore displaced, unless it lacks something that is set now."""
    same = (old for old in earlier if without_secrets(old) == stored)
    return next((Restored(old, [], False) for old in same if not _loses(_File(live), old)), None)


def _loses(live: _File, new: bytes) -> bool:
    kept = {scalar.value for scalar in parsed(new)[1]}
    comments = (c for c in COMMENT.findall(live.text) if redact(c) != c)
    return (
        live.broken
        or any(scalar.value not in kept for scalar in live.secrets)
        or any(comment.strip().encode() not in new for comment in comments)
    )


def _places(node: Any, path: KeyPath, place: _Place) -> Iterator[tuple[KeyPath, _Place]]:
    place = place._replace(addresses=place.addresses | _addresses(node)) if path else place
    yield path, place
    steps: list[tuple[str | int, object, Any]] = []
    if isinstance(node, dict):
        steps = [(str(key), str(key), value) for key, value in node.items()]
    elif isinstance(node, list):
        seen = Counter[object]()
        for index, (previous, item) in enumerate(zip(["", *node], node, strict=False)):
            flag = previous if str(previous).startswith("-") else ""
            name = str(item.get("name") if isinstance(item, dict) else flag)
            seen[name, _addresses(item)] += 1
            steps.append((index, (name, seen[name, _addresses(item)]), item))
    for key, step, value in steps:
        yield from _places(value, (*path, key), place._replace(names=(*place.names, step)))


def _addresses(node: Any) -> frozenset[tuple[str, str]]:
    keys = _ADDRESSES if isinstance(node, dict) else ()
    return frozenset((key, str(node[key]).rstrip("/")) for key in keys if node.get(key))


def _with_comments(text: str, sources: Sequence[_File]) -> str:
    """A comment that lost a secret gets it back, from a file that still has that comment."""
    whole: dict[str, list[str]] = {}
    for comment in (c.rstrip() for source in sources for c in COMMENT.findall(source.text)):
        whole.setdefault(redact(comment), []).append(comment)

    def original(found: re.Match[str]) -> str:
        comment = found[0].rstrip()
        waiting = whole.get(comment)
        return found[0].replace(comment, waiting.pop(0)) if waiting else found[0]

    return COMMENT.sub(original, text)


def _keep_suite(document: dict[str, Any], live: dict[str, Any]) -> None:
    """A restore must not turn the suite off, or loosen its settings."""
    for key in ("enabled", "disabled"):
        found = (_at(config, ("plugins", key)) for config in (document, live))
        names, now = (value if isinstance(value, list) else [] for value in found)
        if PLUGIN_ID in now and PLUGIN_ID not in names:
            _section(document, "plugins")[key] = [*names, PLUGIN_ID]
        elif PLUGIN_ID in names and PLUGIN_ID not in now:
            names.remove(PLUGIN_ID)
    path = ("plugins", "entries", PLUGIN_ID)
    if (entry := _at(live, path)) != _at(document, path):
        entries = _section(_section(document, "plugins"), "entries")
        entries.pop(PLUGIN_ID, None)
        entries.update({PLUGIN_ID: entry} if entry else {})


def _section(parent: dict[str, Any], key: str) -> Any:
    if not isinstance(parent.get(key), dict):
        parent[key] = {}
    return parent[key]


def _at(document: Any, path: KeyPath) -> Any:
    try:
        for key in path:
            document = document[key]
    except (LookupError, TypeError):
        return None
    return document


def _loaded(text: str) -> dict[str, Any]:
    try:
        document = from_yaml(text, quick=False)
    except Exception:  # the library lets many kinds out, as for `!!bool maybe`
        return {}
    return document if isinstance(document, dict) else {}


def _spelling(text: str, scalar: Scalar) -> str:
    """As the user wrote it, if that is valid anywhere in a file."""
    written = text[scalar.start : scalar.end]
    portable = re.fullmatch(r"\"[^\n]*\"|'[^\n]*'|[^\n,\[\]{}]*", written)
    return written if portable else json.dumps(scalar.value)
