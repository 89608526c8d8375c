"""What ranking is handed: a reranker and an embedder. Each stands for a model that runs in another process."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from citelode.errors import ModelError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from citelode.inference.loader import ModelLoader

_ENGLISH_VOCABULARY_SIZE = 30_522  # BERT's uncased English word list
_BATCH_SIZE = 48  # the usual pool fits in one batch, and a large one can be stopped within half a second


class PassageScore(NamedTuple):
    logit: float
    """Above zero, the passage probably answers the question."""
    shares: tuple[float, ...]
    """How the last layer's attention is divided among the passage's parts."""


@dataclass(frozen=True, slots=True)
class _Scorer:
    """A model as one call uses it. Its methods raise `ModelError` if its process dies, or the call is cancelled."""

    loader: "ModelLoader"
    cancelled: threading.Event | None = None

    @property
    def name(self) -> str:
        """As the settings give it, less any revision."""
        return self.loader.name.partition("@")[0]

    def _apply(self, method: str, arguments: Sequence[tuple[object, ...]]) -> list[Any]:
        results = []
        for start in range(0, len(arguments), _BATCH_SIZE):
            if self.cancelled and self.cancelled.is_set():
                raise ModelError("it was stopped", kind="timeout")
            results += self.loader.apply(method, arguments[start : start + _BATCH_SIZE])
        return results


class Reranker(_Scorer):
    """A cross-encoder, which reads a question and a passage together."""

    task: ClassVar[str] = "reranker"

    @property
    def english_only(self) -> bool:
        return self.loader.vocabulary_size == _ENGLISH_VOCABULARY_SIZE

    def knows(self, word: str) -> bool:
        """Whether a word is one token, as the commonest words are."""
        return any(self._apply("has_token", [(word.lower(),)]))

    def score(self, question: str, passages: Sequence[Sequence[str]]) -> list[PassageScore]:
        """Score passages, each given as its context followed by its parts."""
        return self._apply("score", [(question, passage) for passage in passages])


class Embedder(_Scorer):
    """A bi-encoder, which reads each text alone. Questions and passages need no prefix."""

    task: ClassVar[str] = "embedder"

    def embed(self, texts: Sequence[str]) -> "list[NDArray[np.float32]]":
        """A unit vector for each text, so that a dot product is a cosine. A vector depends on its own text alone."""
        return self._apply("embed", [(text,) for text in texts])
