"""Which files are tables, and the options that settle how one is read."""

from pathlib import PurePath
from typing import Annotated, Literal, TypedDict

Format = Literal["delimited", "workbook", "parquet", "json", "jsonl", "sqlite", "archive"]

LARGE = 16_000_000
"""From this many bytes a file is fingerprinted by its status and, if it can be, read in place."""
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
# By name, never by content: opening a live SQLite file to look at it drops SQLite's locks.
FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), "sqlite"),
    ".json": "json",
    ".zip": "archive",
}


class ReadOptions(TypedDict, total=False):
    sheet: Annotated[
        str, "The sheet or SQLite table to read; * joins the sheets that share a layout."
    ]
    header: Annotated[int, "The line that holds the column names; 0 if none does."]
    separator: Annotated[str, "The character between cells; `tab` for a tab."]
    quote: Annotated[str, "The character around quoted cells; `none` if there is none."]
    encoding: Annotated[str, "The text encoding, such as cp1251."]
    decimal: Annotated[Literal[".", ","], "The decimal mark, where the values leave it open."]
    dates: Annotated[
        Literal["dmy", "mdy", "ymd"], "The date order, where the values leave it open."
    ]
    types: Annotated[
        dict[str, Literal["text", "number", "date", "time"]],
        "Column types, as COLUMN=text, number, date or time. What does not fit becomes empty.",
    ]
    totals: Annotated[Literal["keep", "drop"], "What to do with every row labelled as a total."]
    fill: Annotated[Literal["down", "no"], "Whether an empty label means the one above it."]
    rows: Annotated[Literal["all"], "Read notes, headings and overlong rows as data too."]


class Source(TypedDict):
    path: str
    """A file, folder or glob, made absolute."""
    files: list[str]
    combined: bool
    """Whether `path` is a folder or glob, whose files make one table."""
    options: ReadOptions


def uncompressed(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def format_of(path: PurePath) -> Format | None:
    return FORMATS.get(uncompressed(path).suffix.lower())
