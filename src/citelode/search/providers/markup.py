"""Read the providers that answer in HTML. Imported on first use, since it loads the parser."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.search import fields

Node = LexborHTMLParser | LexborNode


def parse(body: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(body.decode(errors="replace"))


def text(node: Node, selector: str) -> str:
    """The text of the first match, or ""."""
    found = node.css_first(selector)
    return fields.line(found.text()) if found else ""


def attribute(node: Node, selector: str, name: str) -> str:
    """An attribute of the first match, or ""."""
    found = node.css_first(selector)
    return (found.attributes.get(name) or "") if found else ""


def values(node: Node, selector: str) -> tuple[str, ...]:
    """The `value` of every match."""
    return tuple(fields.line(each.attributes.get("value") or "") for each in node.css(selector))
