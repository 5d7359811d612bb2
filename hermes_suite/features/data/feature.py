"""Declares the data feature."""

from ...core.dependencies import ZSTD
from ...core.events import AnswerReady, ToolRequested, TurnStarted
from ...core.feature import Feature
from ...core.inbox import Approvals
from ...core.lazy import on_first_use
from . import commands, settings

_from = on_first_use(__package__)

DATA = Feature(
    name="data",
    summary="Query files with SQL, and trace each number in an answer.",
    on_by_default=True,
    commands=commands.ALL,
    settings=(
        *(settings.SECONDS, settings.MEMORY_MB, settings.CACHE_MB),
        *(settings.LEARN, settings.LEARN_SQL, settings.GUESS),
    ),
    handlers={
        TurnStarted: _from("handlers.offer_named_files"),
        ToolRequested: _from("handlers.steer_away_from_reading"),
        AnswerReady: _from("handlers.check_answer"),
    },
    checks={
        "receipts": _from("health.check_receipts"),
        "engine": _from("health.check_engine"),
        "output": _from("health.check_output"),
    },
    approvals=Approvals(_from("merging.preview"), _from("merging.apply")),
    status=_from("health.status"),
    requires={
        "bs4": "beautifulsoup4>=4.13,<5",
        "duckdb": "duckdb>=2.0,<3",
        "psutil": "psutil>=5.9,<8",
        "python_calamine": "python-calamine>=0.12,<1",
        "text_to_num": "text2num>=3.0,<4",
        **ZSTD,
    },
    prompt="For figures from a spreadsheet or other table file, use data_open and data_query.",
)
