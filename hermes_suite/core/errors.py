"""Failures that are a user's to fix. Each message names the cause and the next step."""


class SuiteError(Exception):
    """The request was understood, but could not be carried out."""


class UsageError(SuiteError):
    """The request itself was malformed."""
