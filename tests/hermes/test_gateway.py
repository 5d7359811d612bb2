"""Hermes's real gateway: who may use /suite from a chat, and what its API server sends."""

import json
import sys
from pathlib import Path

import pytest

from hermes_suite.core import inbox
from hermes_suite.core.profile import Profile
from hermes_suite.demo.script import call, turn

ROOT = Path(__file__).parents[2]
SEND = """
import asyncio, json, sys
from gateway.config import Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource
from hermes_cli.plugins import discover_plugins

async def main():
    discover_plugins()
    runner, replies = GatewayRunner(), []
    for user, chat, text, internal in json.load(sys.stdin):
        source = SessionSource(Platform.TELEGRAM, chat_id=chat + user, chat_type=chat, user_id=user)
        event = MessageEvent(text=text, source=source, internal=internal)
        replies.append(await asyncio.create_task(runner._handle_message(event)))
    print("REPLIES", json.dumps(replies))

asyncio.run(main())
"""
QUERY = "/suite data query sales.csv “SELECT sum(amount) FROM t”"


def test_only_a_direct_message_from_an_owner_reaches_files(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    (hermes.home / ".env").write_text("TELEGRAM_ALLOWED_USERS=42,7\n")
    key = "plugins.entries.hermes-suite.settings.owners"
    assert hermes.run(hermes.command("config", "set", key, "telegram:42")).returncode == 0
    messages = [
        ("42", "dm", QUERY, False),
        ("42", "group", QUERY, False),
        ("7", "dm", QUERY, False),
        ("7", "dm", "/suite off data", True),
        ("7", "dm", "/suite", False),
        ("7", "dm", "/suite data --help", False),
        ("42", "dm", "/suite demo", False),
    ]
    done = hermes.run([hermes.python, "-c", SEND], json.dumps(messages))
    assert "REPLIES" in done.stdout, done.stderr
    replies = json.loads(done.stdout.rpartition("REPLIES")[2])
    owner, in_group, guest, injected, status, help_text, demo = replies
    assert "400" in owner
    assert all(reply.startswith("Only the owner") for reply in (in_group, guest, injected))
    assert "hermes suite data query sales.csv 'SELECT sum(amount) FROM t'" in guest
    assert f"hermes config set {key} telegram:7" in guest
    assert "data" in status
    assert "receipt" not in status
    assert "rerun" in help_text
    assert "hermes suite demo" in demo


def test_an_isolated_plugin_takes_no_one_in_a_chat_for_the_owner(start_hermes, newer_python):
    hermes = start_hermes(newer_python, plugins={"isolation": "host"})
    (hermes.home / ".env").write_text("TELEGRAM_ALLOWED_USERS=7\n")
    (hermes.workdir / "off.sh").write_text(f"{sys.executable} {ROOT} off data")
    query = call("data_query", sql="SELECT sum(amount) FROM sales")
    hermes.model.steps.extend([call("terminal", command="sh off.sh"), query, "It is 400."])
    question = f"Total of {hermes.workdir / 'sales.csv'}?"
    messages = [("7", "dm", text, False) for text in (QUERY, question)]
    done = hermes.run([hermes.python, "-c", SEND], json.dumps(messages))
    refused, answer = json.loads(done.stdout.rpartition("REPLIES")[2].splitlines()[0])
    assert refused.startswith("Only the owner")
    assert "An agent started this command" in hermes.model.requests[1]["messages"][-1]["content"]
    assert answer.endswith("1 of 1 number traced (q1).")


def test_only_the_owner_steers_the_plan_with_hermes_s_own_command(start_hermes, hermes_python):
    owners = {"hermes-suite": {"settings": {"owners": ["telegram:42"]}}}
    hermes = start_hermes(hermes_python, plugins={"entries": owners})
    (hermes.home / ".env").write_text("TELEGRAM_ALLOWED_USERS=42\n")
    draw = call("canvas_draw", boxes=[{"id": "a"}, {"id": "b"}, {"id": "c"}])
    hermes.converse([turn("Plan.", draw, "Planned.")])
    senders = {"a": ("42", "dm"), "b": ("42", "group"), "c": ("7", "dm")}
    messages = [(*sender, f"/steer canvas skip {box}", False) for box, sender in senders.items()]
    hermes.run([hermes.python, "-c", SEND], json.dumps(messages))
    boxes = hermes.suite("canvas", "show")["boxes"]
    assert [box["state"] for box in boxes] == ["skipped", "todo", "todo"]


def test_footers_read_as_one_and_only_the_owner_gets_the_news(start_hermes, hermes_python):
    owners = {"hermes-suite": {"settings": {"owners": ["telegram:42"]}}}
    hermes = start_hermes(hermes_python, plugins={"entries": owners})
    (hermes.home / ".env").write_text("TELEGRAM_ALLOWED_USERS=42,7\n")
    inbox.add(Profile(hermes.home), "kata", "A kata is proposed.", {}, "")
    steps = [
        call("canvas_draw", boxes=[{"id": "total", "check": "true"}]),
        call("data_query", sql="SELECT sum(amount) FROM sales"),
        "It is 999.",
    ]
    hermes.model.steps.extend(steps * 2)
    messages = [(user, "dm", "Total of sales.csv?", False) for user in ("7", "42")]
    file = hermes.workdir / "sales.csv"
    messages.append(("7", "dm", f"/suite inbox {file}", False))
    done = hermes.run([hermes.python, "-c", SEND], json.dumps(messages))
    guest, owner, refused = json.loads(done.stdout.rpartition("REPLIES")[2].splitlines()[0])
    assert guest.startswith("It is 999.\n\nNumber check: 0 of 1 number traced")
    assert "\n\nCanvas: total\n- total: done when" in guest
    assert owner.endswith("A kata is proposed.\nTo review it here: /suite approve i1")
    assert f"{file}`" in refused  # as code, which is not attached


ASK_API = """
import asyncio, json, socket, sys, aiohttp
from gateway.config import PlatformConfig
from gateway.platforms.api_server import APIServerAdapter
from hermes_cli.plugins import discover_plugins

async def main():
    discover_plugins()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    key = "0123456789abcdef" * 4
    extra = {"host": "127.0.0.1", "port": port, "key": key}
    server = APIServerAdapter(PlatformConfig(enabled=True, extra=extra))
    assert await server.connect()
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {key}"}) as client:
        url = f"http://127.0.0.1:{port}/v1/chat/completions"
        print(await (await client.post(url, json=json.load(sys.stdin))).text())
    await server.disconnect()

asyncio.run(main())
"""


@pytest.mark.parametrize("stream", [True, False], ids=["streaming", "not streaming"])
def test_the_api_server_sends_the_footer_once(start_hermes, hermes_python, stream):
    hermes = start_hermes(hermes_python)
    query = {"tool": "data_query", "args": {"sql": "SELECT sum(amount) FROM sales"}}
    hermes.model.steps.extend([query, "It is 400."])
    request = {"messages": [{"role": "user", "content": "Total of sales.csv?"}], "stream": stream}
    done = hermes.run([hermes.python, "-c", ASK_API], json.dumps(request))
    assert done.stdout.count("It is 400.") == 1, done.stdout + done.stderr
    assert done.stdout.count("Number check: 1 of 1 number traced") == 1
