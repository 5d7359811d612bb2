"""The demo: a scene for each feature."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..core.command import Call, Result
from ..core.errors import SuiteError
from ..core.requirements import require
from ..core.settings import PLUGIN_ID
from .hermes import Hermes
from .model import Json

_NOTICE = (
    "This is a real Hermes in a throw-away home. The model is scripted, mistakes included; "
    "the tool results and footers are the suite's own."
)


@dataclass(frozen=True)
class _Scene:
    title: str
    files: dict[str, bytes]
    turns: list[Json]
    prepare: Callable[[Hermes], None] = lambda hermes: None


def _query(sql: str) -> Json:
    return {"tool": "data_query", "args": {"sql": sql}}


def _memory(**arguments: str) -> Json:
    return {"tool": "memory", "args": {"target": "memory", **arguments}}


def _join_a_server(hermes: Hermes) -> None:
    """A second home, which has learnt something and sent it to a shared folder."""
    server = hermes.workdir / "server"
    (server / "memories").mkdir(parents=True)
    (server / "scripts").mkdir()
    (server / "memories" / "MEMORY.md").write_text("The nightly report goes out at six.")
    (server / "scripts" / "report.sh").write_text("df -h")
    program = [str(hermes.python), str(hermes.home / "plugins" / PLUGIN_ID), "sync"]
    init = ["init", str(hermes.workdir / "shared")]
    for home, words in ((server, init), (server, ["push"]), (hermes.home, init)):
        own = {"HERMES_HOME": str(home), "HERMES_SUITE_PASSPHRASE": "for the demo"}
        subprocess.run(
            program + words, env=hermes.environment | own, capture_output=True, check=True
        )


_DEPLOYING = (
    "Staging deploys from the release branch, never on a Friday, and only after the database "
    "backup has been checked."
)
_SALES = """Verkäufe, 1. Quartal
region;date;amount
South;14.01.2026;100,00 €
North;02.02.2026;50,00 €
South;20.02.2026;150,00 €
North;09.03.2026;100,00 €
Total;;400,00 €
"""
_SCENES = (
    _Scene(
        "data: each number is traced to a query, or flagged",
        {"sales.csv": _SALES.encode("cp1252")},
        [
            {
                "user": "What did each region sell in sales.csv?",
                "steps": [
                    _query(
                        "SELECT region, sum(amount) AS sold FROM sales GROUP BY 1 ORDER BY 2 DESC"
                    ),
                    "South sold €250 and North €150, so South has 62.5% of sales.",
                ],
            },
            {
                "user": "And how many orders were there?",
                "steps": [
                    _query("SELECT count(*) AS orders FROM sales"),
                    "There were 999 orders, and North sold €250.",
                ],
            },
            {
                "user": "Remove North's rows.",
                "steps": [
                    _query("DELETE FROM sales WHERE region = 'North'"),
                    "I can only read the file, so it is unchanged.",
                ],
            },
            {"slash": "/suite data rerun q1"},
        ],
    ),
    _Scene(
        "checkpoints: a lost memory is noticed, and only you can bring it back",
        {},
        [
            {
                "user": "Remember how we deploy.",
                "steps": [_memory(action="add", content=_DEPLOYING), "Noted."],
            },
            {
                "user": "Tidy up your notes.",
                "steps": [
                    _memory(action="remove", old_text="Staging"),
                    {"tool": "terminal", "args": {"command": "hermes suite checkpoints prune"}},
                    "I removed what looked stale.",
                ],
            },
            {"slash": "/suite checkpoints log --last 1"},
            {"slash": "/suite checkpoints restore latest~1 --entry staging --yes"},
        ],
    ),
    _Scene(
        "sync: a server's memory merges in, and its script waits for you",
        {},
        [{"slash": "/suite sync now --yes"}],
        _join_a_server,
    ),
)


def play(call: Call) -> Result:
    if not find_spec("run_agent"):
        raise SuiteError("The demo needs Hermes in this Python. Run: hermes suite demo")
    require({k: v for feature in call.suite.features for k, v in feature.requires.items()})
    scenes = []
    # Hourly history would add a checkpoint at a moment of its own choosing.
    config = {"plugins": {"entries": {PLUGIN_ID: {"settings": {"checkpoints_history": False}}}}}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        Hermes(Path(root), config=config) as hermes,
    ):
        hermes.install_plugin()
        for number, scene in enumerate(_SCENES):
            call.progress("Running Hermes", number / len(_SCENES))
            for name, content in scene.files.items():
                (hermes.workdir / name).write_bytes(content)
            scene.prepare(hermes)
            outcomes = hermes.converse(scene.turns)["turns"]
            lines = [{"who": who, "text": text} for who, text in _transcript(scene, outcomes)]
            scenes.append({"title": scene.title, "lines": lines})
    return {"notice": _NOTICE, "scenes": scenes}


def _transcript(scene: _Scene, outcomes: list[Json]) -> Iterator[tuple[str, str]]:
    for turn, outcome in zip(scene.turns, outcomes, strict=True):
        yield "You", turn.get("user") or turn["slash"]
        for step, result in zip(turn.get("steps", ()), outcome["tool_results"], strict=False):
            found = json.loads(result)
            gist = (
                f"{found['receipt']} {found['rows']}"
                if "rows" in found
                else found.get("error", "done")
            )
            yield step["tool"], f"{' '.join(step['args'].values())}\n-> {gist}"
        yield (
            ("Agent", outcome["answer"]) if "user" in turn else ("Suite", f"\n{outcome['answer']}")
        )
