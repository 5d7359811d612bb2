"""Around each request to the model: which model gets it, and how much of the history."""

from functools import partial

from ....core.command import Call
from ....core.events import ModelAnswered, ModelRequested, RerouteFailed
from ....core.model_io import Changes, Request
from ....host.llm.client import estimate_tokens
from ....host.llm.middleware import tells_of_a_switch
from ....host.llm.model_catalog import is_chosen_by_hand
from .. import store
from ..background import later, run_use
from ..conversations import Conversation, Turn, conversation
from ..questions import Occasion
from ..settings import mode_of
from ..uses import compaction, routing
from ..uses.routing import Route

_COMPACT_EVERY = 50_000
"""Tokens of growth. In between, what is sent stays the same, so the provider's cache holds."""


def requested(event: ModelRequested) -> Changes | None:
    call, request, talk = event.call, event.request, conversation(event.call)
    talk.first_model = talk.first_model or request.model
    talk.switched |= request.model != talk.first_model or tells_of_a_switch(request)
    results = run_use(call.profile, "compaction", partial(_compact, call, talk, request))
    changes = Changes(results=results or {})
    if mode_of(call.profile, "routing") == "live":
        turn, route = talk.turn, _route(call, talk, talk.turn, request)
        later(call.profile, lambda: _log_route(call, turn, route, "live"))
        changes = changes._replace(model=route.model, most_tokens=routing.ANSWER_TOKENS)
    return changes if changes.model or changes.results else None


def answered(event: ModelAnswered) -> None:
    call, talk = event.call, conversation(event.call)
    turn, mode = talk.turn, mode_of(call.profile, "routing")

    def count() -> None:
        rerouted = event.model != event.request.model
        if mode == "shadow":
            route = _route(call, talk, turn, event.request)
            _log_route(call, turn, route, mode)
            rerouted = bool(route.model)
        if rerouted:
            tokens = event.usage.sent + event.usage.received or routing.tokens_in(event.request)
            store.add_tokens(call.profile, turn.routing_entry, tokens)

    if event.model and mode != "off" and turn.attended:
        later(call.profile, count)


def failed(event: RerouteFailed) -> None:
    routing.rest(event.call.profile, event.model)
    entry = store.Entry("routing", "live", "local", "keep", f"{event.model} gave an error")
    later(event.call.profile, lambda: store.log(event.call, entry))


def _route(call: Call, talk: Conversation, turn: Turn, request: Request) -> Route:
    """Asked anew for each request, since a tool's result can outgrow the cheap model."""
    if talk.switched or is_chosen_by_hand(call.profile, request.model):
        return Route("", "the user chose the model")
    if turn.escalated or request.step > routing.MOST_STEPS or not request.attended:
        return Route("", "the turn is not a short one")
    vision = any(message.images for message in request.messages)
    needed = routing.needs(routing.tokens_in(request), tools=bool(request.tools), vision=vision)
    route = routing.route(call.profile, turn.difficulty, needed)
    turn.escalated = not route.model
    return route


def _log_route(call: Call, turn: Turn, route: Route, mode: Occasion) -> None:
    """Once a turn."""
    if turn.attended and not turn.routing_entry:
        outcome, source = route.model or "keep", turn.difficulty.source
        entry = store.Entry("routing", mode, source, outcome, route.why, bool(route.model))
        turn.routing_entry = store.log(call, entry)


def _compact(call: Call, talk: Conversation, request: Request, mode: Occasion) -> dict[str, str]:
    tokens, parts = routing.tokens_in(request), compaction.old_results(request)
    talk.compacted_at = min(talk.compacted_at, tokens)  # Hermes's own compression shrinks it
    if parts and tokens >= talk.compacted_at + _COMPACT_EVERY:
        talk.compacted_at = tokens
        judged = compaction.fates(call, talk.turn.message, parts, mode)
        short = compaction.replacements(parts, judged)
        talk.shortened = {name: (hash(parts[name]), text) for name, text in short.items()}
        saved = sum(estimate_tokens(parts[n]) - estimate_tokens(short[n]) for n in short)
        source = next(iter(judged.verdicts.values())).source
        outcome = f"shorten {len(short)} of {len(parts)}"
        entry = store.Entry("compaction", mode, source, outcome, "", bool(short), saved)
        later(call.profile, lambda: store.log(call, entry))
    # Some providers use the id of a call again, for another result.
    ids = [message.answers for message in request.messages]
    return {
        name: text
        for name, (original, text) in talk.shortened.items()
        if original == hash(parts.get(name)) and ids.count(name) == 1
    }
