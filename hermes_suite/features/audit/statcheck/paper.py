"""All the checks that need nothing but the paper's text."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from .grim import check_means
from .notation import Plain, Sentences
from .p_values import check_tests
from .tabulated_tests import check_test_rows


def check(pages: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """`results` have a verdict. The `unchecked` were read, but cannot be recomputed."""
    original = "\n".join(pages)
    starts = list(accumulate((len(page) + 1 for page in pages), initial=0))
    plain = Plain(original)
    sentences = Sentences(plain.text)
    findings = [*check_tests(plain.text, sentences), *check_means(plain.text, sentences)]
    for finding in findings:
        finding["span"] = tuple(map(plain.in_original, finding["span"]))
    findings += check_test_rows(original)
    results, unchecked = [], []
    for finding in sorted(findings, key=lambda finding: finding["span"]):
        start, end = finding.pop("span")
        place = {"text": " ".join(original[start:end].split()), "page": bisect_right(starts, start)}
        if "unchecked" in finding:
            unchecked.append(place | {"reason": finding["unchecked"]})
        else:
            verdict = "consistent" if finding.pop("holds") else "inconsistent"
            results.append(place | {"verdict": verdict} | finding)
    return {"results": results, "unchecked": unchecked}
