"""Sets up a throw-away Hermes home with the plugin, and runs Hermes in it."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.settings import PLUGIN_ID
from ..host.home.installation import place_ui
from .model import NAME, Json, ScriptedModel

_INHERITED = (
    *("PATH", "LANG", "TZ", "TMPDIR", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP"),
    *("HERMES_GIT_BASH_PATH", "LOCALAPPDATA", "PROGRAMFILES"),  # where Hermes looks for Git Bash
)
_PLUGIN_FILES = (
    *("plugin.yaml", "__init__.py", "__main__.py"),
    *("hermes_suite", "skills", "dashboard", "desktop"),
)
# Whatever would call the model or the network unasked is off.
_QUIET: Json = {
    "agent": {"api_max_retries": 1, "environment_probe": False, "verify_on_stop": False},
    "approvals": {"mode": "manual", "timeout": 5},
    "auxiliary": {"title_generation": {"enabled": False}, "background_review": {"enabled": False}},
    "curator": {"enabled": False},
    "lsp": {"enabled": False},
    "memory": {"nudge_interval": 0},
    "model_catalog": {"enabled": False},
    "nous": {"guest": False},
    "plugins": {"enabled": [PLUGIN_ID], "auto_update_check_hours": 0},
    "security": {"allow_lazy_installs": False, "tirith_enabled": False},
    "skills": {"creation_nudge_interval": 0},
    "telemetry": {"shared_metrics": {"enabled": False, "offer_version": 2}},
    "tools": {"tool_search": {"enabled": "off"}},
    "updates": {"check": False},
}


class Hermes:
    """`python` is an interpreter that has Hermes. `config` is merged over config.yaml."""

    def __init__(
        self, root: Path, python: str = sys.executable, config: Mapping[str, Any] | None = None
    ) -> None:
        self.python, self._config = python, config or {}
        self.root, self.home, self.workdir = root, root / "home", root / "work"

    def __enter__(self) -> Self:
        for folder in (self.home, self.workdir, self.root / "user"):
            folder.mkdir(parents=True, exist_ok=True)
        self.model = ScriptedModel()
        threading.Thread(target=self.model.serve_forever, args=(0.02,), daemon=True).start()
        model = {"provider": "custom", "default": NAME, "context_length": 200_000}
        model |= {"base_url": f"{self.model.url}/v1", "api_key": "unused"}
        config = _merged(
            {**_QUIET, "model": model, "terminal": {"cwd": str(self.workdir)}}, self._config
        )
        (self.home / "config.yaml").write_text(json.dumps(config, indent=2), "utf-8")
        # A fresh cache is the only thing that stops the download of model metadata.
        (self.home / "models_dev_cache.json").write_text('{"none": {"models": {}}}', "utf-8")
        return self

    def __exit__(self, *_: object) -> None:
        self.model.shutdown()
        self.model.server_close()

    def install_plugin(self) -> None:
        """Copy this very code in. A wheel has no folder to copy, and its entry point serves."""
        source, target = Path(__file__).parents[2], self.home / "plugins" / PLUGIN_ID
        if (source / "plugin.yaml").exists():
            target.mkdir(parents=True)
            for name in _PLUGIN_FILES:
                copy = shutil.copytree if (source / name).is_dir() else shutil.copy2
                copy(source / name, target / name)
        else:
            place_ui(Profile(self.home))

    @property
    def environment(self) -> dict[str, str]:
        """Nothing secret is inherited, and every proxy is a dead end."""
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), self.model.url)
        proxies["no_proxy"] = "127.0.0.1,localhost"
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.root / "user")),
            "HERMES_HOME": str(self.home),
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "TERMINAL_CWD": str(self.workdir),
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_COLOR": "1",
            "PYTHONUTF8": "1",
        }

    def command(self, *words: str) -> list[str]:
        """What runs `hermes WORDS`."""
        return [self.python, "-P", str(Path(__file__).with_name("inside.py")), *words]

    def run(self, command: Sequence[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.workdir,
            env=self.environment,
            timeout=180,
            start_new_session=True,
            check=False,
        )

    def suite(self, *words: str) -> Json:
        """The result of `hermes-suite WORDS`, as the owner."""
        done = self.run([self.python, str(self.home / "plugins" / PLUGIN_ID), *words, "--json"])
        result: Json = json.loads(done.stdout)
        return result

    def converse(self, turns: Sequence[Json], resume: str | None = None) -> Json:
        """One new process. A turn is `{"user", "steps"}`, `{"slash"}`, `{"compress"}` or `{"new"}`.

        Returns the `session` id and, for each of `turns`, its `answer` and its `tool_results`.
        """
        self.model.steps.extend(step for turn in turns for step in turn.get("steps", ()))
        report = self.root / "report.json"
        report.unlink(missing_ok=True)
        spoken = [{key: value for key, value in turn.items() if key != "steps"} for turn in turns]
        job = {"turns": spoken, "resume": resume, "report": str(report)}
        done = self.run(self.command("--converse"), json.dumps(job))
        if not report.exists():
            raise SuiteError(f"Hermes did not finish the conversation:\n{done.stderr[-3000:]}")
        result: Json = json.loads(report.read_bytes())
        return result


def _merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> Json:
    both = (
        key for key in extra if isinstance(extra[key], dict) and isinstance(base.get(key), dict)
    )
    return {**base, **extra, **{key: _merged(base[key], extra[key]) for key in both}}


_START_SECONDS = 120


@contextmanager
def dashboard(hermes: Hermes, **environment: str) -> Iterator[str]:
    """Hermes's own, on a free port of the loopback address. Yields that address."""
    log = hermes.root / "dashboard.log"
    words = ("dashboard", "--host", "127.0.0.1", "--port", "0", "--no-open", "--skip-build")
    with log.open("wb") as output:
        server = subprocess.Popen(
            hermes.command(*words),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=hermes.workdir,
            env=hermes.environment | environment,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not (ready := re.search(rb"READY port=(\d+)\s", said := log.read_bytes())):
            if server.poll() is not None or time.monotonic() > deadline:
                reason = said[-3000:].decode(errors="replace")
                raise SuiteError(f"Hermes's dashboard did not start:\n{reason}")
            time.sleep(0.05)
        yield f"http://127.0.0.1:{int(ready[1])}"
    finally:
        server.kill()
        server.wait()
