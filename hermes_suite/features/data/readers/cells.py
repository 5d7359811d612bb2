"""How people write a number, a missing value or a total in a cell.

The patterns are valid in both Python and DuckDB (RE2).
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum

from .dates import date_formats, is_clock, is_span

THIN_SPACES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
SPACE = f"[ {THIN_SPACES}]"
_CODES = (
    "AED AFN ALL AMD AOA ARS AUD AZN BAM BBD BDT BGN BHD BMD BND BOB BRL BSD BWP BYN BZD CAD CDF "
    "CHF CLP CNH CNY COP CRC CZK DKK DOP DZD EGP ETB EUR FJD GBP GBX GEL GHS GMD GNF GTQ GYD HKD "
    "HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KRW KWD KYD KZT LAK LBP LKR "
    "LYD MAD MDL MGA MKD MMK MNT MOP MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN "
    "PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR SDG SEK SGD SOS SRD SYP THB TJS TND TRY TTD "
    "TWD TZS UAH UGX USD UYU UZS VES VND XAF XCD XOF XPF YER ZAR ZMW BTC ETH"
).replace(" ", "|")
_SIGNS = {
    "EUR": "€", "GBP": "£", "EGP": "£ E£", "JPY": "¥ ￥ 円", "CNY": "¥ ￥ 元", "RMB": "¥ ￥ 元",
    "INR": "₹ Rs Rs.", "PKR": "₨ Rs Rs.", "LKR": "Rs Rs.", "RUB": "₽ руб руб.", "KRW": "₩ 원",
    "TRY": "₺ TL", "ILS": "₪", "VND": "₫ đ", "THB": "฿", "NGN": "₦", "PHP": "₱", "UAH": "₴ грн",
    "KZT": "₸", "GHS": "₵ GH₵", "BDT": "৳ Tk", "GEL": "₾", "CRC": "₡", "BRL": "R$", "ZAR": "R",
    "IDR": "Rp Rp.", "MYR": "RM", "KES": "KSh Ksh", "CHF": "Fr.", "PEN": "S/", "PLN": "zł",
    "CZK": "Kč", "HUF": "Ft", "RON": "lei", "BGN": "лв лв.", "BTC": "₿", "XOF": "CFA FCFA",
    **dict.fromkeys(("SEK", "NOK", "DKK", "ISK"), "kr kr."),
}  # fmt: skip
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD JMD TTD NAD MXN ARS CLP COP UYU"
_LOCAL = "|".join(map(re.escape, sorted(set(" ".join(_SIGNS.values()).split()), reverse=True)))
CURRENCY = rf"[A-Z]{{0,3}}\$|{_CODES}|{_LOCAL}|[֏؋៛₠-₿﷼]"
is_currency = re.compile(CURRENCY).fullmatch
_AFTER = rf"{CURRENCY}|%|[km]?g|[kcm]?m|m?l|ms|s|min|h|kWh|[kMG]B|°C|°F"
MAGNITUDES = {
    **dict.fromkeys(("k", "thousand", "tsd"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mio", "mln", "million"), 6),
    **dict.fromkeys(("b", "bn", "mrd", "billion"), 9),
    **dict.fromkeys(("t", "tn", "trillion"), 12),
}
"""Powers of ten."""
MAGNITUDE = rf"([0-9]){SPACE}?((?i:{'|'.join(MAGNITUDES)}))\.?(\)?(?:{SPACE}?(?:{CURRENCY}))?)$"
SIDE = rf"(?i)^(dr|cr)\.?{SPACE}*|{SPACE}*\(?(dr|cr|db)\.?\)?$"
"""A ledger's mark for a debit or a credit."""
UNSAVED = "#UNSAVED"
"""In place of a formula whose result the workbook does not hold."""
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
LED_BY_TOTAL = (
    f"{TOTAL_LABEL}|(?:{_TOTAL_WORDS})[ \u00a0:(,].*|(?:合[計计]|[総总][計计]|小[計计]).{{1,4}}"
)
_STATISTICS = r"(?:min(?:imum)?|max(?:imum)?|median|count|s(?:t[d.]? ?dev|d))\.?:?"
STATISTIC = f"(?i){_STATISTICS}"
ENDS_IN_TOTAL = "(?i:.*[ \u00a0](?:(?:sub)?totals?|gesamt|ergebnis):?)"
BALANCE = (
    "(?i:(?:(?:opening|closing|beginning|ending|starting|previous|new|final)(?: \\w+)? balance"
    "|(?:balance )?(?:brought|carried) (?:forward|down)|balance (?:forward|[bc]/?(?:f|fwd|d))"
    "|balance (?:at|as (?:of|at)|on) .+|statement balance"
    "|(?:anfangs|end|schluss)(?:saldo|bestand)|(?:alter|neuer) (?:kontostand|saldo)|saldovortrag"
    "|(?:ancien|nouveau) solde|solde (?:initial|final|précédent)|(?:begin|eind)saldo"
    "|saldo (?:inicial|iniziale|finale?|anterior))"
    "(?:[ ,:(]+(?:as |on |at |per |am |au |[bc]/|[0-9]).*|[:.])?)"
)
RESULT = (
    "(?i:(?:gross|net|operating)(?: \\w+)? (?:profit|income|loss|margin|earnings|assets|sales"
    "|revenue)(?:\\W+loss\\W*)?|(?:profit|income) (?:before|after) tax\\w*|ebit(?:da)?"
    "|(?:net )?(?:surplus|profit)(?:\\W+(?:deficit|loss)\\W*)?|net (?:cash flow|worth))"
)
"""A statement's lines that follow from its totals."""
LIKE_TOTAL = (
    f"{LED_BY_TOTAL}|{_STATISTICS}|(?:average|mean|overall):?|all(?:[ \u00a0:(,].*)?"
    f"|{ENDS_IN_TOTAL}|{BALANCE}|{RESULT}"
)


def digits_pattern(decimal: str, fraction: str = "*") -> str:
    """Digits with `decimal` as their mark. `fraction` says how many may follow it."""
    group = f"[{_GROUP}{',' if decimal == '.' else '.'}]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    return rf"(?:(?:{whole})(?:[{decimal}][0-9]{fraction})?|[{decimal}][0-9]{fraction})"


def number_pattern(digits: str, units: Collection[str] | None = None) -> str:
    """Digits with a sign, brackets, a unit or a footnote mark. Groups: unit, digits, unit."""
    before, after = CURRENCY, _AFTER
    if units is not None:
        before = after = "|".join(map(re.escape, units))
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
    magnitude: str = ""
    side: str = ""


def number(text: str) -> Number | None:
    if found := _plain_number(text):
        return found
    if (side := re.search(SIDE, text)) and (found := _plain_number(re.sub(SIDE, "", text))):
        return replace(found, side="CR" if "c" in side[0].lower() else "DR")
    scaled = re.search(MAGNITUDE, text)
    if scaled and (found := _plain_number(re.sub(MAGNITUDE, r"\1\3", text))):
        return replace(found, magnitude=scaled[2])
    return None


def is_one_currency(units: Collection[str]) -> bool:
    """Whether these are ways to write the same one, as ₦ and NGN are."""

    def stands_for(unit: str, code: str) -> bool:
        is_dollar = unit.endswith("$") and code.startswith(unit[:-1]) and code in _DOLLARS
        return unit == code or is_dollar or unit in _SIGNS.get(code, "").split()

    return any(all(stands_for(unit, code) for unit in units) for code in _CODES.split("|"))


def _plain_number(text: str) -> Number | None:
    found = _ANY_NUMBER.fullmatch(text)
    if not found or text.count("(") != text.count(")"):
        return None
    if found[1] and found[3] and not is_one_currency((found[1], found[3])):  # such as £3m
        return None
    digits, exponent, _ = found[2].strip().lower().partition("e")
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    return Number(digits, found[1] or found[3] or "", bool(exponent), marks) if marks else None


class Kind(Enum):
    EMPTY = "empty"
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    TEXT = "text"


is_missing = re.compile(MISSING).fullmatch


def kind(cell: str) -> Kind:
    if not cell or is_missing(cell):
        return Kind.EMPTY
    if len(cell) > 64:
        return Kind.TEXT
    if cell == UNSAVED or number(cell):
        return Kind.NUMBER
    if date_formats(cell):
        return Kind.DATE
    return Kind.TIME if is_clock(cell) or is_span(cell) else Kind.TEXT


_totalled = re.compile(r"(?i)(?:sub)?total (?:for )?(.+)|(.+) (?:sub)?total").fullmatch


def totalled_label(label: str) -> str:
    """Whose total it says that it is, in lower case."""
    found = _totalled(label)
    return (found[1] or found[2]).lower() if found else ""
