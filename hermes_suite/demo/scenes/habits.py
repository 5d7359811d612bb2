"""A rule is noticed, stops a command, and is forgotten."""

from ..hermes import Hermes
from ..script import Scene, call, turn


def _turn_on(hermes: Hermes) -> None:
    hermes.suite("on", "habits")


SCENE = Scene(
    "habits: a rule that you state stops the command that breaks it",
    {},
    [
        turn("Never force push.", "Understood."),
        {"slash": '/suite habits add "Never force push."'},
        turn(
            "Ship it.",
            call("terminal", command="git push origin +main"),
            "The remote has moved on, and your rule forbids overwriting it.",
        ),
        {"slash": "/suite habits forget force --yes"},
    ],
    _turn_on,
)
