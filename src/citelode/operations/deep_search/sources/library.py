"""The entries and documents of an installed library. BM25 over all of them picks those to rank."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from citelode.convert.api.entry import Entry
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.evidence.bm25 import bm25, idf, in_turn, window_counts
from citelode.evidence.terms import identifiers_in
from citelode.fetch.libraries.index import Index
from citelode.fetch.libraries.package import Library
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source
from citelode.operations.deep_search.sources.folder import Needles

_PAGES = {"quick": 12, "normal": 24, "wide": 60}
_SOURCE_SHARE = 1 / 4  # of that many. More finds no more answers, and makes a weak one look sure
_PRIVATE_WEIGHT = 0.7  # factors of an entry's score: a user is more likely after what is public and documented
_UNDOCUMENTED_WEIGHT = 0.8
_QUOTED_WORDS = 4  # so many of the question's words in a row are a quotation, such as an error's message
_MAX_PHRASES = 20  # each takes a pass over the whole library
_COMPILED = (".so", ".pyd", ".node", ".wasm")  # what these define has no source here, so a miss may be ours


class LibrarySource(Source):
    """The documentation, with any source that the question quotes or names."""

    activity = "Reading the library"

    def __init__(self, call: Call, library: Library) -> None:
        self._call = call
        self._library = library
        self._index: Index | None = None

    async def more(self, progress: Progress) -> Batch | None:
        if self._index:
            return None
        self._index = await self._call.reader.libraries.index_of(self._library)
        rows = await self._call.ranking.run(functools.partial(_chosen_rows, self._index, self._call))
        pages = await self._call.ranking.run(functools.partial(self._pages_of, self._index, rows))
        by_place = {f"{page.url}#{min(page.anchors)}": page for page in pages}
        ranked = enumerate(by_place.items(), len(progress.read))
        return Batch([Candidate.in_hand(place, page, rank) for rank, (place, page) in ranked])

    def account(self, progress: Progress) -> Account:
        package = self._library[0]
        notes = list(self._index.notes if self._index else ())
        if not progress.answered and any(path.suffix in _COMPILED for path in package.files):
            notes.append(f"The compiled modules of {package.name} were not read")
        notes += self._call.notes_on_unused("freshness", "language")
        return Account(notes=notes, error=ReadError(f"{package.label} has no file that can be read.", kind="empty"))

    def _pages_of(self, index: Index, rows: Sequence[int]) -> list[Page]:
        return [dataclasses.replace(index.page_of(index.rows[row]), library=self._library[0].label) for row in rows]


def _chosen_rows(index: Index, call: Call) -> list[int]:
    """The rows to rank, best first."""
    if not index.rows:
        return []
    terms = call.terms
    counts = window_counts(index.text, Needles.of(terms).texts, index.edges)
    lengths = np.diff(index.edges).astype(float)
    row_of = np.array(index.row_of_window)
    is_source = np.array([_is_source(row.entry) for row in index.rows])[row_of]
    priors = np.array([_prior(row.entry) for row in index.rows])[row_of]
    emphases = idf(counts) * terms.emphases(call.parts)
    scores = np.array([bm25(counts, lengths, weights) * priors for weights in emphases])
    order = np.array(in_turn(scores))

    def best(windows: NDArray[np.bool_], count: float) -> list[int]:
        """The likeliest rows of those that have one of these windows."""
        return list(itertools.islice(_distinct_pages(index, row_of[order[windows[order]]].tolist()), int(count)))

    pages = _PAGES[call.request.depth]
    question = call.ranking.selection.question
    quoted = window_counts(index.text, _phrases_of(question), index.edges).any(axis=1)
    names = tuple(f".{name.strip('.()').rpartition('.')[2]}" for name in identifiers_in(question))
    named = np.array([f".{row.entry.name}".endswith(names) for row in index.rows])[row_of]
    chosen = best((quoted | named) & is_source, _SOURCE_SHARE * pages) + best(~is_source, pages)
    # So that a name which is in none of the pages is nowhere in the library.
    lacking = ~counts[np.isin(row_of, chosen)].any(axis=0)
    return chosen + [row for column in counts.T[lacking] for row in best(column > 0, 1)]


def _is_source(entry: Entry) -> bool:
    """A private name with no documentation tells a user no more than the code around it."""
    return entry.is_source or not (entry.is_public or entry.doc)


def _prior(entry: Entry) -> float:
    return (1 if entry.is_public else _PRIVATE_WEIGHT) * (1 if entry.doc else _UNDOCUMENTED_WEIGHT)


def _phrases_of(question: str) -> list[bytes]:
    words = [word.strip("\"'`?") for word in question.lower().split()]
    starts = range(len(words) - _QUOTED_WORDS + 1)
    return [" ".join(words[start : start + _QUOTED_WORDS]).encode() for start in starts][:_MAX_PHRASES]


def _distinct_pages(index: Index, rows: Sequence[int]) -> Iterator[int]:
    """The rows without those that an earlier one stands for: of the same document, or with the same docstring."""
    seen = set()
    for number in rows:
        path, _, entry = index.rows[number]
        page = path if path in index.documents else entry.doc or number
        if page not in seen:
            seen.add(page)
            yield number
