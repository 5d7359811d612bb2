"""What this process remembers of each conversation. None of it is written to disk."""

from collections import Counter, deque
from dataclasses import dataclass, field

from ...core.command import Call
from ...core.conversation_state import ConversationState
from ...host.history.sessions import speaker_of
from .questions import Occasion, Verdict


@dataclass
class Turn:
    message: str = ""
    attended: bool = True
    requests: Counter[str] = field(default_factory=Counter)
    """Remote ones so far: `all`, and `unasked`."""
    difficulty: Verdict = field(default_factory=Verdict)
    escalated: bool = False
    routing_entry: int = 0
    expected: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    """For a use, its entry in the log and what it expects the agent to pick."""
    steps: deque[tuple[int, int, bool]] = field(default_factory=lambda: deque(maxlen=24))
    """Of the latest tool calls: a hash of the call, a hash of the result, and whether it failed."""
    intervention: str = ""


@dataclass
class Conversation:
    turn: Turn = field(default_factory=Turn)
    first_model: str = ""
    switched: bool = False
    """Whether the user has picked a model in the course of it."""
    suggested: set[tuple[Occasion, str]] = field(default_factory=set)
    """The agent has not seen what was suggested in shadow, so each mode has its own."""
    shortened: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For the id of a call: a hash of its result, and what is sent instead."""
    compacted_at: int = 0


_conversations = ConversationState[Conversation]()


def conversation(call: Call) -> Conversation:
    speaker = speaker_of(call.profile, call.session)
    return _conversations.get_or_create(call.profile, speaker, Conversation)
