"""Group the printed lines of a page into paragraphs and listings."""

import itertools
import re
import statistics

from citelode.convert.pdf import bidi
from citelode.convert.pdf.hyphens import UNSPACED
from citelode.convert.pdf.lines import BULLETS
from citelode.convert.pdf.model import Line

_ITEM = re.compile(rf"[{BULLETS}]|(?:[-–*]|\d{{1,2}}[.)]|\[\w{{1,3}}\]|\[ \]|\(\w{{1,4}}\)|[a-z]\)|\^\S{{1,4}}) ")
_COMMENTS = ("#", "//", "/*")
_SENTENCE_ENDS = tuple(".:;!?。")
# In ems.
_USUAL_LEADING = 1.2  # single spacing
_MAX_LEADING = 2.5  # double spacing
_MAX_CODE_STEP = 3.8  # two empty lines
_SAME_COLUMN = 4.0  # a quotation is indented further
_INDENT = 0.8  # a paragraph's first line is indented by one or more

_PARAGRAPH_GAP = 1.2  # times the page's leading
_SAME_SIZE = 0.08  # a note is a point smaller than the text
_NEAR_LINES = 4  # that show where the margin is, which a picture may move
_LARGE_POINTS = 13.0  # a title in larger type wraps after few words
_WIDE_EMS = 40.0  # a bold line this long was broken by the margin

_TEXT_LINE_EMS = 15  # a line this wide is running text, and shows the leading
_MIN_LEADING = 0.9  # ems
_NARROW_COLUMN_EMS = 12  # a shorter line may be an item of a list
_MARKER_CHARS = 8  # a shorter first span is a list's marker
_CELL_GAP_EMS = 3  # justification makes no gap so wide
_MIN_FULL_LINE_EMS = 10  # short lines of equal length are a list or an address
_SLACK_CHARS = 3  # for the space, and since the word's width is an estimate


def paragraphs(lines: list[Line]) -> list[list[Line]]:
    """`lines` are in reading order, and may go from the foot of one column to the top of the next."""
    leading = _leading(lines)
    groups: list[list[Line]] = []
    for index, line in enumerate(lines):
        near = lines[max(index - _NEAR_LINES, 0) : index + _NEAR_LINES]
        if groups and _continues(groups[-1], line, leading, near):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def is_code(line: Line) -> bool:
    """It is monospaced, but perhaps for a comment at its end."""
    return line.first.monospaced and all(span.monospaced or span.text.startswith(_COMMENTS) for span in line.spans)


def _leading(lines: list[Line]) -> float:
    """The usual step between the lines of a paragraph, in ems."""
    steps = [
        (line.baseline - above.baseline) / line.size
        for above, line in itertools.pairwise(lines)
        if line.first.text[0].islower() or not above.last.text.endswith(_SENTENCE_ENDS)
        if above.width > _TEXT_LINE_EMS * above.size
    ]
    steps = [step for step in steps if _MIN_LEADING < step < _MAX_LEADING]
    return max(statistics.median_low(steps), _USUAL_LEADING) if steps else _USUAL_LEADING


def _continues(group: list[Line], line: Line, leading: float, near: list[Line]) -> bool:
    """Whether a line belongs to the paragraph or listing before it. `near` are the lines around it."""
    above = group[-1]
    text = line.first.text
    follows_sentence = above.last.text.endswith(_SENTENCE_ENDS)
    step = (line.baseline - above.baseline) / line.size
    if line.first.is_aside != above.first.is_aside:
        return False
    if is_code(line) and is_code(group[0]):
        return 0 < step < _MAX_CODE_STEP
    if is_code(group[0]) and (len(group) > 1 or not text[0].islower() or above.left - line.left > _INDENT * line.size):
        return False
    if abs(above.size - line.size) > _SAME_SIZE * line.size:
        return False
    is_mid_sentence = text[0].islower() and not follows_sentence
    if step < 0:  # the top of the next column
        return is_mid_sentence
    if step > _PARAGRAPH_GAP * leading or _has_cells(above) or _has_cells(line):
        return False
    # A line may begin with "3. " by chance.
    if _ITEM.match(text) and (text[0] in BULLETS or follows_sentence or _ITEM.match(group[0].text)):
        return False
    if above.bold != line.bold and not is_mid_sentence:
        return False
    if above.bold and line.bold and _are_separate_headings(above, line, near):
        return False
    is_indented = line.left - above.left > _INDENT * line.size
    if is_indented and len(group) > 1 and follows_sentence and not text[0].islower():
        return False
    may_wrap = above.width > _NARROW_COLUMN_EMS * above.size or above.size > _LARGE_POINTS
    if is_mid_sentence and may_wrap and not line.first.monospaced:
        return True
    return _is_full(above, line, near)


def _are_separate_headings(above: Line, line: Line, near: list[Line]) -> bool:
    """Bold lines one below the other, such as a company's name, a statement's and its units, or one that wraps."""
    text = line.first.text
    if text[0].islower() or above.size > _LARGE_POINTS:
        return False
    is_among_text = any(not other.bold and abs(other.left - above.left) < above.size for other in near)
    return text[0] == "(" or not (is_among_text or above.width > _WIDE_EMS * above.size)


def _has_cells(line: Line) -> bool:
    """Whether it has a gap that neither justification nor the marker of a list item explains."""
    if len(line.spans) == 1:  # as most are
        return False
    spans = line.spans[1:] if len(line.first.text) < _MARKER_CHARS else line.spans
    return any(
        span.has_leader or after.left - span.right > _CELL_GAP_EMS * line.size
        for span, after in itertools.pairwise(spans)
    )


def _is_full(above: Line, line: Line, near: list[Line]) -> bool:
    """Whether the first word of `line` would not have fitted on the line above. If it would, that one was ended."""
    text = line.first.text
    if bidi.is_mostly_right_to_left(text):
        column = [other for other in near if abs(other.right - above.right) < _SAME_COLUMN * above.size]
        room = above.left - min(other.left for other in column)
        first_word = text.rpartition(" ")[2]
    else:
        column = [other for other in near if abs(other.left - above.left) < _SAME_COLUMN * above.size]
        room = max(other.right for other in column) - above.right
        first_word = text[0] if UNSPACED.match(text) else text.partition(" ")[0]
    character_width = line.first.width / len(text)
    is_long = above.width > _MIN_FULL_LINE_EMS * above.size or (above.bold and line.bold)
    return is_long and room < (len(first_word) + _SLACK_CHARS) * character_width
