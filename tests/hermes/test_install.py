"""Each way of installing, from a copy of the repository and outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
DATA_LIBRARIES = ("duckdb", "_duckdb", "python_calamine", "text_to_num", "text2num", "backports")
TURN = {
    "user": "Total of sales.csv?",
    "steps": [
        {"tool": "skill_view", "args": {"name": "hermes-suite:data"}},
        {"tool": "data_query", "args": {"sql": "SELECT sum(amount) FROM sales"}},
        "It is 400.",
    ],
}


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    copy = tmp_path / "hermes-suite"
    shutil.copytree(
        ROOT,
        copy,
        ignore=shutil.ignore_patterns(
            ".git", ".venv", ".*_cache", "__pycache__", "dist", "node_modules"
        ),
    )
    run("git", "init", "-q", copy)
    run("git", "add", "-A", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "Copy",
        cwd=copy,
    )
    return copy


def hermes_environment(folder, without=()):
    """A new environment whose packages link to this one's, which is quicker than installing."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if not package.name.startswith((*without, "__pycache__")):
            (packages / package.name).symlink_to(package)
    return str(folder / "bin" / "python")


def assert_works(hermes):
    (outcome,) = hermes.converse([TURN])["turns"]
    assert "Answering from data" in outcome["tool_results"][0]
    assert outcome["answer"] == "It is 400.\n\nNumber check: 1 of 1 number traced (q1)."


def test_hermes_plugins_install_and_the_command_that_the_first_use_prints(
    start_hermes, repository, tmp_path
):
    python = hermes_environment(tmp_path / "env", without=DATA_LIBRARIES)
    hermes = start_hermes(python, install=False, plugins={"enabled": []})
    installed = hermes.run(hermes.command("plugins", "install", repository.as_uri(), "--enable"))
    assert installed.returncode == 0, installed.stdout
    (outcome,) = hermes.converse([TURN])["turns"]
    # Checkpoints need nothing that Hermes lacks.
    assert hermes.run(hermes.command("suite", "checkpoints", "show", "latest")).returncode == 0
    fix = json.loads(outcome["tool_results"][1])["error"].splitlines()[-1]
    advice = hermes.run(hermes.command("suite", "doctor")).stdout
    assert (advice.count("pip install"), "duckdb" in advice, "httpx" in advice) == (1, True, False)
    run(*shlex.split(fix))
    assert hermes.run(hermes.command("suite", "checkpoints", "verify")).returncode == 0
    assert_works(hermes)
    assert (
        "1 receipt"
        in hermes.run([python, str(hermes.home / "plugins" / "hermes-suite"), "status"]).stdout
    )


@pytest.mark.parametrize("route", ["wheel", "git URL"])
def test_pip_install(start_hermes, repository, tmp_path, route):
    python = hermes_environment(tmp_path / "env")
    source = f"git+{repository.as_uri()}"
    if route == "wheel":
        run(
            find_uv_bin(), "build", "--out-dir", tmp_path / "dist", repository
        )  # by way of the sdist
        (source,) = (tmp_path / "dist").glob("*.whl")
    run(python, "-m", "pip", "install", source)
    shutil.rmtree(repository)
    hermes = start_hermes(python, install=False, plugins={"enabled": []})
    enabled = hermes.run(hermes.command("plugins", "enable", "hermes-suite"))
    assert enabled.returncode == 0, enabled.stdout
    assert_works(hermes)
    script = Path(python).with_name("hermes-suite")
    assert hermes.run([os.fspath(script), "doctor"]).returncode == 0


def test_hermes_is_whole_after_plugins_remove(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    hermes.suite("on", "focus")
    job = hermes.suite("focus", "schedule", "--yes")["schedule"]
    hermes.suite("checkpoints", "create")
    removed = hermes.run(hermes.command("plugins", "remove", "hermes-suite"))
    assert removed.returncode == 0, removed.stdout + removed.stderr
    assert not (hermes.home / "plugins" / "hermes-suite").exists()
    hermes.model.steps.extend(["Hello.", "[SILENT]"])
    hermes.model.errand = lambda request: "[SILENT]"
    asked = hermes.run(hermes.command("chat", "-q", "Hi."))
    assert "Hello." in asked.stdout
    assert "suite" not in (asked.stdout + asked.stderr).lower()
    hermes.run(hermes.command("cron", "run", job["id"]))
    (left,) = json.loads((hermes.home / "cron" / "jobs.json").read_bytes())["jobs"]
    assert (left["last_status"], left["last_error"]) == ("ok", None)


def test_the_newer_hermes_finds_the_plugin_valid_and_safe(start_hermes, newer_python, repository):
    hermes = start_hermes(newer_python, install=False)
    validate = hermes.run(hermes.command("plugins", "validate", str(repository), "--json"))
    assert validate.returncode == 0, validate.stdout
    report = json.loads(validate.stdout)
    # The demo's driver runs Hermes's own entry points, and this build takes any library for Hermes.
    assert all(warning.startswith("private core imports") for warning in report["warnings"])
    assert {"name": "security scan", "ok": True, "detail": "safe"} in report["checks"]
    doctor = hermes.run(hermes.command("plugins", "doctor", str(repository), "--ci"))
    assert doctor.returncode == 0, doctor.stdout
