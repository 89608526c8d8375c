"""Keep the text that one call ranks under a ceiling, by passing over the parts of long pages with the fewest terms."""

import re
from collections import deque
from collections.abc import Sequence

import numpy as np

from citelode.evidence.bm25 import bm25, idf, window_counts
from citelode.evidence.chunks.text import Span, merged
from citelode.evidence.terms import fold

MAX_CALL_CHARS = 6_000_000
MAX_PAGE_CHARS = 1_500_000
MIN_PAGE_CHARS = 8000
"""What a page is allowed even when the call's ceiling is reached, so that long pages cannot crowd out short ones."""

_MIN_LINE_CHARS = 40  # what a shorter line costs all the same
_WINDOW_CHARS = 4000  # the least that is kept or blanked out together, so that a match keeps its context
_STRUCTURE_LINE = re.compile(r"^(?:(?P<fence>```|~~~)|(?P<level>#{1,6}) |\[Page \d).{0,300}$", re.MULTILINE)


def cost_of(markdown: str) -> int:
    """A page's size in characters. Time and memory go by blocks too, so a very short line counts as a longer one."""
    text = markdown.strip()
    return max(len(text), _MIN_LINE_CHARS * text.count("\n"))


def allowance(chars_ranked: int) -> int:
    """How much of the next page may be ranked. A page gets a quarter of what is left, so that some always is."""
    return max(min((MAX_CALL_CHARS - chars_ranked) // 4, MAX_PAGE_CHARS), MIN_PAGE_CHARS)


def screened(markdown: str, needles: Sequence[str], max_chars: int) -> str:
    """`markdown` with all but its best `max_chars` blanked out, so that every offset stays the same."""
    edges = _window_edges(markdown)
    counts = window_counts(fold(markdown), needles, edges)
    lengths = np.diff(edges).astype(float)
    best_first = np.argsort(-bm25(counts, lengths, idf(counts)), kind="stable")
    fitting = best_first[np.cumsum(lengths[best_first]) <= max_chars]

    kept = merged((edges[row], edges[row + 1]) for row in fitting)
    return _blanked_but(markdown, merged([*kept, *_structure_lines(markdown, kept)]))


def _window_edges(markdown: str) -> list[int]:
    """A window ends at a blank line where there is one, or else at a line's end or a space."""
    edges = [0]
    while len(markdown) - edges[-1] > 2 * _WINDOW_CHARS:
        earliest = edges[-1] + _WINDOW_CHARS
        latest = earliest + _WINDOW_CHARS
        breaks = (markdown.find(mark, earliest, latest) for mark in ("\n\n", "\n", " "))
        edges.append(next((at + 1 for at in breaks if at >= 0), latest))
    return [*edges, len(markdown)]


def _structure_lines(markdown: str, kept: Sequence[Span]) -> list[Span]:
    """The lines that kept text needs from the rest: its headings and page mark, and the fences of code that it cuts."""
    edges = deque(edge for span in kept for edge in span)
    needed: list[Span] = []
    in_force: dict[int, Span] = {}  # by heading level; 0 is the page mark
    opening_fence: Span | None = None
    fence_is_needed = False
    for line in _STRUCTURE_LINE.finditer(markdown + "\n```"):  # the extra line is past every edge
        while edges and edges[0] <= line.start():
            edges.popleft()
            needed += in_force.values()
            if opening_fence:
                needed.append(opening_fence)
                fence_is_needed = True
        if line["fence"] and line.start() < len(markdown):
            if fence_is_needed:
                needed.append(line.span())
            opening_fence = None if opening_fence else line.span()
            fence_is_needed = False
        elif not opening_fence:
            level = len(line["level"] or "")
            if level:
                in_force = {above: span for above, span in in_force.items() if above < level}
            in_force[level] = line.span()
    return needed


def _blanked_but(markdown: str, kept: Sequence[Span]) -> str:
    parts = []
    position = 0
    for start, end in [*kept, (len(markdown), len(markdown))]:
        length = start - position
        # One long blank line is parsed far sooner than many empty ones.
        parts.append("\n" * length if length < 3 else "\n" + " " * (length - 2) + "\n")
        parts.append(markdown[start:end])
        position = end
    return "".join(parts)
