"""A page cut into chunks: the stretches of a few sentences, lines or rows that are ranked."""

import bisect
import math
from collections.abc import Iterator
from typing import NamedTuple

from citelode.evidence.blocks import Block, Section, Span, blocks_of, pieces_of, readable
from citelode.evidence.languages import language_of
from citelode.models import Page
from citelode.text import one_line

_CHUNK = 400
_ROWS = 200
_LABEL = 100
_LEAD = 200


class Chunk(NamedTuple):
    start: int
    end: int
    section: Section
    lead: Span | None
    """What introduces it from further up: the sentence before code or a table, or the name of an option."""


class Piece(NamedTuple):
    """A sentence, a line of code or a row."""

    start: int
    end: int
    block: Block


class Document:
    """A page and its structure."""

    def __init__(self, page: Page, rank: int) -> None:
        self.page, self.rank = page, rank
        self.title = one_line(page.title[:1000], 200)
        self.text = readable(page.markdown)
        self.language = language_of(self.text, page.language)
        self.blocks = blocks_of(self.text, pdf=page.kind == "pdf")
        self.chunks = list(self._merged())

    def block_at(self, offset: int) -> Block:
        """The first block that ends after `offset`."""
        return self.blocks[bisect.bisect_right(self.blocks, offset, key=lambda block: block.end)]

    def pieces(self, start: int, end: int) -> list[Piece]:
        """The pieces of a chunk or of its lead."""
        first = bisect.bisect_right(self.blocks, start, key=lambda block: block.end)
        last = bisect.bisect_left(self.blocks, end, key=lambda block: block.start)
        return [
            Piece(*span, block)
            for block in self.blocks[first:last]
            for span in pieces_of(self.text, block, max(start, block.start), min(end, block.end), self.language)
        ]

    def headings(self, section: Section) -> tuple[str, ...]:
        """The path to a section, less a first heading that repeats the title."""
        path = section.headings
        return path[1:] if path and path[0].lower() in self.title.lower() else path

    def in_context(self, chunk: Chunk) -> str:
        """The chunk as the reranker reads it, after all that tells what it is about."""
        block = self.block_at(chunk.start)
        path = [one_line(part, 80) for part in (self.title, *self.headings(chunk.section)[-2:]) if part]
        parts = [
            " - ".join(path) + ":" if path else "",
            self.text[slice(*chunk.lead)] if chunk.lead else "",
            block.opener[:_LABEL] if block.kind == "table" else "",
            self.text[chunk.start : chunk.end],
        ]
        return one_line(" ".join(parts))

    def _merged(self) -> Iterator[Chunk]:
        """Short blocks joined and long ones divided. A label stays with what follows it."""
        current: Chunk | None = None
        label: Span | None = None  # the labels that the last blocks were, if they were
        previous: Block | None = None
        for block in self.blocks:
            if current and current.section is not block.section:
                yield current
                current = label = previous = None
            lead = label or self._introduction(previous, block)
            for number, (start, end) in enumerate(self._divided(block)):
                if current is None:
                    current = Chunk(start, end, block.section, None)
                elif number == 0 and end - current.start <= _CHUNK:
                    current = current._replace(end=end)
                elif number == 0 and label:
                    if current.start < label[0]:
                        yield current._replace(end=len(self.text[current.start : label[0]].rstrip()) + current.start)
                    current = Chunk(max(label[0], current.start), end, block.section, None)
                else:
                    yield current
                    current = Chunk(start, end, block.section, lead)
            if not self._is_label(block):
                label = None
            else:
                label = (label[0] if label and block.end - label[0] <= _LABEL else block.start), block.end
            previous = block
        if current:
            yield current

    def _is_label(self, block: Block) -> bool:
        short = block.kind == "prose" and block.end - block.start <= _LABEL
        return (
            short and self.text[block.end - 1] not in '.!?"”。！？' and self.text[block.start : block.start + 2] != "- "
        )

    def _introduction(self, previous: Block | None, block: Block) -> Span | None:
        """The sentence that leads into code or a table."""
        if previous is None or previous.kind != "prose" or block.kind == "prose":
            return None
        if previous.end - previous.start <= _LABEL:
            return previous.start, previous.end
        start = max(previous.start, previous.end - 2 * _LEAD)
        *_, last = pieces_of(self.text, previous, start, previous.end, self.language)
        return last if last[1] - last[0] <= _LEAD else None

    def _divided(self, block: Block) -> Iterator[Span]:
        """A block in parts of about equal size."""
        length, limit = block.end - block.start, _ROWS if block.kind == "table" else _CHUNK
        if length <= limit:
            yield block.start, block.end
            return
        size = length / math.ceil(length / limit)
        start = end = block.start
        for first, last in pieces_of(self.text, block, block.start, block.end, self.language):
            paused = self.text.count("\n", end, first) > 1 and end - start > size / 3
            if end > start and (paused or (first + last) / 2 - start > size):
                yield start, end
                start = first
            end = last
        yield start, end
