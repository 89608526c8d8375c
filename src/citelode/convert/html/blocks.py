"""What a page is made of once its tree has been walked: blocks of text, inside nested boxes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from selectolax.lexbor import LexborNode

TextBlockKind = Literal["text", "heading", "term", "code", "table", "image"]
MarkStyle = Literal[
    "strong", "emphasis", "strike", "code", "link", "sup", "sub", "note", "end", "break", "image", "maths"
]

MAX_NAMES_LENGTH = 200
"""Only so much of an element's class names or id is searched. The same names are looked at for each thing inside it."""
MAX_LABEL_LENGTH = 60
"""The name of a tab, a column, an icon or a badge. A longer text is a statement."""
MAX_ADDRESS_LENGTH = 2000
"""A longer address holds data, and servers refuse it."""
NEARBY_PIECES = 3
"""How far to look for the text beside a piece. Marks, which have none, may stand between."""
_SIGNATURE = re.compile(r"[\w>]\((?!s\))| :: ")  # but not "item(s)"


class Mark(str):
    """Inline markup among the pieces of a block.

    As a string it is what it adds to the plain text, mostly nothing. So joining a block's pieces gives that text.
    """

    __slots__ = ("label", "style", "target")
    style: MarkStyle
    target: str
    """The address of a link or an image, as the page has it."""
    label: str
    """The description of an image, or the dollar signs around a formula."""

    def __new__(cls, style: MarkStyle, text: str = "", target: str = "", label: str = "") -> Self:
        mark = super().__new__(cls, text)
        mark.style = style
        mark.target = target
        mark.label = label
        return mark


END = Mark("end")
"""Closes the innermost open mark."""
LINK = Mark("link")
"""A link whose target is not wanted."""
BREAK = Mark("break", " ")
STRONG = Mark("strong")
EMPHASIS = Mark("emphasis")
STRIKE = Mark("strike")
CODE = Mark("code")
SUPERSCRIPT = Mark("sup")
SUBSCRIPT = Mark("sub")
NOTE = Mark("note")
"""The number of a footnote, where the text refers to it."""

# The markers of containers. A numbered item has its number instead.
BULLET = "- "
DEFINITION = ": "
QUOTATION = "> "


@dataclass(slots=True, eq=False)
class Container:
    """A list item, definition or quotation. As in CommonMark, it puts a marker before the lines inside it."""

    outer: "Container | None"
    marker: str
    depth: int
    group: int
    """The index of the box that holds it, which the items of one list share."""
    label: str = ""
    """What stands after the marker: an item's letter, its tick, or the name of its column."""


@dataclass(slots=True)
class Box:
    """A block-level element with content. It holds `blocks[start:end]`."""

    parent: int
    tag: str
    names: str
    """Its class, id, role and itemprop: what the site calls it."""
    depth: int
    start: int
    end: int = 0
    id: str = ""


@dataclass(slots=True, eq=False)
class TextBlock:
    """A paragraph, heading, listing or table: the unit that is kept or dropped."""

    kind: TextBlockKind
    text: str
    """Plain text on one line; for code, as written. A picture has none."""
    pieces: tuple[str, ...]
    """Its text nodes and marks, from which its Markdown is written."""
    box: int
    container: Container | None
    level: int = 0
    """Of a heading, from 1 to 6."""
    inline_names: str = ""
    """The class names of its inline elements."""
    link_characters: int = 0
    link_count: int = 0
    language: str = ""
    """Of a listing."""
    rows: "list[list[Cell]] | None" = None
    """Of a table."""
    group: int = 0
    """Of a term: the index of its list's box."""
    has_pager: bool = False
    """One of its links says that it leads to the next, previous or parent page."""
    first_target: str = ""
    """The address of its first link."""
    is_label: bool = False
    """It names what follows, a tab or an admonition, and is kept or dropped with that."""

    @property
    def is_signature(self) -> bool:
        """Whether it opens with code, or shows parameters or a type."""
        return bool(self.pieces) and (self.pieces[0] is CODE or bool(_SIGNATURE.search(self.text)))

    def make_label(self) -> None:
        self.kind = "text"
        self.level = 0
        self.pieces = (STRONG, self.text, END)
        self.is_label = True


@dataclass(slots=True)
class Cell:
    """One cell of a table."""

    blocks: Sequence[TextBlock]
    is_header: bool = False
    column_span: int = 1
    row_span: int = 1
    icon: str = ""
    """What a cell without text shows."""


class Timestamp(NamedTuple):
    """A machine-readable time in the text, as in `<time datetime>`."""

    block: int
    value: str
    names: str


class Frame(NamedTuple):
    """A document that the page embeds."""

    position: int
    """How many blocks come before it."""
    address: str
    """As the page has it."""
    has_source: bool
    """Its HTML is in its `srcdoc` attribute."""


@dataclass(frozen=True, slots=True)
class Menu:
    """A long menu that the walk passed over, and what is needed to read it later."""

    node: LexborNode
    position: int
    """How many blocks come before it."""
    container: Container | None
    anchors: tuple[str, ...]
    """The ids of the boxes that start with it."""


@dataclass(slots=True)
class Layout:
    """A page's visible blocks in reading order. A box comes before those inside it."""

    blocks: list[TextBlock] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    anchors: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The range of blocks that each id names."""
    timestamps: list[Timestamp] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    byline: LexborNode | None = None
    """The first element that is marked as naming the author."""
    hidden: list[LexborNode] = field(default_factory=list)
    """The hidden elements that were passed over."""
    menus: list[Menu] = field(default_factory=list)
    """The long menus that were passed over."""
    has_section_ids: bool = False
    """Its sections have ids made from their headings, as generators of manuals give them."""
    is_cut: bool = False
    """The page had more blocks than a walk takes."""

    def names_around(self, block: TextBlock) -> str:
        """What the site calls a block's inline elements, its box, and the box around that."""
        box = self.boxes[block.box]
        return f"{block.inline_names} {box.names} {self.boxes[box.parent].names}"
