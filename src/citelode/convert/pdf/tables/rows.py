"""Turn the printed lines of a table, already cut into columns, into its header and its rows."""

import itertools
import re
import statistics
from dataclasses import dataclass

from citelode.convert.grid import is_number
from citelode.convert.pdf import bidi
from citelode.convert.pdf.hyphens import joined_lines

_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4}+)?(?:\W.{0,6})?")
_NO_VALUE = frozenset(["-", "–", "—", "$—", "$-", "—%", "n/a", "N/A", "NA", "..", "...", "†", "‡", "#", "*"])
# In ems, from baseline to baseline.
_OVERLAPPING = 0.8  # a cell that is centred beside one of two lines
_MAX_WRAP_STEP = 1.6  # the lines of one cell are nearer
_ROW_GAP = 1.2  # times the step between the lines of one cell

_FULL = 0.8  # of the characters of its column's longest line, since letters differ in width
_NEARLY_ALL = 0.8  # of the lines of a table of figures
_MIN_SEPARATED_SHARE = 0.7  # of the lines that look like the start of a row
_RECENT_LINES = 4  # of a row, that a line is compared with. All of them would take quadratic time.


def is_value(cell: str) -> bool:
    """A figure, or the mark for a missing one."""
    return is_number(cell) or cell in _NO_VALUE


def is_data(cell: str) -> bool:
    """A figure that would not head a column, as a year would."""
    return is_value(cell) and not _YEAR.fullmatch(cell)


@dataclass(slots=True)
class TableLine:
    """One printed line of a table."""

    cells: list[str]
    baseline: float
    size: float
    bold: bool
    below_rule: bool = False
    label_is_full: bool = False
    """The text of the first column reaches that column's right edge, so it may go on in the next line."""
    left: float = 0.0

    @property
    def has_values(self) -> bool:
        return any(is_value(cell) for cell in self.cells[1:])

    @property
    def is_label(self) -> bool:
        return not any(self.cells[1:])


def add_to_cell(cells: list[str], column: int, text: str) -> None:
    if text.endswith("..."):  # a typewritten leader
        text = text.rstrip(". ") or text
    cells[column] = f"{cells[column]} {bidi.logical(text)}".lstrip()


def stacked(lines: list[list[str]]) -> list[str]:
    """One row from several lines of cells."""
    if len(lines) == 1:
        return lines[0]
    return [joined_lines([cell for cell in column if cell]) for column in zip(*lines, strict=True)]


def rows_of(lines: list[TableLine]) -> list[list[str]]:
    """Join the lines of the rows whose cells wrap."""
    separators = _separators(lines)
    widths = [max(map(len, column)) for column in zip(*(line.cells for line in lines), strict=True)]
    rows = [[lines[0]]]
    for index, (line, following) in enumerate(itertools.zip_longest(lines[1:], lines[2:])):
        if separators and not _clashes(rows[-1], line):
            continues = not separators[index]
        else:
            continues = _continues(rows[-1], line, following, widths)
        if continues:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [stacked([line.cells for line in row]) for row in rows]


def _separators(lines: list[TableLine]) -> list[bool] | None:
    """Between which lines a row ends, if rules or wider gaps show that. Figures need no such help."""
    if sum(line.has_values for line in lines) > _NEARLY_ALL * len(lines):
        return None
    size = statistics.median(line.size for line in lines)
    steps = [below.baseline - above.baseline for above, below in itertools.pairwise(lines)]
    by_rule = [line.below_rule for line in lines[1:]]
    wrap_step = min((step for step in steps if step > _OVERLAPPING * size), default=size)
    by_gap = [step > _ROW_GAP * wrap_step for step in steps]
    openings = sum(bool(line.cells[0]) and not line.is_label and not line.cells[0][0].islower() for line in lines)
    fitting = (each for each in (by_rule, by_gap) if any(each) and sum(each) + 1 >= _MIN_SEPARATED_SHARE * openings)
    return next(fitting, None) if wrap_step < _MAX_WRAP_STEP * size else None


def _clashes(row: list[TableLine], line: TableLine) -> bool:
    """Whether the line has a figure in a column where the row has one already."""
    columns = [column for column, cell in enumerate(line.cells) if is_value(cell)]
    return any(is_value(above.cells[column]) for above in row[-_RECENT_LINES:] for column in columns)


def _continues(row: list[TableLine], line: TableLine, following: TableLine | None, widths: list[int]) -> bool:
    """Whether a line goes on with a row, by its words. `widths` are the columns', in characters."""
    above = row[-1]
    step = (line.baseline - above.baseline) / line.size
    if line.below_rule or step > _MAX_WRAP_STEP or _clashes(row, line):
        return False
    if step < _OVERLAPPING:
        return True
    label = line.cells[0]
    if all(each.is_label for each in row[-_RECENT_LINES:]):  # the start of a long label, or the name of a group of rows
        if above.cells[0].endswith(":") or above.bold != line.bold:
            return False
        if not label or label[0].islower() or label[0] == "(":
            return True
        heads_indented_rows = following and line.left > above.left + 2 and following.left > line.left - 1
        return above.label_is_full and not heads_indented_rows
    if line.has_values:
        return False
    if not label:
        return True
    # A cell's lines follow each other, so text under a gap begins another.
    if not above.cells[0] or (not line.is_label and _is_short(above, line, widths)):
        return False
    first_label = row[0].cells[0]
    return (label[0].islower() and not first_label[:1].islower()) or label[0] == "("


def _is_short(above: TableLine, line: TableLine, widths: list[int]) -> bool:
    """Whether a cell ends above with room for the first word below, which it would then have taken if it went on."""
    return any(
        cell and len(start) + len(cell.partition(" ")[0]) < _FULL * width
        for start, cell, width in zip(above.cells, line.cells, widths, strict=True)
    )
