"""The commands and files that a Python script evidently uses. Nothing is run."""

import ast
import posixpath
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress

_RUNS = frozenset(
    """os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen
    subprocess.check_output subprocess.getoutput subprocess.getstatusoutput""".split()  # noqa: SIM905
)
# What each does to its first argument, and to its second.
_FUNCTIONS = {
    name: verbs
    for names, *verbs in (
        ("os.remove os.unlink os.rmdir shutil.rmtree", "delete"),
        ("os.mkdir os.makedirs os.chmod os.truncate", "write"),
        ("os.rename os.replace shutil.move", "delete", "write"),
        ("shutil.copy shutil.copy2 shutil.copyfile shutil.copytree", "read", "write"),
    )
    for name in names.split()
}
# What each does to its path, and to its first argument.
_METHODS = {
    name: verbs
    for names, *verbs in (
        ("write_text write_bytes touch mkdir chmod", "write"),
        ("unlink rmdir", "delete"),
        ("read_text read_bytes", "read"),
        ("rename", "delete", "write"),
        ("to_csv to_json to_excel to_parquet savefig", "", "write"),
        ("read_csv read_json read_excel read_parquet", "", "read"),
    )
    for name in names.split()
}
_JOINS = ("pathlib.Path", "os.path.join", "os.path.expanduser", "os.path.abspath", "str")
_UNKNOWN, _LONGEST = "…", 10_000


def uses(code: str) -> Iterator[tuple[str, str]]:
    """Each is `run` and a command, or `read`, `write` or `delete` and a path."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # so it would not run either
        return
    nodes = (n for n in ast.walk(tree) if isinstance(n, ast.stmt | ast.Call))
    script = _Script()
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        with suppress(RecursionError):  # a very long expression
            yield from (
                (verb, text) for verb, text in script.read(node) if verb and text != _UNKNOWN
            )


class _Script:
    """Follows imports and plain assignments, in the order of the text."""

    def __init__(self) -> None:
        self._imported = {"Path": "pathlib.Path"}
        self._values: dict[str, str] = {}

    def read(self, node: ast.AST) -> list[tuple[str, str]]:
        match node:
            case ast.Import(names=names):
                self._imported |= {name.asname: name.name for name in names if name.asname}
            case ast.ImportFrom(module=module, names=names):
                self._imported |= {n.asname or n.name: f"{module}.{n.name}" for n in names}
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self._values[name] = self._text(value)[:_LONGEST]
            case ast.Call():
                return self._call(node)
        return []

    def _call(self, call: ast.Call) -> list[tuple[str, str]]:
        name = self._name(call.func)
        method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
        if not (name in _RUNS or name in _FUNCTIONS or method in _METHODS or name.endswith("open")):
            return []
        given = [self._text(argument) for argument in call.args]
        named = {keyword.arg: self._text(keyword.value) for keyword in call.keywords}
        if name in _RUNS:
            folder = f"cd {shlex.quote(named['cwd'])}; " if "cwd" in named else ""
            return [("run", folder + command) for command in given[:1]]
        if name in _FUNCTIONS:
            return list(zip(_FUNCTIONS[name], given, strict=False))
        if isinstance(call.func, ast.Attribute) and name not in ("io.open", "codecs.open"):
            given.insert(0, self._text(call.func.value))
        if method in _METHODS:
            return list(zip(_METHODS[method], given, strict=False))
        mode = named.get("mode") or "".join(given[1:2])
        return [("write" if set(mode) & set("wax+") else "read", path) for path in given[:1]]

    def _name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _text(self, node: ast.AST) -> str:
        """A string, a path, or a list as a command line, with a mark for each unknown part."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name):
                return self._values.get(name, _UNKNOWN)
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return shlex.join(map(self._text, parts))
            case ast.JoinedStr(values=parts):
                return "".join(map(self._text, parts))
            case ast.FormattedValue(value=value):
                return self._text(value)
            case ast.BinOp(left, ast.Div(), right):
                return posixpath.join(self._text(left), self._text(right))
            case ast.BinOp(left, ast.Add(), right):
                gap = " " if isinstance(right, ast.List) or isinstance(left, ast.List) else ""
                return self._text(left) + gap + self._text(right)
            case ast.Attribute() if self._name(node) == "sys.executable":
                return "python"
            case ast.Call(func, parts) if self._name(func) in (*_JOINS, "shlex.split"):
                return posixpath.join("", *map(self._text, parts))
            case ast.Call(func) if self._name(func) == "pathlib.Path.home":
                return "~"
            case ast.Call(ast.Attribute(value, "expanduser" | "resolve" | "split")):
                return self._text(value)
        return _UNKNOWN
