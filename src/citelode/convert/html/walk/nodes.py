"""Looks at an element. Those into it are bounded: reading all of it at every depth would take quadratic time."""

import itertools
import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

Attributes = Mapping[str, str | None]
"""An attribute that has no value maps to None."""

_NUMBER = re.compile(r"\s*+(\d{1,9})")
_MAX_NODES = 30
"""Enough for a label, a number or a line, with their wrappers."""


def tag_id_of(tag: str) -> int:
    """The number that lexbor has for a standard tag. An element's `tag_id` is far quicker to get than its `tag`."""
    return LexborHTMLParser("").create_node(tag).tag_id


def first_nodes(element: LexborNode, count: int = _MAX_NODES) -> Iterator[LexborNode]:
    """The element, and the first nodes inside it, text included."""
    return itertools.islice(element.traverse(include_text=True), count)


def first_text(element: LexborNode, count: int = _MAX_NODES) -> str:
    """The text of an element's first nodes, on one line."""
    return " ".join("".join(node.text_content or "" for node in first_nodes(element, count)).split())


def child_elements(element: LexborNode) -> Iterator[LexborNode]:
    return (child for child in element.iter() if child.is_element_node)


def classes_of(element: LexborNode | None) -> str:
    """Its `class`. A text node has none."""
    return "" if element is None else element.attributes.get("class") or ""


def number_in(attributes: Attributes, name: str, default: int) -> int:
    """As browsers read it: what follows the digits is ignored."""
    match = _NUMBER.match(attributes.get(name) or "")
    return int(match[1]) if match else default
