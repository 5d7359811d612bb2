"""The report as a file."""

import hashlib
from contextlib import suppress
from pathlib import Path

from ....charts.chart import REQUIRES
from ....core.command import Call, Result
from ....core.dependencies import require
from ....core.errors import SuiteError, UsageError
from ....core.files import write_atomically
from ....core.paths import typed_path
from ....core.profile import Profile
from ....host.tools import attachments
from .. import store

_LAST_SAVED = "last picture saved"


def save(call: Call, figures: Result, out: str, yes: bool) -> Result:
    """Asks before it writes over anything but the report that it saved last."""
    path = typed_path(call.cwd, out)
    if path.suffix.lower() not in (".png", ".svg"):
        raise UsageError(f"{out} must end in .png or .svg.")
    if not path.parent.is_dir():
        raise SuiteError(f"There is no folder {path.parent}. Make it, or give another path.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file's name.")
    if path.exists() and _digest(path.read_bytes()) != store.mark(call.profile, _LAST_SAVED):
        preview = f"{path} exists, and would be replaced."
        call.confirm(preview, yes)
    require(REQUIRES)
    from ....charts import render

    chart, as_png = figures["chart"], path.suffix.lower() == ".png"
    content = render.png(chart) if as_png else render.svg(chart).encode()
    write_atomically(path, content)
    store.set_mark(call.profile, _LAST_SAVED, _digest(content))
    return figures | {"path": str(path), "note": render.lacking_fonts(chart) * as_png}


def for_chat(profile: Profile, figures: Result) -> Path | None:
    """None without the library that draws, or without room: a chat then gets the words alone."""
    try:
        require(REQUIRES)
    except SuiteError:
        return None
    from ....charts import render

    with suppress(OSError):
        path = attachments.folder(profile) / f"focus-{figures['week'] or 'sample'}.png"
        write_atomically(path, render.png(figures["chart"]))
        return path
    return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
