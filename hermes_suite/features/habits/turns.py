"""What is known of each turn under way. It is kept in memory, since it holds the user's words."""

from dataclasses import dataclass, field

from ...core.command import Call
from ...core.conversation_state import ConversationState
from .store import Known


@dataclass
class Turn:
    message: str
    approved: list[Known]
    habits: list[Known]
    """Those that bear on it, and that the agent has been told."""
    kept: dict[str, bool] = field(default_factory=dict)
    """For each habit on which the agent was seen to act, whether it went by it."""
    commands: list[str] = field(default_factory=list)
    """What the main model proposed."""
    ran_what_was_named: bool = False
    routed: bool = False
    answered: tuple[int, str] | None = None
    """The version and the kind of task, if the local model took the first step."""
    ended: bool = False


_turns = ConversationState[Turn]()


def begin(call: Call, turn: Turn) -> Turn | None:
    """Returns the turn before."""
    before = _turns.get(call.profile, call.session)
    _turns.put(call.profile, call.session, turn)
    return before


def current(call: Call) -> Turn | None:
    turn = _turns.get(call.profile, call.session)
    return None if not turn or turn.ended else turn
