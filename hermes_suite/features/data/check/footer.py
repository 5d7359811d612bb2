"""The lines that follow an answer."""

from collections.abc import Sequence

from ....core.words import counted, listed
from .verdicts import Verdict

_MOST_NAMED = 25


def footer(verdicts: Sequence[Verdict]) -> str | None:
    if not verdicts:
        return None
    traced = [verdict for verdict in verdicts if verdict.receipt]
    flagged = dict.fromkeys(f"- {v.text}: {v.reason}" for v in verdicts if not v.receipt)
    receipts = listed(sorted({v.receipt for v in traced}, key=lambda r: (r[0], int(r[1:]))), 8)
    line = f"Number check: {len(traced):,} of {counted(len(verdicts), 'number')} traced"
    line += f" ({receipts})." if traced else "."
    owned = {v.owner: v.text for v in traced if v.owner}
    if owned:
        whose = [f"{text} is the figure for {owner}" for owner, text in owned.items()]
        line += f" {listed(whose, 4)}."
    if not flagged:
        return line
    more = len(flagged) - _MOST_NAMED
    rest = [f"- and {more:,} more"] if more > 0 else []
    return "\n".join([f"{line} Not traced:", *list(flagged)[:_MOST_NAMED], *rest])
