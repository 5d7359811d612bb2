"""The number check on figures that no query gave, in a real Hermes."""

from hermes_suite.demo.script import call, turn

SCRIPT = """import csv
for row in csv.DictReader(open("sales.csv")):
    print(f"{row['region']}: {int(row['amount']) * 11}")
"""


def test_figures_from_any_source_are_checked_once_and_other_work_gets_no_footer(start_hermes):
    hermes = start_hermes()
    (hermes.workdir / "sales.csv").write_text("region,amount\nSouth,250\nNorth,150\n")
    run = call("terminal", command="python3 totals.py")
    script = call("write_file", path="totals.py", content=SCRIPT)
    wrong, right = "South made 2,750 and North 1,560.", "South made 2,750 and North 1,650."
    fixed, standing, coding, failed = hermes.converse(
        [
            turn("Totals?", script, run, wrong, right),
            turn("Once more.", run, wrong),
            turn("Note it.", call("write_file", path="a.txt", content="x"), "I wrote 120 bytes."),
            turn("Refunds?", call("data_query", sql="FROM refunds"), "Refunds were $8,412."),
        ]
    )["turns"]
    said = [str(request["messages"][-1]["content"]) for request in hermes.model.requests]
    assert fixed["answer"] == f"{right}\n\nNumber check: 2 of 2 numbers traced (terminal)."
    assert standing["answer"] == (
        f"{wrong}\n\nNumber check: 1 of 2 numbers traced (terminal), 1 flagged:\n"
        "- 1,560: terminal has 1,650 for North"
    )
    for answer in ("your answer", "your last answer"):
        assert sum(f"of {answer}:\n- 1,560: terminal has 1,650" in text for text in said) == 1
    assert coding["answer"] == "I wrote 120 bytes."
    assert failed["answer"].endswith("1 flagged:\n- $8,412: not in any result")
