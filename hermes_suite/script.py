"""The `hermes-suite` script, which runs without Hermes."""

import gc
import sys


def main() -> int:
    # A command makes few cycles and soon ends, so looking for them is a tenth of its time wasted.
    gc.set_threshold(200_000)
    from .catalog import SUITE
    from .host.internals import mark_outside_hermes
    from .surfaces import cli

    mark_outside_hermes()
    code = cli.run(SUITE, "hermes-suite", sys.argv[1:])
    gc.freeze()
    return code
