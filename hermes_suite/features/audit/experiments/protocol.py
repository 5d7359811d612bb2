"""One experiment: fresh seeds, blinded controls, and only then the claim."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from random import SystemRandom
from typing import Any, NamedTuple, TypeVar

from ..sandbox.choosing import prepare_for
from ..sandbox.running import Sandbox
from . import calling, gates
from .calling import Crash, Scripts
from .design import Design
from .gates import Closed, Run
from .inside import Arrays
from .verdicts import CLAIM_SEEDS, CONTROL_SEEDS, Verdict, decide, failed_control, inconclusive

T = TypeVar("T")


class Outcome(NamedTuple):
    verdict: Verdict
    runs: list[dict[str, Any]]
    """The `condition`, `seed` and `value` of each measurement."""
    crash: Crash | None = None


def fresh_seeds() -> list[int]:
    return SystemRandom().sample(range(2**31), CLAIM_SEEDS)


class Experiment:
    def __init__(
        self, sandbox: Sandbox, design: Design, scripts: Scripts, seeds: Sequence[int]
    ) -> None:
        self._sandbox, self._design, self._scripts = sandbox, design, scripts
        # The conditions share their seeds, so that data copied from a control show.
        self._claims = [Run("claim", seed) for seed in seeds]
        self._controls = [
            Run(name, seed) for name in ("positive", "negative") for seed in seeds[:CONTROL_SEEDS]
        ]
        self._data: dict[Run, Arrays] = {}
        self._values: dict[Run, float] = {}

    def carry_out(self) -> Outcome:
        prepare_for(*self._scripts)
        try:
            return Outcome(self._verdict(), self._runs())
        except Closed as closed:
            return Outcome(inconclusive(closed.gate, str(closed)), self._runs())
        except Crash as crash:
            verdict = inconclusive("crash", f"The script's {crash.summary}.")
            return Outcome(verdict, self._runs(), crash)

    def _verdict(self) -> Verdict:
        self._data |= self._each(self._generate, self._controls)
        self._data |= self._each(self._generate, self._claims)
        gates.check_data(self._data)
        self._values |= self._each(self._measure, self._controls)
        if failed := failed_control(self._design.criterion, self._runs()):
            return failed  # the claim is not measured, so a later round cannot be tuned to it
        claimed = self._each(self._measure, self._claims)
        self._check_repeatable(self._values | claimed)
        self._values |= claimed
        gates.check_values(self._data, self._values)
        return decide(self._design.criterion, self._runs())

    def _check_repeatable(self, values: dict[Run, float]) -> None:
        one_of_each = [self._claims[0], self._controls[0], self._controls[-1]]
        again = self._each(lambda run: self._measure(run, shuffle=1), one_of_each)
        if not all(gates.agree(value, values[run]) for run, value in again.items()):
            reason = "The measurement changes when the same rows come in another order."
            raise Closed("repeatable", reason)
        for run, data in self._each(self._generate, self._claims[:1]).items():
            if not gates.same(data, self._data[run]):
                raise Closed("repeatable", "The generator gives other data for the same seed.")

    def _generate(self, run: Run) -> Arrays:
        data = calling.generate(self._sandbox, self._scripts, run.seed, run.condition)
        gates.ensure_well_formed(data, self._design.arrays)
        return data

    def _measure(self, run: Run, shuffle: int = 0) -> float:
        return calling.measure(self._sandbox, self._scripts, self._data[run], run.seed + shuffle)

    def _each(self, work: Callable[[Run], T], runs: Sequence[Run]) -> dict[Run, T]:
        """In random order. After a failure no further one starts."""
        failures: list[BaseException] = []
        done: dict[Run, T] = {}

        def attempt(run: Run) -> None:
            try:
                if not failures:
                    done[run] = work(run)
            except Crash as crash:
                failures.append(crash.blinded() if run.condition == "claim" else crash)
            except BaseException as error:
                failures.append(error)

        with ThreadPoolExecutor(calling.AT_ONCE) as pool:
            pool.map(attempt, SystemRandom().sample(runs, len(runs)))
        if failures:
            raise failures[0]
        return {run: done[run] for run in runs}

    def _runs(self) -> list[dict[str, Any]]:
        return [run._asdict() | {"value": value} for run, value in self._values.items()]
