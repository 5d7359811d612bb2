"""Where a report goes."""

from pathlib import Path

from ....charts.chart import REQUIRES
from ....core.command import Call, Caller, Result
from ....core.dependencies import require
from ....core.errors import UsageError
from ....core.files import private_folder, write_atomically
from ....core.paths import typed_path
from ..trail.describing import describe
from ..trail.folder import Trail
from ..trail.judging import judge
from ..trail.verifying import intact
from .html import html
from .markdown import markdown
from .outline import outline

_TITLE = "Audit of"


def write(call: Call, trail: Trail, out: str) -> Result:
    path = typed_path(call.cwd, out or f"audit-{trail.id}.html")
    if call.caller is Caller.AGENT:  # from where Hermes can send it to a chat
        path = private_folder(call.profile.home / "cache" / "documents") / path.name
    if path.suffix.lower() not in (".html", ".htm", ".md"):
        raise UsageError("--out must end in .html or .md.")
    intact(trail)
    audit = describe(trail)
    title, blocks = f"{_TITLE} {audit['title']}", list(outline(audit, judge(trail)))
    if path.suffix.lower() == ".md":
        files = {path: markdown(title, blocks)}
    else:
        require(REQUIRES)
        files = {path: html(title, blocks), _beside(path): markdown(title, blocks)}
    path.parent.mkdir(parents=True, exist_ok=True)
    for place, content in files.items():
        write_atomically(place, content, 0o644)
    return {"path": str(path), "paths": list(map(str, files)), "head": audit["head"]}


def _beside(path: Path) -> Path:
    """Nobody named this file, so it replaces only an earlier report."""
    while (beside := path.with_suffix(".md")).exists():
        if beside.read_bytes().startswith(f"# {_TITLE} ".encode()):
            break
        path = path.with_stem(f"{path.stem}-audit")
    return beside
