"""Damaged requests and settings, at the routes alone."""

import json
import math

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from hermes_suite.catalog import SUITE
from hermes_suite.surfaces.http import _for_javascript, routes
from tests.support.fuzzing import fuzz

ARGUMENTS = {
    "status": {"brief": True},
    "approve": {"item": "i1"},
    "reject": {"item": "i1"},
    "checkpoints/log": {"paths": ["memories"], "text": "One", "last": 25, "stored": True},
    "canvas/history": {"plan": "p1", "box": "a", "last": 20},
    "data/answers": {"last": 20},
    "data/receipts": {"last": 30, "before": "q9"},
    "kata/rollback": {"name": "mine", "to": 1},
    "focus/log": {"last": 12},
    "focus/report": {"back": 1},
    "decisions/log": {"last": 200},
}


@pytest.fixture
def post(settings):
    settings(focus=True, decisions=True)
    app = FastAPI()
    app.include_router(routes(SUITE))

    def post(command, body):
        headers = {"Content-Type": "application/json"}
        response = client.post(f"/run/{command}", content=body, headers=headers)
        assert "Internal error" not in response.text
        return json.loads(response.text, parse_constant=pytest.fail)

    with TestClient(app) as client:
        yield post


@pytest.mark.parametrize("command", ARGUMENTS)
def test_any_order_gets_an_answer_that_a_browser_can_read(post, remember, command):
    remember("One.")
    order = {"arguments": ARGUMENTS[command], "confirm": "0a", "download": ""}
    fuzz(lambda order: post(command, json.dumps(order)), [order], rounds=40)


def test_any_body_gets_an_answer(post):
    body = b'{"arguments": {"brief": 1, "\\ud800": ["\\ud800"]}, "download": "a.csv"}'
    fuzz(lambda body: post("status", body), [body], rounds=100)


def test_any_list_of_plugins_gets_an_answer(post, home):
    def read(plugins):
        (home / "config.yaml").write_text(json.dumps({"plugins": plugins}))
        post("status", "{}")

    fuzz(read, [{"enabled": ["hermes-suite"], "disabled": ["other"]}], rounds=40)


def test_numbers_that_javascript_lacks_come_as_text():
    sent = {"rows": [[2**53 - 1, 2**53, -(2**70), math.nan, -math.inf, "NaN", 0.5]]}
    texts = [str(2**53), str(-(2**70)), "NaN", "-Infinity", "NaN"]
    assert json.loads(_for_javascript(sent)) == {"rows": [[2**53 - 1, *texts, 0.5]]}
