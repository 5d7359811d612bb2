"""One thread that sorts messages, and one that asks the model."""

import atexit

from ...core.task_queue import TaskQueue

LOCAL, MODEL = TaskQueue("focus"), TaskQueue("focus's model")


@atexit.register
def finish() -> None:
    """Local work is brief. What the model has not answered is asked again next time."""
    LOCAL.wait(5)
