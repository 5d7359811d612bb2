"""The audit commands' results as people read them, and as the agent gets them."""

from ...core.command import Result, Table, View
from ...core.text import format_time, join_items, pluralize, truncate

_MOST_FOR_THE_AGENT = 30
_IN_SIMULATION = ("supported", "falsified")


def statistics(result: Result) -> View:
    yield pages_read(result["paper"])
    yield from _statistics(result)


def pages_read(paper: Result) -> str:
    blank = join_items(map(str, paper["pages_without_text"]))
    unread = f" No text on page {blank}, so nothing there was checked." * bool(blank)
    return f"{paper['title']}: {pluralize(paper['pages'], 'page')} read.{unread}"


def statistics_summary(checked: Result) -> str:
    if not (results := checked["results"]):
        return "Statistics: no test with its p-value, and no mean of whole numbers, was found."
    wrong = [result for result in results if result["verdict"] == "inconsistent"]
    crossing = sum(result["changes_conclusion"] for result in wrong)
    weight = f", {crossing or 'none'} of them across p = .05" * bool(wrong)
    return f"Statistics: {len(results):,} checked, {len(wrong):,} inconsistent{weight}."


def recomputed(result: Result) -> str:
    crossing = ", which changes the conclusion" * result["changes_conclusion"]
    repaired = f" (damaged text: {result['repaired']})" * bool(result["repaired"])
    return f"{result['computed']}{crossing}{repaired}"


def verdict_of(claim: Result) -> str:
    verdict = claim["verdict"] or claim["state"]
    return f"{verdict}{' in simulation' * (verdict in _IN_SIMULATION)}"


def tally(counts: Result) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)


def status(result: Result) -> View:
    if "audits" not in result:
        yield from audit(result)
    elif not result["audits"]:
        yield "No paper has been audited yet. To begin: hermes suite audit run PAPER"
    else:
        rows = [
            (
                a["id"],
                truncate(a["title"], 40),
                format_time(a["at"]),
                a["state"],
                tally(a["counts"]),
            )
            for a in result["audits"]
        ]
        yield Table(("id", "paper", "started", "state", "claims"), rows)
        yield f"The newest {len(rows)} of {result['total']:,}." * (result["total"] > len(rows))


def audit(result: Result) -> View:
    name = result["id"]
    yield f"{name}, {pages_read(result['paper'])}"
    yield from _statistics(result["statistics"])
    yield from map(_claim, result["claims"])
    if dropped := len(result["dropped"]):
        yield f"Dropped, for want of a quote that is in the paper: {pluralize(dropped, 'claim')}."
    yield result["caveat"] * any(claim["runs"] for claim in result["claims"])
    if result["state"] == "running":
        yield f"{result['doing']}. To see how far it is: hermes suite audit status {name}"
    elif result["state"] != "done":
        yield f"{result['reason']}\nTo go on: hermes suite audit resume {name}"
    else:
        found = tally(result["counts"]) or "no claim tested"
        yield f"Done: {found}.\nFor plots and scripts: hermes suite audit report {name}"


def judged(result: Result) -> View:
    yield f"Trust in the evidence of {result['id']}: {result['trust']}"
    rows = [(p["name"], "yes" if p["ok"] else "NO", p["detail"]) for p in result["points"]]
    yield Table(("point", "met", ""), rows)
    for claim in result["claims"]:
        flags = (f"- {flag['text']}" for flag in claim["flags"])
        yield "\n".join([f"{claim['id']}: {claim['trust']}", *flags])
    yield result["caveat"]


def verified(result: Result) -> View:
    yield from result["problems"]
    if not result["problems"]:
        again = f" Rerun with the same outcome: {pluralize(result['reruns'], 'experiment')}."
        yield f"All {result['entries']:,} entries are intact.{again * bool(result['reruns'])}"
        yield f"Head:\n  {result['head']}"


def written(result: Result) -> View:
    yield "\n".join(["Wrote:", *(f"  {path}" for path in result["paths"])])


def forgotten(result: Result) -> View:
    yield f"{result['id']} is deleted."


def for_the_agent(result: Result) -> Result:
    """Without the scripts, plots and consistent statistics, which would fill its context."""
    if "results" in result:
        return {"paper": result["paper"], **_brief_statistics(result)}
    if "trace" not in result:
        return result
    claims = [
        {key: claim[key] for key in ("id", "page", "quote", "statement", "reason")}
        | {"verdict": verdict_of(claim), "flags": [flag["text"] for flag in claim["flags"]]}
        for claim in result["claims"][:_MOST_FOR_THE_AGENT]
    ]
    kept = ("status", "id", "title", "state", "reason", "doing", "counts", "caveat")
    brief = {key: result[key] for key in kept if result.get(key)}
    return brief | {"statistics": _brief_statistics(result["statistics"]), "claims": claims}


def _brief_statistics(checked: Result) -> Result:
    wrong = (result for result in checked["results"] if result["verdict"] == "inconsistent")
    results = [
        {key: result[key] for key in ("text", "page", "verdict")} | {"why": recomputed(result)}
        for result in sorted(wrong, key=lambda result: not result["changes_conclusion"])
    ]
    return {"summary": statistics_summary(checked), "results": results[:_MOST_FOR_THE_AGENT]}


def _statistics(checked: Result) -> View:
    wrong = (result for result in checked["results"] if result["verdict"] == "inconsistent")
    lines = [f"- Page {r['page']}, “{r['text']}”: {recomputed(r)}." for r in wrong]
    lines += [
        f"- Page {r['page']}, “{r['text']}”: not checked. {r['reason']}"
        for r in checked["unchecked"]
    ]
    yield "\n".join([statistics_summary(checked), *lines])


def _claim(claim: Result) -> str:
    before = " → ".join(each["verdict"] for each in claim["before"])
    was = f" (was {before})" * bool(before)
    lines = [
        f"{claim['id']}, page {claim['page']}: {verdict_of(claim)}{was}",
        f"“{truncate(claim['quote'], 300)}”",
        f"Read as: {claim['statement']}",
        claim["reason"],
        *(f"- {flag['text']}" for flag in claim["flags"]),
    ]
    return "\n".join(filter(None, lines))
