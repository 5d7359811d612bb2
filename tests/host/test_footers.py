"""What goes under an answer, and for whom."""

import gc
import sys
import tracemalloc
from functools import partial
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from hermes_suite.catalog import SUITE
from hermes_suite.core import inbox
from hermes_suite.core.events import AnswerReady, TurnEnded
from hermes_suite.core.feature import Feature
from hermes_suite.core.profile import Profile
from hermes_suite.host.hooks import Hooks

NEWS = "A kata is proposed."


def saying(text):
    return [AnswerReady.handler(lambda event: text)]


def hooks_saying(*footers):
    features = [
        Feature(f"f{n}", "", True, handlers=partial(saying, text)) for n, text in enumerate(footers)
    ]
    return Hooks(SUITE._replace(features=features))


def answered(hooks, answer="Done.", platform="cli", session="s"):
    hooks.pre_llm_call(session, platform=platform, user_message="Go.")
    return hooks.transform_llm_output(answer, session, platform=platform) or answer


@pytest.fixture
def news(home):
    inbox.add(Profile(home), "kata", NEWS, {}, "")


def test_in_markdown_no_footer_joins_the_list_of_the_one_before(news):
    hooks = hooks_saying("Not traced:\n- 999", "Canvas: 1 of 2.\n- b: stale", "Focus: moved.")
    page = MarkdownIt().render(answered(hooks))
    assert "<li>999</li>" in page
    assert "<li>b: stale</li>" in page
    assert f"<p>Focus: moved.\n{NEWS}" in page


@pytest.mark.parametrize(
    ("platform", "answer"),
    [("telegram", "NO_REPLY"), ("cli", " *[silent]*\n"), ("cron", "Nothing new.\n\n[SILENT]")],
)
def test_silence_stays_silent_and_the_news_waits(news, platform, answer):
    hooks = hooks_saying("Checked.")
    assert answered(hooks, answer, platform) == answer
    assert NEWS in answered(hooks)


def test_a_footer_shows_a_path_as_code_and_leaves_code_and_links_alone():
    kept = "/suite audit run https://example.org/a.pdf `/b.csv`\n```sh\ncat /c.csv `date`\n```"
    assert answered(hooks_saying(f"See /a/b.csv. {kept}")) == f"Done.\n\nSee `/a/b.csv`. {kept}"


def test_an_answer_that_only_ends_in_the_word_is_checked():
    assert answered(hooks_saying("Checked."), "The modes:\n- Loud\n- Silent").endswith("Checked.")


@pytest.mark.parametrize("unread", ["webhook", "cron", "subagent", "kanban", "piped"])
def test_news_is_not_spent_where_no_one_reads(news, monkeypatch, unread):
    hooks = hooks_saying("Checked.")
    with monkeypatch.context() as patch:
        if unread == "kanban":
            patch.setenv("HERMES_KANBAN_TASK", "t1")
        if unread == "piped":
            patch.setitem(sys.modules, "hermes_cli.oneshot", SimpleNamespace(run_oneshot=print))
            patch.setattr(sys, "__stdout__", SimpleNamespace(isatty=bool))
        platform = "cli" if unread in ("kanban", "piped") else unread
        assert answered(hooks, platform=platform) == "Done.\n\nChecked."
    assert NEWS in answered(hooks)


@pytest.mark.parametrize("origin", ["background_review", "side_question"])
def test_a_fork_of_the_session_is_no_turn(monkeypatch, origin):
    seen = []
    handlers = [AnswerReady.handler(seen.append), TurnEnded.handler(seen.append)]
    hooks = Hooks(SUITE._replace(features=[Feature("probe", "", True, handlers=lambda: handlers)]))
    hooks.pre_llm_call("s", user_message="Go.")
    provenance = SimpleNamespace(get_current_write_origin=lambda: origin)
    monkeypatch.setitem(sys.modules, "tools.skill_provenance", provenance)
    hooks.transform_llm_output("Aside.", "s")
    hooks.on_session_end("s")
    assert seen == []


def test_memory_levels_off_over_many_conversations():
    hooks, held = hooks_saying("Checked."), []
    tracemalloc.start()
    for batch in range(2):
        for number in range(600):
            answered(hooks, session=f"{batch}-{number}")
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] < held[0] * 1.2
