"""Find a phrase in Markdown as a reader sees it: in any case, across line breaks and the marks that Markdown adds.

Phrase and text are both normalised, and then it is a plain substring search. The phrase is never a pattern, so
the time is linear whatever it holds.
"""

import bisect
import re
from collections.abc import Iterator

_INLINE_MARKS = "*`\\"
_SPACE_BUT_BLANK = re.compile(r"[^\S ]")
# Each keeps the text's length. `İ` is the one letter whose lower case is longer.
_SAME_LETTERS = {"İ": "i", "’": "'", "‘": "'", "“": '"', "”": '"'}
_TRIGRAM = 3
_MIN_SHARED = 0.4
"""With no more of a phrase's trigrams than this, a text is like it only by chance."""
_SLACK_CHARS = 10
"""The page may have a word or two more than the phrase."""
_MAX_COMPARED_CHARS = 300  # each trigram is looked for in every window of the page


class PhraseFinder:
    """One phrase in one text. Offsets are those of the text as given."""

    def __init__(self, text: str, phrase: str) -> None:
        self._phrase = " ".join(_folded(phrase).split())
        # A mark that the phrase holds is meant, as in `*args`.
        ignored = "".join(mark for mark in _INLINE_MARKS if mark not in phrase)
        # The normalised text is made of stretches of the original. These say where each starts in both.
        self._starts = [0]
        self._original_starts = [0]
        self._text = self._normalised(_folded(text), ignored)

    def find(self, start: int = 0) -> tuple[int, int] | None:
        """The span of the first match that begins at or after `start`."""
        found = self._text.find(self._phrase, self._normalised_offset(start)) if self._phrase else -1
        if found < 0:
            return None
        last = found + len(self._phrase) - 1
        return self._original_offset(found), self._original_offset(last) + 1

    def find_all(self) -> Iterator[tuple[int, int]]:
        match = self.find()
        while match:
            yield match
            match = self.find(match[1])

    def nearest(self, start: int, end: int) -> tuple[int, int] | None:
        """The span between `start` and `end` that shares most trigrams with the phrase, if it shares enough.

        Trigrams survive a slip, another ending and another order of words, and need no spaces between words.
        """
        phrase = self._phrase[:_MAX_COMPARED_CHARS]
        size = _TRIGRAM if phrase.isascii() else _TRIGRAM - 1  # in Chinese, two characters are a word
        grams = {phrase[index : index + size] for index in range(len(phrase) - size + 1)}
        step = len(phrase) + _SLACK_CHARS
        first, last = self._normalised_offset(start), self._normalised_offset(end)

        def shared(position: int) -> list[str]:
            window = self._text[position : min(position + 2 * step, last)]
            return [gram for gram in grams if gram in window]

        best = max(range(first, last, step), key=lambda position: len(shared(position)), default=first)
        if len(shared(best)) <= _MIN_SHARED * len(grams):
            return None
        places = [self._text.index(gram, best) for gram in shared(best)]
        return self._original_offset(min(places)), self._original_offset(max(places)) + size

    def _normalised(self, text: str, ignored: str) -> str:
        """Drop the ignored marks, and make each run of spaces one."""
        pieces = []
        length = 0
        done = 0
        # A lone space is left alone, which spares a step for nearly every word.
        for run in re.finditer(f"(?! [^ {re.escape(ignored)}])[ {re.escape(ignored)}]++", text):
            if _is_operator(run):
                continue
            kept = text[done : run.start()]
            if " " in run[0]:
                kept += " "
            pieces.append(kept)
            length += len(kept)
            done = run.end()
            self._starts.append(length)
            self._original_starts.append(done)
        return "".join(pieces) + text[done:]

    def _original_offset(self, offset: int) -> int:
        stretch = bisect.bisect_right(self._starts, offset) - 1
        return self._original_starts[stretch] + offset - self._starts[stretch]

    def _normalised_offset(self, original: int) -> int:
        stretch = bisect.bisect_right(self._original_starts, original) - 1
        offset = self._starts[stretch] + original - self._original_starts[stretch]
        if stretch + 1 < len(self._starts):  # `original` may lie in a dropped run
            return min(offset, self._starts[stretch + 1])
        return offset


def _folded(text: str) -> str:
    if not text.isascii():
        for letter, plain in _SAME_LETTERS.items():
            text = text.replace(letter, plain)
    return _SPACE_BUT_BLANK.sub(" ", text.lower().replace("ς", "σ"))


def _is_operator(run: re.Match[str]) -> bool:
    """A lone star or backslash inside a word is text, as in `2*3` or `dir\\file`."""
    if run[0] not in ("*", "\\"):
        return False
    before = run.string[run.start() - 1 : run.start()]
    after = run.string[run.end() : run.end() + 1]
    return before.isalnum() and after.isalnum()
