"""Cut leaves into pieces, the smallest stretches that are scored: sentences, table rows and a few lines of code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from citelode.evidence.chunks.leaves import Leaf
from citelode.evidence.chunks.sentences import MAX_SENTENCE_CHARS, sentences
from citelode.evidence.chunks.text import Span

_STANZA_CHARS = 200  # code is cut at the first natural break after about this much
_MAX_HEAD_CHARS = 120  # a longer line or cell is text, and no name for what hangs from it
_LINE = re.compile(r"([ \t>]*+)(.*)\n?")


@dataclass(slots=True, eq=False)
class Piece:
    """A sentence, a table row or a few lines of code. Each is made once for its page, and is equal only to itself."""

    start: int
    end: int
    leaf: Leaf
    head: Span | None = None
    """The part of its leaf that it hangs from: the line that code is indented under, the first cell of a long row."""

    @property
    def span(self) -> Span:
        return self.start, self.end


class Line(NamedTuple):
    """A line of code or of a table. It starts before its indent, which includes the marks of quotations."""

    start: int
    end: int
    indent: int


def pieces_of(text: str, leaf: Leaf, span: Span, language: str) -> list[Piece]:
    """The pieces of `span`, which is all or part of `leaf`."""
    if leaf.kind == "table":
        return list(_rows(text, leaf, span, language))
    if leaf.kind != "prose" and span[1] - span[0] <= MAX_SENTENCE_CHARS:
        return [Piece(*span, leaf)]
    if leaf.kind == "code":
        return list(_stanzas(text, leaf, span, language))
    return [Piece(*sentence, leaf) for sentence in sentences(text, *span, language)]


def lines_of(text: str, span: Span) -> Iterator[Line]:
    """The lines that are not blank."""
    for line in _LINE.finditer(text, *span):
        content = line[2].rstrip()
        if content:
            yield Line(line.start(), line.start(2) + len(content), len(line[1]))


def _rows(text: str, leaf: Leaf, span: Span, language: str) -> Iterator[Piece]:
    for line in lines_of(text, span):
        start = line.start + line.indent
        if line.end - start <= MAX_SENTENCE_CHARS:
            yield Piece(start, line.end, leaf)
            continue
        border = text.find("|", start + 1, start + _MAX_HEAD_CHARS)
        first_cell = (start, border + 1) if border > 0 and text[start] == "|" else None
        for sentence in sentences(text, start, line.end, language):
            yield Piece(*sentence, leaf, first_cell if sentence[0] > start else None)


def _stanzas(text: str, leaf: Leaf, span: Span, language: str) -> Iterator[Piece]:
    """Runs of lines, broken at blank lines where possible, each hanging from the last line that is less indented."""
    enclosing: list[Line] = []
    stanza: Piece | None = None
    previous_indent = 0
    for line in lines_of(text, span):
        while enclosing and enclosing[-1].indent >= line.indent:
            enclosing.pop()
        head = (enclosing[-1].start, enclosing[-1].end) if enclosing else None
        if line.end - line.start <= _MAX_HEAD_CHARS:
            enclosing.append(line)

        if stanza and _breaks_before(text, stanza, line, dedented=line.indent < previous_indent):
            yield stanza
            stanza = None
        previous_indent = line.indent

        if stanza:
            stanza.end = line.end
        elif line.end - line.start > MAX_SENTENCE_CHARS:
            for part in sentences(text, line.start, line.end, language):
                yield Piece(*part, leaf, head)
        else:
            stanza = Piece(line.start, line.end, leaf, head)
    if stanza:
        yield stanza


def _breaks_before(text: str, stanza: Piece, line: Line, *, dedented: bool) -> bool:
    if line.end - stanza.start > MAX_SENTENCE_CHARS:
        return True
    length = stanza.end - stanza.start
    after_blank_line = text.count("\n", stanza.end, line.start) > 1
    if after_blank_line:
        return length > _STANZA_CHARS / 3
    statement_ended = dedented or text[stanza.end - 1] in ".;}"
    return statement_ended and length > _STANZA_CHARS
