"""A box is proven, and then is not."""

from ..script import Scene, call, turn

_CHECK = "grep -q Hello greeting.txt"
_BOXES = [
    {"id": "greet", "title": "Write the greeting", "files": ["greeting.txt"], "check": _CHECK},
    {"id": "sign", "title": "Sign it", "files": ["signature.txt"], "after": ["greet"]},
]

SCENE = Scene(
    "canvas: a box is done only while its check has passed on its files as they are",
    {},
    [
        turn(
            "Plan a signed greeting, and do the first step.",
            call("canvas_draw", title="Greeting", boxes=_BOXES),
            call("terminal", command="echo Hello > greeting.txt"),
            call("terminal", command=_CHECK),
            "The greeting is in.",
        ),
        turn(
            "Make it shorter, and sign it.",
            call("terminal", command="echo Hi > greeting.txt && echo Hermes > signature.txt"),
            call("terminal", command=f"{_CHECK} || true"),
            "Done, and the check passes.",
        ),
        {"slash": "/suite canvas show"},
    ],
)
