"""Gather the rows and cells of tables."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html import tables
from citelode.convert.html.blocks import BULLET, Cell, Container, TextBlock
from citelode.convert.html.escape import escape
from citelode.convert.html.walk import icons
from citelode.convert.html.walk.builder import Builder, Handler, Leave, OpenTable
from citelode.convert.html.walk.listings import enter_listing
from citelode.convert.html.walk.nodes import Attributes, number_in
from citelode.core.text import inert

# Highlighters that give each line of a listing a row.
_LISTING_TABLE = re.compile(r"js-file-line-container|hljs-ln|code-?lines|highlight-?table")


def _enter_table(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """A table is walked like any box. Only at its end is it clear whether it holds data."""
    if _LISTING_TABLE.search(attributes.get("class") or "") and node.css_first("pre, th") is None:
        enter_listing(builder, node, tag, attributes)
        return None
    builder.open_box(node, "table", attributes)
    # DocBook and AsciiDoc set an admonition's icon beside its text with a table.
    frames_admonition = builder.admonition is not None and builder.admonition.start == len(builder.blocks)
    builder.tables.append(OpenTable(is_layout=frames_admonition or attributes.get("role") in ("presentation", "none")))
    return _leave_table


def _leave_table(builder: Builder) -> None:
    builder.end_block()
    table = builder.tables.pop()
    if not table.is_layout:
        rows = tables.without_title(table.rows)
        if tables.is_data(rows):
            _merge_cells(builder, rows)
        elif tables.is_list_of_records(rows):
            _make_records(builder, rows)
    builder.close_box()


def _make_records(builder: Builder, rows: tables.Rows) -> None:
    """Cells that hold listings or tables fit in no pipe table. Each row becomes a list item, with its columns named."""
    outer = builder.container
    depth = outer.depth if outer else 0
    header, *body = rows
    names = [" ".join(block.text for block in cell.blocks).rstrip(":") for cell in header]
    for cell in header:
        for block in cell.blocks:
            block.text, block.pieces = "", ()
    for row in body:
        record = None
        for name, cell in zip(names, row, strict=True):
            if not cell.blocks:
                continue
            label = f"{escape(inert(name))}: " if name else ""
            item = Container(record or outer, BULLET, depth + 1, builder.box, label)
            record = record or item
            for block in cell.blocks:
                _move_into(block, item, outer)


def _move_into(block: TextBlock, item: Container, outer: Container | None) -> None:
    """Put `item` between a block and `outer`."""
    if block.container is outer:
        block.container = item
        return
    container = block.container
    while container is not None and container is not item:
        if container.outer is outer:
            container.outer = item
        container = container.outer


def _merge_cells(builder: Builder, rows: tables.Rows) -> None:
    """Put one block in place of those of the cells. A caption stays a block of its own."""
    box, layout = builder.box, builder.layout
    start = builder.boxes[box].start
    in_cells = [block for row in rows for cell in row for block in cell.blocks]
    table = TextBlock(
        kind="table",
        text=" ".join(block.text for block in in_cells if block.text),
        pieces=(),
        box=box,
        container=builder.container,
        link_characters=sum(block.link_characters for block in in_cells),
        link_count=sum(block.link_count for block in in_cells),
        has_pager=any(block.has_pager for block in in_cells),
        rows=rows,
    )
    merged = set(in_cells)
    captions = [block for block in layout.blocks[start:] if block not in merged]
    builder.replace_content([*captions, table])


def _enter_row(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    if builder.tables:
        builder.tables[-1].rows.append([])
    return builder.open_box(node, "tr", attributes)


def _enter_cell(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    if not builder.tables or not builder.tables[-1].rows:
        return builder.open_box(node, tag, attributes)
    table = builder.tables[-1]
    row_group = builder.boxes[builder.boxes[builder.box].parent]
    cell = Cell((), is_header=tag == "th" or row_group.tag == "thead")
    if attributes:
        cell.column_span = _span(attributes, "colspan") or 1
        cell.row_span = _span(attributes, "rowspan")
    table.rows[-1].append(cell)
    table.in_cell = True
    builder.open_box(node, tag, attributes)
    start = len(builder.blocks)

    def leave(builder: Builder) -> None:
        if builder.pieces:
            builder.end_block()
        # One more than a table of data may have is enough to tell that this is not one.
        cell.blocks = builder.blocks[start : start + tables.MAX_CELL_BLOCKS + 1]
        is_blank = not attributes and node.first_child is None
        if not is_blank and not any(block.text for block in cell.blocks):
            cell.icon = icons.label_of(node)
            if cell.icon and builder.admonition and attributes.get("class") == "icon":
                builder.add_label(cell.icon)
        builder.close_box()
        table.in_cell = False

    return leave


def _span(attributes: Attributes, name: str) -> int:
    if name in attributes:
        return number_in(attributes, name, 1)
    return number_in(attributes, f"aria-{name}", 1) if "role" in attributes else 1


# Tables that are made of other elements, by ARIA roles or by styles.

_TABLE_TAGS = frozenset({"table", "tr", "td", "th"})
_NEUTRAL_TAGS = frozenset({"div", "span", "section", "ul", "li", "p"})


def _is_neutral(tag: str) -> bool:
    """Whether a tag leaves it to a role or a style to say what the element is."""
    return tag in _NEUTRAL_TAGS or "-" in tag


def _is_between_cells(builder: Builder) -> bool:
    return bool(builder.tables) and not builder.tables[-1].in_cell


def enter_styled_table(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if _is_neutral(tag) and tag != "span":
        return _enter_table(builder, node, tag, attributes)
    return builder.enter_by_tag(node, tag, attributes)


def enter_styled_row(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if (_is_neutral(tag) or tag == "a") and _is_between_cells(builder):
        return _enter_row(builder, node, tag, attributes)
    return builder.enter_by_tag(node, tag, attributes)


def enter_styled_cell(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if tag in _TABLE_TAGS or not _is_between_cells(builder):
        return builder.enter_by_tag(node, tag, attributes)
    is_header = attributes.get("role") in ("columnheader", "rowheader") or "Head" in (attributes.get("class") or "")
    return _enter_cell(builder, node, "th" if is_header else "td", attributes)


HANDLERS: dict[str, Handler] = {"table": _enter_table, "tr": _enter_row, "td": _enter_cell, "th": _enter_cell}
BY_ROLE: dict[str | None, Handler] = {
    **dict.fromkeys(("table", "grid", "treegrid"), enter_styled_table),
    "row": enter_styled_row,
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), enter_styled_cell),
}
BY_CLASS: dict[str, Handler] = {
    **dict.fromkeys(("table", "d-table", "divTable"), enter_styled_table),
    **dict.fromkeys(("table-row", "d-table-row", "divTableRow"), enter_styled_row),
    **dict.fromkeys(("table-cell", "d-table-cell", "divTableCell", "divTableHead"), enter_styled_cell),
}
