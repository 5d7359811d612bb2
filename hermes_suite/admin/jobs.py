"""`jobs`: the work that runs in the background."""

from typing import Annotated

from ..core.command import Call, Result, Table, View, command
from ..core.jobs import cancel as cancel_job
from ..core.jobs import latest
from ..core.text import format_time


def _show_jobs(result: Result) -> View:
    rows = [
        (
            job["id"],
            f"{job['feature']} {job['name']}",
            format_time(job["at"]),
            job["state"],
            job["detail"],
        )
        for job in result["jobs"]
    ]
    yield Table(("id", "job", "started", "state", ""), rows) if rows else "No job has run yet."


@command(show=_show_jobs, example="jobs --cancel 3")
def jobs(call: Call, *, cancel: Annotated[int, "A running job to stop."] = 0) -> Result:
    """List the work that runs in the background."""
    if cancel:
        cancel_job(call.profile, cancel)
    return {"jobs": latest(call.profile)[:20]}
