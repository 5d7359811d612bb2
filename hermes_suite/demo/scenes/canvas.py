"""A box is proven, and then is not."""

from ..script import Scene, call, turn

_CHECK = "grep -q Hello greeting.txt"
_BOXES = [
    {"id": "greet", "title": "Write the greeting", "files": ["greeting.txt"], "check": _CHECK}
]

SCENE = Scene(
    "canvas: a box is done only while its check has passed on its files as they are",
    {},
    [
        turn(
            "Add a greeting.",
            call("canvas_draw", title="Greeting", boxes=_BOXES),
            call("terminal", command="echo Hello > greeting.txt"),
            call("canvas_update", id="greet", state="done"),
            call("terminal", command=_CHECK),
            "The greeting is in.",
        ),
        turn(
            "Make it shorter.",
            call("terminal", command="echo Hi > greeting.txt && echo todo > scratch.txt"),
            call("terminal", command=f"{_CHECK} || true"),
            "Done, and the check passes.",
        ),
        {"slash": "/suite canvas show"},
    ],
)
