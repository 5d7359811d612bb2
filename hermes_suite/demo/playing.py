"""The demo: a scene for each feature."""

import json
import tempfile
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ..core.command import Call, Result
from ..core.errors import SuiteError
from ..core.requirements import require
from ..core.settings import PLUGIN_ID
from .hermes import Hermes
from .model import Json
from .script import Scene

_NOTICE = (
    "This is a real Hermes in a throw-away home. The model is scripted, mistakes included; "
    "the tool results and footers are the suite's own."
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
        for number, feature in enumerate(call.suite.features):
            call.progress("Running Hermes", number / len(call.suite.features))
            scene: Scene = import_module(f".scenes.{feature.name}", __package__).SCENE
            for name, content in scene.files.items():
                (hermes.workdir / name).write_bytes(content)
            scene.prepare(hermes)
            outcomes = hermes.converse(scene.turns)["turns"]
            lines = [{"who": who, "text": text} for who, text in _transcript(scene, outcomes)]
            scenes.append({"title": scene.title, "lines": lines})
    return {"notice": _NOTICE, "scenes": scenes}


def _transcript(scene: Scene, outcomes: list[Json]) -> Iterator[tuple[str, str]]:
    for turn, outcome in zip(scene.turns, outcomes, strict=True):
        yield "You", turn.get("user") or turn["slash"]
        for step, result in zip(turn.get("steps", ()), outcome["tool_results"], strict=False):
            found = json.loads(result)
            gist = (
                f"{found['receipt']} {found['rows']}"
                if "rows" in found
                else found.get("error", "done")
            )
            given = " ".join(value for value in step["args"].values() if isinstance(value, str))
            yield step["tool"], f"{given}\n-> {gist}"
        yield (
            ("Agent", outcome["answer"]) if "user" in turn else ("Suite", f"\n{outcome['answer']}")
        )
