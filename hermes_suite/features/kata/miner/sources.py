"""Everything that a reference could take from a value, and which way is the sturdiest."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from ....host.tools.traits import is_search_result
from ..definition import is_reserved
from ..references import FUNCTIONS, Reference, Scope, as_text, key_link, looks_like_yaml

Source = tuple[Reference, Any]
Wanted = Callable[[str], object]
"""Whether a text holds anything that is looked for. The rest is not taken apart."""

_MOST_SOURCES, _MOST_KEYS, _DEEPEST, _FIRST_ITEMS, _LONGEST_LINE = 1500, 60, 8, 6, 400
_MOST_TOKENS = 30
_LABEL = re.compile(r"^[ \t-]*([^\W\d][\w -]{0,29}?) *[:=] *(\S.*)", re.MULTILINE)
_is_numbered = re.compile(r" *\d+\|").match
_may_be_a_path = re.compile(r"/|\.\w{1,10}$").search
by_position = re.compile(r"\[-?\d").findall
tokens = re.compile(r"[A-Za-z]+|[0-9]+|[^\W_]").findall


def telling_tokens(values: Sequence[Any]) -> list[set[str]]:
    """For each value, the words and numbers that most of the others lack."""
    each = [set(tokens(as_text(value)[:_LONGEST_LINE])[:_MOST_TOKENS]) for value in values]
    usual = Counter(token for own in each for token in own)
    return [{token for token in own if 2 * usual[token] <= len(each)} for own in each]


def holding_any(telling: Collection[str]) -> Wanted:
    return re.compile("|".join(map(re.escape, sorted(telling))) or "(?!)").search


def sources(scope: Scope, wanted: Wanted) -> Iterator[Source]:
    """A loop's item comes first, then the inputs, then the results from the latest back."""
    given = [name for name in scope if not is_reserved(name)]
    for name in dict.fromkeys([*scope.keys() & {"item"}, *given, *reversed(list(scope))]):
        root, value = Reference(name), scope[name]
        if wanted(text := as_text(value)):
            for function, mark in (("urls", "://"), ("urls", "www."), ("emails", "@")):
                if mark in text:
                    yield from _applied(root, value, function, wanted, _DEEPEST - 1)
            yield from islice(_within(root, value, wanted, 0), _MOST_SOURCES)


def sturdiest_first(found: Iterable[Source]) -> list[Source]:
    """Within each input or result: the fewest positions, which shift, and then the shortest way."""
    every = list(found)
    roots = list(dict.fromkeys(reference.root for reference, _ in every))

    def frailty(source: Source) -> tuple[int, ...]:
        root, links = source[0]
        # One odd line breaks the parsing of a whole text.
        length = 2 * links.count("(") + links.count("[") + links.count(".parse()")
        return roots.index(root), len(by_position(links)), length

    return sorted(every, key=frailty)


def _within(reference: Reference, value: Any, wanted: Wanted, depth: int) -> Iterator[Source]:
    if isinstance(value, str) and not wanted(value):
        return
    yield reference, value
    if depth >= _DEEPEST:
        return
    if isinstance(value, dict):
        if is_search_result(value):
            yield from _applied(reference, value, "hits", wanted, _DEEPEST)
        yield reference.then(".keys()"), list(value)
        for key, inner in islice(value.items(), _MOST_KEYS):
            if not isinstance(inner, str) or wanted(inner):
                yield from _within(reference.then(key_link(str(key))), inner, wanted, depth + 1)
    elif isinstance(value, list) and value:
        for key in islice(value[0], _MOST_KEYS) if isinstance(value[0], dict) else ():
            if all(isinstance(item, dict) and key in item for item in value):
                yield reference.then(f"[*]{key_link(str(key))}"), [item[key] for item in value]
        for index in (*range(min(len(value), _FIRST_ITEMS)), -1):
            if not isinstance(item := value[index], str) or wanted(item):
                yield from _within(reference.then(f"[{index}]"), item, wanted, depth + 1)
    elif isinstance(value, str):
        for function, *given in _ways_into(value, reference, wanted):
            yield from _applied(reference, value, function, wanted, depth + 1, *given)


def _ways_into(text: str, reference: Reference, wanted: Wanted) -> Iterator[tuple[str, ...]]:
    done = reference.functions
    if _is_numbered(text) and "unnumbered" not in done:
        yield ("unnumbered",)
        return
    if (text[:1] in "[{" or looks_like_yaml(text)) and "parse" not in done:
        yield ("parse",)
    line = text.strip()
    if "field" not in done and "after" not in done:
        labels = (label for label, value in _LABEL.findall(text[:20_000]) if wanted(value))
        yield from (("field", label) for label in islice(dict.fromkeys(labels), 4))
    if "\n" in line or line.startswith("- "):
        yield ("lines",)
        if ": " in line.partition("\n")[0] and "after" not in done:
            yield "after", ": "
    if line != text:
        yield ("trim",)
    elif "\n" not in line and len(line) <= _LONGEST_LINE:
        yield from (way for way in _ways_into_line(line) if way[0] not in done)
        return
    if "numbers" not in done and len(line) <= _LONGEST_LINE:
        yield ("numbers",)


def _ways_into_line(line: str) -> Iterator[tuple[str, ...]]:
    if _may_be_a_path(line):
        yield from (("name",), ("stem",), ("folder",), ("without_suffix",))
    if line.startswith("./"):
        yield ("normalized",)
    if len(line.split()) > 1:
        yield ("words",)
    yield from (("split", mark) for mark in ",\t|:/" if mark in line)
    if not line.isdigit():
        yield ("numbers",)


def _applied(
    reference: Reference, value: Any, function: str, wanted: Wanted, depth: int, *given: str
) -> Iterator[Source]:
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        result = FUNCTIONS[function](value, *given)
        if result == value or not result:
            return
        if function in ("name", "stem", "folder", "without_suffix", "normalized"):
            depth = _DEEPEST
        elif function in ("numbers", "split"):
            depth = max(depth, _DEEPEST - 1)
        link = f".{function}({as_text(given)[1:-1] if given else ''})"
        yield from _within(reference.then(link), result, wanted, depth)
