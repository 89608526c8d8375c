"""Which of a site's addresses are pages worth reading, and which of them are the same page."""

import re
from collections import Counter
from urllib.parse import urlsplit

from citelode.convert.options import Scope
from citelode.convert.sniff import suffix_of
from citelode.core.urls import canonical, route_of

_MAX_PATH_DEPTH = 12  # a deeper path, like a longer address, comes of links that build on themselves
_MAX_ADDRESS_CHARS = 500
_MAX_REPEATS_OF_A_FOLDER = 2  # `/a/b/a/b/a/` comes of a relative link on a server that answers any path

_NO_DOCUMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|webm|ogg|wav|mov|woff2?|ttf|eot"
    r"|zip|t?gz|bz2|xz|zst|7z|tar|whl|jar|deb|rpm|dmg|exe|msi|iso|epub|rss|ics)$"
    r"|/_(?:sources|modules|static|images)/"  # Sphinx's copies of sources
)
_PAGE_SUFFIX = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?$")
_NUMBER = re.compile(r"\d+")
_QUERY_VALUE = re.compile(r"=[^&]*")
# In a `page_key`: `/pt-br/`, `/a.de`, `/a.html.de` or `?hl=de`; and `//de.example.org`.
_LANGUAGE_TAG = re.compile(r"(?:/|(?:\.html)?\.|[?&](?:hl|lang|locale)=)([a-z]{2})(?:[-_]\w{2,4})?(?=[/?&#]|$)")
_LANGUAGE_HOST = re.compile(r"//([a-z]{2})\.(?=[^/]+\.)")


def is_worth_reading(url: str) -> bool:
    """False for what is no document, and for the addresses of which a site can make endlessly many."""
    if len(url) > _MAX_ADDRESS_CHARS:
        return False
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return False
    if parts.scheme not in ("http", "https") or "@" in parts.netloc:
        return False
    if _NO_DOCUMENT.search(parts.path):
        return False
    folders = [folder for folder in parts.path.split("/") if folder]
    return len(folders) <= _MAX_PATH_DEPTH and max(Counter(folders).values(), default=0) <= _MAX_REPEATS_OF_A_FOLDER


def scope_for(address: str) -> Scope:
    """A page is ranked whole. But all that a PDF has beyond its main content is running heads, which interrupt it."""
    return "main" if suffix_of(address.partition("?")[0]) == "pdf" else "page"


def page_key(url: str) -> str:
    """What `a/`, `a/index.html` and the Markdown twin `a.md` of an llms.txt have in common."""
    path, mark, query = canonical(url.partition("#")[0]).partition("?")
    return _PAGE_SUFFIX.sub("", path, count=1) + mark + query + route_of(url)


def language_in(key: str) -> tuple[str, str]:
    """What may be a language's code in a `page_key`, or "", and the key without it, which its translations share."""
    after_host = len("//" + key.split("/", 3)[2])  # since a domain can end in two letters too
    if tag := _LANGUAGE_TAG.search(key, after_host):
        # `/de/` is no translation of `/`, which may only be where the language is chosen.
        is_front_page = tag[0].startswith("/") and tag.end() == len(key)
        return tag[1], key[: tag.start()] + ("/" if is_front_page else key[tag.end() :])
    if tag := _LANGUAGE_HOST.match(key):
        return tag[1], "//" + key[tag.end() :]
    return "", key


def series_of(url: str) -> str:
    """What the pages of a calendar, a paged list or a run of release notes have in common."""
    return _NUMBER.sub("0", _QUERY_VALUE.sub("=", url))
