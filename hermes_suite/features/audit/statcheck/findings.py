"""What one check says about one place in the paper."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Span = tuple[int, int]


class Finding(NamedTuple):
    span: Span
    test: str
    holds: bool | None
    """None if it was read but cannot be judged. `computed` then says why."""
    computed: str
    changes_conclusion: bool = False
    last_digit: bool = False
    """It is off by about one in its last printed digit."""
    repaired: str = ""
    """What had to be guessed from damaged text."""
    judges_p: bool = False
    details: Mapping[str, Any] = {}

    def excused(self, reason: str) -> "Finding":
        """A mismatch that has an innocent explanation is no accusation."""
        if self.holds is False:
            return self._replace(holds=None, computed=reason, changes_conclusion=False)
        return self
