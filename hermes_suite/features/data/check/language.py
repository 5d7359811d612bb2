"""The words that the check understands: English in depth, and the commonest of its neighbours'."""

import re
from functools import lru_cache

MONTH = (
    "(?:Jan|Feb|Mär|Mar|Apr|Ma[iy]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])"
    "(?:uary?|ruary?|ch|z|il|[eiy]|ust|t|tember|ober|ember)?"
    "|janvier|février|mars|avril|mai|juin|juillet|août|(?:septem|octo|novem|noviem|décem|diciem)bre"
    "|enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|septiembre|octubre"
)

SCALES = {
    r"k|grand|thousands?|tsd\.?|tausend|mille|mil": 1e3,
    r"m|mm|mn|mio\.?|mln|mill(?:ions?|ionen|ones|ón)|milion[ei]|milh(?:ão|ões)|miljoen": 1e6,
    r"b|bn|billions?|mrd\.?|mds?|milliard(?:en?|s)?|miliard[io]|miljard": 1e9,
    r"tn|trillions?": 1e12,
    "万": 1e4,
    "[億亿]": 1e8,
    "lakhs?": 1e5,
    "crores?": 1e7,
}

COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
COUNTS |= {"eight": 8, "nine": 9, "ten": 10, "twelve": 12, "twenty": 20}

RISE = (
    r"r[io]se[ns]?|rising|gr[eo]w(?:n|s|ing|th)?|increas\w+|climb\w*|jump\w*|gain\w*|surg(?:e[ds]?|ing)"
    r"|soar\w*|expand\w*|up|uptick|uplift|added|adding|boost\w*|stieg\w*|gestiegen|anstieg|wuchs|zuwachs|hausse|augment\w+"
    r"|aument\w+|creci\w+|subi[óo]"
)
FALL = (
    r"f[ae]ll(?:en|s|ing)?|drop(?:s|ped|ping)?|declin\w+|decreas\w+|shr[aiu]nk\w*|down|dip(?:s|ped)?"
    r"|slip(?:s|ped)?|slid|s[au]nk|plung\w+|slump\w*|tumbl\w+|contracted|reduc\w+|eased|off|shed(?:s|ding)?|cut|soften\w+|weaken\w+|retreat\w*|gesunken"
    r"|rückgang|fiel\w*|baiss\w+|diminu\w+|recul\w*|chut\w+|cay[óo]|caída|baj[óo]"
)
MORE = (
    r"more|higher|larger|bigger|greater|longer|ahead|above|extra|additional|beats?|beating|leads?"
    r"|exceed\w*|out(?:sold|sells|earn\w+|pac\w+|perform\w+)|surpass\w*|tops|mehr|höher|más|de plus"
)
LESS = (
    r"less|fewer|lower|smaller|shorter|behind|below|short(?:fall)?|trail\w*|lag\w*|miss(?:ed|es)"
    r"|weniger|niedriger|menos|de moins"
)
GAP = (
    r"gaps?|differ\w*|diff|delta|Δ|chang\w+|spread|margin|swing|apart|varian\w+|moved?|separat\w+|yoy|mom"
    r"|improv\w+|worse\w*|better|faster|slower|cheaper|vs|unterschied|differenz|écart|diferencia"
)
NEGATIVE = (
    r"los[est]\w*|losing|red|hit|worst|drag\w*|deficit|negative|minus|refund\w*|credit\w*"
    r"|owe\w*|out\w+|spen[dt]\w*|verlust"
)
RANKS = (
    "next|second|runner|top|bottom|highest|lowest|best|worst|largest|smallest|biggest"
    "|range|spread|leads?|margin|trails?|peak|first|last"
)
WHOLE = (
    r"totals?\w*|all|overall|together|combined|across|altogether|company\w*|entire|whole|sum|both"
    r"|every\w*|average|mean|than|of|versus|vs|against|insgesamt|gesamt\w*|zusammen"
)
REST = (
    r"other\w*|rest|remain\w+|outside|not|non|\w+n['’]t|exclud\w+|except|without|else\w*"
    r"|besides|apart|un\w+ed"
)

_TELLING_WORDS = {
    "en": "the of and is was with for are were had",
    "de": "der die das und ist mit von im bei wurden lag beträgt",
    "fr": "le les des et est du une sont pour avec soit",
    "es": "el los las y es del una con fue por son",
    "it": "il gli di è sono della che per",
    "nl": "het een van zijn voor met bedraagt",
    "pt": "os não são foi com uma dos das",
}


def language_of(text: str) -> str:
    """Empty for a text too short to tell."""
    words = re.findall(r"[^\W\d]+", text.lower()[:3000])
    scores = {
        code: sum(map(set(told.split()).__contains__, words))
        for code, told in _TELLING_WORDS.items()
    }
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ""


def scale_of(word: str) -> float:
    return next((by for form, by in SCALES.items() if re.fullmatch(form, word, re.IGNORECASE)), 1.0)


def count_of(word: str) -> int:
    """A small count, in digits or as a word; otherwise 0."""
    return int(word) if word.isdecimal() and len(word) < 5 else COUNTS.get(word.lower(), 0)


@lru_cache(maxsize=1024)
def says(words: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{words})(?!\w)", text, re.IGNORECASE))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Enough to take `returns` for `returned`."""
    return re.sub(r"(?<=\w{4})(?:ations?|ern|ed|ing|ies|es|[eys])$|(?<=\w{3})s$", "", word.lower())
