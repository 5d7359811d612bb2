"""A seeded table of orders. The same arguments give the same bytes on any machine."""

import duckdb

_ORDERS = """
WITH drawn AS (
    SELECT i, md5_number_lower($seed::VARCHAR || ':' || i::VARCHAR) AS h FROM range($rows) r(i)
), priced AS (
    SELECT *, (h // 10 % 6)::INT + 1 AS kind, (h // 100 % 12)::INT + 1 AS quantity,
        ([2000, 150000, 40000, 9000, 600000, 500][kind] * (1000 + 2 * (h // 10000000 % 1000)::INT)
            // 1000 * 0.01)::DECIMAL(10, 2) AS unit_price
    FROM drawn
)
SELECT 100001 + i AS order_id,
    DATE '2024-01-01' + (i * 731 // $rows)::INT AS order_date,
    'C-' || (1001 + h // 1000000000000 % least($rows // 5 + 1, 100000))::VARCHAR AS customer_id,
    CASE WHEN h % 10 < 4 THEN 'North' WHEN h % 10 < 7 THEN 'South' WHEN h % 10 < 9 THEN 'East'
        ELSE 'West' END AS region,
    ['Cables', 'Laptops', 'Monitors', 'Keyboards', 'Servers', 'Paper'][kind] AS category,
    CASE WHEN h // 10000 % 10 < 5 THEN 'online' WHEN h // 10000 % 10 < 8 THEN 'retail'
        ELSE 'partner' END AS channel,
    coalesce(['returned', 'returned', 'cancelled', 'pending'][(h // 100000 % 20)::INT + 1],
        'delivered') AS status,
    quantity,
    unit_price,
    CASE WHEN h // 10000000000 % 50 > 0 THEN (quantity * unit_price)::DECIMAL(12, 2) END AS amount
FROM priced
"""


def write_orders(path, rows, seed=7):
    select = _ORDERS.replace("$rows", str(int(rows))).replace("$seed", str(int(seed)))
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.sql(select).write_csv(str(path))


def plant_cause(source, path):
    """In the last month, servers sell for a fifth in the South. North is at times misspelt."""
    fallen = "region = 'South' AND category = 'Servers' AND order_date >= '2025-12-01'"
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.read_csv(str(source), dtype={"amount": "DECIMAL(12,2)"}).select(
            f"* REPLACE (if({fallen}, amount / 5, amount)::DECIMAL(12, 2) AS amount, "
            "if(region = 'North' AND order_id % 97 = 0, 'Nroth', region) AS region)"
        ).write_csv(str(path))
