"""The words by which a site's pages are picked, and how much each counts."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from citelode.evidence.languages import language_of_question
from citelode.evidence.terms import terms_of

Emphasis = Sequence[float]
"""A weight for each of the words."""

_MAX_COMPOUNDS = 20
_GUESS = 0.5  # what a word of `expect` adds, where one of the question counts 1


@dataclass(frozen=True, slots=True)
class Terms:
    """A request's terms. Maps and the frontier name a term by its place in `words`."""

    words: tuple[str, ...]
    language: str
    """The one that the pages are expected in, which decides the stems."""
    asked_in: str
    asked: frozenset[str]
    """The words of the question and its other wordings."""
    guessed: frozenset[str]
    """The words of `expect`."""

    @classmethod
    def of(cls, question: str, wordings: Sequence[str] = (), expect: str = "", parts: Sequence[str] = ()) -> Self:
        asked = [word for text in (question, *wordings) for word in _words_of(text)]
        guessed = terms_of(expect)
        words = dict.fromkeys([*asked, *guessed, *(word for part in parts for word in _words_of(part))])
        languages = language_of_question(expect or question), language_of_question(question)
        return cls(tuple(words), *languages, frozenset(asked), frozenset(guessed))

    def emphases(self, parts: Sequence[str] = ()) -> list[Emphasis]:
        """The ways of weighing the words, which take turns to pick a page: one for each of `parts`, then the whole.

        The question also has a turn without the guess, so that a wrong guess cannot keep its pages out.
        """
        own_words = [*map(_words_of, parts), self.asked]
        with_guess = [[(word in own) + _GUESS * (word in self.guessed) for word in self.words] for own in own_words]
        return [*with_guess, [word in self.asked for word in self.words]]


def subject_of(part: str, parts: Sequence[str]) -> set[str]:
    """The terms that set a part apart: all but those that every other part has too."""
    others = [set(terms_of(other)) for other in parts if other != part]
    return {term for term in terms_of(part) if not others or any(term not in other for other in others)}


def _words_of(text: str) -> list[str]:
    """Its terms, and each two neighbours as one. Names often join what a question writes apart, as `unittest` does."""
    terms = terms_of(text)
    pairs = itertools.pairwise(text.lower().replace("?", " ").split())
    joined = [first + second for first, second in pairs if first in terms and second in terms]
    return [*terms, *[word for word in joined if word.isalpha()][:_MAX_COMPOUNDS]]
