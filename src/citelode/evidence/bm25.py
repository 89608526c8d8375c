"""BM25 over tables of term counts. A row is a document, such as a chunk, a window or a file, and a column is a term."""

from collections.abc import Sequence
from typing import AnyStr

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def idf(counts: Array, empty_rows: int = 0) -> Array:
    """Each term's inverse document frequency, as if there were `empty_rows` more documents that hold no term."""
    holding = np.minimum(counts, 1).sum(axis=0)
    return np.asarray(np.log(1 + (len(counts) + empty_rows - holding + 0.5) / (holding + 0.5)))


def term_shares(counts: Array, is_wanted: ArrayLike = True, empty_rows: int = 0) -> Array:
    """Each term's share of the weight of the wanted ones, by its rarity."""
    weights = idf(counts, empty_rows) * np.asarray(is_wanted)
    return np.asarray(weights / (weights.sum() or 1))


def matched_weight(counts: Array, weights: Array) -> Array:
    """The weight of the terms that each row holds. It is no matrix product, because BLAS's threads spin afterwards."""
    return np.asarray((np.minimum(counts, 1) * weights).sum(axis=-1))


def bm25(counts: Array, lengths: Array, weights: Array, k1: float = 0.9, b: float = 0.4) -> Array:
    """Each row's score. The defaults are those usual for short passages."""
    length_norm = k1 * (1 - b + b * lengths / max(lengths.mean(), 1))
    return np.asarray((counts * (k1 + 1) / (counts + length_norm[:, None]) * weights).sum(axis=1))


def shares_of_best(scores: Array) -> Array:
    """Scores from 0 to 1, so that they can be weighed against others."""
    return np.asarray(scores / (scores.max() or 1))


def in_turn(scores: Array) -> list[int]:
    """The columns in order: the best of each row, then the second best of each, and so on."""
    return list(dict.fromkeys(np.argsort(-scores, kind="stable").T.ravel().tolist()))


def window_counts(text: AnyStr, needles: Sequence[AnyStr], edges: ArrayLike) -> Array:
    """How often each needle ends between each offset of `edges` and the next.

    This is the prefilter for text that is too long, or in too many files, to be parsed. It runs at the speed of `find`.
    """
    edges = np.asarray(edges)
    counts = np.zeros((len(edges) - 1, len(needles)))
    for column, needle in enumerate(needles):
        ends = np.cumsum(np.fromiter(map(len, text.split(needle)), int)[:-1] + len(needle))
        counts[:, column] = np.diff(np.searchsorted(ends, edges, "right"))
    return counts
