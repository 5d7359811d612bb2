"""A drift, one nudge, and a parked side quest."""

import time

from ..hermes import Hermes
from ..model import Json
from ..script import Scene, call, turn


def _turn_on(hermes: Hermes) -> None:
    hermes.suite("on", "focus")


def _slowly(request: Json) -> str:
    """No answer waits for a nudge, and a scripted one could come before the message is sorted."""
    time.sleep(0.5)
    return "From about 400 euros."


SCENE = Scene(
    "focus: two detours in a row earn one nudge, and the tangent waits in the queue",
    {},
    [
        {"slash": "/suite focus goals Ship the billing page 70%, Hire an engineer 30%"},
        turn("Why does the billing page show no invoices?", "Its query filters on the wrong id."),
        turn("Off topic: which espresso machine is best?", "One with a steady temperature."),
        {"user": "How much does one of those cost?", "steps": [_slowly]},
        turn(
            "Park it.",
            call("focus", action="park", text="Choose an espresso machine"),
            "Parked for Friday.",
        ),
        {"slash": "/suite focus report"},
    ],
    _turn_on,
)
