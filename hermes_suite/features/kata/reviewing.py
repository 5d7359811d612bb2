"""What is known for and against a kata: its checks, its past runs and what it should save."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from ...core.profile import Profile
from ...host.history.tool_calls import finished_turns
from .checks import OF_HISTORY, Check, all_checks
from .definition import Kata
from .excerpts import excerpt
from .mining.history import History, conversations
from .mining.replay import Run
from .rules import Rules

_EXAMPLES = 5


def history_of(profile: Profile, rules: Rules) -> History:
    return History(finished_turns(profile), rules)


def review(kata: Kata, history: History, rules: Rules) -> dict[str, Any]:
    runs = history.runs_of(kata)
    return review_of(kata, runs, all_checks(kata, runs, rules))


def review_of(kata: Kata, runs: Sequence[Run], checks: Sequence[Check]) -> dict[str, Any]:
    good = sorted((run for run in runs if run.succeeded), key=lambda run: -run.calls[0].at)
    saved, count = sum(len(run.saved) for run in good), max(len(good), 1)
    latest = list({run.track.turn.conversation: run for run in reversed(good)}.values())
    support, fit = conversations(r.track for r in good), len(good) / max(len(runs), 1)
    priced = [run.track.turn.tokens_per_request for run in good]
    return {
        "checks": [check._asdict() for check in checks],
        "evidence": {
            "runs": len(good),
            "conversations": support,
            "fit": round(fit, 3),
            "confidence": round(fit * (1 - 0.6**support), 3),
            "examples": [_example(kata, run) for run in latest[: -_EXAMPLES - 1 : -1]],
        },
        "expected": {
            "requests": saved,
            "requests_per_run": round(saved / count, 2),
            "calls_per_run": round(sum(len(run.calls) for run in good) / count, 2),
            "tokens_per_request": round(mean(filter(None, priced))) if any(priced) else 0,
        },
    }


def rechecked(kata: Kata, earlier: dict[str, Any], rules: Rules) -> dict[str, Any]:
    """With the tools and settings of today. What the history showed stands, should it be gone."""
    now = [
        check._asdict() for check in all_checks(kata, [], rules, bool(earlier["evidence"]["runs"]))
    ]
    pairs = zip(now, earlier["checks"], strict=True)
    return earlier | {"checks": [old if new["passed"] is None else new for new, old in pairs]}


def objections(reviewed: dict[str, Any]) -> list[str]:
    """The failed checks that rule out approval. An owner may want a kata that history lacks."""
    failed = (check for check in reviewed["checks"] if check["passed"] is False)
    return [f"{c['name']}: {c['detail']}" for c in failed if c["name"] not in OF_HISTORY]


def _example(kata: Kata, run: Run) -> dict[str, Any]:
    inputs = excerpt({name: run.scope.get(name) for name in kata.inputs})
    return {"conversation": run.track.turn.conversation, "at": run.calls[0].at, "inputs": inputs}
