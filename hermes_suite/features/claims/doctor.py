"""The feature's line in `status`."""

from ...core.command import Call
from ...core.text import pluralize
from . import store


def status(call: Call) -> str:
    answers, flagged = store.count(call.profile)
    if not answers:
        return "no claim checked yet"
    return f"{flagged:,} of {pluralize(answers, 'answer')} with claims flagged"
