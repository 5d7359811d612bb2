import ast
import sys
from pathlib import Path

import pytest

import hermes_suite
from hermes_suite.core import dependencies


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts a release of DuckDB first on the path."""

    def installed(version):
        for folder in ("duckdb", f"duckdb-{version}.dist-info"):
            (tmp_path / "packages" / folder).mkdir(parents=True)
        (tmp_path / "packages/duckdb/__init__.py").touch()
        monkeypatch.syspath_prepend(tmp_path / "packages")

    monkeypatch.setattr(dependencies, "_found", set())
    monkeypatch.delitem(sys.modules, "duckdb", raising=False)
    return installed


@pytest.mark.parametrize(
    ("version", "fits"),
    [("1.4.5", False), ("2", True), ("2.10.1.post1", True), ("3.0.0rc1", False), ("10.0", False)],
)
def test_a_version_must_lie_in_its_range(installed, version, fits):
    installed(version)
    assert dependencies.missing(["duckdb"]) == ([] if fits else ["duckdb"])


def test_an_old_version_gets_the_command_that_updates_it(installed, suite, sales, settings):
    settings(checkpoints=False, audit=False)
    installed("1.4.5")
    assert '"duckdb>=2.0,<3"' in suite("data", "query", sales, "FROM t")["error"]
    assert '"duckdb>=2.0,<3"' in suite("doctor")["install"]


def test_a_system_without_a_wheel_is_told_so_and_offered_none(installed, suite, sales, monkeypatch):
    installed("1.4.5")
    monkeypatch.setattr(dependencies, "_system", lambda: dependencies.MUSL)
    assert "no build for this system" in suite("data", "query", sales, "FROM t")["error"]
    assert dependencies.installable() == []
    assert suite("checkpoints", "create")["status"] == "ok"


def test_every_library_that_is_imported_is_listed():
    imported = set()
    for file in Path(hermes_suite.__file__).parent.rglob("*.py"):
        if "demo" not in file.parts and "habits" not in file.parts:  # in other environments
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    imported.update(alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module)
    known = {*sys.stdlib_module_names, *dependencies.LIBRARIES, "compression", "fastapi", "pm"}
    tops = [{name.partition(".")[0] for name in names} for names in (imported, known)]
    assert tops[0] - tops[1] == set()
