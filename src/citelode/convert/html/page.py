"""HTML to a `Page`: parse once, walk the tree into blocks, choose the main ones, and write them as Markdown."""

from collections.abc import Sequence
from typing import Literal

from citelode.convert.conversion import Conversion
from citelode.convert.html import interstitial, metadata
from citelode.convert.html.blocks import Frame, Layout, TextBlock
from citelode.convert.html.content.choose import main_content
from citelode.convert.html.content.model import ContentModel
from citelode.convert.html.links import frames_of, links_of, resolved
from citelode.convert.html.markdown import Writer, Written
from citelode.convert.html.parse import parse
from citelode.convert.html.parsed import ParsedPage, parse_page
from citelode.convert.html.published import publication_date
from citelode.convert.html.walk.stylesheet import Stylesheet
from citelode.convert.html.walk.walker import MAX_BLOCKS, walk, with_menus
from citelode.convert.text.document import page_with_sections
from citelode.core.framing import address_field
from citelode.core.page import ContentMap, Page
from citelode.core.text import inert

_CUT_NOTICE = f"only the first {MAX_BLOCKS:,} paragraphs and cells of this page were read"
_PLAIN_DOCUMENT_SHARE = 0.8
"""With less of its text in listings, a page is about them, and they stay as they are."""
_MAX_NAMED_FRAMES = 3


def convert(
    html: str | bytes,
    *,
    url: str = "",
    scope: Literal["main", "page"] = "main",
    links: bool = False,
    collect_links: bool = False,
    model: ContentModel | None = None,
) -> Conversion:
    """Convert a document: its main content, or with `scope="page"` all that it shows and a map of the main content.

    Bytes are UTF-8. With `links`, the Markdown has the targets of links. With `collect_links`, `Page.links` is
    filled. Cross-validation passes a `model` in place of the shipped one.
    """
    parsed = parse_page(html, url, link_targets=links)
    tree, layout = parsed.tree, parsed.layout
    main = main_content(parsed, model)
    writer = Writer(parsed.base_address if links else None, _plain_document_in(layout, main.blocks))
    written = writer.write(layout, main.blocks, main.post_starts)
    whole, content_map = layout, None
    if scope == "page":
        whole = with_menus(tree, parsed.sheet, layout, link_targets=links)
        written_main = written
        written = writer.write(whole, range(len(whole.blocks)))
        content_map = _content_map(written, written_main, dict(zip(layout.blocks, main.percents.tolist(), strict=True)))
    notes = [_CUT_NOTICE if whole.is_cut else "", _note_on_frames(parsed, main.blocks)]
    page = Page(
        url=url,
        kind="html",
        title=parsed.title.text,
        author=metadata.author_of(parsed.data, layout.byline),
        language=parsed.language,
        date=publication_date(parsed, main.blocks),
        markdown=written.text,
        anchors=written.anchors,
        links=links_of(tree, parsed.base_address) if collect_links else (),
        content_map=content_map,
        notice="; ".join(filter(None, notes)),
    )
    refresh = parsed.data.first_meta("refresh")
    return Conversion(
        page,
        refresh=interstitial.refresh_target(refresh, layout, url, parsed.base_address) if refresh else "",
        shell=interstitial.is_shell(tree, layout),
        wall=interstitial.is_wall(tree, layout),
        frames=() if written.text else frames_of(tree, parsed.base_address),
    )


def fragment_to_markdown(html: str, base: str | None = None) -> str:
    """Convert all of a snippet, such as the body of a feed's entry. With a `base`, links keep their targets."""
    tree = parse(html)
    layout = walk(tree, Stylesheet(tree), link_targets=base is not None)
    return Writer(base, {}).write(layout, range(len(layout.blocks))).text


def _plain_document_in(layout: Layout, main: Sequence[int]) -> dict[TextBlock, str]:
    """The Markdown of listings that are really the pages of a document in plain text, such as a man page or an RFC."""
    blocks = [layout.blocks[index] for index in main]
    listings = [block for block in blocks if block.kind == "code" and not block.language and not block.container]
    in_listings = sum(len(block.text) for block in listings)
    if not listings or in_listings <= _PLAIN_DOCUMENT_SHARE * sum(len(block.text) for block in blocks):
        return {}
    has_text_between = blocks.index(listings[-1]) - blocks.index(listings[0]) >= len(listings)
    document = None if has_text_between else page_with_sections("\n\f".join(block.text for block in listings))
    if document is None:
        return {}
    return dict.fromkeys(listings, "") | {listings[0]: inert(document.markdown)}


def _note_on_frames(parsed: ParsedPage, main: Sequence[int]) -> str:
    """Names the frames that touch the main content. Those elsewhere are advertisements and widgets."""
    # A frame between the headline and the text counts, and so does one that follows the last paragraph.
    places = {*main, *(index + 1 for index in main), (parsed.title.block or 0) + 1}
    found = (_name_of(frame, parsed.base_address) for frame in parsed.layout.frames if frame.position in places)
    names = list(dict.fromkeys(filter(None, found)))
    if not names:
        return ""
    others = len(names[_MAX_NAMED_FRAMES:])
    return f"embedded and not read: {' '.join(names[:_MAX_NAMED_FRAMES])}" + (f" and {others} more" if others else "")


def _name_of(frame: Frame, base: str) -> str:
    """Where to read a frame, or "" if it shows no document."""
    address = frame.address and resolved(base, frame.address)
    if address:
        return address_field(address)
    return "<iframe srcdoc> (scope=raw has its HTML)" if frame.has_source else ""


def _content_map(whole: Written, main: Written, percents: dict[TextBlock, int]) -> ContentMap:
    main_starts = []
    for block, (start, end) in whole.spans.items():
        main_start, main_end = main.spans.get(block, (0, 0))
        # A list item's marker moves to its next block when the first is dropped.
        is_same = main.text[main_start:main_end] == whole.text[start:end]
        main_starts.append(main_start if is_same else ContentMap.NOT_IN_MAIN)
    return ContentMap(
        starts=tuple(start for start, _ in whole.spans.values()),
        percents=tuple(percents.get(block, 0) for block in whole.spans),  # the model never sees long menus
        main_starts=tuple(main_starts),
    )
