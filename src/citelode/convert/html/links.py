"""Every link of a page, for those who find their way around a site."""

import functools
import re
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.blocks import MAX_ADDRESS_LENGTH
from citelode.convert.html.link_context import context_of
from citelode.convert.html.walk.nodes import first_nodes
from citelode.core.page import Link
from citelode.core.text import inert, one_line

# Hidden elements count too: menus are often closed until they are clicked.
_LINKING_ELEMENTS = (
    "a[href], area[href], frame[src], iframe[src], "
    "link[href]:is([rel~=next], [rel~=prev], [rel~=up], [rel~=contents], [rel~=index])"
)
# How a link says that it is no plain one, in `name=value`: Rails' `data-method`, htmx's `hx-post`, and their like.
_CONTROL = re.compile(
    r"rel=.*nofollow|onclick=.*(?:confirm|submit|post)|class=.*(?:danger|destructive)"
    r"|(?:[\w:-]*[:-])?(?:method(?!=get$)|confirm\w*|remote|ajax|csrf|token|post|put|patch|delete)=",
    re.IGNORECASE,
)
_MAX_LINKS = 100_000
_MAX_FRAMES = 4
_MAX_TEXT_LENGTH = 200
_MAX_TEXT_NODES = 60
"""A link's text is taken from this many nodes, since one may be wrapped around a whole page."""


def links_of(tree: LexborHTMLParser, base: str) -> tuple[Link, ...]:
    """The links to other documents or to places in them, in the page's order. Exact repeats are left out."""
    # An index has many links into each page, and resolving an address is the slowest step.
    resolve = functools.cache(functools.partial(resolved, base))
    found: dict[Link, None] = {}
    for node in tree.css(_LINKING_ELEMENTS)[:_MAX_LINKS]:
        attributes = node.attributes
        target = inert(attributes.get("href") or attributes.get("src") or "").strip()
        if target in ("", "#") or len(target) > MAX_ADDRESS_LENGTH:
            continue
        reference, _, fragment = target.partition("#")
        address = resolve(reference)
        if address is None:
            continue
        if fragment:
            address += "#" + one_line(fragment)
        label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt") or ""
        text = _text_of(node) or one_line(label, _MAX_TEXT_LENGTH)
        is_control = any(_CONTROL.match(f"{name}={value}") for name, value in attributes.items() if name != "href")
        found[Link(url=address, text=text, context=context_of(node), is_control=is_control)] = None
    return tuple(found)


def frames_of(tree: LexborHTMLParser, base: str) -> tuple[str, ...]:
    """The addresses of the first few frames."""
    sources = [node.attributes.get("src") or "" for node in tree.css("frame[src], iframe[src]")[:_MAX_FRAMES]]
    addresses = [resolved(base, source.strip()) for source in sources if 0 < len(source) <= MAX_ADDRESS_LENGTH]
    return tuple(filter(None, addresses))


def resolved(base: str, reference: str) -> str | None:
    """None unless it leads to a web page, or from a file to another."""
    try:
        address = urljoin(base.partition("#")[0], reference)
        scheme = urlsplit(address).scheme
        is_document = scheme in ("http", "https", "") or scheme == urlsplit(base).scheme == "file"
    except ValueError:
        return None
    return address if is_document else None


def _text_of(link: LexborNode) -> str:
    """What a link says: its text, or else the descriptions of its pictures."""
    if link.tag != "a":
        return ""
    nodes = list(first_nodes(link, _MAX_TEXT_NODES))
    text = "".join(node.text_content or "" for node in nodes).strip()
    if not text:
        text = " ".join(node.attributes.get("alt") or "" for node in nodes if node.tag == "img")
    return one_line(text, _MAX_TEXT_LENGTH)
