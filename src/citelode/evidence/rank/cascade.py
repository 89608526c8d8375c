"""Rank for one query, in a cascade: keywords choose a pool, the reranker reads it, and the embedder reads its best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from citelode.evidence.bm25 import Array
from citelode.evidence.chunks.document import Chunk, ChunkedPage
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank import model_text
from citelode.evidence.rank.features import Features, chunk_features, joined, piece_features, weighted_sum
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import Mode, Weights

_MIN_COPY_CHARS = 200  # a shorter text is a copy only under the same title and headings
_SUPPORT_REACH_CHARS = 1500
_SUPPORT_SHARPNESS = 0.4  # about the weight that the fusion gives these scores
_MIN_SUPPORT = 0.03
_KEYWORD_WEIGHT = 0.8  # against the reranker's logit, in choosing what the embedder reads


class PoolSizes(NamedTuple):
    reranked: int
    embedded: int
    """Of the reranked chunks. The embedder takes over twice as long for each."""
    embedded_alone: int
    """Where there is no reranker for the query."""


POOL_SIZES = PoolSizes(reranked=36, embedded=12, embedded_alone=20)


class _Pooled(NamedTuple):
    page: PageTerms
    chunk: Chunk
    row: int
    """Its row among the chunks of all pages."""


@dataclass(frozen=True, slots=True)
class RankedPieces:
    """The pieces of a query's pool, and their features."""

    query: RankingQuery
    mode: Mode
    pieces: list[tuple[ChunkedPage, Piece]]
    features: Features

    def probabilities(self, weights: Weights) -> Array:
        """For each piece, the probability that the answer is there, given that it is at one of them."""
        scores = weighted_sum(self.features, weights.fusion[self.mode])
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())


def rank(
    pages: Sequence[PageTerms],
    query: RankingQuery,
    sizes: PoolSizes,
    scorers: Scorers,
    cache: ScoreCache,
    weights: Weights,
) -> RankedPieces | None:
    """None if no chunk is worth a look."""
    reranker = scorers.reranker_for(query)
    embedder = scorers.embedder_for(query)
    all_chunks, term_weights = chunk_features(pages, query)
    all_chunks["keywords"] = weighted_sum(all_chunks, weights.pool)
    size = sizes.embedded_alone if embedder and not reranker else sizes.reranked
    # A model may find an answer that shares no word with the question, which keywords cannot.
    pool = _pool(pages, all_chunks, size, needs_terms=not (reranker or embedder))
    if not pool:
        return None

    rows = [pooled.row for pooled in pool]
    by_chunk = {name: column[rows] for name, column in all_chunks.items()}
    pieces_of = [(page, page.document.pieces(chunk)) for page, chunk, _ in pool]
    by_piece = joined([piece_features(page, pieces, query, term_weights) for page, pieces in pieces_of])
    mode: Mode = "keywords"
    if reranker:
        mode = "reranker"
        passages = [model_text.passage_for_reranker(page, chunk) for page, chunk, _ in pool]
        scores = cache.rerank(reranker, model_text.question_for_reranker(query.text), passages)
        by_chunk["logit"] = np.array([score.logit for score in scores])
        by_chunk["logit_rank"] = np.log1p(np.argsort(np.argsort(-by_chunk["logit"], kind="stable")))
        by_chunk["support"] = _support(pool, by_chunk["logit"] + _KEYWORD_WEIGHT * by_chunk["keywords"])
        by_piece["attention"] = np.log(np.concatenate([score.shares for score in scores]))
    if embedder:
        mode = "both" if reranker else "embedder"
        chosen = np.arange(len(pool))
        if reranker:
            so_far = by_chunk["logit"] + _KEYWORD_WEIGHT * (by_chunk["keywords"] + by_chunk["prior"])
            chosen = np.argsort(-so_far, kind="stable")[: sizes.embedded]
        texts = [model_text.passage_for_embedder(pool[index].page, pool[index].chunk) for index in chosen]
        cosines = cache.cosines(embedder, query.text[: model_text.MAX_QUESTION_CHARS], texts)
        by_chunk["cosine"] = np.full(len(pool), cosines.min())  # the chunks not read count as the worst that were
        by_chunk["cosine"][chosen] = cosines

    pieces = [(page.document, piece) for page, pieces in pieces_of for piece in pieces]
    piece_counts = [len(pieces) for _, pieces in pieces_of]
    features = {name: np.repeat(column, piece_counts) for name, column in by_chunk.items()}
    by_piece["prior"] += features["prior"]
    return RankedPieces(query, mode, pieces, features | by_piece)


def _pool(pages: Sequence[PageTerms], features: Features, size: int, *, needs_terms: bool) -> list[_Pooled]:
    """The best chunks by keywords, less spam. Of the copies of a text, only the best is taken."""
    places = [(page, row_in_page) for page in pages for row_in_page in range(len(page.body))]
    order = np.argsort(-features["keywords"] - features["prior"], kind="stable")
    if needs_terms:
        order = order[features["bm25_far"][order] > 0]

    pool: dict[object, _Pooled] = {}
    for row in order.tolist():
        page, row_in_page = places[row]
        chunk = page.document.chunks[row_in_page]
        key = _identity(page.document, chunk)
        if key not in pool and not page.is_keyword_spam(row_in_page) and page.document.pieces(chunk):
            pool[key] = _Pooled(page, chunk, row)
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
