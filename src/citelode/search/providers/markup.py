"""Read the providers that answer in HTML. Imported on first use, since it loads the parser."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.search.refusals import ProviderError
from citelode.upstream.fields import as_link, as_text

# Real pages have some thousands of tags, and deep nesting costs the parser quadratic time.
_MAX_BYTES = 2_000_000
_MAX_TAGS = 20_000
# HTML's parser reopens each of these that is left unclosed in every later paragraph, which takes quadratic memory.
_FORMATTING_TAG = re.compile(r"(?i)(</?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])")

Node = LexborHTMLParser | LexborNode


def parse(body: bytes) -> LexborHTMLParser:
    """This runs on the event loop, so a page that would cost the parser more than linear time is defused first."""
    if len(body) > _MAX_BYTES or body.count(b"<") > _MAX_TAGS:
        raise ProviderError("outage", "the reply is too large for a page of results")
    return LexborHTMLParser(_FORMATTING_TAG.sub(r"\1span", body.decode(errors="replace")))


def text(node: Node, selector: str) -> str:
    """The text of the first match, or ""."""
    found = node.css_first(selector)
    return as_text(found.text()) if found else ""


def attribute(node: Node, selector: str, name: str) -> str:
    """An attribute of the first match, or ""."""
    found = node.css_first(selector)
    return found.attrs.sget(name, "") if found else ""


def link(node: Node, selector: str, name: str = "href") -> str:
    """The web address in an attribute of the first match, or ""."""
    return as_link(attribute(node, selector, name))


def values(node: Node, selector: str) -> tuple[str, ...]:
    """The `value` of every match."""
    return tuple(as_text(each.attributes.get("value") or "") for each in node.css(selector))
