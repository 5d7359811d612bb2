"""The one form in which every back end is asked, and answers."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

Kind = Literal["choice", "yes_no", "score"]
Occasion = Literal["asked", "shadow", "live"]
"""By a command or the tool; or by a use in that mode, of the suite's own accord."""


class Judgment(NamedTuple):
    value: str | bool | float | None = None
    """An option's name, yes or no, or a level counted from 0. None is an abstention."""
    why: str = ""
    """Goes into the log, so it never quotes the text."""
    probability: float | None = None
    """Of yes, or of the chosen option."""
    runners_up: tuple[str, ...] = ()
    source: str = "local"


class Question(NamedTuple):
    kind: Kind
    asks: str
    about: Mapping[str, str]
    """The texts to judge, by the names that `asks` calls them."""
    locally: Callable[[], Judgment] | None
    """The local back end's answer. None if nothing may stand in for the remote one."""
    options: Mapping[str, str] = {}
    """With descriptions: the choices, the levels from the lowest, or true and false."""


class Judgments(NamedTuple):
    verdicts: dict[str, Judgment]
    unjudged: dict[str, str]
    """Why the chosen back end left each of these. They have the fallback's verdict."""
