"""The embedding model, and what is said without it."""

from ....similarity.embeddings import Embedder
from ....similarity.local_model import LocalModel
from ..questions import Verdict
from ..settings import MODEL_FOLDER

MODEL = LocalModel(
    "decisions",
    "Decisions judges meaning with a small local model, and without it only matches words.",
    MODEL_FOLDER,
)
model_of, setup, check = MODEL.of, MODEL.setup, MODEL.check

WITHOUT = f"Only words were matched, which misses paraphrases. For the model: {MODEL.command}"
NEEDED = Verdict(why="the local model is not installed", source="words")


def source_of(model: Embedder | None) -> str:
    return "local" if model else "words"
