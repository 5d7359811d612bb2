"""Text in a picture: short numbers, labels that fit, and fonts that have their letters."""

import re
from collections.abc import Sequence
from contextlib import suppress

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from wcwidth import wcwidth

_BUNDLED = "DejaVu Sans"  # comes with matplotlib: Latin, Greek, Cyrillic, Arabic and Hebrew
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # in XML
_UNITS = ((1e12, "T"), (1e9, "B"), (1e6, "M"))


def number(value: float) -> str:
    if abs(value) >= 1e15:
        return f"{value:.4g}".replace("-", "−")
    for size, unit in _UNITS:
        if abs(value) >= size:
            return f"{value / size:,.4g}{unit}".replace("-", "−")
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0:.4g}").replace("-", "−")


def ticks(values: Sequence[float]) -> list[str]:
    """Short where that tells them apart."""
    short = list(map(number, values))
    return short if len(set(short)) == len(short) else [f"{value:,.12g}" for value in values]


def width(text: str) -> int:
    return max(
        (sum(max(wcwidth(letter), 0) for letter in line) for line in text.splitlines()), default=0
    )


def wrapped(text: object, columns: int, lines: int = 2) -> str:
    """What does not fit goes from the middle, since labels often differ only at their ends."""
    rest = " ".join(_UNWRITABLE.sub(" ", str(text)).split())
    done: list[str] = []
    while len(done) < lines - 1 and width(rest) > columns:
        line = _head(rest, columns)
        line = line.rpartition(" ")[0] or line
        done.append(line)
        rest = rest[len(line) :].lstrip()
    if width(rest) > columns:
        rest = f"{_head(rest, columns // 2)}…{_head(rest[::-1], columns // 2 - 1)[::-1]}"
    return "\n".join([*done, rest])


def _head(text: str, columns: int) -> str:
    for end, letter in enumerate(text):
        if (columns := columns - max(wcwidth(letter), 0)) < 0:
            return text[:end]
    return text


def fonts_for(text: str) -> tuple[list[str], str]:
    """The families that cover the text between them, and the letters that none here has."""
    missing = {letter for letter in text if letter.isprintable() and not letter.isspace()}
    upright = {f.name for f in fontManager.ttflist if f.style == "normal" and f.weight == 400}
    others = sorted(upright, key=lambda name: ("Sans" not in name, "Mono" in name, name))
    families = []
    for family in (_BUNDLED, *(name for name in others if not name.startswith("Last Resort"))):
        with suppress(OSError, RuntimeError, ValueError):  # removed, or not one that can be drawn
            font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
            if found := {letter for letter in missing if font.get_char_index(ord(letter))}:
                families.append(family)
                missing -= found
        if not missing:
            break
    return families or [_BUNDLED], "".join(sorted(missing))
