"""The focus commands' results as people read them."""

from ...core.command import Result, Table, Verbatim, View
from ...core.words import moment, shortened

_NO_GOALS = 'There are no goals. Set them with: hermes suite focus goals "A 60%" "B 40%"'
_STATES = {"parked": "parked", "needs_you": "needs you", "done": "done", "dropped": "dropped"}


def goals(result: Result) -> View:
    rows = [
        (g["number"], g["text"], f"{g['share']}%", ", ".join((*g["words"], *g["folders"])))
        for g in result["goals"]
    ]
    columns = ("", "goal", "share", "tied to")[: 4 if any(row[3] for row in rows) else 3]
    yield Table(columns, [row[: len(columns)] for row in rows]) if rows else _NO_GOALS


def status(result: Result) -> View:
    yield from goals(result)
    now, model = result["now"], result["model"]
    asked = f"{model['tokens_today']:,} of {model['daily_tokens']:,} tokens today"
    failing = ". Its last answer failed; to check it: hermes model" * model["failing"]
    lines = [f"Now: {now['sorted_as']}" + f" ({now['theme']})" * bool(now["theme"])] if now else []
    lines += [
        *map(str, snoozed(result)),
        f"Model: {asked + failing if model['on'] else 'never asked'}",
    ]
    yield "\n".join(lines)
    yield from scheduled(result)


def log(result: Result) -> View:
    rows = [
        (m["id"], shortened(m["text"], 60), shortened(m["sorted_as"], 30), m["source"])
        for m in reversed(result["messages"])
    ]
    yield Table(("id", "message", "sorted as", "by"), rows) if rows else "No message is sorted yet."
    yield "To correct one: hermes suite focus fix LABEL ID" * bool(rows)


def fixed(result: Result) -> View:
    message = result["message"]
    yield f"“{shortened(message['text'], 60)}” now counts as: {message['sorted_as']}"


def snoozed(result: Result) -> View:
    until = result["snoozed_until"]
    yield f"No nudges until {moment(until)}." if until else "Nudges are on."


def parked(result: Result) -> View:
    yield f"Parked as {result['id']}: {shortened(result['text'], 200)}"


def queue(result: Result) -> View:
    rows = [
        (item["id"], _STATES[item["state"]], shortened(item["text"], 120))
        for item in result["items"]
    ]
    yield Table(("id", "state", "item"), rows) if rows else "Nothing is parked."
    if any(item["note"] for item in result["items"]):
        yield "For what the queue found: hermes suite focus show ID"


def item(result: Result) -> View:
    yield f"{result['id']}, {_STATES[result['state']]}, from {moment(result['at'])}"
    yield from (result["text"], Verbatim(result["note"]))


def closed(result: Result) -> View:
    yield f"{result['id']} is {result['state']}: {shortened(result['text'], 200)}"


def scheduled(result: Result) -> View:
    if not (job := result["schedule"]):
        yield "The queue is not scheduled. To set that up: hermes suite focus schedule"
        return
    where = "stays on this machine" if job["deliver"] == "local" else f"goes to {job['deliver']}"
    yield (
        f"The queue runs on this schedule, while Hermes's gateway is up: {job['when']}"
        f"{' (paused)' * job['paused']}. Its message {where}. "
        f"To run it now: hermes cron run {job['id']}"
    )
    yield f"Its last run failed: {job['failure']}" * bool(job["failure"])


def report(result: Result) -> View:
    from .report.week import in_words

    yield from in_words(result)
    yield _NO_GOALS * (not result["goals"])
    if result.get("attach"):
        yield Verbatim(result["attach"])
    elif "path" in result:
        yield from (f"Saved:\n  {result['path']}", result["note"])


def forgotten(result: Result) -> View:
    yield "The messages and corrections are deleted."
