"""Tell tables of data from tables that only arrange a page, and lay the former out as a grid."""

from collections.abc import Callable
from typing import NamedTuple

from citelode.convert.grid import MAX_REPEATED_CHARS
from citelode.convert.html.blocks import MAX_LABEL_LENGTH, Cell, Mark

Rows = list[list[Cell]]


class _CellLimit(NamedTuple):
    """A table with a larger cell than this is taken for layout."""

    blocks: int
    characters: int


MAX_CELL_BLOCKS = 30
_LIMIT_WITH_HEADER = _CellLimit(MAX_CELL_BLOCKS, 4000)  # layout tables rarely have a header, so this is generous
_LIMIT_WITHOUT_HEADER = _CellLimit(6, 800)
_HEADER_ROWS = 3
"""A header is looked for in this many rows: a title may stand above it."""
_MAX_SPAN = 50
# Spans may add only so many cells, which keeps the output in proportion to the input.
_ADDED_CELLS_PER_CELL = 4
_ADDED_CELLS_PER_TABLE = 1000


def is_data(rows: Rows) -> bool:
    """Whether the cells make sense as a grid, with each on one line."""
    rows_with_text = sum(1 for row in rows if any(block.text for cell in row for block in cell.blocks))
    has_columns = any(len([cell for cell in row if cell.blocks or cell.icon]) > 1 for row in rows)
    has_header = any(cell.is_header and cell.blocks for row in rows[:_HEADER_ROWS] for cell in row)
    if not has_columns or rows_with_text < (1 if has_header else 2):
        return False
    limit = _LIMIT_WITH_HEADER if has_header else _LIMIT_WITHOUT_HEADER
    return all(_fits_on_a_line(cell, limit) for row in rows for cell in row)


def without_title(rows: Rows) -> Rows:
    """A first row that is one cell across all the columns is a caption. As the header, it would name only one."""
    rows = [row for row in rows if row]
    if len(rows) < 2 or len(rows[0]) > 1:
        return rows
    return rows[1:] if rows[0][0].column_span >= max(map(len, rows)) > 1 else rows


def is_list_of_records(rows: Rows) -> bool:
    """Whether a table that is no grid of lines still has a header that names the cells of each row."""
    if len(rows) < 2 or len(rows[0]) < 2:
        return False
    header, *body = rows
    for cell in header:
        is_name = len(cell.blocks) <= 1 and all(len(block.text) <= MAX_LABEL_LENGTH for block in cell.blocks)
        if not cell.is_header or not is_name or not _fits_on_a_line(cell, _LIMIT_WITH_HEADER):
            return False
    for row in body:
        if len(row) != len(header) or any(len(cell.blocks) > MAX_CELL_BLOCKS for cell in row):
            return False
        if any(block.level in (1, 2) for cell in row for block in cell.blocks):
            return False
    return any(cell.blocks for row in body for cell in row)


def _fits_on_a_line(cell: Cell, limit: _CellLimit) -> bool:
    characters = 0
    for block in cell.blocks:
        is_long_listing = block.kind == "code" and "\n" in block.text
        if block.kind == "table" or block.level == 1 or is_long_listing:
            return False
        characters += len(block.text)
    return len(cell.blocks) <= limit.blocks and characters <= limit.characters


def grid(rows: Rows, text_of: Callable[[Cell], str]) -> list[list[str]]:
    """The table's text with spans resolved and empty columns gone. The first row is the header, and may be blank."""
    lines = [line for line in _with_spans_resolved(rows, text_of) if any(line)]
    used_columns = {column for line in lines for column, text in enumerate(line) if text}
    lines = [[text for column, text in enumerate(line) if column in used_columns] for line in lines]
    width = len(used_columns)
    if not lines or not _starts_with_header(rows, width):
        lines.insert(0, [])
    lines[0] += [""] * (width - len(lines[0]))
    return lines


class _RowSpan(NamedTuple):
    last_row: int
    text: str


def _with_spans_resolved(rows: Rows, text_of: Callable[[Cell], str]) -> list[list[str]]:
    spare_cells = _ADDED_CELLS_PER_CELL * sum(map(len, rows)) + _ADDED_CELLS_PER_TABLE
    row_spans: dict[int, _RowSpan] = {}  # by column
    lines = []

    def fill_from_above(line: list[str], row_number: int) -> None:
        nonlocal spare_cells
        while spare_cells > 0 and len(line) in row_spans and row_spans[len(line)].last_row >= row_number:
            line.append(row_spans[len(line)].text)
            spare_cells -= 1

    for row_number, row in enumerate(rows):
        line: list[str] = []
        for cell in row:
            fill_from_above(line, row_number)
            width = min(cell.column_span, _MAX_SPAN) if spare_cells > 0 else 1
            spare_cells -= width - 1
            for text in [text_of(cell)] + [""] * (width - 1):
                if cell.row_span > 1:
                    repeated = text if len(text) <= MAX_REPEATED_CHARS else ""
                    row_spans[len(line)] = _RowSpan(row_number + cell.row_span - 1, repeated)
                line.append(text)
        fill_from_above(line, row_number)
        lines.append(line)
    return lines


def _starts_with_header(rows: Rows, width: int) -> bool:
    filled_rows = ([cell for cell in row if cell.blocks] for row in rows)
    first = next(filter(None, filled_rows), [])
    if all(cell.is_header or _is_bold(cell) for cell in first):
        return True
    # Unmarked, a first row is a header unless it holds figures, or the table is a list of names and values.
    has_figures = any(cell.blocks[0].text[:1].isdigit() for cell in first)
    return width > 2 and not first[0].is_header and not has_figures


def _is_bold(cell: Cell) -> bool:
    opening = cell.blocks[0].pieces[:3]
    return any(isinstance(piece, Mark) and piece.style == "strong" for piece in opening)
