import json
import re
import sys
from pathlib import Path
from unittest.mock import Mock

from hermes_suite.admin import doctor
from hermes_suite.core import dependencies


def test_the_readme_s_commands_work(manual, suite, settings, sales):
    settings()
    assert {suite(*words)["status"] for words in manual("README.md")} == {"ok"}


def test_the_commands_of_the_usage_page_work(manual, suite, settings, write):
    settings()
    for name in ("one", "two"):
        steps = [{"tool": "read_file", "args": {"path": f"{name}{n}"}} for n in (1, 2)]
        kata = write("kata.yaml", json.dumps({"kata": 1, "name": name, "steps": steps}))
        assert suite("kata", "import", kata)["status"] != "error"
    for words in manual("docs/usage.md"):
        if words != ["demo"]:  # it has a test of its own
            assert suite(*words, *["--yes"] * (words[0] == "approve"))["status"] == "ok", words


def test_doctor_installs_what_is_missing_only_when_told_to(suite, settings, monkeypatch):
    settings()
    install = Mock(side_effect=lambda *_: sys.modules.pop("inotify_simple"))
    monkeypatch.setitem(sys.modules, "inotify_simple", None)
    monkeypatch.setattr(dependencies, "_found", set())
    monkeypatch.setattr(doctor, "install", install)
    assert suite("doctor")["install"].endswith('install "inotify-simple>=2.0,<3"')
    install.assert_not_called()
    assert suite("doctor", "--yes")["status"] == "ok"


def test_each_link_in_the_manual_leads_somewhere():
    root, broken = Path(__file__).parents[2], []
    for page in (root / "README.md", *root.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
