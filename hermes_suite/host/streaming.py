"""Hermes 0.19's terminal streams an answer, then drops whatever a plugin appended to it."""

from .internals import loaded


def finish_streamed_answer(session: str, suffix: str) -> None:
    """Send `suffix` down the same stream, in exactly the case where Hermes would drop it."""
    if loaded("cli", "_post_stream_transform_output"):
        return  # this Hermes prints the suffix itself
    agent = loaded("cli", "_active_agent_ref")
    if getattr(agent, "session_id", None) != session:
        return
    stream = agent.stream_delta_callback
    if getattr(getattr(stream, "__self__", None), "_stream_box_opened", False):
        stream(suffix)
