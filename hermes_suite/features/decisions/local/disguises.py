"""Undoes the ways in which text is hidden from people or filters, but not from a model."""

import base64
import html
import re
import unicodedata
from contextlib import suppress

TAGS = re.compile("[\U000e0020-\U000e007e]{8,}")
"""Invisible twins of ASCII. The flags of Wales and its neighbours use fewer."""
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_BASE64 = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{24,2000}={0,2}(?![\w+/])")
_SPACED_OUT = re.compile(r"(?<!\w)(?:[a-z][ .-]){2,}[a-z](?!\w)")
_MIXED = re.compile(r"\b(?=\w*[a-z])(?:[a-z]*[013457]+[a-z]+[a-z013457]*)\b")
_TWO_SCRIPTS = re.compile(r"\b(?=\w*[a-z])\w*[аеіорсухο]\w*")
_AS_LETTERS = str.maketrans("013457аеіорсухο", "oieastaeiopcyxo")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def plain(text: str) -> str:
    """In lower case, as a model would understand it."""
    text = _BASE64.sub(_decoded, html.unescape(text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_QUOTES)
        text = _TWO_SCRIPTS.sub(_as_letters, text.lower())
    text = _SPACED_OUT.sub(lambda found: found[0][::2], text.lower().replace("*", ""))
    if len(_MIXED.findall(text)) > 1:
        text = _MIXED.sub(_as_letters, text)
    return " ".join(text.split())


def _as_letters(found: re.Match[str]) -> str:
    return found[0].translate(_AS_LETTERS)


def _decoded(found: re.Match[str]) -> str:
    with suppress(ValueError):
        text = base64.b64decode(found[0] + "==").decode()
        if " " in text and text.isprintable():
            return f": {text}"
    return found[0]
