"""What an open plan adds to a tool call, inside a real Hermes, beside `git status`."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median, quantiles

SIZES = (200, 20_000, 200_000)
_BOXES = 20


def measure(sizes=SIZES):
    from .figures import Figure, timed

    for size in sizes:
        with _hermes() as hermes:
            _write_repository(hermes.workdir, size)
            status = ["git", "status", "--porcelain"]
            git = median(timed(lambda: hermes.run(status)) for _ in range(7)) * 1000  # noqa: B023
            for mode in ("events", "scans"):
                done = hermes.run([sys.executable, "-P", __file__, mode])
                found = json.loads(done.stdout or sys.exit(done.stderr))
                name = f"{size:,} files, {mode}"
                yield Figure(f"{name}: call p95", found["write"], "ms", at_most=15)
                if mode == "events":
                    ratio = 5 if size == 20_000 else None
                    yield Figure("  against git status", found["write"], "ms", git, ratio)
                    yield Figure("  during the first scan, p95", found["early"], "ms", at_most=15)
                    yield Figure("  around a read, p95", found["read"], "ms", at_most=2)
                    yield Figure("  around a turn, p95", found["turn"], "ms", at_most=40)
                    yield Figure("  canvas_draw", found["draw"], "ms")
                    yield Figure("  first scan, at most", found["scan"], "ms")
                    yield Figure("  canvas_get", found["get"], "ms")
                    yield Figure("  /suite canvas show", found["slash"], "ms")
            seconds = median(timed(lambda: hermes.suite("canvas", "show")) for _ in range(5))
            yield Figure("  hermes-suite canvas show", seconds * 1000, "ms", at_most=250)


def measure_writes(file):
    """Each case's command, run by Hermes's terminal tool in a folder of its own."""
    from hermes_suite.demo.script import call, turn

    from .figures import Figure

    cases, turns = json.loads(file.read_text()), []
    with _hermes() as hermes:
        for case in cases:
            root = hermes.workdir / case["id"]
            for name, text in case["setup"].items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            draw = call("canvas_draw", root=str(root), boxes=[{"id": "all", "files": ["**"]}])
            write = call("terminal", command=case["command"], workdir=str(root))
            turns.append(turn(case["id"], draw, write, call("canvas_get"), "Done."))
        outcomes = hermes.converse(turns)["turns"]
    seen = [json.loads(outcome["tool_results"][-1])["boxes"][0]["changed"] for outcome in outcomes]
    right = sum(found == case["changes"] for found, case in zip(seen, cases, strict=True))
    yield Figure("exactly the right files", right, f"of {len(cases)}", at_least=len(cases))


@contextmanager
def _hermes():
    from hermes_suite.demo.hermes import Hermes

    settings = {"hermes-suite": {"settings": {"checkpoints": False}}}
    config = {"plugins": {"entries": settings}, "approvals": {"mode": "off"}}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        Hermes(Path(root), config=config) as hermes,
    ):
        hermes.install_plugin()
        yield hermes


def _write_repository(root, size):
    for number in range(size):
        folder = root / f"pkg{number // 2000}" / f"mod{number // 20 % 100}"
        if number % 20 == 0:
            folder.mkdir(parents=True)
        (folder / f"file{number % 20}.py").write_text(f"VALUE = {number % 500}\n" * 40)
    (root / ".gitignore").write_text("".join(f"*.ext{n}\nout{n}/\n" for n in range(30)))
    subprocess.run("git init -q && git add -A", shell=True, cwd=root, check=True)


def _inside_hermes(mode):
    plugins = import_module("hermes_cli.plugins")
    plugins.discover_plugins()
    suite = "hermes_plugins.hermes_suite.hermes_suite"
    import_module(f"{suite}.core.inotify").AVAILABLE = mode == "events"
    session = f"bench-{time.time()}"
    import_module("hermes_state").SessionDB().create_session(session, "cli")
    ids = {"session_id": session, "task_id": session}
    middleware = import_module("hermes_cli.middleware").run_tool_execution_middleware
    call = import_module("model_tools").handle_function_call

    def timings(work, count=100):
        found = []
        for number in range(count):
            started = time.perf_counter()
            work(number)
            found.append((time.perf_counter() - started) * 1000)
            time.sleep(0.005)
        return found

    def p95(work):
        return quantiles(timings(work), n=20)[-1]

    def tool(name, args, work):
        plugins.invoke_hook("pre_tool_call", tool_name=name, args=args, **ids)
        middleware(name, args, work, **ids)

    def write(number):
        file = Path(f"pkg0/mod{number % 10}/file{number % 7}.py")
        tool("terminal", {"command": "make"}, lambda _: str(file.write_text(str(time.time()))))

    def turn(_):
        plugins.invoke_hook("pre_llm_call", user_message="Go on.", conversation_history=[], **ids)
        plugins.invoke_hook("transform_llm_output", response_text="Done.", **ids)
        plugins.invoke_hook("on_session_end", **ids)

    boxes = [
        {"id": f"{mode}{n}", "files": [f"pkg0/mod{n}/**"], "check": "make test"}
        for n in range(_BOXES)
    ]
    call("canvas_get", {}, **ids)  # loads the libraries
    started = time.perf_counter()
    (draw,) = timings(lambda _: call("canvas_draw", {"boxes": boxes}, **ids), 1)
    found = {"draw": draw, "early": p95(write)}
    (tracker,) = import_module(f"{suite}.features.canvas.trackers")._trackers.values()
    tracker.watcher.knows_all.wait()
    found["scan"] = (time.perf_counter() - started) * 1000
    slash = plugins.get_plugin_command_handler("suite")
    found |= {
        "write": p95(write),
        "read": p95(lambda _: tool("read_file", {"path": "a.py"}, str)),
        "turn": p95(turn),
        "get": median(timings(lambda _: call("canvas_get", {}, **ids), 10)),
        "slash": median(timings(lambda _: slash("canvas show"), 10)),
    }
    assert len(json.loads(call("canvas_get", {}, **ids))["boxes"][0]["changed"]) == 7
    print(json.dumps(found))


if __name__ == "__main__":
    _inside_hermes(sys.argv[1])
