"""The route that runs commands, in Hermes's real web server."""

import json
import sys
from types import SimpleNamespace

import httpx
import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.demo.script import call, turn
from hermes_suite.host.auth import agent_processes
from tests.support.browser import API, HEADERS, TOKEN, serving

from .steps import memory, propose_restore


def run(http, command, more=None, **arguments):
    return http.post(f"/run/{command}", json={"arguments": arguments, **(more or {})}).json()


@pytest.mark.parametrize("headers", [{}, {"X-Hermes-Session-Token": "wrong"}])
def test_a_request_without_the_token_is_refused(server, headers):
    with httpx.Client(base_url=server.address + API, headers=headers, trust_env=False) as http:
        assert http.post("/run/status", json={}).status_code == 401
        assert http.get("/stamp").status_code == 401


def test_another_profiles_item_is_refused(http, new_profile, home, remember):
    item = propose_restore(home, remember)
    digest = run(http, "approve", item=item)["digest"]
    http.params = {"profile": new_profile().home.name}
    assert "Nothing in the inbox" in run(http, "approve", {"confirm": digest}, item=item)["error"]
    assert memory(home) == ["Kept."]


@pytest.mark.parametrize("name", ["absent", "..", "../profiles", "a/b"])
def test_a_profile_must_exist(http, name):
    assert http.post("/run/status", json={}, params={"profile": name}).status_code == 404


@pytest.mark.parametrize(
    "lists",
    ["enabled: []", "enabled: hermes-suite", "enabled: [hermes-suite], disabled: [hermes-suite]"],
)
def test_a_profile_without_the_plugin_is_left_alone(http, home, lists):
    (home / "config.yaml").write_text(f"plugins: {{{lists}}}")
    refused = http.post("/run/checkpoints/create", json={})
    assert refused.status_code == 403
    assert f"hermes -p {home.name} plugins enable hermes-suite" in refused.json()["detail"]
    assert not (home / "plugin-data").exists()  # where its state would be named


@pytest.mark.parametrize("path", ["demo", "sync/init", "sync/passphrase", "sync/sync", "nonsense"])
def test_what_needs_a_terminal_or_is_the_agents_has_no_route(http, path):
    assert http.post(f"/run/{path}", json={}).status_code == 404


@pytest.mark.parametrize(
    ("command", "arguments", "said"),
    [
        ("checkpoints/log", {"last": "many"}, "last: Input should be a valid integer"),
        ("checkpoints/log", {"lats": 3}, 'Did you mean "last"?'),
        ("checkpoints/diff", {}, "checkpoint is missing"),
        ("checkpoints/undo", {"yes": True}, "Unknown argument 'yes'"),
    ],
)
def test_arguments_are_validated(http, command, arguments, said):
    assert said in run(http, command, **arguments)["error"]


def test_a_download_has_a_plain_name_and_a_command_that_writes(http):
    assert http.post("/run/status", json={"download": "../a.csv"}).status_code == 422
    assert "writes no file" in run(http, "status", {"download": "a.csv"})["error"]


def test_a_restore_goes_ahead_only_as_it_was_shown(http, home, remember):
    given = {"checkpoint": remember("Kept.", "Lost."), "paths": ["memories"]}
    remember("Kept.")
    shown = run(http, "checkpoints/restore", **given)
    assert "+ Lost." in shown["preview"]
    remember("Kept.", "Newer.")
    again = run(http, "checkpoints/restore", {"confirm": shown["digest"]}, **given)
    assert "- Newer." in again["preview"]
    assert memory(home) == ["Kept.", "Newer."]
    assert run(http, "checkpoints/restore", {"confirm": again["digest"]}, **given)["status"] == "ok"
    assert memory(home) == ["Kept.", "Lost."]


def test_an_approval_binds_to_more_than_the_words_of_its_preview(http, home, remember):
    item = propose_restore(home, remember)
    remember("Kept.", "A" * 100 + " one")
    shown = run(http, "approve", item=item)
    remember("Kept.", "A" * 100 + " two")
    assert run(http, "approve", item=item)["preview"] == shown["preview"]  # as in a second window
    assert run(http, "approve", {"confirm": shown["digest"]}, item=item)["status"] == "error"
    assert memory(home)[1].endswith("two")


def test_the_stamp_moves_with_a_change_and_not_with_a_look(http, remember):
    remember("One.")
    run(http, "status"), run(http, "inbox")
    before = http.get("/stamp").json()
    for command in ("status", "inbox", "jobs", "sync/status"):
        assert run(http, command)["status"] == "ok"
    assert run(http, "checkpoints/log", stored=True)["log"] == []
    assert http.get("/stamp").json() == before
    remember("Two.")
    assert http.get("/stamp").json() != before


def test_a_script_that_the_agent_runs_cannot_decide(server, hermes, http, home, remember):
    item = propose_restore(home, remember)
    (hermes.workdir / "decide.py").write_text(
        "import httpx\n"
        f"print(httpx.post('{server.address}{API}/run/reject?profile={home.name}', trust_env=False,"
        f" headers={HEADERS}, json={{'arguments': {{'item': '{item}'}}}}).text)"
    )
    hermes.install_plugin()
    steps = call("terminal", command=f"{sys.executable} decide.py"), "Done."
    (outcome,) = hermes.converse([turn("Run decide.py", *steps)])["turns"]
    assert "An agent is behind this request" in outcome["tool_results"][0]
    assert [waiting["id"] for waiting in run(http, "inbox")["items"]] == [item]
    assert run(http, "reject", item=item)["status"] == "ok"


def test_a_socket_of_both_families_is_known_by_the_address_that_the_server_sees():
    own = SimpleNamespace(laddr=("::ffff:127.0.0.1", 50_000))
    process = SimpleNamespace(net_connections=lambda kind: [own, SimpleNamespace(laddr=())])
    assert agent_processes._addresses(process) == [("127.0.0.1", 50_000)]


def test_a_dashboard_that_an_agent_started_cannot_decide(http, home):
    agent_processes.mark_this_process(Profile(home))  # which started the dashboard
    assert http.post("/run/off", json={"arguments": {"feature": "data"}}).status_code == 403
    assert run(http, "status")["status"] == "ok"


def test_the_newer_hermes_serves_the_selected_profile(start_hermes, newer_python):
    import hermes_cli  # the newer build has no pages of its own

    hermes = start_hermes(newer_python)
    (work := hermes.home / "profiles" / "work").mkdir(parents=True)
    (work / "config.yaml").write_text(json.dumps({"plugins": {"enabled": ["hermes-suite"]}}))
    with (
        serving(hermes, HERMES_WEB_DIST=f"{hermes_cli.__path__[0]}/web_dist") as address,
        httpx.Client(base_url=address + API, trust_env=False, timeout=60) as http,
    ):
        assert http.post("/run/status", json={}).status_code == 401
        http.headers["Authorization"] = f"Bearer {TOKEN}"
        assert run(http, "status")["profile"] == "default"
        http.params = {"profile": "work"}
        assert run(http, "status")["profile"] == "work"
        assert http.get("/nowhere").status_code == 404
