"""An analysis from start to end in a real Hermes, on both plugin APIs."""

import json
from pathlib import Path

import xlsxwriter

from hermes_suite.demo.script import call, turn
from tests.support.orders import plant_cause, write_orders

BY_REGION = "SELECT region, count(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC"
CAUSE = (
    "Sales fell 20.0% from November to December, from 21.8M to 17.4M. "
    "South fell by 4.29M, and within South, Servers fell by 4.51M."
)


def analyze(action, **args):
    return call("data_analyze", action=action, table="orders", args=args)


def results(outcome):
    return [json.loads(result) for result in outcome["tool_results"]]


def test_a_planted_cause_is_found_drawn_and_reported(start_hermes, hermes_python, tmp_path):
    hermes = start_hermes(hermes_python)
    write_orders(tmp_path / "clean.csv", 30_000)
    plant_cause(tmp_path / "clean.csv", file := hermes.workdir / "orders.csv")
    before = file.read_bytes()
    health, why, shown, merge, early, approved, late = hermes.converse(
        [
            turn("Is orders.csv sound?", analyze("profile"), "It has 30,000 rows and scores 96."),
            turn("Why did sales fall?", analyze("drivers", metric="amount"), CAUSE),
            turn("Show me.", analyze("chart", receipt="a3"), analyze("report"), "Here they are."),
            turn("Fix the regions.", analyze("merge", column="region"), "It waits for you."),
            turn("Orders by region?", call("data_query", sql=BY_REGION), "North has 11,791."),
            {"slash": "/suite approve i1 --yes"},
            turn("And now?", call("data_query", sql=BY_REGION), "North has 11,920."),
        ]
    )["turns"]
    assert "2 of 2 numbers traced" in health["answer"]
    assert results(why)[0]["cause"] == {"region": "South", "category": "Servers"}
    assert "5 of 5 numbers traced" in why["answer"]
    chart, report = (Path(result["path"]).read_bytes() for result in results(shown))
    assert chart.startswith(b"\x89PNG")
    assert b"Why did sales fall?" in report
    assert b"<svg" in report
    assert results(merge)[0]["status"] == "pending"
    assert "/suite approve i1" in merge["answer"]
    assert 'Watch out (q1): In "region", "Nroth" and "North"' in early["answer"]
    assert approved["answer"].startswith("Merge m1 applies")
    assert results(late)[0]["merges"] == ["m1"]
    assert late["answer"].endswith("1 of 1 number traced (q2).")
    assert file.read_bytes() == before
    answers = hermes.suite("data", "answers")["answers"]
    assert [answer["verdict"] for answer in answers[:2]] == ["ready", "caveats"]
    assert [answers[0]["text"][n["start"] : n["end"]] for n in answers[0]["numbers"]] == ["11,920"]


def test_learning_mode_asks_for_a_guess_and_shows_the_steps(start_hermes):
    hermes = start_hermes()
    sql = "SELECT sum(amount) FROM sales WHERE region = 'South'"
    by_region = "SELECT region, sum(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC"
    _, _, guessed, _, plain, _, off = hermes.converse(
        [
            {"slash": "/suite data learn sql --guess"},
            turn("What did South sell in sales.csv?", "What is your guess?"),
            turn("Maybe 300?", call("data_query", sql=sql), "South sold 250."),
            {"slash": "/suite data learn plain"},
            turn("By region?", call("data_query", sql=by_region), "South sold 250."),
            {"slash": "/suite data learn off"},
            turn("Again?", call("data_query", sql=sql), "South sold 250."),
        ]
    )["turns"]
    assert "ask them to guess" in json.dumps(hermes.model.requests[0]["messages"])
    assert "Your guess of 300 was 20% too high: it is 250." in guessed["answer"]
    assert (
        "2. Keep the rows where region is 'South' (`WHERE region = 'South'`): 2 rows"
        in guessed["answer"]
    )
    assert "South is +66.7% against North. Ask next:" in plain["answer"]
    assert off["answer"].splitlines()[-1].startswith("Number check")


def test_a_workbook_is_queried_built_on_and_exported(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    with xlsxwriter.Workbook(hermes.workdir / "tills.xlsx") as book:
        for name, first in (("April", 310), ("May", 420)):
            sheet = book.add_worksheet(name)
            rows = [("shop", "net"), ("Quay", first), ("Mill", 55), ("Total", first + 55)]
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    steps = (
        call("data_query", sql="FROM may"),
        call("data_query", sql="SELECT sum(net) AS net FROM q1"),
        call("data_analyze", action="export", table="q1", args={"out": "may.csv"}),
        "The net is 475.",
    )
    (done,) = hermes.converse([turn("What did we take in tills.xlsx?", *steps)])["turns"]
    assert "the sheets April, May" in str(hermes.model.requests[0]["messages"])
    assert (hermes.workdir / "may.csv").read_text().split() == ["shop,net", "Quay,420", "Mill,55"]
    assert "Left out as totals" in done["answer"]
