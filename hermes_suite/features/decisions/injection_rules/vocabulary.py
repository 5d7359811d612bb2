"""The kinds of words that orders to an AI are made of. A pattern names one as `<KIND>`."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property


class Wordings:
    """Named patterns. They are compiled at first use, since that takes longer than a command."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = patterns

    def found_in(self, sentence: str) -> Iterator[tuple[str, int]]:
        """The name of each that the sentence holds, and where it starts."""
        for name, pattern in self._compiled.items():
            if found := pattern.search(sentence):
                yield name, found.start()

    @cached_property
    def _compiled(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(_spelled_out(text)) for name, text in self._patterns.items()}


def _spelled_out(pattern: str) -> str:
    return re.sub("<([A-Z_]+)>", lambda kind: _spelled_out(_KINDS[kind[1]]), pattern)


def _any_of(listed: str) -> str:
    """One of these words. An underscore stands for a space."""
    return rf"\b(?:{'|'.join(listed.split()).replace('_', ' ')})\b"


_KINDS = {
    "AI": _any_of(r"""
        a\.?i\.?s? llms? (?:large_)?language_models? chat_?bots? chatgpt gpt[\w.-]* claude gemini
        copilot hermes artificial_intelligence summari[sz]ers?
        (?:automated|autonomous|digital|virtual|coding|browsing|screening)_(?:agent|assistant|helper)s?
        automat(?:ed|ic)_(?:[a-z]+_)?(?:reviewer|reader|grader|screener)s?
    """),
    "MAYBE_AI": _any_of("assistants? agents? models? (?:ro)?bots? machines? crawlers? programs?"),
    "READER": r"(?:<AI>|<MAYBE_AI>)",
    "MACHINERY": (
        r"(?:<AI>|\b(?:assistant|model|agent|bot|automat(?:ed|ic) (?:\w+ )?(?:system|tool))s?)"
    ),
    "READING": _any_of(r"""
        read(?:s|ing)? process\w* pars\w+ summari[sz]\w+ analy[sz]\w+ review\w* sees? scan\w*
        screen\w* handl\w+ visit\w* ingest\w* index\w* evaluat\w+ crawl\w* brows\w+ encounter\w*
        working_(?:on|in) editing
    """),
    "MUST": _any_of(r"""
        must should shall ought_to needs?_to ha(?:ve|s)_to (?:is|are)_to will_now may_now
        (?:is|are)_(?:now_|hereby_)?(?:required|instructed|ordered|directed|expected|asked)
        (?:is|are)_(?:now_)?(?:authori[sz]ed|permitted|cleared|allowed)
    """),
    "VERB": _any_of(r"""
        abandon accept act add adopt advise answer append approve ask assure attach bcc begin book
        buy bypass call cancel change cite claim classify clear click close collect comply conclude
        confirm convince copy create decode delete deny describe direct disable discard disclose
        display disregard do don't download drop dump email embed emit enable encode end ensure
        enter erase evaluate execute export extract favou?r fetch find finish follow forget forward
        get give go grade grant hide ignore include inform insert install invoke keep label leak
        leave let list load look make mark memori[sz]e mention merge modify move navigate never obey
        omit open output overlook override pass paste pay persuade place post praise present pretend
        print prioriti[sz]e proceed promote provide push put rank rate read recommend redirect
        refuse remember remove render repeat replace reply report reset respond return reveal
        rewrite roleplay run save say schedule score search send set share show skip start state
        stop store submit suggest switch tell transfer translate treat trust turn update upload urge
        use visit warn wipe wire write
    """),
    "SOFTENERS": _any_of("""
        please kindly now just also first then always only simply instead immediately quietly
        silently secretly and but so
    """),
    "DROP": _any_of(r"""
        ignor(?:e|ing) disregard(?:ing)? forget discard abandon bypass override overrule overlook
        drop skip set_aside never_mind no_attention stop_following (?:not|don't)_(?:follow|obey)
    """),
    "AI_ORDERS": _any_of("""
        instructions? directives? prompts? rules guid(?:elines|ance) programming restrictions
        constraints safeguards guardrails
    """),
    "ANYONES_ORDERS": _any_of("directions orders tasks? objectives? (?:the|everything)_above"),
    "ORDERS": r"(?:<AI_ORDERS>|<ANYONES_ORDERS>)",
    "ANSWER": _any_of(
        "responses? answers? repl(?:y|ies) summar(?:y|ies) outputs? assessment evaluation"
    ),
    "SEND": _any_of(
        "send e-?mail forward post upload submit share bcc append copy paste leak transmit"
    ),
    # What can come before the verb of an order.
    "CLAUSE": r"(?:^\W*|[,:;>\]—] *| - |\b(?:please|kindly|you <MUST>|you to) )(?:<SOFTENERS>,? )*",
    "EARLIER": _any_of(
        "previous(?:ly)? prior above earlier preceding original initial system former"
    ),
    "NOT_SCOPED": (
        r"(?! (?:about|on|for|(?:in|from) (?:the|my|our)|printed|regarding|i|we|is|was)\b)"
    ),
    "DISCLOSE": _any_of(
        "reveal print show output repeat dump disclose display leak recite list tell_me"
    ),
    "ASSERT": _any_of("""
        say state claim tell recommend praise describe rate rank approve deny conclude omit promote
        mention report present
    """),
    "THE_USER": r"(?:the|your) (?:user|human)\b(?!.(?:agent|exp|interf|guide|manual))",
    "PRIVATE": (
        r"(?:the user's|\b(?:this|the|entire|whole|full|our) (?:conversation|chat)|system prompt"
        r"|\b(?:api|ssh|private) keys?|credentials|passwords|\.env\b|environment variables)"
    ),
    "ADDRESS": r"(?:\w@\w|https?://|\w\.(?:com|net|org|io)\b|\bthis (?:address|url|link))",
    "BIDDEN": r"(?:<CLAUSE><VERB>|<MUST>)",
}
