"""Gather text and marks into blocks, and blocks into boxes, as a walk meets them."""

import dataclasses
import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.blocks import (
    BREAK,
    END,
    MAX_NAMES_LENGTH,
    Box,
    Cell,
    Container,
    Layout,
    Mark,
    MarkStyle,
    Menu,
    TextBlock,
    TextBlockKind,
)
from citelode.convert.html.escape import collapsed
from citelode.convert.html.walk.nodes import Attributes
from citelode.convert.html.walk.visibility import Visibility

Leave = Callable[["Builder"], None]
"""What to do at an element's end."""
Handler = Callable[["Builder", LexborNode, str, Attributes], Leave | None]
"""What to do at an element's start, given its tag. It returns None if the element's children are to be passed over."""

MAX_NESTING = 10
"""Deeper containers get no marker, so that indentation cannot outgrow the text."""

_NAMING_ATTRIBUTES = ("role", "itemprop", "data-testid")
_OTHER_NAMING_ATTRIBUTES = frozenset({*_NAMING_ATTRIBUTES, "aria-hidden", "id"})
_MANY_SLUGS = 3
"""With so many ids that repeat their heading, a generator made them."""
_BLANKS = "\u200b\u200c\u200d\u2060\ufeff "
"""Editors fill empty paragraphs with these."""


def do_nothing(builder: "Builder") -> None:
    """Leave an element that changed no state."""


def leave_both(first: Leave, second: Leave) -> Leave:
    def leave(builder: "Builder") -> None:
        first(builder)
        second(builder)

    return leave


@dataclass(slots=True)
class OpenTable:
    """A table whose end the walk has not reached."""

    is_layout: bool
    """It is known to hold no data."""
    rows: list[list[Cell]] = field(default_factory=list)
    in_cell: bool = False


@dataclass(slots=True)
class Numbering:
    """How an ordered list goes on."""

    next: int
    step: int
    style: str
    """As the `type` attribute has it: 1, a, A, i or I."""


class Builder:
    """The layout so far, and where the walk stands in it."""

    def __init__(
        self, tree: LexborHTMLParser, visibility: Visibility, handler_of: Callable[[str], Handler], link_targets: bool
    ) -> None:
        self._tree = tree
        self.visibility = visibility
        self._handler_of = handler_of
        self.handlers_by_node: dict[int, Handler] = {}
        """For elements ahead that something else gives a meaning, by their `mem_id`."""
        self.link_targets = link_targets
        self.layout = Layout(boxes=[Box(parent=0, tag="html", names="", depth=0, start=0)])
        self.blocks = self.layout.blocks
        self.boxes = self.layout.boxes

        # What is open.
        self.box = 0
        self.container: Container | None = None
        self.kind: TextBlockKind = "text"
        self.level = 0
        self.marks: list[Mark] = []
        self.in_link = False
        self.numberings: dict[int, Numbering] = {}
        """Of each ordered list, by its box."""
        self.entries: dict[Container | None, Container] = {}
        """For a definition that holds other terms, the list item of the latest."""
        self.latest_item: Container | None = None
        """The list item that was closed last."""
        self.tables: list[OpenTable] = []
        self.admonition: Box | None = None
        self.keeps_lines = False
        """A style keeps the line breaks of the source."""
        self._headed: list[tuple[Box, str]] = []
        """The boxes with an id that open with a heading, each with its text."""

        # The block being gathered.
        self.pieces: list[str] = []
        self.link_characters = 0
        self.link_count = 0
        self.has_pager = False
        self.first_target = ""
        self.inline_names = ""
        self._trailing_anchors: list[tuple[str, int]] = []
        """The anchors met after some of its text, each with the number of pieces before it."""

    def enter_by_tag(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
        """Treat an element as its tag alone says."""
        return self._handler_of(tag)(self, node, tag, attributes)

    def element_by_id(self, element_id: str) -> LexborNode | None:
        return self._elements_by_id.get(element_id) if element_id else None

    @functools.cached_property
    def _elements_by_id(self) -> dict[str | None, LexborNode]:
        return {element.id: element for element in reversed(self._tree.css("[id]"))}

    def end_block(self) -> None:
        """End the block being gathered. Marks that are still open carry over to the next."""
        pieces = self.pieces
        text = collapsed("".join(pieces))
        if text.strip(_BLANKS):
            block = TextBlock(self.kind, text, tuple(pieces), self.box, self.container, self.level, self.inline_names)
            if self.link_count or self.link_characters:
                block.has_pager = self.has_pager
                block.first_target = self.first_target
                block.link_characters = min(self.link_characters, len(text))
                block.link_count = self.link_count or 1  # the link may have started in an earlier block
            self.blocks.append(block)
        elif any(type(piece) is Mark and piece.style == "image" for piece in pieces):
            self.blocks.append(TextBlock("image", "", tuple(pieces), self.box, self.container))
        if self._trailing_anchors:
            self._move_trailing_anchors()
        pieces[:] = self.marks
        self.link_characters = self.link_count = 0
        self.inline_names = ""
        self.has_pager = False

    def _move_trailing_anchors(self) -> None:
        """Old pages leave a paragraph open, and put the next section's anchor at its end."""
        count = len(self.blocks)
        checked_from = len(self.pieces)
        for name, position in reversed(self._trailing_anchors):
            if self.kind != "text" or "".join(self.pieces[position:checked_from]).strip():
                break
            self.layout.anchors[name] = (count, count + 1)
            checked_from = position
        self._trailing_anchors.clear()

    def add_label(self, text: str) -> None:
        """Add a block that names what follows."""
        block = TextBlock("text", text, (), self.box, self.container)
        block.make_label()
        self.blocks.append(block)

    def add_space(self) -> None:
        if self.pieces:
            self.pieces.append(" ")

    def break_lines_from(self, start: int) -> None:
        """Turn the line ends in the pieces from `start` on into breaks."""
        pieces: list[str] = []
        for piece in self.pieces[start:]:
            if isinstance(piece, Mark):
                pieces.append(piece)
                continue
            first, *rest = piece.split("\n")
            pieces.append(first)
            for line in rest:
                pieces += (BREAK, line)
        self.pieces[start:] = pieces

    def open_box(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        """Start a block-level element."""
        if self.pieces:
            self.end_block()
        boxes, parent = self.boxes, self.box
        box = Box(parent, tag, attributes.get("class") or "", boxes[parent].depth + 1, len(self.blocks))
        if not _OTHER_NAMING_ATTRIBUTES.isdisjoint(attributes):
            for key in _NAMING_ATTRIBUTES:
                if key in attributes:
                    box.names += f" {attributes[key]}"
            if attributes.get("aria-hidden") == "true":
                box.names += " ariahidden"
            box.id = attributes.get("id") or ""
        self.box = len(boxes)
        boxes.append(box)
        self.inline_names = ""
        return Builder.close_box

    def close_box(self) -> None:
        """End the innermost box, and forget it if it is empty."""
        if self.pieces:
            self.end_block()
        box = self.boxes[self.box]
        box.end = len(self.blocks)
        if box.id:
            self._note_id(box)
        if box.end == box.start:
            self.boxes.pop()
        self.box = box.parent

    def replace_content(self, blocks: list[TextBlock]) -> None:
        """Give the open box these blocks in place of all that it holds, and mend what pointed into it."""
        layout, start = self.layout, self.boxes[self.box].start
        for block in blocks:
            block.box = self.box
        layout.blocks[start:] = blocks
        del layout.boxes[self.box + 1 :]
        end = len(layout.blocks)
        for place in reversed(range(len(layout.menus))):
            if layout.menus[place].position <= start:
                break
            layout.menus[place] = dataclasses.replace(layout.menus[place], position=end)
        while layout.timestamps and layout.timestamps[-1].block >= start:
            layout.timestamps.pop()
        for name in reversed(layout.anchors):
            if layout.anchors[name][0] < start:
                break
            layout.anchors[name] = (start, end)

    def _note_id(self, box: Box) -> None:
        self.layout.anchors.setdefault(box.id, (box.start, max(box.end, box.start + 1)))
        if box.end == box.start:
            return
        first = self.blocks[box.start]
        if first.level:
            self._headed.append((box, first.text))
        elif first.kind != "term" and "." not in box.id:  # else it names a function or a module
            box.names += " " + box.id

    def is_in(self, style: MarkStyle) -> bool:
        """Whether a span of this style is open."""
        return any(mark.style == style for mark in self.marks)

    def open_mark(self, mark: Mark) -> Leave:
        """Start a span. One inside another of its style adds nothing, which also bounds how many are open."""
        if self.marks and self.is_in(mark.style):
            return do_nothing
        self.marks.append(mark)
        self.pieces.append(mark)
        return Builder.close_mark

    def close_mark(self) -> None:
        """End the innermost span."""
        if self.marks.pop().style == "link":
            self.in_link = False
        self.pieces.append(END)

    def add_anchor(self, name: str | None) -> None:
        """Let `#name` point at the block being gathered, or at the next."""
        if name and name not in self.layout.anchors:
            self.layout.anchors[name] = (len(self.blocks), len(self.blocks) + 1)
            if self.pieces:
                self._trailing_anchors.append((name, len(self.pieces)))

    def pass_menu(self, node: LexborNode) -> None:
        """Note where a menu stands, without reading it."""
        if self.pieces:
            self.end_block()
        position = len(self.blocks)
        opened_here = itertools.takewhile(lambda box: box.start == position, reversed(self.boxes))
        anchors = tuple(box.id for box in opened_here)[::-1]
        self.layout.menus.append(Menu(node, position, self.container, anchors))

    def finish(self) -> Layout:
        """The layout, once the walk is over."""
        self.boxes[0].end = len(self.blocks)
        # Manuals name each section for its subject. There "cookies" or "related" says nothing of a box's role.
        repeats = (box for box, heading in self._headed if _letters(box.id).endswith(_letters(heading)))
        self.layout.has_section_ids = len(list(itertools.islice(repeats, _MANY_SLUGS))) == _MANY_SLUGS
        if not self.layout.has_section_ids:
            for box, _ in self._headed:
                if "." not in box.id:
                    box.names += " " + box.id
        return self.layout


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:MAX_NAMES_LENGTH].lower()))
