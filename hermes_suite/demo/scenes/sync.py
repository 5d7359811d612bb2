"""Changes from a second machine."""

import subprocess

from ...core.settings import PLUGIN_ID
from ..hermes import Hermes
from ..script import Scene


def _join_a_server(hermes: Hermes) -> None:
    """A second home, which has learnt something and sent it to a shared folder."""
    server = hermes.workdir / "server"
    (server / "memories").mkdir(parents=True)
    (server / "scripts").mkdir()
    (server / "memories" / "MEMORY.md").write_text("The nightly report goes out at six.")
    (server / "scripts" / "report.sh").write_text("df -h")
    program = [str(hermes.python), str(hermes.home / "plugins" / PLUGIN_ID), "sync"]
    init = ["init", str(hermes.workdir / "shared")]
    for home in (server, hermes.home):
        own = {"HERMES_HOME": str(home), "HERMES_SUITE_PASSPHRASE": "for the demo"}
        subprocess.run(
            program + init, env=hermes.environment | own, capture_output=True, check=True
        )


SCENE = Scene(
    "sync: a server's memory merges in, and its script waits for you",
    {},
    [{"slash": "/suite sync now --yes"}],
    _join_a_server,
)
