"""The back end that sends nothing: rules, and curves over a small embedding model."""
