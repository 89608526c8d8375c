"""The models that the settings name, and the threads that they run on."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from citelode.inference.files import is_local
from citelode.inference.loader import SWITCHED_OFF, ModelLoader, loader_for
from citelode.inference.scorers import Embedder, Reranker, Runner
from citelode.settings import Settings

_MAX_THREADS = 4  # a question has a few dozen runs of some milliseconds, so more would save little


class Models:
    """Nothing is downloaded or loaded until its loader is started, and no thread starts before the first run."""

    def __init__(self, settings: Settings) -> None:
        self.reranker_loader = loader_for("reranker", settings.reranker, settings)
        self.embedder_loader = loader_for("embedder", _embedder_name(settings), settings)
        self._threads = ThreadPoolExecutor(min(_usable_cores(), _MAX_THREADS), "citelode-inference")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def loaders(self, *, english: bool = True) -> list[ModelLoader]:
        """The loaders of the models that a question needs, less those that are switched off."""
        needed = [self.reranker_loader] if english else [self.reranker_loader, self.embedder_loader]
        return [loader for loader in needed if not loader.switched_off]

    def reranker(self, cancelled: threading.Event | None = None) -> Reranker | None:
        """The reranker, if it is loaded."""
        session = self.reranker_loader.session
        if session is None:
            return None
        return Reranker(session, Runner(self._threads, cancelled), self.reranker_loader.name.partition("@")[0])

    def embedder(self, cancelled: threading.Event | None = None) -> Embedder | None:
        """The embedder, which is for questions that are not in English, if it is loaded."""
        session = self.embedder_loader.session
        if session is None:
            return None
        return Embedder(session, Runner(self._threads, cancelled), self.embedder_loader.name.partition("@")[0])

    def close(self) -> None:
        """End the threads. The loaded models stay, for the process's other clients."""
        self._threads.shutdown(wait=False, cancel_futures=True)


def _embedder_name(settings: Settings) -> str:
    # Whoever switches the reranker off, or supplies it as a folder, expects no download that they did not ask for.
    is_default = "multilingual_embedder" not in settings.model_fields_set
    if is_default and (settings.reranker.lower() == SWITCHED_OFF or is_local(settings.reranker)):
        return SWITCHED_OFF
    return settings.multilingual_embedder


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a container may be held to fewer cores than its machine has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
