"""An OpenAI-compatible endpoint on loopback that replays a script."""

import itertools
import json
from collections import deque
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Step = str | Json | Callable[[Json], "Step"]
"""One reply: final text, `{"tool", "args"}`, or a function from the request to either."""

NAME = "scripted-model"


class ScriptedModel(ThreadingHTTPServer):
    """Also stands in as Hermes's proxy, where it refuses everything."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: deque[Step] = deque()
        self.requests: list[Json] = []
        self.errand: Callable[[Json], str] = lambda request: "A scripted summary."
        """Answers a request with no tools: Hermes's summary, or a feature's own question."""
        self.refused: set[str] = set()
        """Models that this provider does not have."""
        self._ids = itertools.count(1)

    def reply(self, request: Json) -> Json:
        if not request.get("tools"):
            return {"role": "assistant", "content": self.errand(request)}
        self.requests.append(request)
        step = self.steps.popleft() if self.steps else "(no scripted reply)"
        while callable(step):
            step = step(request)
        if isinstance(step, str):
            return {"role": "assistant", "content": step}
        function = {"name": step["tool"], "arguments": json.dumps(step.get("args", {}))}
        call = {
            "index": 0,
            "id": f"call_{next(self._ids)}",
            "type": "function",
            "function": function,
        }
        return {"role": "assistant", "content": None, "tool_calls": [call]}


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.path == "/v1/chat/completions":
            self._complete(json.loads(body))
        elif self.path == "/v1/models":
            self._send(200, json.dumps({"object": "list", "data": [{"id": NAME}]}))
        else:
            self._send(404 if self.path.startswith("/") else 403, "{}")

    do_GET = do_CONNECT = do_POST

    def _complete(self, request: Json) -> None:
        if request.get("model") in self.server.refused:
            self._send(404, json.dumps({"error": {"message": "The model does not exist."}}))
            return
        message = self.server.reply(request)
        end = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        head = {"id": "reply", "created": 0, "model": NAME}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        if not request.get("stream"):
            self._send(
                200, json.dumps({**head, "choices": [{**end, "message": message}], "usage": usage})
            )
            return
        chunks = (
            {**head, "choices": [{"index": 0, "finish_reason": None, "delta": message}]},
            {**head, "choices": [{**end, "delta": {}}], "usage": usage},
        )
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        self._send(200, events + "data: [DONE]\n\n", "text/event-stream")

    def _send(self, status: int, text: str, kind: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
