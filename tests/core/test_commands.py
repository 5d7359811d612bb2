import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML
from wcwidth import wcswidth

import hermes_suite
from hermes_suite.catalog import SUITE
from hermes_suite.core import paths
from hermes_suite.core.dependencies import LIBRARIES
from hermes_suite.host import internals
from hermes_suite.host.auth.sender import OWNERS
from hermes_suite.host.tools.workspace import SHARED_FOLDERS
from hermes_suite.surfaces import parser
from hermes_suite.surfaces.tools import agent_tools

ROOT = Path(__file__).parents[2]
PATHS = [[f.name, c.name] if f else [c.name] for f, c in SUITE.all_commands() if not c.tool_only]
TOOLS = {tool.tool.name: tool for tool in agent_tools(SUITE)}


@pytest.mark.parametrize("path", PATHS, ids=" ".join)
def test_help_fits_80_columns_and_its_example_parses(typed, path):
    text, code = typed(*path, "--help")
    assert code == 0
    assert max(map(len, text.splitlines())) <= 80
    example = shlex.split(text.partition("example:\n")[2])
    assert parser.parse(SUITE, "hermes-suite", example[1:]).command.name == path[-1]


def test_every_command_in_the_docs_parses():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    lines = [
        m for page in pages for m in re.findall(r"(?m)^hermes suite (.*)", page.read_text("utf-8"))
    ]
    assert len(lines) > 5
    for line in lines:
        parser.parse(SUITE, "hermes suite", shlex.split(line, comments=True))


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["stauts"], 2, 'Did you mean "status"?'),
        (["data", "query"], 2, "required: SQL"),
        (["data", "query", "x.csv", "SELECT 1", "--limit", "0"], 2, "--limit must be"),
        (["data", "open", "x.csv", "--types", "a=colour"], 2, "one of text, number, date"),
        (["checkpoints", "log", "--last", str(2**70)], 2, "last is out of range"),
        (["on", "dta"], 2, "Choose from: claims, data"),
        (["data", "open", "absent.csv"], 1, "There is no file"),
        (["data", "rerun", "q7"], 1, "There is no receipt q7"),
    ],
)
def test_errors_name_the_cause_and_set_the_exit_code(typed, suite, words, code, said):
    text, exit_code = typed(*words)
    assert said in " ".join(text.split())
    assert exit_code == code
    assert suite(*words)["status"] == "error"


def test_options_may_come_anywhere(typed, sales):
    text, code = typed("--json", "data", "query", sales, "--limit", "1", "FROM t")
    assert (json.loads(text)["rows"], code) == ([["South", 100]], 1)


@pytest.mark.parametrize("columns", [2, 4, 15])
def test_tables_fit_80_columns_and_keep_numbers_whole(typed, write, columns):
    names = ",".join(f"a rather long column name {n}" for n in range(columns))
    cells = ",".join(["東京の長い名前" * 9, *["123456789012.50"] * (columns - 1)])
    text, _ = typed("data", "query", write("wide.csv", f"{names}\n{cells}\n{cells}\n"), "FROM t")
    assert max(map(wcswidth, text.splitlines())) <= 80
    assert text.count("123456789012.50") == 2 * (columns - 1)


def test_a_file_cannot_steer_the_terminal(typed, write):
    text, _ = typed("data", "query", write("a.csv", "name,n\n\x1b[2Jx,1\ny,2\n"), "FROM t")
    assert "[2Jx" in text
    assert "\x1b" not in text


def test_all_profiles_runs_in_each_and_they_share_nothing(suite, home, sales):
    (home / "profiles" / "work").mkdir(parents=True)
    suite("data", "query", sales, "SELECT 1")
    found = suite("data", "receipts", "--all-profiles")["profiles"]
    assert {name: len(result["receipts"]) for name, result in found.items()} == {
        "default": 1,
        "work": 0,
    }


def test_the_script_follows_the_profile_that_hermes_would_use(suite, home, monkeypatch):
    monkeypatch.setattr(internals, "_is_hermes", False)  # as the script does
    (home / "profiles" / "work").mkdir(parents=True)
    (home / "active_profile").write_text("work\n")
    assert suite("status")["profile"] == "work"


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("data_query", {"query": "SELECT 1"}, "Unknown argument 'query'"),
        ("data_query", {"sql": "SELECT 1", "file": "a.csv"}, "Unknown argument 'file'"),
        ("data_query", {}, "sql is missing"),
        ("data_open", {"path": "a.csv", "dates": "european"}, "'dmy', 'mdy' or 'ymd'"),
        ("data_open", {"path": ["a.csv"]}, "path: Input should be a valid string"),
    ],
)
def test_tools_validate_what_the_model_sends(tool, arguments, said):
    assert said in json.loads(TOOLS[tool].handle(arguments))["error"]


def test_the_data_tools_stay_within_450_tokens():
    schemas = [
        {"type": "function", "function": tool.schema}
        for name, tool in TOOLS.items()
        if "data" in name
    ]
    assert len(json.dumps(schemas, separators=(",", ":"))) / 3.5 <= 450


def test_loading_the_plugin_imports_nothing_heavy():
    code = (
        "import sys; from unittest.mock import Mock; from hermes_suite.plugin import register;"
        "register(Mock()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "hermes_suite.features.data.feature" in loaded
    assert not {"duckdb", "pydantic", "bs4", "ruamel.yaml", "psutil", "tqdm", "cryptography"} & set(
        loaded
    )


def test_the_manifest_and_the_package_say_what_the_code_does():
    manifest = YAML(typ="safe").load(ROOT / "plugin.yaml")
    assert manifest["version"] == hermes_suite.__version__
    assert manifest["provides_tools"] == list(TOOLS)
    settings = [
        OWNERS,
        SHARED_FOLDERS,
        *(s for f in SUITE.features for s in (f.toggle, *f.settings)),
    ]
    declared = {
        key: (spec["default"], spec["description"])
        for key, spec in manifest["config_schema"].items()
        if spec["type"] != "secret"
    }
    assert declared == {s.key: (json.loads(json.dumps(s.default)), s.help) for s in settings}
    assert {module for f in SUITE.features for module in f.requires} <= LIBRARIES.keys()


def test_a_reader_that_stops_early_gets_no_traceback():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, ROOT, "status"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_deleted_working_folder_is_named(suite):
    Path.cwd().rmdir()
    assert "folder has been deleted" in suite("status")["error"]


@pytest.mark.parametrize(
    "words", ["focus eval", "focus report --out", "kata import", "audit stats", "data open"]
)
def test_a_tilde_that_names_no_one_is_part_of_the_path(suite, settings, words):
    settings(focus=True)
    assert "Internal" not in suite(*words.split(), "~no-such-user/a.png").get("error", "")


@pytest.mark.parametrize(
    ("typed", "meant"), [("/c/a", "C:/a"), ("/cygdrive/d", "D:/"), ("/code/a", "/code/a")]
)
def test_on_windows_a_drive_may_be_written_as_git_bash_does(monkeypatch, typed, meant):
    monkeypatch.setattr(paths, "sys", SimpleNamespace(platform="win32"))
    assert paths.typed_path(Path(), typed) == Path(meant)
