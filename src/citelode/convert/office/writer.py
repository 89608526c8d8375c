"""Write anydoc's document model as Markdown."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from citelode.convert import grid
from citelode.convert.html.escape import code_span, escape, escape_line_starts
from citelode.convert.numerals import item_label
from citelode.convert.office.effects import Additions, typed
from citelode.convert.office.symbols import with_private_signs
from citelode.core.markdown import fenced
from citelode.core.page import Link
from citelode.core.text import one_line

if TYPE_CHECKING:
    import anydoc

_LIST_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class OfficeWriter:
    """The writer of one document. It numbers the notes and collects the links as it goes."""

    def __init__(self, additions: Additions, *, is_sheet: bool, is_deck: bool) -> None:
        self._additions = additions
        self._is_sheet = is_sheet
        self._is_deck = is_deck
        self._note_numbers: dict[str | None, int] = {}
        self.links: list[Link] = []

    def document(self, document: anydoc.Document) -> str:
        """A sheet's text boxes go under its heading. A workbook of one sheet has none, and they come first."""
        unplaced = self._additions.text_boxes
        blocks = []
        for block in document.blocks:
            blocks.append(self._block(block))
            if block.kind == "heading" and block.content:
                blocks += unplaced.pop(block.content[0].text or "", ())
        blocks[:0] = itertools.chain(*unplaced.values())
        for note in document.notes:
            blocks.append(f"{self._note_mark(note.id)}: {one_line(self._blocks(note.blocks))}")
        return self._additions.added_to("\n\n".join(filter(None, blocks)))

    def _blocks(self, blocks: Sequence[anydoc.Block] | None, separator: str = "\n\n") -> str:
        return separator.join(filter(None, map(self._block, blocks or ())))

    def _block(self, block: anydoc.Block) -> str:
        kind = block.kind
        if kind == "paragraph":
            return escape_line_starts(self._inlines(block.content).strip())
        if kind == "heading":
            words = one_line(self._inlines(block.content, stress=False))
            return f"{'#' * (block.level or 1)} {words}" if words else ""
        if kind == "block_quote":
            label = "Speaker's notes: " if self._is_deck else ""  # a deck has no other quotations
            return textwrap.indent(label + self._blocks(block.blocks), "> ", lambda line: True)
        if kind == "code_block":
            return fenced((block.text or "").rstrip(), block.lang or "")
        if kind == "math":
            return f"$${block.text}$$"
        if block.list:
            return self._list(block.list)
        if block.table:
            return self._table(block.table)
        return "---"

    def _list(self, items: anydoc.List) -> str:
        lines = []
        for number, item in enumerate(items.items, items.start):
            # Markdown counts only in digits, and a text may refer to "item (b)", so other labels follow a bullet.
            if items.marker == "bullet":
                marker, label = "- ", ""
            elif items.marker == "decimal" and not item.marker_label:
                marker, label = f"{number}. ", ""
            else:
                marker, label = "- ", f"{item.marker_label or item_label(number, _LIST_STYLES[items.marker]) + '.'} "
            first = item.blocks[0] if item.blocks else None
            if first and first.kind == "heading":  # OpenDocument numbers a heading by putting it in a list
                number_text = (label or marker).removeprefix("- ")
                lines.append(self._blocks(item.blocks).replace("# ", f"# {number_text}", 1) + "\n")
                continue
            if first and first.list and len(item.blocks) == 1:  # it only carries a list that starts at a deeper level
                lines.append(self._block(first) + "\n")
                continue
            has_paragraphs = sum(block.kind != "list" for block in item.blocks) > 1
            body = self._blocks(item.blocks, "\n\n" if has_paragraphs else "\n")
            lines.append(marker + label + textwrap.indent(body, " " * len(marker)).lstrip(" "))
        return "\n".join(lines).rstrip()

    def _table(self, table: anydoc.Table) -> str:
        slots = table.grid
        is_one_column = all(len(row) == 1 for row in slots)
        if table.kind == "layout" or (is_one_column and not self._is_sheet):
            return self._blocks([block for row in slots for slot in row if slot.cell for block in slot.cell.blocks])
        write = grid.sheet_blocks if self._is_sheet else _text_table
        return "\n\n".join(write(self._rows(slots)))

    def _rows(self, slots: list[list[anydoc.CellSlot]]) -> list[grid.Row]:
        rows: list[grid.Row] = []
        for row_slots in slots:
            row: grid.Row = []
            for column, slot in enumerate(row_slots):
                if cell := slot.cell:
                    row.append(self._cell(cell))
                elif slot.origin_col == column and slot.origin_row is not None and slot.origin_row < len(rows):
                    above = rows[slot.origin_row][column]
                    row.append(above if len(above) <= grid.MAX_REPEATED_CHARS else "")
                else:
                    row.append("")
            rows.append(row)
        return _with_groups_joined(rows, slots)

    def _cell(self, cell: anydoc.Cell) -> str:
        texts = []
        for block in cell.blocks:
            content = block.content
            texts.append(self._inlines(content, stress=False) if content is not None else self._block(block))
        return " ".join(" ".join(texts).split())

    def _inlines(self, inlines: Sequence[anydoc.Inline] | None, *, stress: bool = True) -> str:
        pieces: list[str] = []
        for marks, group in itertools.groupby(inlines or (), lambda inline: _marks(inline, stress)):
            if marks is None:
                pieces += map(self._object, group)
            else:
                text = "".join([self._additions.marked_runs.get(id(inline), inline.text or "") for inline in group])
                pieces.append(_styled(text, marks))
        return typed(with_private_signs("".join(pieces)))

    def _object(self, inline: anydoc.Inline) -> str:
        """Anything in a line that is not a run of text."""
        kind = inline.kind
        if kind == "link":
            return self._link(inline)
        if kind == "image":
            return escape(one_line(inline.alt or ""))
        if kind == "note_ref":
            return self._note_mark(inline.note_id)
        if kind == "line_break":
            return "\n"
        if kind == "math":
            return f"${inline.text}$"
        if kind == "checkbox":
            return "[x] " if inline.checked else "[ ] "
        return ""

    def _link(self, link: anydoc.Inline) -> str:
        words = self._inlines(link.content)
        target = link.target.value if link.target else ""
        if not target.lower().startswith(("http://", "https://", "mailto:")):  # a bookmark, or a file of the author's
            return words
        self.links.append(Link(url=target, text=one_line(words)))
        return f"[{words}]({target.replace(' ', '%20')})" if self._additions.options.links else words

    def _note_mark(self, note_id: str | None) -> str:
        number = self._note_numbers.setdefault(note_id, len(self._note_numbers) + 1)
        return f"[^{number}]"


def _marks(inline: anydoc.Inline, stress: bool) -> str | None:
    """The Markdown that opens a run of text, or None for what is not text."""
    if inline.kind != "text":
        return None
    style = inline.style
    if style is None:
        return ""
    if style.code:
        return "`"
    marks = "~~" if style.strike else ""
    if stress and style.bold:
        marks += "**"
    if stress and style.italic:
        marks += "*"
    return marks


def _styled(text: str, marks: str) -> str:
    words = text.strip()
    if not marks or not words:
        return escape(text)
    if marks == "`":
        return text.replace(words, code_span(words))
    return text.replace(words, marks + escape(words, among_marks=True) + marks[::-1])


def _text_table(rows: list[grid.Row]) -> Iterator[str]:
    """A table of a text or a slide. One cell across the top is its title."""
    rows = [row for row in rows if any(row)]
    if len(rows) > 2 and not any(rows[0][1:]) and all(rows[1][1:]):
        yield rows.pop(0)[0]
    if rows:
        yield grid.pipe_table(rows)


def _with_groups_joined(rows: list[grid.Row], slots: list[list[anydoc.CellSlot]]) -> list[grid.Row]:
    """Make one header of two rows, where "2024" stands over both "Plan" and "Actual"."""
    for index, row in enumerate(rows[:-1]):
        if not any(row[1:]):  # a title, or an empty row
            continue
        below = rows[index + 1]
        origins = [column if slot.cell else slot.origin_col or 0 for column, slot in enumerate(slots[index])]
        grouped = [column for column, origin in enumerate(origins) if origin != column and row[origin]]
        if len(below) != len(row) or not grouped or not all(below[column] for column in grouped):
            return rows
        if any(grid.is_number(below[column]) and len(below[column]) != len("2024") for column in grouped):
            return rows
        names = [dict.fromkeys((row[origin], name)) for origin, name in zip(origins, below, strict=True)]
        return [*rows[:index], [" ".join(parts).strip() for parts in names], *rows[index + 2 :]]
    return rows
