"""Writes a source's tables into the attached database `draft`, by the quickest sound route."""

import glob
from contextlib import suppress
from os.path import commonpath
from pathlib import Path

import duckdb

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.sql import literals
from ..formats import Source, format_of
from . import bulk, tables
from .report import Column, Table
from .sql import Connection, watched
from .unpack import unpacked


def load(connection: Connection, source: Source, scratch: Path, progress: Progress) -> list[Table]:
    originals, options = [Path(file) for file in source["files"]], source["options"]
    folder = Path(commonpath([file.parent for file in originals]))
    files = {
        plain: str(original.relative_to(folder))
        for original in originals
        for plain in unpacked(original, scratch)
    }

    def store(number: int, table: Table, select: str) -> Table:
        with watched(connection, "Building the cache", progress):
            created = connection.execute(f"CREATE TABLE draft.t{number} AS {select}").fetchall()
        table.rows, table.relation = created[0][0], ""
        return table

    if any(format_of(file) == "parquet" for file in files):
        table = _parquet(connection, list(files), source, folder)
        return [table if list(files) == originals else store(0, table, table.relation)]
    route = connection, files, options, scratch, progress, source["combined"]
    for guess in filter(None, bulk.plans(*route)):
        with suppress(duckdb.InvalidInputException):  # a row differs from the sample
            return [store(0, guess, guess.relation)]
    found = tables.read(*route)
    return [store(number, typed.table, typed.select) for number, typed in enumerate(found)]


def _parquet(connection: Connection, files: list[Path], source: Source, folder: Path) -> Table:
    """Parquet carries its own types, and is as quick to query as a copy would be."""
    if any(format_of(file) != "parquet" for file in files):
        raise SuiteError("Parquet and other files cannot be one table. Open them separately.")
    if source["options"]:
        raise SuiteError("Parquet states its own types, so it takes no options. Cast in SQL.")
    paths = literals(glob.escape(str(file)) for file in files)
    relation = f"SELECT * FROM read_parquet({paths}, hive_partitioning = false)"
    if source["combined"]:
        relative = f"substr(filename, {len(str(folder / 'x'))})"
        relation = (
            f"SELECT * REPLACE ({relative} AS filename) "
            f"FROM read_parquet({paths}, union_by_name = true, filename = true)"
        )
    try:
        columns = connection.execute(f"DESCRIBE {relation}").fetchall()
        rows = connection.execute(f"SELECT count(*) FROM ({relation})").fetchall()[0][0]
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise SuiteError(f"Cannot read {source['path']} ({reason}). Export it again.") from error
    return Table("", {"format": "parquet"}, [Column(c[0], c[1]) for c in columns], rows, relation)
