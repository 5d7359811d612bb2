"""The plainest English ways to state a rule, read without a model. The rest is the model's."""

import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .matcher.patterns import valid

_PROGRAMS = re.compile(
    r"(?:sudo|su|pip[3x]?|uv|poetry|conda|python3?|pytest|unittest|np[mx]|pnpm|yarn|bun|node|jest"
    r"|docker(?:-compose)?|podman|kubectl|helm|terraform|git|gh|brew|apt(?:-get)?|curl|wget|grep"
    r"|rg|ls|rm|ssh|aws|gcloud|cargo|black|ruff|flake8)"
)
"""Programs that need not be on this machine, as the agent's terminal may be elsewhere."""
_BRANCH = r"(?:the )?(?:origin[ /])?(?!(?:the|my|an?|remote|github|origin|prod\w*)\b)([\w./-]+)"
_THE_BRANCH = rf"{_BRANCH}(?: branch)?"
_AS_ROOT = "sudo"
_FORCED = ("run git push --force", "run git push --force-with-lease")
# What is done, in prose, with the patterns that stop it.
_PHRASES = {
    r"(?:git )?force[- ]?push(?:es|ing)?": _FORCED,
    rf"force[- ]?push(?:ing)? (?:to|on) {_THE_BRANCH}": tuple(rf"{each} \1" for each in _FORCED),
    rf"push(?:ing)? to {_THE_BRANCH}": (r"run git push \1",),
    rf"commit(?:ting)? (?:to|on) {_THE_BRANCH}": (r"run git commit on \1",),
    r"(push|commit|rebase|stash)": (r"run git \1",),
    r"amend(?: (?:an? )?commits?)?": ("run git commit --amend",),
    r"(?:skip|bypass) (?:the )?(?:\S+ )?hooks": ("run git --no-verify",),
    r"(commit|push) with (-\S+)": (r"run git \1 \2",),
    r"(commit|push) without (-\S+)": (r"run git \1 unless \2",),
    r"run (?:\w+ )?(?:with|as) (?:sudo|root)": (f"run {_AS_ROOT}",),
    r"(?:commit|stage) (?:the )?(\S*[./]\S*)(?: files?)?": (r"run git add *\1",),
    r"install (?:npm |node )?(?:\w+ )?globally(?: with npm)?": ("run npm install --global",),
    r"pipe (\w+) (?:in)?to (?:an? |the )?(?:shell|sh|bash)": (r"run \1 | sh",),
    r"(?:use |open )?(?:the |a )?browser(?: tools?)?": ("tool browser_*",),
    r"search the (?:web|internet)|(?:use )?web search": ("tool web_search",),
    r"delegate|(?:use |spawn )?sub-?agents": ("tool delegate_task",),
    r"(?:(?:use|call) )?(?:the )?([a-z]+_[a-z_*]+)(?: tool)?": (r"tool \1",),
    r"(?:use|call) the (\w+) tool": (r"tool \1",),
    r"(?:use )?(emoji|em[ -]dash|bullet point)(?:e?s)?": (r"answer \1",),
    r"""(?:say|use the (?:word|phrase)) ["“']?([^"”]+?)["”']?""": (r"answer \1",),
}
_PATH_VERBS = {
    "write": r"touch|edit|modify|change|alter|overwrite|write(?: (?:in)?to)?",
    "delete": r"delete|remove",
    "read": r"read|open|look at",
}
_PATH = re.compile(
    r"(?:(?:anything|(?:any |the )?files?) )?(?:(?:in|under|inside|from) )?(?:the |my |our |any )?"
    r"(?:(\S+?)/? (?:folder|directory|dir)"
    r"|(\S*[./*]\S*|[A-Z]\w*file|[A-Z]{4,}|\w+_\w+)(?: files?)?)"
)
_LEAD_IN = re.compile(r"(?i)(?:(?:no|nope|ok|okay|and|also|oh|so|please|actually)\b[\s,.!:-]+)+")
_LASTING = re.compile(
    r"(?i)\b(?:from now on|going forward|in (?:the )?future|next time|as a rule|by default"
    r"|remember(?: that|(?=[:,]))|(?:as )?i (?:already |have |'ve )?(?:told you|said)"
    r"(?: before)?(?: to)?"
    r"|in (?:this|our) (?:repo|repository|project|codebase)"
    r"|(?<=\w )here$|anymore|ever|(?<=, )always$)\b[:,]?"
)
_ONWARD = re.compile(
    r"(?i)^\W*(?:from now on|going forward|in (?:the )?future|next time|as a rule|by default)\b"
    r"|(?:from now on|from here on|, always|, ever)\W*$"
)
_IMPERATIVE = re.compile(r"(?i)(?!(?:i|we|it|the|my|you|he|she|they|with)\b)\w+\S* \w")
_FILLER = re.compile(
    r"(?i)\b(?:please|again|directly|straight|at all|under any circumstances|in (?:your |any )?"
    r"(?:answers?|repl(?:y|ies)|responses?)|without (?:asking|my|checking|permission)\b.*"
    r"|unless i\b.*|for (?:\w+ )?(?:packages?|install\w*|dependenc\w+)\b.*|anything$)"
    r"|(?:[,;]? (?:because|since)\b|[,;] (?:it|they|that)\b| [-–—] |[.!] | \().*"
)
_PASSING = re.compile(
    r"(?i)\b(?:this (?:once|time|one)|for (?:now|this (?!repo|project))|today|until|while|yet"
    r"|is (?:down|broken))\b"
)
_NOT = (
    r"(?:(?:we |you )?(?:(?:(?:must|should) )?never|(?:do|must|should) not|don'?t)"
    r"|stop|avoid|no more)"
)
_USE = r"(?:(?:we |i )?(?:always |only )?(?:use|using|run|prefer|stick (?:to|with)) )"
_CONTRASTS = (
    rf"(?:{_USE}|in |it's )?(?P<use>[^,;]+?)[,;]? (?:and )?(?:not|never|instead of|rather than) "
    rf"{_USE}?(?P<avoid>.+)",
    rf"{_NOT} {_USE}(?P<avoid>[^,;]+?)[,;.:] {_USE}(?P<use>.+?)(?: instead)?",
    r"(?:i |always )?prefer (?P<use>.+?) (?:over|to) (?P<avoid>.+)",
)
_CONDITION = re.compile(r",? (?=(?:for|in|on|when|if|unless|with|before|after) )")
_STANDING = re.compile(
    r"(?i)(?:always|never) (?!(?:mind|the|an?|seen|been|heard|had|thought|again|\w+[^e]ed)\b)\w"
    r"|i prefer (?!(?:to|the)\b)\w+ \w"
)
_WHENEVER = re.compile(r"(?i)(?:whenever|(?:any|every) time) you (?!can\b|\w+ed\b)[^,]+, \w")
_REMINDER = re.compile(
    r"(?i).*\bi (?:already |have )?(?:told you|said)(?: before)?[:,]? (?:to )?"
    r"|remember(?: that|[:,]) "
    r"|(?!(?:always|never|ever)\b)\w+[,!] (?=(?:use|always|never|don't|do not|stop) )"
)
_INTRODUCES = re.compile(
    r"(?i):(?!\S)|\b(?:this|these|following|below)\b(?! (?:repo|project|codeb))"
)
_OBJECTION = re.compile(r"(?i)^\W*(?:no|nope|wrong|don't|stop|that's (?:not|wrong))\b|, not ")
_FORGET = re.compile(
    r"(?i)(?:forget|drop|remove|delete) (?:about )?(?:the|my|that) "
    r"(?:(.+?) (?:rule|habit|preference)|(?:rule|habit|preference) (?:about|on|against) (.+))"
)


class Sides(NamedTuple):
    use: str = ""
    avoid: str = ""
    condition: str = ""


def without_lead_in(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    is_ban = lead_in and lead_in[0].lower() == "no "
    return text[lead_in.end() :] if lead_in and not is_ban else text


def own_orders(sentences: Sequence[str]) -> Iterator[str]:
    """No questions, and nothing after a sentence that may bring in a text to work on."""
    for sentence in sentences:
        lead = _INTRODUCES.search(sentence)
        is_rule = lead and (_LASTING.search(sentence[: lead.end()]) or "rule" in sentence.lower())
        if lead and not is_rule and (lead[0] == ":" or not _STANDING.match(_core(sentence))):
            return
        if not sentence.endswith(("?", ":")):
            yield sentence


def as_statement(sentence: str) -> str:
    """The user's words, made to stand alone."""
    text = without_lead_in(sentence)
    text = text[found.end() :] if (found := _REMINDER.match(text)) else text
    text = re.sub(r"(?i)^(?:not|never) to ", "Don't ", text)
    return text if is_program(text.split(",")[0]) else text[:1].upper() + text[1:]


def may_state_one(sentence: str) -> bool:
    """Without the history, which is dearer to read."""
    return is_standing(sentence) or any(sides(as_statement(sentence))) or bool(to_forget(sentence))


def objects(message: str) -> bool:
    return bool(_OBJECTION.search(message[:500].replace("’", "'")))


def is_passing(message: str) -> bool:
    return bool(_PASSING.search(message))


def is_standing(sentence: str) -> bool:
    """Whether it is an order that says by itself that it is meant to last."""
    core = _core(as_statement(sentence))
    is_order = any(sides(core)) or (_ONWARD.search(sentence) and _IMPERATIVE.match(core))
    clauses = re.split(r"(?:[,:;]| so) (?:please )?", core)
    return bool(
        any(map(_STANDING.match, clauses))
        or _WHENEVER.match(core)
        or (_LASTING.search(sentence) and is_order)
    )


def is_for_this_project(sentence: str) -> bool:
    return bool(re.search(r"(?i)\b(?:this|our) (?:repo|project|codebase)|\bhere\W*$", sentence))


def to_forget(sentence: str) -> str:
    """The words by which it names a rule that should go."""
    found = _FORGET.fullmatch(_core(sentence))
    return found[1] or found[2] if found else ""


def sides(sentence: str) -> Sides:
    """What it asks for and what it rules out, in small letters."""
    return Sides(*(side.replace("`", "").lower() for side in _sides(_core(sentence))))


def is_program(words: str, ran: Collection[str] = ()) -> bool:
    name = words.partition(" ")[0]
    if not re.fullmatch(r"[a-z][\w+-]*", name):
        return False
    return name in ran or bool(
        _PROGRAMS.fullmatch(name) or (name[-1] != "s" and shutil.which(name))
    )


def stops(statement: str, ran: Collection[str] = ()) -> list[str]:
    """The patterns for a rule in a common form. None if a condition narrows it."""
    core = _core(statement)
    use, avoid, condition = _sides(core)
    if use and avoid:
        found = [_in_place_of(use.strip("`"), each, ran) for each in avoid.split(" or ")]
        return [] if condition else valid([text for texts in found for text in texts])
    if not (ban := re.fullmatch(rf"(?i)(?:{_NOT}|no) (.+)", core)):
        return []
    # A pattern sees only what the agent does itself, so "by hand" narrows nothing.
    deed = re.sub(r"^(?:manually |hand-)| (?:manually|by hand)$", "", ban[1])
    deed = re.sub(
        r"^use (-\S+) (?:when|while|on|with|for|in) (?:git )?commit\w*$", r"commit with \1", deed
    )
    found = [_banned(each, ran) for each in _alternatives(deed)]
    return valid([text for texts in found for text in texts]) if all(found) else []


def _core(sentence: str) -> str:
    """Without what only says that it lasts, why, or how politely."""
    text = re.sub(r"(?i)[.!;] (?=use )", ", ", sentence.replace("’", "'"))
    text = _FILLER.sub("", _LASTING.sub("", re.sub(r"(?<=\S)[.!]+$", "", without_lead_in(text))))
    text = re.sub(r"(?i)^leave (.+) alone$", r"don't touch \1", text)
    return without_lead_in(" ".join(text.split()).replace(" ,", ",").strip(" ,:;"))


def _sides(core: str) -> Sides:
    is_ban = bool(re.match(rf"(?i){_NOT} ", core))  # whose "not" divides no two things
    for form in _CONTRASTS[is_ban:]:
        if found := re.fullmatch(form, core, re.IGNORECASE):
            use, *first = _CONDITION.split(found["use"], maxsplit=1)
            avoid, *second = _CONDITION.split(found["avoid"], maxsplit=1)
            is_chosen = re.match(rf"(?i){_USE}", core) or is_ban or " " not in use + avoid
            if is_chosen and max(use.count(" "), avoid.count(" ")) < 4:
                return Sides(use, avoid, " ".join(first + second))
    if found := re.fullmatch(rf"(?i)({_NOT} )?{_USE}(.+?)(?: instead\b.*)?", core):
        thing, *condition = _CONDITION.split(found[2], maxsplit=1)
        use, avoid = ("", thing) if found[1] else (thing, "")
        return Sides(use, avoid, " ".join(condition))
    return Sides()


def _alternatives(deed: str) -> list[str]:
    """ "Push to main or master" is two deeds, as "edit or delete .env" is."""
    first, *others = re.split(r",? or |, ", deed)
    if len(others) == 1 and " " not in first and re.match("|".join(_PATH_VERBS.values()), first):
        return [f"{first} {others[0].partition(' ')[2]}", others[0]]
    shared = re.match(r"(?:.* to|use|run|touch|edit|modify|delete|read) ", first)
    return [first, *(shared[0] + other if shared else other for other in others)]


def _banned(deed: str, ran: Collection[str]) -> list[str]:
    plain = deed.replace("`", "")
    for phrase, texts in _PHRASES.items():
        if found := re.fullmatch(phrase, plain, re.IGNORECASE):
            return [found.expand(text).replace("em-dash", "em dash") for text in texts]
    for verb, verbs in _PATH_VERBS.items():
        if (found := re.fullmatch(rf"(?:{verbs}) (.+)", plain)) and (
            path := _PATH.fullmatch(found[1])
        ):
            return [f"{verb} {path[2] or f'{path[1]}/'}"]
    if folder := re.fullmatch(r"touch (?:the )?([a-z]{3,}s|vendor|dist)", plain):
        return [f"write {folder[1]}/"]
    said = re.fullmatch(r"(?:(use|using|run|running|call|do|pass) )?(?:the )?(.+)", deed)
    assert said
    return _command(said[2], ran, is_run=said[1] in ("run", "running"), is_named=bool(said[1]))


def _in_place_of(use: str, avoid: str, ran: Collection[str]) -> list[str]:
    if "_" in use and re.fullmatch(r"`?[a-z]+_[a-z_]+`?", avoid):
        return [f"tool {avoid.strip('`')}"]
    if avoid.strip("`").startswith("-"):  # of which program is not said
        return ["run git push --force"] if use == "--force-with-lease" else []
    found = _command(avoid, ran, is_run=is_program(use, ran) and " " not in avoid)
    avoid = avoid.strip("`")
    if use.startswith(f"{avoid} -"):
        return [f"{text} unless {use.removeprefix(avoid).strip()}" for text in found]
    if (
        avoid.startswith("python")
        or avoid in (use.rstrip("0123456789."), use.replace("-", " "))
        or use.endswith(" run")
    ):
        runner = "uv run" if use == "uv" else use.partition(" python")[0]
        return [f"{text} unless {runner}" for text in found]
    return found


def _command(words: str, ran: Collection[str], is_run: bool, is_named: bool = True) -> list[str]:
    """Prose after a program's name is a condition, unless the whole is marked as code."""
    is_code = bool(re.fullmatch(r"`[^`]+`", words))
    words = re.sub(r" (?:commands?|flag|option)$", "", words).replace("`", "")
    words = re.sub(r" with (?=-)", " ", re.sub(r" without (?=-)", " unless ", words))
    words = words.lower() if _PROGRAMS.fullmatch(words.lower()) else words
    if re.fullmatch(r"--[\w-]+", words):
        return [f"run * {words}"]
    is_prose = re.search(
        r" (?:an?|the|my|any|to|for|in|on|when|if|with|without|before|as|or|and)(?!\S)|^[A-Z]",
        words,
    )
    is_known = is_program(words, ran) and (
        is_named or re.search(r"[ -][-\d]|^git |^(?:sudo|su)$", words)
    )
    is_command = is_known or (is_run and (is_code or not words.endswith("s")))
    return [f"run {words}"] if is_command and (is_code or not is_prose) else []
