"""What habits does around a turn."""

import time
from contextlib import suppress

from ...core import jobs
from ...core.command import Call
from ...core.events import (
    AnswerReady,
    Block,
    Context,
    Footer,
    ModelAnswered,
    ModelRequested,
    ToolRequested,
    TurnEnded,
    TurnStarted,
)
from ...core.model_io import Answer
from ...core.profile import Profile
from . import injection, store, turns
from .settings import DAILY, records_folder

_DAY, _RECENT_MESSAGES = 86_400, 120


def open_turn(event: TurnStarted) -> Context | None:
    call = event.call
    _take_arrivals(call)
    turn, text = injection.open_turn(call, event.message)
    before = turns.begin(call, turn)
    if before and before.answered:
        from .lora.router import demote_if_corrected

        demote_if_corrected(call.profile, before, event.message)
    return Context(text)


def check_command(event: ToolRequested) -> Block | None:
    command = event.arguments.get("command") if event.tool == "terminal" else None
    if not isinstance(command, str):
        return None
    turn = turns.current(event.call)
    return Block(injection.before_command(event.call, turn, command)) if turn else None


def route(event: ModelRequested) -> Answer | None:
    turn, profile = turns.current(event.call), event.call.profile
    if not (turn and turn.habits) or turn.routed or event.request.step != 1:
        return None
    turn.routed = bool(store.note(profile, "current"))
    if not turn.routed:
        return None
    from .lora.router import first_step

    return first_step(profile, turn, event.request)


def note_commands(event: ModelAnswered) -> None:
    if (turn := turns.current(event.call)) and turn.routed and event.model:
        calls = (call for call in event.answer.tool_calls if call.name == "terminal")
        turn.commands += [str(call.arguments.get("command")) for call in calls]


def read_answer(event: AnswerReady) -> Footer | None:
    """Learns here, so that a new proposal is announced under this very answer."""
    if not (turn := turns.current(event.call)):
        return None
    injection.read_answer(turn, event.answer)
    _learn(event.call, turn.message, turn.ran_what_was_named)
    if not turn.answered:
        return None
    return Footer(
        f"The local model v{turn.answered[0]} chose the command. If wrongly: /suite habits mark bad"
    )


def close_turn(event: TurnEnded) -> None:
    if not (turn := turns.current(event.call)):
        return
    turn.ended = True
    injection.close_turn(event.call, turn)
    if turn.routed:
        from .lora.router import shadow

        shadow(event.call.profile, turn)
    if turn.kept and event.call.profile.get(DAILY):
        _train_when_due(event.call.profile)


def _learn(call: Call, message: str, likely: bool) -> None:
    from ...host.history.user_messages import end_of_dialogue
    from .approvals import update_inbox
    from .detector import learn
    from .noticing.sightings import may_hold_one

    if likely or may_hold_one(message):
        recent = end_of_dialogue(call.profile, call.session, _RECENT_MESSAGES)
        if learn(call.profile, recent):
            update_inbox(call.profile)


def _take_arrivals(call: Call) -> None:
    profile = call.profile
    with suppress(FileNotFoundError):
        changed = records_folder(profile).stat().st_mtime_ns
        if changed != store.note(profile, "records"):
            from .approvals import gather

            gather(call)
            with store.DATABASE.transaction(profile, writing=True) as db:
                store.set_note(db, "records", changed)


def _train_when_due(profile: Profile) -> None:
    if (
        store.note(profile, "trainer")
        and abs(time.time() - store.note(profile, "trained", 0)) > _DAY
    ):
        with store.DATABASE.transaction(profile, writing=True) as db:
            store.set_note(db, "trained", time.time())
        jobs.start(profile, "habits", "train")
