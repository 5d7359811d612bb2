"""Every command on the two pages runs, in order."""

import pytest
import xlsxwriter

SALES = [
    (n, f"2026-{n % 3 + 1:02}-{n % 28 + 1:02}", region, 10 + n % 17)
    for n, region in enumerate(["North", "South"] * 60 + ["north", "Nord", "N. Region"], 1)
]


@pytest.fixture
def files(table, write):
    for name, rows in {"sales": SALES, "january": SALES[:50], "february": SALES[10:]}.items():
        table("order_id,date,region,amount", rows, f"{name}.csv")
    table("region,target", [("North", 900)], "exports/north.csv")
    table("region,target", [("South", 800)], "exports/south.csv")
    write("answer.txt", f"South sold {sum(row[3] for row in SALES if row[2] == 'South')}.")


def test_the_data_page(files, data, manual):
    with xlsxwriter.Workbook("sales.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("order_id", "date", "region", "amount"), *SALES]):
            sheet.write_row(number, 0, row)
    results = [data(*words[1:]) for words in manual("docs/data.md")]
    assert {result["status"] for result in results} == {"ok"}
    assert results[-1]["traced"]


def test_the_analysis_page(files, suite, manual):
    for words in manual("docs/analysis.md"):
        result = suite(*words, *["--yes"] * (words[0] == "approve"))
        assert result["status"] == ("pending" if words[1] == "merge" else "ok"), (words, result)
