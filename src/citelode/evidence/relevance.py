"""Judge rankings in absolute terms: which pieces bear on the question at all, and whether the best one answers it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.document import Document
from citelode.evidence.pack import Candidates
from citelode.evidence.pieces import Piece
from citelode.evidence.ranking import Ranking, Weights

_LEAST_LOGIT, _LOGIT_REACH = -4.0, 6.0
_ENOUGH_COVERAGE, _LEAST_COVERAGE = 0.4, 0.15
_COVERAGE_IN_LOGITS = 6.0
_STRONG, _FAIR = 10.5, 6.5
_STRONG_COVERAGE, _FAIR_COVERAGE = 0.95, 0.7


def candidates_of(rankings: Sequence[Ranking], weights: Weights) -> Candidates:
    """The relevant pieces, each with its mean chance over the wordings."""
    chances: dict[tuple[Document, Piece], float] = defaultdict(float)
    for ranking in rankings:
        for (page, piece), chance in zip(ranking.pieces, ranking.chances(weights) * _relevant(ranking), strict=True):
            if chance:
                chances[page.document, piece] += chance / len(rankings)
    return chances


def is_strong(ranking: Ranking, *, strict: bool) -> bool:
    """Whether some chunk both reads like an answer and holds most of the question.

    The reranker alone is fooled by a page on the same subject, which seldom holds the question's rarest words.
    """
    coverage = ranking.features["coverage"]
    if not ranking.reranked:
        return bool(coverage.max() >= (_STRONG_COVERAGE if strict else _FAIR_COVERAGE))
    return bool((ranking.features["logit"] + _COVERAGE_IN_LOGITS * coverage).max() >= (_STRONG if strict else _FAIR))


def _relevant(ranking: Ranking) -> NDArray[np.bool_]:
    """Which pieces are in a chunk that bears on the question, or that is not far behind one that does."""
    coverage = ranking.features["coverage"]
    if not ranking.reranked:
        return np.full(len(coverage), coverage.max() >= _LEAST_COVERAGE)
    logits = ranking.features["logit"]
    sure = (logits >= _LEAST_LOGIT) | (coverage >= _ENOUGH_COVERAGE)
    return np.asarray(sure | (sure.any() & (logits >= max(logits.max(), _LEAST_LOGIT) - _LOGIT_REACH)))
