"""The feature's settings."""

from ...core.settings import Setting

MODEL = Setting("focus_model", True, "Ask the model about messages that this machine cannot sort.")
DAILY_TOKENS = Setting("focus_daily_tokens", 20_000, "How many tokens a day that may take.")
MEANING = Setting("focus_meaning", True, "Sort with the embedding model, if that is installed.")
MEANING_FOLDER = Setting(
    "focus_meaning_folder", "", "A copy of the embedding model, in place of the download."
)
NUDGES = Setting("focus_nudges", 3, "How many nudges a day there may be. 0 is none.", least=0)
QUEUE_ITEMS = Setting("focus_queue_items", 5, "How many parked items one run of the queue takes.")
QUEUE_TOKENS = Setting("focus_queue_tokens", 200_000, "How many tokens one run may take.")


TOOLSET = "hermes-suite-focus"
"""The suite's other tools can write, and nothing guards the queue's job while focus is off."""
