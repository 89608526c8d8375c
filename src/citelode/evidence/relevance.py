"""Judge rankings in absolute terms: which pieces bear on the question at all, and whether the best one answers it."""

from collections import defaultdict
from collections.abc import Sequence

from citelode.evidence.document import Document
from citelode.evidence.pack import Candidates
from citelode.evidence.pieces import Piece
from citelode.evidence.ranking import Ranking, Weights


def candidates_of(rankings: Sequence[Ranking], weights: Weights) -> Candidates:
    """The relevant pieces, each with its mean chance over the wordings."""
    chances: dict[tuple[Document, Piece], float] = defaultdict(float)
    for ranking in rankings:
        for (page, piece), chance in zip(ranking.pieces, ranking.chances(weights), strict=True):
            chances[page.document, piece] += chance / len(rankings)
    return chances


def is_strong(ranking: Ranking) -> bool:
    return ranking.reranked and bool(ranking.features["logit"].max() > 8)
