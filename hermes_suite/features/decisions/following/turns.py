"""At the start of a turn: how hard it is and which skills fit, in one batch."""

from collections.abc import Iterable

from ....core.command import Call
from ....core.events import TurnStarted
from .. import store
from ..asking import ask
from ..background import later
from ..conversations import Conversation, Turn, conversation
from ..questions import Verdict
from ..settings import Use, mode_of
from ..uses import routing, skills

_USES: tuple[Use, ...] = ("routing", "skills")


def started(event: TurnStarted) -> str | None:
    call, talk = event.call, conversation(event.call)
    turn = talk.turn = Turn(event.message, event.attended)
    modes = {use: mode for use in _USES if (mode := mode_of(call.profile, use)) != "off"}
    if not event.attended:  # whoever set the run up has picked its model
        modes.pop("routing", None)
    if "live" not in modes.values():
        later(call.profile, lambda: _judge(call, talk, turn, modes))
        return None
    names = _judge(call, talk, turn, modes)
    if names and modes["skills"] == "live":
        return f"[Skills that may fit: {', '.join(names)}. If one does, load it with skill_view.]"
    return None


def expect(call: Call, turn: Turn, entry: store.Entry, picks: list[str]) -> None:
    """Log a suggestion, and keep it to compare with what the agent does."""
    number = store.log(call, entry)
    if picks:
        turn.expected[entry.use] = number, picks
        store.note_followed(call.profile, number, False)


def compare(call: Call, turn: Turn, use: Use, picked: str) -> None:
    number, picks = turn.expected.get(use, (0, []))
    if picked in picks:
        store.note_followed(call.profile, number, True)


def _judge(call: Call, talk: Conversation, turn: Turn, uses: Iterable[Use]) -> list[str]:
    """Returns the skills to suggest."""
    makers = {"routing": routing.question, "skills": skills.question}
    questions = {str(use): q for use in uses if (q := makers[use](call.profile, turn.message))}
    verdicts = ask(call, questions, unasked=True).verdicts
    turn.difficulty = verdicts.get("routing", Verdict())
    if not (verdict := verdicts.get("skills")):
        return []
    fitting = skills.picks(verdict)
    # Hermes replays earlier suggestions, and one that the agent passed over would only nag.
    names = [] if talk.suggested.issuperset(fitting[:1]) else fitting
    talk.suggested.update(names[:1])
    why = "" if names else "it was suggested before" if fitting else "no skill fits"
    outcome, mode = ", ".join(names) or "none", mode_of(call.profile, "skills")
    entry = store.Entry("skills", mode, verdict.source, outcome, why, bool(names))
    later(call.profile, lambda: expect(call, turn, entry, names))
    return names
