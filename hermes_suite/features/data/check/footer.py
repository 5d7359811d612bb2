"""The lines that follow an answer."""

from collections.abc import Sequence

from ....core.text import join_items, pluralize
from .verdicts import Verdict

_MOST_NAMED = 25


def footer(verdicts: Sequence[Verdict]) -> str | None:
    if not verdicts:
        return None
    traced = [verdict for verdict in verdicts if verdict.receipt]
    flagged = dict.fromkeys(f"- {v.text}: {v.reason}" for v in verdicts if not v.receipt)
    receipts = join_items(sorted({v.receipt for v in traced}, key=lambda r: (r[0], int(r[1:]))), 8)
    line = f"Number check: {len(traced):,} of {pluralize(len(verdicts), 'number')} traced"
    line += f" ({receipts})." if traced else "."
    owned = {v.owner: v.text for v in traced if v.owner}
    if owned:
        whose = [f"{text} is the figure for {owner}" for owner, text in owned.items()]
        line += f" {join_items(whose, 4)}."
    if not flagged:
        return line
    more = len(flagged) - _MOST_NAMED
    rest = [f"- and {more:,} more"] if more > 0 else []
    return "\n".join([f"{line} Not traced:", *list(flagged)[:_MOST_NAMED], *rest])
