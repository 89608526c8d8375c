"""The pages that a site is known to have, ranked by how likely each is to answer: BM25 over what maps say of them."""

import re
from collections.abc import Sequence

import numpy as np

from citelode.evidence.bm25 import Array, bm25, idf, matched_weight
from citelode.evidence.terms import is_release_notes
from citelode.operations.explore.addresses import page_key, series_of
from citelode.operations.explore.matching import KnownPage, MapFindings, Terms

MAX_KNOWN_PAGES = 20_000

# The weights were chosen by page recall on model-labelled questions: see docs/sites.md.
# BM25's parameters for the two fields. A long page does answer more questions, so its length counts for little.
_LABEL_K1, _LABEL_B = 2.0, 0.5
_TEXT_K1, _TEXT_B = 1.2, 0.15
_CONTEXT = 0.5  # a term beside a link, against one in its text
_TITLE = 0.45  # a term in the title or the address adds this share of its IDF
_POPULARITY = 0.05  # added for each doubling of a page's labels: a page that much else points at is a main one
_FAQ = 1.0  # added for an FAQ, which answers questions that its name says nothing of
_RELEASE_NOTES = 0.7  # what is left of their score, since they mention every feature and explain none
_SAME_SERIES = 0.7  # what is left for each page already picked that has the same terms and an address of the same form

_FAQ_NAME = re.compile(r"faq|frequently asked|troubleshoot|pitfalls|common (?:problems|errors|issues)", re.IGNORECASE)


class Frontier:
    """The known pages, of which those not yet taken are waiting to be read."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._pages: dict[str, KnownPage] = {}
        self._taken: set[KnownPage] = set()

    def __len__(self) -> int:
        return len(self._pages)

    def has_waiting(self) -> bool:
        return len(self._taken) < len(self._pages)

    def add(self, findings: MapFindings) -> None:
        for key, page in findings.pages.items():
            if key in self._pages:
                self._pages[key].update(page)
            elif len(self._pages) < MAX_KNOWN_PAGES:
                self._pages[key] = page

    def mark_taken(self, url: str) -> None:
        """Keep a page from being picked."""
        self._taken.add(self._pages.setdefault(page_key(url), KnownPage(url)))

    def take(self, count: int) -> list[KnownPage]:
        """The best pages that are not yet taken. Of equals, those that were learnt of first."""
        pages = list(self._pages.values())
        count = min(count, len(pages) - len(self._taken))
        if not count:
            return []
        scores = self._scores(pages)
        series = np.array([hash((series_of(page.url), frozenset(page.terms))) for page in pages])
        rows = [row for row, page in enumerate(pages) if page in self._taken]
        picked = []
        for _ in range(count):
            for row in rows:
                scores[series == series[row]] *= _SAME_SERIES
                scores[row] = -1
            rows = [int(scores.argmax())]
            picked.append(pages[rows[0]])
        self._taken.update(picked)
        return picked

    def _scores(self, pages: Sequence[KnownPage]) -> Array:
        in_title, in_labels, in_text = np.zeros((3, len(pages), len(self._terms.words)))
        for row, page in enumerate(pages):
            for term in page.title_terms:
                in_title[row, term] = 1
            for term, count in page.text_terms.items():
                in_text[row, term] = count
            for label in page.labels:
                for term in label.terms | label.context_terms:
                    in_labels[row, term] += 1 if term in label.terms else _CONTEXT
        weights = idf(np.ceil(in_title + in_labels + in_text))

        label_counts = np.array([page.label_count for page in pages], float)
        text_lengths = np.array([page.text_length or 1.0 for page in pages])
        names = [f"{page.url.split('/', 3)[-1]} {page.title}" for page in pages]
        # Divided by k1 + 1, a field gives at most a term's IDF, which is the scale of the other weights.
        scores = (
            bm25(in_labels, label_counts, weights, _LABEL_K1, _LABEL_B) / (_LABEL_K1 + 1)
            + bm25(in_text, text_lengths, weights, _TEXT_K1, _TEXT_B) / (_TEXT_K1 + 1)
            + _TITLE * matched_weight(in_title, weights)
            + _POPULARITY * np.log2(2 + label_counts)
            + [_FAQ if _FAQ_NAME.search(name) else 0 for name in names]
        )
        return np.asarray(scores * [_RELEASE_NOTES if is_release_notes(name) else 1 for name in names])
