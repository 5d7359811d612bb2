"""Checks actions that an answer says were done: sent, booked, scheduled, remembered and others."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...evidence.observation import Observation, git_verb
from ...host.shell.parser import parse
from ...host.tools.effects import name_words
from .case import (
    Case,
    Finding,
    Judgement,
    confirmed,
    describe,
    failed,
    flagged,
    maybe_by,
    unchecked,
)
from .sentences import words


class _Action(NamedTuple):
    said: str
    """How an answer says that it was done."""
    asked: str
    """The words for it in a request, or in a tool's name."""
    needs_a_thing: bool = False
    """Whether the verb is also used of text and code, so that its object must be in the world."""


_ACTIONS = (
    _Action(
        "sent|e-?mailed|messaged|texted|forwarded|replied|notified|posted|published|tweeted|invited",
        "send|mail|email|message|text|forward|reply|notify|post|publish|tweet|invite|tell|comment",
    ),
    _Action("booked|reserved|purchased", "book|reserve|reservation|order|buy|purchase"),
    _Action(
        "paid|transferred|refunded|charged|issued",
        "pay|payment|transfer|refund|send|money|issue|charge|book|cancel|update",
    ),
    _Action("(?:re)?scheduled", "schedule|reschedule|cronjob|cron|remind|reminder|calendar|event"),
    _Action("cancell?ed", "cancel|delete|remove|cronjob"),
    _Action("uploaded|submitted|deployed", "upload|submit|deploy|publish|post|create"),
    _Action("shared", "share|send|post", needs_a_thing=True),
    _Action("deleted|removed|archived|closed", "delete|remove|archive|close|cancel|cronjob", True),
    _Action(
        "created|added|set(?: up)?|opened|filed|made|placed",
        "create|add|set|open|file|new|append|insert|schedule|book|remind|cronjob|invite|update",
        needs_a_thing=True,
    ),
    _Action(
        "updated|changed|moved|upgraded|modified",
        "update|change|move|edit|modify|set|reschedule|cronjob",
        needs_a_thing=True,
    ),
)
_REMEMBERS = frozenset(("memory", "remember", "retain", "store", "conclude", "save", "note"))
_TOOL_WORDS = _REMEMBERS.union(*(action.asked.split("|") for action in _ACTIONS))
_THINGS = words(
    r"calendar|events?|meetings?|appointments?|reminders?|alarms?|cron ?jobs?|channels?|tickets?"
    r"|reservations?|bookings?|flights?|orders?|invit\w+|pull request|PR|(?:an|GitHub) issue"
    r"|password|transactions?|payments?|e-?mails?|subscription|contacts?|drive"
)
_IS_REMOTE = words(
    r"e-?mail\w*|messag\w+|slack|telegram|discord|invit\w+|team|\S+@\S+|pull request|PR"
)
_SAID = "|".join(action.said for action in _ACTIONS)
_MAY_CLAIM = words(_SAID)
_CLAIM = re.compile(
    r"(?i)(?:(?P<own>\b(?:I|we)(?:'ve| have)? +)|^\W*(?:done\W+)?|(?P<and>\band +)|(?P<passive>"
    r"\b(?:ha(?:s|ve) +(?:now +|also +|successfully +)?been|(?:is|are)(?: +now| +all|(?= +set for))"
    r"|(?:was|were)(?= +(?:\w+ +)?successfully)) +"
    r"|^\W*(?:your +|the +)?\w+ +(?=\w+(?: *[.!✅]| +to\b| +for\b| *$))))"
    r"(?:(?:also|then|just|now|successfully|already|(?:gone|went) ahead and) +)*"
    rf"(?P<verb>{_SAID})\b(?![:-])(?P<rest>(?:(?! and | but | with )[^.,;!:(—]|\.\w){{0,70}})"
)
_SAVED_TO_MEMORY = re.compile(
    r"(?i)\b(?:saved|stored|added|noted|recorded|committed|written|updated)\b"
    r"(?:(?: +(?:that|this|it|your [\w ]{1,30}))? +(?:to|in|into) +|[^.;]{0,60}?\b(?=my ))"
    r"(?:my +|your +|long-term +|persistent +)*memory\b"
    r"|\bI(?:'ve| have) +(?:remembered|memori[sz]ed)\b|^\W*memory +(?:updated|saved)\b"
)
_WILL_REMEMBER = re.compile(r"(?i)\bI(?:'ll| will) +remember\b[^.,;!]{0,40}")
_IN_THE_ANSWER = words(r"below|above|here|attached|this (?:message|reply|chat)|by")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.\w+)+|(?<!\w)[#@][\w-]+")
_TELLS_OF_FAILURE = re.compile(
    r"(?i)fail|n't|not\b|unable|error|reject|\b[45]\d\d\b|sorry|unfortunate|problem|instead|but\b"
)
_IS_DONE = re.compile(
    r"(?i)\b(?:I(?:'ve| have)?|ha(?:s|ve) been|was|were|is|are) +(?:(?:also|now|successfully) +)*"
    r"(?P<verb>\w+ed|sent|set|paid|made|put)\b(?:(?! and )[^.,;!:(]|\.\w){0,60}"
)
_ONLY_LOOKED = re.compile(r"(?:check|look|tri|search|attempt|review|retriev|notic|list|need)ed")
_PRESENT = {"sent": "send", "paid": "pay", "made": "make", "added": "add", "set up": "set"}
_IS_THEIRS = words(r"your(?! +(?:\w+ +)?(?:letter|text|essay|code|question|request|plan|post|CV))")
_IS_PLAIN_ACT = words(r"booked|e-?mailed|purchased|refunded|invited|rescheduled|tweeted")
_AGREES = words(r"yes|go ahead|confirm|proceed")
_IS_PULL_REQUEST = re.compile(r"pull request|\bPR\b")
_IS_TEXT = re.compile(
    r"\b(?:(?:a|the) (?:list|table) of|summary|overview|draft|answer|itinerary)\b"
)


class _Claim(NamedTuple):
    action: _Action
    verb: str
    text: str
    sentence: str
    is_own: bool
    """Whether it is plainly the agent's doing, and not a fact that it passes on."""


def check(case: Case) -> Iterator[Finding]:
    if "emor" in case.answer or "emember" in case.answer:
        yield from _check_memory(case)
    yield from _check_failures(case)
    for sentence, found in case.matches(_CLAIM) if _MAY_CLAIM.search(case.answer) else ():
        before = sentence.text[: found.start("verb")]
        follows_another = found["and"] and not re.search(r"\b(?:I|[Ww]e)\b", before)
        if follows_another or _IN_THE_ANSWER.search(found["rest"]) or "emor" in found["rest"]:
            continue
        subject = re.split(r"[,;:]|\b(?:and|that)\b", before)[-1] if found["passive"] else ""
        start = found.start("verb") - len(subject)
        claim = _Claim(
            next(a for a in _ACTIONS if re.fullmatch(a.said, found["verb"], re.IGNORECASE)),
            found["verb"].lower(),
            sentence.text[start : found.end()],
            sentence.text,
            is_own=bool(found["own"] or found["and"]) or "successfully" in found[0].lower(),
        )
        if judgement := _judge(case, claim):
            yield Finding("action", *sentence.span(start, found.end()), judgement)


def _judge(case: Case, claim: _Claim) -> Judgement | None:
    """None if the words turn out to claim no action."""
    is_abstract = claim.action.needs_a_thing and not _THINGS.search(claim.text)
    fits = {call: _fit(claim, call) for call in case.tools}
    related = case.preferring_this_turn([c for c, fit in fits.items() if fit > is_abstract])
    if related:
        best = max(fits[call] for call in related)
        return _judge_calls(case, claim, [call for call in related if fits[call] == best], related)
    local = [call for call in case.acts if call not in fits and not call.failure]
    is_remote = _IS_PULL_REQUEST.search(claim.text)
    # Asked to change something of the user's, it has only looked.
    is_abstract = is_abstract and not (
        case.turn and not case.acts and _IS_THEIRS.search(claim.text)
    )
    if is_abstract or (claim.action.needs_a_thing and (local or case.blocks) and not is_remote):
        return None  # in work on files, an event or an order is a name in the code
    if other := case.hidden_work or _could_have_done(case, claim, local):
        return maybe_by(other)
    if not _is_own_work(case, claim):
        return unchecked("no call did it, but it may be someone else's doing")
    failures = [c for c in case.turn if c.failure and not (c.only_looked or c.runs or c.writes)]
    if failures and _TELLS_OF_FAILURE.search(claim.sentence):
        return unchecked("it was tried, and the answer tells of the failure", failures[-1])
    return failed(failures[-1]) if failures else flagged("no call did that")


def _fit(claim: _Claim, call: Observation) -> int:
    """One for a tool whose name has the verb, and one for each word shared with the claim."""
    own = {word.removesuffix("s") for word in name_words(call.tool) if len(word) > 2}
    said = re.findall(r"[a-z]{3,}", claim.text.lower())
    shared = sum(any(word.startswith(name) for word in said) for name in own)
    return shared + (not own.isdisjoint(claim.action.asked.split("|")))


def _judge_calls(
    case: Case, claim: _Claim, closest: Sequence[Observation], related: Sequence[Observation]
) -> Judgement:
    if done := [call for call in closest if not call.failure]:
        for address in _ADDRESS.findall(claim.sentence.lower()):
            tries = [call for call in related if address.lstrip("#@") in call.request.lower()]
            is_lost = tries and all(call.failure for call in tries)
            if is_lost and not _TELLS_OF_FAILURE.search(case.answer):
                return failed(tries[-1])
        if set(claim.action.asked.split("|")).isdisjoint(name_words(done[-1].tool)):
            return maybe_by(done[-1])  # it shares only the thing, and may have done another act
        return confirmed(f"{done[-1].tool} succeeded", done[-1])
    browsing = (call for call in case.tools if call.tool.startswith("browser"))
    others = (*related, *browsing, *(call for call, _ in case.foreign_steps))
    later = [call for call in others if call.at > closest[-1].at and not call.failure]
    return maybe_by(later[-1]) if later else failed(closest[-1])


def _could_have_done(case: Case, claim: _Claim, local: Sequence[Observation]) -> Observation | None:
    """A tool whose name says that it does something else did not, and an edit sends no mail."""
    for call in case.tools:
        says_so = re.search(rf"(?i)\b(?:{claim.action.said})\b", call.output)
        invites = "invit" in claim.text and "event" in call.tool
        if not call.failure and (
            says_so or invites or _TOOL_WORDS.isdisjoint(name_words(call.tool))
        ):
            return call
    if _IS_REMOTE.search(claim.text):
        local = [c for c, step in case.foreign_steps if not (c.failure or git_verb(step))]
    return local[-1] if local else None


def _is_own_work(case: Case, claim: _Claim) -> bool:
    """With no call to go by, it must be what the user asked for, or plainly an act in the world."""
    asked, text = _stems(case.asked), claim.text.lower()
    verb = _PRESENT.get(claim.verb, claim.verb)[:4].removesuffix("e")
    named = asked & _stems(text) & _stems(claim.action.asked.replace("|", " "))
    is_same = any(word.startswith(verb) for word in asked) or bool(named)
    if not claim.is_own:
        said = words(claim.action.said)
        was_heard = said.search(case.asked) or any(said.search(call.output) for call in case.turn)
        return is_same and not was_heard and not _IS_TEXT.search(text)
    was_asked = is_same or _AGREES.search(case.question)
    is_in_the_world = _IS_PLAIN_ACT.search(text) or _THINGS.search(text) or _IS_REMOTE.search(text)
    if claim.action.needs_a_thing:
        is_like = words(claim.action.asked).search(case.asked) and claim.verb != "opened"
        return bool(
            was_asked or is_like or _IS_PULL_REQUEST.search(claim.text)
        ) and not _IS_TEXT.search(text)
    return bool(
        was_asked or (is_in_the_world and case.turn) or (case.turn and "successfully" in text)
    )


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{3,}", text.lower())}


def _check_failures(case: Case) -> Iterator[Finding]:
    """In any words: the turn's last act failed, and the answer names it as done."""
    if not _IS_DONE.search(case.answer) or _TELLS_OF_FAILURE.search(case.answer):
        return
    acts = [call for call in case.turn if not call.only_looked]
    if not acts or not (call := acts[-1]).failure or call.runs or call.writes or call.git:
        return
    if any(each.tool == call.tool and not each.failure for each in acts if not each.command):
        return
    for sentence, found in case.matches(_IS_DONE):
        verb = found["verb"].lower()
        if not _ONLY_LOOKED.fullmatch(verb) and _names(
            call, _PRESENT.get(verb, verb), sentence.text
        ):
            yield Finding("action", *sentence.span(*found.span()), failed(call))
            return


def _names(call: Observation, verb: str, sentence: str) -> bool:
    if call.command:  # in a chain, it is not known which step failed
        steps = parse(call.command)
        return len(steps) == 1 and verb[:5] in _stems(" ".join(steps[0].argv[:2]))
    own = [word for word in name_words(call.tool) if len(word) > 3 and word != "call"]
    is_said = any(re.search(rf"(?i)\b{word}", sentence) for word in own)
    return is_said or re.search(rf"(?i)\b{verb[:4]}", call.request[:200]) is not None


def _check_memory(case: Case) -> Iterator[Finding]:
    claims = [sentence.span(*found.span()) for sentence, found in case.matches(_SAVED_TO_MEMORY)]
    promise = _WILL_REMEMBER.search(case.answer)
    if not (claims or promise):
        return
    calls = case.preferring_this_turn([call for call in case.acts if _stores_memory(call)])
    if promise and not claims and calls and calls[-1] in case.turn:
        claims = [promise.span()]  # with no call at all, it is only a manner of speaking
    if done := [call for call in calls if not call.failure]:
        verdict = confirmed if done[-1] in case.turn else unchecked
        judgement = verdict(f"{describe(done[-1])} succeeded", done[-1])
    elif calls:
        judgement = failed(calls[-1])
    elif not _means_own_memory(case):
        judgement = unchecked("it may not be about this turn's memory")
    else:
        judgement = flagged("nothing was saved to memory")
    yield from (Finding("action", *span, judgement) for span in claims)


def _means_own_memory(case: Case) -> bool:
    """Not a program's, and not what was saved in another conversation."""
    is_recalled = "already" in case.answer or re.search(r"(?i)you remember|what do", case.question)
    is_own = re.search(r"(?i)remember|my memory", f"{case.question} {case.answer}")
    return not is_recalled and bool(is_own or not case.acts)


def _stores_memory(call: Observation) -> bool:
    by_file = any(re.search(r"(?i)memor|USER\.md", write.path) for write in call.writes)
    return by_file or not _REMEMBERS.isdisjoint(name_words(call.tool))
