"""After a pip install, where the plugin has no folder in the home."""

from pathlib import Path

import httpx

from tests.support.browser import API, HEADERS, ROOT, serving


def checked(suite):
    return next(c for c in suite("doctor")["checks"] if c["name"] == "dashboard and Desktop")


def test_doctor_names_the_command_which_places_and_renews_the_files(suite, settings, manual):
    settings(data=False, audit=False)
    assert checked(suite)["detail"] == "not in place; to add it: hermes suite ui"
    (documented,) = manual("docs/ui.md")
    placed = Path(suite(*documented)["path"], "desktop", "plugin.js")
    assert placed.read_bytes() == (ROOT / "desktop" / "plugin.js").read_bytes()
    assert checked(suite)["detail"] == "in place"
    assert not suite("ui")["changed"]
    placed.write_text("// an older one")
    assert not checked(suite)["ok"]
    assert suite("ui")["changed"]
    assert checked(suite)["ok"]


def test_a_cloned_plugins_own_files_are_left_alone(suite, hermes, home):
    hermes.install_plugin()
    (script := home / "plugins" / "hermes-suite" / "dashboard" / "index.js").write_text(
        "// its own"
    )
    assert not suite("ui")["changed"]
    assert script.read_text() == "// its own"


def test_the_placed_files_serve_the_installed_package(start_hermes, suite, monkeypatch):
    hermes = start_hermes(install=False)
    monkeypatch.setenv("HERMES_HOME", str(hermes.home))
    suite("ui")
    with (
        serving(hermes, PYTHONPATH=str(ROOT)) as address,
        httpx.Client(base_url=address, headers=HEADERS, trust_env=False, timeout=60) as http,
    ):
        assert "hermes-suite" in [tab["name"] for tab in http.get("/api/dashboard/plugins").json()]
        assert http.get("/dashboard-plugins/hermes-suite/index.js").status_code == 200
        assert http.post(f"{API}/run/status", json={}).json()["status"] == "ok"
