"""One thread that sorts messages, and one that asks the model."""

import atexit

from ...core.background import Lane

LOCAL, MODEL = Lane("focus"), Lane("focus's model")


@atexit.register
def finish() -> None:
    """Local work is brief. What the model has not answered is asked again next time."""
    LOCAL.wait(5)
