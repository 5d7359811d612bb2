"""A lookup that finds nothing fails silently, so each is tried in both versions of Hermes."""

import json
import re
import subprocess
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "hermes_suite"
LOOK_UP = """
import importlib, importlib.util, json, sys

def has(module, name):
    return importlib.util.find_spec(module) and name in vars(importlib.import_module(module))

print(json.dumps([name for module, name in json.load(sys.stdin) if not has(module, name)]))
"""
ONLY_IN_THE_NEWER = {"suppress_post_tool_call_hook", "terminal_env"}


def test_every_part_of_hermes_that_is_looked_up_exists(hermes_python, request):
    source = "".join(path.read_text("utf-8") for path in PACKAGE.glob("host/**/*.py"))
    names = re.findall(r'\bloaded\("([\w.]+)", "(\w+)"\)', source)
    assert len(names) > 15
    printed = subprocess.check_output(
        [hermes_python, "-c", LOOK_UP], input=json.dumps(names), text=True
    )
    missing = set(json.loads(printed.splitlines()[-1]))
    assert missing <= (set() if "newer" in request.node.name else ONLY_IN_THE_NEWER)
