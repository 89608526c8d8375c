"""Count a question's terms throughout a page."""

import itertools
from collections.abc import Container, Sequence
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citelode.evidence.bm25 import Array
from citelode.evidence.chunks.document import Chunk, ChunkedPage
from citelode.evidence.chunks.leaves import LeadIn, Section, is_label
from citelode.evidence.chunks.text import Span
from citelode.evidence.chunks.traits import traits_of
from citelode.evidence.rank.synonyms import synonyms_of
from citelode.evidence.terms import Matcher

_MATCH = np.dtype([("start", int), ("end", int), ("term", int), ("weight", float)])
_LEAD_IN_CHARS = 200  # about a sentence; finding the real one for every chunk would cost more than all the counting
_MAX_ADDRESS_CHARS = 500
_SYNONYM_WEIGHT = 0.3  # enough to bring a chunk to the models, and too little to count as the word
_PART_OF_A_NAME = 0.9  # as good as a word for ranking, but it does not make a chunk about that word
_SUBJECT_SHARE = 0.25  # a term in this share of a page's chunks is what the page is about
_SUBJECT_SMOOTHING = 8  # chunks added to the page's count, so that a short page needs more than one or two
# Prose is keyword spam if it has one term this often, and that makes up this share of it.
_SPAM_COUNT = 6
_SPAM_SHARE = 0.2


class PageTerms:
    """How often each term is in each chunk of a page, and around it. Rows are chunks and columns are terms."""

    def __init__(self, document: ChunkedPage, terms: Sequence[str], search_rank: int) -> None:
        self.document = document
        self.terms = terms
        self.search_rank = search_rank
        self.traits = traits_of(document)
        chunks = document.chunks
        synonyms = synonyms_of(terms) if document.language == "en" else []
        self._matcher = Matcher([*terms, *(word for word, _ in synonyms)], document.language, _PART_OF_A_NAME)
        self._column_of_word = np.array([*range(len(terms)), *(column for _, column in synonyms)])
        self._matches = matches = self._find(document.text)

        spans = np.array([chunk.span for chunk in chunks])
        self.body = self.within(spans)
        self.whole_words = self._count(matches[matches["weight"] == 1], spans)
        """As `body`, without synonyms and without the matches inside a longer word."""
        self.headings = self._in_headings(chunks)
        self.in_context = self.body + self.headings + self._in_lead_ins(chunks)
        """In all that a model is shown with a chunk, but for the title."""
        self.defined = self._in_terms(chunks) + self.headings
        """In the headings and terms that a chunk stands under, as opposed to a mention in passing."""

        address = unquote(document.page.url[:_MAX_ADDRESS_CHARS]).partition("?")[0].rpartition("://")[2]
        self.in_title, self.in_address = np.minimum(self.in_texts([document.title, address]), 1)
        self.in_name = np.maximum(self.in_title, self.in_address)
        self.pervasive = (self.body.round() > 0).sum(axis=0) > _SUBJECT_SHARE * (len(chunks) + _SUBJECT_SMOOTHING)
        """For each term, whether it is in so many chunks that it is what the page is about."""
        self._held = {terms[column] for column in set(matches["term"][matches["weight"] > _SYNONYM_WEIGHT].tolist())}
        self._held.update(itertools.compress(terms, self.in_name > _SYNONYM_WEIGHT))

    def columns(self, terms: Sequence[str]) -> NDArray[np.int_]:
        """Where some of the terms are in the tables."""
        return np.array([self.terms.index(term) for term in terms], int)

    def holds(self, term: str) -> bool:
        """Whether a term is anywhere in the page, its title or its address."""
        return term in self._held

    def mask(self, terms: Container[str]) -> NDArray[np.bool_]:
        """For each column, whether its term is one of these."""
        return np.array([term in terms for term in self.terms])

    def within(self, spans: ArrayLike) -> Array:
        """The count of each term in each of some spans of the page."""
        return self._count(self._matches, spans)

    def is_keyword_spam(self, row: int) -> bool:
        """Whether a chunk is prose that consists largely of one term, again and again."""
        chunk = self.document.chunks[row]
        if chunk.leaf.kind != "prose" or "`" in self.document.text[chunk.start : chunk.end]:
            return False
        return any(
            count >= _SPAM_COUNT and count * len(term) > _SPAM_SHARE * (chunk.end - chunk.start)
            for term, count in zip(self.terms, self.body[row].tolist(), strict=True)
        )

    def _in_headings(self, chunks: Sequence[Chunk]) -> Array:
        numbers: dict[Section, int] = {}
        section_of_chunk = [numbers.setdefault(chunk.leaf.section, len(numbers)) for chunk in chunks]
        paths = [" ".join(self.document.headings(section)) for section in numbers]
        return np.asarray(self.in_texts(paths)[section_of_chunk])

    def _in_lead_ins(self, chunks: Sequence[Chunk]) -> Array:
        rows, spans = [], []
        for row, chunk in enumerate(chunks):
            leaf = chunk.leaf
            table_header = (leaf.block.start, leaf.start) if leaf.kind == "table" else None
            for span in filter(None, [*map(_rough_span, leaf.lead_ins), table_header, chunk.head]):
                rows.append(row)
                spans.append(span)
        counts = np.zeros_like(self.body)
        np.add.at(counts, np.array(rows, int), self.within(spans))
        return counts

    def _in_terms(self, chunks: Sequence[Chunk]) -> Array:
        """In the innermost term that each chunk defines."""
        spans = []
        for chunk in chunks:
            enclosing = [lead_in.leaf for lead_in in chunk.leaf.lead_ins if lead_in.sentence == "first"]
            term = chunk.leaf if chunk.leaf.kind == "term" or not enclosing else enclosing[-1]
            names_something = is_label(self.document.text, term)
            spans.append(term.span if names_something else (0, 0))
        return self.within(spans)

    def in_texts(self, texts: Sequence[str]) -> Array:
        """The count of each term in each of some texts that are not the page's."""
        edges = itertools.accumulate((len(text) + 1 for text in texts), initial=0)
        return self._count(self._find("\n".join(texts)), list(itertools.pairwise(edges)))

    def _count(self, matches: NDArray[np.void], spans: ArrayLike) -> Array:
        """Sum the weights of sorted matches by span and term. Spans may overlap."""
        first, after_last = np.searchsorted(matches["start"], np.reshape(spans, (-1, 2)).T)
        sizes = after_last - first
        rows = np.repeat(np.arange(len(sizes)), sizes)
        # The numbers from `first` to `after_last` of every span, one run after the other.
        chosen = matches[np.arange(sizes.sum()) + np.repeat(after_last - np.cumsum(sizes), sizes)]
        counts = np.zeros((len(sizes), len(self.terms)))
        np.add.at(counts, (rows, chosen["term"]), chosen["weight"])
        return counts

    def _find(self, text: str) -> NDArray[np.void]:
        """The matches in a text, by their start. That of a synonym counts for its term, unless it is inside a word."""
        matches = np.fromiter(self._matcher.matches(text), _MATCH)
        as_synonym = _SYNONYM_WEIGHT * (matches["weight"] >= _PART_OF_A_NAME)
        matches["weight"] = np.where(matches["term"] < len(self.terms), matches["weight"], as_synonym)
        matches["term"] = self._column_of_word[matches["term"]]
        return matches[np.argsort(matches["start"], kind="stable")]


def _rough_span(lead_in: LeadIn) -> Span:
    start, end = lead_in.leaf.span
    if lead_in.sentence == "first":
        return start, min(end, start + _LEAD_IN_CHARS)
    return max(start, end - _LEAD_IN_CHARS), end
