from contextlib import closing
from unittest.mock import patch

import pytest
from hermes_state import SessionDB

from hermes_suite.catalog import SUITE
from hermes_suite.core.command import Call, Caller
from hermes_suite.core.profile import Profile
from hermes_suite.features.sync import handlers
from hermes_suite.surfaces.parser import parse
from hermes_suite.surfaces.render import render
from tests.support.home import write_brain


class Device:
    def __init__(self, home):
        self.home, self.host = home, home.name
        home.mkdir()

    def __call__(self, *words, status="ok"):
        request = parse(SUITE, "", [str(word) for word in words])
        with patch("platform.node", lambda: self.host):
            result = SUITE.run(request.feature, request.command, self.call, request.arguments)
        assert status in (None, result["status"]), result
        assert "Internal error" not in result.get("error", ""), result
        return result | {"text": render(request.command, result)}

    @property
    def call(self):
        return Call(SUITE, Profile(self.home), self.home.parent, Caller.OWNER)

    def run_job(self):
        """The automatic sync. No Hermes is running, so it does not pause first."""
        with patch("platform.node", lambda: self.host):
            return handlers.auto(self.call)

    def say(self, session, *texts, title=None):
        """Through Hermes's own code."""
        with closing(SessionDB(self.home / "state.db")) as db:
            if not db.get_session(session):
                db.create_session(session, "cli")
            if title:
                db.set_session_title(session, title)
            for text in texts:
                db.append_message(session, "user", text)

    def conversations(self):
        with closing(SessionDB(self.home / "state.db")) as db:
            names = (session["id"] for session in db.search_sessions(limit=10_000))
            return {name: [m["content"] for m in db.get_messages(name)] for name in names}

    def sync(self, status="ok"):
        return self("sync", "now", "--yes", status=status)

    def approve_all(self):
        for item in self("inbox")["items"]:
            self("approve", item["id"], status="error")
            self("approve", item["id"], "--yes")

    def read(self, path):
        return (self.home / path).read_text("utf-8")

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text, "utf-8")

    def change(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def files(self, *kinds):
        found = (path for kind in kinds for path in (self.home / kind).rglob("*"))
        local = ("__pycache__", ".lock", "/.")
        named = {p.relative_to(self.home).as_posix(): p for p in found if p.is_file()}
        return {n: p.read_bytes() for n, p in named.items() if not any(s in n for s in local)}


@pytest.fixture
def jobs():
    """Those that would have been started."""
    return []


@pytest.fixture
def device(tmp_path, monkeypatch, jobs):
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "correct horse")
    monkeypatch.setattr("hermes_suite.core.jobs.start", lambda profile, *job: jobs.append(job))

    def device(name, url=None):
        made = Device(tmp_path / name)
        if url:
            made("sync", "init", url)
        return made

    return device


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def pair(device):
    """Two devices that agree on a brain."""

    def pair(url):
        laptop = device("laptop", url)
        write_brain(laptop.home, skills=4)
        laptop.sync()
        server = device("server", url)
        server.sync()
        server.approve_all()
        return laptop, server

    return pair


@pytest.fixture
def both(pair, folder):
    return pair(folder)
