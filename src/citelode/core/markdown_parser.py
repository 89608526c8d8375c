"""The one parser of Markdown's block structure. It reads each line once, so its time is linear.

It follows CommonMark with GitHub's tables, and adds definitions (`term`, then `: text` on the next line) and the page
marks of a converted PDF. It departs from CommonMark where converted text would be misread: raw HTML and link
definitions are paragraphs, and an underline makes a heading only if it is long and the text above it is short.
"""

import bisect
import re
from dataclasses import dataclass

from citelode.core.blocks import Block
from citelode.core.text import PDF_PAGE_MARK

MAX_NESTING = 24
"""Deeper markers are read as text. Every line is matched against each open container, so this bounds its cost."""
MAX_BLOCKS = 200_000
"""Past this many, the rest of the text is one paragraph. It bounds the tree's memory; a 5 MB manual has 50,000."""
MAX_UNDERLINED_CHARS = 200
"""A longer paragraph above a row of dashes is text above a rule, and no heading."""
_CODE_INDENT = 4
_TAB_STOP = 4
_MAX_LANGUAGE_CHARS = 20

# A line that starts with any other character is paragraph text, which spares most lines every pattern below.
_MARKER_CHARACTERS = frozenset(">#`~-*+_=|:[0123456789")
_HEADING = re.compile(r"#{1,6}(?= |$)")
_FENCE = re.compile(r"(`{3,}+(?=[^`]*+$)|~{3,}+) *+([\w+#-]*)")
_RULE = re.compile(r"(?:(?:- *+){3,}+|(?:\* *+){3,}+|(?:_ *+){3,}+)$")
_UNDERLINE = re.compile(r"(?:={3,}+|-{3,}+)$")
_LIST_MARKER = re.compile(r"(?:[-*+]|([0-9]{1,9})[.)])(?= |$)")
_TABLE_DELIMITER = re.compile(r"\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|?$")


@dataclass(frozen=True, slots=True)
class Dialect:
    """Which of the constructs that plain text can hold by accident count."""

    headings: bool = True
    indented_code: bool = True
    page_marks: bool = False


MARKDOWN = Dialect()


def parse(text: str, dialect: Dialect = MARKDOWN) -> list[Block]:
    """The top-level blocks of `text`, whose lines end in `\\n` or `\\r\\n`."""
    parser = _Parser(text, dialect)
    line_start = 0
    after_blank = False
    for line in text.split("\n"):
        is_blank = not line or line.isspace()
        if parser.block_count >= MAX_BLOCKS and not is_blank:
            parser.close_containers(0)
            return [*parser.blocks, Block("paragraph", line_start, len(text.rstrip()))]
        if not (is_blank and after_blank):  # a second blank line changes nothing
            parser.read_line(line, line_start)
        after_blank = is_blank
        line_start += len(line) + 1
    parser.close_containers(0)
    return parser.blocks


@dataclass(slots=True)
class _Container:
    """A quote, list item or definition that later lines may continue."""

    block: Block
    indent: int = 0
    """How far a line must be indented to belong to an item or a definition."""
    in_list: Block | None = None


class _Parser:
    """CommonMark's strategy: match a line against the open containers, open new ones, and give a leaf the rest."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.blocks: list[Block] = []
        self.block_count = 0
        self._text = text
        self._dialect = dialect
        self._containers: list[_Container] = []
        self._leaf: Block | None = None  # the paragraph, code or table that the next line may continue
        self._fence = ""  # what opened the leaf, if it is fenced code
        self._last_line_start = 0  # of the open paragraph, and the end of the line before that
        self._line_before_end = 0
        # The current line. Columns count in `_line`, which has its tabs expanded and no trailing space.
        self._raw_line = ""
        self._line = ""
        self._line_start = 0
        self._line_end = 0
        self._column = 0
        self._matched = 0  # how many of the open containers it continues
        self._content_end = 0  # of the last line that was not blank

    def read_line(self, raw_line: str, start: int) -> None:
        line = raw_line.rstrip()
        self._raw_line = line
        self._line = line.expandtabs(_TAB_STOP) if "\t" in line else line
        self._line_start = start
        self._line_end = start + len(line)
        self._column = 0
        self._matched = 0
        if self._containers:
            self._match_containers()
        if self._fence and self._matched == len(self._containers):
            self._continue_fenced_code()
        elif self._column >= len(self._line):
            self._read_blank()
        else:
            self._read_content()
        if line:
            self._content_end = self._line_end

    def close_containers(self, keep: int) -> None:
        while len(self._containers) > keep:
            container = self._containers.pop()
            container.block.end = self._content_end
            if container.in_list:
                container.in_list.end = self._content_end
            self._close_leaf()

    def _match_containers(self) -> None:
        line = self._line
        for container in self._containers:
            first = self._skip_spaces(self._column)
            if container.block.kind == "quote":
                if not line.startswith(">", first) or first - self._column >= _CODE_INDENT:
                    return
                self._pass_quote_marker(first)
            elif first >= len(line):
                if not container.block.children:  # an item can begin with one blank line, but not with two
                    return
            elif first - self._column >= container.indent:
                self._column += container.indent
            else:
                return
            self._matched += 1

    def _read_blank(self) -> None:
        self.close_containers(self._matched)
        if self._leaf and self._leaf.kind != "code":  # indented code runs on over blank lines
            self._close_leaf()

    def _read_content(self) -> None:
        """Open the containers whose markers come next, then give the rest of the line to a leaf."""
        line = self._line
        while self._column < len(line):
            first = self._skip_spaces(self._column)
            if first - self._column >= _CODE_INDENT and self._dialect.indented_code:
                self._read_indented(first)
                return
            is_marked = line[first] in _MARKER_CHARACTERS
            if is_marked and self._read_marked_leaf(first):
                return
            if not is_marked or self._matched >= MAX_NESTING or not self._open_container(first):
                self._read_text(first)
                return

    # Containers

    def _open_container(self, first: int) -> bool:
        line = self._line
        if line[first] == ">":
            self._push(_Container(self._add(Block("quote", self._offset(first), 0))))
            self._pass_quote_marker(first)
            return True
        if line[first : first + 2] in (":", ": "):
            return self._open_definition(first)
        marker = _LIST_MARKER.match(line, first)
        return marker is not None and self._open_item(marker)

    def _open_item(self, marker: re.Match[str]) -> bool:
        number = int(marker[1]) if marker[1] else None
        is_empty = marker.end() == len(self._line)
        if self._paragraph_in_reach() and (is_empty or number not in (None, 1)):
            return False  # "…in\n1984. Then…" is a wrapped sentence
        start = self._offset(marker.start())
        self.close_containers(self._matched)
        siblings, sign = self._siblings(), marker[0][-1]
        if siblings and siblings[-1].sign == sign:
            in_list = siblings[-1]
        else:
            in_list = self._add(Block("list", start, 0, number=number, sign=sign))
        item = Block("item", start, 0, number=number)
        in_list.children.append(item)
        self._push(_Container(item, self._pass_marker(marker.end()), in_list))
        return True

    def _open_definition(self, first: int) -> bool:
        term = self._paragraph_in_reach()
        if term:
            term.kind = "term"
            self._siblings()[-1] = Block("definition", term.start, 0, children=[term])
        elif self._matched < len(self._containers) and self._containers[self._matched].block.kind == "definition":
            self.close_containers(self._matched)  # one more meaning of the same term
        else:
            return False
        self._push(_Container(self._siblings()[-1], self._pass_marker(first + 1)))
        return True

    def _push(self, container: _Container) -> None:
        self._close_leaf()
        self._containers.append(container)
        self.block_count += 1
        self._matched += 1

    def _pass_quote_marker(self, first: int) -> None:
        self._column = first + 2 if self._line.startswith("> ", first) else first + 1

    def _pass_marker(self, marker_end: int) -> int:
        """Move to the content of an item or a definition, and return how far that is indented."""
        content = self._skip_spaces(marker_end)
        if content == len(self._line) or content - marker_end > _CODE_INDENT:
            content = marker_end + 1
        indent = content - self._column
        self._column = content
        return indent

    # Leaves

    def _read_marked_leaf(self, first: int) -> bool:
        character = self._line[first]
        if character == "#":
            return self._read_heading(first)
        if character in "`~":
            return self._open_fenced_code(first)
        if character == "[":
            return self._read_page_mark(first)
        above = self._paragraph_in_reach()
        if above and (self._open_table(above, first) or self._read_underline(above, first)):
            return True
        if character in "-*_" and _RULE.match(self._line, first):
            self._add(Block("rule", self._offset(first), self._line_end))
            return True
        return False

    def _read_heading(self, first: int) -> bool:
        hashes = _HEADING.match(self._line, first)
        if not hashes or not self._dialect.headings:
            return False
        body_start = self._offset(self._skip_spaces(hashes.end()))
        words = self._text[body_start : self._line_end]
        unclosed = words.rstrip("#")
        if not unclosed or unclosed[-1].isspace():  # "## Title ##"
            words = unclosed.rstrip()
        body_end = body_start + len(words)
        self._add(Block("heading", self._offset(first), self._line_end, body_start, body_end, level=len(hashes[0])))
        return True

    def _read_underline(self, above: Block, first: int) -> bool:
        if not self._dialect.headings or not _UNDERLINE.match(self._line, first):
            return False
        if above.end - above.start > MAX_UNDERLINED_CHARS:
            return False
        above.kind = "heading"
        above.level = 1 if self._line[first] == "=" else 2
        above.body_start, above.body_end = above.start, above.end
        above.end = self._line_end
        self._close_leaf()
        return True

    def _read_page_mark(self, first: int) -> bool:
        mark = PDF_PAGE_MARK.match(self._line) if self._dialect.page_marks and first == 0 else None
        if not mark:
            return False
        self._add(Block("page_mark", self._line_start, self._line_end, number=int(mark[1])))
        return True

    def _open_fenced_code(self, first: int) -> bool:
        fence = _FENCE.match(self._line, first)
        if not fence:
            return False
        code = Block("code", self._offset(first), self._line_end, language=fence[2][:_MAX_LANGUAGE_CHARS])
        code.body_start = code.body_end = self._line_end
        self._leaf = self._add(code)
        self._fence = fence[1]
        return True

    def _continue_fenced_code(self) -> None:
        code = self._leaf
        assert code
        if self._column >= len(self._line):
            return
        code.end = self._line_end
        if self._line.endswith(self._fence):
            first = self._skip_spaces(self._column)
            if first - self._column < _CODE_INDENT and not self._line[first:].strip(self._fence[0]):
                self._close_leaf()
                return
        self._extend_body(code)

    def _read_indented(self, first: int) -> None:
        leaf = self._leaf
        if leaf and leaf.kind == "paragraph":
            self._read_text(first)
            return
        if not leaf or leaf.kind != "code" or self._matched < len(self._containers):
            leaf = self._leaf = self._add(Block("code", self._offset(self._column), 0))
        self._extend_body(leaf)

    def _open_table(self, above: Block, first: int) -> bool:
        """A row of dashes makes the line above it a table's header, if both have as many cells."""
        if self._line.startswith("- ", first) or not _TABLE_DELIMITER.match(self._line, first):
            return False
        header = self._text[self._last_line_start : above.end]
        if "|" not in header or _count_cells(header) != _count_cells(self._line[first:]):
            return False
        if self._last_line_start == above.start:
            self._siblings().pop()
        else:
            above.end = self._line_before_end
        end = self._line_end
        self._leaf = self._add(Block("table", self._last_line_start, end, end, end))
        return True

    def _read_text(self, first: int) -> None:
        leaf = self._leaf
        if leaf and leaf.kind == "table" and self._matched == len(self._containers):
            self._extend_body(leaf)
            return
        start = self._offset(first)
        if leaf and leaf.kind == "paragraph":  # also without its containers' markers: a "lazy" continuation
            self._line_before_end = leaf.end
            leaf.end = self._line_end
        else:
            self._leaf = self._add(Block("paragraph", start, self._line_end))
        self._last_line_start = start

    def _extend_body(self, block: Block) -> None:
        if block.body_start == block.body_end:
            block.body_start = self._line_start
        block.end = block.body_end = self._line_end

    def _close_leaf(self) -> None:
        self._leaf = None
        self._fence = ""

    # The tree, and the current line

    def _add(self, block: Block) -> Block:
        """Begin `block` in the innermost container that this line continues."""
        self.close_containers(self._matched)
        self._close_leaf()
        self._siblings().append(block)
        self.block_count += 1
        return block

    def _siblings(self) -> list[Block]:
        return self._containers[-1].block.children if self._containers else self.blocks

    def _paragraph_in_reach(self) -> Block | None:
        """The open paragraph, if this line lies in the same container."""
        if self._leaf and self._leaf.kind == "paragraph" and self._matched == len(self._containers):
            return self._leaf
        return None

    def _skip_spaces(self, column: int) -> int:
        return len(self._line) - len(self._line[column:].lstrip(" "))

    def _offset(self, column: int) -> int:
        """Where in the text a column of the current line is."""
        if self._line is self._raw_line:
            return self._line_start + column
        before = self._raw_line[:column]  # a tab only widens what comes before the column
        index = bisect.bisect_left(range(len(before)), column, key=lambda end: len(before[:end].expandtabs(_TAB_STOP)))
        return self._line_start + index


def _count_cells(row: str) -> int:
    inner = row.replace("\\|", "").removeprefix("|").removesuffix("|")
    return inner.count("|") + 1
