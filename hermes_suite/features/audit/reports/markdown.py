"""A report as Markdown. The paper's and the model's words stay text in it."""

import re
from collections.abc import Iterable

from ....core.command import Table
from .outline import Block, Folded, Plot, Text

_PREFIXES = {"h2": "## ", "h3": "### ", "quote": "> "}


def markdown(title: str, blocks: Iterable[Block]) -> bytes:
    return f"# {_escaped(title)}\n\n{_blocks(blocks)}\n".encode(errors="replace")


def _blocks(blocks: Iterable[Block]) -> str:
    # A plot's values are in the table of measurements.
    return "\n\n".join(_block(block) for block in blocks if not isinstance(block, Plot))


def _block(block: Text | Table | Folded) -> str:
    if isinstance(block, Table):
        rows = [[_escaped(cell) for cell in row] for row in (block.columns, *block.rows)]
        rows.insert(1, ["---"] * len(block.columns))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if isinstance(block, Folded):
        return f"#### {_escaped(block.title)}\n\n{_blocks(block.blocks)}"
    if block.style == "code":
        fence = "`" * max(len(run) + 1 for run in re.findall("`+", f"`` {block.text}"))
        return f"{fence}\n{block.text.rstrip()}\n{fence}"
    return _PREFIXES.get(block.style, "") + _escaped(block.text)


def _escaped(value: object) -> str:
    line = " ".join(str(value).split())
    return re.sub(r"[\\`*_\[\]<>|&~$#]|^[-+](?= )", r"\\\g<0>", line)
