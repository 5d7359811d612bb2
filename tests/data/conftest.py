import json

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.surfaces.tools import agent_tools
from tests.support.orders import plant_cause, write_orders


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


@pytest.fixture
def data(suite):
    def data(*words):
        result = suite("data", *words)
        assert result["status"] != "error", result
        return result

    return data


@pytest.fixture
def tool():
    tools = {found.tool.name: found for found in agent_tools(SUITE)}

    def tool(name, /, session="s1", **arguments):
        return json.loads(tools[name].handle(arguments, session_id=session))

    return tool


@pytest.fixture
def table(write):
    """A CSV file from a header and rows."""

    def table(header, rows, name="t.csv"):
        lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
        return write(name, "\n".join([header, *lines]) + "\n")

    return table


@pytest.fixture
def untraced(data, write):
    """The numbers in a text, by default the summary, that an analysis does not bear out."""

    def untraced(result, text=None):
        receipts = ",".join(found["receipt"] for found in (result, *result.get("findings", ())))
        checked = data("check", write("a.txt", text or result["summary"]), "--receipts", receipts)
        assert checked["traced"] or checked["flagged"]
        return [(number["text"], number["reason"]) for number in checked["flagged"]]

    return untraced


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orders")
    write_orders(folder / "clean.csv", 30_000)
    plant_cause(folder / "clean.csv", folder / "orders.csv")
    return folder / "orders.csv"
