"""Write the pages of a PDF as Markdown."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from citelode.convert import grid
from citelode.convert.pdf import bidi, margins
from citelode.convert.pdf.bookmarks import place_bookmarks
from citelode.convert.pdf.headings import is_heading, letters, set_levels, with_labels_joined
from citelode.convert.pdf.hyphens import Spellings, joined_lines
from citelode.convert.pdf.layout import in_reading_order, with_unruled_tables
from citelode.convert.pdf.lines import BULLETS, assemble
from citelode.convert.pdf.model import Heading, Item, Line, Sheet
from citelode.convert.pdf.paragraphs import is_code, paragraphs
from citelode.convert.pdf.tables.continued import carry_header
from citelode.core.markdown import fenced
from citelode.core.page import Page
from citelode.core.text import PDF_PAGE_MARK

_MAX_INDENT = 120  # characters, however small the type
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?: |$)|```|~~~|>|\||<[A-Za-z/!?]|[-=_* ]++$")
_FOOTNOTE = re.compile(r"\^(\d++)")
_LINK_GOES_ON = re.compile(r"\](\([^()\s]++\))([,;:.]? ?)\[(?=[^\[\]]*+\]\1)")  # in another font, or on the next line
_LIST_MARKER = re.compile(r"- |\d{1,2}[.)] ")
_MAX_NESTING_EMS = 5.0  # an item further in belongs to another column

_MIN_NESTING_EMS = 0.8  # numbers of different widths shift an item by less
_EMPTY_LINE_STEP = 1.6  # times the leading of a listing


def write(sheets: Sequence[Sheet], *, keep_margins: bool, kind: str = "pdf") -> Page:
    """The text, titled by the largest of its first headings. In a "pdf", each page follows its mark.

    With `keep_margins`, running heads and page and line numbers stay, and comments follow their page.
    """
    pages = [assemble(sheet.spans) for sheet in sheets]
    body_size = _body_size(pages)
    heads = margins.running_heads(pages, sheets, body_size)
    if keep_margins:
        for head in heads:
            head.first.is_aside = True
    else:
        pages = margins.without_line_numbers([[line for line in lines if line not in heads] for lines in pages])
    vocabulary = Spellings(line.text for lines in pages for line in lines)
    laid_out = list(map(in_reading_order, sheets, pages))
    place_bookmarks(laid_out, sheets, body_size)
    blocks_by_page = []
    last_table = None
    for sheet, items in zip(sheets, laid_out, strict=True):
        with_tables = with_unruled_tables(items, sheet)
        last_table = carry_header(last_table, with_tables)
        blocks_by_page.append(_with_footnotes_moved(with_labels_joined(_blocks(with_tables, body_size, vocabulary))))

    headings = [[block for block in blocks if isinstance(block, Heading)] for blocks in blocks_by_page]
    set_levels(list(itertools.chain.from_iterable(headings)))
    pieces = []
    anchors: dict[str, int] = {}
    offset = 0
    for number, (sheet, blocks) in enumerate(zip(sheets, blocks_by_page, strict=True), 1):
        anchors[f"page={number}"] = offset
        if keep_margins:
            blocks += [f"(Comment) {comment}" for comment in sheet.comments]
        if sheet.is_recognised:
            blocks.insert(0, "(Read by OCR)")
        if kind == "pdf":
            blocks.insert(0, f"[Page {number}]")
        for block in blocks:
            # A section opens by its bookmark's title too, where that is not the one printed.
            if isinstance(block, Heading) and not letters(block.text).endswith(letters(block.bookmark)):
                anchors.setdefault(block.bookmark, offset)
            pieces.append(block if isinstance(block, str) else f"{'#' * block.level} {block.text}")
            offset += len(pieces[-1]) + len("\n\n")
    first_headings = next(filter(None, headings[:2]), [])
    title = max(first_headings, key=attrgetter("size")).text if first_headings else ""
    return Page(title=title, markdown="\n\n".join(pieces), kind=kind, anchors=anchors)


def _body_size(pages: Sequence[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for line in itertools.chain.from_iterable(pages):
        # The small type of tables must not outvote the text around them.
        sizes[round(line.size, 1)] += len(line.first.text) if len(line.spans) == 1 else 1
    return max(sizes, key=sizes.__getitem__, default=10.0)


def _with_footnotes_moved(blocks: list[str | Heading]) -> list[str | Heading]:
    """Put each footnote at the end of the section that refers to it, and not under a later heading of its page."""
    sections: list[list[str | Heading]] = [[]]
    referring: dict[str, list[str | Heading]] = {}
    for block in blocks:
        if isinstance(block, Heading):
            sections.append([block])
        elif footnote := _FOOTNOTE.match(block):
            referring.get(footnote[1], sections[-1]).append(block)
        else:
            sections[-1].append(block)
            referring |= dict.fromkeys(_FOOTNOTE.findall(block), sections[-1])
    return list(itertools.chain.from_iterable(sections))


def _blocks(items: list[Item], body_size: float, vocabulary: Spellings) -> Iterator[str | Heading]:
    lines: list[Line] = []
    for item in [*items, None]:
        if isinstance(item, Line):
            lines.append(item)
            continue
        yield from _text_blocks(lines, body_size, vocabulary)
        lines = []
        if isinstance(item, Heading):
            yield item
        elif item:
            yield grid.pipe_table([item.header or [""] * len(item.rows[0]), *item.rows])


def _text_blocks(lines: list[Line], body_size: float, vocabulary: Spellings) -> Iterator[str | Heading]:
    open_items: list[tuple[float, int]] = []  # for each list item that may hold others, its x and its indent
    for group in paragraphs(lines):
        block = _listing(group) if all(map(is_code, group)) else _prose(group, body_size, vocabulary)
        marker = _LIST_MARKER.match(block) if isinstance(block, str) else None
        if not marker:
            open_items = []
            yield block
            continue
        left, size = group[0].left, group[0].size
        while open_items and not _MIN_NESTING_EMS * size < left - open_items[-1][0] < _MAX_NESTING_EMS * size:
            open_items.pop()
        indent = open_items[-1][1] if open_items else 0
        open_items.append((left, indent + marker.end()))
        yield " " * indent + marker.string


def _listing(lines: list[Line]) -> str:
    """Code, with the indentation and empty lines that it has on the page."""
    left = min(line.left for line in lines)
    widths = [line.first.width / len(line.first.text) for line in lines]
    character_width = max(statistics.median(widths), 1.0)
    steps = [line.baseline - above.baseline for above, line in itertools.pairwise(lines)]
    leading = max(min(steps, default=0), lines[0].size)
    texts = []
    for line, step in zip(lines, [0, *steps], strict=True):
        if step > _EMPTY_LINE_STEP * leading:
            texts.append("")
        text = ""
        for span in line.spans:
            column = min(round((span.left - left) / character_width), _MAX_INDENT)
            text = (text + " " if text else "").ljust(column) + bidi.logical(span.text)
        texts.append(" " + text if PDF_PAGE_MARK.match(text) else text)
    return fenced("\n".join(texts))


def _prose(lines: list[Line], body_size: float, vocabulary: Spellings) -> str | Heading:
    text = joined_lines([_line_text(line) for line in lines], vocabulary)
    if "](" in text:
        text = _LINK_GOES_ON.sub(r"\2", text)
    if is_heading(text, lines, body_size):
        return Heading(text, round(lines[0].size), lines[0].baseline)
    if text[0] in BULLETS and len(text) > 1:
        return "- " + text[1:].lstrip()
    # Text must pass neither for our page marks nor for Markdown's own.
    return "\\" + text if _BLOCK_SYNTAX.match(text) or PDF_PAGE_MARK.match(text) else text


def _line_text(line: Line) -> str:
    text = line.first.text
    for before, span in itertools.pairwise(line.spans):
        if before.has_leader:
            text += " …"
        elif before.text[-1].isdigit() and span.text[0].isdigit():  # a space would make one figure of two
            text += " |"
        text += " " + span.text
    return bidi.logical(text)
