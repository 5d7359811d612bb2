"""What a text says each of its numbers is: of which group and period, in which words, and how
worked out. No value from a table is looked at here."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from .quantities import Quantity, quantities_in, scale_of
from .tables import TIME, Column, Grid, Label, labels_of, periods_in, role_of
from .words import CHANGE, CUES, FILLER, stem, stems


class Mention(NamedTuple):
    """A place where the text names a group or a period."""

    start: int
    labels: frozenset[Label]
    """More than one if part of a name fits several."""
    dimensions: frozenset[str]

    @property
    def is_period(self) -> bool:
        return self.dimensions.issubset(TIME)


@dataclass(slots=True)
class Token:
    start: int
    end: int
    text: str
    stem: str
    quantity: Quantity | None = None
    mentions: tuple[Mention, ...] = ()
    is_known: bool = False
    """Whether it is a word of the tables."""

    @property
    def lower(self) -> str:
        return self.text.lower()


@dataclass(eq=False)
class Statement:
    quantity: Quantity
    sentence: Sequence[Token]
    before: Sequence[Token]
    """Back to the previous number or the start of the sentence, nearest first."""
    after: Sequence[Token]
    """Up to the next number or the end of the clause."""
    subjects: list[Mention] = field(default_factory=list)
    """What the sentence gives the number to, likeliest first."""
    listed: list[Mention] = field(default_factory=list)
    """The groups that are named in one breath with the first subject."""
    others: list[Mention] = field(default_factory=list)
    """The rest of the sentence's mentions, which it may be compared with."""
    context: list[Mention] = field(default_factory=list)
    """From earlier sentences and the question."""
    spoken_for: frozenset[Mention] = frozenset()
    """The mentions that are the subject of some number of the sentence."""
    noun: tuple[str, ...] = ()
    """The words that follow it as its unit."""
    lead: Sequence[Token] = ()
    """Those of `before` that do not describe the previous number."""
    in_list: bool = False
    cues: frozenset[str] = frozenset()
    """Of `words.CUES`, and: `change` if it is plainly a difference, `part` and `of` for the two in
    "3 of 20", `stranger` if a name that no table has stands in for the subject."""
    direction: int = 0
    twin: "Statement | None" = None
    """The other number of "3 of 20" or "3-1"."""

    @property
    def names_its_measure(self) -> bool:
        """Right beside it, where the word can be about nothing else."""
        near = [*self.lead[:3], *self.after[:3]]
        return "per" not in self.cues and any(t.is_known and not t.mentions for t in near)

    @property
    def names_a_group(self) -> bool:
        """In its own clause."""
        clause = takewhile(lambda token: token.text not in ",;", self.lead)
        return any(token.mentions for token in (*clause, *self.after))


_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[%|\n,;:()—–=/→&+-]|[.!?。](?=[\s*\"”)]|$)")
_BREAKS = frozenset(",;:()—|.!?") | {"and", "but", "while", "whereas", "which", "with", "or", "so"}
_PREPOSITIONS = frozenset({"in", "for", "at", "from", "on", "by", "during", "of", "to", "since"})
_HEDGES = stems("about around roughly approximately nearly almost just only some a an another by")
_ABBREVIATIONS = frozenset(
    {"st", "vs", "mr", "mrs", "dr", "no", "jr", "approx", "inc", "ca", "avg"}
)
_REFERENCES = frozenset({"on", "from", "budget", "plan", "target", "goal", "forecast", "average"})
_COMPARING = frozenset({"versus", "more", "less"})
_UNIT_NOTE = re.compile(
    r"(?i)(?:\bin |\(\W{0,3}|\b(?:USD|EUR|GBP) )(thousands|millions|billions|[km](?=\)))"
)


class Vocabulary:
    """The names of the tables' groups and measures."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self.measures = frozenset(w for g in grids for s in g.series for w in s.words)
        self.dimensions: dict[Label, set[str]] = defaultdict(set)
        for grid in grids:
            for dimension, labels in grid.rows_with.items():
                for label in labels:
                    self.dimensions[label].add(dimension)
            for column, values in grid.table.groups.items():
                role = role_of(Column(column), values)
                for dimension, label in (
                    x for v in values for x in labels_of(column, str(v), role)
                ):
                    self.dimensions[label].add(dimension)
        self._labels_with: dict[str, set[Label]] = defaultdict(set)
        self._initials: dict[str, set[Label]] = defaultdict(set)
        for label in self.dimensions:
            if not label[0].startswith("@"):
                for word in label:
                    self._labels_with[word].add(label)
                if len(label) > 1:
                    self._initials["".join(word[0] for word in label).upper()].add(label)

    def match(self, tokens: Sequence[Token], at: int) -> tuple[int, set[Label]]:
        """How many tokens from here name a group, and which groups those may be."""
        first = tokens[at]
        labels = self._labels_with.get(first.stem)
        if first.text.lower() in FILLER or first.stem in FILLER:
            # "Variant A" is a name, and "A rise" is none.
            named = labels and first.text.isupper() and at and tokens[at - 1].text not in ".\n"
            return (1, labels) if named and labels else (0, set())
        if at + 2 < len(tokens) and tokens[at + 1].text == "-":  # South-East
            joined = (stem(first.text + tokens[at + 2].text),)
            if joined in self.dimensions:
                return 3, {joined}
        if not labels:
            short = self._initials.get(first.text, set())
            return (1, short) if short else (0, set())
        words, length = {first.stem}, 1
        for step, token in enumerate(tokens[at + 1 : at + 12], 2):
            if token.stem in FILLER or token.text in "-–(/&":
                continue
            narrower = labels & self._labels_with.get(token.stem, set())
            if not narrower or token.stem in words:
                break
            labels, length = narrower, step
            words.add(token.stem)
        if not any(token.text[0].isalpha() for token in tokens[at : at + length]):
            return (
                (length, labels)
                if length > 1 and first.text.isdecimal() and any(set(x) == words for x in labels)
                else (0, set())
            )
        if whole := {label for label in labels if set(label) == words}:
            return length, whole
        if words <= self.measures or first.lower in CUES or first.quantity:
            return 0, set()
        if first.text[0].isupper() and len(first.text) > 2 and len(labels) <= 3:
            goes_on = any(
                t.text.istitle() and t.stem not in self._labels_with and t.stem not in self.measures
                for t in tokens[at + length :][:1]
            )
            return (0, set()) if goes_on else (length, labels)  # as another name
        labels = {label for label in labels if len(words) * 2 >= len(label)}
        return (length, labels) if 0 < len(labels) <= 2 and len(first.text) > 3 else (0, set())


def tokens_in(text: str, vocabulary: Vocabulary) -> list[Token]:
    """Words and marks, with each number and each name as one token."""
    numbers = {quantity.start: quantity for quantity in quantities_in(text)}
    if note := _UNIT_NOTE.search(text):
        by = scale_of(note[1])
        numbers = {at: q if q.unit == "percent" else q.or_times(by) for at, q in numbers.items()}
    plain = [Token(m.start(), m.end(), m[0], stem(m[0])) for m in _TOKEN.finditer(text)]
    periods: dict[int, list[tuple[int, Mention]]] = defaultdict(list)
    for start, end, dimension, labels in periods_in(text):
        if not text[start].islower():  # "may" is no month
            periods[start].append((end, Mention(start, labels, frozenset({dimension}))))
    pending = sorted(numbers.values(), reverse=True)
    tokens: list[Token] = []
    for at, token in enumerate(plain):
        if tokens and token.start < tokens[-1].end:
            continue
        while pending and pending[-1].end <= token.start:
            pending.pop()
        quantity = pending[-1] if pending and pending[-1].start <= token.start else None
        if quantity and quantity.spelled and token.stem in vocabulary.measures:
            quantity = None if text.startswith("-", token.end) else quantity  # "three-year rate"
        length, named = vocabulary.match(plain, at)
        if (
            token.start in periods
            and length < 2
            and not _is_amount(plain, at, quantity, vocabulary)
        ):
            token.end = periods[token.start][0][0]
            token.mentions = tuple(mention for _, mention in periods[token.start])
        elif length and not (quantity and plain[at + length - 1].end <= quantity.end):
            token.end = plain[at + length - 1].end
            dimensions = frozenset(d for label in named for d in vocabulary.dimensions[label])
            token.mentions = (Mention(token.start, frozenset(named), dimensions),)
        elif quantity and not (tokens and quantity.start < tokens[-1].end):
            token = Token(quantity.start, quantity.end, "", "", quantity)
        elif _is_one(plain, at, tokens, vocabulary):
            token.quantity = Quantity(token.start, token.end, 1, ((0.5, 1.5),), spelled=True)
        token.text = text[token.start : token.end]
        token.is_known = bool(token.mentions) or token.stem in vocabulary.measures
        tokens.append(token)
    return tokens


def _is_amount(
    tokens: Sequence[Token], at: int, quantity: Quantity | None, vocabulary: Vocabulary
) -> bool:
    """Whether what looks like a year is a number, as in "sold 2019 units"."""
    if not quantity or quantity.unit != "plain" or quantity.end != tokens[at].end:
        return bool(quantity)
    if ("@year", tokens[at].text) in vocabulary.dimensions or not at:
        return False
    previous = tokens[at - 1].lower
    following = tokens[at + 1] if at + 1 < len(tokens) else tokens[at]
    verb = previous in ("sold", "was", "is", "were", "are", "had", "has") or previous.endswith("ed")
    counted = following.stem in vocabulary.measures and following.text.endswith("s")
    return (
        (previous == "|" and bool(at > 1))
        or verb
        or (counted and previous not in _PREPOSITIONS | {"the"})
    )


def _is_one(plain: Sequence[Token], at: int, done: Sequence[Token], vocabulary: Vocabulary) -> bool:
    """Whether "a" ends a list of counts, as in "3 orders and a refund"."""
    return (
        plain[at].text in ("a", "an")
        and at + 2 < len(plain)
        and plain[at + 1].stem in vocabulary.measures
        and plain[at + 2].lower in _BREAKS
        and any(token.quantity for token in done[-8:])
        and done[-1].lower in (",", "and", "with", "including", "included")
    )


def statements_in(text: str, vocabulary: Vocabulary, question: str) -> list[Statement]:
    asked = [mention for token in tokens_in(question, vocabulary) for mention in token.mentions]
    earlier: list[Mention] = []
    antecedent: list[Mention] = []
    statements = []
    for sentence, heading in _sentences(tokens_in(text, vocabulary), text):
        found = list(_read(sentence))
        for statement in found:
            own = {d for mention in statement.subjects for d in mention.dimensions}
            statement.subjects += [m for m in heading if not m.dimensions & own]
            if (
                "pronoun" in statement.cues
                and "stranger" not in statement.cues
                and own <= set(TIME)
            ):
                statement.subjects += antecedent
            statement.context = [*earlier, *asked]
        statements += found
        named = [mention for token in sentence for mention in token.mentions]
        groups = [m for m in (found[0].subjects if found else named[:1]) if not m.is_period]
        antecedent = groups if named or found else antecedent
        earlier = [*groups, *named, *earlier][:6]
    return statements


def _sentences(tokens: list[Token], text: str) -> Iterator[tuple[list[Token], list[Mention]]]:
    """Each with the groups that its heading names. A table's cell reads as "row: column: cell"."""
    heading: list[Mention] = []
    lead: list[Mention] = []
    header: list[list[Token]] = []
    for line in filter(None, _split(tokens, "\n")):
        start = text.rfind("\n", 0, line[0].start) + 1
        raw = text[start : line[-1].end + 2].split("\n")[0].rstrip()
        if sum(token.text == "|" for token in line) > 1:
            cells = _split(line, "|")
            if header:
                yield from ((cell, heading) for cell in _cells(cells, header))
            header = header or cells
            continue
        header = []
        named = [mention for token in line for mention in token.mentions]
        named = named if len({m.dimensions for m in named}) == len(named) else []
        is_item = bool(re.match(r"\s*(?:[-*•]|\d+[.)]) ", raw))
        if re.match(r"#+ |\*\*[^*]+\*\*:?$", raw):
            heading, lead = named, []
        elif not is_item:
            lead = named if raw.endswith(":") else []
        begin = 0
        for at, token in enumerate(line):
            short = at and (
                line[at - 1].lower in _ABBREVIATIONS
                or (line[at - 1].text.isupper() and len(line[at - 1].text) == 1)
            )
            if (token.text in ".!?。" and not short) or at == len(line) - 1:
                yield line[begin : at + 1], [*lead, *heading] if is_item else heading
                begin = at + 1


def _split(tokens: Sequence[Token], mark: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == mark:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _cells(cells: list[list[Token]], header: list[list[Token]]) -> Iterator[list[Token]]:
    colon = Token(0, 0, ":", ":")
    row = [token for cell in cells if not any(t.quantity for t in cell) for token in cell]
    for cell, title in zip(cells, header, strict=False):
        words = [token for token in title if not token.quantity and token.text not in "()"]
        numbering = not words or words[0].lower in ("rank", "no", "id", "year")
        if any(token.quantity for token in cell) and not (numbering and cell is cells[1]):
            if any(token.text == "%" for token in title):
                for token in cell:
                    token.quantity = token.quantity and token.quantity._replace(unit="percent")
            yield [*row, colon, *words, colon, *cell]


def _cues(tokens: Sequence[Token]) -> frozenset[str]:
    return frozenset(cue for token in tokens for cue in CUES.get(token.lower, ()))


def _read(sentence: list[Token]) -> Iterator[Statement]:
    places = [at for at, token in enumerate(sentence) if token.quantity]
    found: dict[int, Statement] = {}
    for previous, at, following in zip([-1, *places], places, [*places[1:], None], strict=False):
        quantity = sentence[at].quantity
        assert quantity
        rest = sentence[at + 1 : following][:12]
        after = list(takewhile(lambda token: token.lower not in _BREAKS, rest))
        found[at] = Statement(quantity, sentence, sentence[previous + 1 : at][::-1][:40], after)
        _read_operation(found[at], sentence[max(0, at - 40) : at], found.get(previous))
    _assign(sentence, found)
    spoken_for = frozenset(mention for it in found.values() for mention in it.subjects)
    for statement in found.values():
        statement.spoken_for = spoken_for
        yield statement


def _read_operation(it: Statement, start: Sequence[Token], previous: Statement | None) -> None:
    words = [token for token in it.after if token.text != "-"]
    if words and words[0].lower == "of" and it.quantity.spelled:  # "a pair of refunds"
        words = words[1:]
    noun = takewhile(lambda t: t.lower not in _PREPOSITIONS and t.text[0].isalpha(), words[:3])
    it.noun = tuple(t.stem for t in noun if t.stem not in FILLER and t.lower not in CUES)
    it.lead = it.before
    if previous:
        has_break = len(previous.after) < len(it.before)
        it.lead = it.before[: len(it.before) - len(previous.after if has_break else previous.noun)]
    clause = list(takewhile(lambda token: token.text not in ",;—", it.lead))
    if clause and clause[0].lower in ("over", "under", "than"):  # "over $1M" only rounds
        clause = clause[2:] if clause[0].lower == "than" else clause[1:]
    cues = set(_cues([*clause, *it.after])) - {"advice", "pronoun", "most", "least", "rank"}
    cues |= _cues(start) & {"advice"} | _cues(start[:3]) & {"pronoun"}
    cues |= _cues(it.before) & {"most", "least", "rank"} | _cues(it.after[:3]) & {"most", "least"}
    if [t.lower for t in words[:3]].count("a") and {t.stem for t in words[:4]} & stems(
        "day week month year"
    ):
        cues.add("per")

    # The words that make it a difference stand next to it: "rose by 5", "5 units more".
    near = [t for t in it.before[:5] if t.stem not in _HEDGES and t.text != ":"]
    lead = _cues(near[1:2] if near and near[0].lower == "of" else near[:1]) & {
        "rise",
        "fall",
        "gap",
    }
    if any(token.lower == "by" for token in it.before[:2]):
        lead = _cues(start[-10:]) & CHANGE
    trail = _cues(list(takewhile(lambda t: t.lower not in _PREPOSITIONS, words[:2]))) & CHANGE
    for place, token in enumerate(words[:3]):
        if token.lower in ("over", "under", "up", "down"):
            # "$5 over budget" and "a 5-point lead over South", but not "5 orders over the year".
            what = [t for t in words[place + 1 : place + 3] if t.lower != "the"][:1]
            compares = not what or what[0].is_known or what[0].lower in _REFERENCES
            trail = (
                _cues([token])
                if compares and not (place and it.quantity.unit == "plain")
                else frozenset({"gap"} if compares and what and what[0].mentions else ())
            )
    if tight := trail or lead:
        cues.add("change")
        cues |= tight
        it.direction = bool(tight & {"rise", "more"}) - bool(tight & {"fall", "less"})
    it.direction = it.quantity.sign or it.direction
    if it.quantity.sign > 0:
        cues.add("change")

    between = "".join(t.lower for t in it.before[::-1] if t.text not in "-–" and t.lower != "the")
    joined = between in ("of", "outof", "for", "/") or (not between and it.before)
    if previous and joined and "percent" not in (previous.quantity.unit, it.quantity.unit):
        it.twin, previous.twin = previous, it
        previous.noun = previous.noun or it.noun
        if between:
            cues.add("of")
            previous.cues |= {"part"}
    if [token.lower for token in it.before if token.lower != "the"][:2] in (
        ["of"],
        ["of", "out"],
    ) and not previous:
        cues.add("of")
    it.cues = frozenset(cues)


def _assign(sentence: list[Token], statements: dict[int, Statement]) -> None:
    """Gives each number its subjects: those that follow it closely, then the nearest before it."""
    named = [at for at, token in enumerate(sentence) if token.mentions]
    compared = {at for at in named if _is_compared(sentence, at)}
    following = {at: _following(sentence, at, statements[at], compared) for at in statements}
    taken = {place for places in following.values() for place in places}
    lists = _lists(sentence, named)
    runs = _lists(sentence, list(statements))
    for at, statement in statements.items():
        earlier = [place for place in named[::-1] if place < at][:12]
        since = earlier[0] + 1 if earlier else 0
        if any(_starts_a_name(sentence, place) for place in range(max(since, at - 40), at)):
            statement.cues |= {"stranger"}
            earlier = [place for place in earlier if sentence[place].mentions[0].is_period]
        adjacent = [place for place in earlier[:1] if at - place <= 2 and place not in taken]
        if adjacent and sentence[at - 1].lower in _PREPOSITIONS | {","}:
            adjacent = []
        order = [*following[at], *adjacent]
        order += [place for place in earlier if place not in compared and place not in taken]
        order += [place for place in earlier if place in taken]
        if all(sentence[place].mentions[0].is_period for place in order):
            # Not one that has a number of its own.
            last = max(statements)
            later = [p for p in named if p > last and p not in compared and p not in taken]
            if sentence[0].lower in ("with", "at", "of"):  # "With 5 orders, North …"
                later = [p for p in named if p > at and sentence[p - 1].text == ","] + later
            order += [
                p
                for p in later
                if sentence[p].mentions[0].is_period or "stranger" not in statement.cues
            ][:1]
        group = lists.get(order[0], []) if order else []
        if len(group) > 1 and len(run := runs[at]) == len(group):  # "A and B sold 1 and 2"
            order.insert(0, group[run.index(at)])
        elif len(group) > 1:
            statement.listed = _with_span(
                [sentence[place].mentions[-1] for place in group], sentence[group[0] + 1]
            )
        seen: set[str] = set()
        for mention in (m for place in order for m in sentence[place].mentions):
            if not mention.dimensions <= seen:
                statement.subjects.append(mention)
                seen |= mention.dimensions
        nearest = sorted(named, key=lambda place: (place not in compared, abs(place - at)))[:8]
        statement.others = [
            m for place in nearest for m in sentence[place].mentions if m not in statement.subjects
        ]
        if len(runs[at]) > 1:
            final = statements[runs[at][-1]]
            statement.noun = statement.noun or final.noun
            statement.lead, statement.in_list = statements[runs[at][0]].lead, True
        twin = statement.twin
        if twin and twin.quantity.start < statement.quantity.start:
            statement.subjects = twin.subjects = twin.subjects or statement.subjects
            statement.others = twin.others


def _with_span(listed: list[Mention], link: Token) -> list[Mention]:
    """With the periods between, for "2022 to 2025"."""
    first, last = min(listed[0].labels), min(listed[-1].labels)
    if not listed[0].is_period or first[0] != last[0] or link.lower in (",", "and"):
        return listed
    between = ((first[0], f"{n:02}") for n in range(int(first[1]), int(last[1]) + 1))
    return [listed[0]._replace(labels=listed[0].labels.union(between)), *listed]


def _starts_a_name(sentence: Sequence[Token], at: int) -> bool:
    """Whether a clause begins here with a proper name that no table has."""
    token = sentence[at]
    if not token.text.istitle() or token.is_known or token.stem in FILLER or token.lower in CUES:
        return False
    if not at:  # where any word has a capital
        return len(sentence) > 1 and sentence[1].text.istitle() and not sentence[1].is_known
    return sentence[at - 1].lower in (",", ";", "and", "while", "but", "whereas")


def _is_compared(sentence: Sequence[Token], at: int) -> bool:
    """Whether a name is the other side of a comparison: "ahead of South"."""
    words = [
        t for t in sentence[max(0, at - 3) : at] if t.lower not in ("the", "of", "to", "with", "in")
    ]
    return bool(words) and (bool(_cues(words[-1:]) & _COMPARING) or words[-1].lower == "as")


def _following(sentence: Sequence[Token], at: int, it: Statement, compared: set[int]) -> list[int]:
    """The names that belong to the number before them: "27 returned", "$5 in North"."""
    places: list[int] = []
    unknown = 0
    for place, token in enumerate(it.after[:7], at + 1):
        if not (
            token.mentions or token.stem in FILLER or token.stem in it.noun or token.text == "-"
        ):
            unknown += 1
        if place in compared or _cues([token]) & _COMPARING or unknown > 1:
            break
        if token.mentions:
            next_words = sentence[place + 1 : place + 3]
            possessive = (
                len(next_words) == 2 and next_words[0].lower == "s" and next_words[1].quantity
            )
            if not possessive and not (
                "change" in it.cues and sentence[place - 1].lower in ("from", "on", "since")
            ):
                places.append(place)
    return places


def _lists(sentence: Sequence[Token], places: Sequence[int]) -> dict[int, list[int]]:
    """For each of these tokens, the list that it stands in: "A, B and C"."""
    lists: dict[int, list[int]] = {}
    for previous, at in zip([None, *places], places, strict=False):
        lists[at] = [at]
        if previous is not None and at - previous <= 4:
            between = {token.lower for token in sentence[previous + 1 : at]} - {"the"}
            first, second = sentence[previous].mentions, sentence[at].mentions
            alike = bool(first and first[0].dimensions & second[0].dimensions)
            if (a := sentence[previous].quantity) and (b := sentence[at].quantity):
                alike = a.unit == b.unit
            if {",", "and"} <= between and len(lists[previous]) == 1:
                continue  # two clauses
            spans = between in ({"to"}, {"→"}, {"through"}) or (
                bool(first) and between in ({"-"}, {"–"})
            )
            if (
                alike
                and between
                and (spans or between <= {",", "and", "&", "+", "plus", "vs", "versus", "."})
            ):
                lists[previous].append(at)
                lists[at] = lists[previous]
    return lists
