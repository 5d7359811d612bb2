"""Analyses. Each runs in the worker, on a `Workbench`, and gives findings that become receipts."""
