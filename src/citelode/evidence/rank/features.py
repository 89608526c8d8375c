"""What ranking weighs, as named columns with a row for each chunk or piece."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.bm25 import Array, bm25, idf, matched_weight, shares_of_best, term_shares
from citelode.evidence.chunks.document import ChunkedPage, PagePiece
from citelode.evidence.chunks.leaves import announces
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.lexical import PageTerms

Features = dict[str, NDArray[Any]]
"""A column holds numbers or truth values."""

# The `subject` feature is 1 under an address, a heading or a term that names the subject. Otherwise it is one of these.
ON_SUBJECT = 0.75  # the page's title has the name, or much of its text
_MENTION = 0.3  # only the chunk has it, perhaps in passing

_NEAR_CHUNKS = 1  # on either side. An answer's neighbours often have the words that it lacks
_FAR_CHUNKS = 3
_TITLE_TERM_WEIGHT = 0.3  # within a page, a term of its title tells little about which chunk answers
_SMOOTHING_CHUNKS = 30  # empty rows, which keep the terms of a short page from seeming common
# Lengths count by their logarithm. These are added first, so that a scrap is not far below every other.
_PIECE_PADDING = 10
_CHUNK_PADDING = 20
_OPENING_CHARS = 500  # `opens_page` falls by a factor of e over this much text
_RECENT_DAYS = 30  # and recency over this many days before the newest page
_UNDATED_RECENCY = 0.5  # where the newest page has 1
_CONSTANT = re.compile(r"\b[A-Z]{6,}+\b")  # shorter words in capitals are mostly acronyms
_DIGIT = re.compile(r"\d")

# Log-odds that are set by judgement. The news questions were kept only if a recent page answered them, which would
# inflate a fitted recency. Few of the others have real search ranks or look up a name, and none has translations or
# a thread. In short, they favour recent pages, high search ranks, the question's language, accepted answers, and the
# entry of a name that the question gives.
_RECENCY_PRIOR = 0.5
_NEWS_RECENCY_PRIOR = 2.5
_SEARCH_RANK_PRIOR = -0.25
_OTHER_LANGUAGE_PRIOR = -2.0
_SOURCE_PRIOR = -3.0  # a library's code has every word of its documentation, and explains less
_STANDING_PRIOR = 1.6
_STEPS_PRIOR = 1.0
_MENU_PRIOR = -2.0
_SUBJECT_PRIOR = 4.0
_DEFINITION_PRIOR = 2.0  # for the entry of an identifier that the question names
_DEFAULT_PRIOR = 2.0  # for a piece that states a default, if the question asks for one
_RELEASE_NOTES_PRIOR = -3.5  # they name every feature, but tell how it once changed and not how it works


def weighted_sum(features: Features, weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(weight * features[name] for name, weight in weights.items()))


def softmax(features: Features, weights: Mapping[str, float]) -> Array:
    """For each row, the probability that it is the one."""
    scores = weighted_sum(features, weights) + features["prior"]
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def logistic(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * signals[name] for name, weight in weights.items())))


def joined(tables: Sequence[Features]) -> Features:
    """The rows of several tables, one after the other."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


class QueryFeatures:
    """One query's terms, weighed over a set of pages. It makes the features of their chunks and of their pieces."""

    def __init__(self, pages: Sequence[PageTerms], query: RankingQuery, subject: Sequence[str] = ()) -> None:
        self.query = query
        self._pages = pages
        self._columns = pages[0].columns(query.terms)
        self._subject_columns = pages[0].columns(subject)
        self._counts = np.concatenate([(page.in_context + page.in_name)[:, self._columns] for page in pages])
        self._weights = idf(self._counts)
        self._shares = term_shares(self._counts, empty_rows=_SMOOTHING_CHUNKS)
        holders = sum(np.count_nonzero(page.whole_words, axis=0) for page in pages)
        self._is_unique_name = pages[0].mask(query.names) & (holders == 1)

    def coverage_of(self, text: str) -> float:
        """The share of the query's terms, by weight, that some text holds."""
        return float(matched_weight(self._pages[0].in_texts([text])[0, self._columns], self._shares))

    def of_chunks(self) -> Features:
        """The features of every chunk of every page."""
        newest = max((page.document.page.date or datetime.date.min).toordinal() for page in self._pages)
        features = joined([self._of_chunks_in(page, newest) for page in self._pages])
        for name in ("bm25_body", "bm25_in_page", "bm25_near", "bm25_far"):
            features[name] = shares_of_best(features[name])
        best_score = bm25(self._counts, features["chars"], self._weights).max() or 1
        for name in ("headings", "title", "defined"):
            features[name] /= best_score
        features["coverage"] = matched_weight(self._counts, self._shares)
        return features

    def of_pieces(self, pieces: Sequence[PagePiece], counts: Array, chunk_of: NDArray[np.int_]) -> Features:
        """What tells the pieces of a chunk apart. `counts` has their terms, and `chunk_of` numbers their chunks."""
        query = self.query
        is_first = np.diff(chunk_of, prepend=-1) > 0
        own_counts = counts[:, self._columns]
        coverage = matched_weight(own_counts, self._shares)
        chunk_coverage = matched_weight(np.maximum.reduceat(own_counts, np.flatnonzero(is_first)), self._shares)
        lengths = np.array([piece.end - piece.start + _PIECE_PADDING for _, piece in pieces])

        return {
            "piece_coverage": coverage,
            "piece_terms": coverage / np.where(chunk_coverage, chunk_coverage, 1)[chunk_of],
            "piece_length": np.log(lengths / np.bincount(chunk_of, lengths)[chunk_of]),
            "piece_first": is_first,
            "piece_announces": np.array([announces(document.text, piece.end) for document, piece in pieces]),
            "piece_wanted_code": np.array([_wants_code(query) and piece.leaf.kind == "code" for _, piece in pieces]),
            "wanted_figure": np.array([query.wants_figure and _has_figure(*piece) for piece in pieces]),
            "piece_unique_name": (counts[:, self._is_unique_name] >= 1).any(axis=1),
            "prior": _DEFAULT_PRIOR * np.array([query.wants_default and _states_default(*piece) for piece in pieces]),
        }

    def _of_chunks_in(self, page: PageTerms, newest: int) -> Features:
        columns, weights, traits = self._columns, self._weights, page.traits
        counts, in_name = page.in_context[:, columns], page.in_name[columns]
        # By the page's own statistics, a term that is all over it does not tell its chunks apart.
        own_weights = idf(counts) * np.where(in_name.round(), _TITLE_TERM_WEIGHT, 1)
        menu = traits["no_sentence"] * (1 - traits["content"])
        subject = _aboutness(page, self._subject_columns)
        priors = _page_prior(page, self.query, newest) + _chunk_priors(page, self.query)
        of_page = {
            "title": matched_weight(in_name, weights),
            "page_about": matched_weight(page.pervasive[columns] + in_name, self._shares),
            "page_lacks_name": not all(map(page.holds, self.query.names)),
        }
        return {
            **traits,
            **{name: np.full_like(menu, value) for name, value in of_page.items()},
            "bm25_body": bm25(page.body[:, columns], traits["chars"], weights),
            "bm25_in_page": bm25(counts, traits["chars"], own_weights),
            "bm25_near": _bm25_of_window(counts, in_name, weights, _NEAR_CHUNKS),
            "bm25_far": _bm25_of_window(counts, in_name, weights, _FAR_CHUNKS),
            "headings": matched_weight(page.headings[:, columns], weights),
            "defined": matched_weight(page.defined[:, columns], weights),
            "length": np.log(traits["chars"] + _CHUNK_PADDING),
            "opens_page": np.exp(-traits["start"] / _OPENING_CHARS),
            "wanted_code": traits["has_code"] * _wants_code(self.query),
            "unique_name": page.whole_words[:, self._is_unique_name].sum(axis=1) > 0,
            "menu": menu,
            "subject": subject,
            "prior": priors + _MENU_PRIOR * menu + _SUBJECT_PRIOR * subject,
        }


def _aboutness(page: PageTerms, columns: NDArray[np.int_]) -> Array:
    """For each chunk, how far it is about any of some terms. With no terms, every chunk is."""
    if not len(columns):
        return np.ones(len(page.body))
    is_named = (page.defined >= 1) | (page.in_address >= 1)
    is_on_subject = (page.in_title >= 1) | page.pervasive
    grades = np.select([is_named, is_on_subject, page.in_context >= 1], [1, ON_SUBJECT, _MENTION])
    return np.asarray(grades[:, columns].max(axis=1))


def _has_figure(document: ChunkedPage, piece: Piece) -> bool:
    return bool(_DIGIT.search(document.text, *piece.span))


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
    defines_name = matched_weight(page.defined, page.mask(names).astype(float))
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
        + _SOURCE_PRIOR * (bool(page.document.page.library) and page.document.page.kind == "code")
        + _OTHER_LANGUAGE_PRIOR * (page.document.language != query.language)
    )


def _bm25_of_window(counts: Array, in_name: Array, weights: Array, reach: int) -> Array:
    """BM25 of each chunk together with `reach` chunks on either side."""
    margin = np.zeros((reach + 1, len(weights)))
    running_totals = np.concatenate([margin, counts, margin[1:]]).cumsum(axis=0)
    in_window = running_totals[2 * reach + 1 :] - running_totals[: len(counts)]
    return bm25(in_window + in_name, np.ones(len(counts)), weights)
