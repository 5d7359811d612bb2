"""The data commands. Each imports its work as it runs, to keep Hermes's start quick."""

from . import analysis, catalog, databases, output, query, tool

ALL = (
    *(query.open_, tool.open_table, query.query, tool.analyze),
    *(analysis.profile, analysis.drivers, analysis.compare, analysis.diff),
    *(analysis.breakdown, analysis.explain, analysis.learn),
    *(output.chart, output.report, output.export),
    *(query.check, query.answers, query.receipts, query.rerun),
    *(catalog.catalog, catalog.define, catalog.note, catalog.remove),
    *(catalog.merge, catalog.unmerge, catalog.forget),
    *(databases.connect, databases.connections, databases.disconnect),
)
