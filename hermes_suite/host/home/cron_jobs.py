"""cron/jobs.json holds what each job is, and how its runs have gone. Only the first is portable."""

import json
import re
from datetime import datetime
from typing import Any

# What the scheduler writes. Any other field, such as one that a later Hermes adds, is kept.
_is_run_state = re.compile(
    r"enabled|state|repeat|failure_streak|monitor_state|pending_slot|unreachable_retry|execution_id"
    r"|(?:last|latest|next|paused|manual_run|quota_hold|)_.*|.*_(?:claim|snapshot|alerted)"
).fullmatch
# These come first, so that a job has the same bytes as in earlier checkpoints and on other devices.
_ORDER = (
    *("id", "created_at", "name", "prompt", "skills", "skill", "model", "provider", "base_url"),
    *("script", "no_agent", "monitor_script", "monitor_url", "context_from", "schedule"),
    *("schedule_display", "deliver", "origin", "enabled_toolsets", "workdir"),
    *("attach_to_session", "reasoning_effort", "failure_deliver"),
)


def definitions(content: bytes) -> bytes:
    """The same bytes however often the jobs have run. A file that does not parse is kept whole."""
    if (jobs := jobs_in(content)) is None:
        return content
    return json.dumps({"jobs": list(map(_definition, jobs))}, indent=2).encode() + b"\n"


def _definition(job: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: job[key] for key in (*_ORDER, *sorted(job)) if key in job and not _is_run_state(key)
    }
    return kept | {"repeat": {"times": _repeat(job).get("times")}}


def with_run_state(stored: bytes, live: bytes, pause_changed: bool) -> tuple[bytes, list[str]]:
    """The stored jobs in their live state, and the names of those that are new and so pause."""
    if (jobs := jobs_in(stored)) is None:
        return stored, []
    current = {str(job.get("id")): job for job in jobs_in(live) or ()}
    now, merged, paused = datetime.now().astimezone().isoformat(), [], []
    for job in jobs:
        running = current.get(str(job.get("id")), {})
        if not running or (pause_changed and _definition(running) != job):
            paused.append(str(job.get("name") or job.get("id")))
            running = running | {"enabled": False, "state": "paused", "paused_at": now}
            running |= {"paused_reason": "Restored or synced by Hermes Suite", "next_run_at": None}
        state = {key: value for key, value in running.items() if _is_run_state(key)}
        if running.get("schedule") != job.get("schedule"):
            state["next_run_at"] = None  # Hermes works it out again
        merged.append(state | job | {"repeat": {"completed": 0} | _repeat(running) | _repeat(job)})
    return json.dumps({"jobs": merged, "updated_at": now}, indent=2).encode(), paused


def jobs_in(content: bytes) -> list[dict[str, Any]] | None:
    try:
        document = json.loads(content, strict=False)
    except (ValueError, RecursionError):
        return None
    jobs = document.get("jobs") if isinstance(document, dict) else document
    return jobs if isinstance(jobs, list) and all(isinstance(job, dict) for job in jobs) else None


def _repeat(job: dict[str, Any]) -> dict[str, Any]:
    return repeat if isinstance(repeat := job.get("repeat"), dict) else {}
