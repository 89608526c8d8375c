"""What ranking is handed: a reranker and an embedder, each a loaded model and the threads that it runs on."""

import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from citelode.inference.session import Session

Item = TypeVar("Item")
Result = TypeVar("Result")

_ENGLISH_VOCABULARY_SIZE = 30_522  # BERT's uncased English word list
_MIN_ATTENTION = 1e-5  # for a part that the token limit cut off, so that every share has a logarithm


@dataclass(frozen=True, slots=True)
class Runner:
    """Where a model's runs happen. Without `threads`, that is the calling thread."""

    threads: Executor | None = None
    cancelled: threading.Event | None = None
    """Once it is set, no further run starts and the caller gets `CancelledError`. A run takes some milliseconds."""

    def map(self, run: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        def run_unless_cancelled(item: Item) -> Result:
            if self.cancelled is not None and self.cancelled.is_set():
                raise CancelledError
            return run(item)

        if self.threads is None or len(items) == 1:
            return [run_unless_cancelled(item) for item in items]
        return list(self.threads.map(run_unless_cancelled, items))


class PassageScore(NamedTuple):
    logit: float
    """Above zero, the passage probably answers the question."""
    shares: tuple[float, ...]
    """How the last layer's attention is divided among the passage's parts."""


@dataclass(frozen=True, slots=True)
class Reranker:
    """A cross-encoder, which reads a question and a passage together."""

    task: ClassVar[str] = "reranker"
    session: "Session"
    runner: Runner = Runner()
    name: str = ""
    """As the settings give it, less any revision."""

    @property
    def english_only(self) -> bool:
        return self.session.vocabulary_size == _ENGLISH_VOCABULARY_SIZE

    def knows(self, word: str) -> bool:
        """Whether a word is one token, as the commonest words are."""
        return self.session.token_id(word.lower()) is not None

    def score(self, question: str, passages: Sequence[Sequence[str]]) -> list[PassageScore]:
        """Score passages, each given as its context followed by its parts."""
        return self.runner.map(lambda passage: self._score_one(question, passage), passages)

    def _score_one(self, question: str, passage: Sequence[str]) -> PassageScore:
        session = self.session
        pair = session.encode(question, " ".join(passage))
        if session.output_names == ["logits", "attention"]:
            logits, attention = session.run(pair, session.output_names)
        else:  # a user's ready ONNX file has only the score
            (logits,) = session.run(pair, session.output_names[:1])
            attention = np.ones(len(pair))

        context, *parts = passage
        first_part = len(session.encode(question, context)) - 1  # less the closing [SEP]
        edges = itertools.accumulate(map(session.count_tokens, parts), initial=first_part)
        masses = [float(attention[start:end].sum()) + _MIN_ATTENTION for start, end in itertools.pairwise(edges)]
        total = sum(masses)
        return PassageScore(float(logits.flat[-1]), tuple(mass / total for mass in masses))


@dataclass(frozen=True, slots=True)
class Embedder:
    """A bi-encoder, which reads each text alone. Questions and passages need no prefix."""

    task: ClassVar[str] = "embedder"
    session: "Session"
    runner: Runner = Runner()
    name: str = ""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text, so that a dot product is a cosine. A vector depends on its own text alone."""
        if not texts:
            return self.embed([""])[:0]
        return np.stack(self.runner.map(self._embed_one, texts))

    def _embed_one(self, text: str) -> NDArray[np.float32]:
        (states,) = self.session.run(self.session.encode(text), self.session.output_names[:1])
        # A user's ready ONNX file may give every token's vector. The first is the text's.
        vector = states.reshape(-1, states.shape[-1])[0]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)
