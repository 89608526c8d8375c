"""Join printed lines, deciding for each break whether it was a space, a hyphen or nothing."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
"""A character of a script that has no spaces between its words."""

_PUNCTUATION = ".,;:()[]“”‘’\"'?!"
_HYPHENS = "-\u2010"
_ADDRESS = re.compile(r"://|^\W?www\.|^\W?(?:https?|doi):|\w@\w")
_ADDRESS_GOES_ON = re.compile(r"[a-z\d/.~%#?&_-]\S*+")
_FUNCTION_WORD = re.compile(
    "an?|and|are|as|at|but|by|can|for|from|has|if|in|is|of|on|or|that|the|to|under|was|where|which|will|with"
    "|de|en|et|ou|para|pour|y|für|oder|und"
)
_SUSPENDED = ("and", "or", "to", "und", "oder")  # as in "short- and long-term"

_MAX_PREFIX_CHARS = 3  # "pre" and "in" begin many words, and stand alone too


class Spellings:
    """The words of a document, which show how it spells those that a line break divides."""

    def __init__(self, lines: Iterable[str]) -> None:
        """The lines are read only if a divided word is met."""
        self._lines = lines

    @functools.cached_property
    def _counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for word, count in Counter(" ".join(self._lines).lower().split()).items():
            counts[word.strip(_PUNCTUATION)] += count
        return counts

    def keeps_hyphen(self, before: str, after: str) -> bool:
        counts = self._counts
        hyphenated, solid = counts[f"{before}-{after}"], counts[before + after]
        if hyphenated or solid:
            return hyphenated > solid
        # Two words that each stand alone elsewhere, or a word that has a hyphen already, make a compound.
        return "-" in before + after or (len(before) > _MAX_PREFIX_CHARS and counts[before] > 0 and counts[after] > 1)


def joined_lines(lines: Sequence[str], vocabulary: Spellings | None = None) -> str:
    """Without a vocabulary, every hyphen is kept."""
    return "".join([*(_with_joint(line, below, vocabulary) for line, below in itertools.pairwise(lines)), *lines[-1:]])


def _with_joint(line: str, below: str, vocabulary: Spellings | None) -> str:
    last_word = line.rpartition(" ")[2]
    next_word = below.partition(" ")[0]
    if last_word.isalpha() and last_word.isascii():  # as most are
        return line + " "
    if _ADDRESS.search(last_word):
        return line if _continues_address(last_word, next_word) else line + " "
    if len(last_word) > 1 and last_word[-1] in _HYPHENS:
        if next_word in _SUSPENDED:
            return line + " "
        if vocabulary and last_word[-2].isalpha() and next_word[0].islower():
            before, after = last_word[:-1].lower().strip(_PUNCTUATION), next_word.lower().strip(_PUNCTUATION)
            return line if vocabulary.keeps_hyphen(before, after) else line[:-1]
        return line
    if (len(last_word) > 1 and last_word[-1] in "/–—_") or (UNSPACED.match(line[-1]) and UNSPACED.match(below)):
        return line
    return line + " "


def _continues_address(address: str, next_word: str) -> bool:
    if address.endswith(("://", ":", "-", "_", "=", "&", "?", "#", "www.")):
        return True
    # After a slash or a stop the address may be complete, and the sentence go on.
    if not _ADDRESS_GOES_ON.fullmatch(next_word) or _FUNCTION_WORD.fullmatch(next_word.rstrip(_PUNCTUATION)):
        return False
    return address.endswith(("/", ".")) or next_word[0] == "/"
