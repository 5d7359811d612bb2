"""A loopback stand-in for a service with Jev's protocol. It checks requests, and judges nothing."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "a-key-for-the-stand-in"


def first_option(question):
    """No, the lowest level or the first choice."""
    kind, criteria = question["type"], question.get("criteria")
    if kind == "noul":
        assert criteria is None or set(criteria) == {"true", "false"}
        return {"type": kind, "noul": 0.1}
    assert 2 <= len(criteria) <= (10 if kind == "score" else 255)
    names = [str(n) for n in range(len(criteria))] if kind == "score" else list(criteria.keys())
    answer = {"score": 0.0} if kind == "score" else {"choice": names[0]}
    chances = {name: float(name == names[0]) for name in names}
    return {"type": kind, **answer, "probabilities": chances, "confidence": 1.0}


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1/systemone"
        self.bodies, self.statuses, self.answer, self.delay = [], [], first_option, 0
        self.under_way, self.most_at_once = [], 0


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.bodies.append(body)
        server.under_way.append(self)
        server.most_at_once = max(server.most_at_once, len(server.under_way))
        time.sleep(server.delay)
        server.under_way.remove(self)
        asked, status = json.loads(body), server.statuses.pop(0) if server.statuses else 200
        assert set(asked) == {"model", "state", "questions"}
        answers = {name: server.answer(question) for name, question in asked["questions"].items()}
        reply = json.dumps({"model": asked["model"], "answers": answers, "usage": {}}).encode()
        self.send_response(status if self.headers["Authorization"] == f"Bearer {KEY}" else 401)
        self.send_header("Location", server.url)
        self.send_header("Content-Length", str(len(reply)))
        with suppress(ConnectionError):  # the client has given up
            self.end_headers()
            self.wfile.write(reply)


@contextmanager
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
