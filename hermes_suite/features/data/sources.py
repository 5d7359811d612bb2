"""From a path as someone typed it to the files that it means, and a table name for them."""

import glob
import os
import re
import unicodedata
from collections.abc import Container
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from ...core.command import Call
from ...core.errors import SuiteError
from ...core.paths import typed_path
from ...core.text import did_you_mean
from ...host.tools.workspace import ensure_readable
from .formats import ReadOptions, Source, format_of, uncompressed

_MOST_FILES = 2000
_MOST_ENTRIES = 100_000
_KINDS = "CSV, TSV, xlsx, xls, ods, Parquet, JSON, JSON Lines and SQLite, also compressed"
_RESERVED = {"order", "group", "table", "select", "from", "all", "default", "case", "check", "in"}
_RESERVED |= {"limit", "end", "to", "on", "pivot", "show", "summarize", "describe", "union", "with"}


def absolute(call: Call, typed: str) -> Path:
    """A path that is copied from a file manager comes in quotes."""
    path = typed_path(call.cwd, typed)
    if (quoted := re.fullmatch(r"""\s*(["'])(.+)\1\s*""", typed)) and not os.path.lexists(path):
        path = typed_path(call.cwd, quoted[2])
    return Path(os.path.normpath(path))


def locate(call: Call, path: Path, options: ReadOptions) -> Source:
    """Each file is checked against Hermes's rules on every use, since links can change."""
    ensure_readable(call, path)
    combined = not path.is_file()
    files = _matches(path) if combined else [path]
    if not combined and not format_of(path):
        raise SuiteError(
            f"{path.name} does not end like a table's name. These can be read: {_KINDS}. "
            "Export or rename it as one of them."
        )
    for file in files if combined else ():
        ensure_readable(call, file)
    return Source(path=str(path), files=list(map(str, files)), combined=combined, options=options)


def _matches(path: Path) -> list[Path]:
    folder = next(filter(Path.is_dir, (path, *path.parents)), path.parent)  # or no such drive
    pattern = "*" if folder == path else str(path.relative_to(folder))
    if not glob.has_magic(pattern):
        nearby = []
        with suppress(OSError):
            nearby = [p.name for p in islice(path.parent.iterdir(), 5000) if format_of(p)]
        hint = did_you_mean(path.name, nearby) or " Check the path."
        raise SuiteError(f"There is no file {path}.{hint}")
    found = list(islice(glob.iglob(pattern, root_dir=folder, recursive=True), _MOST_ENTRIES + 1))  # noqa: PTH207
    files = [folder / name for name in sorted(found) if format_of(Path(name))]
    files = [file for file in files if file.is_file() and not file.name.startswith("~$")]
    files = [file for file in files if file.suffix.lower() != ".txt"] or files  # a README
    if len(found) > _MOST_ENTRIES or len(files) > _MOST_FILES:
        raise SuiteError(f"{path} matches over {_MOST_FILES:,} files. Narrow the pattern.")
    if not files:
        raise SuiteError(f"{path} matches no table. These can be read: {_KINDS}.")
    if len({format_of(file) for file in files}) > 1:
        raise SuiteError(f"{path} mixes kinds of file. Narrow it, as in *{files[0].suffix}.")
    return files


def name_for(path: Path) -> str:
    stem = uncompressed(path).stem
    return slug(re.sub(r"\[.*?\]|[*?]", "", stem).strip("_-. ") or path.parent.name)


def slug(text: str) -> str:
    """A name that needs no quotes in SQL."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", text).lower()).strip("_")[:60] or "data"
    return f"t_{name}" if name[0].isdigit() or name in _RESERVED else name


def free(name: str, taken: Container[str]) -> str:
    return next(n for n in (f"{name}_{i}" if i > 1 else name for i in count(1)) if n not in taken)
