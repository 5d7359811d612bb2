"""Each look-up is in the table, and is tried in both versions of Hermes."""

import json
import re
import subprocess
from pathlib import Path

from hermes_suite.host import internals
from hermes_suite.host.internals import PRIVATE, PUBLIC

PACKAGE = Path(__file__).parents[2] / "hermes_suite"
LOOK_UP = """
import importlib, importlib.util, json, sys

def has(module, name):
    return importlib.util.find_spec(module) and name in vars(importlib.import_module(module))

wanted = json.load(sys.stdin)
print(json.dumps([name for modules, name in wanted if not any(has(m, name) for m in modules)]))
"""


def used():
    source = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    return re.findall(r'\bloaded\(\s*(?:"([\w.]+)"|\w+), "(\w+)"', source)


def test_every_part_of_hermes_that_is_looked_up_exists(hermes_python, request):
    is_newer = "newer" in request.node.name
    wanted = [(x.modules.split(), x.name) for x in PRIVATE if is_newer or not x.newer_only]
    wanted += [([module], name) for module, name in used() if module in PUBLIC]
    printed = subprocess.check_output(
        [hermes_python, "-c", LOOK_UP], input=json.dumps(wanted), text=True
    )
    assert json.loads(printed.splitlines()[-1]) == []


def test_doctor_names_a_look_up_that_fails_and_what_is_lost(suite, monkeypatch):
    gone = internals.Lookup("tools.approval", "no_such_thing", "nothing is asked")
    monkeypatch.setattr(internals, "PRIVATE", (*internals.PRIVATE, gone))
    (check,) = (check for check in suite("doctor")["checks"] if check["name"] == "Hermes")
    lost = "This Hermes has no tools.approval.no_such_thing, so nothing is asked."
    assert (check["ok"], check["detail"].splitlines()[:-1]) == (False, [lost])


def test_every_look_up_is_in_the_table():
    private = {name for module, name in used() if module not in PUBLIC}
    assert len(private) > 15
    assert private <= {lookup.name for lookup in PRIVATE}
