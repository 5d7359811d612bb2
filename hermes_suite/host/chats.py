"""What Hermes adds to a message that comes in, and what it makes of one that goes out."""

import re

_OWN_MESSAGE = re.compile(
    r"\s*\[(?:IMPORTANT:|ASYNC DELEGATION |Background process |Continuing toward |/loop wakeup "
    r"|Heartbeat — |Session was just handed off )"
)
_NOTES = re.compile(
    r"\A(?:\s*\[(?:System note|Note:|Replying to|The user |Triggering message id).*?\](?=\n|\Z))+",
    re.S,
)
_VOICE = re.compile(r'\[The user sent a voice message[^"\]]*"(.*?)"\]', re.S)
_DIRECTIVES = re.compile(
    r"(?i)(?<=MEDIA)(?=:\s*(?:[^\w\s]|[a-z]:))|(?<=[!\[])(?=\[)|(?<=\[)(?=SILENT)|(?<=<)(?=img)"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Replacement(str):
    """From a handler of `AnswerReady`: stands in place of the answer, not under it."""


def own_words(message: str) -> str:
    """What the person typed or said. Nothing, if the message is a notice or a skill's text."""
    return "" if _OWN_MESSAGE.match(message) else _NOTES.sub("", _VOICE.sub(r"\1", message)).strip()


def inert(text: str) -> str:
    """Text that a chat only shows: it attaches no file, loads no picture and silences nothing."""
    return _DIRECTIVES.sub(" ", _CONTROLS.sub("", text))
