"""Hermes 0.19's terminal and API server stream an answer, then drop what a plugin appends to it."""

import sys
from traceback import walk_stack


def finish_streamed_answer(suffix: str) -> None:
    """Send `suffix` down the same stream, in exactly the cases where Hermes would drop it.

    No hook is given the agent, so it is taken from the frame that called this one. A Hermes that
    delivers the suffix itself keeps the untransformed answer there, or calls from another thread.
    """
    callers = (frame for frame, _ in walk_stack(sys._getframe()))
    turn = next((frame for frame in callers if frame.f_code.co_name == "finalize_turn"), None)
    if turn is None or "_pre_transform_response" in turn.f_code.co_varnames:
        return
    agent = turn.f_locals["agent"]
    stream = agent.stream_delta_callback
    in_terminal = getattr(getattr(stream, "__self__", None), "_stream_box_opened", False)
    if stream and (in_terminal or agent.platform == "api_server"):
        stream(suffix)


def end_streamed_attempt() -> None:
    """The same terminal would run a sent-back answer and the next one together, in mid-line."""
    for frame, _ in walk_stack(sys._getframe()):
        if stream := getattr(frame.f_locals.get("agent"), "stream_delta_callback", None):
            if getattr(getattr(stream, "__self__", None), "_stream_box_opened", False):
                stream("\n\n(Hermes Suite has sent this answer back.)\n\n")
            return
