"""The embedding model, if the owner has let it be installed."""

from ....core.command import Call
from ....core.errors import SuiteError
from ....core.feature import Setup
from ....core.profile import Profile
from ....core.requirements import install, install_line, missing
from ....similarity import embeddings
from ..questions import Verdict
from ..settings import MODEL_FOLDER

WITHOUT = (
    "Only words were matched, which misses paraphrases. For the model: hermes suite on decisions"
)
NEEDED = Verdict(why="the local model is not installed", source="words")


def model_of(profile: Profile) -> embeddings.Embedder | None:
    """A damaged one counts as absent, so that the rules still run. `doctor` tells them apart."""
    try:
        return embeddings.embedder(profile.get(MODEL_FOLDER))
    except SuiteError:
        return None


def source_of(model: embeddings.Embedder | None) -> str:
    return "local" if model else "words"


def setup(call: Call) -> Setup | None:
    folder, libraries = call.profile.get(MODEL_FOLDER), missing(embeddings.LIBRARIES)
    download = not folder and not embeddings.is_whole()
    steps = [f"install its libraries:\n  {install_line(libraries)}"] * bool(libraries)
    steps += [
        f"download {embeddings.REPOSITORY} ({embeddings.MEGABYTES} MB) from Hugging Face"
    ] * download

    def carry_out() -> None:
        if libraries:
            call.progress("Installing", None)
            install(libraries)
        if download and not embeddings.is_whole():
            call.progress("Downloading", None)
            try:
                embeddings.download()
            except SuiteError as error:
                raise SuiteError(
                    f"{error} Until then, decisions only matches words. With no network, name a "
                    f"copy of the model in the setting {MODEL_FOLDER.key}."
                ) from error

    lead = "Decisions judges meaning with a small local model, and without it only matches words."
    offer = "\n- ".join([f"{lead} Setting it up will:", *steps])
    return Setup(offer, carry_out) if steps else None


def check(call: Call) -> str:
    if embeddings.is_whole(folder := call.profile.get(MODEL_FOLDER)):
        return f"{embeddings.REPOSITORY} is in place"
    if folder and not missing(embeddings.LIBRARIES):
        raise SuiteError(
            f"{folder} does not hold {embeddings.REPOSITORY} as the manual describes. "
            f"Correct or remove the setting {MODEL_FOLDER.key}."
        )
    raise SuiteError("It is missing or damaged. To fetch it: hermes suite on decisions")
