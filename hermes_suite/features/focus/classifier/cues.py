"""What a message's wording shows: how it relates to the one before, and its everyday topics."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ....similarity.words import is_telling, stem, terms, words

_PLEASANTRIES = frozenset(
    words("""
    hi hello hey hiya yo morning afternoon evening night goodnight bye goodbye later tomorrow
    thanks thank thx ty cheers ok okay alright right cool nice great good perfect awesome
    brilliant excellent wow lol haha hahaha hmm phew oh ah oops sorry fine got sounds enough
    brb afk gtg ttyl np sup howdy lovely amazing wonderful fantastic appreciate appreciated oi
    ola bom boa dia tarde noite obrigado obrigada valeu tchau amanha beleza legal otimo perfeito
    kkk hola buenas buenos dias tardes noches gracias vale adios luego manana genial perfecto
    merci bonjour salut danke hallo tschuss grazie ciao спасибо привет пока 谢谢 你好 ありがとう
    """)
)
_PAUSES = frozenset(words("wait hold hang sec second moment minute min back soon done bed ta ya"))
_QUESTION = re.compile(r"(?:what|whats|who|where|when|why|how|which|is|are|does|do|should|can)\b")
_FILLERS = frozenset(
    words("""
    a all are ate for hasta how i is it lot much muchas muito now one s see so that the there today
    tudo bem very you again am back be coffee done help here job just lunch m me stuff to was well
    will work
    """)
)
# Less their pleasantries: asking after the agent, pausing, acknowledging and signing off.
_SMALL_TALK = re.compile(
    r"(?:are )?you (?:still )?(?:there|here|awake|alive)|(?:who|how|what) are you(?: doing)?"
    r"|what (?:else )?can you do|how is it going|what up|test(?:ing)?[ \d]*"
    r"|(?:hold|hang) on|be back|(?:i )?(?:was )?(?:away|back|in a meeting|on a call)"
    r"|(?:give me |just |wait )?(?:a|one) (?:sec|second|moment|minute|min)"
    r"|(?:i )?will do|(?:that )?(?:makes sense|helps|helped)|i see|understood|noted|interesting"
    r"|no (?:worries|problem)|never ?mind|forget it"
    r"|(?:that (?:is )?(?:all|it)|(?:i |we |all )?done)(?: for (?:now|today|tonight))?"
    r"|talk(?: soon)?"
)
_ASIDE = re.compile(
    r"^(?:\w+ )?tangent\b(?! (?:lines?|of|to|at|plane|vector)\b)|\bon a tangent\b"
    r"|\b(?:off topic|side (?:quest|project)|rabbit hole|procrastinating|just for fun"
    r"|random (?:question|thought|idea)|nothing to do with (?:work|my goals)|not work related"
    r"|nada a ver|nada que ver)\b"
)
_NEW_SUBJECT = re.compile(
    r"\b(?:unrelated|by the way|btw|(?:new|different|another|other|separate) (?:topic|subject"
    r"|question|thing|note)|changing (?:the )?(?:topic|subject)|something else|back to|anyway"
    r"|mudando de assunto|outra coisa|voltando|otra cosa|cambiando de tema|por cierto)\b"
)
_GOES_ON = re.compile(
    r"(?:and|also|but|so|then|yes|yeah|yep|no|nope|sure|still|what about|how about|what if|same"
    r"|now|add|include|remove|shorter|longer|more|less|why not"
    r"|e|y|sim|si|nao|mas|pero|entao|entonces|agora|ahora)\b"
)
_POINTERS = frozenset(
    words("""
    it its them they those these same again instead that this he him she her ones isso esse essa
    disso nisso dele dela mesmo eso esto ese esa mismo hazlo
    """)
)
_EMPTY_POINTER = re.compile(
    r"\b(?:this|that|esse|essa) (?:week|weekend|month|year|morning|evening|summer|winter|semana)\b"
    r"|\b(?:time|day) is it\b|\bis it (?:possible|true|going|worth|normal|legal|safe|better|ok)\b"
    r"|\bit (?:mean|take|cost) to\b"
)
# What one does to any subject, and what any goal may be worded with.
_GENERAL = frozenset(
    terms("""
    add adjust ahead answer app apply attempt bad best better big bit book break brief build
    bullet call change cheap cheaper cheapest check clean clear clearer close code compare
    complete continue convert correct create cut day describe detail different difference draft
    easy easier edit elaborate end error example expand explain fail file final find finish first
    five fix format formal four friendlier good grow happen hard help idea improve item keep know
    large last launch learn list little long longer look lot mean month move new next old option
    outline paragraph part pass pick plan point prepare problem project put question read ready
    redo remove retry review rewrite right run say second section see send sense sentence set ship
    short shorten shorter show simple simpler simplify sketch small sort start step study suggest
    summarise summarize summary table take team ten test think third three time today tomorrow try
    turn two understand update use version way week word work write wrong year
    terminar fechar lancar preparar estudar escrever escreva criar cria deixar explique mostre
    curto longo exemplo erro versao primeiro segundo novo semana mes hoje melhor
    acabar escribir escribe hazme explica explicame breve corto ejemplo nuevo viejo mejor sencillo
    """)
)
_MOST_BEFORE_A_POINTER = 2


@lru_cache(maxsize=2048)
def subject(text: str) -> frozenset[str]:
    """The stems that say what a text is about."""
    return frozenset(stem(word) for word in words(text) if _is_subject(word))


def _is_subject(word: str) -> bool:
    return is_telling(word) and word not in _PLEASANTRIES and stem(word) not in _GENERAL


def is_pleasantry(text: str) -> bool:
    said = words(text)
    rest = [word for word in said if word not in _PLEASANTRIES]
    if len(rest) < len(said) and _FILLERS.issuperset(rest):
        return True
    return not said or bool(_SMALL_TALK.fullmatch(" ".join(rest)))


def is_command(text: str) -> bool:
    """As /model is, and /etc/hosts is not."""
    return bool(re.match(r"/[\w-]+$", text))


def is_aside(text: str) -> bool:
    """The user says so."""
    return bool(_ASIDE.search(" ".join(words(text))))


def without_aside(text: str) -> str:
    """Less the clause that calls it one, unless that is all of it."""
    clauses = re.split(r"(?<=[:,.!?—])\s+", text)
    return " ".join(clause for clause in clauses if not is_aside(clause)).strip(" ,") or text


def changes_subject(text: str) -> bool:
    return is_aside(text) or bool(_NEW_SUBJECT.search(" ".join(words(text))))


def points_back(text: str) -> bool:
    """It opens as a reply does, or has a pronoun that nothing in it can stand for."""
    line = _EMPTY_POINTER.sub("", " ".join(words(text)))
    named, after_a_noun = 0, False
    for word in line.split():
        relative = word == "that" and after_a_noun
        if word in _POINTERS and named <= _MOST_BEFORE_A_POINTER and not relative:
            return True
        after_a_noun = is_telling(word) and named > 0
        named += _is_subject(word)
    return bool(_GOES_ON.match(line))


def asks_afresh(text: str) -> bool:
    """It opens as a whole question does, and has no pronoun for what came before."""
    return bool(_QUESTION.match(" ".join(words(text)))) and not points_back(text)


def share_of_pleasantries(text: str) -> float:
    said = words(text)
    return sum(word in _PLEASANTRIES or word in _PAUSES for word in said) / max(len(said), 1)


_TOPIC = re.compile(r"(?m)^(\* )?(\w[^:\n]*):(.*(?:\n .*)*)")


class Topic(NamedTuple):
    name: str
    pastime: bool


def topics_in(text: str) -> dict[Topic, set[str]]:
    """The topics that a text has words of, with their stems."""
    found = defaultdict(set)
    for term in sorted(subject(text)):
        for topic in _by_stem().get(term, ()):
            found[topic].add(term)
    return dict(found)


def pastime_in(text: str) -> str:
    """The name of the one that a text has most words of, or nothing."""
    found = {topic.name: len(stems) for topic, stems in topics_in(text).items() if topic.pastime}
    return max(found, key=found.__getitem__, default="")


@cache
def _by_stem() -> dict[str, list[Topic]]:
    text = Path(__file__).with_name("topics.txt").read_text("utf-8")
    by_stem = defaultdict(list)
    for star, name, listed in _TOPIC.findall(text):
        for term in set(terms(listed)):
            by_stem[term].append(Topic(name, bool(star)))
    return dict(by_stem)
