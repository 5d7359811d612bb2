"""A report as one page that loads nothing."""

from collections.abc import Iterable

from ....charts.page import Html, figure, page, table, tag
from ....core.command import Table
from .outline import Block, Folded, Plot

_TAGS = {"h2": "h2", "h3": "h3", "quote": "blockquote", "code": "pre"}


def html(title: str, blocks: Iterable[Block]) -> bytes:
    return page(title, map(_block, blocks))


def _block(block: Block) -> Html:
    if isinstance(block, Table):
        return table(block.columns, block.rows)
    if isinstance(block, Plot):
        return figure(block.chart)
    if isinstance(block, Folded):
        return tag("details", tag("summary", block.title), *map(_block, block.blocks))
    if block.style in _TAGS:
        return tag(_TAGS[block.style], block.text)
    return tag("p", block.text, class_=block.style)
