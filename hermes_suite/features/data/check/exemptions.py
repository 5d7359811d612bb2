"""Numbers that are not findings: years, the user's own, and the parts of speech that count."""

import re
from collections.abc import Sequence, Set

from .candidates import as_stated
from .claims import Claim
from .context import Context
from .facts import Evidence, Fact
from .labels import TIME, YEAR, Label
from .language import says, stem

_SOMEONES = (
    r"targets?|goals?|budget\w*|threshold|quota|forecast|limit|cap|benchmark|ceiling|floor|mark"
    r"|cut-?off|plan\w*|estimate\w*|your|said|mentioned|quoted|guess|expected|thought|assum\w+|not|\w+n['’]t|rather"
    r"|instead|if|each|per|ziel|objectif"
)
_BOUND = re.compile(
    r"(?:\b(?:the|our|your|that|a)|above|below|over|under|least|most|than|exceed\w*|between"
    r"|within|beyond|[<>≥≤=]|über|unter)\W*(?:\S+ and\W*)?$",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"\+|[\w ]{0,12} or (?:more|less|fewer|higher|lower|above|below)|[-–]| to | and "
)
_AFFIRMS = r"yes|correct|right|indeed|confirm\w*|data shows?|exactly|ja|oui"
_PICKS = "last|past|first|next|previous|final|top|bottom|within|these|those|both|same"
_PERIODS = re.compile(
    r"[\s-]*(?:\w+ )?(?:years?|months?|quarters?|weeks?|jahren?|monaten?|ans|mois)\b|-\w"
)
_RHETORIC = re.compile(r"\W*(?:things?|points?|caveats?|notes?|reasons?|ways?|options?)")
_NUMBERING = re.compile(r"(?i)#|no\.?|rank|.*\bid|line|row|year|month|week|")


class Exemptions:
    def __init__(self, evidence: Evidence, question: str, users: Sequence[Claim]) -> None:
        self._evidence, self._users = evidence, users
        asked = {mention.label for mention in evidence.vocabulary.find(question)}
        self._known = asked.union(*(series.labels for series in evidence.series))
        counts = (s for s in evidence.series if all(fact.value % 1 == 0 for fact in s.facts))
        self._counted = {word for series in counts for word in series.words}
        names = " ".join([question, *evidence.column_names, "order row record customer"])
        self._nouns = {stem(word) for word in re.findall(r"[^\W\d_]{3,}", names)}

    def never_a_claim(self, context: Context) -> bool:
        numbering = context.in_table and _NUMBERING.fullmatch(context.after.strip())
        return bool(numbering) or self._is_year(context)

    def excuses(self, context: Context, quoted: Set[Fact]) -> bool:
        """Whether the number may go unflagged if it is in no result."""
        claim, before, after = context.claim, context.before, context.after
        if self._is_users(context, quoted) or after.rstrip(" *_\n").endswith("?"):
            return True
        in_the_query = {claim.value, claim.value / 100} & self._evidence.parameters
        if in_the_query and (_BOUND.search(before) or _OPEN_ENDED.match(after)):
            return True
        if claim.unit == "percent":
            return claim.value == 100 or says("confidence|significance|percentile", after[:20])
        if claim.money or claim.value % 1 or claim.unit == "times":
            return False
        nouns = [stem(word) for word in re.findall(r"[^\W\d]+", after[:40])[:3]]
        some_groups = nouns and 0 < claim.value < self._evidence.group_counts.get(nouns[0], 0)
        if some_groups or says(_PICKS, before[-12:]) or _PERIODS.match(after):
            return True
        # "Two things stand out" is rhetoric, and "two orders were late" is a finding.
        finding = self._nouns.intersection(nouns) or (
            context.subject and not _RHETORIC.match(after)
        )
        return (
            claim.worded
            and claim.value <= 10
            and (not finding or says("the|other|of", before[-7:]))
        )

    def _is_year(self, context: Context) -> bool:
        claim, before = context.claim, context.before
        if not claim.like_a_year:
            return False
        if context.in_table:
            return before == f"{claim.value:.0f}"
        if Label(YEAR, f"{claim.value:.0f}") in self._known:
            return True
        if re.search(r"\b(?:total|count|sum|number)\b[\w ]{0,25}(?:is|was|of|:)[\s*]+$", before):
            return False
        plural = re.match(
            r"[*_]* (?!was|is|has|as\b|vs|versus|across)(?:\w+[ -])?(\w+s)\b", context.after
        )
        if not before.strip() or says(
            "in|for|of|the|since|from|to|and|by|during|until", before[-7:]
        ):
            return True
        if not plural:  # "South sold 1999, and North 2050"
            groups = [label.name for label in context.subject if label.dimension not in TIME]
            ends = re.match(r"[*_]*(?:[.,;]|\s*$| and )", context.after)
            return not (groups and ends and not says("year|since|founded|opened", context.clause))
        verb = re.search(r"\b(?:sold|ha[dsv]e?|are|were|\w+ed|about|with|[a-z]+s)[:\s*]+$", before)
        return not verb and stem(plural[1]) not in self._counted

    def _is_users(self, context: Context, quoted: Set[Fact]) -> bool:
        """The user's number is left alone, unless it takes the place of what the query found."""
        claim = context.claim
        same = (u for u in self._users if (u.unit == "percent") == (claim.unit == "percent"))
        if not any(claim.admits(reading.value) for user in same for reading in user.readings):
            return False
        attributed = says(_SOMEONES, f"{context.before[-30:]} {context.after[:25]}")
        if attributed or claim.value in self._evidence.parameters or _BOUND.search(context.before):
            return True
        rivals = {
            fact
            for series in self._evidence.series
            if len(found := series.within(context.subject)) == 1
            for fact in found
            if any(1 / 3 < abs(value) / (claim.value or 1) < 3 for value in as_stated(fact, claim))
        }
        return bool(rivals & quoted) or not (rivals or says(_AFFIRMS, context.sentence))
