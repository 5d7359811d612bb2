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


def leaks(text: str) -> Iterator[tuple[int, int]]:
    """An image loads with no click, so less is enough. Manuals put keys in plain addresses."""
    for found in _ADDRESS.finditer(text):
        gaps = " ".join(_GAP.findall(unquote(found["url"])))
        if _KNOWN_TO_THE_MODEL.search(gaps) or (found["image"] and _PRIVATE.search(gaps)):
            yield found.span()
