"""A plan's changed files by box, kept up to date at a cost that does not grow with their number."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..plan import Plan
from .index import Change

OUTSIDE, EVERYTHING = "", "*"


class Tally:
    """Files that are as they were when the plan was drawn need no part in a fingerprint."""

    def __init__(self, plan: Plan, changes: Iterable[Change]) -> None:
        self._key, self._globs = (plan.number, plan.patterns), plan.globs
        self.changes: defaultdict[str, dict[str, Change]] = defaultdict(dict)
        """By box, `OUTSIDE` and `EVERYTHING`."""
        self.sums = Counter[str]()
        """The same: a sum of hashes, which stands for the content."""
        for change in changes:
            self.apply(change)

    def fits(self, plan: Plan) -> bool:
        return (plan.number, plan.patterns) == self._key

    def apply(self, change: Change) -> None:
        path = change.path
        difference = _weight(change) - _weight(self.changes[EVERYTHING].get(path))
        for name in (EVERYTHING, *self._globs.with_tests.owners(path)):
            self.sums[name] += difference
        for name in (EVERYTHING, *(self._globs.owners(path) or (OUTSIDE,))):
            if change.digest == change.before:
                self.changes[name].pop(path, None)
            else:
                self.changes[name][path] = change


def _weight(change: Change | None) -> int:
    if not change or change.digest == change.before:
        return 0
    return int.from_bytes(hashlib.sha256(ascii((change.path, change.digest)).encode()).digest())
