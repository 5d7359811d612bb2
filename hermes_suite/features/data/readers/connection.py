"""DuckDB connections that download nothing."""

import glob
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ....core.command import Progress
from ....core.sql import literal

Connection = duckdb.DuckDBPyConnection

_MB_PER_THREAD = 80  # the CSV reader's buffers


def connect(memory_mb: int, spill: Path) -> Connection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": f"{memory_mb}MB",
            "threads": max(1, min(os.cpu_count() or 1, memory_mb // _MB_PER_THREAD)),
            "temp_directory": str(spill),
        }
    )
    return _set_up(connection)


def cursor_of(connection: Connection) -> Connection:
    """Another on the same engine, with temporary tables of its own."""
    return _set_up(connection.cursor())


def _set_up(connection: Connection) -> Connection:
    connection.execute(
        "SET TimeZone = 'UTC'; SET max_temp_directory_size = '50GB';"
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
    )
    return connection


@contextmanager
def report_progress(connection: Connection, doing: str, progress: Progress) -> Iterator[None]:
    """Report how far the connection's statement has come, for as long as the block runs."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            percent = connection.query_progress()
            progress(doing, percent / 100 if percent >= 0 else None)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def text_columns(path: Path, names: Iterable[str], settings: str = "") -> str:
    """A CSV file as columns of text, with nothing left for DuckDB to guess."""
    columns = ", ".join(f"{literal(name)}: 'VARCHAR'" for name in names)
    return (
        f"read_csv({literal(glob.escape(str(path)))}, auto_detect = false, header = false, "
        "quote = '\"', escape = '\"', hive_partitioning = false, columns = "
        f"{{{columns}}}{settings})"
    )
