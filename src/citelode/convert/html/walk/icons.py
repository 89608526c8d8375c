"""What a table cell says when it holds only an icon: in a comparison, the ticks and crosses are the data."""

import functools
import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import MAX_LABEL_LENGTH, MAX_NAMES_LENGTH
from citelode.convert.html.walk.nodes import classes_of, first_nodes, first_text
from citelode.core.text import one_line

_LABEL_ATTRIBUTES = ("aria-label", "alt", "title", "data-tooltip")
_NAME_ATTRIBUTES = ("class", "data-icon", "data-testid", "name", "icon", "src", "href", "xlink:href")
_NO_ICONS = frozenset({"button", "script", "style", "noscript", "template", "select"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z]+")
# From Font Awesome, Bootstrap, Material, Lucide and Octicons. Negations come first: "not-included" holds both.
_SIGNS = {
    "✗": frozenset({"times", "xmark", "cross", "close", "no", "not", "false", "cancel", "unsupported", "unavailable"}),
    "✓": frozenset({"check", "checkmark", "tick", "yes", "done", "true", "ok", "supported", "included"}),
    "–": frozenset({"minus", "dash"}),
}
_CROSS_NAME = re.compile(
    r"(?:bi|lucide|octicon|icon|feather|ti|ph|fa|circle)-x(?:-(?:circle|lg|mark|square))?(?![\w-])"
)
_STYLING_NAME = re.compile(r"\bno-(?:wrap|border|print|padding|margin|underline|gutters|lazy|repeat)|\bnot-prose")


def label_of(cell: LexborNode) -> str:
    """The words that the page gives the icon, else a sign for its name, else ""."""
    elements = [node for node in first_nodes(cell) if node.is_element_node]
    if not _NO_ICONS.isdisjoint(element.tag for element in elements):
        return ""
    attribute_sets = [element.attributes for element in reversed(elements)]  # the icon before its wrappers
    hidden_text = first_text(cell)  # for screen readers, an SVG's title, or an icon font's ligature
    is_ligature = hidden_text and any("material-" in classes_of(element) for element in elements)
    labels = [attributes[key] for attributes in attribute_sets for key in _LABEL_ATTRIBUTES if key in attributes]
    if hidden_text and not is_ligature and any(map(_is_icon, elements[1:])):
        labels.insert(0, hidden_text)
    for label in labels:
        if label and label.strip() and len(label) <= MAX_LABEL_LENGTH:
            return one_line(label)
    if is_ligature:
        return _sign_for(hidden_text[:MAX_NAMES_LENGTH])
    names = [attributes[key] or "" for attributes in attribute_sets for key in _NAME_ATTRIBUTES if key in attributes]
    return _sign_for(" ".join(name.rpartition("/")[2][:MAX_NAMES_LENGTH] for name in names))


def _is_icon(element: LexborNode) -> bool:
    is_named = any(name in classes_of(element) for name in ("icon", "sr-only", "visually", "reader"))
    return is_named or element.tag in ("svg", "i", "img")


@functools.lru_cache(maxsize=64)  # a table has few kinds of icon
def _sign_for(names: str) -> str:
    names = _STYLING_NAME.sub("", _CAMEL_HUMP.sub("-", names).lower())
    if _CROSS_NAME.search(names):
        return "✗"
    words = _WORD.findall(names)
    for sign, meanings in _SIGNS.items():
        if not meanings.isdisjoint(words):
            return sign
    return ""
