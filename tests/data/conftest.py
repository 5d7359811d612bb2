import pytest


@pytest.fixture
def shared_home(tmp_path_factory, monkeypatch):
    """For tests that keep no state: one home means one worker process, started once."""
    monkeypatch.setenv("HERMES_HOME", str(tmp_path_factory.getbasetemp() / "shared-home"))


@pytest.fixture
def rows(suite):
    def rows(file, sql, *options):
        result = suite("data", "query", file, sql, *options)
        assert result["status"] == "ok", result
        return result["rows"]

    return rows
