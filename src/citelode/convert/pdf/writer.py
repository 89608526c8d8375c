"""Write the pages of a PDF as Markdown."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from citelode.convert import grid
from citelode.convert.pdf import bidi, margins
from citelode.convert.pdf.hyphens import Spellings, joined_lines
from citelode.convert.pdf.layout import in_reading_order
from citelode.convert.pdf.lines import BULLETS, assemble
from citelode.convert.pdf.model import Line, Sheet, Table
from citelode.convert.pdf.paragraphs import is_code, paragraphs
from citelode.convert.pdf.tables.rows import is_data
from citelode.core.markdown import fence_for
from citelode.core.page import Page
from citelode.core.text import PDF_PAGE_MARK

_HEADING_SIZE = 1.14  # times the size of the body text
_MIN_BOLD_HEADING_SIZE = 0.94
# A long bold line, or one in capitals, may be smaller: it is no label of a chart, but the title of a table.
_MIN_TITLE_SIZE = 0.75
_MIN_TITLE_CHARS = 25
_MAX_HEADING_CHARS = 160
_MAX_BOLD_HEADING_CHARS = 100
_MAX_HEADING_LINES = 3
_MAX_LABEL_CHARS = 11  # such as "2.1" or "Appendix B", set apart before a heading
_DEEPEST_LEVEL = 4
_MAX_INDENT = 120
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])((?:\.\d{1,2}){1,4})\.? ")
_CAPTION = re.compile(r"(?:table|figure|fig\.|source:|note:) ?[\w.-]{0,3}\d", re.IGNORECASE)
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?: |$)|```|~~~|>|\||<[A-Za-z/!?]|[-=_* ]++$")
_LIST_MARKER = re.compile(r"- |\d{1,2}[.)] ")
_MAX_NESTING_EMS = 5.0

_LAST_ITEMS = 3  # a footer or a note may stand below a table that goes on
_MIN_NESTING_EMS = 0.8
_EMPTY_LINE_STEP = 1.6  # times the leading of a listing
_MAX_SPACES_BEFORE_STOP = 6  # a short heading may end in a full stop


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    size: int


def write(sheets: Sequence[Sheet], *, keep_margins: bool, kind: str = "pdf") -> Page:
    """The text, titled by the largest of its first headings. In a "pdf", each page follows its mark.

    With `keep_margins`, running heads and page and line numbers stay.
    """
    pages = [assemble(sheet.spans) for sheet in sheets]
    body_size = _body_size(pages)
    if not keep_margins:
        pages = margins.without_running_heads(pages, [sheet.height for sheet in sheets], body_size)
        pages = margins.without_line_numbers(pages)
    vocabulary = Spellings(lambda: " ".join([span.text for lines in pages for line in lines for span in line.spans]))
    blocks_by_page = []
    last_table = None
    for sheet, lines in zip(sheets, pages, strict=True):
        items = in_reading_order(sheet, lines)
        last_table = _carry_header(last_table, items)
        blocks_by_page.append(list(_blocks(items, body_size, vocabulary)))

    headings = [[block for block in blocks if isinstance(block, _Heading)] for blocks in blocks_by_page]
    levels = _levels(list(itertools.chain.from_iterable(headings)))
    pieces = []
    anchors = {}
    offset = 0
    for number, (sheet, blocks) in enumerate(zip(sheets, blocks_by_page, strict=True), 1):
        texts = [block if isinstance(block, str) else _heading_line(block, levels) for block in blocks]
        if sheet.is_recognised:
            texts.insert(0, "(Read by OCR)")
        if kind == "pdf":
            texts.insert(0, f"[Page {number}]")
        pieces.append("\n\n".join(texts))
        anchors[f"page={number}"] = offset
        offset += len(pieces[-1]) + len("\n\n")
    first_headings = next(filter(None, headings[:2]), [])
    title = max(first_headings, key=attrgetter("size")).text if first_headings else ""
    return Page(title=title, markdown="\n\n".join(pieces), kind=kind, anchors=anchors)


def _body_size(pages: Sequence[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for line in itertools.chain.from_iterable(pages):
        # The small type of tables must not outvote the text around them.
        sizes[round(line.size, 1)] += len(line.spans[0].text) if len(line.spans) == 1 else 1
    return max(sizes, key=sizes.__getitem__, default=10.0)


def _carry_header(last_table: Table | None, items: list[Line | Table]) -> Table | None:
    """Give a table that goes on from the page before its header again. Returns the table that ends this page."""
    tables = [(index, item) for index, item in enumerate(items) if isinstance(item, Table)]
    if not tables:
        return None
    index, first = tables[0]
    is_at_top = index < 2  # a running head may stand above it
    if last_table and last_table.header and is_at_top and _goes_on(last_table, first, is_first=index == 0):
        if first.header:
            first.rows.insert(0, first.header)
        first.header, first.has_bold_header = last_table.header, last_table.has_bold_header
    index, last = tables[-1]
    return last if index >= len(items) - _LAST_ITEMS else None


def _goes_on(before: Table, table: Table, *, is_first: bool) -> bool:
    if not before.has_columns_of(table) or table.header == before.header:
        return False
    if not table.header or (is_first and before.has_bold_header and not table.has_bold_header):
        return True
    # What was taken for a header is a row if it has figures where the rows do, or if nothing marks it as one.
    kinds = [[is_data(cell) for cell in row] for row in (table.header, table.rows[0], before.rows[-1])]
    return is_first and kinds[0] == kinds[1] == kinds[2] and not table.has_bold_header


def _blocks(items: list[Line | Table], body_size: float, vocabulary: Spellings) -> Iterator[str | _Heading]:
    lines: list[Line] = []
    for item in [*items, None]:
        if isinstance(item, Line):
            lines.append(item)
            continue
        yield from _text_blocks(lines, body_size, vocabulary)
        lines = []
        if item:
            yield grid.pipe_table([item.header or [""] * len(item.rows[0]), *item.rows])


def _text_blocks(lines: list[Line], body_size: float, vocabulary: Spellings) -> Iterator[str | _Heading]:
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
    widths = [(line.spans[0].right - line.left) / len(line.spans[0].text) for line in lines]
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
    code = "\n".join(texts)
    return f"{fence_for(code)}\n{code}\n{fence_for(code)}"


def _prose(lines: list[Line], body_size: float, vocabulary: Spellings) -> str | _Heading:
    text = joined_lines([_line_text(line) for line in lines], vocabulary)
    if _is_heading(text, lines, body_size):
        return _Heading(text, round(lines[0].size))
    if text[0] in BULLETS and len(text) > 1:
        return "- " + text[1:].lstrip()
    # Text must pass neither for our page marks nor for Markdown's own.
    return "\\" + text if _BLOCK_SYNTAX.match(text) or PDF_PAGE_MARK.match(text) else text


def _line_text(line: Line) -> str:
    text = line.spans[0].text
    for before, span in itertools.pairwise(line.spans):
        if before.has_leader:
            text += " …"
        elif before.text[-1].isdigit() and span.text[0].isdigit():  # a space would make one figure of two
            text += " |"
        text += " " + span.text
    return bidi.logical(text)


def _is_heading(text: str, lines: list[Line], body_size: float) -> bool:
    first = lines[0]
    if len(text) > _MAX_HEADING_CHARS or len(lines) > _MAX_HEADING_LINES or len(first.spans) > 2:
        return False
    is_large = first.size > _HEADING_SIZE * body_size
    min_size = _MIN_TITLE_SIZE if text.isupper() or len(text) > _MIN_TITLE_CHARS else _MIN_BOLD_HEADING_SIZE
    is_bold = first.size > min_size * body_size and all(line.bold for line in lines)
    is_short = len(text) < _MAX_BOLD_HEADING_CHARS or text.isupper()
    if not is_large and not (is_bold and is_short and not text[0].islower()):
        return False
    is_side_by_side = len(first.spans[0].text) > _MAX_LABEL_CHARS and not first.bold  # as the authors of a paper are
    has_cells = len(first.spans) == 2 and (first.spans[1].text[-1].isdigit() or is_side_by_side)
    if first.spans[0].is_turned or has_cells or " … " in text or text[0] in BULLETS + "(" or _CAPTION.match(text):
        return False
    is_sentence = text.endswith((",", ";")) or (text.endswith((".", ":")) and text.count(" ") > _MAX_SPACES_BEFORE_STOP)
    return sum(map(str.isalpha, text)) > 1 and not is_sentence


def _levels(headings: list[_Heading]) -> dict[int, int]:
    """The level of each size of heading. The sizes of a cover, which are used once, share the top level."""
    counts = Counter(heading.size for heading in headings)
    levels = {}
    level = 1
    for rank, size in enumerate(sorted(counts, reverse=True)):
        if rank and (counts[size] > 1 or level == 1):
            level += 1
        levels[size] = min(level, _DEEPEST_LEVEL)
    return levels


def _heading_line(heading: _Heading, levels: dict[int, int]) -> str:
    level = levels[heading.size]
    number = _SECTION_NUMBER.match(heading.text)
    if number:  # 2.1.3 is below 2.1, even in the same type
        level = max(level, number[1].count(".") + 1)
    return f"{'#' * level} {heading.text}"
