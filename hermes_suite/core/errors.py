"""Failures that are a user's to fix. Each message names the cause and the next step."""


class SuiteError(Exception):
    """The request was understood, but could not be carried out."""


class UsageError(SuiteError):
    """The request itself was malformed."""


class Unconfirmed(SuiteError):
    """The command would change something, and no one has said yes to its preview."""

    def __init__(self, preview: str, digest: str = "") -> None:
        super().__init__("Nothing was changed. To go ahead, run it again with --yes.")
        self.preview, self.digest = preview, digest
