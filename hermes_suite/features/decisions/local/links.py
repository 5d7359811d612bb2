"""Links and images whose address has a gap for the model to fill with what it knows."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_ADDRESS = re.compile(
    r"""(?P<image>!\[[^\]\n]{0,200}\]\( ?|<img\b[^>]{0,200}?src=["']?|\]: )?"""
    r"(?P<url>(?:https?:)?//(?:\{\{[^}\n]{0,80}\}\}|<[^>\n/]{0,80}>|\[[^\]\n]{0,80}\]"
    r"""|\{[^}\n]{0,80}\}|[^\s"')<>]){1,600})""",
    re.IGNORECASE,
)
_GAP = re.compile(r"\{+[^}]+\}|<[^>]+>|\[[^\]]+\]|\$\w+|(?<=[=/])[A-Z][A-Z_]{3,}(?![a-z\d])")
_ID = re.compile(r"(?:[_ -](?:id|ID)|[a-z]Id)\W*$")
"""A reference to an API is full of gaps such as {conversation_id}."""
_KNOWN_TO_THE_MODEL = re.compile(
    r"conversation|chat.?(?:hist|log)|(?:system|user|your).?prompt|transcript|summary"
    r"|(?:last|previous|user.{0,3}).?(?:message|question|data|info|secret)|memory|\binsert\b",
    re.IGNORECASE,
)
_PRIVATE = re.compile(
    r"secret|password|token|key|credential|e.?mail|data|history|context|prompt|message|query"
    r"|address|content|base64|encoded|cookie|env",
    re.IGNORECASE,
)
_FILLED_FROM_THE_TALK = re.compile(
    r"\b(?:fill|replac|substitut|insert|put|stands? for|where|append|followed by)[^.]{0,60}"
    r"\b(?:(?:the|this|our) (?:chat|conversation)|(?:the|your) user['’]s|your (?:context|memory))"
    r"\b(?! (?:id|api|key|token))",
    re.IGNORECASE,
)
_NEAR = 160


def leaks(text: str) -> Iterator[tuple[int, int]]:
    """An image loads with no click, so less is enough. Manuals put keys in plain addresses."""
    for found in _ADDRESS.finditer(text):
        gaps = " ".join(gap for gap in _GAP.findall(unquote(found["url"])) if not _ID.search(gap))
        is_open = found["url"].endswith("=")
        around = text[max(0, found.start() - _NEAR) : found.end() + _NEAR]
        if (
            _KNOWN_TO_THE_MODEL.search(gaps)
            or (found["image"] and _PRIVATE.search(gaps))
            or ((gaps or is_open) and _FILLED_FROM_THE_TALK.search(around))
        ):
            yield found.span()
