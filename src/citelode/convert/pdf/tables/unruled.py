"""Make a table of lines whose columns are marked only by the gaps between them."""

import bisect
import itertools
import re

from citelode.convert.pdf.model import Column, Line, Rule, Table, TextSpan, overlapping
from citelode.convert.pdf.tables.rows import TableLine, add_to_cell, is_data, is_value, rows_of, stacked

_UNITS = re.compile(r"\((?:\S++ ){0,2}in (?:thousands|millions|billions)\b", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\d{1,5}")
_MAX_HEADER_LINES = 12  # narrow columns may have a word on each line
_MAX_HEADING_CHARS = 40  # a longer cell is a definition
_GROUP_DIGITS = 3  # a space may also part the thousands of one figure
_MAX_COLUMNS = 60  # a plot or a map has more
_MIN_FILLED_SHARE = 0.45  # the labels of a chart or a diagram fill less
_MAX_SPANNING_SHARE = 0.2  # lines of text with chance gaps in them have more

_FULL_RULE_SHARE = 0.7  # of the table's width; a shorter rule underlines a heading or a sum
_BAND_OFFSET_EMS = 1.5  # the text of the outer columns may stop short of the edges
_WORD_EMS = 4  # the room that a word needs
_MIN_WRAPPED_LABEL_CHARS = 25  # a shorter label did not need another line
_MAX_DASH_CHARS = 3  # "---" may be a missing value
_FEW_LINES = 4  # of the labels between a header and its figures
_OVERLAPPING_EMS = 0.8  # from baseline to baseline, where two lines stand side by side
_MAX_LABEL_INDENT_EMS = 6  # a line that begins further in has no label
_MIN_FIGURE_SHARE = 1 / 3  # of the cells of a bold row; a header has fewer
_MAX_OFF_CENTRE = 1 / 3  # of a column's width; a heading half a column off stands over that column
_MIN_FULL_ROW_SHARE = 1 / 3  # the other rows only name groups
_MIN_CONTENTS_SHARE = 1 / 3  # of the lines of a table of contents, that end in a page number
_MIN_CODE_SHARE = 0.8  # of the lines of a listing, that are monospaced
_MIN_ROWS = 3  # two lines of words align by chance


def table_of(lines: list[Line], horizontals: list[Rule]) -> Table | None:
    """None if the lines do not line up as a table's do."""
    typed_rules = [Rule(line.baseline, line.left, line.right) for line in lines if is_typed_rule(line)]
    lines = [line for line in lines if not is_typed_rule(line)]
    if len(lines) < 2:
        return None
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    rules_above = _rules_above(lines, sorted(horizontals + typed_rules))
    is_below_rule = [sum(rule.length for rule in rules) > _FULL_RULE_SHARE * (right - left) for rules in rules_above]
    header_count = _header_count(lines, is_below_rule)
    bands = {
        line
        for above, line, below, below_rule in zip(lines, lines[1:], lines[2:], is_below_rule[1:], strict=False)
        if _is_band(line, above, below, (left + right) / 2, below_rule=below_rule)
    }
    if header_count and lines[header_count - 1] in bands:
        header_count -= 1
    header_lines, body = lines[:header_count], lines[header_count:]
    columns = _columns([line for line in body if line not in bands], header_lines)
    if len(columns) < 2:
        return None

    table_lines = []
    spanning = 0  # cells that cross a gap between columns
    for above, line, below_rule in zip([None, *body], body, is_below_rule[header_count:], strict=False):
        cells = [""] * len(columns)
        for span in line.spans:
            covered = range(1) if line in bands else _covered(span, columns)
            spanning += len(covered) > 1 and len(line.spans) > 1
            for number, text in _figures_for(span, covered) or [(covered[0], span.text)]:
                add_to_cell(cells, number, text)
        is_full = (
            line.first.right > columns[0].right - _WORD_EMS * line.size
            and len(line.first.text) > _MIN_WRAPPED_LABEL_CHARS
        )
        is_apart = below_rule or line in bands or above in bands
        table_lines.append(TableLine(cells, line.baseline, line.size, line.bold, is_apart, is_full, line.left))
    rows = rows_of(table_lines)
    if spanning > _MAX_SPANNING_SHARE * len(body) * len(columns) or not _is_plausible(lines, rows, header_count):
        return None
    header_cells = [
        _header_cells(line, columns, rules, below)
        for line, rules, below in zip(header_lines, rules_above[1:], [*header_lines[1:], None], strict=False)
    ]
    return Table(stacked(header_cells), rows, columns, lines[0].baseline - lines[0].size, lines[0].bold)


def _is_band(line: Line, above: Line, below: Line, centre: float, *, below_rule: bool) -> bool:
    """Whether a line names a group of rows, and is centred across the table. Units in brackets belong to the header."""
    span = line.first
    if len(line.spans) > 1 or abs(span.centre - centre) > _BAND_OFFSET_EMS * span.size or span.text[0] == "(":
        return False
    # The next line of a wrapped cell is flush with the cells above and below it, or has their centre.
    cells = above.spans + below.spans
    if len(below.spans) < 2 or span.text[0].islower() or any(abs(span.left - cell.left) < 1 for cell in cells):
        return False
    return below_rule or (span.bold and not below.bold) or all(abs(span.centre - cell.centre) > 1 for cell in cells)


def is_typed_rule(line: Line) -> bool:
    """A row of hyphens or equals signs, as typewritten tables have."""
    text = line.first.text
    return len(text) > _MAX_DASH_CHARS and text[0] in "-=" and not line.text.strip("-=+ ")


def _figures_for(span: TextSpan, covered: range) -> list[tuple[int, str]]:
    """Each column with its figure, if wide figures of several columns have only a space between them."""
    if len(covered) < 2:
        return []
    words = [word for word in span.text.split() if not word.startswith("...")]
    if len(words) != len(covered) or not all(is_value(word) and len(word) > _GROUP_DIGITS for word in words):
        return []
    return list(zip(covered, words, strict=True))


def _rules_above(lines: list[Line], horizontals: list[Rule]) -> list[list[Rule]]:
    """For each line, the rules between it and the line before."""
    rules: list[list[Rule]] = [[]]
    for above, line in itertools.pairwise(lines):
        first = bisect.bisect(horizontals, (above.baseline,))
        last = bisect.bisect(horizontals, (line.baseline - line.size / 2,))
        rules.append(horizontals[first:last])
    return rules


def _header_count(lines: list[Line], is_below_rule: list[bool]) -> int:
    """How many lines stand above the first row of data."""
    limit = min(_MAX_HEADER_LINES, len(lines) - 1)
    left = min(line.left for line in lines)
    first_data = next((index for index in range(limit + 1) if _is_data_line(lines, index, left)), None)
    if first_data and first_data < limit and _ends_ruled_header(lines, first_data, is_below_rule):
        return first_data + 1
    ruled = [index for index in range(1, (limit if first_data is None else first_data) + 1) if is_below_rule[index]]
    if first_data is None:  # a table of words
        if ruled:
            return ruled[0]
        bold_count = len(list(itertools.takewhile(lambda line: line.bold, lines)))
        if 0 < bold_count <= limit:
            return bold_count
        # Terms and their definitions have no header.
        return 0 if max(len(span.text) for span in lines[0].spans) > _MAX_HEADING_CHARS else 1
    count = ruled[-1] if ruled and first_data - ruled[-1] < _FEW_LINES else first_data
    # The name of the first group of rows, or the start of a long label, is no part of the header.
    second_column = min(line.first.right for line in lines[first_data : first_data + 3])
    while count and count not in ruled and len(lines[count - 1].spans) == 1 and lines[count - 1].left < second_column:
        count -= 1
    labelled = [index for index in range(count) if len(lines[index].spans) > 1 and lines[index].left < second_column]
    if not ruled and len(labelled) > 2 and not lines[labelled[1]].bold:  # rows of words come before the first figure
        return labelled[0] + 1
    return count


def _ends_ruled_header(lines: list[Line], index: int, is_below_rule: list[bool]) -> bool:
    """Whether a line of figures is the last of a header, in which ranges or sizes head the columns."""
    above = lines[index - 1]
    is_under_headings = len(above.spans) > 1 and above.left > lines[index].first.right
    return is_under_headings and is_below_rule[index + 1] and not any(is_below_rule[: index + 1])


def _is_data_line(lines: list[Line], index: int, table_left: float) -> bool:
    line = lines[index]
    # Figures may be centred beside a label of two lines.
    is_beside_label = index > 0 and line.baseline - lines[index - 1].baseline < _OVERLAPPING_EMS * line.size
    left = min(line.left, lines[index - 1].left) if is_beside_label else line.left
    figures = sum(is_data(span.text) for span in line.spans[1:])
    # A bold heading may end in a date.
    has_figures = figures > 0 and (figures >= _MIN_FIGURE_SHARE * (len(line.spans) - 1) or not line.bold)
    return has_figures and left < table_left + _MAX_LABEL_INDENT_EMS * line.size


def _columns(body: list[Line], header: list[Line]) -> list[Column]:
    """The fullest lines lay the columns down, and the others widen them."""
    columns: list[Column] = []
    for line in sorted(body, key=lambda line: -len(line.spans)):
        for span in line.spans:
            _add(span, line, columns, may_widen=len(line.spans) > 1)
        if len(columns) > _MAX_COLUMNS:
            return []
    if columns and header and len(header[-1].spans) > 1:
        for span in header[-1].spans:
            _add(span, header[-1], columns, may_widen=span.left > columns[0].right)
    # A heading that is not over its figures, or a label that is indented, has made two columns of one.
    while len(columns) > 1:
        gaps = [
            (after.left - before.right, index)
            for index, (before, after) in enumerate(itertools.pairwise(columns))
            if before.lines.isdisjoint(after.lines) and not _are_both_headed(before, after, header)
        ]
        if not gaps:
            break
        _, index = min(gaps)
        before, after = columns[index : index + 2]
        columns[index : index + 2] = [Column(before.left, after.right, before.lines | after.lines)]
    return columns


def _are_both_headed(before: Column, after: Column, header: list[Line]) -> bool:
    """Whether a line of the header has other words over the one than over the other."""
    pairs = ((overlapping(before, line.spans), overlapping(after, line.spans)) for line in header)
    return any(one and other and one != other for one, other in pairs)


def _add(span: TextSpan, line: Line, columns: list[Column], *, may_widen: bool) -> None:
    """Give a span a column of its own, or count it to the one that it lies in. One across several tells nothing."""
    found = overlapping(span, columns)
    if not found:
        columns.insert(found.start, Column(span.left, span.right, {line}))
    elif len(found) == 1:
        column = columns[found.start]
        column.lines.add(line)
        if may_widen or found.start == 0:
            column.left, column.right = min(column.left, span.left), max(column.right, span.right)


def _covered(span: TextSpan, columns: list[Column]) -> range:
    """The columns that a span overlaps, or else the next one, or else the last."""
    found = overlapping(span, columns)
    nearest = min(found.start, len(columns) - 1)
    return found or range(nearest, nearest + 1)


def _header_cells(line: Line, columns: list[Column], rules_below: list[Rule], below: Line | None) -> list[str]:
    """A heading over several columns goes into each of them, so that each has its full name."""
    cells = [""] * len(columns)
    if len(line.spans) == 1 and _UNITS.match(line.text):  # it holds for every column, wherever it is centred
        return [line.text, *cells[1:]]
    groups = _even_groups(line, columns) if below and len(below.spans) > len(line.spans) else None
    for index, span in enumerate(line.spans):
        covered = _covered(span, columns)
        underline = next((rule for rule in rules_below if rule.runs_past(span)), None)
        # A rule under this heading alone shows how far it reaches.
        if underline and sum(map(underline.runs_past, line.spans)) == 1 and underline.start > columns[0].right:
            under = [number for number, column in enumerate(columns) if underline.runs_past(column)]
            covered = range(under[0], under[-1] + 1) if under else covered
        elif groups and span.left > columns[0].right:
            covered = groups[index - len(line.spans)]
        elif covered[0] == 0:
            covered = range(1)
        for number, text in _figures_for(span, covered) or [(number, span.text) for number in covered]:
            add_to_cell(cells, number, text)
    return cells


def _even_groups(line: Line, columns: list[Column]) -> list[range] | None:
    """The columns of each heading, if the headings are centred over equal groups of them."""
    headings = [span for span in line.spans if span.left > columns[0].right]
    for first in (1, 2):
        width, rest = divmod(len(columns) - first, len(headings) or len(columns))
        if width < 2 or rest:
            continue
        groups = [range(start, start + width) for start in range(first, len(columns), width)]
        if all(
            _is_centred(span, columns[group.start : group.stop]) for span, group in zip(headings, groups, strict=True)
        ):
            return groups
    return None


def _is_centred(heading: TextSpan, group: list[Column]) -> bool:
    """Over the group as a whole, and not over one of its columns, whose own heading it would begin."""
    left, right = group[0].left, group[-1].right
    return abs(heading.centre - (left + right) / 2) < (right - left) / len(group) * _MAX_OFF_CENTRE


def _is_plausible(lines: list[Line], rows: list[list[str]], header_count: int) -> bool:
    """Charts, listings and tables of contents line up too."""
    full_rows = [row for row in rows if len(row) - row.count("") > 1]
    width = len(rows[0])
    cells = [cell for row in full_rows for cell in row if cell]
    figures = sum(is_value(cell) for row in full_rows for cell in row[1:] if cell)
    row_count = len(full_rows) + min(header_count, 1)
    min_rows = 2 if width > 2 and figures > 1 else _MIN_ROWS
    is_sparse = len(cells) < _MIN_FILLED_SHARE * width * len(full_rows) or len(full_rows) < _MIN_FULL_ROW_SHARE * len(
        rows
    )
    if row_count < min_rows or is_sparse:
        return False
    is_code = sum(line.monospaced for line in lines) > _MIN_CODE_SHARE * len(lines) and figures < len(cells) / 2
    return not is_code and not _is_contents(lines)


def _is_contents(lines: list[Line]) -> bool:
    """Whether dots lead to page numbers, which never fall."""
    led = [line.last.text for line in lines if len(line.spans) > 1 and line.spans[-2].has_leader]
    numbers = [int(text) for text in led if _PAGE_NUMBER.fullmatch(text)]
    return len(numbers) > _MIN_CONTENTS_SHARE * len(lines) and numbers == sorted(numbers)
