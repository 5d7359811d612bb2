"""Checks an audit's evidence: the chain, the files, the quotes, the arithmetic and a rerun."""

import os
from collections.abc import Iterator
from pathlib import Path

from ....core.command import Call, Result
from ....core.errors import SuiteError
from ....host.tools.workspace import ensure_readable
from ..experiments.verdicts import decide
from ..papers.quotes import Quotes
from . import chain, folder
from .chain import Broken
from .describing import is_running, job_of
from .replay import Audit, Round


def verify(call: Call, name: str | None, head: str, rerun: bool) -> Result:
    place = call.cwd / os.path.expanduser(name or "")  # noqa: PTH111 - never raises
    foreign = bool(name) and (place / chain.FILE).is_file()
    try:
        audit = _foreign(call, place, head) if foreign else _own(call, name, head)
    except Broken as error:
        return _outcome([str(error)], 0, 0, "")
    problems = list(_misjudged(audit))
    reruns = 0
    try:
        for claim, number, tested in _rounds_with_runs(audit) if rerun and not problems else ():
            call.progress(f"Rerunning {claim}", None)
            if difference := _rerun(call, tested, foreign):
                problems.append(f"Round {number} of {claim} {difference}.")
            reruns += 1
    except SuiteError as error:
        result = _outcome(problems, len(audit.entries), reruns, audit.entries[-1]["hash"])
        partial = {"status": "partial", "error": f"The scripts were not rerun. {error}"}
        return partial | result | {"verified": False}
    return _outcome(problems, len(audit.entries), reruns, audit.entries[-1]["hash"])


def intact(trail: folder.Trail) -> Audit:
    """Raises `Broken` unless the trail and the files are as they were written."""
    row = trail.row
    audit = _with_files(trail.folder, row["head"])
    lines = (trail.folder / chain.FILE).read_bytes().splitlines()
    if len(lines) > trail.row["entries"] and not is_running(job_of(trail)):
        raise Broken(f"The trail has lines after its sealed end, entry {row['entries']}.")
    return audit


def _own(call: Call, name: str | None, head: str) -> Audit:
    audit = intact(folder.find(call.profile, name))
    if head and head.lower() not in (entry["hash"] for entry in audit.entries):
        raise Broken("No entry has that head, so this is not the trail that it was printed from.")
    return audit


def _foreign(call: Call, place: Path, head: str) -> Audit:
    ensure_readable(call, place)
    if not head:
        raise SuiteError("For an audit's folder, also give --head with the hash from its report.")
    return _with_files(place, head.lower())


def _with_files(place: Path, head: str) -> Audit:
    entries = folder.entries_in(place, head)
    try:
        audit = Audit(entries)
        for name in audit.opened["files"]:
            folder.sealed_file(place, audit.opened, name)
    except (KeyError, IndexError, TypeError) as error:
        raise Broken("The trail's entries are not those of an audit.") from error
    quotes = Quotes(folder.pages_in(place, audit.opened))
    for claim in audit.claims.values():
        if quotes.page_of(claim.quote, claim.page) != claim.page:
            raise Broken(f"The quote of {claim.id} is not on page {claim.page}.")
    return audit


def _rounds_with_runs(audit: Audit) -> Iterator[tuple[str, int, Round]]:
    for claim in audit.claims.values():
        for number, tested in enumerate(claim.rounds, 1):
            if tested.measured and tested.measured["gate"] != "crash":
                yield claim.id, number, tested


def _misjudged(audit: Audit) -> Iterator[str]:
    for claim in audit.claims.values():
        for number, tested in enumerate(claim.rounds, 1):
            if tested.verdict and tested.verdict.verdict in ("supported", "falsified"):
                runs = tested.measured["runs"] if tested.measured else []
                computed = tested.design and decide(tested.design.criterion, runs).verdict
                if computed != tested.verdict.verdict:
                    yield f"Round {number} of {claim.id} has a verdict that its values do not give."


def _rerun(call: Call, tested: Round, foreign: bool) -> str:
    """How the same scripts and seeds come out differently now, if they do."""
    from ..experiments.calling import Scripts
    from ..experiments.gates import agree
    from ..experiments.protocol import Experiment
    from ..sandbox.choosing import working_sandbox

    sandbox = working_sandbox(call.profile)
    if foreign and sandbox.kind == "none":
        raise SuiteError("Another person's scripts never run without a sandbox.")
    written, measured = tested.attempts[-1].scripts, tested.measured
    assert tested.design
    assert measured
    scripts = Scripts(written["generate"], written["measure"])
    again = Experiment(sandbox, tested.design, scripts, written["seeds"]).carry_out()
    if measured["verdict"] == again.verdict.verdict == "inconclusive" and not again.crash:
        return ""  # scripts that are not repeatable can fail at another gate
    if again.verdict.verdict != measured["verdict"] or again.crash:
        return f"is now {again.verdict.verdict}: {again.verdict.reason.rstrip('.')}"
    pairs = zip(measured["runs"], again.runs, strict=False)
    return "" if all(agree(a["value"], b["value"]) for a, b in pairs) else "gives other values now"


def _outcome(problems: list[str], entries: int, reruns: int, head: str) -> Result:
    result = {"verified": not problems, "problems": problems, "entries": entries, "reruns": reruns}
    failure = {"status": "error", "error": "The evidence does not hold. Audit the paper again."}
    return result | {"head": head} | (failure if problems else {})
