"""The profile's skills with their vectors. A file is read and embedded once for each change."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ....core.profile import Profile
from ....core.text import printable
from ....host.home import skills
from ....similarity.embeddings import REVISION, WIDTH, Embedder
from .. import store
from ..local import topics

if TYPE_CHECKING:
    from ....similarity.embeddings import Vectors


class Shelf(NamedTuple):
    descriptions: dict[str, str]
    vectors: "Vectors | None"
    """A row for each skill, in the same order."""


def shelf_of(profile: Profile, model: Embedder | None) -> Shelf:
    files = tuple(skills.skill_files(profile).items())
    return _shelf(profile, files, skills.disabled(profile), model)


def summary(name: str, description: str) -> str:
    return f"{re.sub('[-_]', ' ', name)}: {description}"


@lru_cache(maxsize=8)
def _shelf(
    profile: Profile,
    files: tuple[tuple[str, str], ...],
    disabled: frozenset[str],
    model: Embedder | None,
) -> Shelf:
    descriptions, vectors = {}, []
    for name, description, vector in _rows(profile, dict(files), model):
        if name and name not in descriptions and name not in disabled:
            descriptions[name] = description
            vectors.append(vector)
    if not model:
        return Shelf(descriptions, None)
    import numpy as np

    plain = np.frombuffer(b"".join(vectors), np.float32).reshape(-1, WIDTH)
    return Shelf(descriptions, topics.widened(plain, topics.vectors()))


def _rows(
    profile: Profile, files: dict[str, str], model: Embedder | None
) -> list[tuple[str, str, bytes]]:
    stored = [tuple(row) for row in store.DATABASE.select(profile, "SELECT * FROM skills")]
    known, rows = {row[:2]: row for row in stored}, []
    for file, stamp in files.items():
        key = printable(file), f"{stamp} {REVISION if model else ''}"
        rows.append(known.get(key) or (*key, *_described(Path(file), model)))
    if rows != stored:
        with store.DATABASE.transaction(profile) as db:
            db.execute("DELETE FROM skills")
            db.executemany("REPLACE INTO skills VALUES (?, ?, ?, ?, ?)", rows)
    return [row[2:] for row in rows]


def _described(file: Path, model: Embedder | None) -> tuple[str, str, bytes]:
    if not (skill := skills.read(file)):
        return "", "", b""
    name, description = map(printable, skill)
    return name, description, model.vector(summary(name, description)).tobytes() if model else b""
