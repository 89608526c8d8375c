"""Which of a site's addresses are pages worth reading, and which of them are the same page."""

import re
from collections import Counter
from urllib.parse import urlsplit

from citelode.convert.options import Scope
from citelode.convert.sniff import suffix_of
from citelode.core.urls import canonical

MAX_PATH_DEPTH = 12
MAX_QUERY_FIELDS = 3
"""More are the filters and sort orders of a listing, whose combinations have no end."""
_MAX_ADDRESS_CHARS = 500
_MAX_REPEATS_OF_A_FOLDER = 2  # `/a/b/a/b/a/` comes of a relative link on a server that answers any path

_NO_DOCUMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|webm|ogg|wav|mov|css|m?js|map|woff2?|ttf|eot"
    r"|zip|t?gz|bz2|xz|zst|7z|tar|whl|jar|deb|rpm|dmg|exe|msi|iso|bin|epub|asc|sig|inv|rss|atom|ics)$"
)
# Copies of other pages (their sources, or the whole book for printing), and pages that only a script fills.
_NO_NEW_TEXT = re.compile(r"/_(?:sources|modules|static|images)/|/(?:print|search|404)\.html$")
# A GET should change nothing, but on wikis and forums these often do, or lead to a form.
_ACTION = re.compile(r"(?:^|/)(?:log-?(?:in|out)|sign-?(?:in|out|up))(?:\.php)?$")
_ACTION_QUERY = re.compile(r"(?:^|&)(?:action|do|oldid|diff|replytocom)=")
_PAGE_SUFFIX = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?$")
_NUMBER = re.compile(r"\d+")
_QUERY_VALUE = re.compile(r"=[^&]*")


def is_worth_reading(url: str) -> bool:
    """False for what is no document, for actions, and for the addresses of which a site can make endlessly many."""
    if len(url) > _MAX_ADDRESS_CHARS:
        return False
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return False
    if parts.scheme not in ("http", "https") or "@" in parts.netloc:
        return False
    if _NO_DOCUMENT.search(parts.path) or _NO_NEW_TEXT.search(parts.path) or _ACTION.search(parts.path):
        return False
    if _ACTION_QUERY.search(parts.query) or parts.query.count("&") >= MAX_QUERY_FIELDS:
        return False
    folders = [folder for folder in parts.path.split("/") if folder]
    return len(folders) <= MAX_PATH_DEPTH and max(Counter(folders).values(), default=0) <= _MAX_REPEATS_OF_A_FOLDER


def scope_for(address: str) -> Scope:
    """A page is ranked whole. But all that a PDF has beyond its main content is running heads, which interrupt it."""
    return "main" if suffix_of(address.partition("?")[0]) == "pdf" else "page"


def page_key(url: str) -> str:
    """What `a/`, `a/index.html` and the Markdown twin `a.md` of an llms.txt have in common."""
    path, mark, query = canonical(url.partition("#")[0]).partition("?")
    return _PAGE_SUFFIX.sub("", path, count=1) + mark + query


def series_of(url: str) -> str:
    """What the pages of a calendar, a paged list or a run of release notes have in common."""
    return _NUMBER.sub("0", _QUERY_VALUE.sub("=", url))
