"""How people write a date, a time or a duration. The patterns are valid in Python and DuckDB."""

import re
from collections.abc import Iterable

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OTHER_MONTH_NAMES = (
    "januar|januari|jänner|janvier|janv|enero|ene|gennaio|gen|janeiro",
    "februar|februari|février|févr|fév|febrero|febbraio|fevereiro|fev",
    "märz|mär|mrz|maart|mrt|mars|marzo|março",
    "avril|avr|abril|abr|aprile",
    "mai|mei|maj|mayo|maggio|mag|maio",
    "juni|juin|junio|giugno|giu|junho",
    "juli|juillet|juil|julio|luglio|lug|julho",
    "augustus|augusti|août|agosto|ago",
    "sept|septembre|septiembre|settembre|setembro|set",
    "oktober|okt|octobre|octubre|ottobre|ott|outubro|out",
    "novembre|noviembre|novembro",
    "dezember|dez|décembre|déc|diciembre|dicembre|dic|dezembro",
)
_ZONES = {
    "-1000": "HST", "-0800": "PST", "-0700": "PDT|MST", "-0600": "MDT|CST", "-0500": "CDT|EST",
    "-0400": "EDT", "+0000": "GMT|WET", "+0100": "CET|MEZ|BST|WEST", "+0200": "CEST|MESZ|EET|SAST",
    "+0300": "EEST|MSK", "+0530": "IST", "+0800": "SGT|HKT|AWST", "+0900": "JST|KST",
    "+1000": "AEST", "+1100": "AEDT", "+1200": "NZST", "+1300": "NZDT",
}  # fmt: skip
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_WEEKDAY = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in WEEKDAYS)
Rewrite = tuple[str, str]
WHOLE_MONTHS: tuple[Rewrite, ...] = (
    (rf"(?i)^({MONTH})(?:[-/ ]|, )?(\d{{4}})$", r"1 \1 \2"),
    (rf"(?i)^({MONTH})(?:-| ?['’])(\d\d)$", r"1 \1 \2"),
    (rf"(?i)^(\d{{4}})[-/ ]({MONTH})$", r"1 \2 \1"),
    (r"^(\d\d?)[-/](\d{4})$", r"\2-\1-1"),
    (r"^(\d{4})[M年](\d\d?)月?$", r"\1-\2-1"),
)
REWRITES: tuple[Rewrite, ...] = (
    (rf"(?i)^(?:{_WEEKDAY})\.?,? ", ""),
    (r"(?i) as of .*| \(.*\)$", ""),
    (r"(?i)(\d)(?:st|nd|rd|th|er)\b", r"\1"),
    (r"(?i) (?:of|de|at|um) ", " "),
    (r"(\d)\.( \d\d?:|$)", r"\1\2"),
    ("[\u00a0\u202f]| {2,}", " "),
    *(
        (rf"(?i)(^|[-/. ])(?:{names})([-/., ])", rf"\1{month[:3]}\2")
        for month, names in zip(MONTHS, _OTHER_MONTH_NAMES, strict=True)
    ),
    (rf"(?i)({MONTH})\.([- ])", r"\1\2"),
    (r" ?(?:GMT|UTC) ?([-+])(\d)((?::\d\d)?)$", r" \1<0>\2\3"),
    (r" ?(?:GMT|UTC) ?([-+])", r" \1"),
    ("<0>", "0"),  # since \10 would name a tenth group
    *((f" (?:{names})$", f" {offset}") for offset, names in _ZONES.items()),
    (r" (?:[ECMP]T|Uhr)$", ""),
    *WHOLE_MONTHS,
)
"""In turn, these bring a date to a form that strptime reads."""
OFFSET = r" ?[-+]\d\d(?::?\d\d)?$"
CLOCK = r"(?i)-?\d{1,5}:[0-9]{2}(?::[0-9]{2})?(?:\.\d+)?(?: ?[ap]m)?"
_PART = r"\d+(?:\.\d+)? ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)"
SPAN = f"(?i){_PART}(?:,? ?{_PART})*"
is_clock, is_span = re.compile(CLOCK).fullmatch, re.compile(SPAN).fullmatch
_may_be_a_date = re.compile(
    r"(?i)^(?:[a-z]+\.?,? )?\d+[-/.年M ] ?\d"
    rf"|(?<![^\W\d])(?:{MONTH}|{'|'.join(_OTHER_MONTH_NAMES)})(?![^\W\d])"
).search
"""Spares most text the rewrites."""


def rewrite(text: str) -> tuple[str, list[Rewrite]]:
    """The text in its plain form, and the rewrites that it took."""
    used = []
    for pattern, replacement in REWRITES:
        if (changed := re.sub(pattern, replacement, text)) != text:
            text = changed
            used.append((pattern, replacement))
    return text, used


def calendar_order(values: Iterable[str]) -> list[str]:
    """Names of months, weekdays or quarters in time order. Nothing, unless all are of one kind.

    A year or a week starts where the values do, if they run on from there.
    """
    given = list(values)
    for names in (MONTHS, WEEKDAYS):
        places = {form.lower(): n for n, name in enumerate(names) for form in (name, name[:3])}
        places |= {"sept": 8} if names is MONTHS else {}
        if all(value.lower() in places for value in given):
            numbers = [places[value.lower()] for value in given]
            steps = [(number - numbers[0]) % len(names) for number in numbers]
            runs_on = len(steps) > 2 and steps == list(range(len(steps)))
            return given if runs_on else sorted(given, key=lambda value: places[value.lower()])
    quarters = {v: re.fullmatch(r"(?i)([QH]\d)[-/ ']*(?:FY ?)?(\d\d|\d{4})", v) for v in given}
    keys = {value: (found[2], found[1].upper()) for value, found in quarters.items() if found}
    return sorted(keys, key=keys.__getitem__) if len(keys) == len(given) else []


_MONTH_FORMATS = {name.lower(): "%B" for name in MONTHS}
_MONTH_FORMATS |= {name[:3].lower(): "%b" for name in MONTHS}
_DATE = re.compile(
    r"(?P<a>\d{4}|\d\d?|[a-z]{3,9})(?P<s1>[-/. 年] ?)(?P<b>\d\d?|[a-z]{3,9})(?P<s2>[-/.,月] ?| )"
    r"(?P<c>\d{4}|\d\d?)(?P<s3>日?)"
    r"(?:(?P<s4>,? |t)\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d{1,9})?(?P<half> ?[ap]m)?"
    r"(?P<zone> ?(?:z|utc|[+-]\d\d(?::?\d\d)?))?)?",
    re.IGNORECASE | re.ASCII,
)
ORDERS = ("dmy", "mdy", "ymd")


def date_formats(text: str) -> dict[str, str]:
    """A strptime format for each of the `ORDERS` in which `text` could be a date."""
    if not _may_be_a_date(text) or not (found := _DATE.fullmatch(rewrite(text)[0])):
        return {}
    a, b, c = found["a"].lower(), found["b"].lower(), found["c"]
    year = {4: "%Y", 2: "%y"}.get(len(c))
    fields: dict[str, tuple[str | None, ...]]
    if a.isalpha():
        fields = dict.fromkeys(ORDERS, (_MONTH_FORMATS.get(a), "%d" if b.isdigit() else None, year))
    elif len(a) == 4:
        fields = dict.fromkeys(ORDERS, ("%Y", _MONTH_FORMATS.get(b, "%m"), "%d"))
    elif b.isalpha():
        fields = dict.fromkeys(ORDERS, ("%d", _MONTH_FORMATS.get(b), year))
    elif found["s1"].strip() and found["s1"] == found["s2"]:
        fields = {"dmy": ("%d", "%m", year), "mdy": ("%m", "%d", year)}
        fields |= {"ymd": ("%y", "%m", "%d")} if len(a) == len(c) == 2 else {}
    else:
        return {}
    rest = found["s3"] + _time_format(found)
    return {
        order: f"{x}{found['s1']}{y}{found['s2']}{z}{rest}"
        for order, (x, y, z) in fields.items()
        if x and y and z
    }


def _time_format(found: re.Match[str]) -> str:
    if not found["s4"]:
        return ""
    half, zone, fraction = found["half"] or "", found["zone"] or "", found["fraction"] or ""
    return (
        f"{found['s4']}{'%I' if half else '%H'}:%M{':%S' if found['seconds'] else ''}"
        f"{'.%n' if len(fraction) > 7 else '.%f' if fraction else ''}"
        f"{half and half[:-2] + '%p'}{re.sub(r'[+-].*', '%z', zone)}"
    )
