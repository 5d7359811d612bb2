"""Small pieces of wording that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def listed(items: Iterable[str], limit: int = 12) -> str:
    every = list(items)
    more = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + more


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence with a space before it, or nothing."""
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(typed.lower(), by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""
