"""Elements whose meaning is in their style: struck or raised text, kept line breaks, signatures."""

import functools
import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import CODE, STRIKE, SUBSCRIPT, SUPERSCRIPT, Mark
from citelode.convert.html.walk import listings
from citelode.convert.html.walk.builder import Builder, Leave, leave_both
from citelode.convert.html.walk.nodes import Attributes, first_text

STRIKING_CLASSES = ("line-through", "text-decoration-line-through", "strikethrough", "strike", "struck")
PREFORMATTED_CLASSES = ("whitespace-pre", "whitespace-pre-wrap", "whitespace-pre-line", "pre-wrap", "preformatted")

# What shops call a former price. Their linked style sheets, which are not fetched, strike it out.
STRUCK_NAME = re.compile(
    r"(?<![a-z:])(?:strike-?(?:through|thru|out|d|text)|text-strike|line-through|crossed-?out"
    r"|(?:old|was|former|previous|compare|compare-at|strike)[-_]?price|price[-_]{0,2}(?:old|was|compare|strike))(?!\S)"
)
_NUMBER = re.compile(r"\d[\d.,]*+")
_MAX_STRUCK_LENGTH = 80
"""A former price with its label."""
_MAX_SCRIPT_LENGTH = 12
"""An exponent or an index. A longer raised text is a badge."""


def enter_struck(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    return _enter_marked(builder, node, tag, attributes, STRIKE)


def enter_if_struck(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """On lesser evidence only a short text is struck, as a wrapper of two prices may bear the name of the old one."""
    text = first_text(node)
    if len(text) > _MAX_STRUCK_LENGTH or len(_NUMBER.findall(text)) > 1:
        return builder.enter_by_tag(node, tag, attributes)
    return enter_struck(builder, node, tag, attributes)


def _enter_script(mark: Mark, builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """The same styles are used to line up icons and badges."""
    if tag == "span" and builder.pieces and len(first_text(node)) <= _MAX_SCRIPT_LENGTH:
        return _enter_marked(builder, node, tag, attributes, mark)
    return builder.enter_by_tag(node, tag, attributes)


enter_superscript = functools.partial(_enter_script, SUPERSCRIPT)
enter_subscript = functools.partial(_enter_script, SUBSCRIPT)


def enter_signature(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """The signature that heads an entry of a reference is code: as prose, its stars and brackets would be escaped."""
    if tag in ("dt", "h3", "h4") or "member-signature" in (attributes.get("class") or ""):
        return _enter_marked(builder, node, tag, attributes, CODE)
    return builder.enter_by_tag(node, tag, attributes)


def _enter_marked(builder: Builder, node: LexborNode, tag: str, attributes: Attributes, mark: Mark) -> Leave | None:
    leave_element = builder.enter_by_tag(node, tag, attributes)
    if leave_element is None:
        return None
    return leave_both(builder.open_mark(mark), leave_element)


def enter_preformatted(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """An element that is styled to keep its white space holds a listing, or else prose with line breaks."""
    if builder.keeps_lines or tag not in listings.LISTING_TAGS:
        return builder.enter_by_tag(node, tag, attributes)
    if listings.is_listing(builder, node, attributes, by_indentation=True):
        listings.enter_listing(builder, node, tag, attributes)
        return None
    leave_element = builder.enter_by_tag(node, tag, attributes)
    if leave_element is None:
        return None
    builder.keeps_lines = True
    start, block_count = len(builder.pieces), len(builder.blocks)

    def leave(builder: Builder) -> None:
        builder.keeps_lines = False
        if len(builder.blocks) == block_count:  # else it wraps paragraphs, between which line breaks mean nothing
            builder.break_lines_from(start)
        leave_element(builder)

    return leave


def enter_on_own_line(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """An inline element that is displayed as a block does not touch the words around it."""
    if tag not in ("span", "small", "strong", "b", "em", "time", "label"):
        return builder.enter_by_tag(node, tag, attributes)
    builder.add_space()
    leave_element = builder.enter_by_tag(node, tag, attributes)
    return None if leave_element is None else leave_both(leave_element, Builder.add_space)
