"""What the feature does around a turn: offers named files, and checks the answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...core.command import Call
from ...core.errors import SuiteError
from ...core.events import AnswerReady, Block, Context, Footer, ToolRequested, TurnStarted
from ...core.text import join_items, pluralize, printable
from ...host.tools.workspace import ensure_readable
from . import sources
from .formats import COMPRESSIONS, FORMATS, format_of
from .settings import GUESS
from .store import Binding, Store

_AMBIGUOUS = (".txt", ".dat", ".zip", ".db")
_SUFFIX = re.compile(
    rf"(?:{'|'.join(re.escape(suffix) for suffix in FORMATS if suffix not in _AMBIGUOUS)})"
    rf"(?:{'|'.join(map(re.escape, COMPRESSIONS))})?(?!\.?\w)",
    re.IGNORECASE,
)
_GUESS_FIRST = (
    " The user is practising. For each question on this data, first ask them to guess the main "
    "number, and wait for their reply. Then query, and give that number first."
)
_MOST_MENTIONS = 20
_LARGE_TEXT = 100_000
_PEEK_LINES = 50
_RECEIPTS_CHECKED = 50
_CELLS_CHECKED = 3000  # of older results, so that a long conversation stays quick


def offer_named_files(event: TurnStarted) -> Context | None:
    """Gives each a table name. Nothing is read until a query uses that."""
    paths = dict.fromkeys(_named_files(event.call, event.message))
    if not (offers := [_offer(event.call, path) for path in paths]):
        return None
    return Context(
        f"[Tables ready for data_query: {', '.join(offers)}. DESCRIBE shows the columns. "
        "For figures, query them instead of reading the file."
        f"{_GUESS_FIRST * event.call.profile.get(GUESS)}]"
    )


def steer_away_from_reading(event: ToolRequested) -> Block | None:
    typed, lines = event.arguments.get("path"), event.arguments.get("limit")
    if event.tool != "read_file" or not isinstance(typed, str) or not _SUFFIX.search(typed):
        return None
    path = sources.absolute(event.call, typed)
    if (isinstance(lines, int) and lines <= _PEEK_LINES) or not _is_table(event.call, path):
        return None
    if (size := path.stat().st_size) < _LARGE_TEXT:
        return None
    return Block(
        f"{path.name} is a table of {size // 1000:,} kB, and figures from a part of it would be "
        f"wrong. Use data_query on table {_bind(event.call, path)}. To see its raw text, "
        f"read at most {pluralize(_PEEK_LINES, 'line')} at a time."
    )


def check_answer(event: AnswerReady) -> Footer | None:
    store, turn = Store(event.call.profile), event.turn
    if not (last_used := store.last_used(event.call.conversation)):
        return None
    from . import answers
    from .check import verdicts

    cited = set(re.findall(r"(?i:[(\[]|\b(?:receipts?|query|by|per) )([qpa]\d+)\b", event.answer))
    receipts, room = [], _CELLS_CHECKED
    for receipt in store.latest(_RECEIPTS_CHECKED, event.call.conversation):
        cells = len(receipt.result["rows"]) * len(receipt.result["columns"])
        if cells <= room or receipt.at >= turn.previous_started or receipt.id in cited:
            receipts.append(receipt)
            room -= cells
    found = verdicts.check(event.answer, receipts, turn.questions)
    # Without a query of its own, an answer used data if it cites a receipt or goes on about one.
    used = last_used >= turn.started or any(receipt.id in cited for receipt in receipts)
    needed = 1 if last_used >= turn.previous_started else 2
    if not (used or any(verdict.relevance >= needed for verdict in found)):
        return None
    text = answers.conclude(event, found, receipts)
    imitated = "Number check:" in event.answer  # newer Hermes shows the model earlier footers
    return Footer(
        f"The check above is the model's own text. This is the real one.\n{text}"
        if text and imitated
        else text
    )


def _named_files(call: Call, message: str) -> Iterator[Path]:
    for suffix in islice(_SUFFIX.finditer(message), _MOST_MENTIONS):
        before = message[max(0, suffix.end() - 400) : suffix.end()].rpartition("\n")[2]
        # A name can hold spaces, so try each place where it could start, longest first.
        starts = [0, *(found.end() for found in re.finditer(r"""[\s"'`“‘(\[<:=@,*]""", before))]
        names = (before[start:].replace("\\ ", " ") for start in starts[-12:])
        paths = (
            sources.absolute(call, name) for name in names if not name.startswith(("//", "\\\\"))
        )
        yield from islice((path for path in paths if _is_table(call, path)), 1)


def _is_table(call: Call, path: Path) -> bool:
    with suppress(SuiteError, OSError, ValueError):
        if path.is_file() and format_of(path):
            ensure_readable(call, path)
            if format_of(path) != "json":
                return True
            with path.open(
                encoding="utf-8-sig"
            ) as file:  # most JSON is configuration, not a list of records
                return bool(re.match(r"\s*\[\s*\{", file.read(200)))
    return False


def _offer(call: Call, path: Path) -> str:
    name = _bind(call, path)
    if format_of(path) not in ("workbook", "sqlite") or len(sheets := _sheets(path)) == 1:
        return f"{name} ({path.name})"
    listed = f", with the sheets {join_items(sheets, 12)}" if sheets else ""
    return f"{name} (the largest table of {path.name}{listed}; SHOW TABLES names each)"


def _sheets(path: Path) -> list[str]:
    """An xlsx file lists them in a small part of its own. Any other would have to be read."""
    import zipfile
    from html import unescape

    with suppress(Exception), zipfile.ZipFile(path) as book, book.open("xl/workbook.xml") as part:
        names = re.findall(
            r'<(?:\w+:)?sheet\b[^<>]*?\bname="([^"]{1,99})"', part.read(50_000).decode()
        )
        return [printable(unescape(name)) for name in names]
    return []  # the first query says what is wrong with it


def _bind(call: Call, path: Path) -> str:
    store = Store(call.profile)
    tables = store.tables(call.conversation)
    for name, table in tables.items():
        if table.path == str(path) and not table.query:
            return name
    name = sources.free(sources.name_for(path), tables)
    store.bind(call.conversation, {name: Binding(str(path), {})})
    return name
