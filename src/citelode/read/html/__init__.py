"""HTML to a `Page`: parse once, walk the tree into blocks, choose the main ones, and write them as Markdown."""

from dataclasses import dataclass
from typing import Literal

from citelode.models import Page
from citelode.read.html import content, document, interstitial, markdown, metadata
from citelode.read.html.parse import parse
from citelode.read.html.published import published
from citelode.read.html.walk import MAX_BLOCKS, walk

__all__ = ["Conversion", "convert", "fragment_to_markdown"]


@dataclass(frozen=True, slots=True)
class Conversion:
    """A converted page, and whether it only stands in for the one that was wanted."""

    page: Page
    refresh: str = ""
    """Where the page redirects to with `<meta http-equiv="refresh">`."""
    shell: bool = False
    """It needs JavaScript to show its content."""
    wall: bool = False
    """It is a bot wall or CAPTCHA."""


def convert(html: str, *, url: str = "", scope: Literal["main", "page"] = "main", links: bool = False) -> Conversion:
    """Convert a document: its main content, or with `scope="page"` all that it shows."""
    source = document.read(html, url, menus=scope == "page", targets=links)
    tree, layout = source.tree, source.layout
    main = content.choose(source)
    chosen = main if scope == "main" else content.Choice(range(len(layout.blocks)))
    text, anchors = markdown.write(layout, chosen.blocks, source.base if links else None, chosen.post_starts)
    page = Page(
        url=url,
        kind="html",
        title=source.title.text,
        author=metadata.author_of(tree, source.declared),
        language=source.language,
        date=published(source, main.blocks),
        markdown=text,
        anchors=anchors,
        notice=f"Only the first {MAX_BLOCKS:,} paragraphs and cells of this page were read." if layout.is_cut else "",
    )
    return Conversion(
        page,
        refresh=interstitial.refresh_target(source.declared.first("refresh"), layout, url, source.base),
        shell=interstitial.is_shell(tree, layout),
        wall=interstitial.is_wall(html, tree, layout),
    )


def fragment_to_markdown(html: str) -> str:
    """Convert all of a snippet, such as the body of a feed's entry."""
    layout = walk(parse(html))
    return markdown.write(layout, range(len(layout.blocks)), None)[0]
