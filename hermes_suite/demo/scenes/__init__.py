"""A `SCENE` for each feature, in the module of its name."""
