"""Scores the number check on a folder that holds orders.csv and cases.jsonl."""

import json
import statistics
import time
from pathlib import Path

from hermes_suite.features.data import queries
from hermes_suite.features.data.check import verdicts
from hermes_suite.features.data.store import Binding, Store

from .figures import Figure, throwaway_call, timed


def measure(folder: Path, verbose=False):
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    caught = false_alarms = 0
    seconds = []
    with throwaway_call() as call:
        table = {"t": Binding(str(folder.absolute() / "orders.csv"), {})}
        for case in cases:
            names = [queries.run(call, sql, table, 200)["receipt"] for sql in case["queries"]]
            started = time.perf_counter()
            receipts = [Store(call.profile).receipt(name) for name in names]
            found = verdicts.check(case["answer"], receipts, [case["question"]])
            seconds.append(time.perf_counter() - started)
            flagged = [verdict for verdict in found if not verdict.receipt]
            spans = [(at := case["answer"].index(text), at + len(text)) for text in case["wrong"]]
            hit = any(v.start < end and start < v.end for v in flagged for start, end in spans)
            caught += hit
            false_alarms += bool(flagged and not spans)
            if verbose and (not hit if spans else flagged):
                print(
                    case["id"],
                    case["queries"],
                    case["question"],
                    case["wrong"],
                    repr(case["answer"]),
                )
                shown = [v for v in found if any(v.start < b and a < v.end for a, b in spans)]
                print(
                    *(f"  -> {v.text}: {v.receipt} {v.reason}" for v in shown or flagged), sep="\n"
                )
    wrong = sum(bool(case["wrong"]) for case in cases)
    yield Figure(f"wrong answers caught, of {wrong}", 100 * caught / wrong, "%", at_least=90)
    right = len(cases) - wrong
    yield Figure(f"false alarms, of {right}", 100 * false_alarms / right, "%", at_most=5)
    p95 = statistics.quantiles(seconds, n=20)[-1]
    yield Figure("number check, p95", p95 * 1000, "ms", at_most=20)
    yield Figure("a heavy answer", heavy(folder / "orders.csv") * 1000, "ms", at_most=40)


def heavy(file):
    """Twelve receipts, one a listing of 200 rows, and some 70 numbers, a quarter of them shares."""
    groups = ("region", "category", "channel", "status", "region, category", "channel, status")
    groups += ("customer_id", "order_date", "year(order_date)", "year(order_date), region", "'all'")
    measures = "sum(amount) AS revenue, count(*) AS orders, avg(amount) AS average"
    every = [*(f"SELECT {group}, {measures} FROM t GROUP BY ALL" for group in groups), "FROM t"]
    with throwaway_call() as call:
        table = {"t": Binding(str(file.absolute()), {})}
        names = [queries.run(call, sql, table, 200)["receipt"] for sql in every]
        receipts = list(map(Store(call.profile).receipt, names))
    ((_, whole, *_),) = receipts[-2].result["rows"]
    text = "\n".join(
        f"- {name} had ${revenue:,.0f} ({revenue / whole:.1%} of the total) from {orders} orders, "
        f"averaging ${average:,.2f}."
        for receipt in receipts[:4]
        for name, revenue, orders, average in receipt.result["rows"]
    )
    return statistics.median(timed(lambda: verdicts.check(text, receipts, [])) for _ in range(5))
