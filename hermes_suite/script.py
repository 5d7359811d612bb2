"""The `hermes-suite` script, which runs without Hermes."""

import sys

from .catalog import SUITE
from .surfaces import cli


def main() -> int:
    return cli.run(SUITE, "hermes-suite", sys.argv[1:])
