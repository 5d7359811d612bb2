"""Weighs sightings into habits: support strengthens one, and contradiction weakens it."""

import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.profile import Profile
from ...host.history.user_messages import Dialogue, Exchange, dialogues, newest_message
from ...similarity.words import is_telling, words
from . import store
from .habit import LONGEST, Habit, Sided, agree, conflict, fingerprint, repository_of, stems
from .noticing.recurrence import bears_out, distinctive, is_emerging, recurs, topic_of
from .noticing.sightings import CHOICE, ONCE, Sighting, mention, sightings
from .store import PROPOSED_AT, Known

_MOST_UNDECIDED, _MOST_EVIDENCE, _MOST_SEEN, _MOST_CUES = 2000, 20, 200_000, 12
_ANY_EMERGING = f"SELECT 1 FROM habits WHERE strength < {PROPOSED_AT} LIMIT 1"


class Found(NamedTuple):
    seen: Sighting
    marks: tuple[str, ...]
    """It was counted before if the first is known. The others are for its copies."""
    conversation: str
    folder: str
    at: float
    is_mention: bool
    topic: frozenset[str]


def read_history(profile: Profile) -> int:
    """All that is new since the last time. Returns the number of sightings."""
    newest, last = newest_message(profile), store.note(profile, "read", 0)
    # A restored history may be shorter than the one that was read.
    count = learn(profile, dialogues(profile, last if last <= newest else 0))
    with store.DATABASE.transaction(profile, writing=True) as db:
        store.set_note(db, "read", newest)
    return count


def learn(profile: Profile, read: Iterable[Dialogue]) -> int:
    every = (found for dialogue in read for found in _found_in(dialogue))
    found = sorted(every, key=lambda f: (f.is_mention, f.at))
    if not found or (found[0].is_mention and not store.DATABASE.select(profile, _ANY_EMERGING)):
        return 0
    with store.DATABASE.transaction(profile, writing=True) as db:
        scales = Scales(db)
        count = sum(map(scales.weigh, found))
        _trim(db)
    return count


def _found_in(dialogue: Dialogue) -> Iterator[Found]:
    conversation, folder, exchanges = dialogue
    for number, (before, exchange) in enumerate(pairwise(exchanges), 1):
        sighted = sightings(exchange, before) if exchange.said else []
        faint = all(seen.kind == "choice" for seen in sighted) and mention(exchange, before)
        for seen in [*sighted, faint] if faint else sighted:
            looked_at = [before] if seen is faint else exchanges[:number]
            if _is_copied(seen, looked_at):
                continue
            asked = topic_of(seen, exchanges[:number])
            if seen.loose and distinctive(" ".join(seen.sides[:2])) <= asked:
                continue
            quote = seen.quote[1:].rstrip(".!")
            # Compression stores a message again, perhaps without the one before it.
            bare = fingerprint(conversation, seen.sides.use if seen.kind == "choice" else quote)
            placed = fingerprint(bare, before.said)
            marks = (placed, bare) if before.said and seen.kind != "choice" else (bare,)
            yield Found(seen, marks, conversation, folder, exchange.at, seen is faint, asked)


def _is_copied(seen: Sighting, earlier: Sequence[Exchange]) -> bool:
    """Whatever its case, marks and line breaks. A short correction may match by chance."""
    said = re.findall(r"[^\W_]+", seen.quote.partition(" (Not ")[0].rpartition(": “")[2])
    results = [call.result for exchange in earlier for call in exchange.calls]
    if not results or len(said) < (3 if seen.kind == "preference" else 5):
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
        if found.is_mention:
            return self._bear_out(found)
        if not self._is_fresh(found):
            return False
        seen, project = found.seen, self._project(found)
        near = self._near(seen)
        for known in near:
            if seen.kind != "choice" and not seen.loose and _contradicts(seen, project, known):
                known.strength *= 0.5**seen.weight
                self._record(known, found, against=True)
        near = [known for known in near if _reaches(known, seen, project)]
        fitting = [known for known in near if agree(known.habit, seen.sides)] or [
            known
            for known in near
            if recurs(known, seen, found.topic) and self._is_from_elsewhere(known, found)
        ]
        new = Known(f"h{found.marks[0][:8]}", Habit("", project=project))
        known = max(fitting, key=lambda k: (bool(k.decision), k.strength), default=new)
        if seen.loose and not self._is_from_elsewhere(known, found):
            return False
        _support(known, seen, project)
        self._index(known)
        self._record(known, found, against=False)
        return True

    def _bear_out(self, found: Found) -> bool:
        """A mention starts no habit, and is kept only if it bears one out."""
        seen = found.seen
        for known in filter(is_emerging, self._near(seen)):
            meant = bears_out(known.habit, seen, found.topic)
            if meant and self._is_from_elsewhere(known, found) and self._is_fresh(found):
                known.strength = _strengthened(known, seen)
                if known.habit.project != self._project(found):
                    known.habit = known.habit._replace(project="")
                self._record(known, found, against=False)
                return True
        return False

    def _is_fresh(self, found: Found) -> bool:
        insert = "INSERT OR IGNORE INTO seen VALUES (?)"
        fresh = [self._db.execute(insert, (mark,)).rowcount for mark in found.marks]
        return bool(fresh[0])

    def _is_from_elsewhere(self, known: Known, found: Found) -> bool:
        query = "SELECT 1 FROM evidence WHERE habit = ? AND conversation = ?"
        return not self._db.execute(query, (known.id, found.conversation)).fetchone()

    def _near(self, seen: Sighting) -> list[Known]:
        every = _stems(seen.sides, seen.quote * (seen.kind == "correction"))
        return [*{k.id: k for stem in every for k in self._by_stem[stem].values()}.values()]

    def _project(self, found: Found) -> str:
        if found.folder not in self._repositories:
            self._repositories[found.folder] = repository_of(Path(found.folder))
        repository = self._repositories[found.folder]
        if found.seen.scope == "project":
            return repository or Path(found.folder).name
        return "" if found.seen.scope else repository

    def _index(self, known: Known) -> None:
        for stem in _stems(known.habit, known.habit.statement * is_emerging(known)):
            self._by_stem[stem][known.id] = known

    def _record(self, known: Known, found: Found, against: bool) -> None:
        seen, known.at = found.seen, found.at or time.time()
        store.save(self._db, known)
        row = (known.id, found.marks[0], against, seen.kind, seen.quote, seen.request, seen.command)
        self._db.execute(
            "REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, found.conversation, known.at),
        )


def _stems(sided: Sided, said: str) -> list[str]:
    return sorted(stems(sided.use) | stems(sided.avoid) | distinctive(said))


def _strengthened(known: Known, seen: Sighting) -> float:
    """A mild remark beside a firm one is as good as two firm ones."""
    strength = float(1 - (1 - known.strength) * 0.5**seen.weight)
    suffices = seen.kind != "choice" and strength > 1 - 0.5 ** (ONCE + CHOICE) - 1e-9
    return max(strength, PROPOSED_AT) if suffices else strength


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
    known.strength = _strengthened(known, seen)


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
