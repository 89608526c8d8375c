"""The models that ranking is handed, and the memory that keeps them from reading anything twice."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from citelode.evidence.bm25 import Array
from citelode.evidence.question import RankingQuery
from citelode.inference.scorers import Embedder, PassageScore, Reranker


@dataclass(frozen=True, slots=True)
class Scorers:
    """Any of them may be absent. With none, ranking goes by keywords."""

    reranker: Reranker | None = None
    english_embedder: Embedder | None = None
    multilingual_embedder: Embedder | None = None

    def reranker_for(self, query: RankingQuery) -> Reranker | None:
        """An English reranker does no better than keywords in German or Spanish, and far worse in other scripts."""
        if self.reranker and self.reranker.english_only and query.language != "en":
            return None
        return self.reranker

    def embedder_for(self, query: RankingQuery) -> Embedder | None:
        return self.english_embedder if query.language == "en" else self.multilingual_embedder


class ScoreCache:
    """The scores of one question's passages. It is for one thread at a time."""

    def __init__(self) -> None:
        self._results: dict[tuple[Hashable, Hashable], Any] = {}

    def rerank(self, reranker: Reranker, question: str, passages: Sequence[tuple[str, ...]]) -> list[PassageScore]:
        return self._remembered(question, passages, lambda new: reranker.score(question, new))

    def cosines(self, embedder: Embedder, question: str, passages: Sequence[str]) -> Array:
        vectors = np.array(self._remembered(embedder.session, [question, *passages], embedder.embed), float)
        return np.asarray((vectors[1:] * vectors[0]).sum(axis=1))

    def _remembered(self, owner: Hashable, inputs: Sequence[Hashable], compute: Callable[..., Any]) -> list[Any]:
        new = [each for each in dict.fromkeys(inputs) if (owner, each) not in self._results]
        for each, result in zip(new, compute(new), strict=True):
            self._results[owner, each] = result
        return [self._results[owner, each] for each in inputs]
