"""One dashboard and one browser for all. Each test has a profile of its own in them."""

import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from hermes_suite.core import state_folder
from hermes_suite.demo.hermes import Hermes
from hermes_suite.demo.player import CONFIG
from tests.support import browser as driving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Hermes(tmp_path_factory.mktemp("dashboard")) as hermes:
        hermes.install_plugin()
        with driving.serving(hermes) as hermes.address:
            yield hermes


@pytest.fixture(scope="package")
def browser():
    if not (driving.chromium_path() and driving.PACKAGES.exists()):
        pytest.skip("needs chromium, and the packages that `make ui` installs")
    with driving.chromium() as browser:
        yield browser


@pytest.fixture
def new_profile(server, tmp_path):
    started = []
    for orphan in state_folder.orphans(server.home):  # or Home would tell of earlier tests
        shutil.rmtree(orphan.folder, ignore_errors=True)

    def new_profile():
        name = f"p{os.urandom(4).hex()}"
        hermes = Hermes(tmp_path / name, config=CONFIG)
        hermes.home = server.home / "profiles" / name
        started.append(hermes.__enter__())
        return hermes

    yield new_profile
    for hermes in started:
        hermes.__exit__()
        shutil.rmtree(hermes.home, ignore_errors=True)


@pytest.fixture
def hermes(new_profile):
    return new_profile()


@pytest.fixture(autouse=True)
def home(hermes, monkeypatch):
    """So that `suite` runs its commands in the profile that is on screen."""
    monkeypatch.setenv("HERMES_HOME", str(hermes.home))
    monkeypatch.chdir(hermes.workdir)
    return hermes.home


@pytest.fixture
def remember(home, suite):
    """Sets the agent's memory, and takes a checkpoint."""

    def remember(*entries):
        (home / "memories").mkdir(exist_ok=True)
        (home / "memories" / "MEMORY.md").write_text("\n§\n".join(entries))
        return suite("checkpoints", "create")["id"]

    return remember


@pytest.fixture
def http(server, home):
    with httpx.Client(
        base_url=server.address + driving.API,
        headers=driving.HEADERS,
        params={"profile": home.name},
        timeout=60,
        trust_env=False,
    ) as client:
        yield client


@pytest.fixture(params=["dashboard", "desktop"])
def app(request, browser, server, home):
    """Wide in the dashboard and narrow in Desktop, so that each task is done both ways."""
    width = {"dashboard": 1280, "desktop": 320}[request.param]
    app = driving.App(browser, server.address, request.param, home.name, width)
    yield app
    problems = app.problems[:]
    app.page.context.close()
    assert problems == []
