import json
import time
from types import SimpleNamespace

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.host.hooks import Hooks
from hermes_suite.similarity import embeddings
from hermes_suite.surfaces.tools import agent_tools
from tests.support.focus import attached, settle

GOALS = ("Ship the Stripe billing integration 60%", "Finish my thesis 40%")
MONDAY = 1_799_056_800  # 2027-01-04 10:00 UTC


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=MONDAY)
    monkeypatch.setenv("HERMES_TIMEZONE", "UTC")
    monkeypatch.setattr(time, "time", lambda: clock.now)
    yield clock
    settle()


@pytest.fixture(autouse=True)
def _on(settings, suite, clock):
    settings(focus=True, checkpoints=False, canvas=False)
    suite("focus", "goals", *GOALS)


@pytest.fixture(autouse=True)
def meaning(monkeypatch):
    """Words alone sort, until a test calls this."""
    real = embeddings.embedder
    monkeypatch.setattr(embeddings, "embedder", lambda folder="": None)

    def meaning():
        if not embeddings.is_present():
            embeddings.download()
        monkeypatch.setattr(embeddings, "embedder", real)

    return meaning


@pytest.fixture
def model():
    """Gives `reply`, which may be a function or an error, and keeps its `questions`."""
    model = SimpleNamespace(reply="m1: detour magnets", questions=[])

    def complete(messages, **_):
        model.questions.append(messages[-1]["content"])
        if isinstance(reply := model.reply, Exception):
            raise reply
        text = reply() if callable(reply) else reply
        return SimpleNamespace(text=text, model="m", usage=SimpleNamespace(total_tokens=200))

    with attached(SimpleNamespace(llm=SimpleNamespace(complete=complete))):
        yield model


@pytest.fixture
def hooks():
    return Hooks(SUITE)


@pytest.fixture
def say(hooks, clock):
    """One turn. Gives the `context` for the model and the `footer` for the user."""

    def say(text, session="s", platform="cli", answer="Done.", during=settle, seconds=45):
        clock.now += 15
        context = hooks.pre_llm_call(session_id=session, platform=platform, user_message=text)
        during()
        clock.now += seconds
        whole = hooks.transform_llm_output(answer, session_id=session) or answer
        hooks.on_session_end(session_id=session)
        if during is settle:
            settle()
        assert whole.startswith(answer)
        return SimpleNamespace(
            context=(context or {}).get("context", ""), footer=whole.removeprefix(answer).strip()
        )

    return say


@pytest.fixture
def tool():
    (focus,) = (found for found in agent_tools(SUITE) if found.tool.name == "focus")
    return lambda session="s", **arguments: json.loads(focus.handle(arguments, session))


@pytest.fixture
def sorted_as(suite):
    def sorted_as():
        settle()
        messages = suite("focus", "log", "--last", "100")["messages"]
        return [message["sorted_as"].split()[-1] for message in reversed(messages)]

    return sorted_as
