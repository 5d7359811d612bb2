"""How people write a number, a date, a missing value or a total in a cell.

The patterns are valid in both Python and DuckDB (RE2).
"""

import re
from dataclasses import dataclass
from enum import Enum

from ..notation import MONTHS, SPACE, THIN_SPACES

_CODES = (
    "AED ALL AMD ARS AUD AZN BAM BDT BGN BHD BOB BRL BWP BYN CAD CHF CLP CNY COP CRC CZK DKK DOP "
    "DZD EGP ETB EUR GBP GBX GEL GHS GTQ HKD HNL HRK HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES "
    "KHR KRW KWD KZT LBP LKR MAD MDL MKD MMK MNT MOP MUR MWK MXN MYR MZN NAD NGN NOK NPR NZD OMR "
    "PAB PEN PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR SEK SGD THB TND TRY TTD TWD TZS UAH "
    "UGX USD UYU UZS VES VND XAF XCD XOF XPF ZAR ZMW BTC ETH"
).replace(" ", "|")
CURRENCY = rf"(?:[A-Z]{{1,3}})?\$|[£¥￥֏؋৳฿៛₠-₿﷼]|{_CODES}|Rs\.?|Rp\.?|RM|KSh|Ksh|Fr\.|kr\.?|S/|R"
is_currency = re.compile(CURRENCY).fullmatch
_AFTER = rf"{CURRENCY}|kr|zł|Kč|Ft|円|元|%|[km]?g|[kcm]?m|m?l|ms|s|min|h|kWh|[kMG]B|°C|°F"
_GROUP = f" {THIN_SPACES}'’"
MINUS = "-−–"
_FLAG = r"(?:[*†‡]+| [bdepru]{1,2}| ?\[[a-z]\])?"  # estimated, provisional and so on

MISSING = (
    rf"(?i)(?:{CURRENCY})?{SPACE}*[-–—]+{SPACE}*€?|[*.?…:x#]+|n[./]?[adp]\.?|k\.a\.|nan|null|none"
    r"|: [a-z]|\\n|[(\[](?:[a-z]{1,2}|n/a|low)[)\]]|tb[acd]|#(?:n/a|nv|div/0!|value!|ref!"
    r"|name\?|num!|null!|spill!|calc!|blocked!|unknown!|field!|connect!|busy!|python!|getting_data)"
)
_TOTAL_WORDS = (
    "(?:grand |sub-? ?|overall )?totals?|sum|ytd|totalsumme|gesamt(?:summe|ergebnis)?"
    "|insgesamt|(?:zwischen)?summe"
    "|(?:sous-)?total général|sous-total|ensemble|total general|total geral|totale|totaal"
    "|totalt|summa"
    "|i alt|yhteensä|razem|celkem|toplam|итого|всего|合計|合计|総計|总计|小計|小计|합계"
)
TOTAL_LABEL = f"(?i)[*_=]* ?(?:{_TOTAL_WORDS})[ :*_=]*"
LED_BY_TOTAL = f"{TOTAL_LABEL}|(?:{_TOTAL_WORDS})[ \u00a0:(,].*"
_STATISTICS = r"(?:min(?:imum)?|max(?:imum)?|median|count|s(?:t[d.]? ?dev|d))\.?:?"
STATISTIC = f"(?i){_STATISTICS}"
LIKE_TOTAL = (
    f"{LED_BY_TOTAL}|{_STATISTICS}|(?:average|mean|overall):?|all(?:[ \u00a0:(,].*)?"
    "|.*[ \u00a0](?:(?:sub)?total|gesamt|ergebnis):?"
)


def digits_pattern(decimal: str, fraction: str = "*") -> str:
    """Digits with `decimal` as their mark. `fraction` says how many may follow it."""
    group = f"[{_GROUP}{',' if decimal == '.' else '.'}]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    return rf"(?:(?:{whole})(?:[{decimal}][0-9]{fraction})?|[{decimal}][0-9]{fraction})"


def number_pattern(digits: str, unit: str | None = None) -> str:
    """Digits with a sign, brackets, a unit or a footnote mark. Groups: unit, digits, unit."""
    before, after = (CURRENCY, _AFTER) if unit is None else (re.escape(unit),) * 2
    sign = f"[{MINUS}+(]?{SPACE}*"
    return f"{sign}({before})?{SPACE}*{sign}({digits})[)]?{SPACE}*({after})?[-)]?{_FLAG}"


_ANY_NUMBER = re.compile(number_pattern(f"[0-9.,{_GROUP}]*[0-9][.,]?(?:[eE][-+]?[0-9]+)?"))
_DIGITS = {mark: re.compile(digits_pattern(mark)) for mark in ".,"}


@dataclass(frozen=True)
class Number:
    digits: str
    unit: str
    exponent: bool
    marks: str
    """The decimal marks under which the digits are well formed: both, for 1.234 or 12."""


def number(text: str) -> Number | None:
    found = _ANY_NUMBER.fullmatch(text)
    if not found or text.count("(") != text.count(")"):
        return None
    if found[1] and found[3] and found[1] != found[3]:  # such as £3m
        return None
    digits, exponent, _ = found[2].strip().lower().partition("e")
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    return Number(digits, found[1] or found[3] or "", bool(exponent), marks) if marks else None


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
    if not (found := _DATE.fullmatch(text)):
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


class Kind(Enum):
    EMPTY = "empty"
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


is_missing = re.compile(MISSING).fullmatch


def kind(cell: str) -> Kind:
    if not cell or is_missing(cell):
        return Kind.EMPTY
    if len(cell) > 64:
        return Kind.TEXT
    return Kind.NUMBER if number(cell) else Kind.DATE if date_formats(cell) else Kind.TEXT
