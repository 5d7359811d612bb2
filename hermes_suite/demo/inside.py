"""Run as a script by Hermes's interpreter: `hermes` itself, or a conversation, kept on loopback."""

import json
import os
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any


def loopback_only(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, for code that ignores the proxy variables."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host and os.fsdecode(host) not in ("127.0.0.1", "localhost", "::1"):
        raise OSError(f"only loopback is reachable here, not {host!r}")


def _converse(job: dict[str, Any]) -> None:
    plugins = import_module("hermes_cli.plugins")
    plugins.discover_plugins()
    config = import_module("hermes_cli.config").load_config()
    sessions = import_module("hermes_state").SessionDB()
    start = partial(
        import_module("run_agent").AIAgent,
        base_url=config["model"]["base_url"],
        api_key=config["model"]["api_key"],
        provider="custom",
        model=config["model"]["default"],
        enabled_toolsets=sorted(
            import_module("hermes_cli.tools_config")._get_platform_tools(config, "cli")
        ),
        platform="cli",
        session_db=sessions,
        quiet_mode=True,
    )
    agent = start(session_id=job["resume"])
    history = sessions.get_messages_as_conversation(job["resume"]) if job["resume"] else []
    outcomes = []
    for turn in job["turns"]:
        seen, answer = {message.get("tool_call_id") for message in history}, None
        if "slash" in turn:
            name, _, rest = turn["slash"].removeprefix("/").partition(" ")
            answer = plugins.resolve_plugin_command_result(
                plugins.get_plugin_command_handler(name)(rest)
            )
        elif "new" in turn:
            agent.close()
            agent, history = start(), []
        elif "compress" in turn:
            history, _ = agent._compress_context(history, None, force=True)
        else:
            result = agent.run_conversation(
                turn["user"], conversation_history=list(history), task_id=agent.session_id
            )
            history, answer = result["messages"], result["final_response"]
        results = [
            m["content"] for m in history if m["role"] == "tool" and m["tool_call_id"] not in seen
        ]
        outcomes.append({"answer": answer, "tool_results": results})
    Path(job["report"]).write_text(
        json.dumps({"session": agent.session_id, "turns": outcomes}), "utf-8"
    )
    agent.close()


def main() -> None:
    sys.addaudithook(loopback_only)
    if sys.argv[1:] == ["--converse"]:
        _converse(json.load(sys.stdin))
        return
    # Hermes 0.19 has no switch for its update check, but trusts a recent answer.
    answer = {"ts": time.time(), "behind": 0, "ver": import_module("hermes_cli").__version__}
    Path(os.environ["HERMES_HOME"], ".update_check").write_text(json.dumps(answer), "utf-8")
    sys.argv[0] = "hermes"
    sys.exit(import_module("hermes_cli.main").main())


if __name__ == "__main__":
    main()
