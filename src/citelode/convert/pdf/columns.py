"""Find the columns of text on a page, and so the order in which it is read."""

import itertools
from collections import Counter
from collections.abc import Iterator

from citelode.convert.pdf import bidi
from citelode.convert.pdf.lines import lines_of
from citelode.convert.pdf.model import Line, TextSpan

# A span this long is a line of running text, and seldom a cell.
_MIN_PROSE_EMS = 9.0
_MIN_PROSE_LINES = 3  # two may be a wrapped cell
_MIN_LONE_PROSE_LINES = 6  # where only one side has text, it takes more
_MIN_COLUMN_POINTS = 60.0  # less is an indent
_GUTTER = 3.0  # points beside a column's edge that no text may touch
_BREAK = 1.8  # ems from baseline to baseline that part a table from the columns above or below it
_MAX_CANDIDATES = 6  # each is tried against every line
_MAX_DEPTH = 8  # of columns within columns

_EDGE_CLEARANCE = 4  # points from a column's edge to where its gutter is tried
_MAX_LEADING = 2.5  # ems, as in double spacing
_MAX_STRETCHED_SPACE = 2.0  # ems
_SAME_BASELINE = 0.5  # points


def regions(lines: list[Line], depth: int = 0) -> Iterator[list[Line]]:
    """Stretches of one column each, in reading order."""
    best = None
    if depth < _MAX_DEPTH and len(lines) >= _MIN_PROSE_LINES:
        best = max(_bands(lines), default=None)
    if best is None:
        yield lines
        return
    _, start, end, x = best
    spans = [span for line in lines[start:end] for span in line.spans]
    sides = [lines_of(span for span in spans if span.left < x), lines_of(span for span in spans if span.left >= x)]
    if bidi.is_mostly_right_to_left("".join(span.text for span in spans)):
        sides.reverse()
    for part in (lines[:start], *sides, lines[end:]):
        yield from regions(part, depth + 1)


def _is_prose(span: TextSpan) -> bool:
    if span.width < _MIN_PROSE_EMS * span.size or span.monospaced:
        return False
    return not span.text[-1].isdigit() or sum(map(str.isalpha, span.text)) > len(span.text) / 2


def _bands(lines: list[Line]) -> Iterator[tuple[int, int, int, float]]:
    """Each run of lines that a gutter parts into columns: its weight, its start and end, and the gutter's x."""
    for x in _gutter_candidates(lines):
        start = 0
        for is_crossed, run in itertools.groupby(lines, lambda line: _crosses(line, x)):  # noqa: B023 (used at once)
            end = start + len(list(run))
            if not is_crossed and end - start >= _MIN_PROSE_LINES:
                first, last = _trimmed(lines, start, end, x)
                weight = _weight(lines[first:last], x)
                if weight:
                    yield weight, first, last, x
            start = end


def _gutter_candidates(lines: list[Line]) -> list[float]:
    """Just left of where lines of text begin, and just right of where they end."""
    left = min(line.left for line in lines)
    right = max(line.right for line in lines)
    edges: Counter[int] = Counter()
    for line in lines:
        for span in line.spans:
            if span.width > _MIN_PROSE_EMS * span.size:
                if span.left > left + _MIN_COLUMN_POINTS:
                    edges[round(span.left / 2) * 2 - _EDGE_CLEARANCE] += 1
                if span.right < right - _MIN_COLUMN_POINTS:
                    edges[round(span.right / 2) * 2 + _EDGE_CLEARANCE] += 1
    return [x for x, count in edges.most_common(_MAX_CANDIDATES) if count > 1]


def _crosses(line: Line, x: float) -> bool:
    for span in line.spans:
        if span.right > x - _GUTTER / 2:
            return span.left < x + _GUTTER / 2
    return False


def _trimmed(lines: list[Line], start: int, end: int, x: float) -> tuple[int, int]:
    """Leave out what is set apart above or below the columns and goes across them, such as a table or a footer."""
    breaks = [
        index
        for index in range(start + 1, end)
        if lines[index].baseline - lines[index - 1].baseline > _BREAK * lines[index].size
    ]
    chunks = list(itertools.pairwise([start, *breaks, end]))
    kept = [(first, last) for first, last in chunks if not _goes_across(lines[first:last], x)]
    return (kept[0][0], kept[-1][1]) if kept else (start, start)


def _goes_across(lines: list[Line], x: float) -> bool:
    across = [line for line in lines if line.left < x < line.right]
    if len(lines) == 1 and across:
        return not lines[0].bold and not all(map(_is_prose, lines[0].spans))
    rows = sum(len(line.spans) > 2 and not any(map(_is_prose, line.spans[1:])) for line in across)
    return rows > len(lines) / 2


def _weight(lines: list[Line], x: float) -> int:
    """How many lines of text speak for two columns. Zero if too few do."""
    before, after = [], []
    for line in lines:
        left_spans = [span for span in line.spans if span.left < x]
        right_spans = line.spans[len(left_spans) :]
        if len(left_spans) == 2 and _is_stretched_space(*left_spans):
            left_spans.pop()
        if left_spans and _is_prose(left_spans[-1]):
            before.append(left_spans[-1])
        if right_spans and _is_prose(right_spans[0]):
            after.append(right_spans[0])
    fewer, more = sorted((_running(before), _running(after)))
    if fewer >= _MIN_PROSE_LINES - 1 and more >= _MIN_PROSE_LINES:
        return 2 * fewer + more
    # With text on one side only, the other may hold its terms or its figures. Those would share its baselines.
    if more >= _MIN_LONE_PROSE_LINES:
        is_text_before = _running(before) == more
        others = [line for line in lines if (line.right > x if is_text_before else line.left < x)]
        shared = sum(_shares_baseline(line, x) for line in others)
        if len(others) >= _MIN_PROSE_LINES and shared < len(others) / 2:
            return more
    return 0


def _is_stretched_space(text: TextSpan, word: TextSpan) -> bool:
    """Justification may set the last word of a line so far off that it is a span of its own."""
    return word.left - text.right < _MAX_STRETCHED_SPACE * word.size and word.text.islower() and not _is_prose(word)


def _running(spans: list[TextSpan]) -> int:
    """How many of these lines follow another, as those of a paragraph do."""
    count = 0
    for above, span in itertools.pairwise(spans):
        is_next = span.baseline - above.baseline < _MAX_LEADING * span.size
        goes_on = not span.text[0].isupper() or abs(span.right - above.right) < 1
        if is_next and goes_on:
            count += 1
    return count + 1 if count else 0


def _shares_baseline(line: Line, x: float) -> bool:
    return line.left < x < line.right and abs(line.first.baseline - line.last.baseline) < _SAME_BASELINE
