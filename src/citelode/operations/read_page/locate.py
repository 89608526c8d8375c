"""Find the part of a page that a section name, a #fragment or a range of paragraphs asks for."""

import difflib
import functools
import re
from dataclasses import dataclass
from urllib.parse import unquote

from citelode.arguments.declare import PLACEHOLDERS
from citelode.core.blocks import Block
from citelode.core.entries import Entry, entries_of
from citelode.core.framing import title_field
from citelode.core.markdown import PATH_SEPARATOR, Heading, block_starts, blocks_of, headings
from citelode.core.page import Page
from citelode.core.releases import releases_in
from citelode.errors import ReadError
from citelode.operations.read_page.names import Doubts, Fit, Match, matches_of, words_of
from citelode.operations.read_page.phrases import PhraseFinder

_MAX_SHOWN_CHARS = 60
_MAX_SUGGESTIONS = 8
_MAX_NAMES_COMPARED = 5000  # `difflib` is slow, and this only words an error
_MAX_OTHERS_NOTED = 3
_LINE_RANGE = re.compile(r"L([0-9]{1,9})(?:-L([0-9]{1,9}))?")  # as GitHub writes it
_PDF_PAGE = re.compile(r" page ([0-9]{1,9}) ")
_HASHES = re.compile(r"^#++ ?(?=.)")
_CITED = Doubts(nesting=-1)
"""Less than any other entry can have."""


@dataclass(frozen=True, slots=True)
class PagePart:
    """A span of a page's Markdown, and what the reader should know about how it was chosen."""

    start: int
    end: int
    note: str = ""


class Navigator:
    """The ways into one page. Its headings are parsed only if one of them needs that."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.whole = PagePart(0, len(page.markdown))

    @functools.cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.page.markdown, self.page.kind)

    @functools.cached_property
    def headings(self) -> list[Heading]:
        return headings(self.page.markdown, self.blocks)

    @functools.cached_property
    def entries(self) -> list[Entry]:
        return entries_of(self.page.markdown, blocks=self.blocks)

    @functools.cached_property
    def _ids(self) -> dict[int, list[str]]:
        """Those of each entry, by its start. An id points at the start of a line, before the marks of a list."""
        by_line: dict[int, list[str]] = {}
        for anchor, offset in self.page.anchors.items():
            by_line.setdefault(offset, []).append(anchor)
        line_start = functools.partial(self.page.markdown.rfind, "\n", 0)
        return {entry.start: by_line.get(line_start(entry.start) + 1, []) for entry in self.entries}

    def locate(self, *, section: str = "", fragment: str = "", paragraphs: str = "") -> PagePart:
        """Raises `ReadError` for a section or paragraph that is not there. An unknown fragment only earns a note."""
        span = self._section(section) if section else self._fragment(fragment)
        if paragraphs:
            return self._paragraphs(span, paragraphs)
        return span

    def matches(self, name: str) -> list[Match]:
        """The entries that `name` fits best, the likeliest first."""
        matches = matches_of(_HASHES.sub("", name), self.entries, self._ids, self.page.title)
        # Passages cite a heading by a name that no other has, and that must open it whatever else fits.
        cited = next((heading for heading in self.headings if heading.name.casefold() == name.casefold()), None)
        named = [match for match in matches if match.fit == Fit.NAMED]
        has_own_case = any(not match.doubts.has_other_case for match in named)
        if cited is None or (cited.name != name and has_own_case):  # `history` is the command, and not HISTORY
            return matches
        entry = next(entry for entry in self.entries if entry.start == cited.start)
        others = [match for match in named if match.entry is not entry]
        return [Match(Fit.NAMED, _CITED, entry), *others]

    def _section(self, name: str) -> PagePart:
        matches = self.matches(name)
        if matches and matches[0].fit <= Fit.LOOSELY_NAMED:
            return self._best_of(name, matches)
        # The main heading is the title, and not in the text. A placeholder is what a model writes for "no section".
        if name.lower() in PLACEHOLDERS or words_of(name) == words_of(self.page.title):
            return self.whole
        part = self._pdf_page(name) or self._releases(name)
        if part:
            return part
        if matches:
            return self._best_of(name, matches)
        if words_of(name).strip() and words_of(name) in words_of(self.page.title):
            return self.whole
        raise self._no_section(name)

    def _best_of(self, name: str, matches: list[Match]) -> PagePart:
        """Raises `ReadError` if several fit equally well, unless they are the forms of one entry, in a row."""
        best = [match.entry for match in matches if match.doubts == matches[0].doubts]
        best.sort(key=lambda entry: entry.start)
        end = best[0].end
        for entry in best[1:]:
            is_next = matches[0].fit < Fit.HELD and not self.page.markdown[end : entry.start].strip(" \n-")
            if entry.start >= end and not is_next:
                shown = title_field(name, _MAX_SHOWN_CHARS)
                cause = f'"{shown}" fits {len(best)} sections: {_listed(best, _MAX_SUGGESTIONS)}'
                raise ReadError(cause, advice="Give one of these as `section`, or its `offset`", kind="no_section")
            end = max(end, entry.end)
        others = [match.entry for match in matches if not best[0].start <= match.entry.start < end]
        note = f"the name also fits {_listed(others, _MAX_OTHERS_NOTED)}" if others else ""
        return PagePart(best[0].start, end, note)

    def _releases(self, name: str) -> PagePart | None:
        releases = releases_in(name, self.headings)
        return PagePart(releases[0].start, releases[-1].end) if releases else None

    def _pdf_page(self, name: str) -> PagePart | None:
        mark = _PDF_PAGE.fullmatch(words_of(name))
        if not mark or f"page={mark[1]}" not in self.page.anchors:
            return None
        end = self.page.anchors.get(f"page={int(mark[1]) + 1}", self.whole.end)
        return PagePart(self.page.anchors[f"page={mark[1]}"], end)

    def _no_section(self, name: str) -> ReadError:
        if not self.entries:
            advice = "Use `find` or `query` instead of `section`"
            return ReadError("the page has no headings", advice=advice, kind="no_section")
        names = {title_field(_name_of(entry), _MAX_SHOWN_CHARS) for entry in self.entries[:_MAX_NAMES_COMPARED]}
        nearest = difflib.get_close_matches(name[:_MAX_SHOWN_CHARS], names, _MAX_SUGGESTIONS, cutoff=0)
        cause = f'no heading matches "{title_field(name, _MAX_SHOWN_CHARS)}". The nearest are: {"; ".join(nearest)}'
        return ReadError(cause, advice="`outline` lists them all", kind="no_section")

    def _fragment(self, fragment: str) -> PagePart:
        name, _, directive = fragment.partition(":~:text=")
        name = unquote(name)
        highlighted = self._highlighted(directive) if directive else None
        if highlighted:
            return highlighted
        is_route = name.startswith(("/", "!"))  # the page of a single-page app, which the reader has opened
        if is_route:
            name = name.partition("?id=")[2]  # as docsify names a heading in it
        if not name:
            return self.whole
        lines = _LINE_RANGE.fullmatch(name)
        if lines and self.page.kind != "html" and not self.page.library:
            return self._lines(int(lines[1]), int(lines[2]) if lines[2] else None)
        start = self.page.anchors.get(name)
        for entry in self.entries:
            is_slug = start is None and entry.heading and words_of(entry.title) == words_of(name)
            if is_slug or name in self._ids[entry.start]:
                return PagePart(entry.start, entry.end)
        if start is not None:
            return PagePart(start, self.whole.end)
        note = f"#{title_field(name, _MAX_SHOWN_CHARS)} is not in the text, so this is the page from its start"
        return PagePart(0, self.whole.end, note)

    def _highlighted(self, directive: str) -> PagePart | None:
        """From the line on which a text fragment, `[prefix-,]start[,end][,-suffix]`, begins."""
        terms = directive.split("&")[0].split(",")
        words = next((term for term in terms if not term.endswith("-")), "")
        match = PhraseFinder(self.page.markdown, unquote(words)).find()
        if not match:
            return None
        return PagePart(self.page.markdown.rfind("\n", 0, match[0]) + 1, self.whole.end)

    def _lines(self, first: int, last: int | None) -> PagePart:
        starts = [0, *(line_end.end() for line_end in re.finditer("\n", self.page.markdown)), self.whole.end]
        if self.page.kind == "code":  # the fence is not a line of the file
            del starts[0]
        count = len(starts) - 1
        first = min(max(first, 1), count)
        last = count if last is None else min(max(last, first), count)
        return PagePart(starts[first - 1], starts[last])

    def _paragraphs(self, span: PagePart, wanted: str) -> PagePart:
        text = self.page.markdown[span.start : span.end]
        starts = [span.start + start for start in block_starts(text, blocks_of(text, self.page.kind))]
        first, _, last = wanted.partition("-")
        if int(first) > len(starts):
            raise ReadError(f"it has {len(starts)} paragraphs, so there is no paragraph {first}", kind="past_end")
        end = starts[int(last)] if last and int(last) < len(starts) else span.end
        return PagePart(starts[int(first) - 1], end, span.note)


def has_section(page: Page, name: str) -> bool:
    """Whether an entry of the page has this name, and does not merely hold it."""
    return any(match.fit <= Fit.LOOSELY_NAMED for match in Navigator(page).matches(name))


def _name_of(entry: Entry) -> str:
    return entry.heading.name if entry.heading else entry.titles[0]


def _listed(entries: list[Entry], most: int) -> str:
    """Each with what tells it from the others: the entry around it, and its offset."""
    names = []
    for entry in entries[:most]:
        path = [_name_of(entry)] if entry.heading else [*entry.parents[-1:], entry.titles[0]]
        shown = PATH_SEPARATOR.join(title_field(title, _MAX_SHOWN_CHARS) for title in path)
        names.append(f"{shown} (offset {entry.start})")
    return "; ".join(names) + (f"; and {len(entries) - most} more" if len(entries) > most else "")
