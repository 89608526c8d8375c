"""The models that the settings name."""

import threading

from citelode.inference.files import is_local
from citelode.inference.loader import SWITCHED_OFF, ModelLoader, loader_for
from citelode.inference.scorers import Embedder, Reranker
from citelode.settings import Settings


class Models:
    """A reranker and an embedder. Neither is downloaded or loaded until its loader is started."""

    def __init__(self, settings: Settings) -> None:
        self.reranker_loader = loader_for("reranker", settings.reranker, settings)
        self.embedder_loader = loader_for("embedder", _embedder_name(settings), settings)

    def loaders(self, *, english: bool = True) -> list[ModelLoader]:
        """The loaders of the models that a question needs, less those that are switched off."""
        needed = [self.reranker_loader] if english else [self.reranker_loader, self.embedder_loader]
        return [loader for loader in needed if not loader.switched_off]

    def reranker(self, cancelled: threading.Event | None = None) -> Reranker | None:
        """The reranker, if it is loaded."""
        return Reranker(self.reranker_loader, cancelled) if self.reranker_loader.ready else None

    def embedder(self, cancelled: threading.Event | None = None) -> Embedder | None:
        """The embedder, which is for questions that are not in English, if it is loaded."""
        return Embedder(self.embedder_loader, cancelled) if self.embedder_loader.ready else None


def _embedder_name(settings: Settings) -> str:
    # Whoever switches the reranker off, or supplies it as a folder, expects no download that they did not ask for.
    is_default = "multilingual_embedder" not in settings.model_fields_set
    if is_default and (settings.reranker.lower() == SWITCHED_OFF or is_local(settings.reranker)):
        return SWITCHED_OFF
    return settings.multilingual_embedder
