"""Tables that go on from one page to the next."""

from collections.abc import Sequence

from citelode.convert.pdf import bidi
from citelode.convert.pdf.model import Extent, Item, Line, Table, overlapping
from citelode.convert.pdf.tables.rows import is_data

_SAME_EDGE = 20.0  # points; a table without rules begins where its text does
_LAST_ITEMS = 3  # a footer or a note may stand below a table that goes on


def has_same_columns(table: Table, other: Table) -> bool:
    return abs(table.left - other.left) < _SAME_EDGE and len(table.columns) == len(other.columns)


def carry_header(before: Table | None, items: list[Item]) -> Table | None:
    """Give a table that goes on from the page before its header again. Returns the table that ends this page."""
    if before and before.header:
        _take_last_rows(before, items)
        for index, item in enumerate(items[:2]):  # a running head may stand above it
            if isinstance(item, Table):
                _go_on(before, item, is_first=index == 0)
                break
    return next((item for item in reversed(items[-_LAST_ITEMS:]) if isinstance(item, Table)), None)


def _take_last_rows(before: Table, items: list[Item]) -> None:
    """One or two rows are too few to be known for a table, but for the columns that they stand in."""
    rows = []
    for item in items:
        spans = item.spans if isinstance(item, Line) and not item.first.is_aside else []
        places = _places(spans, before)
        if len(places) < 2:
            break
        row = _spread([bidi.logical(span.text) for span in spans], places, before)
        has_their_figures = any(_figures(row)) and _is_like_rows(row, before)
        if not (has_their_figures or len(places) == len(before.columns) > 2):
            break
        rows.append(row)
    if rows:
        items[: len(rows)] = [Table([], rows, before.columns, items[0].baseline)]


def _go_on(before: Table, table: Table, *, is_first: bool) -> None:
    # A column may be empty on this page.
    places = list(range(len(table.columns))) if has_same_columns(before, table) else _places(table.columns, before)
    if not places or [before.header[place] for place in places] == table.header:
        return
    rows = [_spread(row, places, before) for row in [table.header, *table.rows] if row]
    # What was taken for a header is a row if it lacks the real one's bold type, or has figures as the rows do.
    opens_with_row = (
        is_first and not table.has_bold_header and (before.has_bold_header or _is_like_rows(rows[0], before))
    )
    if table.header and not opens_with_row:
        return
    table.header, table.has_bold_header = before.header, before.has_bold_header
    table.rows, table.columns = rows, before.columns


def _places(extents: Sequence[Extent], table: Table) -> list[int]:
    """The column that each extent lies in. None at all, unless each lies in one of its own."""
    overlapped = [overlapping(extent, table.columns) for extent in extents]
    places = [each.start for each in overlapped if len(each) == 1]
    return places if len(set(places)) == len(extents) else []


def _spread(cells: list[str], places: list[int], table: Table) -> list[str]:
    by_place = dict(zip(places, cells, strict=True))
    return [by_place.get(place, "") for place in range(len(table.columns))]


def _is_like_rows(row: list[str], table: Table) -> bool:
    """Whether one of the table's rows has its figures in the same columns."""
    return _figures(row) in map(_figures, table.rows)


def _figures(row: list[str]) -> list[bool]:
    return list(map(is_data, row))
