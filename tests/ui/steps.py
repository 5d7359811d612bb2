"""What several tests set up or look at."""

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.profile import Profile
from hermes_suite.snapshots.restore import propose
from hermes_suite.snapshots.restore_plan import RestoreRequest

MARKUP = '<img src="x" alt="injected"> **bold**'


def memory(home):
    return (home / "memories" / "MEMORY.md").read_text().split("\n§\n")


def propose_restore(home, remember, lost="Lost."):
    """The id of an inbox item that would bring a memory back."""
    before = remember("Kept.", lost)
    remember("Kept.")
    call = Call(SUITE, Profile(home), home, Caller.AGENT)
    return propose(call, RestoreRequest(before, ["memories"]))["id"]
