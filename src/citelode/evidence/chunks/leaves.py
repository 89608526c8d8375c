"""Flatten a page's block tree into its leaves, each with its section and the text that it depends on."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citelode.core.blocks import Block
from citelode.core.entries import is_run_in_heading
from citelode.core.markdown import Heading
from citelode.evidence.chunks.lists import is_definition_list, with_lists_joined
from citelode.evidence.chunks.text import Span, is_only_images, trimmed

LeafKind = Literal["prose", "term", "code", "table"]

_MAX_LABEL_CHARS = 160  # a longer line is text, even without a full stop
_MAX_FIELD_CHARS = 80
_LABEL_REACH_CHARS = 4000  # how far below a label the text is still taken to be about it
_MAX_LEAD_INS = 5  # the nearest ones, in lists nested deeper than that
_WRAPPED_LINE_CHARS = 50  # a shorter line was not ended by word wrap
_GAP = "[…]"  # as a paragraph, it parts stretches of a provider's text that were apart in the page
_SENTENCE_ENDS = '.!?"”。！？'
_LINE = re.compile(r"^[ \t>]*+(\S(?:.*\S)?)", re.MULTILINE)
_ASSIGNMENT_OR_COLUMNS = re.compile(r"\S++(?: = |   |\t)")  # such a line is a record, and continues no sentence
_BARE_NAME = re.compile(r"[\w.\\-]++")
_FIELD_LINE = re.compile(r"\s*+\**+[A-Z]\w{1,20}+\**+:\**+ \S")  # such as "Default: 20", perhaps in bold


@dataclass(slots=True, eq=False)
class Section:
    """The text from a heading, a PDF page mark or a gap to the next one."""

    start: int
    end: int
    heading: Heading | None = None
    pdf_page: int | None = None

    @property
    def path(self) -> tuple[str, ...]:
        return self.heading.path if self.heading else ()


class LeadIn(NamedTuple):
    """Earlier text without which a leaf makes little sense: its term, its parent item, the sentence before code."""

    leaf: "Leaf"
    sentence: Literal["first", "last"]


@dataclass(slots=True, eq=False)
class Leaf:
    """A paragraph, a term, the lines between two fences, or the rows under a table's header."""

    kind: LeafKind
    start: int
    """Prose that opens a list item or a definition starts at its marker."""
    end: int
    index: int
    """Its place among the page's leaves."""
    block: Block
    parents: tuple[Block, ...]
    """The lists, items, definitions and quotations around it, outermost first."""
    section: Section
    lead_ins: tuple[LeadIn, ...]
    is_run_in_heading: bool = False
    """It is a paragraph that the page uses in place of a heading, such as a bold line."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def opens_entry(self) -> bool:
        """Whether it names what the following text is about, and so ends what came before."""
        return self.kind == "term" or self.is_run_in_heading


def leaves_of(text: str, blocks: Sequence[Block], headings: Sequence[Heading]) -> list[Leaf]:
    """The leaves of a normalized text's blocks, in reading order."""
    flattener = _Flattener(text, headings)
    flattener.add_siblings(blocks, (), ())
    flattener.keep_empty_heading(level=1)
    return flattener.leaves


def announces(text: str, end: int) -> bool:
    """Whether the prose that ends at `end` introduces what follows it."""
    return text[max(end - 4, 0) : end].rstrip("*_ ").endswith((":", "：", "?", "？"))


def is_label(text: str, leaf: Leaf) -> bool:
    """Whether a leaf is a short line that names what follows, as opposed to a sentence or a list item."""
    if leaf.kind == "term":
        return True
    if leaf.kind != "prose" or leaf.end - leaf.start > _MAX_LABEL_CHARS or leaf.start < leaf.block.start:
        return False
    return text[leaf.start : leaf.end].rstrip("*_)")[-1:] not in _SENTENCE_ENDS


def is_field(text: str, leaf: Leaf) -> bool:
    """Whether a leaf is a line such as "Type: integer"."""
    is_short = leaf.kind == "prose" and leaf.end - leaf.start <= _MAX_FIELD_CHARS
    return is_short and bool(_FIELD_LINE.match(text, leaf.start, leaf.end))


class _Flattener:
    """One walk over a tree of blocks, which collects its leaves."""

    def __init__(self, text: str, page_headings: Sequence[Heading]) -> None:
        self._text = text
        self._headings = {heading.start: heading for heading in page_headings}
        self._section = Section(0, len(text))
        self.leaves: list[Leaf] = []
        self._empty_heading: Block | None = None

    def add_siblings(self, blocks: Sequence[Block], parents: tuple[Block, ...], inherited: tuple[LeadIn, ...]) -> None:
        previous: Leaf | None = None  # the prose just before
        label: Leaf | None = None  # the last run-in heading
        for block in with_lists_joined(blocks):
            if not parents and (block.kind in ("heading", "page_mark") or self._is_gap(block)):
                self._open_section(block)
                previous = label = None
            elif block.kind == "rule":
                previous = label = None
            elif block.kind in ("paragraph", "heading", "term"):
                for span in self._paragraphs(block):
                    leaf = self._add(span, block, parents, inherited)
                    if self._acts_as_heading(leaf):
                        leaf.is_run_in_heading = True
                        label = leaf
                    else:
                        leaf.lead_ins = self._lead_ins(block, inherited, label, previous)
                    previous = leaf
            else:
                self._add_structure(block, parents, self._lead_ins(block, inherited, label, previous))
                previous = None

    def _add_structure(self, block: Block, parents: tuple[Block, ...], lead_ins: tuple[LeadIn, ...]) -> None:
        if block.kind in ("code", "table"):
            self._add_lines(block, parents, lead_ins)
        elif block.kind == "quote":
            self.add_siblings(block.children, (*parents, block), lead_ins)
        else:
            for entry in block.children:
                self._add_entry(entry, (*parents, block, entry), lead_ins)

    def _add_entry(self, entry: Block, parents: tuple[Block, ...], lead_ins: tuple[LeadIn, ...]) -> None:
        """Add a list item or a definition. All of it depends on its first sentence or its term."""
        first = len(self.leaves)
        self.add_siblings(entry.children, parents, lead_ins)
        if len(self.leaves) == first or self.leaves[first].kind not in ("prose", "term"):
            return
        head, *body = self.leaves[first:]
        head.start = min(head.start, entry.start)
        if head.kind == "term" and body and body[0].kind == "prose":
            marker = self._text.find(": ", head.end, body[0].start)
            if marker >= 0:
                body[0].start = marker
        for leaf in body:
            nearer = [lead_in for lead_in in leaf.lead_ins if lead_in.leaf.start >= head.start]
            distinct = dict.fromkeys([*lead_ins, LeadIn(head, "first"), *nearer])
            leaf.lead_ins = tuple(distinct)[-_MAX_LEAD_INS:]

    def _add_lines(self, block: Block, parents: tuple[Block, ...], lead_ins: tuple[LeadIn, ...]) -> None:
        start, end = trimmed(self._text, block.body_start, block.body_end)
        if start == end:
            if block.kind == "table":  # only a header
                header = Block("paragraph", block.start, self._text.find("\n", block.start))
                self._add((header.start, header.end), header, parents, lead_ins)
            return
        if block.kind == "code":  # its first line keeps its indent
            start = max(self._text.rfind("\n", block.body_start, start) + 1, block.body_start)
        self._add((start, end), block, parents, lead_ins)

    def _add(self, span: Span, block: Block, parents: tuple[Block, ...], lead_ins: tuple[LeadIn, ...]) -> Leaf:
        kind: LeafKind = "prose"
        if block.kind in ("term", "code", "table"):
            kind = block.kind
        leaf = Leaf(kind, *span, len(self.leaves), block, parents, self._section, lead_ins)
        self.leaves.append(leaf)
        self._empty_heading = None
        return leaf

    def _lead_ins(
        self, block: Block, inherited: tuple[LeadIn, ...], label: Leaf | None, previous: Leaf | None
    ) -> tuple[LeadIn, ...]:
        lead_ins = inherited
        if label and block.start - label.end < _LABEL_REACH_CHARS:
            lead_ins += (LeadIn(label, "first"),)
        if previous and previous is not label and self._introduces(previous, block):
            lead_ins += (LeadIn(previous, "last"),)
        return lead_ins[-_MAX_LEAD_INS:]

    def _introduces(self, previous: Leaf, block: Block) -> bool:
        if block.kind in ("code", "table") or block.number is not None:
            return True
        if is_definition_list(block) and block.end - block.start > _LABEL_REACH_CHARS:
            return False  # a reference of options, each of which stands by itself
        if block.kind == "list" and is_label(self._text, previous):
            return True
        return announces(self._text, previous.end)

    def _acts_as_heading(self, leaf: Leaf) -> bool:
        """Older manuals open an entry with a bold line, a line of code or a bare name, and not a heading."""
        if leaf.block.kind == "heading":
            return True
        if leaf.kind != "prose" or leaf.start > leaf.block.start:
            return False
        line = self._text[leaf.start : leaf.end]
        is_bare_name = leaf.end == leaf.block.end and _BARE_NAME.fullmatch(line)
        if is_bare_name and ("_" in line or _FIELD_LINE.match(self._text, leaf.end)):
            line = f"`{line}`"  # as a newer manual would have set it
        return is_run_in_heading(line) and is_label(self._text, leaf)

    def _paragraphs(self, block: Block) -> Iterator[Span]:
        """Plain text often has one paragraph a line and no blank lines, which Markdown reads as a single block."""
        text = self._text
        if block.kind == "heading":
            if block.body_start < block.body_end:
                yield block.body_start, block.body_end
            return
        if is_only_images(text[block.start : block.end]):
            return
        first_line_end = text.find("\n", block.start, block.end)
        if first_line_end < 0 or block.kind == "term":
            yield block.start, block.end
            return
        start, end = trimmed(text, block.start, first_line_end)
        line_start = start
        for line in _LINE.finditer(text, first_line_end + 1, block.end):
            if not self._is_wrapped(line_start, end, line.start(1)):
                yield start, end
                start = line.start(1)
            line_start, end = line.span(1)
        yield start, end

    def _is_wrapped(self, start: int, end: int, next_line: int) -> bool:
        """Whether the line from `start` to `end` goes on in the next one."""
        text = self._text
        if _ASSIGNMENT_OR_COLUMNS.match(text, next_line) or text[end - 1] in ".!?:":
            return False
        if text[next_line].islower():
            return True
        return end - start >= _WRAPPED_LINE_CHARS and text[end - 1] not in _SENTENCE_ENDS

    def _is_gap(self, block: Block) -> bool:
        return block.end - block.start == len(_GAP) and self._text.startswith(_GAP, block.start)

    def _open_section(self, block: Block) -> None:
        if self._is_gap(block):
            section = dataclasses.replace(self._section, start=block.start, heading=None)
        elif block.kind == "page_mark":
            section = dataclasses.replace(self._section, start=block.start, pdf_page=block.number)
        elif block.start in self._headings:
            self.keep_empty_heading(block.level)
            self._empty_heading = block
            section = dataclasses.replace(self._section, start=block.start, heading=self._headings[block.start])
        else:
            return
        self._section.end = block.start
        self._section = section

    def keep_empty_heading(self, level: int) -> None:
        """A heading with nothing under it becomes a leaf, so that it can be found."""
        heading = self._empty_heading
        if heading and heading.level >= level and heading.start == self._section.start:
            self._add((heading.body_start, heading.body_end), heading, (), ())
