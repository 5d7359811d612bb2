"""The embedding model as a feature uses it: only once the owner has let it be installed."""

from typing import NamedTuple

from ..core.command import Call
from ..core.dependencies import install, install_line, missing
from ..core.errors import SuiteError
from ..core.feature import Setup
from ..core.profile import Profile
from ..core.settings import Setting
from . import embeddings


class LocalModel(NamedTuple):
    """`setup` and `check` fit the `Feature` fields. All features share the one download."""

    feature: str
    reason: str
    """A sentence that opens the offer: what the feature gains by the model."""
    folder: Setting[str]
    """Names a copy of the model, in place of the download."""

    @property
    def command(self) -> str:
        return f"hermes suite on {self.feature}"

    def of(self, profile: Profile) -> embeddings.Embedder | None:
        """A damaged one counts as absent, so that words still match. `check` tells them apart."""
        try:
            return embeddings.embedder(profile.get(self.folder))
        except SuiteError:
            return None

    def is_present(self, profile: Profile) -> bool:
        """Without loading it."""
        return embeddings.is_present(profile.get(self.folder))

    def setup(self, call: Call) -> Setup | None:
        libraries = missing(embeddings.LIBRARIES)
        download = not call.profile.get(self.folder) and not embeddings.is_whole()
        steps = [f"install its libraries:\n  {install_line(libraries)}"] * bool(libraries)
        steps += [
            f"download {embeddings.REPOSITORY} ({embeddings.MEGABYTES} MB) from Hugging Face"
        ] * download

        def carry_out() -> None:
            if libraries:
                call.progress("Installing", None)
                install(call.profile, libraries)
            if download and not embeddings.is_whole():
                call.progress("Downloading", None)
                self._download()

        offer = "\n- ".join([f"{self.reason} Setting it up will:", *steps])
        return Setup(offer, carry_out) if steps else None

    def check(self, call: Call) -> str:
        if embeddings.is_whole(folder := call.profile.get(self.folder)):
            return f"{embeddings.REPOSITORY} is in place"
        if folder and not missing(embeddings.LIBRARIES):
            raise SuiteError(
                f"{folder} does not hold {embeddings.REPOSITORY} as the manual describes. "
                f"Correct or remove the setting {self.folder.key}."
            )
        raise SuiteError(f"It is missing or damaged. To fetch it: {self.command}")

    def _download(self) -> None:
        try:
            embeddings.download()
        except SuiteError as error:
            raise SuiteError(
                f"{error} Until then, {self.feature} only matches words. With no network, name a "
                f"copy of the model in the setting {self.folder.key}."
            ) from error
