"""The feature's settings."""

from ...core.settings import Setting

AUTO = Setting("kata_auto", True, "Look for routines in the background, at most once an hour.")
DAYS = Setting("kata_days", 30, "How long the traces of runs are kept.")
CONVERSATIONS = Setting("kata_conversations", 3, "How many conversations must show a routine.")
FIT = Setting("kata_fit", 90, "The percentage of past runs that a proposal must reproduce.")
STEPS = Setting("kata_steps", 8, "The most steps in a proposal.")
SECONDS = Setting("kata_seconds", 60, "How long one call of a step may take.")
TRIES = Setting("kata_tries", 2, "How often a read is tried while its error looks passing.")
READS: Setting[tuple[str, ...]] = Setting(
    "kata_reads", (), "Unknown tools that only read, such as mcp__notes__get_* or terminal:bat."
)
WRITES: Setting[tuple[str, ...]] = Setting(
    "kata_writes", (), "Unknown tools that only change this machine, such as terminal:make."
)
ALL = (AUTO, DAYS, CONVERSATIONS, FIT, STEPS, SECONDS, TRIES, READS, WRITES)

TOOL = "kata_run"
