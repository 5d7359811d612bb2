"""Runs the benchmarks. Those of accuracy need a folder of labelled cases."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import duckdb

from tests.support.orders import write_orders

from . import (
    analysis,
    answers,
    audit,
    canvas,
    checkpoints,
    databases,
    decisions,
    everything,
    focus,
    habits,
    host,
    kata,
    kata_traces,
    large_csv,
    number_check,
    sync,
    tables,
    ui,
)


def _data(options):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "orders.csv")
        write_orders(file, options.rows)
        yield from large_csv.measure(file, options.rounds)
        yield from analysis.measure(file, options.rounds)


def _checkpoints(options):
    yield from checkpoints.measure_in_process()
    yield from checkpoints.measure_cold(options.rounds)


def _habits(options):
    yield from habits.measure_noticing(options.verbose)
    yield from habits.measure_rules()
    yield from habits.measure_cost()


ALONE = {
    "host": lambda options: host.measure(),
    "answers": lambda options: answers.measure_cost(),
    "checkpoints": _checkpoints,
    "sync": lambda options: sync.measure(options.rounds),
    "canvas": lambda options: canvas.measure(),
    "data": _data,
    "databases": lambda options: databases.measure(),
    "kata": lambda options: kata.measure(options.rounds),
    "audit": lambda options: audit.measure(options.rounds),
    "focus": lambda options: focus.measure(options.verbose),
    "habits": _habits,
    "training": lambda options: habits.measure_training(os.environ["TRAINER_PYTHON"]),
    "decisions": lambda options: decisions.measure(options.cases),
    "everything": lambda options: everything.measure(options.part, options.size, options.rounds),
    "ui": lambda options: ui.measure(),
}
WITH_CASES = {
    "runs": lambda options: answers.measure(options.cases / "runs/runs.jsonl.gz", options.verbose),
    "checks": lambda options: canvas.measure_checks(options.cases / "runs" / "runs.jsonl.gz"),
    "writes": lambda options: canvas.measure_writes(options.cases / "writes.json"),
    "tables": lambda options: tables.measure(options.cases / "tables", options.verbose),
    "number_check": lambda options: number_check.measure(options.cases, options.verbose),
    "traces": lambda options: kata_traces.measure(options.cases / "traces", options.verbose),
    "papers": lambda options: audit.measure_cases(options.cases, options.rounds),
}

parser = argparse.ArgumentParser(prog="python -m bench")
parser.add_argument("names", nargs="*", help=f"of {', '.join(ALONE | WITH_CASES)}; by default all")
parser.add_argument("--rows", type=int, default=10_000_000, help="rows in the large CSV file")
parser.add_argument("--rounds", type=int, default=3, help="rounds to take the median of")
parser.add_argument("--cases", type=Path, help="a folder that holds the labelled cases")
parser.add_argument("--part", action="append", choices=everything.PARTS, help="of `everything`")
parser.add_argument("--size", action="append", choices=everything.SCALES, help="of `everything`")
parser.add_argument("--verbose", action="store_true", help="print each case that goes wrong")
given = parser.parse_args()
possible = ALONE | WITH_CASES if given.cases else ALONE
if impossible := set(given.names) - possible.keys():
    parser.error(f"unknown, or in need of --cases: {', '.join(impossible)}")

print(f"{os.cpu_count()} cores, Python {platform.python_version()}, DuckDB {duckdb.__version__}")
for name in given.names or possible:
    print(f"\n{name:<36}{'suite':>7}{'':8}{'baseline':<16}target")
    for figure in possible[name](given):
        print(figure, flush=True)
