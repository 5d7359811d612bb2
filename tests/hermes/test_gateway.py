"""Who may use /suite from a chat, through the message handler of Hermes's real gateway."""

import json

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
