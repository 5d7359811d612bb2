"""Takes the JSON or the script out of a reply, as models really write one."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_THOUGHT = "think|thinking|thought|reasoning"
# A cut-off reply lacks the closing tag. Some chat templates put the opening one in the prompt.
_THINKING = re.compile(rf"(?is)\A(?:\s*<({_THOUGHT})>.*?(?:</\1>|\Z)|.*?</(?:{_THOUGHT})> *\r?\n)")
_FENCED = re.compile(r"(?ms)(?<![`~])(`{3,}+|~{3,}+)[\w+ ]*+\n(.*?)(?:^[ \t]*\1|\1\Z|(\Z))")
_CUT_OFF = '\nraise SyntaxError("the script was cut off here, so write a shorter one")'

_STRING = r'"(?:[^"\\]|\\.)*+"'
_NOT_JSON = re.compile(rf"(?s)({_STRING})|//[^\n]*|,(?=\s*[}}\]])")
# LaTeX with single backslashes. JSON refuses \sigma, and silently turns \beta into a backspace.
_BACKSLASH = re.compile(
    r'(\\(?![bfrt][a-z]|n(?:u|eq|abla)\b)(?:["\\/bfnrt]|u[\da-fA-F]{4}))|\\',
)
_DECODER = json.JSONDecoder(strict=False)
_MOST_TRIES = 200


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


def objects_in(reply: str) -> Iterator[dict[str, Any]]:
    """The outermost whole ones: of a list that was cut off, its whole items."""
    end = 0
    for opening in list(re.finditer(r'\{\s*+(?://.{0,200}+\s*+)?"', reply))[:_MOST_TRIES]:
        if opening.start() >= end:
            text = reply[opening.start() :]
            with suppress(ValueError, RecursionError):
                found, length = _decoded(text)
                end = opening.start() + length
                yield found


def script_in(reply: str, function: str) -> str:
    """The last block that defines `function`. One that was cut off must not run as if whole."""
    reply = reply.replace("\r\n", "\n")
    defines = re.compile(rf"(?m)^[ \t]*def {function}\b")
    for block in reversed(list(_FENCED.finditer(reply))):
        if defines.search(block[2]):
            ending = "" if block[3] is None else _CUT_OFF
            return f"{textwrap.dedent(block[2]).strip()}{ending}\n"
    texts = (value for found in objects_in(reply) for value in found.values())
    script = next((text for text in texts if isinstance(text, str) and defines.search(text)), reply)
    return script.strip() + "\n"


def _decoded(text: str) -> tuple[dict[str, Any], int]:
    """The object at the start of `text`, and how much of `text` it takes."""
    # The first pass keeps every character in its place, to find the end.
    blanked = _NOT_JSON.sub(lambda found: found[1] or " " * len(found[0]), text)
    length = _DECODER.raw_decode(_BACKSLASH.sub(lambda found: found[1] or "/", blanked))[1]
    return _DECODER.decode(_BACKSLASH.sub(lambda f: f[1] or "\\\\", blanked[:length])), length
