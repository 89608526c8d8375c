"""Whether two inline elements that touch in the source touch on the screen. Styles often set them apart."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import NEARBY_PIECES
from citelode.convert.html.walk.builder import Builder
from citelode.convert.html.walk.nodes import classes_of

_LABEL_TAGS = frozenset({"span", "a", "time", "label", "small", "strong", "b", "button", "em", "i", "data"})
_CURRENCIES = "$€£¥"
# Tailwind's and Bootstrap's class names, and declarations.
_SPACES_CHILDREN = re.compile(
    r"(?<!\S)(?:(?:d-|inline-|d-inline-)?(?:flex|grid)|space-x-\S++)(?!\S)|: ?(?:inline-)?(?:flex|grid)"
)
_SPACES_ITSELF = re.compile(
    r"(?<!\S)(?:[mp][lrsex]-[1-9]|badge|col-|(?:d-)?inline-block)"
    r"|(?:margin|padding)(?:-left|-right|-inline)?: ?(?:0 )?0?\.?[1-9]|display: ?(?:inline-)?block|float: ?[lr]"
)
_RUN_OF_TEXT = re.compile(r"[cTs]\d|.{0,9}TextRun|highlight|searchword")  # Google Docs, Pages, Word, search hits
_MAX_WRAPPERS = 10
"""An element's first character is looked for so deep in it."""
_MAX_STYLING_LENGTH = 500
_MAX_CLASSES = 3
"""So many of an element's classes are looked up in the page's style sheets."""


def stands_apart(builder: Builder, node: LexborNode) -> bool:
    """Whether a space belongs before an element: `<span>Price</span><span>Free</span>`."""
    ending = "".join(builder.pieces[-NEARBY_PIECES:])[-2:]
    if not ending or not (ending[-1].isalnum() or ending[-1] in ":!?)%."):
        return False
    sibling = node.prev
    if sibling is None or builder.is_in("code"):
        return False
    first = _first_character(node)
    if not first.isalnum() and first not in _CURRENCIES:
        return False
    follows_label = sibling.tag in _LABEL_TAGS or (builder.level > 0 and "class" in node.attrs)
    if follows_label and len(ending) > 1 and _starts_another_word(ending, first):  # one letter is a drop capital
        return True
    if ending[-1].isdigit() and first.isdigit() and _is_number_of_its_own(node, sibling):
        return True
    return _is_styled_apart(builder, node, sibling)


def _is_number_of_its_own(node: LexborNode, sibling: LexborNode) -> bool:
    """A class of its own is a sign of that. But word processors cut a number wherever its formatting was touched."""
    classes = classes_of(node)
    if node.tag in ("sup", "sub") or "style" in node.attrs or "lang" in node.attrs:
        return False
    return bool(classes) and classes != classes_of(sibling) and not _RUN_OF_TEXT.match(classes)


def _starts_another_word(ending: str, first: str) -> bool:
    if ending == "::":
        return False
    if first.isupper():
        return ending[-1].islower() or ending[-1] in "0123456789:!?)%"
    if first in _CURRENCIES:
        return ending[-1] != "." and ending.isascii() and not ending.isupper()  # but US$
    if first.isdigit():
        ends_word = ending.isalpha() and ending.isascii()
        return ends_word or (ending[-1] == ":" and not ending[0].isdigit())
    return False


def _is_styled_apart(builder: Builder, node: LexborNode, sibling: LexborNode) -> bool:
    if node.tag in ("sup", "sub"):
        return False
    if node.parent is not None and _SPACES_CHILDREN.search(_styling_of(builder, node.parent)):
        return True
    return any(_SPACES_ITSELF.search(_styling_of(builder, element)) for element in (node, sibling))


def _styling_of(builder: Builder, element: LexborNode) -> str:
    """Its classes, its style, and what the page's style sheets declare for those classes."""
    attributes = element.attributes
    classes = (attributes.get("class") or "")[:_MAX_STYLING_LENGTH]
    declared = map(builder.visibility.sheet.declarations, classes.split()[:_MAX_CLASSES])
    return " ".join([classes, (attributes.get("style") or "")[:_MAX_STYLING_LENGTH], *declared])


def _first_character(node: LexborNode) -> str:
    inner = node.first_child
    for _ in range(_MAX_WRAPPERS):
        if inner is None:
            break
        text = inner.text_content
        if text is not None:
            return text[:1] or " "
        inner = inner.first_child
    return " "
