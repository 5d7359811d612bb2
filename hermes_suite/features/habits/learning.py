"""Weighs sightings into habits: support strengthens one, and contradiction weakens it."""

import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.profile import Profile
from ...host.past.past_words import Dialogue, dialogues, newest_message
from ...similarity.words import is_telling, words
from . import store
from .habit import LONGEST, Habit, Sided, agree, conflict, fingerprint, repository_of, stems
from .noticing.sightings import Sighting, sightings
from .store import PROPOSED_AT, Known

_MOST_UNDECIDED, _MOST_EVIDENCE, _MOST_SEEN, _MOST_CUES = 2000, 20, 200_000, 12


class Found(NamedTuple):
    seen: Sighting
    marks: tuple[str, ...]
    """It was counted before if the first is known. The others are for its copies."""
    conversation: str
    folder: str
    at: float


def read_history(profile: Profile) -> int:
    """All that is new since the last time. Returns the number of sightings."""
    newest, last = newest_message(profile), store.note(profile, "read", 0)
    # A restored history may be shorter than the one that was read.
    count = learn(profile, dialogues(profile, last if last <= newest else 0))
    with store.transaction(profile) as db:
        store.set_note(db, "read", newest)
    return count


def learn(profile: Profile, read: Iterable[Dialogue]) -> int:
    found = sorted((f for dialogue in read for f in _found_in(dialogue)), key=lambda f: f.at)
    if not found:
        return 0
    with store.transaction(profile) as db:
        scales = Scales(db)
        count = sum(map(scales.weigh, found))
        _trim(db)
    return count


def _found_in(dialogue: Dialogue) -> Iterator[Found]:
    conversation, folder, exchanges = dialogue
    for number, (before, exchange) in enumerate(pairwise(exchanges), 1):
        for seen in sightings(exchange, before) if exchange.said else ():
            results = (call.result for earlier in exchanges[:number] for call in earlier.calls)
            if _is_copied(seen, results):
                continue
            quote = seen.quote[1:].rstrip(".!")
            # Compression stores a message again, perhaps without the one before it.
            bare = fingerprint(conversation, seen.sides.use if seen.kind == "choice" else quote)
            placed = fingerprint(bare, before.said)
            marks = (placed, bare) if before.said and seen.kind != "choice" else (bare,)
            yield Found(seen, marks, conversation, folder, exchange.at)


def _is_copied(seen: Sighting, results: Iterable[str]) -> bool:
    """Whatever its case, marks and line breaks. A short correction may match by chance."""
    said = re.findall(r"[^\W_]+", seen.quote.partition(" (Not ")[0])
    if len(said) < (3 if seen.kind == "preference" else 5):
        return False
    copy = re.compile(r"(?:\\[nrt]|\\u\w{4}|[\W_]){1,40}".join(said), re.IGNORECASE)
    return any(map(copy.search, results))


class Scales:
    """The known habits, indexed by the words of their sides, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._by_stem: dict[str, dict[str, Known]] = defaultdict(dict)
        self._repositories = {"": ""}
        for row in db.execute("SELECT * FROM habits").fetchall():
            self._index(store.known_from(row))

    def weigh(self, found: Found) -> bool:
        """False if it was counted before."""
        insert = "INSERT OR IGNORE INTO seen VALUES (?)"
        fresh = [self._db.execute(insert, (mark,)).rowcount for mark in found.marks]
        if not fresh[0]:
            return False
        seen, project = found.seen, self._project(found)
        near = {k.id: k for s in _stems(seen.sides) for k in self._by_stem[s].values()}.values()
        for known in near:
            if seen.kind != "choice" and _contradicts(seen, project, known):
                known.strength *= 0.5**seen.weight
                self._record(known, found, against=True)
        fitting = [k for k in near if agree(k.habit, seen.sides) and _reaches(k, seen, project)]
        new = Known(f"h{found.marks[0][:8]}", Habit("", project=project))
        known = max(fitting, key=lambda k: (bool(k.decision), k.strength), default=new)
        _support(known, seen, project)
        self._index(known)
        self._record(known, found, against=False)
        return True

    def _project(self, found: Found) -> str:
        if found.folder not in self._repositories:
            self._repositories[found.folder] = repository_of(Path(found.folder))
        repository = self._repositories[found.folder]
        if found.seen.scope == "project":
            return repository or Path(found.folder).name
        return "" if found.seen.scope else repository

    def _index(self, known: Known) -> None:
        for stem in _stems(known.habit):
            self._by_stem[stem][known.id] = known

    def _record(self, known: Known, found: Found, against: bool) -> None:
        seen, known.at = found.seen, found.at or time.time()
        store.save(self._db, known)
        row = (known.id, found.marks[0], against, seen.kind, seen.quote, seen.request, seen.command)
        self._db.execute(
            "REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, found.conversation, known.at),
        )


def _stems(sided: Sided) -> list[str]:
    return sorted(stems(sided.use) | stems(sided.avoid))


def _contradicts(seen: Sighting, project: str, known: Known) -> bool:
    """A rule for one project is an exception to a general one, and takes nothing from it."""
    theirs = known.habit.project
    meets = theirs == project or not (project if theirs else seen.scope == "project")
    return meets and conflict(known.habit, seen.sides)


def _reaches(known: Known, seen: Sighting, project: str) -> bool:
    may_widen = not (known.decision or known.pinned or seen.scope == "project")
    return known.habit.project in ("", project) or may_widen


def _support(known: Known, seen: Sighting, project: str) -> None:
    habit, (use, avoid, condition, _) = known.habit, seen.sides
    if not known.decision:
        fuller = use and avoid and not (habit.use and habit.avoid)
        stated = seen.kind == "preference" and known.strength < PROPOSED_AT
        if not habit.statement or fuller or stated:
            statement = seen.quote[:LONGEST]
            habit = Habit(statement, use or habit.use, avoid or habit.avoid, condition, *habit[4:])
        habit = habit._replace(project=project if project == habit.project else "")
        known.pinned |= seen.scope == "project"
    known.repeated += known.decision == "approved" and seen.kind != "choice"
    known.habit = habit._replace(cues=_cues(habit.cues, seen))
    known.strength = 1 - (1 - known.strength) * 0.5**seen.weight


def _cues(cues: str, seen: Sighting) -> str:
    """The request's verb and the command's: what was done, rather than what it was done to."""
    new = [word for word in words(seen.request) if is_telling(word)][:1]
    new += [word for word in seen.command.split()[1:2] if word.isalpha()]
    return " ".join([*dict.fromkeys(cues.split() + [w[:30] for w in new])][:_MOST_CUES])


def _trim(db: sqlite3.Connection) -> None:
    db.execute(
        """DELETE FROM habits WHERE id IN (SELECT id FROM habits WHERE decision = ''
           ORDER BY strength >= ? DESC, at DESC LIMIT -1 OFFSET ?)""",
        (PROPOSED_AT, _MOST_UNDECIDED),
    )
    db.execute(
        """DELETE FROM evidence WHERE habit NOT IN (SELECT id FROM habits) OR rowid IN (
           SELECT row FROM (SELECT rowid AS row, row_number() OVER (
           PARTITION BY habit ORDER BY at DESC) AS age FROM evidence) WHERE age > ?)""",
        (_MOST_EVIDENCE,),
    )
    store.keep_newest(db, "seen", _MOST_SEEN)
