"""A question's terms, and where a text holds them.

No index is built. A page is read for one question, so it is searched for the start of each term's stem, and only
the words found are stemmed.
"""

import functools
import os.path
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citelode.core.text import inert
from citelode.evidence.chunks.text import Span, merged
from citelode.evidence.languages import COMMON_WORDS, language_of, language_of_question, stemmer_for

MAX_TERMS = 64  # each takes a pass over every page

# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana, Han, Hangul.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # parts of words that `\w` leaves out
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+")
_SPACED_WORD = re.compile(f"{_LETTER}+")
_UNSPACED_PAIR = re.compile(f"(?=([{_UNSPACED}]{{2}}))")  # overlapping pairs stand in for the words of those scripts
_HAN = re.compile("[\u3400-\u9fff]")
_REST_OF_WORD = re.compile(rf"{_LETTER}{{0,40}}+")
_CAMEL_CASE_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{3})(?=\d)|(?<=[A-Z]{2})(?=\d{4})"
)
_COMPOUND_OR_FLAG = re.compile(
    r"(?<![\w.-])-{0,2}[a-zA-Z0-9]++(?:(?:[_.-]|::)[a-zA-Z0-9]++)+|(?<![\w-])--[a-zA-Z]+", re.ASCII
)
_SHORT_FLAG = re.compile(r"(?<!\S)-[a-zA-Z]+\b(?![_.-]\w)")
_TOKEN = re.compile(r"(?<![\w-])-{0,2}+[^\W_]++(?:(?:[_.-]|::)[^\W_]++)*+")
_IDENTIFIER = re.compile(r"^-+[a-zA-Z]|_|::|[a-zA-Z]{2}\.[a-zA-Z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[a-zA-Z](?:\d{3}|v\d)")
_NAME = re.compile(r"[A-Z].|.[A-Z]|[a-z]-?\d|\d{4}")  # a lone capital, as in "N+1", is no name
_SENTENCE_START = re.compile(r"(?:^|[.?!:] )[A-Z](?=[a-z]*\b)")
_PERIOD = re.compile(r"[a-zA-Z]{1,3}\d?(?:19|20)\d\d")  # such as FY2022, which documents spell in many ways
_ACCENTED = "[\xc0-\u052f\u0622-\u0649\u1e00-\u1fff\uff01-\uff5e]"  # the blocks that have accented or wide letters
_ACCENTED_RUN = re.compile(f"{_ACCENTED}{_ACCENTED}*")  # `re` skips ahead to a plain set far sooner than to `set+`
_RELEASE_NOTES = re.compile(
    r"\b(change ?logs?|release.?(notes|history|log)|(version|revision|change) history|what.?s.?new)\b"
    r"|^changes( in| since|$)|^(version|release|v) ?\d+\.\d"
    r"|(^|/)(changes|news|releases?)(/|\.\w)",  # in an address
    re.IGNORECASE,
)
_INSIDE_A_WORD = 0.4  # the weight of `date` in `datefmt`
_MIN_INNER_STEM = 4  # shorter stems are inside too many words by accident
_MAX_SHORT_LETTERS = 2


class Match(NamedTuple):
    """A place where a text has a term."""

    start: int
    end: int
    term: int
    """Its place in the list of terms."""
    weight: float
    """1 for a whole word, and less for a part of one."""


def terms_of(question: str) -> list[str]:
    """The words of `question` that name its subject, the parts of its identifiers, and n-grams of unspaced text."""
    question = unicodedata.normalize("NFKC", inert(question))
    words: list[str] = []
    for word in _WORD.findall(question):
        words += _UNSPACED_PAIR.findall(word) or [word, *_CAMEL_CASE_BREAK.split(word)]
        words += _HAN.findall(word)  # one of these is often a word by itself
    stop_words = COMMON_WORDS.get(language_of_question(question), frozenset())
    content_words = [word for word in words if word.lower() not in stop_words or _is_acronym(word)]
    terms = (content_words or words) + _COMPOUND_OR_FLAG.findall(question) + _SHORT_FLAG.findall(question)
    return list(dict.fromkeys(term.lower() for term in terms))[:MAX_TERMS]


def identifiers_in(question: str) -> list[str]:
    """The names in a question that only code or configuration would have, such as `--force` or `maxRetries`."""
    tokens = [token for token in tokens_in(question) if token.isascii() and not _PERIOD.fullmatch(token)]
    return list(filter(_IDENTIFIER.search, tokens))


def names_in(question: str) -> list[str]:
    """The terms of a question that a page must spell just so."""
    ordinary_start = _SENTENCE_START.sub(lambda letter: letter[0].lower(), question)
    names = [*identifiers_in(question), *filter(_NAME.search, tokens_in(ordinary_start))]
    return [term for term in terms_of(question) if term in map(str.lower, names)]


def tokens_in(question: str) -> list[str]:
    """A question's words and compound names, as it spells them."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", question))


def words_of(text: str) -> frozenset[str]:
    """The distinct words of a text, for telling how much two texts repeat each other."""
    lower = text.lower()
    return frozenset(_SPACED_WORD.findall(lower) + _UNSPACED_PAIR.findall(lower)) - COMMON_WORDS["en"]


def is_release_notes(name: str) -> bool:
    """Whether a title, a heading or an address's path is that of release notes, which name every feature in passing."""
    return bool(_RELEASE_NOTES.search(name))


def highlights(question: str, text: str) -> list[Span]:
    """The spans of the words in `text` that match `question`, in order and not overlapping."""
    matcher = Matcher(terms_of(question), language_of(text))
    return list(merged((match.start, match.end) for match in matcher.matches(text) if match.weight == 1))


def search_prefixes(terms: Sequence[str], language: str) -> list[str]:
    """For each term, lower-case text that every form of it holds."""
    return Matcher(terms, language).needles


class Matcher:
    """Finds terms in texts of one language. It is for one thread at a time."""

    def __init__(self, terms: Sequence[str], language: str, part_weight: float = 1) -> None:
        """`part_weight` is that of `timeout` in `KeepAliveTimeout`, where a whole word has 1."""
        self._part_weight = part_weight
        self._stemmer = stemmer_for(language)
        self._terms = [fold(term) for term in terms]
        # A compound name, a flag and unspaced text have no stem, and are looked for as they are.
        self._stems = [self._stem(term) if _SPACED_WORD.fullmatch(fold(term)) else "" for term in terms]
        self.needles = list(map(_needle_for, self._terms, self._stems))
        self._find_in_word = functools.cache(self._compare)

    def matches(self, text: str) -> Iterator[Match]:
        """Every match, term by term."""
        folded = fold(text)
        backwards = text[::-1]
        for number, needle in enumerate(self.needles):
            if not self._stems[number]:
                yield from _literal_matches(folded, needle, number)
                continue
            is_short = len(needle) <= _MAX_SHORT_LETTERS and needle.isascii()
            for start, end in (
                _short_words(needle, text, folded) if is_short else _words(needle, text, folded, backwards)
            ):
                first, last, weight = self._find_in_word(number, text[start:end])
                if weight:
                    yield Match(start + first, start + last, number, weight)

    def _compare(self, number: int, word: str) -> tuple[int, int, float]:
        """Which part of `word` is the term, and how surely."""
        term, stem = self._terms[number], self._stems[number]
        for part in (word, *_CAMEL_CASE_BREAK.split(word)):
            if fold(part) == term or self._stem(part) == stem:
                start = word.index(part)
                return start, start + len(part), 1.0 if part == word else self._part_weight
        if len(stem) >= _MIN_INNER_STEM and stem in fold(word):
            return 0, len(word), _INSIDE_A_WORD
        return 0, 0, 0.0

    def _stem(self, word: str) -> str:
        return fold(self._stemmer(word.lower()) or word)


def _words(needle: str, text: str, folded: str, backwards: str) -> Iterator[Span]:
    """The words that hold a needle. A pattern cannot run leftwards, so a word's start is found in the reversed text."""
    at = folded.find(needle)
    while at >= 0:
        end = _end_of_word(text, at + len(needle))
        yield len(text) - _end_of_word(backwards, len(text) - at), end
        at = folded.find(needle, end)


def _short_words(needle: str, text: str, folded: str) -> Iterator[Span]:
    """One or two letters are inside a great many words, so only the short ones that start with them are looked at."""
    for found in re.finditer(rf"{needle}(?<![a-z]{needle})[a-z]{{0,3}}+(?![a-z])", folded):
        yield found.start(), _end_of_word(text, found.end())


def _literal_matches(folded: str, needle: str, number: int) -> Iterator[Match]:
    is_flag = needle.startswith("-")
    at = folded.find(needle)
    while at >= 0:
        end = at + len(needle)
        inside_longer_flag = is_flag and (folded[at - 1 : at].isalnum() or folded[end : end + 1].isalnum())
        inside_longer_number = needle[-1].isdigit() and folded[end : end + 1].isdigit()
        if not (inside_longer_flag or inside_longer_number):
            yield Match(at, end, number, 1.0)
        at = folded.find(needle, end)


def _is_acronym(word: str) -> bool:
    return word.isupper() and len(word) > 1


def _needle_for(term: str, stem: str) -> str:
    """What every form of a word holds. Stemmers rewrite the last letter (`copy`, `copies`, stem `copi`)."""
    if not stem.startswith(term[:2]):
        return stem or term
    shared = os.path.commonprefix([term, stem])  # noqa: RUF071 - these are words, not paths
    if len(shared) > 3 and shared[-1] in "eiy":
        return shared[:-1]
    return shared


def _end_of_word(text: str, at: int) -> int:
    letters = _REST_OF_WORD.match(text, at)
    return letters.end() if letters else at


def fold(text: str) -> str:
    """`text` in lower case and without accents, with every character in its place."""
    lower = text.replace("İ", "i").lower()  # the one letter whose lower case is two characters
    if lower.isascii():
        return lower
    return _ACCENTED_RUN.sub(lambda run: "".join(map(_without_accent, run[0])), lower)


@functools.cache
def _without_accent(letter: str) -> str:
    return unicodedata.normalize("NFKD", letter)[0]
