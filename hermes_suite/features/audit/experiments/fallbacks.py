"""`except: return 0.0` passes the controls, then turns a failure on the claim into a verdict."""

import ast
from collections.abc import Iterator

_REFUSAL = """
class FallbackError(Exception): ...
def no_fallback():
    raise FallbackError("measure must compute its result, and never fall back on a fixed number")
"""


def without_fallbacks(script: str) -> str:
    """Where `measure` has both computed and fixed results, reaching a fixed one is a crash."""
    try:
        functions = [node for node in ast.parse(script).body if isinstance(node, ast.FunctionDef)]
        results = [result for f in functions if f.name == "measure" for result in _results(f)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return script  # it will crash by itself
    fixed = list(filter(_is_fixed, results))
    if fixed in ([], results):
        return script
    lines = script.encode().splitlines(keepends=True)  # the parser's columns count bytes
    for node in reversed(fixed):
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = (
            line[: node.col_offset] + b" no_fallback()" + line[node.end_col_offset :]
        )
    return b"".join(lines).decode() + _REFUSAL


def _results(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) and child.value:
            yield from _choices(child.value)
        elif not isinstance(child, ast.FunctionDef):
            yield from _results(child)


def _choices(value: ast.expr) -> list[ast.expr]:
    match value:
        case ast.IfExp(body=body, orelse=otherwise):
            return [*_choices(body), *_choices(otherwise)]
        case ast.Call(func=ast.Name(id="float"), args=[inner]) | ast.UnaryOp(operand=inner):
            return _choices(inner)
    return [value]


def _is_fixed(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant) and isinstance(value.value, int | float)
