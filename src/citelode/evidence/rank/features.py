"""What ranking weighs, as named columns with a row for each chunk or piece."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from citelode.evidence.bm25 import Array, bm25, idf, matched_weight, shares_of_best
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.lexical import PageTerms

Features = dict[str, Array]

_NEAR_CHUNKS = 1
_FAR_CHUNKS = 3
_TITLE_TERM_WEIGHT = 0.3  # within a page, a term of its title tells little about which chunk answers
_SMOOTHING_CHUNKS = 30  # empty rows, which keep the terms of a short page from seeming common
_OPENING_CHARS = 500
_RECENT_DAYS = 30
_UNDATED_RECENCY = 0.5  # where the newest page has 1
_CONSTANT = re.compile(r"\b[A-Z]{6,}+\b")  # shorter words in capitals are mostly acronyms
_DIGIT = re.compile(r"\d")

# Log-odds that are set by judgement. The news questions were kept only if a recent page answered them, which would
# inflate a fitted recency. Few of the others have real search ranks or look up a name, and none has translations or
# a thread.
_RECENCY_PRIOR = 0.5
_NEWS_RECENCY_PRIOR = 2.5
_SEARCH_RANK_PRIOR = -0.25
_OTHER_LANGUAGE_PRIOR = -2.0
_STANDING_PRIOR = 1.6
_STEPS_PRIOR = 1.0
_MENU_PRIOR = -2.0
_DEFINITION_PRIOR = 2.0  # for the entry of an identifier that the question names
_DEFAULT_PRIOR = 2.0  # for a piece that states a default, if the question asks for one
_RELEASE_NOTES_PRIOR = -2.5  # they name every feature, but tell how it once changed and not how it works


def weighted_sum(features: Features, weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(weight * features[name] for name, weight in weights.items()))


def joined(tables: Sequence[Features]) -> Features:
    """The rows of several tables, one after the other."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def chunk_features(pages: Sequence[PageTerms], query: RankingQuery) -> tuple[Features, Array]:
    """The features of every chunk of every page, and the IDF of each term. Other queries' terms get 0."""
    asked = np.isin(pages[0].terms, query.terms)
    counts = np.concatenate([page.in_context + page.in_name for page in pages])
    weights = idf(counts) * asked
    newest = max((page.document.page.date or datetime.date.min).toordinal() for page in pages)
    features = joined([_features_in_page(page, query, weights, newest) for page in pages])

    for name in ("bm25_in_page", "bm25_near", "bm25_far"):
        features[name] = shares_of_best(features[name])
    best_score = bm25(counts, features["chars"], weights).max() or 1
    for name in ("headings", "phrases", "title"):
        features[name] /= best_score
    smoothed_weights = idf(np.pad(counts, ((0, _SMOOTHING_CHUNKS), (0, 0)))) * asked
    features["coverage"] = matched_weight(counts, smoothed_weights) / (smoothed_weights.sum() or 1)
    return features, weights


def _features_in_page(page: PageTerms, query: RankingQuery, weights: Array, newest: int) -> Features:
    traits = page.traits
    # By the page's own statistics, a term that is all over it does not tell its chunks apart.
    own_weights = idf(page.in_context) * (weights > 0) * np.where(page.in_name == 1, _TITLE_TERM_WEIGHT, 1)
    menu = traits["no_sentence"] * (1 - traits["content"])
    return traits | {
        "bm25_in_page": bm25(page.in_context, traits["chars"], own_weights),
        "bm25_near": _bm25_of_window(page, weights, _NEAR_CHUNKS),
        "bm25_far": _bm25_of_window(page, weights, _FAR_CHUNKS),
        "headings": matched_weight(page.headings, weights),
        "phrases": matched_weight(page.phrases, weights),
        "title": np.full_like(menu, matched_weight(page.in_name, weights)),
        "length": np.log(traits["chars"] + 20),
        "opens_page": np.exp(-traits["start"] / _OPENING_CHARS),
        "wanted_code": traits["has_code"] * _wants_code(query),
        "menu": menu,
        "prior": _page_prior(page, query, newest) + _chunk_priors(page, query) + _MENU_PRIOR * menu,
    }


def piece_features(page: PageTerms, pieces: Sequence[Piece], query: RankingQuery, weights: Array) -> Features:
    """What tells the pieces of one chunk apart."""
    texts = [page.document.text[piece.start : piece.end] for piece in pieces]
    counts = page.within([piece.span for piece in pieces])
    lengths = np.array([len(text) + 10 for text in texts])
    wanted_default = [query.wants_default and _states_default(page.document, piece) for piece in pieces]
    return {
        "piece_terms": matched_weight(counts, weights) / (matched_weight(counts.max(axis=0), weights) or 1),
        "piece_length": np.log(lengths / lengths.sum()),
        "piece_wanted_code": np.array([_wants_code(query) and piece.leaf.kind == "code" for piece in pieces]),
        "wanted_figure": np.array([query.wants_figure and bool(_DIGIT.search(text)) for text in texts]),
        "prior": _DEFAULT_PRIOR * np.array(wanted_default),
    }


def _states_default(document: ChunkedPage, piece: Piece) -> bool:
    """In so many words, in a table's column, or as a parameter's value in a signature."""
    text = document.text[piece.start : piece.end]
    if piece.leaf.kind != "prose" and "=" in text:
        return True
    return "default" in f"{document.header(piece.leaf)} {text}".lower()


def _wants_code(query: RankingQuery) -> bool:
    """A few bare keywords mostly ask how to do something."""
    return query.intent in ("method", "other")


def _chunk_priors(page: PageTerms, query: RankingQuery) -> Array:
    names = [name.lower() for name in (*query.identifiers, *_CONSTANT.findall(query.text))]
    defines_name = matched_weight(page.defined, np.isin(page.terms, names).astype(float))
    return np.asarray(
        _DEFINITION_PRIOR * np.minimum(defines_name, 1)
        + _STANDING_PRIOR * page.traits["standing"]
        + _STEPS_PRIOR * page.traits["has_steps"] * query.wants_steps
        + _RELEASE_NOTES_PRIOR * page.traits["in_release_notes"] * (not query.wants_changes)
    )


def _page_prior(page: PageTerms, query: RankingQuery, newest: int) -> float:
    date = page.document.page.date
    recency = math.exp((date.toordinal() - newest) / _RECENT_DAYS) if date else _UNDATED_RECENCY
    return (
        (_NEWS_RECENCY_PRIOR if query.wants_news else _RECENCY_PRIOR) * recency
        + _SEARCH_RANK_PRIOR * math.log1p(page.search_rank)
        + _OTHER_LANGUAGE_PRIOR * (page.document.language != query.language)
    )


def _bm25_of_window(page: PageTerms, weights: Array, reach: int) -> Array:
    """BM25 of each chunk together with `reach` chunks on either side."""
    running_totals = np.cumsum(np.pad(page.in_context, ((reach + 1, reach), (0, 0))), axis=0)
    counts = running_totals[2 * reach + 1 :] - running_totals[: len(page.body)]
    return bm25(counts + page.in_name, np.ones(len(counts)), weights)
