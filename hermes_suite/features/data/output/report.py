"""One HTML page: the findings, then each receipt with its chart, then the data."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....charts.page import Html, figure, page, table, tag
from ....core.command import Call, Caller, Result
from ....core.errors import SuiteError
from ....core.text import format_time, join_items, pluralize
from ....evidence.numbers.verdicts import summary
from .. import definitions, number_check, queries
from ..store import Receipt, Store
from ..views import caveats, table_of
from .chart import chart_of

MOST_RECEIPTS = 60
_MOST_ROWS, _LONGEST_FINDINGS = 1000, 20_000


def choose_receipts(call: Call, names: Sequence[str], path: str | None) -> list[Receipt]:
    """Those named, or a file's, or those of this conversation or else the latest."""
    store = Store(call.profile)
    if len(names) > MOST_RECEIPTS:
        raise SuiteError(f"A report holds {MOST_RECEIPTS} receipts. Make two.")
    if not names and path:
        names = store.receipts_of(path)[-MOST_RECEIPTS:]
    elif not names:
        last = [r["conversation"] for r in store.page(1) if call.caller is Caller.OWNER]
        names = [r.id for r in reversed(store.latest(MOST_RECEIPTS, *last or [call.conversation]))]
    if not names:
        raise SuiteError("There are no receipts to report. Run a query first.")
    every = dict.fromkeys(one for name in names for one in store.receipt(name).with_findings)
    return [queries.receipt_named(call, name) for name in every]


def write_report(
    call: Call, receipts: Sequence[Receipt], title: str, findings: str, path: Path
) -> Result:
    """`findings` is anyone's text, so it is checked. Without it, the agent's answers are shown."""
    if len(findings) > _LONGEST_FINDINGS:
        raise SuiteError(f"The findings are over {_LONGEST_FINDINGS:,} characters. Shorten them.")
    files = dict.fromkeys(name for r in receipts for name in r.source_names)
    title, names = (
        title or f"Report on {join_items(files, 3) or 'queries'}",
        {r.id for r in receipts},
    )
    found = number_check.check(findings, receipts) if findings else []
    numbers = list(map(number_check.to_json, found))
    given = {"question": "", "text": findings, "numbers": numbers, "footer": summary(found)}
    answers = [given] if findings else _answers(call, names)
    lead = [part for answer in answers for part in _answer(answer)]
    lead += [
        tag("p", r.result["summary"], " ", _link(r.id, f"({r.id})"))
        for r in receipts
        if _is_a_finding(r) and not answers
    ]
    made = f"{format_time(time.time())}. {pluralize(len(receipts), 'receipt')}."
    body = [tag("p", made, class_="muted"), *([tag("h2", "Findings"), *lead] if lead else [])]
    said: set[str] = set()
    body += [part for receipt in receipts for part in _section(receipt, said)]
    path.write_bytes(page(title, [*body, tag("h2", "About the data"), *_about(call, receipts)]))
    return {"receipts": [receipt.id for receipt in receipts], **number_check.by_verdict(found)}


def _is_a_finding(receipt: Receipt) -> bool:
    return bool(receipt.result.get("summary")) and receipt.result["analysis"]["name"] != "explain"


def _answers(call: Call, names: set[str]) -> list[dict[str, Any]]:
    """Those that rest on these receipts alone, so that no other result leaves with the report."""
    return [
        answer
        for answer in reversed(Store(call.profile).answers())
        if (cited := {n["receipt"] for n in answer["numbers"] if "receipt" in n}) and cited <= names
        if call.caller is Caller.OWNER or answer["conversation"] == call.conversation
    ]


def _answer(answer: Mapping[str, Any]) -> Iterator[Html]:
    parts: list[str] = []
    text, done = answer["text"], 0
    for number in answer["numbers"]:
        verdict, reason = number["verdict"], number["reason"]
        if verdict != "traced":
            tone = "bad" if verdict == "flagged" else "warning"
            mark = tag("mark", number["text"], f" [{verdict}]", class_=tone, title=reason)
        elif receipt := number.get("receipt"):
            mark = _link(receipt, number["text"], class_="good", title=f"{receipt}: {reason}")
        else:
            mark = tag("mark", number["text"], class_="good", title=f"{number['source']}: {reason}")
        parts += [text[done : number["start"]], mark]
        done = number["end"]
    yield from ([tag("h3", answer["question"])] if answer["question"] else [])
    yield tag("p", *parts, text[done:], class_="prose")
    yield tag("p", answer["footer"] or "", class_="muted prose")


def _link(receipt: str, text: str, **attributes: str) -> Html:
    return tag("a", text, href=f"#{receipt}", **attributes)


def _section(receipt: Receipt, said: set[str]) -> Iterator[Html]:
    """The findings of one analysis share their caveats, so `said` spares the repeats."""
    result, chart = receipt.result, None
    with suppress(SuiteError):  # not every result has a chart
        if result.get("plot") or receipt.id.startswith("q"):
            chart = chart_of(receipt)["chart"]
    yield tag(
        "h2",
        f"{receipt.id}: {chart['title'] if chart else result.get('title') or 'Result'}",
        id=receipt.id,
    )
    for line in caveats(queries.visible(result)):
        if "analysis" not in result or line not in said:
            yield tag("p", line, class_="warning" if line.startswith("Watch") else "muted")
        said.add(line)
    yield from [figure(chart)] if chart else []
    columns, rows = table_of(result)
    yield table(columns, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        yield tag("p", f"The first {_MOST_ROWS:,} of {len(rows):,} rows.", class_="muted")
    opened = {"open": ""} if receipt.id.startswith("q") else {}
    yield tag(
        "details",
        tag("summary", f"SQL, run at {format_time(receipt.at)}"),
        tag("pre", receipt.sql),
        **opened,
    )


def _about(call: Call, receipts: Sequence[Receipt]) -> Iterator[Html]:
    tables = {
        (r.tables[name].path, r.tables[name].part): read
        for r in receipts
        for name, read in r.result.get("read", {}).items()
        if not r.tables[name].query
    }
    for (path, part), read in tables.items():
        size = "rows not counted yet" if read["rows"] is None else pluralize(read["rows"], "row")
        how = ", ".join(f"{key} {value}" for key, value in read["read_as"].items())
        yield tag("h3", Path(path).name, (f", {part}" if part else ""))
        yield tag("p", f"{size}. Columns: {join_items(read['columns'], 60)}. Read as: {how}.")
        notes = definitions.about(call.profile, read["columns"]).get("saved", {}).get("notes", ())
        yield from (tag("p", f"Note: {note}", class_="muted") for note in notes)
    versions: dict[tuple[str, str], list[str]] = {}
    for receipt in receipts:
        for file, fingerprint in receipt.result["fingerprints"].items():
            versions.setdefault((Path(file).name, fingerprint[:23]), []).append(receipt.id)
    yield table(
        ["file", "fingerprint", "receipts"],
        [(*key, join_items(ids)) for key, ids in versions.items()],
    )
