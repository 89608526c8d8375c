"""How much of each piece is said already by text that has been chosen."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from citelode.core.urls import site_of
from citelode.evidence.chunks.document import ChunkedPage, PagePiece
from citelode.evidence.chunks.units import Unit
from citelode.evidence.terms import words_of

_MIN_WORDS = 4  # fewer are shared by chance
_FIGURE_WEIGHT = 4
_REPEAT_SHARE = 0.8  # a piece with this share of its words in another page's text says nothing new
_MIN_SHARE = 0.4  # any two texts on one subject share about this much
_NEGATIONS = frozenset(["not", "no", "never", "cannot", "isn", "doesn", "don", "won"])
_MAX_CHANGED_WORDS = 4  # between a statement and its negation


class Redundancy:
    """Compares pieces with chosen text by their words.

    Rare words count for more, and figures for most: sources that disagree on a figure are both worth reading. On one
    page only a copy counts, since its rows and options often differ in a single word.
    """

    def __init__(self, pieces: Sequence[PagePiece], question_language: str) -> None:
        self.novelty = np.ones(len(pieces))
        """For each piece, from 1 if it is all new to 0 if it is a repeat."""
        self._pieces = pieces
        self._question_language = question_language
        self._words = [words_of(document.text[piece.start : piece.end]) for document, piece in pieces]
        self._weights = {
            word: math.log1p(len(pieces) / holders) * (_FIGURE_WEIGHT if word[0].isdigit() else 1)
            for word, holders in Counter(itertools.chain(*self._words)).items()
        }

    def note(self, source: ChunkedPage, unit: Unit) -> None:
        """Take account of a unit that has been chosen."""
        site = site_of(source.page.url)
        for row, (document, _) in enumerate(self._pieces):
            is_in_third_language = document.language not in (source.language, self._question_language)
            if is_in_third_language and site_of(document.page.url) == site:  # so it is probably a translation
                self.novelty[row] = 0
        for start, end in unit:
            for leaf in source.leaves_in(start, end):
                self._note_text(source, max(start, leaf.start), min(end, leaf.end))

    def _note_text(self, source: ChunkedPage, start: int, end: int) -> None:
        text = source.text[start:end]
        said = words_of(text)
        for row, ((document, piece), words) in enumerate(zip(self._pieces, self._words, strict=True)):
            if len(words) < _MIN_WORDS or words.isdisjoint(said):
                continue
            if document is source:
                is_elsewhere = piece.end <= start or end <= piece.start
                if is_elsewhere and not piece.leaf.lead_ins and source.text[piece.start : piece.end] in text:
                    self.novelty[row] = 0
                continue
            shared = self._weight(words & said) / self._weight(words)
            novelty = (_REPEAT_SHARE - shared) / (_REPEAT_SHARE - _MIN_SHARE)
            if novelty < self.novelty[row] and not _disagrees(words, said):
                self.novelty[row] = max(novelty, 0)

    def _weight(self, words: frozenset[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, words))


def _disagrees(words: frozenset[str], said: frozenset[str]) -> bool:
    """Whether each text has a figure that the other lacks, or only one of them is negated."""
    new, absent = words - said, said - words
    if any(map(str.isdigit, new)) and any(map(str.isdigit, absent)):
        return True
    return bool(words & _NEGATIONS) != bool(said & _NEGATIONS) and len(new | absent) <= _MAX_CHANGED_WORDS
