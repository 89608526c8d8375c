"""The units that may be quoted around a piece. A unit can be read alone: nothing in it lacks a part that it needs.

A piece tells where an answer is, but not how far it reaches. So it has a unit for each of several extents.
"""

from typing import Literal

from citelode.core.blocks import Block
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.leaves import LeadIn, Leaf, Section, announces, is_field, is_label
from citelode.evidence.chunks.lists import is_numbered_list
from citelode.evidence.chunks.pieces import Piece, lines_of
from citelode.evidence.chunks.text import Span, merged, total_length

Extent = Literal["piece", "paragraph", "onward", "entry", "list", "section"]

Unit = tuple[Span, ...]
"""Sorted spans of one page."""

_MAX_PARAGRAPH_CHARS = 2500  # beyond these lengths, an extent is too much to quote for the sake of one piece
_MAX_ENTRY_CHARS = 3000
_MAX_SECTION_CHARS = 2000
_MAX_ANNOUNCED_CHARS = 1000  # of a list or table that comes along only because a sentence announces it
_MAX_STEP_CHARS = 600  # numbered items that are longer on average are sections, each of which stands alone
_MAX_FIELDS_CHARS = 200  # of the lines such as "Default: 20" that open an entry
_MAX_OUTLINED_ENTRIES = 40  # a longer list is a reference, whose outline would fill any budget
_MAX_OUTLINED_CHARS = 40_000
_NEARBY_CHARS = 400  # what stands in for a paragraph, where that is too long
_LIST_REACH_LEAVES = 2  # how far below a sentence its list may start


class Units:
    """Makes the units of one page.

    `room` is the most that one unit can take of the budget. Code, or a numbered list, that is longer comes in part.
    `max_steps_chars` may set a lower limit for numbered lists, when their other steps are probably not wanted. A
    paragraph or a table of up to `uncut_chars` is never divided.
    """

    def __init__(self, document: ChunkedPage, room: int, *, max_steps_chars: int, uncut_chars: int) -> None:
        self._document = document
        self._text = document.text
        self._room = max(room, 0)
        self._max_steps_chars = min(max_steps_chars, room)
        self._uncut_chars = min(uncut_chars, self._room)
        self._outlines: dict[Block, Unit] = {}

    def around(self, piece: Piece) -> dict[Extent, Unit]:
        """A unit for each extent. One that does not apply, or does not fit, is the same as a smaller one."""
        leaf = piece.leaf
        is_short = leaf.end - leaf.start <= self._uncut_chars
        smallest = self._completed(leaf.span if is_short else piece.span, piece.head)
        if total_length(smallest) > self._room:
            smallest = merged([piece.span, *self._lead_ins(leaf), *filter(None, [piece.head])])
        paragraph = self._widened(smallest, self._paragraph(piece))
        entry = self._widened(paragraph, self._entry(leaf))
        # What surrounds a definition is about other terms.
        is_definition = any(block.kind == "definition" for block in leaf.parents) or heading_over(leaf) is not None
        return {
            "piece": smallest,
            "paragraph": paragraph,
            "onward": self._widened(paragraph, self._next_block(piece)),
            "entry": entry,
            "list": self._with_list(entry, leaf),
            "section": entry if is_definition else self._widened(entry, self._section(piece)),
        }

    def _widened(self, unit: Unit, span: Span | None) -> Unit:
        if span is None:
            return unit
        wider = merged([*unit, *self._completed(span)])
        return wider if total_length(wider) <= self._room else unit

    def _completed(self, span: Span, head: Span | None = None) -> Unit:
        """A span with all that it needs: what leads into it, what it announces, and the rest of its code or steps."""
        leaves = self._document.leaves_in(*span)
        if not leaves:
            return (span,)
        spans = [span, *self._lead_ins(leaves[0]), *self._whole_of(leaves[0]), *self._whole_of(leaves[-1])]
        if head:
            spans.append(head)
        if span[1] >= leaves[-1].end:
            spans += self._announced(leaves[-1])
        return merged(spans)

    def _lead_ins(self, leaf: Leaf) -> list[Span]:
        spans = [self._document.lead_in_span(lead_in) for lead_in in leaf.lead_ins]
        # "The default is 60 days" needs the term, and also the sentence that says what the term is for.
        terms = [lead_in.leaf for lead_in in leaf.lead_ins if lead_in.leaf.kind == "term"]
        if terms and leaf.kind != "term":
            spans.append(self._opening(terms[-1]))
        heading = heading_over(leaf)
        if heading:
            spans.append(heading.span)
            spans += self._fields_from(self._document.neighbour(heading, 1))
        elif is_field(self._text, leaf) and leaf.start - leaf.section.start <= _MAX_FIELDS_CHARS:
            spans += self._fields_from(leaf)
        return spans

    def _fields_from(self, first: Leaf | None) -> list[Span]:
        """The lines such as "Default: 20" that open an entry, with the sentence that then says what it is for."""
        if first is None or not is_field(self._text, first):
            return []
        last = first
        following = self._document.neighbour(last, 1)
        while following and following.end - first.start <= _MAX_FIELDS_CHARS and is_field(self._text, following):
            last, following = following, self._document.neighbour(following, 1)
        if following and following.kind == "prose" and not following.is_run_in_heading:
            return [(first.start, self._opening(following)[1])]
        return [(first.start, last.end)]

    def _whole_of(self, leaf: Leaf) -> list[Span]:
        """The code block and the numbered list that a leaf is part of, or the outline of a list that is too long."""
        spans: list[Span] = []
        if leaf.kind == "code" and self._fits(leaf.span, leaf, self._room):
            spans.append(leaf.span)
        for block in filter(is_numbered_list, leaf.parents):
            if self._fits(_span_of(block), leaf, self._max_steps_chars):
                return [*spans, _span_of(block)]
            is_reference = block.end - block.start > _MAX_STEP_CHARS * len(block.children)
            if is_reference and self._max_steps_chars < self._room:
                continue
            outline = self._outline(block)
            if total_length([*spans, *outline]) <= self._max_steps_chars:
                spans += outline
        return spans

    def _fits(self, span: Span, leaf: Leaf, limit: int) -> bool:
        """Whether a span fits with its lead-ins, and the quotation mark that each of its lines gets."""
        length = span[1] - span[0]
        if length > limit:
            return False
        line_marks = len("> ") * self._text.count("\n", *span)
        return total_length(merged([span, *self._lead_ins(leaf)])) + line_marks <= limit

    def _announced(self, leaf: Leaf) -> list[Span]:
        """What a term, a label or a sentence that ends in a colon promises."""
        if leaf.kind in ("code", "table") or not (announces(self._text, leaf.end) or is_label(self._text, leaf)):
            return []
        following = self._document.neighbour(leaf, 1)
        if following is None:
            return self._captioned_code(leaf)
        depends = any(lead_in.leaf is leaf for lead_in in following.lead_ins)
        if not depends and not (following.kind == "term" and announces(self._text, leaf.end)):
            return []
        start, end = _outermost_span(following, beside=leaf)
        is_list = following.kind == "table" or following.parents != leaf.parents
        if is_list and end - start <= _MAX_ANNOUNCED_CHARS:
            return [(start, end), *self._whole_of(following)]
        block = _list_around(following)
        if block and block.start == start and 0 < total_length(self._outline(block)) <= _MAX_ANNOUNCED_CHARS:
            return [*self._outline(block), *self._whole_of(following)]
        return [self._opening(following), *self._whole_of(following)]

    def _captioned_code(self, leaf: Leaf) -> list[Span]:
        """The code that a section's last sentence announces. Some manuals set a listing's caption as a heading."""
        following = self._document.leaves[leaf.index + 1 : leaf.index + 2]
        if following and following[0].kind == "code" and announces(self._text, leaf.end):
            return self._whole_of(following[0])
        return []

    def _opening(self, leaf: Leaf) -> Span:
        """The first sentence, row or line of a leaf. A term comes with the first sentence that defines it."""
        if leaf.kind in ("code", "table"):
            line = next(lines_of(self._text, (leaf.start, min(leaf.end, leaf.start + _NEARBY_CHARS))), None)
            return leaf.start, line.end if line else leaf.start + 1
        start, end = self._document.lead_in_span(LeadIn(leaf, "first"))
        definition = self._document.neighbour(leaf, 1)
        if leaf.kind == "term" and end == leaf.end and definition and definition.kind == "prose":
            end = self._document.lead_in_span(LeadIn(definition, "first"))[1]
        return start, end

    def _paragraph(self, piece: Piece) -> Span:
        """The paragraph or the row. Code has the paragraph before it; of code that is too long, it is the function."""
        leaf = piece.leaf
        if leaf.kind == "code" and not self._fits(leaf.span, leaf, self._room):
            return self._top_level_code(piece)
        if leaf.kind == "code":
            before = self._document.neighbour(leaf, -1)
            is_explained = before and before.kind == "prose" and before.end - before.start <= _MAX_ANNOUNCED_CHARS
            return before.start if before and is_explained else leaf.start, leaf.end
        if leaf.kind == "table":
            start = self._text.rfind("\n", leaf.start, piece.start) + 1
            end = self._text.find("\n", piece.end, leaf.end)
            return max(start, leaf.start), end if end >= 0 else leaf.end
        if leaf.block.end - leaf.block.start <= _MAX_ANNOUNCED_CHARS:
            return min(leaf.start, leaf.block.start), leaf.block.end
        if leaf.end - leaf.start <= _MAX_PARAGRAPH_CHARS:
            return leaf.span
        return self._nearby(piece, _NEARBY_CHARS // 2)

    def _top_level_code(self, piece: Piece) -> Span:
        """The lines around a piece, up to the nearest blank lines that an unindented line follows."""
        leaf = piece.leaf
        window_start = self._text.rfind("\n", leaf.start, max(piece.start - self._room, leaf.start)) + 1
        window = max(window_start, leaf.start), min(piece.end + self._room, leaf.end)
        lines = list(lines_of(self._text, window))
        if not lines:
            return piece.span
        margin = min(line.indent for line in lines)
        start, end = lines[0].start, lines[0].end
        for line in lines[1:]:
            if line.indent == margin and self._text.count("\n", end, line.start) > 1:
                if line.start >= piece.end:
                    break
                if line.start <= piece.start:
                    start = line.start
            end = line.end
        return start, end

    def _nearby(self, piece: Piece, reach: int) -> Span:
        """The chunks of the section that lie within `reach` of a piece."""
        section = piece.leaf.section
        chunks = self._document.chunks_in(max(piece.start - reach, section.start), min(piece.end + reach, section.end))
        return chunks[0].start, chunks[-1].end

    def _next_block(self, piece: Piece) -> Span | None:
        """On through the next paragraph, listing or short list: an example often shares no word with a question."""
        leaf = piece.leaf
        if leaf.end - piece.end > _MAX_PARAGRAPH_CHARS or leaf.kind == "table":
            return None
        following = self._document.neighbour(leaf, 1)
        if following and leaf.kind == "term":
            leaf, following = following, self._document.neighbour(following, 1)
        if following is None or following.is_run_in_heading:
            return None
        if following.kind == "term" and following.parents[:-2] != leaf.parents:
            return None
        start, end = _outermost_span(following, beside=leaf)
        if end - start > _MAX_PARAGRAPH_CHARS or self._document.is_boilerplate(following):
            return None
        return piece.start, end

    def _entry(self, leaf: Leaf) -> Span | None:
        """The innermost definition or list item around a leaf, or else the text under its run-in heading."""
        for block in reversed(leaf.parents):
            if block.kind in ("item", "definition"):
                return _span_of(block) if block.end - block.start <= _MAX_ENTRY_CHARS else None
        heading = heading_over(leaf)
        return self._under_heading(heading) if heading else None

    def _under_heading(self, heading: Leaf) -> Span | None:
        last = heading
        while last.end - heading.start <= _MAX_ENTRY_CHARS:
            following = self._document.neighbour(last, 1)
            if following is None or (following.is_run_in_heading and following.parents == heading.parents):
                return heading.start, last.end
            last = following
        return None

    def _with_list(self, unit: Unit, leaf: Leaf) -> Unit:
        """A unit with the list or table that the leaf introduces or is part of: whole, or else in outline."""
        block = self._list_below(leaf) or _list_around(leaf)
        if block is None:
            outlined = merged([*unit, *self._subsection_outline(leaf.section)])
            return outlined if total_length(outlined) <= self._room else unit
        whole = self._widened(unit, _span_of(block))
        if whole is not unit or block.kind == "table":
            return whole
        first_leaf = self._document.leaves_in(block.start, block.start + _NEARBY_CHARS)[:1]
        lead_ins = [span for each in first_leaf for span in self._lead_ins(each)]
        outlined = merged([*unit, *lead_ins, *self._outline(block)])
        return outlined if total_length(outlined) <= self._room else unit

    def _list_below(self, leaf: Leaf) -> Block | None:
        if leaf.kind == "table":
            return None
        for step in range(1, _LIST_REACH_LEAVES + 1):
            below = self._document.neighbour(leaf, step)
            if below is None or below.parents[: len(leaf.parents)] != leaf.parents:
                return None
            block = _list_around(below)
            if block and block.start >= leaf.end:
                return block
        return None

    def _outline(self, block: Block) -> Unit:
        """The opening of each of a list's entries, or nothing if they are too many."""
        if block not in self._outlines:
            openings = []
            if len(block.children) <= _MAX_OUTLINED_ENTRIES:
                for entry in block.children:
                    leaves = self._document.leaves_in(entry.start, min(entry.end, entry.start + _NEARBY_CHARS))
                    openings += [self._opening(leaf) for leaf in leaves[:1]]
            self._outlines[block] = merged(openings)
        return self._outlines[block]

    def _subsection_outline(self, section: Section) -> list[Span]:
        """The opening of each subsection of a section. Manuals often give each item of a list a heading."""
        heading = section.heading
        if heading is None or section.end - section.start > _MAX_ANNOUNCED_CHARS:
            return []
        first_leaves: dict[Section, Leaf] = {}
        for leaf in self._document.leaves_in(section.end, min(heading.end, section.end + _MAX_OUTLINED_CHARS)):
            if len(leaf.section.path) == len(heading.path) + 1:
                first_leaves.setdefault(leaf.section, leaf)
        if heading.end - section.end > _MAX_OUTLINED_CHARS or len(first_leaves) > _MAX_OUTLINED_ENTRIES:
            return []
        return [self._opening(leaf) for leaf in first_leaves.values() if leaf.kind in ("prose", "term")]

    def _section(self, piece: Piece) -> Span | None:
        """All of a short section, or the surroundings in a long one. What surrounds a row is about other things."""
        section = piece.leaf.section
        if section.end - section.start > _MAX_SECTION_CHARS:
            return None if piece.leaf.kind == "table" else self._nearby(piece, _NEARBY_CHARS)
        leaves = self._document.leaves_in(section.start, section.end)
        content = [leaf for leaf in leaves if leaf is piece.leaf or not self._document.is_boilerplate(leaf)]
        return content[0].start, content[-1].end


def _span_of(block: Block) -> Span:
    return block.start, block.end


def heading_over(leaf: Leaf) -> Leaf | None:
    """The innermost run-in heading that a leaf is, or stands under."""
    candidates = [leaf, *(lead_in.leaf for lead_in in reversed(leaf.lead_ins))]
    return next((candidate for candidate in candidates if candidate.is_run_in_heading), None)


def _list_around(leaf: Leaf) -> Block | None:
    """The table that a leaf is, or the innermost list of several entries around it."""
    if leaf.kind == "table":
        return leaf.block
    for block in reversed(leaf.parents):
        if block.kind == "list" and len(block.children) > 1:
            return block
    return None


def _outermost_span(leaf: Leaf, *, beside: Leaf) -> Span:
    """The largest block that starts with `leaf` and does not hold the earlier leaf `beside`."""
    for block in leaf.parents:
        if block.start >= beside.end:
            return _span_of(block)
    return leaf.span
