import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "canvas.md"


def test_every_command_on_the_page_works(agent, manual, suite, write):
    write("shop/routes.py", "old = 1\n")
    routes = {"id": "routes", "files": ["shop/routes.py"], "check": "test -s shop/routes.py"}
    agent.draw(routes, {"id": "docs"}, {"id": "port", "kind": "question"})
    agent.shell("echo new = 2 > shop/routes.py; echo later > notes.txt")
    results = [suite(*words) for words in manual("docs/canvas.md")]
    assert {result["status"] for result in results} == {"ok"}
    assert "+new = 2" in results[1]["files"][0]["diff"]
    assert "keep the old one" in agent.hears()
    assert (Path("notes.txt").exists(), Path("plan.md").exists()) == (False, True)

    agent.shell("echo again > notes.txt")
    in_tables = re.findall(r"(?m)^\| `hermes suite (.*?)`", PAGE.read_text("utf-8"))
    for line in sorted(in_tables, key=lambda line: line == "canvas close"):
        result = suite(*shlex.split(line.removesuffix(" --watch")), *["--yes"] * ("undo" in line))
        assert result["status"] == "ok", (line, result)
