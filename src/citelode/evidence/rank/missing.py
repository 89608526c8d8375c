"""The question's identifiers and rare words that no page holds, and which of those words are typos."""

import os.path
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from citelode.evidence.question import Question, RankingQuery
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import WordTest
from citelode.evidence.terms import tokens_in

_MAX_MISSING_TERMS = 8
_MIN_RARE_LETTERS = 3
_MAX_TYPOS = 5  # each takes a pass over every page
_MIN_TYPO_LETTERS = 5  # shorter names are often one letter apart: `htmx`, `html`
_MIN_UNLISTED_TYPO_LETTERS = 7  # with no list of words to rule out "horse" for "house", only length can
_MIN_QUALIFIED_NAMES = 5  # so many show that the pages write an owner's members in full
# The vocabulary lacks many inflected forms of the words that it has.
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "er")


class MissingTerm(NamedTuple):
    text: str
    """As the question spells it."""
    kind: Literal["identifier", "name", "word"]
    """A rare word may only be the asker's way to put it, which a name or an identifier is not."""

    @property
    def is_identifier(self) -> bool:
        return self.kind == "identifier"


def missing_terms(query: RankingQuery, pages: Sequence[PageTerms], is_word: WordTest | None) -> list[MissingTerm]:
    """Without `is_word`, only a capital letter tells a rare word from a common one."""
    in_same_language = any(page.document.language == query.language for page in pages)
    missing: dict[str, MissingTerm] = {}
    for token in tokens_in(query.text):
        if token in query.identifiers:
            if _is_absent(token, query, pages) and not _is_spelled_otherwise(token, pages):
                missing.setdefault(token.lower(), MissingTerm(token, "identifier"))
        elif query.language == "en" and in_same_language:
            for word in token.split("-"):
                is_name = word.isalpha() and word[0].isupper() and token.lower() in query.names
                if _is_absent(word, query, pages) and (is_name or _is_rare(word, is_word)):
                    missing.setdefault(word.lower(), MissingTerm(word, "name" if word[0].isupper() else "word"))
    return list(missing.values())[:_MAX_MISSING_TERMS]


def typos_in(question: Question, pages: Sequence[PageTerms], is_word: WordTest | None) -> dict[str, str]:
    """Each ordinary word that no page holds, with the pages' commonest word that is one slip away from it."""
    suspects = [typed for typed in tokens_in(question.text) if _may_be_typo(typed, question, pages, is_word)]
    typos = {}
    for typed in suspects[:_MAX_TYPOS]:
        word = typed.lower()
        # People seldom slip on the first letter, and names often differ in just that: `rsync`, `async`.
        alike = re.compile(rf"{word[0]}(?<!\w.)[^\W\d_]{{{len(word) - 2},{len(word)}}}\b")
        counts = Counter(found for page in pages for found in alike.findall(page.document.text.lower()))
        meant = next((found for found, _ in counts.most_common() if _is_one_slip(word, found)), None)
        if meant:
            typos[typed] = typed[0] + meant[1:]
    return typos


def _may_be_typo(typed: str, question: Question, pages: Sequence[PageTerms], is_word: WordTest | None) -> bool:
    word = typed.lower()
    is_ordinary = word.isalpha() and typed[1:] == word[1:]
    was_meant = any(word in other.terms for other in question.queries[1:])  # since the caller wrote it twice
    if not is_ordinary or was_meant or not _is_absent(word, question.query, pages):
        return False
    if is_word and question.language == "en":
        return _is_rare(word, is_word)
    return len(word) >= _MIN_UNLISTED_TYPO_LETTERS


def _is_one_slip(typed: str, meant: str) -> bool:
    """Whether two letters are swapped or, in a longer word, one is wrong, added or left out."""
    is_long = len(typed) >= _MIN_TYPO_LETTERS
    shared = len(os.path.commonprefix([typed, meant]))  # noqa: RUF071 - these are words, not paths
    typed, meant = typed[shared:], meant[shared:]
    is_swap = typed[1::-1] + typed[2:] == meant
    return is_swap or (is_long and (typed[1:] in (meant, meant[1:]) or typed == meant[1:]))


def _is_absent(token: str, query: RankingQuery, pages: Sequence[PageTerms]) -> bool:
    term = token.lower()
    return term in query.terms and not any(page.holds(term) for page in pages)


def _is_spelled_otherwise(identifier: str, pages: Sequence[PageTerms]) -> bool:
    """Markdown may escape an underscore, and manuals write `get` under the heading `Session` for `session.get`."""
    qualified, _, name = identifier.replace("::", ".").rpartition(".")
    texts = [page.document.text for page in pages]
    owner = qualified.rpartition(".")[2]
    if owner and sum(text.count(f"`{owner}.") for text in texts) >= _MIN_QUALIFIED_NAMES:
        # These pages do write this owner's members in full, so the name under another owner is another thing.
        spellings = [f"{owner}.{name}", f"`{name}", f" {name}`"]
    else:
        spellings = [name]
    spellings += [spelling.replace("_", "\\_") for spelling in spellings]
    return any(spelling.lower() in text for text in map(str.lower, texts) for spelling in spellings)


def _is_rare(word: str, is_word: WordTest | None) -> bool:
    """Whether no form of a word is among the reranker's twenty thousand or so."""
    if is_word is None or len(word) < _MIN_RARE_LETTERS or not word.isalpha():
        return False
    stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    return not any(map(is_word, [word, *stems, *(f"{stem}e" for stem in stems)]))
