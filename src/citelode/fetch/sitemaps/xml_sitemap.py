"""Sitemaps (sitemaps.org): XML or plain lists of addresses, and indexes of further sitemaps.

Only `<loc>` matters, so there is no XML parser: no entity can expand, and a file cut at its ceiling still reads.
"""

import html
import re

from citelode.fetch.sitemaps.site_map import MapAddress, MapEntry, SiteMap, resolver

# A writer may give the protocol's namespace any prefix. The extensions for pictures and videos have a `loc` too.
_LOCATION = re.compile(r"<(?!image:|video:)(?:[\w.-]{1,20}:)?loc(?:\s[^<>]*+)?>\s*+(?:<!\[CDATA\[)?([^<>\r\n]++)")
_ADDRESS_LINE = re.compile(r"^(?:https?:/)?/\S++", re.MULTILINE)
_INDEX = re.compile(r"<(?:\w{1,20}:)?sitemapindex\b")
_HEAD_CHARS = 2000  # room for a declaration, a style sheet and comments before the root element


def parse_sitemap(text: str, url: str) -> SiteMap:
    if text.lstrip().startswith("<"):
        addresses = [_unescaped(location.removesuffix("]]").strip()) for location in _LOCATION.findall(text)]
    else:
        addresses = _ADDRESS_LINE.findall(text)
    # The protocol wants whole addresses, but a generator that was not told the site's name writes paths.
    resolve = resolver(url)
    addresses = [address if "://" in address else resolve(address) for address in addresses]
    if _INDEX.search(text, 0, _HEAD_CHARS):
        return SiteMap(further_maps=[MapAddress("sitemap", address) for address in addresses])
    return SiteMap([MapEntry(address) for address in addresses])


def _unescaped(location: str) -> str:
    # Only what ends in `;` is a reference in XML. HTML's rules would also read the `&copy` in `?a&copy=1`.
    return re.sub(r"&#?\w{1,8};", lambda reference: html.unescape(reference[0]), location)
