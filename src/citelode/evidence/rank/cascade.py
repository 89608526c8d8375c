"""Rank for one query, in a cascade: keywords choose a pool, a model reads it, and a softmax weighs its pieces.

With a guess, each stage has two hypotheses: that the guess is beside the point, and that it is about the question. They
have weights of their own, and are mixed by the trust in the guess. So a wrong guess changes next to nothing.
"""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.bm25 import Array, shares_of_best
from citelode.evidence.chunks.document import Chunk, ChunkedPage, PagePiece
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank import model_text
from citelode.evidence.rank.features import Features, QueryFeatures, logistic, softmax, weighted_sum
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import FeatureWeights, ModelWeights, Weights
from citelode.inference.scorers import Embedder, Reranker

POOL_SIZE = 36
_MAX_EMBEDDED = 20  # the embedder takes three times as long as the reranker for each chunk
_POOL_SAVED_BY_TRUST = 1 / 3  # a good guess has the answer among the best 24 chunks 99 times in 100
# Trust takes good and wrong guesses to be equally common, as the verdict should. Ranking can afford to hope.
_GOOD_GUESSES_PER_WRONG = 4
_MAX_GUESS_SHARE = 0.85  # a guess on the right subject can still be stale, and the question's own best is then quoted

_MIN_COPY_CHARS = 200  # a shorter text is a copy only under the same title and headings
_SUPPORT_REACH_CHARS = 1500  # chunks that start this near are each other's neighbours
_SUPPORT_SHARPNESS = 0.4  # about the weight that the fusion gives these scores
_MIN_SUPPORT = 0.03  # that of a chunk with no neighbour in the pool, which must have a logarithm
_KEYWORD_WEIGHT = 0.8  # against the reranker's logit
_UNIQUE_NAME_PROBABILITY = 0.15  # enough to be quoted within any usual budget


class _Pooled(NamedTuple):
    """A chunk of the pool."""

    page: PageTerms
    chunk: Chunk
    pieces: Sequence[Piece]
    row: int
    """Its row among the chunks of all pages."""


@dataclass(frozen=True, slots=True)
class RankedPieces:
    """The pieces of a query's pool, and their features."""

    query: RankingQuery
    pieces: list[PagePiece]
    features: Features
    weights: ModelWeights
    trust: float
    """The probability that the guess is about the question; 0 if there is no guess."""

    @property
    def probabilities(self) -> Array:
        """For each piece, the probability that the answer is there, given that it is at one of them."""
        mixed = _mixed(self.features, self.weights.fusion, self.weights.guided_fusion, self.trust)
        # A model cannot tell one row of a long table from the next, and a name that only one chunk holds can.
        holders = self.features["unique_name"] & self.features["piece_unique_name"]
        return np.maximum(mixed, _UNIQUE_NAME_PROBABILITY * holders / max(holders.sum(), 1))


class Candidates:
    """Every chunk of some pages, weighed by keywords for one query and its guess."""

    def __init__(
        self, pages: Sequence[PageTerms], query: RankingQuery, guess: RankingQuery | None, subject: Sequence[str] = ()
    ) -> None:
        self.pages = pages
        self.query = query
        self._own = QueryFeatures(pages, query, subject)
        self.features = self._own.of_chunks()
        self._guessed = QueryFeatures(pages, guess) if guess else None
        if self._guessed:
            self._of_guess = self._guessed.of_chunks()
            self.features |= _prefixed(self._of_guess)

    def agreement(self, weights: Weights) -> dict[str, float]:
        """The signs that the guess is about the question: the words that they share, and the chunks."""
        if not self._guessed:
            return {}
        by_question, by_guess = softmax(self.features, weights.pool), softmax(self._of_guess, weights.pool)
        return {
            "bias": 1.0,
            "shared_terms": self._guessed.coverage_of(self.query.text),
            "shared_chunks": float(np.sqrt(by_question * by_guess).sum()),  # the Bhattacharyya coefficient
            "coverage_at_guess": float((by_guess * shares_of_best(self.features["coverage"])).sum()),
        }

    def ranked(self, size: int, scorers: Scorers, cache: ScoreCache, weights: Weights) -> RankedPieces | None:
        """Have the query's model read the best `size` chunks. None if no chunk is worth a look."""
        model = scorers.model_for(self.query)
        chunks = self.features | {"keywords": weighted_sum(self.features, weights.pool)}
        trust = 0.0
        if self._guessed:
            trust = logistic(self.agreement(weights), weights.trust)
            chunks["guided_keywords"] = weighted_sum(chunks, weights.guided_pool)
        if isinstance(model, Embedder):
            size = min(size, _MAX_EMBEDDED)
        size = round(size * (1 - _POOL_SAVED_BY_TRUST * trust))

        # A unique name outweighs any probability, so its chunk is always read.
        promise = _mixed(chunks, weights.pool, weights.guided_pool, trust) + chunks["unique_name"]
        rows = np.argsort(-promise, kind="stable")
        is_eligible = _is_eligible(chunks, has_model=bool(model))
        pool = _pool(self.pages, rows[is_eligible[rows]].tolist(), size)
        if not pool:
            return None

        by_chunk = {name: column[[pooled.row for pooled in pool]] for name, column in chunks.items()}
        pieces = [(pooled.page.document, piece) for pooled in pool for piece in pooled.pieces]
        features = self._read(pool, pieces, by_chunk, model, cache)
        return RankedPieces(self.query, pieces, features, weights.for_model(model), trust)

    def _read(
        self,
        pool: Sequence[_Pooled],
        pieces: Sequence[PagePiece],
        by_chunk: Features,
        model: Reranker | Embedder | None,
        cache: ScoreCache,
    ) -> Features:
        """The features of the pool's pieces: their own, their chunks', and what the model makes of them."""
        counts = np.concatenate([pooled.page.within([piece.span for piece in pooled.pieces]) for pooled in pool])
        chunk_of = np.array([number for number, pooled in enumerate(pool) for _ in pooled.pieces])
        by_piece = self._own.of_pieces(pieces, counts, chunk_of)
        if self._guessed:
            by_piece |= _prefixed(self._guessed.of_pieces(pieces, counts, chunk_of))

        if isinstance(model, Reranker):
            passages = [model_text.passage_for_reranker(page, chunk, self.query) for page, chunk, *_ in pool]
            scores = cache.rerank(model, model_text.question_for_reranker(self.query.text), passages)
            by_chunk["score"] = np.array([score.logit for score in scores])
            by_chunk["score_rank"] = np.log1p(np.argsort(np.argsort(-by_chunk["score"], kind="stable")))
            by_chunk["support"] = _support(pool, by_chunk["score"] + _KEYWORD_WEIGHT * by_chunk["keywords"])
            by_piece["attention"] = np.log(np.concatenate([score.shares for score in scores]))
        elif model:
            texts = [model_text.passage_for_embedder(page, chunk) for page, chunk, *_ in pool]
            by_chunk["score"] = cache.cosines(model, self.query.text, texts)

        inherited = {name: column[chunk_of] for name, column in by_chunk.items()}
        return inherited | by_piece | {"prior": inherited["prior"] + by_piece["prior"]}


def _mixed(features: Features, alone: FeatureWeights, guided: FeatureWeights, trust: float) -> Array:
    """Each row's probability, over both hypotheses about the guess."""
    if not trust:
        return softmax(features, alone)
    odds = _GOOD_GUESSES_PER_WRONG * trust
    share = min(odds / (odds + 1 - trust), _MAX_GUESS_SHARE)
    return (1 - share) * softmax(features, alone) + share * softmax(features, guided)


def _is_eligible(chunks: Features, *, has_model: bool) -> NDArray[np.bool_]:
    """A chunk must name the subject, if any does. Only a model can find an answer that has none of the terms."""
    has_terms = chunks["bm25_far"] + chunks.get("guess_bm25_far", 0) > 0
    return np.asarray((has_terms | has_model) & ((chunks["subject"] > 0) | (chunks["subject"].max() == 0)))


def _prefixed(features: Features) -> Features:
    return {f"guess_{name}": column for name, column in features.items()}


def _pool(pages: Sequence[PageTerms], rows: Sequence[int], size: int) -> list[_Pooled]:
    """The chunks of the first rows, less spam. Of the copies of a text, only the first is taken."""
    first_rows = list(itertools.accumulate((len(page.body) for page in pages), initial=0))
    pool: dict[object, _Pooled] = {}
    for row in rows:
        number = bisect.bisect_right(first_rows, row) - 1
        page, row_in_page = pages[number], row - first_rows[number]
        chunk = page.document.chunks[row_in_page]
        key = _identity(page.document, chunk)
        if key not in pool and not page.is_keyword_spam(row_in_page) and (pieces := page.document.pieces(chunk)):
            pool[key] = _Pooled(page, chunk, pieces, row)
        if len(pool) == size:
            break
    return list(pool.values())


def _support(pool: Sequence[_Pooled], scores: Array) -> Array:
    """How well each chunk's neighbours score. The chunk that answers is often beside the ones that name the subject."""
    odds = np.exp(_SUPPORT_SHARPNESS * (scores - scores.max()))
    starts = np.array([pooled.chunk.start for pooled in pool])
    same_page = np.array([[one.page is other.page for other in pool] for one in pool])
    distances = np.abs(starts[:, None] - starts)
    is_neighbour = same_page & (distances > 0) & (distances < _SUPPORT_REACH_CHARS)
    return np.asarray(np.log((is_neighbour * odds).sum(axis=1) / odds.sum() + _MIN_SUPPORT))


def _identity(document: ChunkedPage, chunk: Chunk) -> object:
    text = document.text[chunk.start : chunk.end]
    lead_ins = tuple(document.text[slice(*document.lead_in_span(lead_in))] for lead_in in chunk.leaf.lead_ins[-1:])
    if len(text) > _MIN_COPY_CHARS:
        return lead_ins, text
    return document.title, chunk.leaf.section.path, lead_ins, text
