"""A page read once: its tree, its blocks, and what it says about itself."""

import functools
from dataclasses import dataclass
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from citelode.convert.html import interstitial, metadata, structured_data
from citelode.convert.html.blocks import Layout
from citelode.convert.html.entries import head_entries
from citelode.convert.html.parse import parse
from citelode.convert.html.structured_data import Genre, StructuredData, genre_of
from citelode.convert.html.title import Title, title_of
from citelode.convert.html.walk.stylesheet import Stylesheet
from citelode.convert.html.walk.walker import walk


@dataclass(frozen=True)
class ParsedPage:
    """All that the later steps need to know."""

    url: str
    tree: LexborHTMLParser
    sheet: Stylesheet
    layout: Layout
    data: StructuredData
    title: Title
    language: str
    genre: Genre

    @functools.cached_property
    def base_address(self) -> str:
        """The address that relative links start from."""
        element = self.tree.css_first("base[href]")
        if element is None:
            return self.url
        try:
            return urljoin(self.url, (element.attributes["href"] or "").strip())
        except ValueError:
            return self.url


def parse_page(html: str | bytes, url: str, *, link_targets: bool = False) -> ParsedPage:
    """Parse and walk a page. Long menus are passed over, unless there is little else."""
    tree = parse(html)
    # These search the whole tree, which is quickest now, while it is in the processor's cache.
    data = structured_data.read(tree)
    sheet = Stylesheet(tree)
    layout = walk(tree, sheet, skip_menus=True, link_targets=link_targets)
    hidden_content = interstitial.hidden_content(layout)
    if hidden_content:
        layout = walk(tree, sheet, skip_menus=True, link_targets=link_targets, reveal=hidden_content)
    elif layout.menus and interstitial.has_little_prose(layout):
        layout = walk(tree, sheet, link_targets=link_targets)
    genre = genre_of(data, url)
    if genre.manual or not data.is_made_for_sharing:
        head_entries(layout)
    return ParsedPage(
        url=url,
        tree=tree,
        sheet=sheet,
        layout=layout,
        data=data,
        title=title_of(tree, data, layout, url, genre),
        language=metadata.language_of(tree, data),
        genre=genre,
    )
