"""The process of one job: `python -m hermes_suite.job HOME NUMBER FEATURE NAME`."""

import sys
from pathlib import Path

from .catalog import SUITE
from .core import jobs
from .core.command import Call, Caller
from .core.processes import yield_to_others
from .core.profile import Profile

if __name__ == "__main__":
    home, number, feature, name = sys.argv[1:]
    profile, work = Profile(Path(home)), SUITE.feature(feature).jobs[name]
    yield_to_others()
    jobs.run(
        profile,
        int(number),
        lambda progress: work(Call(SUITE, profile, profile.home, Caller.OWNER, progress=progress)),
    )
