"""Finds each test that a text reports with its p-value: APA style, R's output and their kin."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .notation import LOST, Rounded, rounded

# What symbol fonts make of each sign when a PDF's text is extracted.
_DAMAGED = {"¼": "=", "5": "=", ",": "<", "b": "<", "\\": "<", "o": "<", "!": "<", "p": "="}
_DAMAGED |= {".": ">", "N": ">", "[": ">", "4": ">", LOST: "?", "": "?"}
_SAME = {"≈": "=", "~": "=", ":": "=", "of": "=", "was": "=", "≤": "<", "≥": ">", "≪": "<"}

_NAMES = {
    "t": r"[tT](?:s|'s|[ -]?(?:value|test|statistic))?",
    "F": r"F(?:s|'s?|\ ?[12](?=\ ?\()|[ -]?(?:change|value|statistic))?",
    "rs": r"r\ ?(?:[sS]|ho)|Rho|ρ(?:\ ?s)?",
    "r": r"r(?:\ ?pb)?",
    "z": r"[zZ](?:s|'s|[ -]?(?:value|score|statistic))?",
    "Q": r"Q(?:\ ?-?(?i:within|between|total|model|res\w*|bet|het|[wbtme])\b)?",
    # After the real spellings, what is left of χ² in a damaged font.
    "χ²": rf"(?:[χXxG]|[Cc]hi)[ ^]{{0,3}}2s?|(?i:chi|x|χ)[ -]{{0,3}}(?i:sq(?:uared?)?)|χ"
    rf"|(?:(?:[vcw?{LOST}]\ ?)2|H)(?=\ *[(\[])|2(?=\ ?\(\d+,\ ?N)",
}
_DF = r"(?:\d{1,3}(?:,\d{3})+(?![\d.])|[\dlI]{1,9}(?:\.\d{1,4})?)"
_DF_NAME = r"(?i:d\.?\ ?f\.?)"
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+\.\d+|\d{0,9}(?:[.·:]\ ?|,)\d{1,17}|\d{1,9})(?!\d)"
_IS = rf"\ ?+(?:[=¼{LOST}]|[5p]\ )\ ?+"
_STATISTIC = re.compile(
    rf"""(?<![^\W_Δ∆])(?:{"|".join(f"({name})" for name in _NAMES.values())})\ ?+
    (?: [(\[](?P<inside>[^()\[\]]{{1,40}})[)\]] | (?P<below>\d[\d.]{{0,8}}(?:,\ ?[\d.]{{1,9}})?) )??
    (?: \ ?+(?P<sign>[=<>≤≥≈¼{LOST}]|[5p](?=\ )|(?<=\))\ ?[,b](?=\ ?1\b)) | (?<=\))\ )
    \ ?+(?:(?:[-+]|(?![≤≥])[^\x00-\x7f])\ ?)?(?P<value>{_NUMBER})""",
    re.VERBOSE,
)
_TAILS = r"(?i:one|two|1|2)[ -]{0,3}(?:tail(?:ed)?|sided)"
_P = re.compile(
    rf"""(?: [pP](?:\ ?+'?s|[ -]{{0,3}}val(?:ues?)?)?(?:\ ?+\(?{_TAILS}\)?)?\ ?+
        (?P<sign>[=<>≤≥≈≪~:¼{LOST},b\\o!N\[]|[54](?=\ |0?\.\d)|(?<=\ )p(?=\ )
          |\.(?=\ ?0?\.)|of|was|(?=0?\.\d))\ ?+
        (?: 10[ ^]*+-\ ?(?P<power>\d{{1,3}})
          | (?P<value>{_NUMBER})
            (?:\ ?+(?:[eE]|[xX×*·6{LOST}]\ ?+10[ ^(]*+)\ ?(?:-\ ?|(?<=10)2)(?P<exponent>\d{{1,3}}))?
        )(?!\ ?%)
      | (?:p\ ?+=\ ?+)?(?P<ns>(?i:n\.?\ ?s\b\.?|no[nt][ -]?significant)) )""",
    re.VERBOSE,
)
P_VALUE = (
    rf"[pP](?:[ -]?values?)? ?(?:[=<>≤≥¼{LOST},b!]|[5p](?= )|(?=0?\.\d)) ?"
    r"(?:[01]?[.·]\d{1,17}|\d\.\d+(?= ?[eEx×]))(?: ?(?:[eE]|[x×] ?10[ ^]*)-\d{1,3})?(?!\d| ?%)"
)
"""A p-value by itself. Beside a test's statistic, more spellings are safe to read."""
_GAP = re.compile(r"(?:\)(?=,? ?[(pP]))?[ ,;(\[]*+(?:(?:and|with|all|both)\ ++)?")
_DETAIL = re.compile(
    rf"""{_DF_NAME}\ ?[12]?{_IS}(?P<df>{_DF}(?:\ ?(?:,|and|/)\ ?{_DF}(?!\ ?%|\d))?)
    | (?<=\d\ \()(?P<bare>{_DF}(?:,\ ?{_DF})?)(?=\))
    | [nN]{_IS}(?P<n>{_DF})
    | (?:9\d\ ?%\ ?+)?CI[ =:]*+[(\[]?[-+\d., ;]{{3,30}}(?:to[-+\d., ]{{2,15}})?[)\]]?
    | {_TAILS}\)?
    | (?![pPtTFzZ][ =<(]|[pP][a-zA-Z-]{{0,12}}\ ?+[=<](?<!power\ =))
      (?:[^\W\d]|[Δ∆{LOST}])[\w'^ {LOST}-]{{0,24}}?{_IS}-?\ ?{_NUMBER}(?:\ ?(?:%|ms))?
    | MS\ ?[Ee]\ {_NUMBER}""",
    re.VERBOSE,
)
_OTHER_Z = re.compile(r"(?i)\b(?:y *[=¼] *-? ?[\d.]+[ ,;]*(?:and )?|x[ ,/]+y[ ,/]+|redshift )$")
# Time 1, quartile 3, r², a gene's variant: not a subscript.
_LABEL = re.compile(r"[TQ]|[trρ][ ^]*[1-3](?![\d.])|rs\d")
_MOST_DETAILS = 6


class Reported(NamedTuple):
    start: int
    end: int
    test: str
    df: tuple[Rounded, ...]
    sign: str
    digits: str
    p_sign: str
    """`=`, `<`, `>`, or `?` where the PDF has lost it."""
    p: Rounded
    repairs: tuple[str, ...]
    """What had to be guessed from damaged text."""


def reported_tests(text: str) -> Iterator[Reported]:
    """`text` is a `Plain` one."""
    for statistic in _STATISTIC.finditer(text):
        test = next(name for name, got in zip(_NAMES, statistic.groups(), strict=False) if got)
        details, p = _up_to_p(text, statistic.end())
        before = text[max(statistic.start() - 30, 0) : statistic.start()]
        if not p or (test == "z" and _OTHER_Z.search(before)):
            continue
        if test == "r" and re.search(r"(?i)spearman(?!.*pearson)", before):
            test = "rs"
        df = _degrees_of_freedom(test, statistic, details, before)
        if df is not None and (stated := _stated_p(p)):
            yield _reported(test, df, statistic, p, stated)


def stated_p(text: str) -> tuple[str, Rounded] | None:
    """The sign and value of a `P_VALUE`."""
    p = _P.match(text)
    if not (p and (value := _stated_p(p))) or value.value > 1:
        return None
    return _DAMAGED.get(p["sign"]) or _SAME.get(p["sign"], p["sign"]), value


def _up_to_p(text: str, place: int) -> tuple[list[re.Match[str]], re.Match[str] | None]:
    """Effect sizes and the like can stand between a statistic and its p. Prose cannot."""
    details: list[re.Match[str]] = []
    gaps: list[str] = []
    while len(details) <= _MOST_DETAILS and (gap := _GAP.match(text, place)):
        if p := _P.match(text, gap.end()):
            belongs_to_another = ";" in "".join(gaps) and "," in gap[0]
            after = _GAP.match(text, p.end())
            last = after and _DETAIL.match(text, after.end())
            return details + ([last] if last else []), None if belongs_to_another else p
        if not (detail := _DETAIL.match(text, gap.end())):
            break
        gaps.append(gap[0])
        details.append(detail)
        place = detail.end()
    return [], None


def _degrees_of_freedom(
    test: str, statistic: re.Match[str], details: list[re.Match[str]], before: str
) -> tuple[Rounded, ...] | None:
    given = statistic["inside"] or statistic["below"] or ""
    if statistic["below"] and _LABEL.match(statistic[0]):
        return None
    if test == "z":
        return None if given and not re.match(r" *[nN]", given) else ()
    sizes = re.findall(rf"[nN](?:{_IS}|\ +)({_DF})", given) + [d["n"] for d in details if d["n"]]
    given = re.sub(rf"{_DF_NAME}\ ?[12]?{_IS}|[,; ]*[nN].*", "", given).strip()
    later = filter(None, (detail["df"] or detail["bare"] for detail in details))
    numbers = _numbers(given or ", ".join(later), test)
    if test in ("r", "rs") and not numbers and sizes and "partial" not in before.lower():
        numbers = [Rounded(size.value - 2, 0) for size in _numbers(sizes[0], test)]
    if test == "χ²":
        numbers = numbers[:1]  # a second is the sample's size
    complete = len(numbers) == (2 if test == "F" else 1)
    return tuple(numbers) if complete and all(n.low > 0 for n in numbers) else None


def _numbers(text: str, test: str) -> list[Rounded]:
    """A comma can part two numbers, group thousands or mark decimals: the test tells which."""
    text = re.sub("[lI]", "1", text)  # as typewriters had it
    if test == "F":
        parts = re.split(r"\ *(?:;|and|/)\ *|\ *,\ +", text)
        if len(parts) == 1:
            parts = re.split(r"\ *,|\.?\ +", text, maxsplit=1)
    else:
        parts = re.split(r"\ *[;,]\ +|(?<=^\d),(?=\d\d$)" if test == "χ²" else r"\ *[;,]\ +", text)
        if test == "t" and len(parts) == 2 and parts[0] == "1":  # written as if it were an F
            del parts[0]
    parts = [re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", part.strip()) for part in parts]
    if not all(re.fullmatch(r"\d{1,9}(?:[.,:]\d{1,6})?", part) for part in parts):
        return []
    return [Rounded(float(part), 0) if part.isdigit() else rounded(part) for part in parts]


def _stated_p(p: re.Match[str]) -> Rounded | None:
    if p["ns"]:
        return Rounded(0.05, 0)
    stated = rounded(p["value"] or "1", -int(p["power"] or p["exponent"] or 0))
    is_a_count = stated.margin == 0.5 and (stated.value > 1 or p["sign"] not in ("=", "<", "¼"))
    return None if is_a_count else stated


def _reported(
    test: str, df: tuple[Rounded, ...], statistic: re.Match[str], p: re.Match[str], stated: Rounded
) -> Reported:
    written = (statistic["sign"] or "").strip(), ">" if p["ns"] else p["sign"]
    sign, p_sign = (_DAMAGED.get(mark) or _SAME.get(mark, mark) for mark in written)
    repairs = [
        "a sign is lost" if _DAMAGED[mark] == "?" else f"“{mark}” read as “{_DAMAGED[mark]}”"
        for mark in written
        if mark in _DAMAGED
    ]
    digits = statistic["value"]
    if "." in digits or (re.fullmatch(r"[1-9]\d*,\d{3}", digits) and _groups_thousands(test, p)):
        digits = digits.replace(",", "")
    span = statistic.start(), p.end()
    return Reported(*span, test, df, sign, digits, p_sign, stated, tuple(dict.fromkeys(repairs)))


def _groups_thousands(test: str, p: re.Match[str]) -> bool:
    return test in ("F", "χ²", "Q") and "." in (p["value"] or "")
