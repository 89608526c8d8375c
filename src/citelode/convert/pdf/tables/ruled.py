"""Tables whose cells are marked by a grid of rules."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from citelode.convert.grid import MAX_REPEATED_CHARS
from citelode.convert.pdf import bidi
from citelode.convert.pdf.hyphens import joined_lines
from citelode.convert.pdf.lines import lines_of
from citelode.convert.pdf.model import Column, Line, Rule, Sheet, Table, TextSpan
from citelode.convert.pdf.tables import unruled
from citelode.convert.pdf.tables.rows import TableLine, add_to_cell, is_data, is_value, rows_of

_TOUCH = 3.0  # points by which two rules may miss each other
_MIN_CELL = 5.0  # points; nearer rules are a double one
_MIN_FILLED_SHARE = 0.25  # the grid of a chart is emptier
_MAX_HEADER_ROWS = 4  # more are the first rows of a table with merged cells
_MAX_CELLS = 20_000  # graph paper has more

_EMPTY_LINE_STEP = 1.9  # ems from baseline to baseline
_MIN_SPANS = 4  # two rows of two cells
_SIDE_BY_SIDE_SHARE = 0.125  # of the lines in cells; fewer are figures with a unit or a note


@dataclass(slots=True, eq=False)
class _Cell:
    """A cell, with the rows and columns of the grid that it covers."""

    top: int
    left: int
    bottom: int
    right: int
    spans: list[TextSpan] = field(default_factory=list)
    lines: Sequence[Line] = ()
    text: str = ""


def ruled_tables(sheet: Sheet, spans: list[TextSpan]) -> Iterator[tuple[Table, list[TextSpan]]]:
    """Each table, with the spans that it holds."""
    taken: set[TextSpan] = set()
    # The smallest come first, since a frame may stand around several tables.
    for grid in sorted(_grids(sheet.horizontals, sheet.verticals), key=lambda grid: grid.area):
        inside = [span for span in spans if grid.holds(span) and span not in taken]
        found = _table(grid, inside, sheet.horizontals) if len(inside) >= _MIN_SPANS else None
        if not found:
            continue
        table, held = found
        if not table.header:
            held += _take_header_above(table, held, [span for span in spans if span not in taken], sheet)
        taken.update(held)
        yield table, held


def _take_header_above(table: Table, held: list[TextSpan], spans: list[TextSpan], sheet: Sheet) -> list[TextSpan]:
    """Give a table the header that stands just above its grid, if there is one. Returns the header's spans."""
    above = lines_of(
        span for span in spans if span.baseline < table.baseline and table.left < span.centre < table.right
    )
    header: list[Line] = []
    edge = table.baseline
    for line in reversed(above[-_MAX_HEADER_ROWS:]):
        is_over_columns = len(line.spans) > 1 or (header and line.left > (2 * table.left + table.right) / 3)
        if edge - line.baseline > 2 * line.size or not is_over_columns:
            break
        header.insert(0, line)
        edge = line.baseline
    whole = unruled.table_of(header + lines_of(held), sheet.horizontals) if header else None
    if not whole or not whole.header or whole.rows[0] != table.rows[0]:
        return []
    table.header = whole.header
    return [span for line in header for span in line.spans]


class _Grid:
    """Rules that touch each other."""

    def __init__(self, horizontals: list[Rule], verticals: list[Rule]) -> None:
        self.xs = _edges(verticals, horizontals)
        self.ys = _edges(horizontals, verticals)
        self.area = (self.xs[-1] - self.xs[0]) * (self.ys[-1] - self.ys[0])
        self._horizontals, self._verticals = horizontals, verticals

    def holds(self, span: TextSpan) -> bool:
        return self.ys[0] < span.middle < self.ys[-1] and self.xs[0] < span.centre < self.xs[-1]

    def cells(self) -> list[list[_Cell]]:
        """For each row and column, the cell that covers it."""
        height, width = len(self.ys) - 1, len(self.xs) - 1
        walls = _drawn(self._verticals, self.xs, self.ys)
        ceilings = _drawn(self._horizontals, self.ys, self.xs)
        cells: list[list[_Cell]] = []
        for row in range(height):
            cells.append([])
            edges = [0, *(column for column in range(1, width) if (column, row) in walls), width]
            for left, right in itertools.pairwise(edges):
                above = cells[row - 1][left] if row else None
                if above and above.bottom > row and (above.left, above.right) == (left, right):
                    cell = above
                else:
                    bottom = row + 1
                    while bottom < height and not any((bottom, column) in ceilings for column in range(left, right)):
                        bottom += 1
                    cell = _Cell(row, left, bottom, right)
                cells[row] += [cell] * (right - left)
        return cells


def _grids(horizontals: list[Rule], verticals: list[Rule]) -> Iterator[_Grid]:
    """The connected components of the rules, each grown from one horizontal rule until it reaches no more."""
    if not (horizontals and verticals):
        return
    y, left, right = np.array(horizontals).T[:, :, None]
    x, top, bottom = np.array(verticals).T
    touches = (left - _TOUCH < x) & (x < right + _TOUCH) & (top - _TOUCH < y) & (y < bottom + _TOUCH)
    unvisited = touches.any(axis=1)
    while unvisited.any():
        level = np.arange(len(horizontals)) == unvisited.argmax()
        while True:
            upright = touches[level].any(axis=0)
            reached = touches[:, upright].any(axis=1)
            if (reached == level).all():
                break
            level = reached
        unvisited &= ~level
        grid = _Grid(list(itertools.compress(horizontals, level)), list(itertools.compress(verticals, upright)))
        if len(grid.xs) * len(grid.ys) < _MAX_CELLS:
            yield grid


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where rules stand, and where the crossing ones end, since a table may have no outer border."""
    ends = (min(rule.start for rule in crossing), max(rule.end for rule in crossing))
    positions = sorted([*ends, *(rule.position for rule in rules)])
    edges = positions[:1]
    for position in positions:
        if position - edges[-1] > _MIN_CELL:
            edges.append(position)
    return edges


def _drawn(rules: list[Rule], edges: list[float], crossing_edges: list[float]) -> set[tuple[int, int]]:
    """Each (edge, stretch between two crossing edges) along which a rule runs."""
    middles = [(start + end) / 2 for start, end in itertools.pairwise(crossing_edges)]
    drawn = set()
    for rule in rules:
        edge = bisect.bisect(edges, rule.position) - 1
        stretches = range(bisect.bisect(middles, rule.start), bisect.bisect(middles, rule.end))
        drawn.update([(edge, stretch) for stretch in stretches])
    return drawn


def _table(grid: _Grid, spans: list[TextSpan], horizontals: list[Rule]) -> tuple[Table, list[TextSpan]] | None:
    """The table and the spans that it holds. None for a frame or a chart."""
    rows = grid.cells()
    for span in spans:
        rows[bisect.bisect(grid.ys, span.middle) - 1][bisect.bisect(grid.xs, span.centre) - 1].spans.append(span)
    # A title or a note inside the frame is no row.
    divided = [index for index, row in enumerate(rows) if row[0] is not row[-1]]
    if not divided:
        return None
    rows = rows[divided[0] : divided[-1] + 1]
    cells = dict.fromkeys(itertools.chain.from_iterable(rows))
    filled = [cell for cell in cells if cell.spans]
    used = sorted({cell.left for cell in filled})
    if len(used) < 2 or len({cell.top for cell in filled}) < 2:
        return None
    held = []
    for cell in filled:
        held += cell.spans
        cell.lines = lines_of(cell.spans)
        cell.text = joined_lines([bidi.logical(line.text) for line in cell.lines])
    if _has_unruled_columns([line for cell in filled for line in cell.lines]):
        table = unruled.table_of(lines_of(held), horizontals)
        return (table, held) if table else None

    header_count = _header_count(rows)
    over_columns = [dict.fromkeys(row[column] for row in rows[:header_count]) for column in used]
    header = [" ".join(cell.text for cell in heads if cell.lines) for heads in over_columns if heads]
    body = []
    for index, row in enumerate(rows[header_count:], divided[0] + header_count):
        body += _body_rows(index, [row[column] for column in used])
    if not body or len(filled) < _MIN_FILLED_SHARE * len(cells):
        return None
    columns = [Column(grid.xs[column] + 1, grid.xs[column + 1] - 1) for column in used]  # within their rules
    is_bold = all(cell.lines[0].bold for cell in rows[0] if cell.lines)
    return Table(header, body, columns, grid.ys[divided[0]], is_bold), held


def _has_unruled_columns(lines: list[Line]) -> bool:
    """Whether many of the cells' lines hold figures side by side."""
    side_by_side = sum(len(line.spans) > 1 and is_value(line.last.text) for line in lines)
    return side_by_side > max(2, _SIDE_BY_SIDE_SHARE * len(lines))


def _header_count(rows: list[list[_Cell]]) -> int:
    """The first row, and those below it that divide its cells. None, if the first row is data already."""
    figures = _figures(rows[0][1:])
    if sum(figures) > len(figures) / 2:
        return 0
    count = 1
    for above, row in itertools.pairwise(rows[:-1][:_MAX_HEADER_ROWS]):
        divides = any(left is right for left, right in itertools.pairwise(above))
        if any(_figures(row)) or not (divides or row[0] is above[0]):
            break
        count += 1
    return count


def _figures(cells: list[_Cell]) -> list[bool]:
    """For each cell that has text, whether it opens with a figure."""
    return [is_data(cell.lines[0].text) for cell in cells if cell.lines]


def _body_rows(index: int, cells: list[_Cell]) -> list[list[str]]:
    """The rows between two rules: one, unless several lines of figures stand there."""
    own = {cell: cells.index(cell) for cell in cells if cell.top == index and cell.lines}
    if not own:
        return []
    if not _holds_several_rows([cell.lines for cell in own]):
        # A cell that is merged across stands in its first column. One that is merged down is repeated.
        row = [""] * len(cells)
        for cell in cells:
            if cell in own or len(cell.text) <= MAX_REPEATED_CHARS:
                row[cells.index(cell)] = cell.text
        return [row]
    column_of = {span: column for cell, column in own.items() for span in cell.spans}
    table_lines = []
    for line in lines_of(column_of):
        line_cells = [""] * len(cells)
        for span in line.spans:
            add_to_cell(line_cells, column_of[span], span.text)
        table_lines.append(TableLine(line_cells, line.baseline, line.size, line.bold))
    return rows_of(table_lines)


def _holds_several_rows(cells: list[Sequence[Line]]) -> bool:
    """Whether the lines of these cells are rows with no rule between them, and not text that wraps."""
    tall = [lines for lines in cells if len(lines) > 1]
    if len(tall) < 2:
        return False
    if any(sum(is_value(line.text) for line in lines) > 1 for lines in tall):
        return True
    labels = cells[0]
    # An empty line parts two rows, if it runs through the labels and the cells beside them.
    if any(_openings(labels) & _openings(lines) for lines in cells[1:]):
        return True
    has_even_lines = len(labels) > 2 and all(len(lines) == len(labels) for lines in cells)
    return has_even_lines and len({line.text[0].islower() for line in labels}) == 1


def _openings(lines: Sequence[Line]) -> set[int]:
    """The baselines of the lines that follow an empty one."""
    pairs = itertools.pairwise(lines)
    return {round(line.baseline) for above, line in pairs if line.step_from(above) > _EMPTY_LINE_STEP * line.size}
