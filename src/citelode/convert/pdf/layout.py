"""Put a page's lines and tables into reading order."""

import dataclasses

from citelode.convert.pdf import bidi
from citelode.convert.pdf.columns import regions
from citelode.convert.pdf.lines import lines_of
from citelode.convert.pdf.model import Line, Sheet, Table, TextSpan
from citelode.convert.pdf.tables.extent import with_tables
from citelode.convert.pdf.tables.ruled import ruled_tables


def in_reading_order(sheet: Sheet, lines: list[Line]) -> list[Line | Table]:
    spans = [span for line in lines for span in line.spans]
    # While the columns are found, a span as wide as each ruled table stands in for it.
    tables: dict[TextSpan, Table] = {}
    taken: set[TextSpan] = set()
    for table, held in ruled_tables(sheet, spans + sheet.turned):
        tables[TextSpan("table", table.left, table.right, table.top + 1, size=1.0, monospaced=True)] = table
        taken.update(held)
    if tables:
        lines = lines_of([*(span for span in spans if span not in taken), *tables])

    items: list[Line | Table] = []
    for region in regions(lines):
        pending: list[Line] = []
        for line in region:
            here = [tables[span] for span in line.spans if span in tables]
            if not here:
                pending.append(line)
                continue
            items += [*with_tables(pending, sheet.horizontals), *here]
            pending = lines_of(span for span in line.spans if span not in tables)
        items += with_tables(pending, sheet.horizontals)
    items = _with_parts_joined(items)
    # Turned text comes last, each piece apart from the others.
    for number, span in enumerate(span for span in sheet.turned if span not in taken):
        items.append(Line([dataclasses.replace(span, baseline=sheet.height * (number + 2), is_turned=True)]))
    return [_in_reading_direction(item) if isinstance(item, Table) else item for item in items]


def _with_parts_joined(items: list[Line | Table]) -> list[Line | Table]:
    """Rows without a header, right after a table with the same columns, are more of that table."""
    joined: list[Line | Table] = []
    for item in items:
        before = joined[-1] if joined else None
        if isinstance(item, Table) and isinstance(before, Table) and not item.header and before.has_columns_of(item):
            before.rows += item.rows
        else:
            joined.append(item)
    return joined


def _in_reading_direction(table: Table) -> Table:
    if bidi.is_mostly_right_to_left("".join(table.header + table.rows[0])):
        return dataclasses.replace(table, header=table.header[::-1], rows=[row[::-1] for row in table.rows])
    return table
