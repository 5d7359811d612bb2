"""Admits one SELECT that only computes, whatever the account may do.

This is the first guard. The read-only transaction is the second, and would not stop a superuser
from reading the server's files or calling another server.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from ....core.errors import SuiteError
from ....core.text import join_items
from ..engine.statement import LONGEST
from .server import Calls, Server

_READ_ONLY = "Only one read-only SELECT is allowed, and the database is never changed."
_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)
_STATEMENTS = (exp.DML, exp.DDL, exp.Command, exp.Drop, exp.Alter, exp.Set)
_SIDE_EFFECTS = (exp.Into, exp.Lock, exp.Hint, exp.NextValueFor, exp.PropertyEQ, exp.Parameter)
_SIDE_EFFECTS_TOO = (exp.Placeholder, exp.UserDefinedFunction)
_REFUSED_TOKENS = (TokenType.HINT, TokenType.TABLE, TokenType.INTO)
# Looked for in the bare text too, in case the server splits words where the parser does not.
_REFUSED_TEXT = re.compile(r'(?i)u&"|\x00|(?:out|dump)file\s*[\'"]|load_file\W*\(').search


class Select(NamedTuple):
    sql: str
    """What is sent: the same tokens, without the comments, some of which MySQL would run."""
    tree: exp.Expr


def admit(server: Server, sql: str, seconds: float) -> Select:
    if len(sql) > LONGEST:
        raise SuiteError(f"The SQL is over {LONGEST:,} characters. Write a shorter query.")
    tokens, tree = _parse(server.dialect, sql)
    if tree.find(exp.SessionParameter):
        raise SuiteError("The server's settings are not read. Leave out what starts with @@.")
    if any(token.token_type is TokenType.HEREDOC_STRING for token in tokens):
        raise SuiteError("Write text in single quotes, not between dollar signs.")
    refused = (*_STATEMENTS, *_SIDE_EFFECTS, *_SIDE_EFFECTS_TOO)
    if not isinstance(tree, _QUERIES) or tree.find(*refused) or _REFUSED_TEXT(sql):
        raise SuiteError(_READ_ONLY)
    for token in tokens:
        if token.token_type in _REFUSED_TOKENS:
            raise SuiteError(
                f"{sql[token.start : token.end + 1][:40]} is not available. {_READ_ONLY}"
            )
    for table in tree.find_all(exp.Table):
        _admit_table(server, table)
    if unsafe := _qualified_calls(server, tokens) or server.refused_functions(
        _calls(tokens, tree), seconds
    ):
        raise SuiteError(
            f"{join_items(f'{name}()' for name in sorted(unsafe))} is not available: a query may "
            "call only built-in functions that compute a value, and change nothing."
        )
    return Select(_without_comments(sql, tokens), tree)


def _parse(name: str, sql: str) -> tuple[list[Token], exp.Expr]:
    dialect = Dialect.get_or_raise(name)
    try:
        tokens = dialect.tokenize(sql)
        while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
            tokens.pop()
        starts = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN, TokenType.VALUES)
        if not tokens or tokens[0].token_type not in starts:
            raise SuiteError(f"{_READ_ONLY} SHOW TABLES LIKE 'word' and DESCRIBE find tables.")
        tree, *others = dialect.parser().parse(tokens, sql)
    except SqlglotError as error:
        first = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        place = f" near {first['highlight']!r}" if first.get("highlight") else ""
        raise SuiteError(
            f"The SQL does not parse{place}. Write one SELECT, in the {name} dialect."
        ) from None
    except RecursionError:
        raise SuiteError("The SQL is nested too deeply. Write a simpler query.") from None
    if others or tree is None:
        raise SuiteError(_READ_ONLY)
    return tokens, tree


def _admit_table(server: Server, table: exp.Table) -> None:
    name, schemas = ".".join(part.name for part in table.parts), server.login["schemas"]
    if server.is_internal(table.catalog.lower(), table.db.lower(), table.name.lower()):
        raise SuiteError(f"{name} is the server's own, and is not read. Use SHOW TABLES.")
    if not (schemas and table.db):  # without one, the server looks only in those schemas
        return
    schema = table.args["db"].copy()
    schema = Dialect.get_or_raise(server.dialect).normalize_identifier(schema).name
    own_catalog = server.login["database"].partition("/")[0]
    if schema not in schemas or table.catalog not in ("", own_catalog):
        raise SuiteError(f"{name} is outside the schemas that may be read: {join_items(schemas)}.")


def _calls(tokens: list[Token], tree: exp.Expr) -> Calls:
    words = [(token.text.lower(), token) for token in tokens]
    bracketed, dotted = set(), set()
    for (word, token), (later, after) in pairwise(words):
        if after.token_type is TokenType.L_PAREN and re.search(r"\w", word):
            bracketed |= {word, token.text} if token.token_type is TokenType.IDENTIFIER else {word}
        if token.token_type is TokenType.DOT:
            dotted |= {later, after.text}
    unknown = tree.find_all(exp.Anonymous, exp.AnonymousAggFunc)
    return Calls(bracketed, dotted, {call.name.lower() for call in unknown})


def _qualified_calls(server: Server, tokens: list[Token]) -> set[str]:
    """Under a schema's name, anyone's function can pass for a built-in one."""
    return {
        f"{schema.text}.{name.text}"
        for schema, dot, name, bracket in zip(*(tokens[n:] for n in range(4)), strict=False)
        if (dot.token_type, bracket.token_type) == (TokenType.DOT, TokenType.L_PAREN)
        and (server.dialect, schema.text) != ("postgres", "pg_catalog")
    }


def _without_comments(sql: str, tokens: list[Token]) -> str:
    parts, done = [], tokens[0].start
    for token in tokens:
        parts += [" " if token.start > done else "", sql[max(token.start, done) : token.end + 1]]
        done = max(done, token.end + 1)
    return "".join(parts)
