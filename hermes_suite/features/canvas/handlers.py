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
from . import delegating, states, wording
from .followers import follower_of, followers_in, rest
from .following import Follower

_SENT_BACK_AT_MOST = 2
_PATIENCE_SECONDS = 5


def at_turn_start(event: TurnStarted) -> Context | None:
    if not (follower := follower_of(event.call)):
        return None

    call = event.call
    if not event.attended and speaker_of(call.profile, call.session) != call.conversation:
        box = delegating.hand_over(follower.watch, call.session, event.message)
        return Context(
            box
            and wording.tagged(follower.watch.plan, [f"Your box is {box}.", *follower.notes(call)])
        )
    standing = follower.standing(patience=0.02, thorough=False)
    news, left = follower.news(call), standing.having(*states.UNPROVEN)
    if not left or follower.teller.has_tired:
        return Context(news)
    reminder = f"Unfinished in your plan: {wording.unfinished(left)}."
    return Context("\n".join(filter(None, [wording.tagged(standing.plan, [reminder]), news])))


def keep_off_held_boxes(event: ToolRequested) -> Block | None:
    call, tool, arguments = event.call, event.tool, event.arguments
    if only_reads(call, tool) or not (follower := follower_of(call)):
        return None
    plan = follower.current_plan()
    if plan.remote or not any(box.is_held_by_user for box in plan.boxes.values()):
        return None
    written = evident_writes(call, tool, arguments, terminal.folder(call, arguments))
    for path in filter(None, map(plan.relative, written)):
        if box := plan.holder_of(path):
            return Block(f"The user has {box.hold} the box {box.id}, so {path} stays as it is.")
    return None


def could_touch_a_held_box(event: ToolRequested) -> bool:
    """By the plan as this process last saw it."""
    follower = followers_in(event.call.profile).get(event.call.conversation)
    if not follower or only_reads(event.call, event.tool):
        return False
    return any(box.is_held_by_user for box in follower.watch.plan.boxes.values())


def before_tool(event: ToolStarting) -> None:
    own = follower_of(event.call, trusting=only_reads(event.call, event.tool))
    for follower in _concerned(event.call):
        follower.before(event.call, event.tool, event.arguments, own=follower is own)


def after_tool(event: ToolFinished) -> Context | None:
    call, tool, arguments, result = event.call, event.tool, event.arguments, event.result
    followers = followers_in(call.profile).values()
    for follower in followers:
        follower.after(call, tool, arguments, result)
    own = follower_of(call, trusting=True) if followers else None
    if own and is_read_as_trusted(tool, result) and not own.is_inside_a_call(call):
        return Context(own.news(call))
    return None


def send_back(event: Finishing) -> Continue | None:
    """Not for a box that was never begun: the user may have asked for the first step alone."""
    if event.attempt >= _SENT_BACK_AT_MOST or not (follower := follower_of(event.call)):
        return None

    standing = follower.standing(_PATIENCE_SECONDS)
    subagents = follower.watch.writers.subagents
    own, taken = subagents.get(event.call.session), set(subagents.values())
    begun = standing.having(*states.BEGUN)
    left = [v for v in begun if (v.box.id not in taken if own is None else v.box.id == own)]
    advice = (
        f"Not proven yet: {wording.unfinished(left)}. Run each check exactly, in "
        f"{standing.plan.root}, and fix what fails. Mark a box with no check done with "
        "canvas_update. If you cannot finish, say so plainly."
    )
    return Continue(
        wording.tagged(standing.plan, [*follower.notes(event.call), advice if left else ""])
    )


def footer(event: AnswerReady) -> Footer | None:
    if not (follower := follower_of(event.call)):
        return None

    if (own := follower.watch.writers.subagents.get(event.call.session)) is not None:
        delegating.take_back(follower.watch, event.call.session, answered=True)
        return Footer(wording.footer(follower.standing(patience=0), only=own)) if own else None
    return Footer(follower.footer(_PATIENCE_SECONDS))


def at_turn_end(event: TurnEnded) -> None:
    call = event.call
    if follower := followers_in(call.profile).get(call.conversation):
        delegating.take_back(follower.watch, call.session, answered=False)
        rest(follower)


def _concerned(call: Call) -> list[Follower]:
    """The conversation's own, and any other whose workspace the call starts in."""
    every, start = followers_in(call.profile), call.cwd.resolve()
    own = every.get(call.conversation)
    return [each for each in every.values() if each is own or start.is_relative_to(each.watch.root)]
