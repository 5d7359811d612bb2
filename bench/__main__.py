"""Runs every benchmark. The accuracy ones need a folder of labelled cases."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import duckdb

from . import (
    analysis,
    audit,
    checkpoints,
    claims,
    focus,
    host,
    kata,
    kata_traces,
    large_csv,
    sync,
    tables,
)
from .orders import write_orders

parser = argparse.ArgumentParser(prog="python -m bench")
parser.add_argument("--rows", type=int, default=10_000_000, help="rows in the large CSV file")
parser.add_argument("--rounds", type=int, default=3, help="rounds to take the median of")
parser.add_argument("--cases", type=Path, help="a folder that holds the labelled cases")
parser.add_argument("--verbose", action="store_true", help="print each case that goes wrong")
options = parser.parse_args()


def report(title, figures):
    print(f"\n{title:<36}{'suite':>7}{'':8}{'baseline':<16}target")
    for figure in figures:
        print(figure, flush=True)


print(f"{os.cpu_count()} cores, Python {platform.python_version()}, DuckDB {duckdb.__version__}")
report("Cost to Hermes", host.measure())
report("checkpoints: a turn's view", checkpoints.measure_in_process())
report("checkpoints: cold commands", checkpoints.measure_cold(options.rounds))
report("sync", sync.measure(options.rounds))
report("kata", kata.measure(options.rounds))
report("audit", audit.measure(options.rounds))
report("focus", focus.measure(options.verbose))
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "orders.csv")
    write_orders(file, options.rows)
    report(f"data: CSV of {options.rows:,} rows", large_csv.measure(file, options.rounds))
    report("data: analyses of that file", analysis.measure(file, options.rounds))
if options.cases:
    report("kata: traces", kata_traces.measure(options.cases / "traces", options.verbose))
    report("audit: real cases", audit.measure_cases(options.cases, options.rounds))
    report("data: real tables", tables.measure(options.cases / "tables", options.verbose))
    report("data: number check", claims.measure(options.cases / "claims", options.verbose))
else:
    print("\nAccuracy was not measured. For that: make bench CASES=FOLDER")
