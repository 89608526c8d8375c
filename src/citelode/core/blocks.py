"""The tree that the Markdown parser builds: blocks, each with its offsets in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

BlockKind = Literal[
    "heading", "paragraph", "code", "table", "rule", "page_mark", "term", "list", "item", "quote", "definition"
]


@dataclass(slots=True, eq=False)
class Block:
    """`text[start:end]` is the block, from its first mark to its last character that is not white space.

    A `list` holds `item`s. An `item` and a `quote` hold any blocks. A `definition` holds a `term`, then the blocks
    that define it. The lines of a nested block, after its first, begin with the indent and `>` of those around it.
    """

    kind: BlockKind
    start: int
    end: int
    body_start: int = 0
    """Where a heading's words, a table's first row after the header, or the first line of code begins.

    For code and rows this is the start of the line. The other kinds have no body.
    """
    body_end: int = 0
    level: int = 0
    """Of a heading: 1 to 6."""
    number: int | None = None
    """Of an ordered list (its first), an ordered item, or a PDF page mark."""
    sign: str = ""
    """Of a list: its bullet, or what follows its numbers. An item with another sign starts a new list."""
    language: str = ""
    """The first word after the opening fence."""
    children: "list[Block]" = field(default_factory=list)


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """These blocks and all inside them, in reading order."""
    pending = list(blocks)[::-1]
    while pending:
        block = pending.pop()
        yield block
        pending += reversed(block.children)
