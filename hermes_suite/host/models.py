"""The one door to the user's own Hermes model, with their provider and their key."""

from typing import Any, NamedTuple

from ..core.errors import SuiteError
from ..core.redaction import redacted
from ..core.words import shortened

_context: Any = None
"""Hermes picks the model on each call, from the active profile, so one serves them all."""


class Reply(NamedTuple):
    text: str
    tokens: int
    """Sent and received. An estimate where the provider gives no count."""
    model: str


def attach(ctx: Any) -> None:
    global _context
    _context = ctx


def available() -> bool:
    """False in the `hermes-suite` script. A job started with `needs_model` has one."""
    return _context is not None


def ask(
    instructions: str, question: str, *, purpose: str, most_tokens: int, seconds: float
) -> Reply:
    """One answer, with no tools and no history. `purpose` goes to Hermes's log."""
    if not available():
        raise SuiteError("This needs Hermes's model. Run the same command with: hermes suite")
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
    try:
        answer = _context.llm.complete(
            messages, max_tokens=most_tokens, timeout=seconds, purpose=purpose
        )
    except Exception as error:  # each provider's library has its own kinds
        cause = shortened(redacted(str(error)), 200) or type(error).__name__
        raise SuiteError(
            f"The model did not answer ({cause}). To check its setup: hermes model"
        ) from error
    tokens = answer.usage.total_tokens or estimate_tokens(instructions + question + answer.text)
    return Reply(answer.text, tokens, answer.model)


def estimate_tokens(text: str) -> int:
    """Errs on the high side, in any script."""
    return len(text.encode(errors="replace")) // 3 + 1
