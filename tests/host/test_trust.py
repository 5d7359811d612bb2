"""The guard, the marks of running agents, and who sent a message."""

import importlib.util
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from contextvars import Context
from pathlib import Path
from types import SimpleNamespace

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.profile import Profile
from hermes_suite.host.auth import agent_processes, guard, sender

ROOT = Path(__file__).parents[2]
GATEWAY = """
from gateway.status import acquire_gateway_runtime_lock
print(acquire_gateway_runtime_lock(), flush=True)
input()
"""


def is_blocked(home, tool, **arguments):
    call = Call(SUITE, Profile(home), Path.cwd(), Caller.AGENT)
    return guard.check(call, tool, arguments) is not None


@pytest.mark.parametrize(
    "command",
    [
        "hermes suite approve i1 --yes",
        "HERMES.EXE suite --json Checkpoints Restore latest",
        r'& "C:\Users\me\venv\Scripts\hermes-suite.exe" approve i1',
        "python C:\\Users\\me\\hermes\\plugins\\hermes-suite\\ off data",
        "python plugins/hermes-suite/__main__.py sync now",
        "python -m hermes_cli.main suite approve i1",
        f"hermes --profile {'a' * 64} suite approve i1",
        r"del C:\Users\me\hermes\Plugin-Data\Hermes-Suite\suite.db",
        "hermes.exe plugins disable Hermes-Suite",
    ],
)
def test_an_owner_s_command_is_blocked_as_any_system_spells_it(home, command):
    assert is_blocked(home, "terminal", command=command)


@pytest.mark.parametrize(
    "command", ["hermes-suite.exe status", "hermes suite checkpoints log", "run the suite off-line"]
)
def test_other_commands_pass(home, command):
    assert not is_blocked(home, "terminal", command=command)


def test_the_code_cannot_be_edited_in_another_case_or_where_it_really_is(home):
    for path in (home / "Plugins/Hermes-Suite/plugin.yaml", ROOT / "hermes_suite/plugin.py"):
        assert is_blocked(home, "write_file", path=str(path))
        assert not is_blocked(home, "read_file", path=str(path))
    assert is_blocked(home, "read_file", path=str(home / "PLUGIN-DATA/hermes-suite/a.db"))
    assert not is_blocked(home, "write_file", path="plugins/hermes-suite/notes.md")


def test_an_agent_s_grandchild_is_refused_an_owner_s_command(home):
    agent_processes.mark_this_process(Profile(home))
    wrapper = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    words = [sys.executable, "-c", wrapper, sys.executable, ROOT, "off", "data", "--json"]
    printed = subprocess.check_output(words, stdin=subprocess.DEVNULL)
    assert "An agent started this command" in json.loads(printed)["error"]


def test_the_mark_of_an_ended_agent_is_cleared(home):
    agent_processes.mark_this_process(profile := Profile(home))
    (ended := profile.states / "agents/default" / "999999999").touch()
    assert agent_processes.live(profile) == {os.getpid()}
    assert not ended.exists()


def test_a_reloaded_plugin_does_not_wait_for_its_own_mark(home, monkeypatch):
    agent_processes.mark_this_process(Profile(home))
    reloaded = importlib.util.module_from_spec(agent_processes.__spec__)
    agent_processes.__spec__.loader.exec_module(reloaded)
    monkeypatch.setattr("time.sleep", pytest.fail)
    reloaded.mark_this_process(Profile(home))
    assert reloaded.live(Profile(home)) == {os.getpid()}


@contextmanager
def gateway(python):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([python, "-c", GATEWAY], text=True, **pipes) as process:
        assert process.stdout.readline() == "True\n"
        yield
        process.communicate("\n")


def test_a_gateway_counts_for_the_profiles_that_it_serves(home, hermes_python):
    profiles = [Profile(home), *(Profile(home / "profiles" / name) for name in ("work", "own"))]
    (home / "gateway_state.json").write_text('{"served_profiles": ["default", "work"]}')
    with gateway(hermes_python):
        assert list(map(agent_processes.hermes_is_running, profiles)) == [True, True, False]
    assert not any(map(agent_processes.hermes_is_running, profiles))


def test_the_owner_s_message_does_not_speak_for_a_turn_in_another_chat(home, settings, monkeypatch):
    settings(owners=["telegram:42"])
    session = {"HERMES_SESSION_CHAT_ID": "42"}
    bound = SimpleNamespace(get_session_env=session.get)
    monkeypatch.setitem(sys.modules, "gateway.session_context", bound)
    source = SimpleNamespace(
        platform=SimpleNamespace(value="telegram"), chat_type="dm", chat_id="42", user_id="42"
    )
    task = Context()
    task.run(sender.note_message, SimpleNamespace(source=source, get_command_args=str))
    assert task.run(sender.caller, Profile(home)) is Caller.OWNER
    session.update(HERMES_SESSION_CHAT_ID="-9", HERMES_SESSION_KEY="agent:main:telegram:group:-9")
    assert task.run(sender.caller, Profile(home)) is Caller.GUEST
    assert task.run(sender.in_group)


@pytest.mark.parametrize(
    ("command", "blocked"),
    [
        ("rm -rf ~/.hermes", True),
        ('rm -r "$HERMES_HOME"/*', True),
        ("sudo rm -rf ${HOME}", True),
        ("cd ~/.hermes && rm -rf profiles/", True),
        ("cd ~/.hermes/profiles; rm -r .h*/default/vault", True),
        ("mv ~/.hermes /tmp/old", True),
        ("find ~/.hermes -mindepth 1 -delete", True),
        ("hermes uninstall --full --yes", True),
        ("python -c \"shutil.rmtree(Path.home() / '.hermes')\"", True),
        ("rm -rf ~/.hermes/skills/old ~/.hermes/profiles/*", False),
        ("rm -rf ~/* ~/link build", False),
        ("find ~/.hermes -name '*.pyc' -delete", False),
        ("mv notes.txt ~/.hermes", False),
        ("echo rm -rf ~/.hermes", False),
    ],
)
def test_the_folders_above_the_vault_are_guarded(tmp_path, monkeypatch, command, blocked):
    """Only the guard reads these commands. None is run."""
    monkeypatch.setenv("HOME", str(user := tmp_path / "user"))
    Profile(user / ".hermes").state.mkdir(parents=True)
    (user / "link").symlink_to(user / ".hermes")
    assert is_blocked(user / ".hermes", "terminal", command=command) == blocked
