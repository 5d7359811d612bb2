"""Calls Hermes's tools outside any conversation, in a process that loads them and no model.

The process loads every plugin and shell hook, so their guards apply. No one can answer it, so
Hermes treats it as a cron job: a command that it finds dangerous follows `approvals.cron_mode`.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from ...core import processes
from ...core.command import Call
from ...core.dispatcher import Suite
from ...core.errors import SuiteError
from ..home.secrets import environment_for
from ..session import agent_call
from .nested_calls import Abandoned, Dispatcher, Interrupted, tool_schemas

_OF_A_CONVERSATION = ("HERMES_SESSION_", "HERMES_INTERACTIVE", "HERMES_GATEWAY_SESSION")
_OF_APPROVALS = ("HERMES_EXEC_ASK", "HERMES_YOLO_MODE")
_SECONDS_TO_END = 10


class ToolProcess:
    """Has the methods of `Dispatcher`."""

    def __init__(self, call: Call, folder: Path, tools: Sequence[str]) -> None:
        if not find_spec("model_tools"):
            raise SuiteError("This needs Hermes's tools. Run the same command with: hermes suite")
        inherited = environment_for(call.profile).items()
        dropped = (*_OF_A_CONVERSATION, *_OF_APPROVALS)
        environment = {name: value for name, value in inherited if not name.startswith(dropped)}
        environment |= {"HERMES_HOME": str(call.profile.home), "HERMES_CRON_SESSION": "1"}
        self._process = processes.spawn(
            "host.tools.standalone", str(folder), *tools, pipes=True, environment=environment
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.communicate(timeout=_SECONDS_TO_END)
        self._process.kill()
        self._process.wait()

    def schemas(self) -> dict[str, Any]:
        try:
            return dict(self._ask("schemas"))
        except Abandoned as error:
            raise SuiteError("Hermes's tools did not load. Run: hermes doctor") from error

    def offers(self, tool: str) -> bool:
        return bool(self._ask("offers", tool))

    def refusal(self, tool: str, reason: str) -> str:
        return str(self._ask("refusal", tool, reason))

    def perform(self, tool: str, arguments: Mapping[str, Any], seconds: float) -> str:
        return str(self._ask("perform", tool, arguments, seconds))

    def _ask(self, *request: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            reply = json.loads(replies.readline())
        except KeyboardInterrupt as error:
            self._process.terminate()
            raise Interrupted from error
        except (OSError, ValueError) as error:
            raise Abandoned from error
        if reply is None:
            raise Abandoned
        return reply


def _load_hermes(folder: str, tools: Sequence[str]) -> Dispatcher:
    """As Hermes's own command line does before a chat."""
    import_module("hermes_cli.env_loader").load_hermes_dotenv()
    (configs := import_module("hermes_cli.config")).apply_terminal_config_to_env()
    config = configs.load_config()
    os.chdir(folder)
    if os.environ.get("TERMINAL_ENV", "local") == "local":
        os.environ["TERMINAL_CWD"] = folder
    for module in ("model_tools", "tools.thread_context", "tools.approval", "tools.interrupt"):
        import_module(module)
    import_module("agent.shell_hooks").register_from_config(config)
    if any(tool.startswith("mcp_") for tool in tools):
        moved = find_spec("tools.mcp_tool_discovery")
        import_module(moved.name if moved else "tools.mcp_tool").discover_mcp_tools()
    session = f"routine_{os.urandom(6).hex()}"
    scope = {
        "turn_id": session,
        "enabled_toolsets": sorted(
            import_module("hermes_cli.tools_config")._get_platform_tools(config, "cli")
        ),
        "disabled_toolsets": (config.get("agent") or {}).get("disabled_toolsets"),
    }
    # The features are those of the plugin that Hermes has just loaded.
    return Dispatcher(agent_call(Suite((), ()), session, session), scope)


def _serve() -> None:
    # Tools print, and their commands read, so the pipes move out of their reach.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    dispatcher = _load_hermes(sys.argv[1], sys.argv[2:])
    signal.signal(signal.SIGTERM, lambda *_: import_module("tools.interrupt").set_interrupt(True))
    for line in requests:
        method, *arguments = json.loads(line)
        reply = None
        with suppress(Abandoned):
            reply = (tool_schemas if method == "schemas" else getattr(dispatcher, method))(
                *arguments
            )
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
