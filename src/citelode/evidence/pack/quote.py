"""Turn the spans chosen from a page into passages that stand alone."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from citelode.core.framing import title_field
from citelode.core.markdown import MAX_NAME_CHARS
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.core.urls import address_without_credentials
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.leaves import Leaf
from citelode.evidence.chunks.lists import is_numbered_list
from citelode.evidence.chunks.text import Span, merged, trimmed
from citelode.evidence.lists.write import WrittenList
from citelode.evidence.pack.links import link_to
from citelode.evidence.pack.omissions import omissions
from citelode.evidence.pack.render import LeafQuote, rendered
from citelode.evidence.result import Passage, Scope, Source

_MAX_CUT_CHARS = 500  # a longer cut starts a new passage, unless what follows depends on what came before
_ONE_READ_CHARS = 9000  # what `read_page` shows by default, less its own lines
_MIN_COPY_CHARS = 600  # a provider's text that is shorter is only a snippet


class Quoter:
    """Makes sources of one page. Packing tries many that differ in one passage, so the others are remembered."""

    def __init__(self, document: ChunkedPage, *, wants_list: bool) -> None:
        self._document = document
        self._wants_list = wants_list
        self._address = one_line(address_without_credentials(document.page.url))
        self._passages: dict[tuple[LeafQuote, ...], Passage] = {}

    def source(self, spans: Sequence[Span], probabilities: Mapping[Span, float], lists: Sequence[Passage]) -> Source:
        """The page with `lists` and `spans` as its passages, each scored by the `probabilities` of its pieces."""
        passages = list(lists)
        for excerpts in _grouped(self._excerpts(spans), wants_list=self._wants_list):
            first, last = excerpts[0].spans[0][0], excerpts[-1].spans[-1][1]
            score = sum(share for (start, end), share in probabilities.items() if start < last and first < end)
            if excerpts not in self._passages:
                self._passages[excerpts] = self._passage(excerpts)
            passages.append(dataclasses.replace(self._passages[excerpts], score=score))
        passages.sort(key=lambda passage: -passage.score)

        page = self._document.page
        best = passages[0]
        is_snippet = page.kind == "snippet"
        is_near_top = not best.headings and best.spans[-1][1] <= _ONE_READ_CHARS
        return Source(
            url=self._address + _line_fragment(page, best.start),
            title=self._document.title,
            date=page.date,
            passages=tuple(passages),
            snippet=is_snippet,
            provider_copy=is_snippet and len(page.markdown) >= _MIN_COPY_CHARS,
            # A library's address has the line, and so opens the very section.
            opens_at_top=not page.url or bool(page.library) or is_near_top,
        )

    def listed(self, written: WrittenList) -> Passage:
        """A list as one passage."""
        listing, text, spans, is_in_full = written
        total = len(listing.entries)
        noun = "sections" if listing.place.kind == "heading" else "entries"
        which = f'{total:,} {noun} with "{listing.having}"' if listing.having else f"{total:,} {noun}"
        omitted = f"{total - len(spans):,} of {which}" if len(spans) < total else ""
        if listing.in_full and not is_in_full:
            omitted = omitted or f"details of the {which}"
        in_main = self._in_main(tuple(spans))
        return Passage(
            spans=in_main or tuple(spans),
            scope="main" if in_main else "page",
            text=text,
            headings=tuple(filter(None, listing.place.headings)),
            pdf_page=listing.entries[0].leaf.section.pdf_page,
            score=1,
            link=self._address,
            omitted=omitted,
            lacks_entries=bool(omitted),
            listed=which,
        )

    def _excerpts(self, spans: Sequence[Span]) -> list[LeafQuote]:
        text = self._document.text
        parts: dict[Leaf, list[Span]] = {}
        for start, end in merged(spans):
            for leaf in self._document.leaves_in(start, end):
                part = max(start, leaf.start), min(end, leaf.end)
                if leaf.kind != "code":  # a line of code keeps its indent
                    part = trimmed(text, *part)
                if part[0] < part[1]:
                    parts.setdefault(leaf, []).append(part)
        return [LeafQuote(leaf, _joined(text, leaf_parts)) for leaf, leaf_parts in parts.items()]

    def _passage(self, excerpts: Sequence[LeafQuote]) -> Passage:
        document = self._document
        section = excerpts[0].leaf.section
        by_leaf = tuple(span for excerpt in excerpts for span in excerpt.spans)
        spans = _joined(document.text, by_leaf)
        in_main = self._in_main(spans) or self._in_main(by_leaf)
        omitted, lacks_entries = omissions(document.text, excerpts, wants_list=self._wants_list)
        scope: Scope = "main" if in_main else "page"
        return Passage(
            spans=in_main or spans,
            scope=scope,
            text=rendered(document, excerpts),
            headings=document.headings(section),
            pdf_page=section.pdf_page,
            link=link_to(self._address, document.text, excerpts),
            section=self._section_name(excerpts, scope),
            omitted=omitted,
            lacks_entries=lacks_entries,
        )

    def _in_main(self, spans: tuple[Span, ...]) -> tuple[Span, ...]:
        """The same text's spans in the page's main content, or nothing if some of it is not there."""
        content_map = self._document.page.content_map
        if content_map is None:  # of the formats that have none, only PDF differs between the scopes
            return () if self._document.whole_page and self._document.page.kind == "pdf" else spans
        if not self._document.whole_page:
            return ()
        moved = [content_map.in_main(*span) for span in spans]
        return tuple(filter(None, moved)) if all(moved) else ()

    def _section_name(self, excerpts: Sequence[LeafQuote], scope: Scope) -> str:
        """The name of the passage's section, if one `read_page` call with that name is sure to show the passage."""
        heading = excerpts[0].leaf.section.heading
        if heading is None or excerpts[-1].spans[-1][1] - heading.start > _ONE_READ_CHARS:
            return ""
        if heading.name != title_field(heading.name, MAX_NAME_CHARS):
            return ""  # it could pass for part of our own line
        content_map = self._document.page.content_map
        if content_map is None or scope == "page":
            return heading.name
        # A name that is numbered, or has its parent's in it, holds only among the headings of the whole page.
        is_plain = heading.name == heading.path[-1]
        return heading.name if is_plain and content_map.in_main(heading.start, heading.start + 1) else ""


def _grouped(excerpts: Sequence[LeafQuote], *, wants_list: bool) -> Iterator[tuple[LeafQuote, ...]]:
    """The excerpts of each passage."""
    first = 0
    for position in range(1, len(excerpts)):
        if _starts_passage(excerpts[position - 1], excerpts[position], wants_list=wants_list):
            yield tuple(excerpts[first:position])
            first = position
    if excerpts:
        yield tuple(excerpts[first:])


def _starts_passage(before: LeafQuote, excerpt: LeafQuote, *, wants_list: bool) -> bool:
    leaf = excerpt.leaf
    if leaf.section is not before.leaf.section:
        return True
    if leaf.lead_ins or any(is_numbered_list(block) and block in before.leaf.parents for block in leaf.parents):
        return False
    # A run-in heading that comes right after other quoted text may well go on with it, as "Step 2" does.
    is_new_entry = leaf.kind == "term" or (leaf.is_run_in_heading and leaf.index > before.leaf.index + 1)
    if is_new_entry and not wants_list:
        return True  # each option of a reference stands alone, so that the best can come first
    return excerpt.spans[0][0] - before.spans[-1][1] > _MAX_CUT_CHARS


def _joined(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Sorted spans, joined where only white space and quotation marks lie between."""
    joined = [spans[0]]
    for start, end in spans[1:]:
        last_start, last_end = joined[-1]
        if start - last_end < _MAX_CUT_CHARS and not text[last_end:start].strip(" \t\n>"):
            joined[-1] = last_start, end
        else:
            joined.append((start, end))
    return tuple(joined)


def _line_fragment(page: Page, offset: int) -> str:
    """For a library's page, `#L` and the line of the file at which the section around `offset` starts."""
    if not page.library:
        return ""
    _, anchor = max((start, anchor) for anchor, start in page.anchors.items() if start <= offset)
    return f"#{anchor}"
