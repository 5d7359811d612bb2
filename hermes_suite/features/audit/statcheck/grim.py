"""GRIM: the mean of n whole numbers is a multiple of 1/n."""

import math
import re
from collections.abc import Iterator

from .findings import Finding
from .notation import Sentences, rounded

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SMALL = [*_ONES.split(), "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: n for n, word in enumerate(_SMALL, 1)} | {
    word: n * 10 for n, word in enumerate(_TENS, 2)
}
COUNT = (
    rf"(?<![\w.,-])(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,7}}(?![.,]?\d)"
    rf"|(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[:9])}))?\b|(?:{'|'.join(_SMALL)})\b)"
)
PEOPLE = (
    r"(?!numbers|integers|errors|factors|experiments|statements)(?:\w+(?:ants|ents|ers|ors|ees|ists"
    r"|ians)|people|persons|subjects|individuals|children|adults|women|men|males|females|pupils"
    r"|girls|boys|nurses|judges|(?:under)?graduates|households|families|couples|athletes|experts"
    r"|guests|controls|employees|staff|mice|rats|animals|responses|ratings|scores|observations"
    r"|reviews|answers|cases|pairs|teams|schools|firms|twins|teens|pilots|dogs|cats|birds)\b"
)
_FILLER = r"(?: (?!(?:SD|SE|standard|differences?|[b-z])\b)[a-zA-Z'-]+| \d[\d-]*(?= (?!and)[a-z]))"
_MEAN = re.compile(
    r"(?:\bM(?: ?[a-z]{1,12})? ?[=¼:]|\b[a-z]+(?= [\d.,]+ (?:[a-z]+ )?on average)"
    r"|\b(?i:mean|averaged?|averaging)\b"
    rf"(?:{_FILLER}{{0,12}}?(?: ?[=¼:,]| (?:of|was|is|to|at|being))|{_FILLER}{{0,2}}?))"
    r" ?-?(?P<digits>\d{1,6}[.,]\d{1,4})(?!\d| ?%)"
)
SIZE = re.compile(
    rf"\bn ?[=¼] ?({COUNT})|\b(?:sample|group|class|panel)(?: size)? (?:of|was) ({COUNT})"
    rf"|(?<!to )(?<!study )(?<!experiment )(?!one\b|1\b)({COUNT})"
    rf" (?:(?!(?:items?|points?|of|to|and|in|by|for)\b)[a-z-]+ ){{0,2}}?{PEOPLE}",
    re.IGNORECASE,
)
_SAID_WHOLE = re.compile(r"(?i)whole[ -]+numbers?|\bintegers?\b|\bin whole \w+|\bwhole[ -]points?")
_ONE_ITEM = re.compile(
    r"(?i)\b(?:single|one|1)[ -](?:(?!of\b|to\b)[\w/-]+,? ){0,5}?(?:item|question|rating)\b"
    r"|\ban? (?:\w+-point )?likert(?:-type)? (?:item|question)\b"
)
_COUNTED = re.compile(
    r"(?i)\b(?:counted|counts? of|(?:(?:the|mean|average) number|(?-i:Number)) of|how many)\b"
)
_ITEMS = re.compile(
    rf"(?i)(?<!to )({COUNT})(?:-item\b| (?:[\w-]+ ){{0,3}}?(?:items|questions|trials)\b)"
)
_NO_PLAIN_MEAN = re.compile(
    r"(?i)\b(?:continuous|half[ -]\w+|adjusted|marginal|weighted|imputed|standardi[sz]ed|log"
    r"|not (?:\w+ ){0,3}(?:whole|integer)\w*|non-?integer)\b"
)
_MAY_BE_FRACTIONS = re.compile(
    r"(?i)\d ?(?:ms|s|sec\w*|min\w*|h|kg|g|[cmk]?m)\b|\b(?:slider|analog\w*|composite|hours"
    r"|per (?!group|cond|cell|child|part|person)\w+|(?:reaction|response) times?)\b"
)
_OTHER_MEASURE = re.compile(r"(?i)\bM?age\b|\b(?:height|weight|time|duration|income)\b")
_SUMMED = re.compile(r"(?i)\b(?:sum|summed|total|number of)\b")
_EQUAL_GROUPS = re.compile(r"(?i)\b(?:each|per) (?:group|condition|cell)|\beach\)")


def check_means(text: str, sentences: Sentences) -> Iterator[Finding]:
    """A finding for each mean whose text gives both whole-number answers and n."""
    for mean in _MEAN.finditer(text):
        if items := _whole_answers_each(mean, text, sentences):
            size = _size_for(mean, text, sentences)
            if size and (n := count_in(size)):
                yield _finding(mean, size, n * items)


def _whole_answers_each(mean: re.Match[str], text: str, sentences: Sentences) -> int | None:
    """How many whole-number answers of each person the mean is over, if the text says."""
    own = text[sentences.around(mean.start())]
    context, subject = own, text[max(mean.start() - 12, 0) : mean.end()]
    if not any(cue.search(own) for cue in (_SAID_WHOLE, _ONE_ITEM, _COUNTED)):
        context, subject = text[sentences.around(mean.start(), 1)], own
    said, one_item = _SAID_WHOLE.search(context), _ONE_ITEM.search(context)
    implied = (one_item or _COUNTED.search(own)) and not _MAY_BE_FRACTIONS.search(context)
    if not (said or implied) or _NO_PLAIN_MEAN.search(context):
        return None
    if _OTHER_MEASURE.search(subject) and not (said and said[0].startswith("in whole")):
        return None
    if several := _ITEMS.search(context):
        return 1 if _SUMMED.search(context) else count_in(several)
    unknown = re.search(r"(?i)\b(?:items|questions|trials|composite)\b", context)
    return None if unknown and not _SUMMED.search(context) else 1


def _size_for(mean: re.Match[str], text: str, sentences: Sentences) -> re.Match[str] | None:
    """The n that belongs to this mean, if there is no doubt about it."""
    span = sentences.around(mean.start())
    means = [m.start() for m in _MEAN.finditer(text, span.start, span.stop)]
    sizes = list(SIZE.finditer(text, span.start, span.stop))
    for size in sizes:
        between = text[min(size.end(), mean.end()) : max(size.start(), mean.start())]
        if size[1] and re.fullmatch(r"[ ,]*(?:S[DE]M?\ *[=¼]\ *[\d.]+[ ,]*)?", between):
            return size
    if len(sizes) == len(means) and mean.start() in means:
        return sizes[means.index(mean.start())]
    if not sizes:
        sizes = list(SIZE.finditer(text, sentences.around(mean.start(), 1).start, span.start))
    shared = len(means) == 1 or _EQUAL_GROUPS.search(text[span])
    return sizes[0] if len(sizes) == 1 and shared else None


def count_in(found: re.Match[str]) -> int:
    return count_of(found[found.lastindex or 0])


def count_of(written: str) -> int:
    """In digits, or in words up to ninety-nine."""
    words = re.sub(r"(?<=\d)[, ]", "", written.lower())
    return int(words) if words.isdigit() else sum(_WORDS[w] for w in re.split("[ -]", words))


def _finding(mean: re.Match[str], size: re.Match[str], answers: int) -> Finding:
    stated = rounded(mean["digits"])
    total = stated.value * answers
    nearest = [whole / answers for whole in sorted({math.floor(total), math.ceil(total)})]
    holds = any(abs(value - stated.value) <= stated.margin + 1e-9 for value in nearest)
    possible = " or ".join(f"{value:.4g}" for value in nearest)
    span = min(mean.start(), size.start()), max(mean.end(), size.end())
    said = f"the nearest mean of {answers:,} whole numbers is {possible}"
    return Finding(span, "GRIM", holds, said)
