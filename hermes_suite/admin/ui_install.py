"""Putting the dashboard tab and the Desktop pane where Hermes finds them."""

from ..core.command import Call, Result, View, command
from ..core.errors import SuiteError
from ..host.home import installation


def _show(result: Result) -> View:
    yield f"The dashboard tab and the Desktop pane are in {result['path']}."
    if result["changed"]:
        yield "Restart the dashboard or Desktop to load them."
    yield "In Desktop, turn Suite on under Capabilities, Plugins."


@command(show=_show, example="ui")
def ui(call: Call) -> Result:
    """Put the dashboard tab and the Desktop pane in place after a pip install."""
    changed = installation.place_ui(call.profile)
    return {"path": str(installation.folder(call.profile)), "changed": changed}


def check(call: Call) -> str:
    """Going without is a choice. Old files with a new package are a fault."""
    if not installation.ui_to_place(call.profile):
        return "in place"
    if installation.has_ui(call.profile):
        raise SuiteError("Its files are from another version. Run:\n  hermes suite ui")
    return "not in place; to add it: hermes suite ui"
