"""Problems that no one is watching for. The owner is told of each once, under the next answer.

`status` lists a notice for as long as it stands. One that was cleared is told again if it returns.
"""

from collections.abc import Mapping
from contextlib import suppress
from threading import Lock

from .database import CORE
from .errors import SuiteError
from .profile import Profile
from .text import printable

_MOST_KEPT, _MOST_TOLD = 200, 4
_UPSERT = """INSERT INTO notices (topic, key, text) VALUES (?, ?, ?)
ON CONFLICT (topic, key) DO UPDATE SET text = excluded.text"""

# A full disk is when the owner most needs telling, and when nothing can be written down.
_unsaved: dict[Profile, dict[tuple[str, str], str]] = {}
_told_unsaved: set[tuple[Profile, str, str]] = set()
_lock = Lock()


def tell(profile: Profile, topic: str, text: str) -> None:
    """While a notice on this topic stands, only its text is brought up to date."""
    report(profile, topic, {"": text})


def clear(profile: Profile, topic: str) -> None:
    report(profile, topic, {})


def report(profile: Profile, topic: str, problems: Mapping[str, str]) -> None:
    """Sets all of a topic's problems, each under a key such as its path. Never raises."""
    texts = {printable(key): printable(problems[key]) for key in sorted(problems)[:_MOST_KEPT]}
    unsaved = {}
    try:
        _save(profile, topic, texts)
    except (SuiteError, OSError):
        unsaved = {(topic, key): text for key, text in texts.items()}
    with _lock:
        others = {k: text for k, text in _unsaved.get(profile, {}).items() if k[0] != topic}
        _unsaved[profile] = others | unsaved
        solved = {k for k in _told_unsaved if k[:2] == (profile, topic) and k[2] not in texts}
        _told_unsaved.difference_update(solved)


def _save(profile: Profile, topic: str, texts: Mapping[str, str]) -> None:
    saved = CORE.select(profile, "SELECT key, text FROM notices WHERE topic = ?", topic)
    if {row["key"]: row["text"] for row in saved} != texts:
        with CORE.transaction(profile, writing=True) as db:
            solved = [(topic, row["key"]) for row in saved if row["key"] not in texts]
            db.executemany("DELETE FROM notices WHERE topic = ? AND key = ?", solved)
            db.executemany(_UPSERT, [(topic, key, text) for key, text in texts.items()])


def standing(profile: Profile) -> list[str]:
    return list(_texts(profile, "SELECT * FROM notices").values())


def announcements(profile: Profile) -> list[str]:
    """A line for each new notice, which no later call gives again."""
    new = _texts(profile, "SELECT * FROM notices WHERE NOT told")
    if not new:
        return []
    with _lock:
        lines = [text for key, text in new.items() if (profile, *key) not in _told_unsaved]
        _told_unsaved.update((profile, *key) for key in new)
        with suppress(SuiteError, OSError):
            saved = [key for key in new if key not in _unsaved.get(profile, {})]
            if saved:
                with CORE.transaction(profile) as db:
                    db.executemany("UPDATE notices SET told = 1 WHERE topic = ? AND key = ?", saved)
                _told_unsaved.difference_update((profile, *key) for key in saved)
    if len(lines) > _MOST_TOLD:
        more = f"{len(lines) - _MOST_TOLD + 1:,} more like these are listed by: /suite status"
        return [*lines[: _MOST_TOLD - 1], more]
    return lines


def _texts(profile: Profile, query: str) -> dict[tuple[str, str], str]:
    """Whole topics come before single files, so that a long list cannot hide them."""
    texts = dict(_unsaved.get(profile, {}))
    with suppress(SuiteError, OSError):
        texts = {(r["topic"], r["key"]): r["text"] for r in CORE.select(profile, query)} | texts
    return dict(sorted(texts.items(), key=lambda item: bool(item[0][1])))
