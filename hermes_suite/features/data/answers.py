"""What follows an answer, and the record of it for the Data view and reports."""

from collections.abc import Sequence

from ...core.events import AnswerReady
from ...core.text import truncate
from . import tutor
from .check import footer
from .check.verdicts import Verdict
from .store import Receipt, Store
from .wording import warnings

_MOST_WARNINGS, _LONGEST_KEPT = 4, 20_000


def conclude(
    event: AnswerReady, found: Sequence[Verdict], receipts: Sequence[Receipt]
) -> str | None:
    if not (check := footer.footer(found)):
        return None
    names = dict.fromkeys(verdict.receipt for verdict in found if verdict.receipt)
    cited = [receipt for receipt in receipts if receipt.id in names]
    caveats = {w["text"]: w | {"receipt": r.id} for r in cited for w in warnings(r.result)}
    lines = [f"Watch out ({w['receipt']}): {truncate(w['text'], 400)}" for w in caveats.values()][
        :_MOST_WARNINGS
    ]
    flagged = not all(verdict.receipt for verdict in found)
    lines += [
        "Verdict: needs revision." if flagged else "Verdict: share with these caveats."
    ] * bool(lines)
    text = "\n".join([check, *lines])
    this_turn = [receipt.id for receipt in receipts if receipt.at >= event.turn.started]
    record = {
        "question": "".join(event.turn.questions[-1:])[:_LONGEST_KEPT],
        "text": event.answer[:_LONGEST_KEPT],
        "numbers": [verdict.to_json() for verdict in found if verdict.end <= _LONGEST_KEPT],
        "receipts": list(dict.fromkeys([*names, *reversed(this_turn)])),
        "warnings": list(caveats.values()),
        "verdict": "revise" if flagged else "caveats" if caveats else "ready",
        "footer": text,
    }
    Store(event.call.profile).add_answer(event.call.conversation, record)
    return "\n\n".join([text, *tutor.cards(event, found, receipts)])
