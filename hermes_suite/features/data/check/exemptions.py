"""Numbers that are not findings: years, the user's own, and the parts of speech that count."""

import re
from collections.abc import Sequence

from .claims import Claim
from .context import Context
from .facts import Evidence
from .labels import YEAR, Label
from .language import says, stem

_TARGET = (
    r"targets?|goals?|budget\w*|threshold|quota|forecast|limit|cap|benchmark|ceiling|floor|cut-?off|mark|plan\w*|estimate\w*"
    r"|your?|guess|expected|thought|assum\w+|not|\w+n['’]t|rather|instead|if|ziel|objectif"
)
_BOUND = re.compile(
    r"(?:\b(?:the|our|your|that|a)|above|below|over|under|least|most|than|exceed\w*|between"
    r"|within|beyond|up to|[<>≥≤=]|über|unter)\W*(?:\S+ and\W*)?$",
    re.IGNORECASE,
)
_ASKS_TO_CONFIRM = (
    r"is (?:that|this|it) (?:right|correct|true|so|accurate)|confirm|verify|check|correct\?|right\?"
    r"|i (?:think|believe|heard|recall|remember|thought|was told)|says?|said|claim\w*|told"
    r"|really|stimmt"
)
_OPEN_ENDED = re.compile(
    r"\+|[\w ]{0,12} or (?:more|less|fewer|higher|lower|above|below)|[-–]| to | and "
)
_YES_OR_NO = re.compile(r"(?i)(?:^|[.!?] )(?:did|do|does|was|were|is|are) ")
_PERIODS = r"[\s-]*(?:\w+ )?(?:years?|months?|quarters?|weeks?|jahren?|monaten?|ans|mois)\b"


class Exemptions:
    def __init__(self, evidence: Evidence, question: str, users: Sequence[Claim]) -> None:
        self._evidence, self._question, self._users = evidence, question, users
        self._years = {
            m.label for m in evidence.vocabulary.find(question) if m.label.dimension == YEAR
        }
        self._years |= {x for fact in evidence.facts for x in fact.labels if x.dimension == YEAR}
        names = " ".join([question, *evidence.column_names, "order row record customer"])
        counts = (s for s in evidence.series if all(fact.value % 1 == 0 for fact in s.facts))
        self._measures = {word for series in counts for word in series.words}
        self._nouns = {stem(word) for word in re.findall(r"[^\W\d_]{3,}", names)}

    def never_a_claim(self, context: Context) -> bool:
        ranks = context.in_table and re.fullmatch(
            r"(?i)#|no\.?|rank|.*\bid|line|row|year|month|week|", context.after.strip()
        )
        return bool(ranks) or self._is_year(context)

    def excuses(self, context: Context) -> bool:
        """Whether the number may go unflagged if it is in no result."""
        claim, before, after = context.claim, context.before, context.after
        if self._is_users(context) or after.rstrip(" *_\n").endswith("?"):
            return True
        in_the_query = {claim.value, claim.value / 100} & self._evidence.parameters
        if in_the_query and (_BOUND.search(before) or _OPEN_ENDED.match(after)):
            return True
        if claim.unit == "percent":
            return claim.value == 100 or says("confidence|significance|percentile", after[:20])
        if claim.money or claim.value % 1 or claim.unit == "times":
            return False
        span = says(
            "last|past|first|next|previous|final|top|bottom|within|these|those|both|same",
            before[-12:],
        )
        if span or re.match(_PERIODS, after) or re.match(r"-\w", after):
            return True
        noun = stem("".join(re.findall(r"[^\W\d]+", after[:30])[:1]))
        if 0 < claim.value < self._evidence.group_counts.get(noun, 0):  # "two clinics lose money"
            return True
        # "Two things stand out" is rhetoric, and "two orders were late" is a finding.
        nouns = {stem(word) for word in re.findall(r"\w+", after[:40])[:3]}
        labelled = bool(context.subject) and not re.match(
            r"\W*(?:things?|points?|caveats?|notes?|reasons?|ways?|options?)", after
        )
        return (
            claim.worded
            and claim.value <= 10
            and (says("the|other|of", before[-7:]) or not (nouns & self._nouns or labelled))
        )

    def _is_year(self, context: Context) -> bool:
        claim = context.claim
        if claim.end - claim.start != 4 or not 1900 <= claim.value <= 2100 or claim.value % 1:
            return False
        if claim.money:
            return False
        if context.in_table:
            return context.before == f"{claim.value:.0f}"
        if Label(YEAR, f"{claim.value:.0f}") in self._years:
            return True
        counted = re.match(
            r"[*_]* (?!was|is|has|as\b|vs|versus|across)(?:\w+[ -])?\w+s\b", context.after
        )
        verb = re.search(
            r"\b(?:sold|ha[dsv]e?|are|were|\w+ed|of|about|with|[a-z]+s)[:\s*]+$", context.before
        )
        stated = re.search(
            r"\b(?:total|count|sum|number)\b[\w ]{0,25}(?:is|was|of|:)[\s*]+$", context.before
        )
        dated = says("in|for|of|the|since|from|to|and", context.before[-6:]) and not stated
        measured = (
            counted and stem(counted[0].split()[-1]) in self._measures and context.before.strip()
        )
        return dated or not (stated or measured or (verb and counted))

    def _is_users(self, context: Context) -> bool:
        """The user's number is left alone, unless the answer passes it off as a finding."""
        claim = context.claim
        same = (u for u in self._users if (u.unit == "percent") == (claim.unit == "percent"))
        if not any(claim.admits(reading.value) for user in same for reading in user.readings):
            return False
        if claim.value in self._evidence.parameters or _BOUND.search(context.before):
            return True
        if says(_TARGET, f"{context.before[-30:]} {context.after[:25]}"):
            return True
        affirms = says(
            r"yes|correct|right|indeed|confirm\w*|data shows?|exactly|ja|oui", context.sentence
        )
        return not (
            affirms or says(_ASKS_TO_CONFIRM, self._question) or _YES_OR_NO.search(self._question)
        )
