"""Bytes of any kind of map in, a `SiteMap` out. The bytes are untrusted, so this runs in a worker."""

import dataclasses
from urllib.parse import urljoin

from citelode.convert.decoding import decode
from citelode.core.gunzip import gunzip
from citelode.errors import ReadError
from citelode.fetch.sitemaps.contents import parse_contents
from citelode.fetch.sitemaps.llms_txt import parse_llms_txt
from citelode.fetch.sitemaps.search_indexes import parse_mdbook, parse_mkdocs, parse_sphinx
from citelode.fetch.sitemaps.site_map import MAX_ENTRIES, MAX_MAP_BYTES, MapAddress, SiteMap
from citelode.fetch.sitemaps.xml_sitemap import parse_sitemap


def parse_map(address: MapAddress, data: bytes, content_type: str | None = None) -> SiteMap:
    """Raises `ReadError` if the bytes are not that kind of map."""
    data, _ = gunzip(data, MAX_MAP_BYTES)
    try:
        site_map = _parse(address, data, content_type)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        # Any JSON can stand where an index was expected, and these are the ways in which its shape can be wrong.
        raise ReadError("it is not in the expected format", kind="not_a_map") from None
    return dataclasses.replace(site_map, entries=site_map.entries[:MAX_ENTRIES])


def _parse(address: MapAddress, data: bytes, content_type: str | None) -> SiteMap:
    if address.kind == "contents":
        return parse_contents(decode(data, content_type, is_markup=True), address.url)
    text = data.decode("utf-8-sig", errors="replace")  # the other formats all prescribe UTF-8
    match address.kind:
        case "llms_txt":
            return parse_llms_txt(text, address.url)
        case "sphinx":
            return parse_sphinx(text, address.url, address.page_suffix)
        case "mkdocs":
            return parse_mkdocs(text, urljoin(address.url, "../"), "docs")
        case "zensical":
            return parse_mkdocs(text, urljoin(address.url, "./"), "items")
        case "mdbook":
            return parse_mdbook(text, address.url)
        case "sitemap":
            return parse_sitemap(text, address.url)
