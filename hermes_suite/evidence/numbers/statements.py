"""What a text says each of its numbers is: of which group and period, in which words, and how
worked out. No value from a table is looked at here."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product, takewhile

from .quantities import Quantity
from .tables import TIME
from .tokens import BREAKS, PREPOSITIONS, Mention, Token, Vocabulary, cues_of, sentences, tokens_in
from .words import CHANGE, CUES, FILLER, stems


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
    spoken_for: Collection[Mention] = ()
    """The mentions that the sentence gives a number of the same unit."""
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
        before = [
            t for t in self.lead[:4] if not (t.stem in FILLER or t.lower in CUES or t.text == ":")
        ]
        near = [*before[:1], *self.after[:3]]
        return "per" not in self.cues and any(t.is_known and not t.mentions for t in near)

    @cached_property
    def top(self) -> int:
        """The 3 of "the top 3" or "the three largest"."""
        for pair in pairwise(self.sentence[:40]):
            for word, count in (pair, pair[::-1]):
                if "most" in CUES.get(word.lower, ()) and count.quantity is not self.quantity:
                    if count.quantity and count.quantity.unit == "plain":
                        return int(count.quantity.value)
                    if count.text.isdecimal() and len(count.text) < 4:
                        return int(count.text)
        return 0

    @cached_property
    def place(self) -> Token | None:
        """The "second" of "South came second, with 5", if this is the number that it ranks by."""
        for name, verb, *rest in (
            self.before[::-1][at : at + 4] for at in range(len(self.before) - 2)
        ):
            if name.mentions and name.mentions[0] in self.subjects and verb.lower in _RANKING:
                return next((token for token in rest if token.lower in PLACES), None)
        return None

    @cached_property
    def clause(self) -> list[Token]:
        return [*takewhile(lambda token: token.text not in ",;", self.lead), *self.after]

    @property
    def names_a_group(self) -> bool:
        return any(token.mentions for token in self.clause)


_HEDGES = stems("about around roughly approximately nearly almost just only some a an another by")
_REFERENCES = frozenset({"on", "from", "budget", "plan", "target", "goal", "forecast", "average"})
_THROUGH = frozenset({"to", "→", "through", "-", "–"})
PLACES = {"second": 2, "third": 3, "fourth": 4, "fifth": 5}
_RANKING = frozenset({"is", "was", "came", "comes", "ranks", "ranked", "finished", "placed"})
_COMPARING = frozenset({"versus", "more", "less"})


def statements_in(text: str, vocabulary: Vocabulary, question: str) -> list[Statement]:
    asked = [mention for token in tokens_in(question, vocabulary) for mention in token.mentions]
    earlier: list[Mention] = []
    antecedent: list[Mention] = []
    statements = []
    for sentence, heading in sentences(tokens_in(text, vocabulary), text):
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


def _read(sentence: list[Token]) -> Iterator[Statement]:
    places = [at for at, token in enumerate(sentence) if token.quantity]
    found: dict[int, Statement] = {}
    for previous, at, following in zip([-1, *places], places, [*places[1:], None], strict=False):
        quantity = sentence[at].quantity
        assert quantity
        rest = sentence[at + 1 : following][:12]
        after = list(takewhile(lambda token: token.lower not in BREAKS, rest))
        found[at] = Statement(quantity, sentence, sentence[previous + 1 : at][::-1][:40], after)
        _read_operation(found[at], sentence[max(0, at - 40) : at], found.get(previous))
    _assign(sentence, found)
    spoken_for: dict[str, set[Mention]] = defaultdict(set)
    for statement in found.values():
        spoken_for[statement.quantity.unit].update(statement.subjects)
    for statement in found.values():
        statement.spoken_for = spoken_for[statement.quantity.unit]
        yield statement


def _read_operation(it: Statement, start: Sequence[Token], previous: Statement | None) -> None:
    words = [token for token in it.after if token.text != "-"]
    if words and words[0].lower == "of" and it.quantity.spelled:  # "a pair of refunds"
        words = words[1:]
    noun = takewhile(lambda t: t.lower not in PREPOSITIONS and t.text[0].isalpha(), words[:3])
    it.noun = tuple(t.stem for t in noun if t.stem not in FILLER and t.lower not in CUES)
    it.lead = it.before
    if previous:
        has_break = len(previous.after) < len(it.before)
        it.lead = it.before[: len(it.before) - len(previous.after if has_break else previous.noun)]
    clause = list(takewhile(lambda token: token.text not in ",;—", it.lead))
    if clause and clause[0].lower in ("over", "under", "than"):  # "over $1M" only rounds
        clause = clause[2:] if clause[0].lower == "than" else clause[1:]
    cues = set(cues_of([*clause, *it.after])) - {"advice", "pronoun", "most", "least", "rank"}
    cues |= cues_of([*start, *it.after]) & {"advice"} | cues_of(start[:3]) & {"pronoun"}
    cues |= cues_of(it.before) & {"most", "least", "rank"} | cues_of(it.after[:3]) & {
        "most",
        "least",
    }
    articles = [t.lower in ("a", "an", "/") for t in words[:2]]
    if any(articles[:1]) or (any(articles) and it.noun):  # "$5 an order", "5 orders a day"
        cues.add("per")
    if (
        cues_of(it.before[:3]) & {"versus"}
        or [t for t in it.before if t.stem not in _HEDGES][:1]
        == [t for t in it.before[:3] if t.lower == "from"][:1]
        != []
    ):
        cues.add("earlier")

    # The words that make it a difference stand next to it: "rose by 5", "5 units more".
    near = [t for t in it.before[:5] if t.stem not in _HEDGES and t.text != ":"]
    lead = cues_of(near[1:2] if near and near[0].lower == "of" else near[:1]) & {
        "rise",
        "fall",
        "gap",
    }
    if any(token.lower == "by" for token in it.before[:2]):
        lead = cues_of(start[-10:]) & CHANGE
    trail = cues_of(list(takewhile(lambda t: t.lower not in PREPOSITIONS, words[:2]))) & CHANGE
    for place, token in enumerate(words[:3]):
        if token.lower in ("over", "under", "up", "down"):
            # "$5 over budget" and "a 5-point lead over South", but not "5 orders over the year".
            what = [t for t in words[place + 1 : place + 3] if t.lower != "the"][:1]
            compares = any(t.is_known or t.lower in _REFERENCES for t in what) or (
                not what and token.lower in ("up", "down")
            )
            trail = (
                cues_of([token])
                if compares and not (place and it.quantity.unit == "plain")
                else frozenset({"gap"} if compares and what and what[0].mentions else ())
            )
    if tight := trail or lead:
        cues.add("change")
        cues |= tight
        it.direction = bool(tight & {"rise", "more"}) - bool(tight & {"fall", "less"})
    it.direction = it.quantity.sign or it.direction
    if it.before and it.before[0].text in "<>" and len(it.before) > 1:  # "p < 0.05"
        cues.add("limit")
    if it.quantity.sign:
        cues |= {"change", "gap", "move"} if it.quantity.sign > 0 else {"move"}
    if previous and [token.text for token in it.before] == ["("] and "change" in previous.cues:
        cues |= previous.cues & CHANGE  # "up $5 (2%)"
    if previous and [token.lower for token in it.before] in (["→"], ["-", ">"]):
        previous.cues |= {"earlier"}
    is_points = any(t.stem in ("point", "pt", "pts") and not t.is_known for t in words[:1])
    signs = bool(it.quantity.value % 1), bool(cues & CHANGE), any("%" in t.text for t in start)
    if is_points and sum(signs) > 1:  # of a percentage, and not of a score
        it.quantity, it.noun = it.quantity._replace(unit="percent"), ()
        cues |= {"change", "gap"}
    elif (
        previous
        and previous.quantity.unit == "percent"
        and it.quantity.unit == "plain"
        and not it.noun
        and "versus" in cues_of(it.before[:2])
    ):
        it.quantity = it.quantity._replace(unit="percent")
        cues |= previous.cues & {"change", "gap"}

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
    for at, statement in statements.items():  # "up 5% on May"
        if "change" in statement.cues and [
            t for t in statement.after[:1] if t.lower in ("on", "from", "since")
        ]:
            compared |= {at + 2} & set(named)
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
        elif since and sentence[since].text.istitle() and not sentence[since].is_known:
            statement.cues |= {"stranger"}  # "South Korea" may not be South
        elif since and sentence[since - 1].is_vague and sentence[since].text == ":":
            statement.cues |= {"stranger"}  # nor the writer's "Gas" be City Power & Gas
        if following[at]:
            statement.cues -= {"stranger"}
        adjacent = [place for place in earlier[:1] if at - place <= 2]
        if adjacent and sentence[at - 1].lower in PREPOSITIONS | {","}:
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
        span = _span(sentence, group)
        if len(group) > 1 and len(run := runs[at]) == len(group):  # "A and B sold 1 and 2"
            order.insert(0, group[run.index(at)])
        elif len(group) > 1:
            statement.listed = [sentence[place].mentions[0] for place in group]
        if span and not (len(runs[at]) == 2 and _span_words(sentence, runs[at])):
            statement.listed = [span, *(sentence[place].mentions[0] for place in group)]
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


def _span_words(sentence: Sequence[Token], ends: Sequence[int]) -> bool:
    """Whether two tokens are the ends of a range."""
    between = ends[0] > 0 and sentence[ends[0] - 1].lower == "between"
    return between or sentence[ends[0] + 1].lower in _THROUGH


def _span(sentence: Sequence[Token], group: Sequence[int]) -> Mention | None:
    """All the periods of "2022 to 2025"."""
    if len(group) != 2 or not _span_words(sentence, group):
        return None
    for first, last in product(sentence[group[0]].mentions, sentence[group[1]].mentions):
        if first.is_period and first.dimensions == last.dimensions and first.labels != last.labels:
            (kind, low), (_, high) = min(first.labels), max(last.labels)
            return first._replace(
                labels=frozenset((kind, f"{n:02}") for n in range(int(low), int(high) + 1))
            )
    return None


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
    return bool(words) and (bool(cues_of(words[-1:]) & _COMPARING) or words[-1].lower == "as")


def _following(sentence: Sequence[Token], at: int, it: Statement, compared: set[int]) -> list[int]:
    """The names that belong to the number before them: "27 returned", "$5 in North"."""
    places: list[int] = []
    unknown = 0
    for place, token in enumerate(it.after[:7], at + 1):
        if not (
            token.mentions or token.stem in FILLER or token.stem in it.noun or token.text == "-"
        ):
            unknown += 1
        if place in compared or cues_of([token]) & _COMPARING or unknown > 1:
            break
        if token.mentions:
            next_words = sentence[place + 1 : place + 3]
            possessive = (
                len(next_words) == 2 and next_words[0].lower == "s" and next_words[1].quantity
            )
            if not possessive:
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
