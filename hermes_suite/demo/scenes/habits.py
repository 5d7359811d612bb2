"""A correction becomes a habit, and is forgotten."""

from ..hermes import Hermes
from ..script import Scene, turn


def _turn_on(hermes: Hermes) -> None:
    hermes.suite("on", "habits")


SCENE = Scene(
    "habits: two corrections become a proposal, which you can forget",
    {},
    [
        turn("What is the weather in Oslo?", "It is 41 degrees Fahrenheit."),
        turn("Celsius, not Fahrenheit.", "It is 5 degrees Celsius."),
        turn("And in Rome?", "It is 59 degrees Fahrenheit."),
        turn("Use Celsius instead of Fahrenheit!", "It is 15 degrees Celsius."),
        {"slash": "/suite habits list"},
        {"slash": "/suite habits forget celsius --yes"},
    ],
    _turn_on,
)
