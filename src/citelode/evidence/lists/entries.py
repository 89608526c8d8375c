"""Find the lists in a page's structure: subsections, definitions, items, rows, and names set off in plain text."""

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citelode.core.releases import releases_asked_about
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.leaves import LeadIn, Leaf
from citelode.evidence.chunks.text import Span
from citelode.evidence.chunks.units import heading_over

EntryKind = Literal["heading", "term", "item", "row", "line"]

_MAX_LEAD_INS = 2
_ITEM_NAME = re.compile(r".{10,80}?[.:](?=\s)|.{1,80}(?!\S)")  # its first phrase, or else its first words
_FIRST_CELL = re.compile(r"^[ \t>]*\|((?:\\\||[^|\n])*)\|", re.MULTILINE)
# As in a program's help: a name, and its description either in a second column or indented below it.
_HANGING_NAME = re.compile(
    r"^( *+)(-{0,2}+[<a-zA-Z]\S*+(?: [-<\[]\S*+){0,3}+)(?: {2,}+(?=\S)| [:-] |\n(?=\1 |\1\S++\n)| (?=.*\n\1 {8}))",
    re.MULTILINE,
)


@dataclass(slots=True, eq=False)
class Entry:
    """One member of a list: its name, and the text that describes it.

    Rows, plain items and lines of a program's help count too, although `core.entries` finds no name to open them by.
    """

    name: str
    leaf: Leaf
    """The leaf that it starts in."""
    start: int
    body_start: int
    end: int


@dataclass(frozen=True, slots=True)
class AcrossSections:
    """The container of entries that were gathered from several sections."""

    level: int


class Place(NamedTuple):
    """What the entries of one list have in common."""

    kind: EntryKind
    headings: tuple[str, ...]
    container: Hashable = None
    """What tells it from the other lists under the same headings."""


class Listing(NamedTuple):
    """The entries that answer a request."""

    document: ChunkedPage
    place: Place
    entries: Sequence[Entry]
    having: str = ""
    """The word that chose them from a longer list, if one did."""
    in_full: bool = False
    """Whether all of each entry's text is asked for, and not only its name."""

    @property
    def introduction(self) -> list[Span]:
        """What the page says just before: the term or sentence that leads into the list, and a table's header."""
        first = self.entries[0].leaf
        if isinstance(self.place.container, AcrossSections):
            return []
        if self.place.kind == "heading":  # the first sentence of the text above the first subsection
            heading = self.document.leaves[max(first.index - 1, 0)].section
            above = self.document.leaves_in(heading.start, heading.end) if heading.path == self.place.headings else []
            return [self.document.lead_in_span(LeadIn(leaf, "first")) for leaf in above[:1] if leaf.kind == "prose"]
        spans = [self.document.lead_in_span(lead_in) for lead_in in first.lead_ins[-_MAX_LEAD_INS:]]
        return [*spans, (first.block.start, first.start)] if first.kind == "table" else spans

    @property
    def label(self) -> str:
        """What the page calls the list: its heading, and what leads into it."""
        lines = [self.document.text[slice(*span)] for span in self.introduction if self.place.kind != "heading"]
        return " ".join([*self.place.headings[-1:], *lines])


def releases_between(request: str, document: ChunkedPage) -> Listing | None:
    """The notes of each release that a request such as "what changed from 1.2 to 1.5" spans."""
    entries = [
        Entry(release.path[-1], leaf, release.start, leaf.start, release.end)
        for release in releases_asked_about(request, document.outline)
        for leaf in document.leaves_in(release.start, release.end)[:1]
    ]
    return Listing(document, Place("heading", (), AcrossSections(0)), entries, in_full=True) if entries else None


def lists_in(document: ChunkedPage, *, across_sections: bool) -> list[Listing]:
    """Every list of two or more entries, at any depth."""
    members: dict[Place, dict[Hashable, Entry]] = defaultdict(dict)
    for leaf in document.leaves:
        for place, identity, entry in _entries_at(document, leaf):
            members[place].setdefault(identity, entry).end = entry.end
    lists = {place: list(entries.values()) for place, entries in members.items()}
    if across_sections:
        lists |= _across_sections(lists)
    return [Listing(document, place, entries) for place, entries in lists.items() if len(entries) > 1]


def _across_sections(lists: dict[Place, list[Entry]]) -> dict[Place, list[Entry]]:
    """A reference spreads its entries over sections. So the lists of one kind under each heading are also one list."""
    gathered: dict[Place, list[list[Entry]]] = defaultdict(list)
    for place, entries in lists.items():
        if place.kind == "heading" or (place.kind == "term" and not place.container):
            level = len(place.headings) if place.kind == "heading" else 0
            for depth in range(len(place.headings) + 1):
                gathered[Place(place.kind, place.headings[:depth], AcrossSections(level))].append(entries)
    return {
        place: sorted(itertools.chain(*several), key=lambda entry: entry.start)
        for place, several in gathered.items()
        if len(several) > 1
    }


def _entries_at(document: ChunkedPage, leaf: Leaf) -> Iterator[tuple[Place, Hashable, Entry]]:
    """The entries that a leaf is part of or holds, each as it would be if the leaf were its first."""
    text = document.text
    path = leaf.section.path

    def named(name: Span, end: int) -> Entry:
        return Entry(text[slice(*name)], leaf, *name, end)

    for depth, title in enumerate(path):
        yield Place("heading", path[:depth]), title, Entry(title, leaf, leaf.section.start, leaf.start, leaf.end)
    if run_in := heading_over(leaf):
        yield Place("term", path, run_in.parents), run_in, named(leaf.span, leaf.end)
    for depth, (block, member) in enumerate(itertools.pairwise(leaf.parents)):
        if member.kind == "definition":  # prose between two definitions does not end their list
            yield Place("term", path, leaf.parents[:depth]), member, named(leaf.span, leaf.end)
        elif member.kind == "item":
            opening = _ITEM_NAME.match(text, leaf.start, leaf.end)
            yield Place("item", path, block), member, named(opening.span() if opening else leaf.span, leaf.end)

    if leaf.kind == "table":
        for cell in _FIRST_CELL.finditer(text, text.rfind("\n", 0, leaf.start) + 1, leaf.end):
            row_end = text.find("\n", cell.end(), leaf.end)
            yield Place("row", path, leaf), cell.start(), named(cell.span(1), row_end if row_end > 0 else leaf.end)
    elif leaf.kind == "code":
        names = list(_HANGING_NAME.finditer(text, leaf.start, leaf.end))
        for name, following in itertools.zip_longest(names, names[1:]):
            end = following.start() if following else leaf.end
            yield Place("line", path, (leaf, name[1])), name.start(), named(name.span(2), end)
