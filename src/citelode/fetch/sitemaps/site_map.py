"""What every kind of map is parsed into."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from citelode.core.urls import without_anchor

MAX_MAP_BYTES = 16_000_000
"""Of one map, both as sent and unpacked."""
MAX_ENTRIES = 100_000
"""Of one map. The sitemap protocol allows 50,000 addresses in a file."""

_ROUTES_ANCHOR = re.compile(r"\?id=(?!\d+$)[^#&]*+$")  # docsify names a heading so: `#/guide?id=setup`

MapKind = Literal["llms_txt", "sphinx", "mkdocs", "zensical", "mdbook", "sitemap", "contents"]


class MapAddress(NamedTuple):
    """Where a map may be."""

    kind: MapKind
    url: str
    page_suffix: str = ".html"
    """What turns the name of a Sphinx document into its address: `.html`, `/` or nothing."""
    confidence: float = 1.0
    """Of a contents page, how much the link to it looked like one: up to 2."""


class MapEntry(NamedTuple):
    """One thing that a map says about one page."""

    url: str
    label: str = ""
    """A few words that name the page or a place in it: a link's text, a heading, an entry of an index."""
    context: str = ""
    """The words around the label, such as a description."""
    text: str = ""
    """The text of a section, from the search indexes that hold it."""
    is_title: bool = False
    """The label is the page's own title."""
    is_control: bool = False
    """As of a `Link`."""


@dataclass(frozen=True, slots=True)
class InvertedIndex:
    """Which pages hold each stem, as Sphinx publishes it."""

    urls: Sequence[str]
    postings: Mapping[str, Sequence[int]]
    """From a stem in lower case to indexes into `urls`."""


@dataclass(frozen=True, slots=True)
class SiteMap:
    """What one map, or one page's links, says of a site's pages."""

    entries: Sequence[MapEntry] = ()
    index: InvertedIndex | None = None
    further_maps: Sequence[MapAddress] = ()
    """The maps that this one leads to: a sitemap index's sitemaps, or an index page's fuller form."""
    is_links: bool = False
    """It is only the links of a page, which may lead anywhere. In any other map, the site vouches for each page."""


def page_address(url: str) -> str:
    """An address less what points to a place within its page. An app's route, such as `#/guide`, is a page."""
    return without_anchor(_ROUTES_ANCHOR.sub("", url) if "#" in url else url)


def resolver(base: str) -> Callable[[str], str]:
    """A function that makes a reference absolute, or "" if it is malformed. Maps name each page many times."""

    @functools.cache
    def resolve_page(reference: str) -> str:
        try:
            return urljoin(base, reference)
        except ValueError:
            return ""

    return lambda reference: resolve_page(page_address(reference.strip()))
