import json
import sys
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
