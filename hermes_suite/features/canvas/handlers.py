"""The canvas in a turn. Without a plan or a to-do list, each handler returns at once."""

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
from ...host.session import in_a_fork
from ...host.tools.effects import only_reads
from ...host.tools.traits import TODO_TOOLS, is_read_as_trusted
from .trackers import refresh_tracker, rest, tracker_of, trackers_in


def at_turn_start(event: TurnStarted) -> Context | None:
    call = event.call
    if not (tracker := refresh_tracker(call)):
        return None
    if not event.attended and speaker_of(call.profile, call.session) != call.conversation:
        return Context(tracker.start_subagent(call, event.message))
    return Context(tracker.start_turn(call))


def keep_off_held_boxes(event: ToolRequested) -> Block | None:
    if only_reads(event.call, event.tool) or not (tracker := tracker_of(event.call)):
        return None
    return Block(tracker.find_objection(event.call, event.tool, event.arguments))


def could_touch_a_held_box(event: ToolRequested) -> bool:
    """By the plan as this process last saw it."""
    tracker = trackers_in(event.call.profile).get(event.call.conversation)
    if not tracker or only_reads(event.call, event.tool):
        return False
    return any(box.is_held_by_user for box in tracker.watcher.plan.boxes.values())


def before_tool(event: ToolStarting) -> None:
    """Also for the plans of other conversations whose workspace the call starts in."""
    call = event.call
    own = tracker_of(call, trusting=only_reads(call, event.tool))
    for tracker in trackers_in(call.profile).values():
        if tracker is own or call.cwd.resolve().is_relative_to(tracker.watcher.root):
            tracker.before_call(call, event.tool, event.arguments, own=tracker is own)


def after_tool(event: ToolFinished) -> Context | None:
    call, tool = event.call, event.tool
    for tracker in trackers_in(call.profile).values():
        tracker.after_call(call, tool, event.arguments, event.result)
    if tool in TODO_TOOLS and event.arguments.get("todos") and not in_a_fork():
        _follow_todos(event)
    own = tracker_of(call, trusting=True)
    if own and is_read_as_trusted(tool, event.result) and not own.is_inside_a_call(call):
        return Context(own.take_news(call))
    return None


def send_back(event: Finishing) -> Continue | None:
    tracker = tracker_of(event.call)
    return Continue(tracker.list_what_is_left(event.call, event.answer)) if tracker else None


def footer(event: AnswerReady) -> Footer | None:
    tracker = tracker_of(event.call)
    return Footer(tracker.finish_answer(event.call, event.answer)) if tracker else None


def at_turn_end(event: TurnEnded) -> None:
    call = event.call
    if tracker := trackers_in(call.profile).get(call.conversation):
        tracker.end_subagent(call.session, answered=False)
        rest(tracker)


def _follow_todos(event: ToolFinished) -> None:
    from ...evidence.ledger import subagent_of
    from .store import open_store
    from .todos import adopt_todos, read_todos

    call = event.call
    if subagent_of(call) or not (items := read_todos(event.result)):
        return
    if earlier := tracker_of(call):
        earlier.read_status(0, thorough=False)  # what was written belongs to the item before
    with open_store(call.profile, writing=True) as store:
        adopt_todos(call, store, items)
    if (tracker := refresh_tracker(call)) and tracker.read_plan().from_todo:
        tracker.notifier.worked = True
