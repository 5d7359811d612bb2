"""The canvas commands' results as people read them."""

from collections.abc import Iterator

from ...core.command import Result, Table, Verbatim, View
from ...core.text import format_time, join_items

_MARKS = {"done": "✓", "failed": "✗", "stale": "!", "doing": "▸", "asking": "?", "note": "·"}
_MARKS |= {"skipped": "–", "dropped": "–", "paused": "‖"}
_WHO = {"user": "you", "background": "a background process, or you", "agent": "the agent"}


def exported(result: Result) -> View:
    yield f"Written to {result['path']}" if "path" in result else Verbatim(result["text"])


def plan(result: Result) -> View:
    if not result["boxes"]:
        yield "No plan has been drawn. Ask the agent to plan its work on the canvas."
        return
    about = f"{result['plan']}: {result['done']} of {result['total']} done"
    place = f", in {result['root']}" if "root" in result else ""
    yield f"{result['title']}\n{about}{place}" + ", closed" * (not result["open"])
    yield result.get("notice", "")
    boxes = result["boxes"]
    yield "\n".join(line for box in boxes for line in _box(box, last=box is boxes[-1]))
    for title, mine in (("Unplanned", False), ("Your own edits", True)):
        if paths := [w["path"] for w in result.get("outside", ()) if (w["by"] == "user") == mine]:
            yield f"{title}: {join_items(paths)}"
    if result.get("undelivered"):
        yield f"Notes that the agent has yet to hear: {result['undelivered']}"


def _box(box: Result, last: bool) -> Iterator[str]:
    state = box["state"] + ", by the agent's word" * _is_only_said(box)
    title = f" {box['title']}" * (box["title"] != box["id"])
    helper = ", with a subagent" * bool(box.get("subagent"))
    yield f"{_MARKS.get(box['state'], '○')} {box['id']}:{title} ({state}{helper})"
    writes = box.get("writes", ())
    details = [
        ("after", ", ".join(box["after"])),
        ("check", box.get("check")),
        *(
            (f"written by {who}", join_items((w["path"] for w in writes if w["by"] == by), 4))
            for by, who in _WHO.items()
        ),
        ("answer", box.get("answer")),
        *(("you said", comment) for comment in box.get("comments", ())[-2:]),
        *(("warning", warning) for warning in box.get("warnings", ())),
    ]
    rail = " " if last else "│"
    yield from (f"{rail}   {name}: {text}" for name, text in details if text)


def _is_only_said(box: Result) -> bool:
    return bool(box["state"] == "done" and box["kind"] == "work" and box.get("check") == "")


def plans(result: Result) -> View:
    rows = [
        (
            p["plan"],
            p["title"],
            f"{p['done']}/{p['total']}" + " closed" * (not p["open"]),
            format_time(p["updated"]),
            p["root"],
        )
        for p in result["plans"]
    ]
    yield Table(("plan", "title", "done", "updated", "workspace"), rows) if rows else "No plan yet."


def box(result: Result) -> View:
    for file in result["files"]:
        call = f" ({file['call']})" * bool(file["call"])
        yield f"{file['path']}: {file['change']} by {_WHO[file['by']]}{call}. {file['note']}"
        yield Verbatim(file["diff"])
    more = result["files_changed"] - len(result["files"])
    yield f"And {more:,} more files." if more else "" if result["files"] else "No file has changed."
    if run := result["check"]:
        yield f"Last check, {format_time(run['at'])}: {run['command']} gave exit {run['code']}."
        yield Verbatim(run["output"])


def history(result: Result) -> View:
    rows = [(format_time(h["at"])[5:], h["box"], h["who"], h["text"]) for h in result["history"]]
    yield Table(("when", "box", "who", "what"), rows)
