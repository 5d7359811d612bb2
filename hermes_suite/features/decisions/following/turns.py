"""At the start of a turn: how hard it is and which skills fit, in one batch."""

from collections.abc import Iterable

from ....core.command import Call
from ....core.events import Context, TurnStarted
from .. import store
from ..asking import ask
from ..background import later
from ..conversations import Conversation, Turn, conversation
from ..questions import Occasion
from ..settings import Use, mode_of
from ..uses import routing, skills


def started(event: TurnStarted) -> Context | None:
    call, talk = event.call, conversation(event.call)
    turn = talk.turn = Turn(event.message, event.attended)
    # Whoever set up an unattended run has picked its model.
    uses: list[Use] = ["routing", "skills"] if event.attended else ["skills"]
    if shadow := [use for use in uses if mode_of(call.profile, use) == "shadow"]:
        later(call.profile, lambda: _judge(call, talk, turn, shadow, "shadow"))
    live = [use for use in uses if mode_of(call.profile, use) == "live"]
    if names := _judge(call, talk, turn, live, "live"):
        return Context(
            f"[Skills that may fit: {', '.join(names)}. If one does, load it with skill_view.]"
        )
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


def _judge(
    call: Call, talk: Conversation, turn: Turn, uses: Iterable[Use], mode: Occasion
) -> list[str]:
    """Returns the skills to suggest."""
    makers = {"routing": routing.question, "skills": skills.question}
    questions = {str(use): q for use in uses if (q := makers[use](call.profile, turn.message))}
    verdicts = ask(call, questions, mode).verdicts
    if "routing" in verdicts:
        turn.difficulty = verdicts["routing"]
    if not (verdict := verdicts.get("skills")):
        return []
    fitting = skills.picks(verdict)
    # Hermes replays earlier suggestions, and one that the agent passed over would only nag.
    lead = {(mode, name) for name in fitting[:1]}
    names = [] if lead <= talk.suggested else fitting
    talk.suggested |= lead
    why = "" if names else "it was suggested before" if fitting else "no skill fits"
    outcome = ", ".join(names) or "none"
    entry = store.Entry("skills", mode, verdict.source, outcome, why, bool(names))
    later(call.profile, lambda: expect(call, turn, entry, names))
    return names
