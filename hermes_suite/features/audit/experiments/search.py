"""Tests a claim about every case, by a search for a counterexample.

One script proposes cases meant to break the claim. Another says whether a case meets the claim's
premises, and measures it. The harness climbs from the proposals, and then measures the worst case
again in a fresh sandbox, from the numbers that the trail keeps.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..sandbox.runner import Sandbox, prepare_for
from .design import MOST_NUMBERS, Design, decide_search, inconclusive
from .protocol import ExperimentResult
from .scripts import Crash, Role, Scripts, run_host, source_of, without_fallbacks

STEPS = 20_000
_SECONDS = 5


class Search:
    def __init__(
        self, sandbox: Sandbox, design: Design, scripts: Scripts, seeds: Sequence[int]
    ) -> None:
        self._sandbox, self._design, self._scripts, self._seed = sandbox, design, scripts, seeds[0]

    def carry_out(self, known: Mapping[str, Any] | None = None) -> ExperimentResult:
        """With the `known` outcome of an earlier search, only its worst case is measured again."""
        prepare_for(*self._scripts)
        try:
            return self._result(known)
        except Crash as crash:
            return ExperimentResult(
                inconclusive("crash", f"The script's {crash.summary}."), [], crash
            )

    def _result(self, known: Mapping[str, Any] | None) -> ExperimentResult:
        example = self._design.example or {}
        value = self._measure(example["case"])["value"]
        if value is None or not math.isclose(value, example["value"], rel_tol=0.01, abs_tol=1e-9):
            got = "refuses it" if value is None else f"gives {value:.6g}"
            reason = f"The design's worked example is {example['value']:.6g}, but the script {got}."
            return ExperimentResult(inconclusive("example", reason), [])
        try:
            found = known or self._search()
            if not found["case"]:
                reason = "None of the proposed cases meets the claim's premises."
                return ExperimentResult(inconclusive("premises", reason), [])
            worst = {"case": found["case"], "tried": found["tried"], **self._measure(found["case"])}
        except Crash as crash:
            raise (crash.blinded() if crash.role == "measure" else crash) from None
        return ExperimentResult(decide_search(self._design, worst), [], worst=worst)

    def _search(self) -> dict[str, Any]:
        cases = self._call("generate", "propose", seed=self._seed)
        if not (isinstance(cases, list) and cases and all(map(self._is_case, cases))):
            names = ", ".join(sorted(self._design.arrays))
            wanted = f"exactly the arrays {names}, and at most {MOST_NUMBERS:,} numbers"
            raise Crash("generate", f"must return a list of cases, each with {wanted}")
        seconds = min(self._sandbox.seconds / 3, _SECONDS)
        found = self._call(
            "measure", "search", cases=cases, seed=self._seed, steps=STEPS, seconds=seconds
        )
        match found:
            case {"tried": int(), "case": case} if case is None or self._is_case(case):
                return dict(found)
        raise Crash("measure", "returned no number")

    def _is_case(self, case: Any) -> bool:
        if not isinstance(case, dict) or case.keys() != self._design.arrays.keys():
            return False
        try:
            return sum(np.array(v, dtype=float).size for v in case.values()) <= MOST_NUMBERS
        except (ValueError, TypeError, OverflowError):
            return False

    def _measure(self, case: Mapping[str, Any]) -> dict[str, Any]:
        match self._call("measure", "measure", cases=[case]):
            case {"value": float() | None as value, "is_breach": bool(is_breach)}:
                return {"value": value, "is_breach": is_breach}
        raise Crash("measure", "returned no number")

    def _call(self, role: Role, do: str, **task: Any) -> Any:
        low, high = self._design.criterion.limits
        script = (
            self._scripts.generate
            if role == "generate"
            else without_fallbacks(self._scripts.measure)
        )
        task |= {"do": do, "script": script, "low": low, "high": high, "whole": self._design.whole}
        program = source_of("script_host.py", "search_host.py") + "serve(load_script)"
        try:
            return json.loads(run_host(self._sandbox, role, program, json.dumps(task).encode()))
        except (ValueError, RecursionError):
            raise Crash(role, "returned no number") from None
