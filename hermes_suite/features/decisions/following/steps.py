"""After each tool call: the next thing to click, and whether a delegated run is stuck."""

import json
from functools import partial

from ....core.command import Call
from ....core.events import Block, Context, ToolFinished, ToolRequested
from .. import store
from ..background import later, run_use
from ..conversations import Turn, conversation
from ..questions import Occasion
from ..settings import mode_of
from ..uses import actions, retrieved, supervision
from .turns import compare, expect

_SAID = {
    "nudge": "You have made this same call, with the same result, several times. Try another way.",
    "interrupt": "This run is going in circles. Call no more tools, and report what you have "
    "found and what blocks you.",
}


def requested(event: ToolRequested) -> Block | None:
    stopped = conversation(event.call).turn.intervention == "interrupt"
    live = stopped and mode_of(event.call.profile, "supervision") == "live"
    return Block(_SAID["interrupt"]) if live else None


def finished(event: ToolFinished) -> Context | None:
    call, turn, given = event.call, conversation(event.call).turn, event.arguments
    if event.tool == "skill_view":
        later(call.profile, lambda: compare(call, turn, "skills", str(given.get("name"))))
    hint = None
    if event.tool.startswith("browser_") or event.tool == "computer_use":
        hint = _after_a_look(event, turn)
    return Context((not turn.attended and _supervise(event, turn)) or hint)


def _after_a_look(event: ToolFinished, turn: Turn) -> str | None:
    call = event.call
    if (used := event.arguments.get("ref", event.arguments.get("element"))) is not None:
        later(call.profile, lambda: _settle(call, turn, str(used)))
    element = run_use(call.profile, "actions", partial(_suggest, call, turn, event.result))
    return f"The element that best matches the request is {element}." if element else None


def _settle(call: Call, turn: Turn, used: str) -> None:
    compare(call, turn, "actions", used.removeprefix("@"))
    turn.expected.pop("actions", None)


def _suggest(call: Call, turn: Turn, result: str, mode: Occasion) -> str:
    if not (labels := actions.elements_in(retrieved.parsed(result))):
        return ""
    verdict = actions.choose(call, turn.message, labels, mode).verdicts["action"]
    element = str(verdict.value or "")
    outcome = element or "look again"
    entry = store.Entry("actions", mode, verdict.source, outcome, verdict.why, bool(element))
    picks = [element.removeprefix("@")] if element else []
    later(call.profile, lambda: expect(call, turn, entry, picks))
    return element


def _supervise(event: ToolFinished, turn: Turn) -> str | None:
    """By counting alone, whatever the back end."""
    call, mode = event.call, mode_of(event.call.profile, "supervision")
    if mode == "off" or not supervision.is_watched(event.tool, event.arguments.get("command")):
        return None
    result = retrieved.parsed(event.result)
    failed = isinstance(result, dict) and bool(result.get("error") or result.get("exit_code"))
    asked = event.tool + json.dumps(event.arguments, sort_keys=True, default=str)
    turn.steps.append((hash(asked), hash(event.result), failed))
    verdict = supervision.from_steps(turn.steps)
    if verdict.value == "wait" or turn.intervention in (verdict.value, "interrupt"):
        return None
    turn.intervention = move = str(verdict.value)
    entry = store.Entry("supervision", mode, verdict.source, move, verdict.why, True)
    later(call.profile, lambda: store.log(call, entry))
    return _SAID[move] if mode == "live" else None
