"""Write rows of cells as pipe tables."""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Row = list[str]

_NUMBER = re.compile(r"[-−–+(<>≤≥~±$€£¥ ]*+\.?\d[\d.,:/' ’–-]*+[%)*€ ]*+(?:\^\S++)?")
# Titles and notes above a header fill less than this share of the columns that the table's rows fill.
_HEADER_SHARE = 0.6
_MAX_TITLE_ROWS = 12  # above a header; an export may list its filters there

MAX_REPEATED_CHARS = 80
"""A cell that is merged down is repeated in each row, so that a row can be quoted alone, unless it is longer."""


def is_number(cell: str) -> bool:
    """Whether a cell is a figure, with any sign, currency, percent sign or footnote mark."""
    return _NUMBER.fullmatch(cell) is not None


def pipe_table(rows: Sequence[Row]) -> str:
    """The first row is the header. Each cell must be one line."""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(_line(row) for row in (header, ["---"] * width, *rows[1:]))


def sheet_blocks(rows: Sequence[Row]) -> Iterator[str]:
    """The Markdown of a sheet as people lay it out: titles above a header, and tables below or beside others."""
    strips = _tables_side_by_side([_trimmed(row) for row in rows])
    for part in itertools.chain.from_iterable(map(_stacked_tables, strips)):
        header = _header_index(part)
        for row in filter(None, part[:header]):
            yield " ".join(filter(None, row))
        if body := list(filter(None, part[header:])):
            margin = min(map(_first_filled, body))
            yield pipe_table(_with_group_names([row[margin:] for row in body]))


def _line(row: Row) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def _trimmed(row: Row) -> Row:
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return row[:end]


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _first_filled(row: Row) -> int:
    return next(column for column, cell in enumerate(row) if cell)


class _Strip(NamedTuple):
    """The columns between two empty ones."""

    start: int
    rows: dict[int, Row]
    """The rows that have anything in these columns, by their index."""


def _tables_side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """Split at each empty column that has a table of its own on its right. Others only space out one table."""
    start = 0
    for left, right in itertools.pairwise(_strips(rows)):
        if _are_two_tables(left, right):
            yield [_trimmed(row[start : right.start]) for row in rows]
            start = right.start
    yield [row[start:] for row in rows]


def _strips(rows: list[Row]) -> list[_Strip]:
    used = {column for row in rows for column in itertools.compress(itertools.count(), row)}
    starts = sorted(column for column in used if column - 1 not in used)
    if len(starts) < 2:
        return []
    strips = []
    for start, end in itertools.pairwise([*starts, max(used) + 1]):
        parts = enumerate(_trimmed(row[start:end]) for row in rows)
        strips.append(_Strip(start, {index: part for index, part in parts if part}))
    return strips


def _are_two_tables(left: _Strip, right: _Strip) -> bool:
    """Figures after a gap belong to the names on their left. Another table starts elsewhere, or has its own names."""
    if min(max(map(len, strip.rows.values())) for strip in (left, right)) < 2:
        return False
    header, *body = right.rows.values()
    if abs(min(right.rows) - min(left.rows)) > 1 and _filled(header) > 1 and not any(map(is_number, header)):
        return len(left.rows[min(left.rows)]) > 1 or _has_names(body)  # on the left, one cell may be a title
    ends_in_figures = any(is_number(row[-1]) for row in left.rows.values())
    return _has_names(body) and (ends_in_figures or left.rows.keys() != right.rows.keys())


def _has_names(rows: list[Row]) -> bool:
    """Whether most of these rows begin with words."""
    return sum(bool(row[0]) and not is_number(row[0]) for row in rows) > len(rows) / 2


def _stacked_tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Split at each empty row that has figures above it, and a new header below."""
    start = 0
    for index in range(2, len(rows)):
        if rows[index] or _filled(rows[index - 1]) < 2 or not any(map(is_number, rows[index - 1][1:])):
            continue
        below = [row for row in rows[index + 1 : index + _MAX_TITLE_ROWS] if _filled(row) > 1]
        has_table_above = _filled(rows[index - 2]) > 1
        if has_table_above and len(below) > 1 and _is_header_of(below[0], below[1]):
            yield rows[start:index]
            start = index + 1
    yield rows[start:]


def _is_header_of(row: Row, below: Row) -> bool:
    is_words = not any(any(map(str.isdigit, cell)) for cell in row) and _filled(row) >= _filled(below)
    return is_words and any(map(is_number, below[1:]))


def _with_group_names(rows: list[Row]) -> list[Row]:
    """Make one header of two rows, where the first names groups of columns and leaves the rest of each empty."""
    if len(rows) < 3:
        return rows
    groups, names, data = rows[:3]
    if _filled(groups) > _HEADER_SHARE * _filled(names) or len(groups) > len(names) or not _is_header_of(names, data):
        return rows
    header = []
    group = ""
    for above, name in itertools.zip_longest(groups, names, fillvalue=""):
        group = above or group
        header.append(f"{group} {name}".strip())
    return [header, *rows[2:]]


def _header_index(rows: list[Row]) -> int:
    """Where the table begins. For rows that make no table, their number."""
    widths = {index: width for index, width in enumerate(map(_filled, rows)) if width > 1}
    if not widths:
        return len(rows)
    usual_width = max(statistics.multimode(widths.values()))
    first_wide = min(widths)
    for index, row in enumerate(rows[first_wide : first_wide + _MAX_TITLE_ROWS], first_wide):
        if index in widths and len(row) >= _HEADER_SHARE * usual_width:
            is_field = row[0].endswith(":")  # such as "Exported:", "3 May"
            is_set_apart = rows[index + 1 : index + 2] == [[]] and widths[index] < usual_width
            if not (is_field or is_set_apart):
                return index
    return first_wide
