"""The views of a page that are lists: its outline, the entries of a name, and the matches of a phrase."""

import bisect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from citelode.core.entries import Entry
from citelode.core.framing import defused, title_field
from citelode.core.text import one_line
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.locate import Navigator, PagePart
from citelode.operations.read_page.offsets import Offsets
from citelode.operations.read_page.phrases import PhraseFinder

_CONTEXT_CHARS = 160  # on either side of a match: about a sentence
_MAX_OUTLINE_TITLE_CHARS = 120
_MAX_PLACE_CHARS = 80
_MAX_PHRASE_CHARS = 60
_BELOW_HEADINGS = 7
"""The level, in an outline, of an entry that is no heading."""


class Line(NamedTuple):
    """An entry of an outline, or a match with its surroundings."""

    offset: int
    text: str
    level: int = 0


@dataclass(frozen=True, slots=True)
class ListView:
    """Lines, of which as many as fit are shown. If they have levels, the deepest are given up before the last."""

    blank: Excerpt
    lines: list[Line]
    noun: str
    separator: str = "\n"

    @property
    def size(self) -> int:
        return self._size_of(self.lines)

    def cut(self, chars: int) -> Excerpt:
        lines = self._upper_levels(chars)
        blank = self.blank
        if len(lines) < len(self.lines):
            left_out = len(self.lines) - len(lines)
            blank = blank.with_note(f"{left_out:,} deeper {self.noun} left out; `section` with `outline` lists them")
        ends = list(itertools.accumulate(len(line.text) + len(self.separator) for line in lines))
        count = max(bisect.bisect_right(ends, chars + len(self.separator)), 1)  # the first line is cut if need be
        shown = replace(blank, text=self.separator.join(line.text for line in lines[:count])[:chars])
        if count >= len(lines):
            return shown
        remaining = f"{len(lines) - count:,} more {self.noun} remain"
        return replace(shown, next_offset=lines[count].offset, remaining=remaining)

    def _upper_levels(self, chars: int) -> list[Line]:
        """As many levels as fit. A level of one line, such as the document's title, is no outline by itself."""
        lines = self.lines
        while self._size_of(lines) > chars:
            deepest = max(line.level for line in lines)
            upper = [line for line in lines if line.level < deepest]
            if len(upper) <= len({line.level for line in upper}):
                break
            lines = upper
        return lines

    def _size_of(self, lines: list[Line]) -> int:
        return sum(len(line.text) + len(self.separator) for line in lines)


def outline_view(blank: Excerpt, navigator: Navigator, span: PagePart, offsets: Offsets) -> ListView:
    """The headings. Where there are none to speak of, the other entries, or a PDF's pages."""
    entries = _entries_in(navigator, span)
    headings = [entry for entry in entries if entry.heading]
    lines = [_line_of(entry, offsets) for entry in (headings if len(headings) > 1 else entries)]
    if not headings and navigator.page.kind == "pdf":
        marks = (block for block in navigator.blocks if block.kind == "page_mark")
        starts = {offsets.offset(mark.start): mark.number for mark in marks if span.start <= mark.start < span.end}
        lines = [Line(offset, f"[Page {number}] (offset {offset})") for offset, number in starts.items()]
    if not lines:
        blank = blank.with_note(f"the page has no headings; its text is {navigator.whole.end:,} characters long")
    return ListView(blank, lines, "headings")


def entries_view(blank: Excerpt, navigator: Navigator, span: PagePart, phrase: str, offsets: Offsets) -> ListView:
    """Every entry that has the phrase in its name. If none has, the phrase's matches in the text."""
    named = [entry for entry in _entries_in(navigator, span) if PhraseFinder(entry.title, phrase).find()]
    blank = blank.with_note(f'entries with "{one_line(phrase, _MAX_PHRASE_CHARS)}" in their name: {len(named):,}')
    if not named:
        return matches_view(blank, navigator, span, phrase, offsets)
    lines = [_line_of(entry, offsets)._replace(level=0) for entry in named]  # one level, so none is left out
    return ListView(blank, lines, "entries")


def _entries_in(navigator: Navigator, span: PagePart) -> list[Entry]:
    return [entry for entry in navigator.entries if span.start <= entry.start < span.end]


def _line_of(entry: Entry, offsets: Offsets) -> Line:
    offset = offsets.offset(entry.start)
    if entry.heading:
        marker, title, level = "#" * entry.heading.level, entry.heading.title, entry.heading.level
    else:
        marker, title, level = "  " * entry.nesting + "-", entry.title, _BELOW_HEADINGS + entry.nesting
    return Line(offset, f"{marker} {one_line(title, _MAX_OUTLINE_TITLE_CHARS)} (offset {offset})", level)


def matches_view(blank: Excerpt, navigator: Navigator, span: PagePart, phrase: str, offsets: Offsets) -> ListView:
    """Each match of the phrase. If there is none, the text that is most like it."""
    markdown = navigator.page.markdown
    finder = PhraseFinder(markdown, phrase)
    places = list(_matches_in_context(markdown, span, finder))
    if not places:
        nearest = finder.nearest(span.start, span.end)
        advice = "This is the nearest text" if nearest else "Try `query`, or scope=page"
        blank = blank.with_note(f'no match for "{one_line(phrase, _MAX_PHRASE_CHARS)}". {advice}')
        if nearest:
            start, end = nearest
            places = [(_context_start(markdown, span.start, start, span), start, _context_end(markdown, end, span))]
    lines = []
    for start, match_start, end in places:
        offset = offsets.offset(start)
        place = f"offset {offset}"
        above = bisect.bisect_right(navigator.headings, match_start, key=lambda heading: heading.start)
        if above:
            place += f", under {title_field(navigator.headings[above - 1].name, _MAX_PLACE_CHARS)}"
        lines.append(Line(offset, f"({place})\n{defused(markdown[start:end].strip())}"))
    return ListView(blank, lines, "matches", "\n\n")


def _matches_in_context(markdown: str, span: PagePart, finder: PhraseFinder) -> Iterator[tuple[int, int, int]]:
    """Where each match's context starts, the match starts, and the context ends. No match is shown twice."""
    shown = span.start
    match = finder.find(span.start)
    while match and match[1] <= span.end:
        match_start, match_end = match
        if match_end > shown:
            start = _context_start(markdown, min(shown, match_start), match_start, span)
            shown = _context_end(markdown, match_end, span)
            yield start, match_start, shown
        # A match that reaches past the context begins at most its own length before that ends.
        match = finder.find(max(match_end, shown - (match_end - match_start)))


def _context_start(markdown: str, earliest: int, match_start: int, span: PagePart) -> int:
    start = max(match_start - _CONTEXT_CHARS, earliest)
    if start == span.start:
        return start
    for gap in ("\n", " "):
        found = markdown.find(gap, start, match_start)
        if found >= 0:
            return found + 1
    return start


def _context_end(markdown: str, match_end: int, span: PagePart) -> int:
    end = match_end + _CONTEXT_CHARS
    if end >= span.end:
        return span.end
    for gap in ("\n", " "):
        found = markdown.rfind(gap, match_end, end)
        if found >= 0:
            return found
    return end
