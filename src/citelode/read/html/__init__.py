"""HTML to a `Page`: parse once, walk the tree into blocks, choose the main ones, and write them as Markdown."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from citelode.models import Page
from citelode.read.html import content, declared, interstitial, markdown, metadata
from citelode.read.html.blocks import Layout
from citelode.read.html.parse import parse
from citelode.read.html.published import published
from citelode.read.html.walk import walk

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
    tree = parse(html)
    layout = _layout(tree)
    claims = declared.read(tree)
    title = metadata.title_of(tree, claims, layout, url)
    chosen = content.choose(layout, title) if scope == "main" else range(len(layout.blocks))
    base = _base(tree, url)
    text, anchors = markdown.write(layout, chosen, base if links else None)
    page = Page(
        url=url,
        kind="html",
        title=title.text,
        author=metadata.author_of(tree, claims),
        language=metadata.language_of(tree, claims),
        date=published(claims),
        markdown=text,
        anchors=anchors,
    )
    return Conversion(
        page,
        refresh=interstitial.refresh_target(claims.first("refresh"), layout, url, base),
        shell=interstitial.is_shell(tree, layout),
        wall=interstitial.is_wall(html, tree, layout),
    )


def fragment_to_markdown(html: str) -> str:
    """Convert all of a snippet, such as the body of a feed's entry."""
    layout, _ = walk(parse(html))
    return markdown.write(layout, range(len(layout.blocks)), None)[0]


def _layout(tree: LexborHTMLParser) -> Layout:
    layout, hidden = walk(tree)
    if interstitial.has_little_prose(layout) and (withheld := interstitial.withheld(layout, hidden)):
        layout, _ = walk(tree, reveal=withheld)
    return layout


def _base(tree: LexborHTMLParser, url: str) -> str:
    """The address that relative links start from."""
    for element in tree.tags("base"):
        if href := element.attributes.get("href"):
            try:
                return urljoin(url, href.strip())
            except ValueError:
                break
    return url
