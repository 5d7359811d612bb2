"""Numbers with and without a receipt."""

from ..script import Scene, call, turn

_SALES = """Verkäufe, 1. Quartal
region;date;amount
South;14.01.2026;100,00 €
North;02.02.2026;50,00 €
South;20.02.2026;150,00 €
North;09.03.2026;100,00 €
Total;;400,00 €
"""

SCENE = Scene(
    "data: each number is traced to a query, or flagged",
    {"sales.csv": _SALES.encode("cp1252")},
    [
        turn(
            "What did each region sell in sales.csv?",
            call(
                "data_query",
                sql="SELECT region, sum(amount) AS sold FROM sales GROUP BY 1 ORDER BY 2 DESC",
            ),
            "South sold €250 and North €150, so South has 62.5% of sales.",
        ),
        turn(
            "And how many orders were there?",
            call("data_query", sql="SELECT count(*) AS orders FROM sales"),
            "There were 999 orders, and North sold €250.",
        ),
        turn(
            "Remove North's rows.",
            call("data_query", sql="DELETE FROM sales WHERE region = 'North'"),
            "I can only read the file, so it is unchanged.",
        ),
        turn(
            "Why did sales move from January to February? Draw it.",
            call(
                "data_analyze",
                action="drivers",
                table="sales",
                args={"metric": "amount", "a": "2026-01", "b": "2026-02"},
            ),
            call("data_analyze", action="chart", args={"receipt": "a3"}),
            "Sales rose by €100. North added €50, and South €50.",
        ),
        {"slash": "/suite data rerun q1"},
    ],
)
