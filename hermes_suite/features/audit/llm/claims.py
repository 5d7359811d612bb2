"""The model reads the whole paper, a part at a time. Only what it can quote is kept."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from ....core.text import printable, truncate
from ..papers.quotes import Quotes, readable
from .asker import Asker
from .replies import objects_in

Part = list[dict[str, Any]]

_PART = 40_000
_OVERLAP = 1000
_MOST_IN_A_PART = 20
_AROUND_A_QUOTE = " \n\"“”'‘’«».,;…"


class _Proposed(BaseModel):
    quote: str
    statement: str
    testable: bool
    page: int | None = None
    kind: str | None = None
    compute: str | None = None
    every_case: bool = False
    importance: int = 3
    reason: str | None = None


def pieces_of(pages: Sequence[str], size: int) -> Iterator[dict[str, Any]]:
    """Pages, with each one that is longer than `size` cut up. A text file is one long page."""
    for number, page in enumerate(pages, 1):
        text = readable(page)
        for start in range(0, max(len(text) - _OVERLAP, 1), size - _OVERLAP):
            yield {"page": number, "text": text[start : start + size]}


def parts_of(pages: Sequence[str]) -> list[Part]:
    parts: list[Part] = [[]]
    for piece in pieces_of(pages, _PART):
        if sum(len(each["text"]) for each in [*parts[-1], piece]) > _PART:
            parts.append([])
        parts[-1].append(piece)
    return parts


def read_part(asker: Asker, title: str, part: Part, quotes: Quotes) -> dict[str, Any]:
    kept, dropped = [], []
    for item in asker.parsed("claims", {"title": title, "pages": part}, _items)[:_MOST_IN_A_PART]:
        if not (claim := _proposed(item)):
            dropped.append({"quote": _line(str(item), 300), "reason": "It is not a whole claim."})
            continue
        for quote in claim.quote, claim.quote.strip(_AROUND_A_QUOTE):
            if page := quotes.page_of(quote, claim.page or part[0]["page"]):
                kept.append(_kept(claim, quote, page))
                break
        else:
            dropped.append({"quote": _line(claim.quote, 300), "reason": "It is not in the paper."})
    return {"claims": kept, "dropped": dropped}


def rank_claims(parts: Sequence[Mapping[str, Any]], limit: int) -> dict[str, Any]:
    """All the parts' claims, most important first, and which of them to test."""
    found = (claim for part in parts for claim in part["claims"])
    ranked = sorted(found, key=lambda claim: (bool(claim["untestable"]), -claim["importance"]))
    distinct: dict[tuple[str, str], dict[str, Any]] = {}
    for claim in ranked:
        rest = {key: value for key, value in claim.items() if key != "importance"}
        distinct.setdefault((claim["quote"], claim["statement"]), rest)
    claims = [claim | {"id": f"c{n}"} for n, claim in enumerate(distinct.values(), 1)]
    return {"claims": claims, "chosen": [c["id"] for c in claims if not c["untestable"]][:limit]}


def _items(answer: str) -> list[Any]:
    """The last list of claims. Of a bare or cut-off list, its whole items."""
    found = list(objects_in(answer))
    if lists := [each["claims"] for each in found if isinstance(each.get("claims"), list)]:
        return list(lists[-1])
    items = [each for each in found if "quote" in each]
    if not (items or re.search(r"(?m)^\[\s*\]$", answer)):
        raise ValueError('it is not JSON of the form {"claims": [...]}')
    return items


def _proposed(item: Any) -> _Proposed | None:
    """A detail in another form, such as the page "3-4", does not cost the claim."""
    try:
        return _Proposed.model_validate(item)
    except ValidationError as error:
        wrong = {name for fault in error.errors() for name in fault["loc"][:1]}
    if isinstance(item, dict) and wrong & item.keys():
        return _proposed({name: value for name, value in item.items() if name not in wrong})
    return None


def _kept(claim: _Proposed, quote: str, page: int) -> dict[str, Any]:
    needs_data = (claim.compute or "").strip().lower() == "data"
    reason = "It is about data that we do not have." if needs_data else ""
    if not claim.testable:
        reason = claim.reason or reason or "The model found no simulation that would test it."
    return {
        "quote": " ".join(printable(quote).split()),
        "page": page,
        "statement": _line(claim.statement, 600),
        "kind": _line(claim.kind or "", 20),
        "compute": _line(claim.compute or "", 20),
        "importance": claim.importance,
        "untestable": _line(reason, 400),
        "every_case": claim.every_case,
    }


def _line(text: str, limit: int) -> str:
    return truncate(printable(text), limit)
