"""Tables that go on from one page to the next."""

from citelode.convert.pdf import bidi
from citelode.convert.pdf.model import Item, Line, Table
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
        spans = item.spans if isinstance(item, Line) and not item.spans[0].is_aside else []
        places = _places([(span.left, span.right) for span in spans], before)
        row = _spread([bidi.logical(span.text) for span in spans], places, before) if places else []
        is_like_rows = any(_figures(row)) and _figures(row) in map(_figures, before.rows)
        if len(places) < 2 or not (is_like_rows or len(places) == len(before.columns) > 2):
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
    if table.header:
        # What was taken for a header is a row if it lacks the real one's bold type, or has figures as the rows do.
        is_like_rows = _figures(rows[0]) in map(_figures, before.rows)
        if not is_first or table.has_bold_header or not (before.has_bold_header or is_like_rows):
            return
    table.header, table.has_bold_header = before.header, before.has_bold_header
    table.rows, table.columns = rows, before.columns


def _places(stretches: list[tuple[float, float]], table: Table) -> list[int]:
    """The column that each stretch lies in. None at all, unless each lies in one of its own."""
    overlapped = [
        [place for place, (start, end) in enumerate(table.columns) if start < right and left < end]
        for left, right in stretches
    ]
    places = [each[0] for each in overlapped if len(each) == 1]
    return places if len(set(places)) == len(stretches) else []


def _spread(cells: list[str], places: list[int], table: Table) -> list[str]:
    by_place = dict(zip(places, cells, strict=True))
    return [by_place.get(place, "") for place in range(len(table.columns))]


def _figures(row: list[str]) -> list[bool]:
    return list(map(is_data, row))
