"""Find where a table without a grid begins and ends, among the lines of one column of a page."""

import re
from collections.abc import Iterator

from citelode.convert.pdf.model import Line, Rule, Table, TextSpan, overlapping
from citelode.convert.pdf.tables.rows import is_data, is_value
from citelode.convert.pdf.tables.unruled import is_typed_rule, table_of

_LIST_MARKER = re.compile(
    r"[-–*o]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\[\w{1,8}\]|\d{1,2}(?:\.\d{1,2}){1,4}\.?|\^\S{1,5}"
)
_CAPTION = re.compile(
    r"(?:table|figure|fig\.|exhibit|chart|source|note)s?\b ?[\w.-]{0,8}+ ?(?:[:.–—-]|$|(?<=\d ))", re.IGNORECASE
)
# In ems, from baseline to baseline.
_MAX_ROW_STEP = 3.6  # a longer step leaves the table
_MAX_HEADER_STEP = 2.0  # after a longer one, a row of words heads another table
_MAX_WRAP_STEP = 1.4  # the lines of one cell
_LONG_TEXT_CHARS = 40  # a sentence, and seldom a cell
_MAX_LABEL_LINES = 5  # with no figures beside them; more are text
_MAX_HEADER_LINES = 4  # above the first line that has cells

_MAX_STACKED_HEADER_LINES = 12  # narrow columns may have a word on each line
_MAX_OVERHANG_EMS = 3  # by which a heading may begin before its first column
_TITLE_GAP = 1.8  # times the step below a title, that the step above it exceeds
_TITLE_SIZE = 1.15  # times that of the rows


def with_tables(lines: list[Line], horizontals: list[Rule]) -> Iterator[Line | Table]:
    """The lines in order, with a table in the place of those that make one."""
    done = 0
    index = 0
    while index < len(lines):
        if not _is_row(lines[index]) or _is_title(lines[index : index + 2]):
            index += 1
            continue
        end = _end(lines, index)
        start = _start(lines, index, end, done)
        if table := table_of(lines[start:end], horizontals):
            yield from lines[done:start]
            yield table
            done = end
        index = end
    yield from lines[done:]


def _is_row(line: Line) -> bool:
    """Whether a line has cells. A list's marker and its item are none, unless the item is a figure."""
    if len(line.spans) < 2 or _CAPTION.match(line.first.text):
        return False
    marker, text = line.first.text, line.spans[1].text
    is_bullet = len(marker) == 1 and not marker.isascii() and len(text) > _LONG_TEXT_CHARS
    is_list_item = len(line.spans) == 2 and (is_bullet or _LIST_MARKER.fullmatch(marker))
    return not is_list_item or is_value(text)


def _is_title(lines: list[Line]) -> bool:
    """Whether the first of two lines is a title on the left and a name on the right, well above what follows."""
    line, below = lines[0], lines[-1]
    is_two_names = len(line.spans) == 2 and all(len(span.text) > _LONG_TEXT_CHARS / 2 for span in line.spans)
    return is_two_names and line.bold and below.baseline - line.baseline > _MAX_HEADER_STEP * line.size


def _overlapped(span: TextSpan, line: Line) -> int:
    """How many of a row's cells a span stands over or under."""
    return len(overlapping(span, line.spans))


def _has_data(line: Line) -> bool:
    return any(is_data(span.text) for span in line.spans[1:])


def _end(lines: list[Line], start: int) -> int:
    """The index past the last line of a table whose first row is at `start`."""
    last_row = start
    widest = lines[start]
    data_rows = int(_has_data(widest))
    label_lines = 0  # since the last row
    for index in range(start + 1, len(lines)):
        line = lines[index]
        step = line.step_from(lines[index - 1]) / max(line.size, widest.size)
        if step > _MAX_ROW_STEP or _CAPTION.match(line.first.text):
            break
        if is_typed_rule(line):
            continue
        if _is_row(line):
            if data_rows > 1 and _is_sentence(line, widest):
                break
            is_set_apart = step > _MAX_HEADER_STEP or label_lines > 0
            if is_set_apart and _begins_another(line, widest, data_rows):
                break
            data_rows += _has_data(line)
            last_row, label_lines = index, 0
            if len(line.spans) >= len(widest.spans):
                widest = line
            continue
        is_in_first_column = line.left < widest.first.right
        is_group_header = not data_rows and not is_in_first_column and index - start < _MAX_STACKED_HEADER_LINES
        # A label may be centred over the rows of its group.
        is_band = not is_in_first_column and _is_between_rows(lines[index - 1 : index + 2], widest, data_rows)
        if _overlapped(line.last, widest) > 1 and not (is_group_header or is_band):
            break
        label_lines += is_in_first_column
        if label_lines > _MAX_LABEL_LINES:
            break
    return _with_wrapped_lines(lines, last_row)


def _is_between_rows(lines: list[Line], widest: Line, data_rows: int) -> bool:
    """Whether the second of three lines has one more row below it, and is not the title of another table."""
    above, line, below = lines[0], lines[1], lines[-1]
    is_set_apart = line.baseline - above.baseline > _TITLE_GAP * (below.baseline - line.baseline)
    is_row = len(below.spans) > max(len(widest.spans) / 2, 1) and (_has_data(below) or not data_rows)
    return is_row and not is_set_apart


def _is_sentence(line: Line, widest: Line) -> bool:
    """Whether a line is running text with a chance gap in it, which goes across the table's columns."""
    return any(len(span.text) > _LONG_TEXT_CHARS and _overlapped(span, widest) > 1 for span in line.spans)


def _begins_another(line: Line, widest: Line, data_rows: int) -> bool:
    """Whether a row after a gap is the header of another table, or does not fit this one's columns."""
    if data_rows > 1 and not _has_data(line) and (len(line.spans) > 2 or line.left > widest.first.right):
        return True
    return data_rows > 0 and sum(_overlapped(span, widest) != 1 for span in line.spans) > len(line.spans) / 2


def _with_wrapped_lines(lines: list[Line], last_row: int) -> int:
    """The end of the last row, whose cells may go on for some lines."""
    row = lines[last_row]
    end = last_row + 1
    while end < len(lines) and len(lines[end].spans) == 1:
        line = lines[end]
        is_close = line.baseline - lines[end - 1].baseline < _MAX_WRAP_STEP * line.size
        goes_on = line.left > row.first.right or line.first.text[0].islower()
        if not (is_close and goes_on and _overlapped(line.first, row) == 1):
            break
        end += 1
    return end


def _start(lines: list[Line], first_row: int, end: int, earliest: int) -> int:
    """Take in the lines above that stand over the columns of figures, such as "Year ended 31 May"."""
    widest = max(lines[first_row:end], key=lambda line: len(line.spans))
    start = first_row
    while start > max(earliest, first_row - _MAX_HEADER_LINES):
        line = lines[start - 1]
        is_close = lines[start].step_from(line) < _MAX_HEADER_STEP * line.size
        is_over_figures = line.left > widest.first.right and line.right < widest.right + 2 * line.size
        is_centred_title = (
            line.left < widest.spans[1].left - _MAX_OVERHANG_EMS * line.size or line.size > _TITLE_SIZE * widest.size
        )
        if not (is_close and is_over_figures) or is_centred_title:
            break
        start -= 1
    return start
