"""Focus on labelled sessions: what it sorts locally, what it notices, and what it costs."""

import json
import re
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median, quantiles
from types import SimpleNamespace

CASES = Path(__file__).with_name("focus_cases")
RIVAL_TOKENS = 1250
CHAT_OVERHEAD = 20
"""Tokens that a provider adds around two messages and a reply."""


def goal_sets(file):
    """Each set of goals with its sessions, which are lists of (label, message)."""
    sets = []
    for block in file.read_text("utf-8").split("\n\n"):
        lines = [line.split(" ", 1) for line in block.splitlines() if not line.startswith("#")]
        if lines and lines[0][0] == "goal:":
            sets.append(([text for _, text in lines], []))
        elif lines:
            sets[-1][1].append(lines)
    return sets


class RightModel:
    """Stands where Hermes's model does, and gives each message its label."""

    def __init__(self, labels):
        self.llm, self.labels, self.questions = self, labels, []

    def complete(self, messages, **_):
        self.questions.append(question := messages[-1]["content"])
        asked = re.findall(r"(?m)^(m\d+)(?: \(after “.*”\))?: (.*)$", question)
        said = {"d": "detour other things", "n": "chat"}
        text = "\n".join(f"{m}: {said.get(self.labels[t], self.labels[t])}" for m, t in asked)
        return SimpleNamespace(text=text, model="right", usage=SimpleNamespace(total_tokens=0))


@contextmanager
def attached(model):
    from hermes_suite.host.model import models

    models.attach(model)
    try:
        yield model
    finally:
        models.attach(None)


def settle():
    from hermes_suite.features.focus import background

    for lane in (background.LOCAL, background.MODEL, background.LOCAL):
        lane.wait()


def play(texts, sessions, with_model):
    """A row for each message. No nudge is delivered, so no bound on them hides a false one."""
    from hermes_suite.features.focus import following, goals, store
    from hermes_suite.features.focus.planning import planned

    from .figures import throwaway_call

    model = RightModel({text: label for session in sessions for label, text in session})
    with throwaway_call() as call, attached(model if with_model else None):
        every = goals.replace(call.profile, planned(texts))
        names = {goal.id: str(number) for number, goal in enumerate(every, 1)}
        names |= {"detour": "d", "neutral": "n", "unsorted": None}
        now, rows = time.time(), []
        for number, session in enumerate(sessions):
            call = call._replace(conversation=f"s{number}", session=f"s{number}")
            for label, text in session:
                asked = len(model.questions)
                following.begin(call, text, now := now + 120)
                settle()
                nudged = bool(following.in_progress(call).nudge)
                following.end(call, now + 20)
                settle()
                last = store.select(call.profile, "SELECT * FROM messages ORDER BY id DESC")[0]
                given, calls = names[last["label"]], len(model.questions) - asked
                row = {"label": label, "given": given, "text": text, "source": last["source"]}
                rows.append(row | {"local": bool(given and not calls), "nudged": nudged})
            now += 3600
        ((tokens,),) = store.select(call.profile, "SELECT total(tokens) FROM costs")
        return rows, tokens + CHAT_OVERHEAD * len(model.questions)


def accuracy(file, verbose=False):
    from .figures import Figure

    def percent(some, test):
        return 100 * sum(map(test, some)) / max(len(some), 1)

    for with_model in (True, False):
        played = [play(*goal_set, with_model) for goal_set in goal_sets(file)]
        rows = [row for some, _ in played for row in some]
        local = [row for row in rows if row["local"]]
        how = f"{file.stem}, {'model' if with_model else 'no model'}"
        yield Figure(f"{how}: local", percent(rows, lambda r: r["local"]), "%", at_least=50)
        right = percent(local, lambda r: r["given"] == r["label"])
        yield Figure("  of those, right", right, "%", at_least=90)
        for row in rows if verbose else ():
            if row["given"] != row["label"] or not row["local"]:
                print(f"    {row['label']} as {row['given']} by {row['source']}: {row['text']}")
        if with_model:
            detours = [row for row in rows if row["label"] == "d"]
            others = [row for row in rows if row["label"] != "d"]
            noticed = percent(detours, lambda r: r["given"] == "d")
            yield Figure("  detours noticed", noticed, "%", at_least=85)
            yield Figure("  false nudges", percent(others, lambda r: r["nudged"]), "%", at_most=2)
            tokens = sum(tokens for _, tokens in played) / len(rows)
            yield Figure("  tokens a message", tokens, "tokens", RIVAL_TOKENS, at_least=4)


def time_in_hermes():
    from hermes_suite.demo.hermes import Hermes

    from .figures import Figure

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        Hermes(Path(root)) as hermes,
    ):
        hermes.install_plugin()
        hermes.model.errand = lambda request: "m1: detour other things"
        hermes.suite("on", "focus")
        hermes.suite("focus", "goals", *goal_sets(CASES / "development.txt")[0][0])
        done = hermes.run([sys.executable, "-P", __file__])
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout)
    yield Figure("added to a turn, median", found["median"], "ms", at_most=5)
    yield Figure("added to a turn, p95", found["p95"], "ms", at_most=5)
    yield Figure("added to a process's first turn", found["first"], "ms")
    yield Figure("focus tool schema", found["tokens"], "tokens", at_most=120)


def measure(verbose=False):
    for file in sorted(CASES.glob("*.txt")):
        yield from accuracy(file, verbose)
    yield from time_in_hermes()


def _inside_hermes():
    """Turns with a tool call and two requests, through Hermes's dispatchers, focus on and off."""
    plugins = import_module("hermes_cli.plugins")
    plugins.discover_plugins()
    middleware = import_module("hermes_cli.middleware")
    ids = {"session_id": "bench", "task_id": "bench"}
    import_module("hermes_state").SessionDB().create_session("bench", "cli")
    config = import_module("hermes_constants").get_hermes_home() / "config.yaml"
    on = config.read_text()
    off = re.sub(r'(focus"?: )true', r"\1false", on)
    history = [{"role": ("user", "assistant")[n % 2], "content": "word " * 200} for n in range(40)]
    request = {"model": "m", "messages": history}
    choice = SimpleNamespace(message=SimpleNamespace(content="Done.", tool_calls=None))
    usage = SimpleNamespace(prompt_tokens=100, completion_tokens=10)
    response = SimpleNamespace(choices=[choice], usage=usage)

    def ask():
        middleware.run_llm_execution_middleware(
            request, lambda _: response, api_mode="chat_completions", **ids
        )

    def turn(text):
        steps = (
            lambda: plugins.invoke_hook("pre_llm_call", user_message=text, **ids),
            ask,
            lambda: plugins.invoke_hook("pre_tool_call", tool_name="read_file", args={}, **ids),
            ask,
            lambda: plugins.invoke_hook("transform_llm_output", response_text="Done.", **ids),
            lambda: plugins.invoke_hook("on_session_end", **ids),
        )
        spent = 0.0
        for step in steps:
            started = time.perf_counter()
            step()
            spent += time.perf_counter() - started
            time.sleep(0.03 * (step is ask))  # the model's time
        time.sleep(0.03)
        return spent * 1000

    sets = goal_sets(CASES / "development.txt")
    texts = [text for _, sessions in sets for session in sessions for _, text in session]
    times = {}
    for content in (off, on):
        config.write_text(content)
        import_module("hermes_plugins.hermes_suite.hermes_suite.core.settings").parse(config)
        times[content] = [turn(text) for text in texts]
    added = [spent - median(times[off]) for spent in times[on]]
    schema = import_module("model_tools").registry.get_schema("focus")
    size = len(json.dumps({"type": "function", "function": schema}, separators=(",", ":")))
    p95 = quantiles(times[on], n=20)[-1] - quantiles(times[off], n=20)[-1]
    print(
        json.dumps({"median": median(added), "p95": p95, "first": added[0], "tokens": size / 3.5})
    )


if __name__ == "__main__":
    _inside_hermes()
