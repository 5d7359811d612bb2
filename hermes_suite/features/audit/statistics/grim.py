"""GRIM: the mean of n whole numbers is a multiple of 1/n."""

import math
import re
from collections.abc import Iterator
from typing import Any

from .notation import rounded
from .sentences import Sentences

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SMALL = [*_ONES.split(), "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: n for n, word in enumerate(_SMALL, 1)} | {
    word: n * 10 for n, word in enumerate(_TENS, 2)
}
_COUNT = (
    rf"(?<![\w.,-])(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,7}}(?![.,]?\d)"
    rf"|(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[:9])}))?\b|(?:{'|'.join(_SMALL)})\b)"
)
_PEOPLE = (
    r"(?:\w+(?:ants|ents|ers|ors|ees|ists|ians)|people|persons|subjects|individuals|children"
    r"|adults|women|men|males|females|pupils|girls|boys|nurses|judges|undergraduates|households"
    r"|families|couples|athletes|experts|guests|mice|rats|animals|responses)\b"
)
_MEAN = re.compile(
    r"(?:\bM(?:\ *[a-z]{1,12})?\ *[=¼:]|\b(?i:mean|averaged?)\b(?:\ +[a-zA-Z'-]+){0,7}?\ *[=¼:]?)"
    r"\ *-?(?P<digits>\d{1,6}[.,]\d{1,4})(?!\d|\ ?%)"
)
_SIZE = re.compile(
    rf"\bn\ *[=¼]\ *({_COUNT})|\b(?:sample|group|class|panel)(?:\ size)?\ (?:of|was)\ +({_COUNT})"
    rf"|(?<!to\ )({_COUNT})\ +(?:(?!items?|point|of|to|and)[a-z-]+\ +){{0,2}}?{_PEOPLE}",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    r"whole[ -]+numbers?|\bintegers?\b|\b(?:counted|counts? of|number of|how many)\b"
    r"|\b(?:single|one|1)[ -]+(?:(?!of\b|to\b)[\w-]+,?\ +){0,4}?(?:item|question|rating)\b"
    r"|\ban?\ +(?:\w+-point\ +)?likert(?:-type)?\ +(?:item|question)\b",
    re.IGNORECASE,
)
_ITEMS = re.compile(
    rf"(?<!to\ )({_COUNT})(?:-item\b|\ +(?:[\w-]+\ +){{0,3}}?(?:items|questions|ratings|trials)\b)",
    re.IGNORECASE,
)
_NOT_WHOLE = re.compile(
    r"\d\ ?(?:ms|s|sec\w*|min\w*|h|hours|kg|g|[cmk]?m)\b|\b(?:slider|continuous|analog\w*|half"
    r"|composite|adjusted|marginal|weighted|imputed|standardi[sz]ed|log|per (?!group|cond|cell)\w+"
    r"|(?:reaction|response) times?|not (?:\w+ ){0,2}(?:whole|integer)\w*|non-?integer)\b",
    re.IGNORECASE,
)
_OTHER_MEASURE = re.compile(r"(?i)age\b(?<!average)|\b(?:height|weight|time|duration|income)\b")
_SUMMED = re.compile(r"(?i)\b(?:sum|summed|total)\b")
_EQUAL_GROUPS = re.compile(r"(?i)\b(?:each|per) (?:group|condition|cell)|\beach\)")


def checked_means(text: str, sentences: Sentences) -> Iterator[dict[str, Any]]:
    """A finding for each mean whose text gives both whole-number answers and n."""
    for mean in _MEAN.finditer(text):
        span = sentences.around(mean.start())
        context = text[span]
        if not _WHOLE.search(context):
            context = text[sentences.around(mean.start(), 1)]
            if not _WHOLE.search(context) or _OTHER_MEASURE.search(text[span]):
                continue
        lead_in = text[max(mean.start() - 12, span.start) : mean.end()]
        if _NOT_WHOLE.search(context) or _OTHER_MEASURE.search(lead_in):
            continue
        size, items = _size_for(mean, text, sentences), _items(context)
        if size and items and (n := _count(size)):
            yield _finding(mean, size, n * items)


def _size_for(mean: re.Match[str], text: str, sentences: Sentences) -> re.Match[str] | None:
    """The n that belongs to this mean, if there is no doubt about it."""
    span = sentences.around(mean.start())
    means = [m.start() for m in _MEAN.finditer(text, span.start, span.stop)]
    sizes = list(_SIZE.finditer(text, span.start, span.stop))
    for size in sizes:
        between = text[min(size.end(), mean.end()) : max(size.start(), mean.start())]
        if size[1] and re.fullmatch(r"[ ,]*(?:S[DE]M?\ *[=¼]\ *[\d.]+[ ,]*)?", between):
            return size
    if len(sizes) == len(means) and mean.start() in means:
        return sizes[means.index(mean.start())]
    if not sizes:
        sizes = list(_SIZE.finditer(text, sentences.around(mean.start(), 1).start, span.start))
    shared = len(means) == 1 or _EQUAL_GROUPS.search(text[span])
    return sizes[0] if len(sizes) == 1 and shared else None


def _items(context: str) -> int | None:
    """How many answers of each person the mean is over."""
    if several := _ITEMS.search(context):
        return 1 if _SUMMED.search(context) else _count(several)
    return None if re.search(r"(?i)\b(?:items|questions|trials)\b", context) else 1


def _count(found: re.Match[str]) -> int:
    words = found[found.lastindex or 0].lower().replace(",", "")
    return int(words) if words.isdigit() else sum(_WORDS[w] for w in re.split("[ -]", words))


def _finding(mean: re.Match[str], size: re.Match[str], answers: int) -> dict[str, Any]:
    stated = rounded(mean["digits"])
    total = stated.value * answers
    nearest = [whole / answers for whole in sorted({math.floor(total), math.ceil(total)})]
    holds = any(abs(value - stated.value) <= stated.margin + 1e-9 for value in nearest)
    possible = " or ".join(f"{value:.4g}" for value in nearest)
    return {
        "span": (min(mean.start(), size.start()), max(mean.end(), size.end())),
        "holds": holds,
        "test": "GRIM",
        "computed": f"the nearest mean of {answers:,} whole numbers is {possible}",
        "changes_conclusion": False,
        "repaired": "",
    }
