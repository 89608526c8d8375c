"""A page cut into chunks: the stretches of a few sentences, lines or rows that are ranked."""

import bisect
import functools
import math
import re
from collections.abc import Iterator
from typing import TypeVar

from citelode.core.markdown import blocks_of, headings
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.evidence.chunks.leaves import LeadIn, Leaf, Section, is_label, leaves_of
from citelode.evidence.chunks.pieces import Piece, pieces_of
from citelode.evidence.chunks.sentences import sentences
from citelode.evidence.chunks.text import Span, normalized
from citelode.evidence.languages import language_of

Stretch = TypeVar("Stretch", Leaf, Piece)

CHUNK_CHARS = 400  # a few sentences: enough for a model to judge, and about a hundred tokens of its time
_TABLE_CHUNK_CHARS = 200  # rows have little to do with each other
_MIN_ENTRY_CHUNK_CHARS = 120  # shorter definitions share a chunk with the next one
_MAX_TITLE_CHARS = 200
_MAX_HEADER_CHARS = 600
_WHOLE_LEAD_IN_CHARS = 160  # a shorter lead-in is not cut down to one sentence
_SENTENCE_SEARCH_CHARS = 800  # how much of a long paragraph is segmented to find its first or last sentence
_NOT_LETTERS = re.compile(r"\W+")


Chunk = Piece
"""A run of pieces. It has the leaf and the head of its first."""


class ChunkedPage:
    """A page with its structure: its headings, its leaves and its chunks, each in reading order."""

    def __init__(self, page: Page, *, whole_page: bool = False) -> None:
        self.page = page
        self.whole_page = whole_page
        """Whether it was read with `scope=page` on our own account, so that the caller knows it by its main content."""
        self.title = one_line(page.title[: 5 * _MAX_TITLE_CHARS], _MAX_TITLE_CHARS)
        self.text = normalized(page.markdown)
        self.language = language_of(self.text, page.language)
        blocks = blocks_of(self.text, page.kind)
        self.outline = headings(self.text, blocks)
        self.leaves = leaves_of(self.text, blocks, self.outline)
        self.chunks = list(self._chunked())
        self._letters = functools.cache(_letters)  # a heading is in the path of all its subsections
        self._pieces: dict[Chunk, list[Piece]] = {}
        self._lead_in_spans: dict[LeadIn, Span] = {}

    def leaves_in(self, start: int, end: int) -> list[Leaf]:
        """The leaves that overlap a span."""
        return _overlapping(self.leaves, start, end)

    def chunks_in(self, start: int, end: int) -> list[Chunk]:
        """The chunks that overlap a span."""
        return _overlapping(self.chunks, start, end)

    def neighbour(self, leaf: Leaf, step: int) -> Leaf | None:
        """The leaf `step` places on, if it is in the same section."""
        index = leaf.index + step
        if 0 <= index < len(self.leaves) and self.leaves[index].section is leaf.section:
            return self.leaves[index]
        return None

    def is_boilerplate(self, leaf: Leaf) -> bool:
        """Whether a leaf lies outside the page's main content."""
        content_map = self.page.content_map
        return content_map is not None and not content_map.has_main(*leaf.span)

    def pieces(self, chunk: Chunk) -> list[Piece]:
        """A chunk's pieces. Few chunks are ever looked at so closely, so they are cut on demand."""
        if chunk not in self._pieces:
            pieces = []
            for leaf in self.leaves_in(*chunk.span):
                part = max(leaf.start, chunk.start), min(leaf.end, chunk.end)
                pieces += pieces_of(self.text, leaf, part, self.language)
            for piece in pieces:
                if chunk.head and self._hangs_from(piece, chunk):
                    piece.head = chunk.head
            self._pieces[chunk] = pieces
        return self._pieces[chunk]

    def lead_in_span(self, lead_in: LeadIn) -> Span:
        """The sentence that a lead-in stands for."""
        start, end = lead_in.leaf.span
        if end - start <= _WHOLE_LEAD_IN_CHARS:
            return start, end
        if lead_in not in self._lead_in_spans:
            if lead_in.sentence == "last":
                *_, span = sentences(self.text, max(start, end - _SENTENCE_SEARCH_CHARS), end, self.language)
            elif lead_in.leaf.kind == "term":
                span = start, min(end, start + _SENTENCE_SEARCH_CHARS)
            else:
                span = next(sentences(self.text, start, min(end, start + _SENTENCE_SEARCH_CHARS), self.language))
            self._lead_in_spans[lead_in] = span
        return self._lead_in_spans[lead_in]

    def header(self, leaf: Leaf) -> str:
        """The header row of a table, or "" for any other leaf."""
        if leaf.kind != "table":
            return ""
        start = leaf.block.start
        return self.text[start : min(start + _MAX_HEADER_CHARS, leaf.start)].partition("\n")[0].strip()

    def headings(self, section: Section) -> tuple[str, ...]:
        """The path to a section, less the headings that repeat the title."""
        title = self._letters(self.title)
        if not title:
            return section.path
        path = section.path
        if path and self._letters(path[0]) in title:
            path = path[1:]
        return tuple(heading for heading in path if self._letters(heading) != title)

    def _hangs_from(self, piece: Piece, chunk: Chunk) -> bool:
        """Whether a piece has the head of its chunk: it is the first, or goes on with the same row."""
        if piece.start == chunk.start:
            return True
        return piece.leaf.kind == "table" and self.text.find("\n", chunk.start, piece.start) < 0

    def _chunked(self) -> Iterator[Chunk]:
        """Short leaves joined and long ones divided."""
        run: list[Chunk] = []
        for leaf in self.leaves:
            for part in self._divided(leaf):
                if finished := self._finished(run, part):
                    yield _joined(run[:finished])
                    del run[:finished]
                run.append(part)
        if run:
            yield _joined(run)

    def _finished(self, run: list[Chunk], following: Chunk) -> int:
        """How many of a run's parts end as a chunk before `following` joins the rest."""
        if not run:
            return 0
        last, leaf = run[-1].leaf, following.leaf
        if leaf is last or leaf.section is not last.section:
            return len(run)
        changes_subject = leaf.opens_entry or (last.parents and not leaf.parents)
        is_enough = changes_subject and run[-1].end - run[0].start > _MIN_ENTRY_CHUNK_CHARS
        return self._before_trailing_labels(run) if is_enough or following.end - run[0].start > CHUNK_CHARS else 0

    def _before_trailing_labels(self, run: list[Chunk]) -> int:
        """How much of a run to end as a chunk. Labels at its end stay with the text that they name."""
        count = len(run)
        while count and is_label(self.text, run[count - 1].leaf):
            if run[-1].end - run[count - 1].start > CHUNK_CHARS / 2:
                break
            count -= 1
        return count

    def _divided(self, leaf: Leaf) -> list[Chunk]:
        """A leaf in parts of about equal size."""
        length = leaf.end - leaf.start
        limit = _TABLE_CHUNK_CHARS if leaf.kind == "table" else CHUNK_CHARS
        if length <= limit:
            return [Chunk(leaf.start, leaf.end, leaf)]
        size = length / math.ceil(length / limit)
        parts: list[Chunk] = []
        for piece in pieces_of(self.text, leaf, leaf.span, self.language):
            middle = (piece.start + piece.end) / 2
            if parts and middle - parts[-1].start <= size:
                parts[-1].end = piece.end
            else:
                parts.append(piece)
        return parts or [Chunk(leaf.start, leaf.start + 1, leaf)]


PagePiece = tuple[ChunkedPage, Piece]
"""A piece with the page that it is of."""


def _overlapping(in_order: list[Stretch], start: int, end: int) -> list[Stretch]:
    first = bisect.bisect_right(in_order, start, key=lambda each: each.end)
    after_last = bisect.bisect_left(in_order, end, key=lambda each: each.start)
    return in_order[first:after_last]


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def _joined(run: list[Chunk]) -> Chunk:
    run[0].end = run[-1].end
    return run[0]
