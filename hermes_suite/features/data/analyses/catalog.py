"""The analyses, by the names that receipts keep in order to run them again."""

from collections.abc import Callable

from ....core.lazy import on_first_use
from .findings import Outcome

_from = on_first_use(__package__)

ANALYSES: dict[str, Callable[..., Outcome]] = {
    "profile": _from("profile.profile"),
    "column": _from("column.describe"),
    "links": _from("links.links"),
    "drivers": _from("drivers.drivers"),
    "compare": _from("groups.compare"),
    "diff": _from("versions.diff"),
    "merge": _from("merging.effect"),
    "explain": _from("steps.explain"),
    "metric": _from("metric.trial"),
}
