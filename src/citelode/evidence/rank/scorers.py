"""The models that ranking is handed, and the memory that keeps them from reading anything twice."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from citelode.evidence.bm25 import Array
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.model_text import MAX_QUESTION_CHARS
from citelode.inference.scorers import Embedder, PassageScore, Reranker

WordTest = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class Scorers:
    """The models that are loaded. Either may be absent, and with neither, ranking goes by keywords."""

    reranker: Reranker | None = None
    embedder: Embedder | None = None

    def model_for(self, query: RankingQuery) -> Reranker | Embedder | None:
        """An English reranker does no better than keywords in German or Spanish, and far worse in other scripts."""
        if self.reranker and (query.language == "en" or not self.reranker.english_only):
            return self.reranker
        return None if query.language == "en" else self.embedder

    @property
    def is_english_word(self) -> WordTest | None:
        """An English reranker's vocabulary serves as a list of the twenty thousand or so commonest words."""
        return self.reranker.knows if self.reranker and self.reranker.english_only else None


class ScoreCache:
    """The scores of one call's passages. It is for one thread at a time."""

    def __init__(self) -> None:
        self._results: dict[tuple[str | None, Hashable], Any] = {}

    def rerank(self, reranker: Reranker, question: str, passages: Sequence[tuple[str, ...]]) -> list[PassageScore]:
        return self._remembered(question, passages, lambda new: reranker.score(question, new))

    def cosines(self, embedder: Embedder, question: str, passages: Sequence[str]) -> Array:
        vectors = np.array(self._remembered(None, [question[:MAX_QUESTION_CHARS], *passages], embedder.embed), float)
        return np.asarray((vectors[1:] * vectors[0]).sum(axis=1))

    def _remembered(self, question: str | None, inputs: Sequence[Hashable], compute: Callable[..., Any]) -> list[Any]:
        new = [each for each in dict.fromkeys(inputs) if (question, each) not in self._results]
        if new:
            for each, result in zip(new, compute(new), strict=True):
                self._results[question, each] = result
        return [self._results[question, each] for each in inputs]
