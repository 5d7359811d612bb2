"""Counts the shapes of every value in every column: `-1,234.50` has the shape `-9,999.99`.

A column has few shapes however many rows it has, so its type can be decided from all of them.
"""

from dataclasses import dataclass, field

from .sql import Connection

_MOST_SHAPES = 1000
# A leading zero is kept, because it tells a code from a number.
_SHAPE = r"""
CASE WHEN strlen(value) > 64 THEN 'long text'
     WHEN contains(value, '0') THEN
        translate(regexp_replace(value, '^(\D*)0', '\1' || chr(1)),
                  '012345678' || chr(1), '9999999990')
     ELSE translate(value, '12345678', '99999999') END
"""


@dataclass(frozen=True)
class Shape:
    text: str
    count: int
    lowest: str
    highest: str


@dataclass
class Census:
    shapes: list[Shape] = field(default_factory=list)
    """Commonest first."""
    filled: int = 0
    """Values in all, including those whose shapes were too rare to list."""


def take(connection: Connection, rows: str, width: int) -> list[Census]:
    """`rows` is SQL for a relation with the text columns c0, c1 and so on."""
    columns = ", ".join(f"c{index}" for index in range(width))
    found = connection.execute(f"""
        SELECT name, sum(count(*)) OVER (PARTITION BY name) AS filled,
               {_SHAPE} AS shape, count(*) AS n, min(value[:64]), max(value[:64])
        FROM (SELECT {columns} FROM {rows}) UNPIVOT (value FOR name IN ({columns}))
        GROUP BY name, shape
        QUALIFY row_number() OVER (PARTITION BY name ORDER BY n DESC, shape) <= {_MOST_SHAPES}
        ORDER BY n DESC, shape
    """).fetchall()
    census = [Census() for _ in range(width)]
    for name, filled, *shape in found:
        census[int(name[1:])].filled = filled
        census[int(name[1:])].shapes.append(Shape(*shape))
    return census
