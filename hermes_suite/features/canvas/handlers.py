"""The canvas in a turn, once a plan has been drawn."""

from ...core.command import Call
from ...core.events import (
    AnswerReady,
    Block,
    Context,
    Continue,
    Finishing,
    Footer,
    ToolFinished,
    ToolRequested,
    ToolStarting,
    TurnEnded,
    TurnStarted,
)
from ...host.history.sessions import speaker_of
from ...host.tools import terminal
from ...host.tools.effects import evident_writes, only_reads
from ...host.tools.traits import is_read_as_trusted
from . import messages, states
from . import subagents as delegating
from .tracker import Tracker, rest, tracker_of, trackers_in

_SENT_BACK_AT_MOST = 2
_PATIENCE_SECONDS = 5


def at_turn_start(event: TurnStarted) -> Context | None:
    if not (tracker := tracker_of(event.call)):
        return None

    call = event.call
    if not event.attended and speaker_of(call.profile, call.session) != call.conversation:
        box = delegating.hand_over(tracker.watch, call.session, event.message)
        return Context(
            box
            and messages.tag_lines(
                tracker.watch.plan, [f"Your box is {box}.", *tracker.notes(call)]
            )
        )
    standing = tracker.standing(patience=0.02, thorough=False)
    news, left = tracker.news(call), standing.having(*states.UNPROVEN)
    if not left or tracker.notifier.has_tired:
        return Context(news)
    reminder = f"Unfinished in your plan: {messages.list_unfinished(left)}."
    return Context("\n".join(filter(None, [messages.tag_lines(standing.plan, [reminder]), news])))


def keep_off_held_boxes(event: ToolRequested) -> Block | None:
    call, tool, arguments = event.call, event.tool, event.arguments
    if only_reads(call, tool) or not (tracker := tracker_of(call)):
        return None
    plan = tracker.current_plan()
    if plan.remote or not any(box.is_held_by_user for box in plan.boxes.values()):
        return None
    written = evident_writes(call, tool, arguments, terminal.folder(call, arguments))
    for path in filter(None, map(plan.relative, written)):
        if box := plan.holder_of(path):
            return Block(f"The user has {box.hold} the box {box.id}, so {path} stays as it is.")
    return None


def could_touch_a_held_box(event: ToolRequested) -> bool:
    """By the plan as this process last saw it."""
    tracker = trackers_in(event.call.profile).get(event.call.conversation)
    if not tracker or only_reads(event.call, event.tool):
        return False
    return any(box.is_held_by_user for box in tracker.watch.plan.boxes.values())


def before_tool(event: ToolStarting) -> None:
    own = tracker_of(event.call, trusting=only_reads(event.call, event.tool))
    for tracker in _concerned(event.call):
        tracker.before(event.call, event.tool, event.arguments, own=tracker is own)


def after_tool(event: ToolFinished) -> Context | None:
    call, tool, arguments, result = event.call, event.tool, event.arguments, event.result
    trackers = trackers_in(call.profile).values()
    for tracker in trackers:
        tracker.after(call, tool, arguments, result)
    own = tracker_of(call, trusting=True) if trackers else None
    if own and is_read_as_trusted(tool, result) and not own.is_inside_a_call(call):
        return Context(own.news(call))
    return None


def send_back(event: Finishing) -> Continue | None:
    """Not for a box that was never begun: the user may have asked for the first step alone."""
    if event.attempt >= _SENT_BACK_AT_MOST or not (tracker := tracker_of(event.call)):
        return None

    standing = tracker.standing(_PATIENCE_SECONDS)
    subagents = tracker.watch.writers.subagents
    own, taken = subagents.get(event.call.session), set(subagents.values())
    begun = standing.having(*states.BEGUN)
    left = [v for v in begun if (v.box.id not in taken if own is None else v.box.id == own)]
    advice = (
        f"Not proven yet: {messages.list_unfinished(left)}. Run each check exactly, in "
        f"{standing.plan.root}, and fix what fails. Mark a box with no check done with "
        "canvas_update. If you cannot finish, say so plainly."
    )
    return Continue(
        messages.tag_lines(standing.plan, [*tracker.notes(event.call), advice if left else ""])
    )


def footer(event: AnswerReady) -> Footer | None:
    if not (tracker := tracker_of(event.call)):
        return None

    if (own := tracker.watch.writers.subagents.get(event.call.session)) is not None:
        delegating.take_back(tracker.watch, event.call.session, answered=True)
        return Footer(messages.footer(tracker.standing(patience=0), only=own)) if own else None
    return Footer(tracker.footer(_PATIENCE_SECONDS))


def at_turn_end(event: TurnEnded) -> None:
    call = event.call
    if tracker := trackers_in(call.profile).get(call.conversation):
        delegating.take_back(tracker.watch, call.session, answered=False)
        rest(tracker)


def _concerned(call: Call) -> list[Tracker]:
    """The conversation's own, and any other whose workspace the call starts in."""
    every, start = trackers_in(call.profile), call.cwd.resolve()
    own = every.get(call.conversation)
    return [each for each in every.values() if each is own or start.is_relative_to(each.watch.root)]
