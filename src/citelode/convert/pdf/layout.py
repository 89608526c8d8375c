"""Put a page's lines and tables into reading order."""

import dataclasses
from collections import defaultdict

from citelode.convert.pdf import bidi
from citelode.convert.pdf.columns import regions
from citelode.convert.pdf.hyphens import joined_lines
from citelode.convert.pdf.lines import lines_of
from citelode.convert.pdf.model import Item, Line, Sheet, Table, TextSpan
from citelode.convert.pdf.tables.continued import has_same_columns
from citelode.convert.pdf.tables.extent import with_tables
from citelode.convert.pdf.tables.ruled import ruled_tables

_MAX_HEAD_STEP = 3.5  # ems from the foot of a turned head to the first row
_MAX_TURNED_SPANS = 200  # a map has more


def in_reading_order(sheet: Sheet, lines: list[Line]) -> list[Item]:
    """The lines, column by column, with each ruled table in its place."""
    spans = [span for line in lines for span in line.spans]
    # While the columns are found, a span as wide as each ruled table stands in for it.
    tables: dict[TextSpan, Table] = {}
    taken: set[TextSpan] = set()
    for table, held in ruled_tables(sheet, spans + sheet.turned):
        tables[TextSpan("table", table.left, table.right, table.baseline + 1, size=1.0, monospaced=True)] = table
        taken.update(held)
    heads = _column_heads([span for span in sheet.turned if span not in taken], lines)
    if tables or heads:
        lines = lines_of([*(span for span in spans if span not in taken), *tables, *set(heads.values())])
        taken.update(heads)

    items: list[Item] = []
    for region in regions(lines):
        for line in region:
            here = [tables[span] for span in line.spans if span in tables] if tables else []
            items += [*here, *lines_of(span for span in line.spans if span not in tables)] if here else [line]
        if region:
            region[-1].ends_column = True
    # Turned text comes last, each piece apart from the others.
    for number, span in enumerate(span for span in sheet.turned if span not in taken):
        items.append(Line([dataclasses.replace(span, baseline=sheet.height * (number + 2), is_aside=True)]))
    return items


def _column_heads(turned: list[TextSpan], lines: list[Line]) -> dict[TextSpan, TextSpan]:
    """The heads of narrow columns are turned on their side. For each such span, a level one just above its column."""
    heads: dict[TextSpan, TextSpan] = {}
    for row in lines if 1 < len(turned) < _MAX_TURNED_SPANS else ():
        over = [
            span
            for span in turned
            if span not in heads and 0 < row.baseline - span.baseline < _MAX_HEAD_STEP * row.size
        ]
        by_cell: dict[TextSpan, list[TextSpan]] = defaultdict(list)
        for span in over:  # a head may have several lines
            by_cell[min(row.spans, key=lambda cell: abs(cell.centre - span.centre))].append(span)
        if len(by_cell) < 2:
            continue
        foot = max(span.baseline for span in over)
        height = max(span.height for span in over)
        for line in lines:  # the head of the first column stays level, anywhere beside them
            if foot - height < line.baseline < row.baseline and line.right < min(span.left for span in over):
                for span in line.spans:
                    span.baseline = foot
        for cell, parts in by_cell.items():
            text = joined_lines([span.text for span in parts])
            heads |= dict.fromkeys(parts, TextSpan(text, cell.left, cell.right, foot, parts[0].size, height=height))
    return heads


def with_unruled_tables(items: list[Item], sheet: Sheet) -> list[Item]:
    """Find the tables that have no grid. None reaches over a heading, or into the next column."""
    found: list[Item] = []
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Line) and not item.first.is_aside:
            lines.append(item)
            if item.ends_column:
                found += with_tables(lines, sheet.horizontals)
                lines = []
        else:
            found += [*with_tables(lines, sheet.horizontals), item]
            lines = []
    found += with_tables(lines, sheet.horizontals)
    found = _with_parts_joined(found)
    for table in found:
        if isinstance(table, Table) and bidi.is_mostly_right_to_left("".join(table.header + table.rows[0])):
            for row in (table.header, *table.rows):
                row.reverse()  # its first column is on the right
    return found


def _with_parts_joined(items: list[Item]) -> list[Item]:
    """Rows without a header, right after a table with the same columns, are more of that table."""
    joined: list[Item] = []
    for item in items:
        before = joined[-1] if joined else None
        if isinstance(item, Table) and isinstance(before, Table) and not item.header and has_same_columns(before, item):
            before.rows += item.rows
        else:
            joined.append(item)
    return joined
