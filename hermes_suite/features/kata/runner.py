"""`kata_run`: runs an approved kata for the agent, reports each result and keeps a trace."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.text import join_items, printable, truncate
from ...host.tools.nested_calls import Dispatcher, marked_if_untrusted, tool_schemas
from ...host.tools.traits import comes_from_outside, value_of
from .definition import Kata, checked_inputs, signature, step_id, stored
from .executor import Made, Outcome, Stop, Tools, execute
from .library import Library, editing
from .rules import Rules, fingerprint, misfit_in, rules_of
from .store import Version, excerpt, result_excerpt

BUDGET = 50_000
"""Characters for all results. Hermes moves a result of twice that out of the conversation."""
MOST_FAILURES = 3
_MOST_TRACED = 60
_BY_HAND = "Make the calls yourself."


def run(call: Call, name: str, given: Mapping[str, Any]) -> Result:
    version, rules = _active(Library(call.profile), name), rules_of(call)
    kata = stored(version.definition)
    inputs, dispatcher = checked_inputs(kata, given), Dispatcher(call)
    if stop := _obstacle(version, kata, dispatcher, rules):
        outcome = Outcome(stop=stop)
    else:
        outcome = execute(kata, inputs, Tools(dispatcher.perform, dispatcher.refusal), rules)
    report = _report(kata, outcome)
    try:
        report["run"] = _record(call, version, inputs, outcome, rules)
    except (SuiteError, OSError) as error:  # the steps have run, and the agent must hear of it
        report["warning"] = f"No trace was kept. {error}"
    return report


def _active(library: Library, name: str) -> Version:
    current = library.current()
    version = current.get(name.strip().lower())
    if version and version.state == "active":
        return version
    if version and version.state != "proposed":
        why = f" ({version.why})" if version.why else ""
        raise SuiteError(f"{version.name} is {version.state}{why}. {_BY_HAND}")
    usable = (v for v in current.values() if v.state == "active")
    names = join_items(f"{v.name}({signature(stored(v.definition))})" for v in usable)
    raise SuiteError(
        f"The owner has approved no kata named {name!r}. "
        + (f"There are: {names}." if names else _BY_HAND)
    )


def _obstacle(version: Version, kata: Kata, dispatcher: Dispatcher, rules: Rules) -> Stop | None:
    """Found before the first step, so that nothing is left half done."""
    for step in kata.steps:
        if not dispatcher.offers(step.tool):
            return Stop("refused", f"this conversation has no tool {step.tool}")
        schema = rules.schemas.get(step.tool, {})
        pin = version.pins.get(step.tool)
        if pin != fingerprint(schema) if pin else misfit_in(step, schema, has_worked=False):
            return Stop("schema", f"the parameters of {step.tool} have changed")
    return None


def _report(kata: Kata, outcome: Outcome) -> Result:
    shares = _shares([len(made.result or "") for made in outcome.made])
    steps = [_reported(made, share) for made, share in zip(outcome.made, shares, strict=True)]
    if not (stop := outcome.stop):
        return {"steps": steps}
    left = [
        {"step": step_id(index), "tool": step.tool, "args": step.args}
        | ({"for_each": step.for_each} if step.for_each else {})
        for index, step in enumerate(kata.steps)
        if index > stop.step or (index == stop.step and stop.left is None)
    ]
    this = {"step": step_id(stop.step), "tool": kata.steps[stop.step].tool}
    advice = {
        "refused": "Do not work around a refusal.",
        "interrupted": "Its last call may have had its effect.",
        "timeout": "That call may have had its effect: check before you repeat it.",
    }.get(stop.cause, "Go on from there yourself, and do not repeat what ran.")
    reason = truncate(stop.reason, 600).rstrip(".")
    if stop.cause == "error" and comes_from_outside(this["tool"]):
        reason = "it failed, as its result says"  # which alone is marked as text to distrust
    return {
        "status": "partial" if any(made.ok for made in outcome.made) else "error",
        "error": f"Stopped at {this['step']} ({this['tool']}): {reason}. {advice}",
        "steps": steps,
        "not_run": [*(this | {"args": arguments} for arguments in stop.left or ()), *left],
    }


def _shares(sizes: Sequence[int]) -> list[int]:
    """Short results stay whole, and the long ones share the rest alike."""
    shares, left = list(sizes), BUDGET
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], left // (len(sizes) - done))
        left -= shares[index]
    return shares


def _reported(made: Made, share: int) -> Result:
    text = printable(made.result or "")
    if len(text) > share:
        cut = f"\n[{len(text) - share:,} characters left out]\n"
        text = text[: share * 3 // 4] + cut + text[len(text) - share // 4 :]
    value = value_of(marked_if_untrusted(made.tool, text))
    if isinstance(value, dict) and value.get("error", True) is None:
        del value["error"]  # Hermes takes any result with that word for a failure
    if not isinstance(value, str) and (hint := text.partition("}\n\n")[2]):
        value = {"result": value, "note": hint}
    arguments = json.dumps(made.arguments, ensure_ascii=False)
    return {
        "step": step_id(made.step),
        "tool": made.tool,
        "args": made.arguments if len(arguments) < 300 else truncate(arguments, 300),
        "result": None if made.result is None else value,
    }


def _record(
    call: Call, version: Version, inputs: Mapping[str, Any], outcome: Outcome, rules: Rules
) -> int:
    stop, expected = outcome.stop, version.review["expected"]
    # Where the agent used to make some of the calls in parallel, those cost it no request.
    later_calls = expected["calls_per_run"] - 1
    worth = min(expected["requests_per_run"] / later_calls, 1) if later_calls > 0 else 1
    saved = round((len(outcome.made) - 1) * worth, 2) if outcome.made else -1
    trace = {
        "completed": not stop,
        "conversation": call.conversation,
        "digest": version.digest,
        "inputs": excerpt(dict(inputs)),
        "requests_saved": saved,
        "seconds": round(sum(made.seconds for made in outcome.made), 3),
        "stopped": stop
        and {"step": step_id(stop.step), "cause": stop.cause, "reason": excerpt(stop.reason)},
        "calls": [_traced(made) for made in outcome.made[:_MOST_TRACED]],
    }
    with editing(call.profile) as library:
        if (now := library.versions.get(version.digest)) and now.state == "active":
            _judge(library, now, stop, rules)
        return library.store.add_run(version.name, trace, saved * expected["tokens_per_request"])


def _traced(made: Made) -> Result:
    return {
        "step": step_id(made.step),
        "tool": made.tool,
        "args": excerpt(made.arguments),
        "ok": made.ok,
        "tries": made.tries,
        "seconds": round(made.seconds, 3),
        "result": made.result and result_excerpt(made.result),
    }


def _judge(library: Library, version: Version, stop: Stop | None, rules: Rules) -> None:
    """A person's refusal or interruption is not the kata's failure."""
    if stop and stop.cause in ("refused", "interrupted"):
        return
    tools = {step["tool"] for step in version.definition["steps"]} & rules.schemas.keys()
    pins = {tool: fingerprint(rules.schemas[tool]) for tool in tools} | version.pins
    new = version._replace(pins=pins, failures=version.failures + 1 if stop else 0)
    if stop and stop.cause == "schema":
        new = new._replace(state="stale", why=stop.reason)
        library.store.note_schemas(tool_schemas())  # for `enable`, which may run without Hermes
    elif new.failures >= MOST_FAILURES:
        new = new._replace(state="suspended", why=f"it failed {MOST_FAILURES} times in a row")
    if new != version:
        library.put(new, "suite", "" if new.state == "active" else f"{new.state}: {new.why}")
