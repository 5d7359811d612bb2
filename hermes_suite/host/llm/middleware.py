"""Turns each request to the model into events, and carries out what the features reply."""

import sys
import time
from collections.abc import Callable
from traceback import walk_stack
from typing import TYPE_CHECKING, Any

from ...core import failures
from ...core.command import Call
from ...core.dispatcher import Suite
from ...core.events import ModelAnswered, ModelRequested, RerouteFailed
from ...core.model_io import Answer, Changes, Request, Usage
from ..home.profiles import active_profile
from ..session import agent_call, in_a_fork, is_attended

if TYPE_CHECKING:
    from .provider_formats import Wire

_SWITCH_NOTES = ("[Note: model was just switched", "[System: The active model for this chat has")


class ModelRequests:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite

    def llm_execution(
        self, request: Any, next_call: Callable[[Any], Any], api_mode: str = "", **context: Any
    ) -> Any:
        """If this raises before `next_call`, Hermes sends the request as it was."""
        if not (wire := self._wire(api_mode)):
            return next_call(request)
        started = time.monotonic()
        call = agent_call(
            self._suite,
            context.get("session_id"),
            context.get("task_id"),
            turn_id=context.get("turn_id"),
        )
        if not (asked := _read(call, wire, request, context)):
            return next_call(request)
        reply, model = self._reply(call, asked), ""
        if isinstance(reply, Answer):
            response, answered = wire.response(reply, asked.model), (reply, Usage())
            _stream(reply)
        else:
            model = reply.model or asked.model
            response = self._send(call, asked, model, wire.changed(request, reply), next_call)
            try:
                answered = wire.answer(response), wire.usage(response)
            except (AttributeError, LookupError, TypeError):  # Hermes rejects it, and tries again
                return response
        seconds = time.monotonic() - started
        self._suite.emit(ModelAnswered(call, asked, *answered, model, seconds))
        return response

    def _wire(self, api_mode: str) -> "Wire | None":
        """None where the request is no feature's business."""
        if in_a_fork() or not self._suite.listens(active_profile(), ModelRequested, ModelAnswered):
            return None
        from .provider_formats import WIRES

        return WIRES.get(api_mode)

    def _reply(self, call: Call, asked: Request) -> Answer | Changes:
        changes, offered = None, {tool.name for tool in asked.tools}
        for reply in self._suite.replies(ModelRequested(call, asked)):
            if isinstance(reply, Changes):
                changes = changes or reply
            elif isinstance(reply, Answer):
                called = {tool_call.name for tool_call in reply.tool_calls}
                if (called or reply.text.strip()) and called <= offered:
                    return reply
        return changes or Changes()

    def _send(
        self, call: Call, asked: Request, model: str, request: Any, send: Callable[[Any], Any]
    ) -> Any:
        if model == asked.model:
            return send(request)
        try:
            return send(request)
        except Exception as error:
            if isinstance(getattr(error, "original", error), InterruptedError):
                raise
        # `send` works once. Hermes would take the error for its own model's and give up, or shrink
        # the context; after a lost connection it just asks again.
        self._suite.emit(RerouteFailed(call, asked, model))
        raise ConnectionError("The model that Hermes Suite chose for this turn did not answer.")


def tells_of_a_switch(request: Request) -> bool:
    """`/model` can change the default as well, and then only Hermes's note shows the choice."""
    said = (message.text[:4000] for message in request.messages if message.role != "tool")
    return any(note in text for text in said for note in _SWITCH_NOTES)


def _read(call: Call, wire: "Wire", request: Any, context: dict[str, Any]) -> Request | None:
    try:
        return wire.request(request)._replace(
            turn=context.get("turn_id") or "",
            step=context.get("api_call_count") or 1,
            attended=is_attended(context.get("platform")),
        )
    except (AttributeError, LookupError, TypeError) as error:
        failures.record(call.profile, "reading a request to the model", error)
        return None


def _stream(answer: Answer) -> None:
    """Some of Hermes's clients show only what was streamed. The agent is in a calling frame."""
    if answer.tool_calls:
        return
    for frame, _ in walk_stack(sys._getframe()):
        if stream := getattr(frame.f_locals.get("agent"), "_fire_stream_delta", None):
            stream(answer.text)
            return
