"""core.db: handler failures, the inbox and jobs."""

import sqlite3
from contextlib import AbstractContextManager

from . import database
from .profile import Profile

_MIGRATIONS = (
    ("CREATE TABLE failures (handler TEXT PRIMARY KEY, cause TEXT NOT NULL, at REAL NOT NULL)",),
    (
        """CREATE TABLE inbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT, feature TEXT NOT NULL, summary TEXT NOT NULL,
            request TEXT NOT NULL, shown TEXT NOT NULL, at REAL NOT NULL,
            announced INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE jobs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, feature TEXT NOT NULL, name TEXT NOT NULL,
            state TEXT NOT NULL, detail TEXT NOT NULL DEFAULT '', at REAL NOT NULL)""",
    ),
)


def transaction(profile: Profile) -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(profile.state / "core.db", _MIGRATIONS)


def select(profile: Profile, sql: str, *values: object) -> list[sqlite3.Row]:
    return database.select(profile.state / "core.db", _MIGRATIONS, sql, *values)
