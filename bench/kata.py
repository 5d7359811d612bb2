"""How fast kata mines a history, and what its handlers add to a turn."""

import statistics

from hermes_suite.core.events import ToolFinished, TurnEnded, TurnStarted
from hermes_suite.features.kata import approvals, handlers, proposals
from hermes_suite.features.kata.library import Library
from tests.support.tool_histories import conversations, write_history

from .figures import Figure, throwaway_call, timed


def measure(rounds=3):
    small, found = _mining(20_000, rounds)
    yield Figure("mine 20,000 calls", small, "s", at_most=1.5)
    yield Figure("  planted routines found, of 2", found["planted"], "", at_least=2)
    yield Figure("  other proposals", found["others"], "", at_most=0)
    large, _ = _mining(200_000, 1)
    yield Figure("mine 200,000 calls", large, "s")
    yield Figure("  times 20,000", large / small, "x", at_most=12)
    yield from _handlers()


def _mining(calls, rounds):
    with throwaway_call() as call:
        write_history(call.profile.home / "state.db", conversations(calls))
        results = []
        took = [timed(lambda: results.append(proposals.mine(call))) for _ in range(rounds)]
    tools = [proposal["tools"] for proposal in results[-1]["proposals"]]
    planted = (["read_file", "terminal", "write_file"], ["search_files", "read_file"])
    found = sum(routine in tools for routine in planted)
    return statistics.median(took), {"planted": found, "others": len(tools) - found}


def _handlers():
    with throwaway_call() as call:
        write_history(call.profile.home / "state.db", conversations(2000))
        proposals.mine(call)
        for version in Library(call.profile).waiting().values():
            approvals.approve(call, {}, version.digest)

        def turn():
            handlers.offer_fitting(
                TurnStarted(call, "Why does the parser fail on empty input? " * 5)
            )
            handlers.count_call(ToolFinished(call, "read_file", {}))
            handlers.mine_when_due(TurnEnded(call))

        took = sorted(timed(turn) for _ in range(400))
    yield Figure("handlers of one turn, p95", took[380] * 1000, "ms", at_most=1)
