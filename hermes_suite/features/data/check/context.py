"""What a text says about each of its numbers: whose it is, and which way it points."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .claims import Claim
from .labels import TIME, Label, Mention, besides, filled_in
from .language import FALL, GAP, LESS, MORE, RISE, SCALES, scale_of

_SENTENCE_END = re.compile(
    r"\n|(?<=[.!?])(?<!vs\.)(?<!Mio\.)(?<!ca\.)(?<!approx\.)[*_)]*\s+(?=[^a-z])|。"
)
_AGAINST = r"than|versus|vs\.?|against|compared|from|since|ahead of|behind|gegenüber|als|contre"
_CLAUSE_END = re.compile(
    r"[,;](?!\d)|[()—→]| [-–/] |\b(?:and|but|while|whereas|so|with|then|followed by|to|und|et"
    rf"|{_AGAINST})(?!\w)",
    re.IGNORECASE,
)
_COMPARING = re.compile(rf"(?:{_AGAINST})\b", re.IGNORECASE)
_JOINER = re.compile(r"[*_]*(?:,|,? and|,? or| &| \+| und| et|/)[ *_]*(?:the )?")
_TURNS_AWAY = re.compile(
    r"[;]|\b(?:next|then|runner|second|third|last|others?|rest|remaining|followed|previous|prior|earlier|before"
    r"|than|lowest|smallest|latter|former|while|whereas)\b",
    re.IGNORECASE,
)
_WAY = rf"(?P<rise>{RISE})|(?P<fall>{FALL})|(?P<more>{MORE})|(?P<less>{LESS})|(?P<gap>{GAP})"
_ANY_WAY = re.compile(rf"(?<!\w)(?:{_WAY})(?!\w)", re.IGNORECASE)
_WAY_AFTER = re.compile(
    rf"^[*_]*\s+(?:(?!(?:and|but|to|from|were|was|are|is|have|had|with|that|of|in)\b)[\w-]+[*_]*\s+){{0,2}}?(?:{_WAY})(?!\w)",
    re.IGNORECASE,
)
_IDIOMS = re.compile(
    r"(?:ma[dk]\w+|add\w*|sums?|summ\w+|t[ao]\w?k\w*|end\w*|pick\w*|sign\w*|follow|show\w*"
    r"|bring\w*)[ -]up"
    r"|(?:br[eo]a?k\w*|drill\w*|comes?)(?: \w+)? down|f[ae]ll\w* (?:in|into|under|within"
    r"|between)\b|up to"
    r"|(?:more|less|fewer) than[\s*]*$|(?:above|below)[\s*]*$|lead(?:s|ing)? with",
    re.IGNORECASE,
)
_LEVEL = re.compile(
    r"\b(?:to|from|at|than|with|reach\w*|auf|von|à)[\s*_]+(?:(?:about|around|roughly|nearly|almost|just|only|over|under|~)[\s*_]*)*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Context:
    claim: Claim
    sentence: str
    clause: str
    before: str
    after: str
    """The sentence on either side of the number. In a table, `after` is the column's heading."""
    subject: frozenset[Label]
    """The groups that the number is given to."""
    near: frozenset[Label]
    """All the groups that its sentence, row or section names."""
    line: int
    alone: bool = True
    """Whether it is the only number in its clause."""
    in_table: bool = False
    compares: bool = False
    """Whether it is the size of a change or a gap."""
    way: int = 0
    over_time: bool = False
    base: frozenset[Label] = frozenset()
    """What it is compared with."""
    leading: frozenset[Label] = frozenset()
    """What is compared."""
    spoken: frozenset[Label] = frozenset()
    """Every group that the whole text, or the question, names."""
    stranger: str = ""
    """The name that the number is given to, if that is no group in any result."""


def contexts(text: str, claims: Sequence[Claim], mentions: Sequence[Mention]) -> list[Context]:
    in_names = {at for mention in mentions for at in range(mention.start, mention.end)}  # St. Anne
    breaks = (
        found
        for found in _SENTENCE_END.finditer(text)
        if found.start() not in in_names or found[0] == "\n"
    )
    starts = [0, *(found.end() for found in breaks)]
    by_sentence: dict[int, tuple[list[Claim], list[Mention]]] = {}
    for claim in claims:
        by_sentence.setdefault(bisect_right(starts, claim.start) - 1, ([], []))[0].append(claim)
    for mention in mentions:
        by_sentence.setdefault(bisect_right(starts, mention.start) - 1, ([], []))[1].append(mention)
    found: list[Context] = []
    heading: frozenset[Label] = frozenset()
    header: _Row | None = None
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(text)], strict=True)):
        own_claims, own_mentions = by_sentence.get(number, ([], []))
        sentence = text[start:end]
        if sentence.count("|") > 1:
            row = _Row(text, start, end, own_mentions)
            found += [row.context(claim, header, number) for claim in own_claims if header]
            header = header or row
            continue
        header = None
        if re.fullmatch(r"\s*(?:#+ .*|[-*\d. ]*\*\*[^*]*\*\*:?)\s*", sentence):
            heading = _labels(own_mentions)
        elif not re.match(r"\s*(?:[-*•] |$)", sentence):
            heading = frozenset()
        prose = _Sentence(text, start, end, own_claims, own_mentions)
        found += [prose.context(claim, heading, number) for claim in own_claims]
    return found


def _labels(mentions: Iterable[Mention]) -> frozenset[Label]:
    return frozenset(mention.label for mention in mentions)


class _Row:
    def __init__(self, text: str, start: int, end: int, mentions: Sequence[Mention]) -> None:
        self._text, self._start, self._end, self._mentions = text, start, end, mentions
        self._bars = [start + found.start() for found in re.finditer(r"\|", text[start:end])]

    def _column(self, position: int) -> int:
        return bisect_right(self._bars, position)

    def cell(self, column: int) -> str:
        return "".join(self._text[self._start : self._end].split("|")[column : column + 1]).strip(
            " *_\n"
        )

    def labels(self, column: int) -> frozenset[Label]:
        return _labels(m for m in self._mentions if self._column(m.start) == column)

    def context(self, claim: Claim, header: "_Row | None", line: int) -> Context:
        assert header
        column = self._column(claim.start)
        heading, name = header.cell(column), self.cell(0) or self.cell(1)
        unit = re.search(rf"(?i)[($€£ ]({'|'.join(SCALES)})\b|(000s?)", f" {heading} {name}")
        if unit:
            claim = claim.or_in(1e3 if unit[2] else scale_of(unit[1]))
        if (
            claim.unit == "plain"
            and not claim.money
            and re.search(r"%|(?i:percent|pct)", heading + name)
        ):
            claim = replace(claim, unit="percent")
        cell = self.cell(column)
        arrow = 1 if re.search("[▲↑]", cell) else -1 if re.search("[▼↓]", cell) else 0
        in_row = _labels(m for m in self._mentions if not claim.start <= m.start < claim.end)
        subject = filled_in(header.labels(column), in_row)
        change = _ANY_WAY.search(f"{heading} {name}")
        return Context(
            claim,
            f"{name} {heading}",
            f"{name} {heading}",
            name,
            f" {heading}",
            subject,
            subject | _labels(header._mentions),
            line,
            in_table=True,
            compares=bool(change or claim.sign > 0 or arrow),
            way=claim.sign or arrow,
            over_time=True,
        )


class _Sentence:
    def __init__(
        self, text: str, start: int, end: int, claims: Sequence[Claim], mentions: Sequence[Mention]
    ) -> None:
        self._text, self._start, self._end = text, start, end
        self._claims = [
            c for c in claims if not any(m.start == c.start and m.end == c.end for m in mentions)
        ]
        self._mentions = mentions
        # "North, South and East" and "134 and 78" are lists, and no clause ends inside one.
        self._label_lists = self._lists([(m.start, m.end) for m in mentions], 1)
        self._number_lists = self._lists([(c.start, c.end) for c in self._claims], 0)
        whole = [(run[0][0], run[-1][1]) for run in (*self._label_lists, *self._number_lists)]
        whole += [(m.start, m.end) for m in mentions] + [(c.start, c.end) for c in claims]
        ends = (found.start() for found in _CLAUSE_END.finditer(text, start, end))
        self._clauses = [start, *(at for at in ends if not any(a <= at < b for a, b in whole)), end]

    def _lists(
        self, spans: Sequence[tuple[int, int]], of_labels: int
    ) -> list[list[tuple[int, int]]]:
        runs: list[list[tuple[int, int]]] = []
        for span in spans:
            if runs and _JOINER.fullmatch(self._text[runs[-1][-1][1] : span[0]]):
                runs[-1].append(span)
            else:
                runs.append([span])
        return [
            run for run in runs if len(run) > 1 and not (of_labels and self._follows_number(run))
        ]

    def _follows_number(self, run: Sequence[tuple[int, int]]) -> bool:
        """In "27 returned, cancelled 19" the comma does end a clause."""
        gap = (self._text[c.end : run[0][0]] for c in self._claims if c.end <= run[0][0])
        ended = self._text[run[0][1] : run[1][0]].lstrip("*_").startswith(",") and len(run) == 2
        return ended and any(len(between.split()) < 3 for between in gap)

    def _within(self, start: int, end: int) -> frozenset[Label]:
        return _labels(m for m in self._mentions if start <= m.start < end)

    def context(self, claim: Claim, heading: frozenset[Label], line: int) -> Context:
        text, at = self._text, bisect_right(self._clauses, claim.start) - 1
        start, end = self._clauses[at], self._clauses[at + 1]
        others = [c for c in self._claims if c is not claim and start <= c.start < end]
        # A group named after the next number belongs to that one, unless the two form a list.
        listed = any((claim.start, claim.end) in run for run in self._number_lists)
        reach = min((c.start for c in others if c.start > claim.start and not listed), default=end)
        subject = self._paired(claim) or _labels(
            m for m in self._mentions if start <= m.start < reach and m.start != claim.start
        )
        earlier = [c for c in self._claims if c.start < claim.start]
        if not _COMPARING.match(text, start):
            subject = filled_in(subject, self._inherited(at, earlier))
            if not _TURNS_AWAY.search(text, self._start, claim.start):
                subject = filled_in(subject, heading if not earlier else frozenset())
        before, after = (
            text[max(self._start, claim.start - 300) : claim.start],
            text[claim.end : min(self._end, claim.end + 300)],
        )
        since = text[earlier[-1].end if earlier else self._start : claim.start][-300:]
        compares, found = _direction(since, after)
        kind = found.lastgroup if found else None
        base = re.search(r"\b(?:than|of|behind|below|above|over|from|vs|versus|with)\b", after[:60])
        return Context(
            claim,
            before + text[claim.start : claim.end] + after,
            text[start:end][:600],
            before,
            after,
            subject,
            self._within(self._start, self._end) | heading,
            line,
            alone=not others,
            compares=compares or claim.sign > 0,
            way=claim.sign or {"rise": 1, "more": 1, "fall": -1, "less": -1}.get(kind or "", 0),
            over_time=kind in ("rise", "fall") or bool(claim.sign),
            base=self._within(claim.end + base.end(), claim.end + base.end() + 12)
            if base
            else frozenset(),
            leading=self._first_of_each(start, claim.start),
        )

    def _first_of_each(self, start: int, end: int) -> frozenset[Label]:
        firsts = {
            m.label.dimension: m.label for m in reversed(self._mentions) if start <= m.start < end
        }
        return frozenset(firsts.values())

    def _paired(self, claim: Claim) -> frozenset[Label]:
        """ "North and South had 134 and 78" gives each number to one group, in order."""
        for numbers in self._number_lists:
            if (claim.start, claim.end) in numbers:
                fitting = [run for run in self._label_lists if len(run) == len(numbers)]
                if len(fitting) == 1:
                    return self._within(*fitting[0][numbers.index((claim.start, claim.end))])
        return frozenset()

    def _inherited(self, at: int, earlier: Sequence[Claim]) -> frozenset[Label]:
        """A clause that names no group goes on about those before it, unless it turns away."""
        text, start = self._text, self._clauses[at]
        aside = text[start] == "(" or text[start : start + 4].lower() == "with"
        if earlier and earlier[0].start < start and not aside:
            # "South has 144 orders, averaging 15": only if the sentence has no other group.
            named, first = self._within(self._start, self._end), earlier[0].start
            only = (
                x for x in self._within(self._start, first) if len(named - besides(named, x)) == 1
            )
            turns = _TURNS_AWAY.search(text, first, self._clauses[at + 1]) or re.match(
                r"(?:to|and|but|so|[→—(]) ", text[start:]
            )
            return frozenset(() if turns else (x for x in only if x.dimension not in TIME))
        if (
            at == 0
            and re.match(r"(?:At|With)\b", text[start : start + 5])
            and len(self._claims) == 1
        ):
            return self._first_of_each(start, self._end)  # "At 250, South leads"
        inherited: frozenset[Label] = frozenset()
        end = self._clauses[at + 1]
        for opening in reversed(self._clauses[max(0, at - (1 if earlier else 6)) : at]):
            if _TURNS_AWAY.search(text, opening, end) or _COMPARING.match(text, opening):
                break
            inherited = filled_in(inherited, self._within(opening, start))
            end = start = opening
        return inherited


def _direction(since: str, after: str) -> tuple[bool, re.Match[str] | None]:
    """Whether the number measures a change or gap, and the word that gives its direction."""
    if found := _WAY_AFTER.match(_IDIOMS.sub(" ", after[:80])):
        return True, found
    if re.match(
        r"[*_]* (?:\w+ )?(?:over|under)(?:[.,;)*]|$| (?:the |your |our )?(?:target|budget|goal"
        r"|plan))",
        after,
    ):
        return True, None
    words = list(_ANY_WAY.finditer(_IDIOMS.sub(lambda m: " " * len(m[0]), since)))
    if not words:
        return False, None
    found = next(
        (w for w in reversed(words) if w.lastgroup != "gap" and len(since) - w.end() < 60),
        words[-1],
    )
    between = since[words[-1].end() :]
    close = len(between.split()) < 7 or bool(re.search(r"\b(?:by|is|was)\W+(?:\w+\W+)?$", between))
    by = found.lastgroup not in ("more", "less") or bool(re.search(r"\b(?:by|of|is)\b", between))
    level = _LEVEL.search(since) or re.match(r"[*_]* of (?!\d)", after)
    if level:
        return False, found if found.lastgroup in ("rise", "fall") and close else None
    return (True, found) if close and by else (False, None)
