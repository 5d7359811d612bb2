"""Feeds a parser damaged copies of good inputs. `FUZZ_SECONDS=60` makes each run long and new."""

import copy
import itertools
import os
import random
import time

from hermes_suite.core.errors import SuiteError

_AWKWARD = (
    *"\0\r\n\t \"'`\\/{}[]()<>,;:|&$#%*.-=\ufeff\u202e\u00a0İßﬃ²٣東😀",
    *("\r\n", "..", "{{", "}}", "-1", "0", "1e999", "nan", "9" * 5000, "(" * 2000, " " * 2000),
)
_VALUES = (None, True, 0, -1, 2**70, 1.5, float("inf"), "", "\0", "../x", [], {}, [[]], {"": None})


def fuzz(read, samples, rounds=300, refusals=(SuiteError,)):
    """`read` may return or refuse. Samples are texts, bytes, or values as JSON has them."""
    for sample in samples:
        read(copy.deepcopy(sample))
    seconds = float(os.environ.get("FUZZ_SECONDS", 0))
    pick, deadline = random.Random(None if seconds else 1), time.monotonic() + seconds
    for done in itertools.count():
        if time.monotonic() > deadline if seconds else done == rounds:
            return
        case = pick.choice(samples)
        for _ in range(pick.randint(1, 4)):
            case = _damaged(case, pick)
        started = time.process_time()
        try:
            read(copy.deepcopy(case))
        except refusals:
            pass
        except Exception as error:
            error.add_note(f"The input was: {case!r:.3000}")
            raise
        if seconds and time.process_time() - started > 1:
            print(f"Slow: {case!r:.3000}")


def _damaged(value, pick):
    if isinstance(value, str | bytes):
        return _spliced(value, pick)
    if not isinstance(value, list | dict) or not value:
        return pick.choice(_VALUES)
    value = copy.copy(value)
    key = pick.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := pick.random()) < 0.1:
        del value[key]
    else:
        value[key] = pick.choice(_VALUES) if chance < 0.35 else _damaged(value[key], pick)
    return value


def _spliced(text, pick):
    start = pick.randint(0, len(text))
    end = start + pick.choice((0, 0, 1, 4, 40))
    awkward, piece = (
        pick.choice(_AWKWARD),
        text[pick.randint(0, len(text)) :][: pick.randint(1, 30)],
    )
    if isinstance(text, bytes):
        awkward = pick.choice((awkward.encode(), pick.randbytes(end - start)))
    if pick.random() < 0.05:
        return text[:start]
    return text[:start] + pick.choice((awkward, awkward, text[:0], piece, piece * 200)) + text[end:]
