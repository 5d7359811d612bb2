"""Live databases. `connections` and `queries` run in Hermes, the rest in the worker."""
