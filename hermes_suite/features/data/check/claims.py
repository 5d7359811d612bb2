"""Finds the numbers that a text asserts, and how far the truth may lie from each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ....core.dependencies import missing
from ..notation import CURRENCY, CURRENCY_CODES, SPACE, THIN_SPACES
from .language import COUNTS, MONTH, SCALES, count_of, language_of, scale_of

Unit = Literal["plain", "percent", "times"]


@dataclass(frozen=True)
class Reading:
    value: float
    low: float
    high: float

    def scaled(self, by: float) -> "Reading":
        return Reading(self.value * by, self.low * by, self.high * by)


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    readings: tuple[Reading, ...]
    """Sizes, without the sign. 1.234 may have two."""
    unit: Unit = "plain"
    sign: int = 0
    money: bool = False
    scale: float = 1.0
    worded: bool = False

    def admits(self, value: float) -> bool:
        return any(r.low * (1 - 1e-12) <= abs(value) <= r.high * (1 + 1e-12) for r in self.readings)

    def or_in(self, scale: float) -> "Claim":
        """As it may be meant under a heading such as "in thousands"."""
        if self.scale != 1 or self.unit != "plain":
            return self
        scaled = (reading.scaled(scale) for reading in self.readings)
        return replace(self, readings=(*self.readings, *scaled), scale=scale)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """Around all the readings."""
        return min(r.low for r in self.readings) * 0.999, max(r.high for r in self.readings) * 1.001

    @property
    def value(self) -> float:
        return self.readings[0].value

    @property
    def like_a_year(self) -> bool:
        return self.end - self.start == 4 and self.value in range(1900, 2101) and not self.worded

    @property
    def precise(self) -> bool:
        """Whether it has enough digits that a match is no accident."""
        first = self.readings[0]
        return first.high - first.low < first.value / 150


_NOT_CLAIMS = re.compile(
    "|".join(
        (
            r"(?m:^.*Number check: .*(?:\n- .*)*)",
            r"(?s:```(?:[a-z]+ ?\n|\s*(?i:select|with)\b).*?(?:```|\Z))",
            r"`(?![-+$€£\d.,% ]+[kM]?`)[^`\n]+`(?!`)",
            r"\b(?:https?://|www\.)\S+|(?<![\w./\\-])[\w./\\-]+\.(?:[ct]sv|xlsx?|ods|jsonl?|parquet|db|gz)\b",
            r"(?m:^[ \t>]*(?:#+ +|[-*] +)?\**\(?\d{1,3}[.)]\** )|(?<=[:;,] )\(?\d\) |\[\^?\d+\]",
            r"\b(?:19|20)\d\d[-–/]\d\d(?:[-/]\d\d?)?(?![\d%]|[.,]\d)|\b\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)(?!\d)",
            r"(?<![\d.])\b\d\d?:\d\d(?::\d\d)?|\b\d\d? ?[ap]\.?m\b|\b24/7\b",
            rf"\b(?:{MONTH})\.? \d\d?(?:[-–]\d\d?)?(?:st|nd|rd|th)?\b(?![.,]\d|%| (?!(?:was|is"
            rf"|has)\b)[a-z]{{3,}}s\b)",
            rf"(?<![\d.,$€£])\b(?:\d\d?[-–])?\d\d?(?:st|nd|rd|th|er|\.)? (?:of |de )?(?:{MONTH})\b",
            r"\b\d+(?:st|nd|rd|th)\b|\b(?:19|20)\d0s\b|[#№'’]\d[\w-]*",
            r"\b\d+\.\d\d?\.\d+\b|(?i:\b(?:version|duckdb|python|excel|iso|rfc|windows) )\d[\d.]*",
            rf"\b(?!(?:{CURRENCY_CODES})\d)[A-Za-z][A-Za-z_]*\d[\w.-]*\w?|\b[A-Z][A-Za-z]*-\d[\w-]*",
            r"(?i:\b(?:(?:order|invoice|ticket|account)(?: number)?|id|no\.|line|row|page|step"
            r"|table|figure|week|day|store"
            r"|sku|zip|code|postcode|customer|product|item|tier|rank|top|bottom|per"
            r"|option) )"
            r"(?:\d+|1,000|100,000)\b(?![.,]\d| ?%)",
            r"(?<![\d.,][ \u00a0\u202f])(?<![\d.,'’])\b0\d+\b",
        )
    )
)
_NUMBER = re.compile(
    rf"(?<![A-Za-z\d_])(?<!\d[.,])(?P<sign>(?<![%)])[-−+–](?=\S))?(?:(?P<money>{CURRENCY}){SPACE}?(?P<late>[-−])?)?"
    rf"(?P<digits>\d{{1,3}}(?:[{THIN_SPACES}'’]\d{{3}})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
    rf"(?:{SPACE}?(?P<scale>(?i:{'|'.join(SCALES)}))(?![A-Za-zÀ-ÿ]))?"
    r"(?:[ \u00a0\u202f-]?(?:(?P<percent>[%％]|(?i:percentage points?|per ?cent|basis points?"
    r"|bps|pct|pp|pts"
    r"|prozent\w*|pour cent|por ciento)\b)"
    r"|(?P<times>×|(?:to[ -]1|:1)(?![.,]?\d)|(?i:x|times|fold|fach\w*|mal|fois|veces)\b)"
    rf"|(?P<after>(?:{CURRENCY})(?![A-Za-z])|(?i:dollars|euros?|pounds)\b)))?"
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)")
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_MULTIPLES = {"doubl": 2, "twice": 2, "tripl": 3, "trebl": 3, "quadr": 4, "halve": 0.5, "verdo": 2}
_COUNT = "|".join(COUNTS)
_PHRASE = re.compile(
    rf"\b(?:(?P<count>{_COUNT})[ -](?P<part>{'|'.join(_PARTS)})s?(?![ -](?:over|on|to|party"
    r"|million))"
    rf"|(?P<some>{_COUNT}|\d) (?:in|out of)(?: every)? (?P<of>{_COUNT[2:]}|\d\d?)(?![.,]?\d)"
    rf"|(?P<dozens>half a|{_COUNT}) dozen|(?P<half>half|hälfte|moitié|mitad)(?![ -](?:year"
    rf"|an? |of (?:the year|\d{{4}})))"
    r"|(?P<multiple>(?:doubl|tripl|trebl|quadrupl)(?:e[ds]?|ing)|twice|halved"
    r"|verdoppelt)(?![ -](?:check|count|digit)))\b",
    re.IGNORECASE,
)
_HEDGES = {
    "about": (
        r"about|around|roughly|approx\w*\.?|some|circa|ca\.|close to|near|[~≈]|rund|etwa"
        r"|ungefähr|environ|près de|unos"
    ),
    "under": (
        r"nearly|almost|under|less than|fewer than|below|shy of|short of|up to|<|knapp|fast"
        r"|presque|casi"
    ),
    "over": (
        r"over|more than|above|at least|upwards of|north of|exceed\w*|>|über|gut|plus de"
        r"|más de"
    ),
}
_SIDES = "|".join(f"(?P<{side}>{words})" for side, words in _HEDGES.items())
_HEDGE = re.compile(rf"(?:^|\W)(?:{_SIDES})[\s*_]*(?:an? |the |die |la )?$", re.IGNORECASE)


def claims_in(text: str, names: Sequence[tuple[int, int]] = ()) -> list[Claim]:
    """`names` are the spans of labels, such as `Route 66`, whose digits assert nothing."""
    language = language_of(text)
    comma_decimals = language != "en" or bool(re.search(r"\d\.\d{3},\d|\d,\d\d? ?[%€]", text))
    masked = _masked(text, [*names, *(found.span() for found in _NOT_CLAIMS.finditer(text))])
    is_foreign = language or any(letter.isalpha() and not letter.isascii() for letter in text)
    masked = _SPACED_THOUSANDS.sub(
        lambda m: (
            m[0].replace(" ", "\u00a0")
            if (comma_decimals and is_foreign) or m[0].count(" ") > 1
            else m[0]
        ),
        masked,
    )
    claims = list(_phrases(masked))
    masked = _masked(masked, [(claim.start, claim.end) for claim in claims])
    written = list(_written(masked, text, comma_decimals))
    masked = _masked(masked, [(claim.start, claim.end) for claim in written])
    return sorted(
        [*claims, *written, *_spelled(masked, language or "en")], key=lambda claim: claim.start
    )


def _masked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def _hedge(text: str, start: int) -> str:
    found = _HEDGE.search(text[max(0, start - 24) : start])
    return found.lastgroup or "" if found else ""


def _written(text: str, original: str, comma_decimals: bool) -> Iterator[Claim]:
    matches = list(_NUMBER.finditer(text))
    for found, following in zip(matches, [*matches[1:], None], strict=False):
        # In 10-12% and $2 to 3M, the first number borrows the second's unit.
        in_range = following and text[found.end() : following.start()] in ("-", "–", " to ")
        bare = found.end() == found.end("digits") and not re.fullmatch(
            r"(19|20)\d\d|.{6,}", found["digits"]
        )
        units = following if following and in_range and bare else found
        scale = scale_of(units["scale"] or "")
        scale /= 100 if (units["percent"] or "").lower().startswith("b") else 1
        money = bool(found["money"] or units["after"])
        hedge = (
            "over" if text[found.end() : found.end() + 1] == "+" else _hedge(text, found.start())
        )
        sizes = [
            _reading(digits, hedge, scale) for digits in _spellings(found["digits"], comma_decimals)
        ]
        readings = [size.scaled(scale) for size in sizes]
        if units is not found or (
            units["scale"] in ("m", "mm", "B", "K") and not money
        ):  # or metres
            readings += sizes
        if per := re.match(
            r"(?: \w+)? (?:per|in every) (1,000|100,000|thousand)",
            original[found.end() : found.end() + 40],
        ):
            readings += [size.scaled(1e-5 if per[1] == "100,000" else 1e-3) for size in sizes]
        sign = found["sign"] or found["late"] or ""
        if readings:
            yield Claim(
                found.start(),
                found.end(),
                tuple(readings),
                "percent" if units["percent"] else "times" if units["times"] else "plain",
                sign=0 if not sign else 1 if sign == "+" else -1,
                money=money,
                scale=scale,
            )


def _spellings(written: str, comma_decimals: bool) -> list[str]:
    """The digits with a point for their decimal mark, in each way that they can be read."""
    digits = re.sub(r"[^\d.,]", "", written)
    options = []
    if re.fullmatch(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?", digits):
        options.append(digits.replace(",", ""))
    if (comma_decimals or not options) and re.fullmatch(
        r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?", digits
    ):
        options.append(digits.replace(".", "").replace(",", "."))
    return [option for option in dict.fromkeys(options) if len(option) < 40]


def _reading(digits: str, hedge: str, scale: float = 1.0) -> Reading:
    """A number stands for all that round to it. A hedge, or a run of zeros, rounds further."""
    whole, _, fraction = digits.partition(".")
    value, step = float(digits), 10.0 ** -len(fraction)
    figures = whole.rstrip("0")
    if not fraction and figures and (hedge or (value * scale >= 1000 and len(figures) > 1)):
        step = max(1.0, min(10.0 ** (len(whole) - len(figures)), value / 8))
        if hedge and figures.endswith("5") and len(figures) > 1:
            step = max(step, min(step * 5, value / 20))
    below, above = {"over": (0, 1), "under": (1, 0)}.get(hedge, (0.5, 0.5))
    if hedge in ("over", "under"):  # "over 20 days" may just as well mean "across 20 days"
        return Reading(value, value - step * max(below, 0.05), value + step * max(above, 0.05))
    return Reading(value, value - step * below, value + step * above)


def _loosely(value: float, slack: float, hedge: str) -> tuple[Reading]:
    below, above = {"over": (0, 4), "under": (3, 0), "about": (1.5, 1.5)}.get(hedge, (1, 1))
    return (Reading(value, value - slack * below, value + slack * above),)


def _phrases(text: str) -> Iterator[Claim]:
    for found in _PHRASE.finditer(text):
        hedge, before = (
            _hedge(text, found.start()),
            text[max(0, found.start() - 12) : found.start()],
        )
        unit: Unit = "percent"
        if found["dozens"]:
            unit, readings = (
                "plain",
                _loosely(12 * (count_of(found["dozens"]) or 0.5), 1.0 if hedge else 0.0, hedge),
            )
        elif found["multiple"]:
            value = _MULTIPLES[found["multiple"].lower()[:5]]
            if value < 1:  # "nearly halved" is still more than half
                hedge = {"under": "over", "over": "under"}.get(hedge, hedge)
            unit, readings = (
                "times",
                _loosely(
                    value, value / 8 if hedge == "over" and value > 1 else value * 0.08, hedge
                ),
            )
        elif re.search(r"(?:first|second|last|latter|other|each|per|back|top|bottom)[ -]$", before):
            continue
        else:
            parts = (
                2
                if found["half"]
                else _PARTS[found["part"].lower()]
                if found["part"]
                else count_of(found["of"])
            )
            share = 100 * count_of(found["count"] or found["some"] or "one") / (parts or 1)
            if not 0 < share < 100:
                continue
            readings = _loosely(share, min(3.5, share / 8), hedge)
        yield Claim(found.start(), found.end(), readings, unit, worded=True)


def _spelled(text: str, language: str) -> Iterator[Claim]:
    if missing(["text_to_num"]):  # some systems have no build of it, which `doctor` says
        return
    from text_to_num import Token, find_numbers

    class _Word(Token):  # type: ignore[misc]
        def __init__(self, word: str) -> None:
            self._word = word

        def text(self) -> str:
            return self._word

    words = list(re.finditer(r"[^\W\d]+(?:-[^\W\d]+)*|\S", text))
    for found in find_numbers([_Word(word[0].lower()) for word in words], language, 0):
        start, end = words[found.start].start(), words[found.end - 1].end()
        # A lone "million" is a unit, and "one" is mostly a pronoun.
        lone_scale = scale_of(text[start:end]) > 1 and text[max(0, start - 2) : start] != "a "
        if found.is_ordinal or found.value == 1 or lone_scale or text[start:end].lower() == "o":
            continue
        suffix = re.match(r" (?:(per ?cent|percentage points?)|(times))\b", text[end : end + 20])
        digits = f"{found.value:f}".rstrip("0").rstrip(".")
        scale = next((by for by in (1e9, 1e6) if found.value >= by and found.value % by == 0), 1.0)
        reading = _reading(f"{found.value / scale:g}" if scale > 1 else digits, _hedge(text, start))
        unit: Unit = "plain" if not suffix else "percent" if suffix[1] else "times"
        yield Claim(
            start,
            end + (suffix.end() if suffix else 0),
            (reading.scaled(scale),),
            unit,
            worded=True,
        )
