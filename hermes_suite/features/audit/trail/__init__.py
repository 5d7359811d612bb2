"""The record of an audit. All that is shown of one is read from it."""
