"""The worker process. With a request as its argument, it does that one at low priority."""

import json
import os
import queue
import sys
import threading
from typing import Any

from ....core.errors import SuiteError
from ....core.processes import yield_to_others
from ....core.suite import failed
from .session import Session

_writing = threading.Lock()


def _send(**message: object) -> None:
    with _writing:
        sys.stdout.write(json.dumps(message) + "\n")
        sys.stdout.flush()


def _answer(session: Session, request: dict[str, Any]) -> None:
    try:
        _send(result=getattr(session, request.pop("do"))(**request))
    except (SuiteError, OSError) as error:
        _send(error=failed(error)["error"])
    except Exception as error:
        _send(error=f"Could not do that: {type(error).__name__}: {str(error)[:500]}")


def _listen(requests: "queue.SimpleQueue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # whoever asked is gone, so stop even in the middle of a query


def main() -> None:
    os.umask(0o077)
    session = Session(lambda doing, fraction: _send(progress=[doing, fraction]))
    if sys.argv[1:]:
        yield_to_others()
        _answer(session, json.loads(sys.argv[1]))
        return
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        _answer(session, json.loads(requests.get()))


if __name__ == "__main__":
    main()
