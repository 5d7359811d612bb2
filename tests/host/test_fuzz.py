"""Whatever Hermes, a provider, a file or a chat hands over."""

import json
import subprocess
from pathlib import Path

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.events import ModelAnswered, ModelRequested
from hermes_suite.core.feature import Feature
from hermes_suite.core.model_io import Answer, Changes
from hermes_suite.core.profile import Profile
from hermes_suite.host import chat
from hermes_suite.host.auth import guard
from hermes_suite.host.home import locale, profiles, secrets
from hermes_suite.host.hooks import Hooks
from hermes_suite.host.llm.middleware import ModelRequests
from hermes_suite.host.llm.provider_formats import WIRES
from hermes_suite.surfaces import slash
from tests.support.fuzzing import fuzz

TEXT = [{"type": "text", "text": "See?"}, {"type": "image"}]
CALL = {"name": "look", "arguments": '{"at": 1}'}
REQUESTS = {
    "chat_completions": {
        "messages": [
            {"role": "user", "content": TEXT},
            {"role": "assistant", "tool_calls": [{"id": "c", "function": CALL}]},
            {"role": "tool", "tool_call_id": "c", "content": "A cat."},
        ],
        "tools": [{"function": {"name": "look", "parameters": {}}}],
    },
    "anthropic_messages": {
        "system": TEXT,
        "messages": [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "input": {}} | CALL]},
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "c", "content": ""}],
            },
        ],
        "tools": [{"name": "mcp__look", "input_schema": {}}],
    },
    "codex_responses": {
        "input": [
            {"role": "user", "content": TEXT},
            {"type": "function_call", "call_id": "c"} | CALL,
            {"type": "function_call_output", "call_id": "c", "output": "A cat."},
        ],
        "tools": [{"name": "look"}],
    },
}
ATTACHED = """
import json, sys
from gateway.platforms.base import BasePlatformAdapter as Chat

def attached(text):
    readers = Chat.extract_media, Chat.extract_images, Chat.extract_local_files
    return any(read(text)[0] for read in readers)

print(json.dumps([text for text in json.load(sys.stdin) if attached(text)]))
"""


@pytest.mark.parametrize("mode", WIRES)
@pytest.mark.crashes  # a request that cannot be read is on record, and is sent as it was
def test_any_request_is_sent_once(mode):
    changes = Changes("small", 50, {"c": "Cut."})
    handlers = [
        ModelRequested.handler(lambda event: changes),
        ModelAnswered.handler(lambda event: None),
    ]
    requests = ModelRequests(
        SUITE._replace(features=[Feature("f", "", True, handlers=lambda: handlers)])
    )

    def send(request):
        sent, response = [], WIRES[mode].response(Answer("Hi."), "m")
        got = requests.llm_execution(request, lambda given: sent.append(given) or response, mode)
        assert (got, len(sent)) == (response, 1)

    fuzz(send, [REQUESTS[mode] | {"model": "m", "max_tokens": 99}], refusals=())


def test_any_message_starts_a_turn():
    hooks = Hooks(SUITE._replace(features=()))

    def start(message):
        hooks.pre_llm_call("s", "", "cli", message, [{"role": "user", "content": message}])

    fuzz(start, [TEXT, "Hello."], refusals=())


def test_the_rules_for_chats_take_any_text():
    samples = [
        '[Replying to: "a [b]"]\n[The user sent a voice message~ Here: "park it"]\nAnd this.',
        "[System note: back]\n\n[IMPORTANT: done] NO_REPLY `a` /a-/b.pdf MEDIA: ~/c.png",
    ]

    def read(text):
        return chat.own_words(text), chat.is_silence(text, False), chat.inert(text)

    fuzz(read, samples, refusals=())


def test_hermes_attaches_nothing_of_an_inert_text(hermes_python, write):
    file, cases = write("report.pdf", "x"), []
    samples = [
        *(f"See {file}, and `{file}` or ({file}).", f"a ` b {file} `c\n```\n{file}\n```\n{file}"),
        *(f'MEDIA:{file} media: "{file}"', '![a](https://example.com/a.png) <img src="a.png">'),
    ]
    fuzz(lambda text: len(cases) < 2000 and cases.append(chat.inert(text)), samples)
    given = json.dumps([samples[0], *cases])
    printed = subprocess.check_output([hermes_python, "-c", ATTACHED], input=given, text=True)
    assert json.loads(printed) == [samples[0]]


def test_the_guard_takes_any_arguments(home):
    call = Call(SUITE, Profile(home), Path.cwd(), Caller.AGENT)
    samples = [
        {"command": "hermes-suite --json --yes checkpoints list; hermes -p a suite inbox"},
        {"path": "~/a/b.txt", "workdir": "..", "patch": "*** Update File: a -> b\n"},
    ]
    fuzz(lambda given: isinstance(given, dict) and guard.check(call, "patch", given), samples)


def test_any_slash_command_gets_a_reply():
    samples = ["data --help", "inbox —json", "data query “it's.csv” 'SELECT 1' --all-profiles"]
    fuzz(lambda line: slash.reply(SUITE, line), samples, rounds=100, refusals=())


def test_the_home_s_small_files_are_read_or_refused(home):
    def read(content):
        for name in (".env", "active_profile"):
            (home / name).write_bytes(content)
        profile = Profile(home)
        secrets.secret(profile, "KEY"), locale.local_time(profile, 1e9), locale.language(profile)
        profiles.active_profile()

    text = "export KEY='a b' # c\nHERMES_TIMEZONE=Europe/Paris\nHERMES_LANGUAGE=\"pt\"\n"
    fuzz(read, [b"default\n", text.encode(), text.encode("utf-16")])
