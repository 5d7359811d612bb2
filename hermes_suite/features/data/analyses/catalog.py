"""The analyses, by the names that receipts keep in order to run them again."""

from collections.abc import Callable

from . import column, drivers, groups, links, merging, metric, profile, steps, versions
from .findings import Outcome

ANALYSES: dict[str, Callable[..., Outcome]] = {
    "profile": profile.profile,
    "column": column.describe,
    "links": links.links,
    "drivers": drivers.drivers,
    "compare": groups.compare,
    "diff": versions.diff,
    "merge": merging.effect,
    "explain": steps.explain,
    "metric": metric.trial,
}
