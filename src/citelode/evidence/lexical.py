"""Count a question's terms in every chunk, and turn the counts into the features that ranking starts from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.document import Document
from citelode.evidence.terms import Matcher

Array = NDArray[np.float64]

_K1, _B = 0.9, 0.4


class Counts:
    """How often each term is in each chunk of one page, in what introduces the chunk, and in the title."""

    def __init__(self, document: Document, terms: Sequence[str]) -> None:
        self.document = document
        self._terms = len(terms)
        matcher = Matcher(terms, document.language)
        self._matches = np.array(sorted(matcher.matches(document.text))).reshape(-1, 4)
        chunks = document.chunks
        self.starts = np.array([chunk.start for chunk in chunks])
        self.lengths = np.array([chunk.end for chunk in chunks]) - self.starts
        self.body = self.within(self.starts, self.starts + self.lengths)
        paths = {section: " ".join(document.headings(section)) for section in {chunk.section for chunk in chunks}}
        labels = list(dict.fromkeys([document.title, *paths.values()]))
        counts = dict(zip(labels, self._in_each(matcher, labels), strict=True))
        self.title = counts[document.title]
        leads = np.array([chunk.lead or (0, 0) for chunk in chunks])
        self.headings = np.array([counts[paths[chunk.section]] for chunk in chunks])
        self.lead = self.within(leads[:, 0], leads[:, 1])
        self.page = self.within(np.array([0]), np.array([len(document.text)]))[0] + self.title

    def within(self, starts: NDArray[np.int_], ends: NDArray[np.int_]) -> Array:
        """The count of each term in each of some spans of the page."""
        return _binned(self._matches, starts, ends, self._terms)

    def _in_each(self, matcher: Matcher, texts: Sequence[str]) -> Array:
        edges = np.cumsum([0, *(len(text) + 1 for text in texts)])
        matches = np.array(sorted(matcher.matches("\n".join(texts)))).reshape(-1, 4)
        return _binned(matches, edges[:-1], edges[1:], self._terms)


def _binned(matches: Array, starts: NDArray[np.int_], ends: NDArray[np.int_], terms: int) -> Array:
    """Sum the weights of sorted matches by span and term."""
    first, last = np.searchsorted(matches[:, 0], starts), np.searchsorted(matches[:, 0], ends)
    sizes = last - first
    spans = np.repeat(np.arange(len(starts)), sizes)
    chosen = matches[np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)]
    sums = np.bincount(spans * terms + chosen[:, 2].astype(int), chosen[:, 3], len(starts) * terms)
    return sums.reshape(len(starts), terms).astype(float)


def rarity(counts: Array) -> Array:
    """Each term's inverse frequency over the rows of `counts`."""
    holding = np.minimum(counts, 1).sum(axis=0)
    return np.asarray(np.log(1 + (len(counts) - holding + 0.5) / (holding + 0.5)))


def bm25(counts: Array, lengths: Array, weights: Array, k1: float = _K1, b: float = _B) -> Array:
    norm = k1 * (1 - b + b * lengths / max(lengths.mean(), 1))
    return np.asarray((counts * (k1 + 1) / (counts + norm[:, None]) * weights).sum(axis=1))


def standard(values: Array) -> Array:
    return np.asarray((values - values.mean()) / (values.std() or 1))
