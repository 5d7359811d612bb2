"""Profiles, secrets and the locale, read as Hermes reads them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hermes_suite
from hermes_suite.core.profile import Profile
from hermes_suite.host.home import brain, cron_jobs
from hermes_suite.host.home.locale import language, local_time
from hermes_suite.host.home.profiles import active_profile, all_profiles
from hermes_suite.host.home.secrets import DECLARED, secret


@pytest.fixture(autouse=True)
def outside_hermes(monkeypatch):
    monkeypatch.delitem(sys.modules, "hermes_constants", raising=False)


@pytest.fixture
def work(home):
    (home / "profiles" / "work").mkdir(parents=True)
    return Profile(home / "profiles" / "work")


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"HERMES_DATA_DIR_SUFFIX": "-beta"},
        {"HERMES_HOME": " $PLACE/a "},
        {"HERMES_HOME": "~/b"},
    ],
    ids=str,
)
def test_the_home_is_where_hermes_has_it(newer_python, monkeypatch, tmp_path, variables):
    monkeypatch.delenv("HERMES_HOME")
    for name, value in (variables | dict.fromkeys(("HOME", "PLACE"), str(tmp_path))).items():
        monkeypatch.setenv(name, value)
    ask = "import hermes_constants as h; print(h.get_hermes_home())"
    theirs = subprocess.check_output([newer_python, "-c", ask], text=True)
    assert active_profile().home == Path(theirs.strip())


@pytest.mark.parametrize("saved", [b"work\n", b"\xef\xbb\xbfwork\r\n", b"Work"])
def test_the_chosen_profile_is_followed(home, work, saved):
    (home / "active_profile").write_bytes(saved)
    assert active_profile() == work


@pytest.mark.parametrize("saved", [b"", b"Default", b"\xff\xfe\x00", b"../elsewhere"])
def test_a_choice_that_names_no_profile_means_the_default(home, saved):
    (home / "active_profile").write_bytes(saved)
    assert active_profile() == Profile(home)


def test_a_profile_that_is_gone_is_named_and_not_made_anew(home, suite):
    (home / "active_profile").write_text("gone")
    assert "hermes profile use default" in suite("checkpoints", "create")["error"]
    assert not (home / "profiles").exists()


def test_only_real_profiles_are_listed(home, work):
    for name in (".deleted/old", "old", "work copy"):
        (home / "profiles" / name).mkdir(parents=True)
    assert all_profiles() == [Profile(home), work]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line", ["KEY=pâté$x", "export KEY='pâté$x'", 'KEY = "pâté$x"'])
def test_outside_a_turn_a_secret_is_as_hermes_reads_it(home, encoding, line):
    (home / ".env").write_bytes(f"{line}\r\nOTHER=1\r\n".encode(encoding))
    assert secret(Profile(home), "KEY") == "pâté$x"


def test_every_secret_is_declared():
    source = "".join(file.read_text() for file in Path(hermes_suite.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"HERMES_SUITE_\w*(?:KEY|TOKEN|PASS)\w*", source)) == DECLARED.keys()


def test_a_profile_gets_what_was_exported_but_no_other_profile_s_secret(home, work, monkeypatch):
    (home / ".env").write_text("KEY=private\n")
    monkeypatch.setenv("KEY", "private")  # as Hermes loads it
    monkeypatch.setenv("EXPORTED", "shared")
    assert [secret(Profile(home), "KEY"), secret(work, "KEY")] == ["private", ""]
    assert secret(work, "EXPORTED") == "shared"


def test_a_secret_that_hermes_fetched_is_only_the_active_profile_s(home, work, monkeypatch):
    from agent.secret_scope import reset_secret_scope, set_secret_scope

    token = set_secret_scope({"KEY": "fetched"})
    try:
        assert [secret(Profile(home), "KEY"), secret(work, "KEY")] == ["fetched", ""]
    finally:
        reset_secret_scope(token)


def test_each_profile_keeps_its_own_clock(home, work, monkeypatch):
    monkeypatch.setenv("HERMES_TIMEZONE", "Asia/Tokyo")
    work.config.write_text("timezone: America/Lima")
    assert [local_time(profile, 86400).hour for profile in (Profile(home), work)] == [9, 19]
    (work.home / ".env").write_text("HERMES_TIMEZONE=Asia/Dubai")
    assert local_time(work, 86400).hour == 4


@pytest.mark.parametrize("name", ["pt", "pt-BR", "Portuguese", "português", "brazilian"])
def test_a_language_can_have_any_name_that_hermes_takes(home, name):
    (home / "config.yaml").write_text(json.dumps({"display": {"language": name}}))
    assert language(Profile(home)) == "pt"


def test_a_cron_job_keeps_fields_that_are_new_and_loses_its_run_state():
    job = {"id": "a", "interpreter": "bash", "added_later": 1, "repeat": {"times": 2}}
    run_state = {"last_status": "ok", "fire_claim": {}, "quota_hold_until": 5, "_instant": 1}
    stored = cron_jobs.definitions(json.dumps([job | run_state]).encode())
    assert json.loads(stored) == {"jobs": [job]}
    live = json.dumps([job | run_state | {"interpreter": "zsh", "script": "x"}]).encode()
    (restored,) = json.loads(cron_jobs.with_run_state(stored, live, False)[0])["jobs"]
    assert restored == job | run_state | {"repeat": {"times": 2, "completed": 0}}


def test_a_byte_order_mark_is_no_part_of_the_first_memory():
    assert brain.memory_entries("One\n§\nTwo".encode("utf-8-sig")) == ["One", "Two"]


@pytest.mark.parametrize(("provider", "told"), [("openai-codex", True), ("anthropic", False)])
def test_status_and_doctor_say_when_turns_leave_hermes(home, suite, provider, told):
    model = {"provider": provider, "openai_runtime": "codex_app_server"}
    (home / "config.yaml").write_text(json.dumps({"model": model}))
    (check,) = (check for check in suite("doctor")["checks"] if check["name"] == "Hermes")
    assert ("Codex" in str(suite("status")["notices"]), "Codex" in check["detail"]) == (told, told)
