"""The data commands. Each imports its work as it runs, to keep Hermes's start quick."""

from . import analysing, keeping, presenting, querying, tool

ALL = (
    *(querying.open_, querying.query, tool.analyze),
    *(analysing.profile, analysing.drivers, analysing.compare, analysing.diff),
    *(analysing.breakdown, analysing.explain, analysing.learn),
    *(presenting.chart, presenting.report, presenting.export),
    *(querying.check, querying.answers, querying.receipts, querying.rerun),
    *(keeping.catalog, keeping.define, keeping.note, keeping.remove),
    *(keeping.merge, keeping.unmerge, keeping.forget),
)
