"""Cut prose into sentences."""

import itertools
import re
from collections.abc import Iterator, Sequence

from citelode.evidence.chunks.text import Span, trimmed

try:
    import sentencex
except ImportError:  # it has no build for some platforms, such as Alpine
    sentencex = None

MAX_SENTENCE_CHARS = 360
"""A longer sentence is cut at a comma or a space, so that text with no full stops can be quoted too."""

_MIN_SENTENCE_CHARS = 16  # shorter ones are mostly list numbers and abbreviations
_WINDOW_CHARS = 4000  # the segmenter's time grows faster than its input
_LAST_COMMA_OR_SPACE = re.compile(r".*[;,，；、|](?=\s|[^\x00-\x7f])|.*\s", re.DOTALL)
_FULL_STOP = re.compile(r"[.!?] ++(?![a-z])|[。！？]")
_CLOSING_MARKS = re.compile(r"(?<=\S)[*_`)\]\"”]++\s+")


def sentences(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """The sentences of `text[start:end]`."""
    while start < end:
        window_end = min(end, start + _WINDOW_CHARS)
        starts = _sentence_starts(text[start:window_end].replace("\n", " "), language)
        cuts = _safe_cuts(text, start, window_end, [start + offset for offset in starts])
        # The last sentence of a window may be unfinished, so the next window starts with it.
        if window_end == end or not cuts:
            cuts.append(window_end)
        for first, last in itertools.pairwise([start, *cuts]):
            yield from _shortened(text, *trimmed(text, first, last))
        start = cuts[-1]


def _sentence_starts(text: str, language: str) -> list[int]:
    if sentencex is None:
        return [found.end() for found in _FULL_STOP.finditer(text)]
    return [sentence["start_index"] for sentence in sentencex.get_sentence_boundaries(language, text)]


def _safe_cuts(text: str, start: int, end: int, proposed: Sequence[int]) -> list[int]:
    """The proposed cuts, less those that would leave a fragment or part code or a figure from its words."""
    cuts = [start]
    for cut in proposed:
        closing = _CLOSING_MARKS.match(text, cut, end)
        if closing:
            cut = closing.end()
        if min(cut - cuts[-1], end - cut) < _MIN_SENTENCE_CHARS:
            continue
        between_words = text[cut - 1].isspace() or not text[cut - 1].isascii()
        inside_code = text.count("`", cuts[-1], cut) % 2 == 1
        before_figure = text[cut].isdigit()  # as in "approx. 30 m" or "Fig. 2"
        if between_words and not (inside_code or before_figure):
            cuts.append(cut)
    return cuts[1:]


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > MAX_SENTENCE_CHARS:
        earliest = start + MAX_SENTENCE_CHARS // 3
        latest = start + MAX_SENTENCE_CHARS * 3 // 4
        found = _LAST_COMMA_OR_SPACE.match(text, earliest, latest)
        cut = found.end() if found else latest
        yield trimmed(text, start, cut)
        start, end = trimmed(text, cut, end)
    if start < end:
        yield start, end
