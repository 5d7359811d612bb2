"""A scripted model's audit of Etherington and Lieske (2019), in a real Hermes."""

import json
import tempfile
from pathlib import Path

from hermes_suite.demo.hermes import Hermes
from hermes_suite.demo.script import call, turn

FILE = "etherington-2019-resampling.pdf"

# The second statement is false on purpose, and the paper does not make it.
_CLAIMS = {
    "resubstitution is a biased estimate of prediction error": {"comparator": "<", "number": 0.4},
    "the known prediction error of 0.5": {"comparator": "within", "number": 0.5, "tolerance": 0.08},
}
_STATEMENTS = "Resubstitution underestimates the error.", "Resubstitution recovers the true error."
_GENERATE = """import numpy as np
def generate(seed, condition):
    rng = np.random.default_rng(seed)
    y = rng.permuted(np.tile(np.arange(30) % 2, (300, 1)), axis=1)
    x = rng.normal(size=(300, 30, 10))
    if condition == "{separable}":
        x += y[..., None]
    elif condition != "claim":  # nothing to learn: each point occurs with both labels
        x, y = np.concatenate([x[:, :15]] * 2, 1), (np.arange(30) // 15 + y[:, :1]) % 2
        x += rng.normal(0, 1e-3, x.shape)
    return {{"x": x, "y": y}}
"""
_MEASURE = """import numpy as np
def measure(data):
    x, y = data["x"], data["y"] - 0.5
    x = x - x.mean(1, keepdims=True)
    weights = np.linalg.solve(x.transpose(0, 2, 1) @ x, x.transpose(0, 2, 1) @ y[..., None])
    return ((x @ weights)[..., 0] * y <= 0).mean()
"""


def _answer(request):
    asked = json.loads(request["messages"][-1]["content"])
    if asked["task"] == "claims":
        pairs = zip(_CLAIMS, _STATEMENTS, strict=True)
        return json.dumps(
            {"claims": [{"quote": q, "statement": s, "testable": True} for q, s in pairs]}
        )
    if asked["task"] == "design":
        criterion = _CLAIMS[asked["claim"]["quote"]]
        controls = ["Separable classes.", "Each point has both labels."]
        if criterion["comparator"] == "within":
            controls.reverse()
        design = {
            "setup": "30 random labels and 10 standard normal predictors.",
            "arrays": {"x": "300 by 30 by 10 predictors", "y": "300 by 30 labels"},
            "measurement": "The mean error of a linear discriminant on its own training data.",
            "criterion": criterion,
        }
        return json.dumps(design | dict(zip(("positive", "negative"), controls, strict=True)))
    if asked["task"] == "generate":
        return _GENERATE.format(
            separable="positive" if "Separable" in asked["positive"] else "negative"
        )
    return _MEASURE


def audited(paper):
    """The tool's result, and the text of the report."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        Hermes(Path(root)) as hermes,
    ):
        hermes.install_plugin()
        hermes.model.errand = _answer
        steps = call("audit", action="quick", target=str(paper)), call("audit", action="report")
        (outcome,) = hermes.converse([turn("Audit this paper.", *steps, "Done.")])["turns"]
        result, report = map(json.loads, outcome["tool_results"])
        return result, Path(report["path"]).read_text()
