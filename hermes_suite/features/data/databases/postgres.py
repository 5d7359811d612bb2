"""PostgreSQL, through psycopg."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.types.string import TextLoader

from .server import (
    CONNECT_SECONDS,
    Calls,
    LoginError,
    NoTableError,
    Rows,
    Server,
    ServerError,
    TimeLimitError,
    unreachable,
)

_TYPES = {16: "BOOLEAN", 20: "BIGINT", 21: "BIGINT", 23: "BIGINT", 700: "DOUBLE", 701: "DOUBLE"}
_TYPES |= {1700: "DECIMAL", 1082: "DATE", 1114: "TIMESTAMP", 1184: "TIMESTAMP WITH TIME ZONE"}
_HARMLESS = {"random", "clock_timestamp", "gen_random_uuid", "pg_typeof", "pg_size_pretty"}
_HARMLESS |= {"pg_relation_size", "pg_total_relation_size", "pg_table_size"}
# These promise to change nothing, but look at the server or read tables that are named in a text.
_PRYING = re.compile(r"_?pg_.*|.*_to_xml.*|current_setting|txid_.*|dblink.*|crosstab.*").fullmatch
_CATALOGS = {"pg_class", "pg_namespace", "pg_attribute", "pg_type", "pg_constraint", "pg_index"}
_CATALOGS |= {"pg_tables", "pg_views", "pg_indexes", "pg_description", "pg_enum"}
_FUNCTIONS = """
    SELECT proname, bool_or(pronargs - pronargdefaults <= 1 AND pronargs > 0),
        bool_and(provolatile <> 'v') AND bool_or(
            pronamespace = 'pg_catalog'::regnamespace OR provolatile = 'i' AND EXISTS (
                SELECT FROM pg_catalog.pg_depend
                WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e'))
    FROM pg_catalog.pg_proc p
    WHERE proname IN ({}) AND prorettype <> 'tsm_handler'::regtype GROUP BY 1"""
_RELATIONS = "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
_READABLE = """c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
    AND n.nspname !~ '^pg_|^information_schema$' AND has_schema_privilege(n.oid, 'USAGE')"""


class Postgres(Server):
    dialect = "postgres"
    errors = (psycopg.Error,)
    tables_sql = f"""
        SELECT n.nspname AS table_schema, c.relname AS table_name, d.description AS about
        FROM {_RELATIONS} LEFT JOIN pg_catalog.pg_description d
            ON d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = 0
        WHERE {_READABLE} AND has_any_column_privilege(c.oid, 'SELECT')"""
    columns_sql = f"""
        SELECT n.nspname AS table_schema, c.relname AS table_name, attname AS column_name,
            coalesce((
                SELECT 'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder)
                    || ')' FROM pg_catalog.pg_enum WHERE enumtypid = atttypid
            ), format_type(atttypid, atttypmod)) AS kind, d.description AS about, attnum AS place
        FROM {_RELATIONS} JOIN pg_catalog.pg_attribute ON attrelid = c.oid
        LEFT JOIN pg_catalog.pg_description d
            ON d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = attnum
        WHERE {_READABLE} AND attnum > 0 AND NOT attisdropped"""
    keys_sql = f"""
        SELECT n.nspname AS table_schema, c.relname AS table_name, own.attname AS column_name,
            coalesce(confrelid::regclass || '.' || other.attname, '') AS target
        FROM {_RELATIONS} JOIN pg_catalog.pg_constraint ON conrelid = c.oid
        CROSS JOIN unnest(conkey, confkey) AS pair (here, there)
        JOIN pg_catalog.pg_attribute own ON own.attrelid = c.oid AND own.attnum = here
        LEFT JOIN pg_catalog.pg_attribute other
            ON other.attrelid = confrelid AND other.attnum = there
        WHERE contype IN ('p', 'f')"""
    writes_sql = f"""
        SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE') OR EXISTS (
            SELECT FROM {_RELATIONS} WHERE {_READABLE}
            AND has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE'))"""

    _connection: "psycopg.Connection[Any] | None" = None

    @cached_property
    def home_schema(self) -> str:
        return str(self.fetch("SELECT current_schema()", CONNECT_SECONDS)[0][0])

    @property
    def time_zone(self) -> str:
        return str(self._connection.info.timezone) if self._connection else "UTC"

    def is_internal(self, catalog: str, schema: str, table: str) -> bool:
        if schema == "information_schema":
            return table.lstrip("_").startswith(("user_mapping", "foreign_", "pg_"))
        is_listed = table in _CATALOGS and not self.login["schemas"]
        return (schema or table).startswith("pg_") and not is_listed

    def unsafe_functions(self, calls: Calls, seconds: float) -> set[str]:
        """The server says which are its own or an extension's, and can change nothing.

        It also takes `x.f` for `f(x)`.
        """
        if not (names := (calls.bracketed | calls.dotted) - _HARMLESS):
            return set()
        functions = self.fetch(_FUNCTIONS.format(self.literals(names)), seconds)
        return {
            name
            for name, takes_one, computes in functions
            if (takes_one or name in calls.bracketed) and (_PRYING(name) or not computes)
        }

    def reader_statements(self, schemas: Sequence[str]) -> list[str]:
        names = ", ".join(map(self.quoted, schemas or [self.home_schema]))
        return [
            "CREATE ROLE hermes_reader LOGIN PASSWORD 'choose one';",
            f"GRANT USAGE ON SCHEMA {names} TO hermes_reader;",
            f"GRANT SELECT ON ALL TABLES IN SCHEMA {names} TO hermes_reader;",
        ]

    def as_text(self, column: str) -> str:
        return f"{column}::text"

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _select(self, sql: str, seconds: float) -> Iterator[Rows]:
        connection = self._begin(seconds)
        cursor = connection.cursor()
        try:
            # Unlike a named cursor, this lets the server use its parallel workers.
            with closing(cursor.stream(sql, size=200)) as stream:  # type: ignore[type-var]
                if not (first := list(islice(stream, 1))):  # then it has named no columns
                    cursor.execute(f"SELECT * FROM ({sql}) AS empty LIMIT 0")
                fields = [
                    (column.name, _TYPES.get(column.type_code, "VARCHAR"))
                    for column in cursor.description or ()
                ]
                yield Rows(fields, chain(first, stream))
        finally:
            try:
                connection.execute("ROLLBACK")
            except psycopg.Error:
                self.close()

    def _begin(self, seconds: float) -> "psycopg.Connection[Any]":
        path = ", ".join(map(self.quoted, self.login["schemas"]))
        begin = (
            f"BEGIN READ ONLY; SET LOCAL statement_timeout = {max(1, int(seconds * 1000))};"
            "SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO;"
        ) + (f"SET LOCAL search_path = {path}" if path else "")
        if self._connection:
            with suppress(psycopg.OperationalError):  # it was dropped while it was idle
                self._connection.execute(begin)
                return self._connection
        self.close()
        self._connection = self._connect()
        self._connection.execute(begin)
        return self._connection

    def _connect(self) -> "psycopg.Connection[Any]":
        login, as_text = self.login, AdaptersMap()
        as_text.register_loader(0, TextLoader)  # for every type that has no other
        tls: dict[str, Any] = dict(login["tls"])
        if tls["sslmode"].startswith("verify"):
            tls["sslrootcert"] = self.certificates
        return psycopg.connect(
            host=login["host"],
            port=login["port"],
            user=login["user"],
            password=login["password"] or None,
            dbname=login["database"],
            connect_timeout=CONNECT_SECONDS,
            tcp_user_timeout=CONNECT_SECONDS * 2000,
            application_name="hermes-suite",
            client_encoding="utf8",
            autocommit=True,
            prepare_threshold=None,
            context=as_text,
            **tls,
        )

    def _cancel(self) -> None:
        if self._connection:
            self._connection.cancel_safe(timeout=CONNECT_SECONDS)

    def _explain(self, error: Exception) -> tuple[type[ServerError], str]:
        assert isinstance(error, psycopg.Error)
        said, cause = error.diag.message_primary, str(error).partition("\n")[0]
        if isinstance(error, psycopg.errors.QueryCanceled) and "user request" not in cause:
            return TimeLimitError, ""
        if said and isinstance(error, psycopg.errors.UndefinedTable) and "FROM" not in said:
            return NoTableError, said
        if said and not (error.sqlstate or "").startswith(("08", "57P")):
            return ServerError, ". ".join(filter(None, (said, error.diag.message_hint)))
        if re.search("password|authentication|role .* does not exist", cause):
            return LoginError, cause.rpartition(": ")[2]
        return unreachable(cause.rpartition("failed: ")[2])
