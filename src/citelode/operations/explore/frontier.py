"""The pages that a site is known to have, ranked by how likely each is to answer: BM25 over what maps say of them."""

import re
from collections.abc import Sequence

import numpy as np

from citelode.evidence.bm25 import Array, bm25, idf, matched_weight
from citelode.evidence.terms import is_release_notes
from citelode.operations.explore.addresses import page_key, series_of
from citelode.operations.explore.matching import KnownPage, MapFindings, without_translations
from citelode.operations.explore.terms import Emphasis, Terms

MAX_KNOWN_PAGES = 20_000  # all of them are scored anew for each batch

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
        self._pages: dict[str, KnownPage] = {}  # by `page_key`
        self._taken: set[str] = set()
        self._passed_over: set[str] = set()

    def __len__(self) -> int:
        return len(self._pages)

    @property
    def waiting(self) -> list[KnownPage]:
        return [page for key, page in self._pages.items() if key not in self._taken]

    @property
    def passed_over(self) -> int:
        """How many addresses only links name, none of which had a reason to be followed."""
        return len(self._passed_over - self._pages.keys())

    def add(self, findings: MapFindings) -> None:
        self._passed_over |= findings.passed_over
        for key, page in findings.pages.items():
            if key in self._pages:
                self._pages[key].update(page)
            elif len(self._pages) < MAX_KNOWN_PAGES:
                self._pages[key] = page

    def mark_taken(self, url: str) -> None:
        """Keep a page from being picked."""
        self._pages.setdefault(page_key(url), KnownPage(url))
        self._taken.add(page_key(url))

    def take(self, count: int, emphases: Sequence[Emphasis]) -> list[KnownPage]:
        """The best pages that are not yet taken, for each emphasis in turn. Of equals, the first that was learnt of."""
        self._pages = without_translations(self._pages, self._terms)
        keys, pages = list(self._pages), list(self._pages.values())
        count = min(count, len(self.waiting))
        if not count:
            return []
        scores = self._scores(pages, emphases)
        series = np.array([hash((series_of(page.url), frozenset(page.terms))) for page in pages])
        rows = [row for row, key in enumerate(keys) if key in self._taken]
        picked = []
        for turn in range(count):
            for row in rows:
                scores[:, series == series[row]] *= _SAME_SERIES
                scores[:, row] = -1
            best = int(scores[turn % len(emphases)].argmax())
            self._taken.add(keys[best])
            picked.append(pages[best])
            rows = [best]
        return picked

    def _scores(self, pages: Sequence[KnownPage], emphases: Sequence[Emphasis]) -> Array:
        """A row for each emphasis, and a column for each page."""
        in_title, in_labels, in_text = np.zeros((3, len(pages), len(self._terms.words)))
        for row, page in enumerate(pages):
            for term in page.title_terms:
                in_title[row, term] = 1
            for term, count in page.text_terms.items():
                in_text[row, term] = count
            for label in page.labels:
                for term in label.terms | label.context_terms:
                    in_labels[row, term] += 1 if term in label.terms else _CONTEXT
        idfs = idf(np.ceil(in_title + in_labels + in_text))

        label_counts = np.array([page.label_count for page in pages], float)
        text_lengths = np.array([page.text_length or 1.0 for page in pages])
        names = [f"{page.url.split('/', 3)[-1]} {page.title}" for page in pages]
        priors = _POPULARITY * np.log2(2 + label_counts) + [_FAQ if _FAQ_NAME.search(name) else 0 for name in names]
        # Divided by k1 + 1, a field gives at most a term's IDF, which is the scale of the other weights.
        scores = [
            bm25(in_labels, label_counts, weights, _LABEL_K1, _LABEL_B) / (_LABEL_K1 + 1)
            + bm25(in_text, text_lengths, weights, _TEXT_K1, _TEXT_B) / (_TEXT_K1 + 1)
            + _TITLE * matched_weight(in_title, weights)
            for weights in idfs * emphases
        ]
        return np.asarray((scores + priors) * [_RELEASE_NOTES if is_release_notes(name) else 1 for name in names])
