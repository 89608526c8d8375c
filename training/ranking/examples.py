"""Each labelled question as ranking meets it: alone, and with good, stale and wrong guesses."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from questions import LabelledQuestion
from regression import Listing

from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.chunks.units import Units
from citelode.evidence.pack.length import DEFAULT_MAX_CHARS
from citelode.evidence.question import Question
from citelode.evidence.rank.cascade import Candidates, RankedPieces
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.terms import terms_of

GuessKind = Literal["none", "good", "stale", "other", "near"]
"""`other` is the guess of the site's next question. `near` is that of its most alike one, which ranking will trust."""


@dataclass(frozen=True)
class Example:
    """A question with one kind of guess, ready to be ranked under any weights."""

    question: LabelledQuestion
    guess: GuessKind
    candidates: Candidates

    def chunk_listing(self, size: int) -> Listing:
        """The chunks that answer, and the `size` with the most of the question's terms or of the guess's."""
        features = self.candidates.features
        documents = [page.document for page in self.candidates.pages]
        texts = [document.text[slice(*chunk.span)] for document in documents for chunk in document.chunks]
        labels = np.array([self.question.is_answered_in(text) for text in texts])
        scores = features["bm25_near"] + features["bm25_in_page"] + 2 * features.get("guess_bm25_near", 0)
        rows = np.union1d(np.argsort(-scores)[:size], np.flatnonzero(labels))
        return self._listing({name: column[rows] for name, column in features.items()}, labels[rows])

    def piece_listing(self, ranked: RankedPieces) -> Listing:
        """A piece is right if the least that is quoted for it holds part of an answer."""
        labels = [self.question.is_answered_in(_least_quoted(*piece)) for piece in ranked.pieces]
        return self._listing(ranked.features, np.array(labels))

    def _listing(self, features: dict, labels: np.ndarray) -> Listing:
        return Listing(features, labels, self.question.weight, self.question.group)


def examples_of(questions: Sequence[LabelledQuestion]) -> Iterator[Example]:
    documents: dict[int, ChunkedPage] = {}
    for question in questions:
        asked = {kind: Question.of(question.text, expect=text) for kind, text in _guesses(question, questions).items()}
        terms = list(dict.fromkeys(term for each in asked.values() for term in each.terms))
        pages = []
        for search_rank, page in enumerate(question.pages):
            if id(page) not in documents:
                documents[id(page)] = ChunkedPage(page)
            if documents[id(page)].chunks:
                pages.append(PageTerms(documents[id(page)], terms, search_rank))
        for kind, each in asked.items():
            if pages and (kind == "none" or each.guess.language == each.language):
                yield Example(question, kind, Candidates(pages, each.query, each.guess))


def _guesses(question: LabelledQuestion, questions: Sequence[LabelledQuestion]) -> dict[GuessKind, str]:
    guesses: dict[GuessKind, str] = {"none": ""}
    alike = [other for other in questions if other.group == question.group and other.wording]
    if question.wording and len(alike) > 1:
        position = alike.index(question)
        others = [other.wording for other in alike[position + 1 :] + alike[:position]]
        terms = set(terms_of(question.text))
        nearest = max(others, key=lambda wording: len(terms.intersection(terms_of(wording))))
        guesses |= {"good": question.wording, "other": others[0], "near": nearest}
    if question.stale:
        guesses["stale"] = question.stale
    return guesses


@functools.cache
def _least_quoted(document: ChunkedPage, piece: Piece) -> str:
    unit = Units(document, DEFAULT_MAX_CHARS, max_steps_chars=0, uncut_chars=0).around(piece)["piece"]
    return " ".join(document.text[start:end] for start, end in unit)
