"""The words around a link. In an index or an annotated list, they say more about its page than its own text does."""

from selectolax.lexbor import LexborNode

from citelode.convert.html.walk.nodes import first_nodes
from citelode.core.text import one_line

# An index has thousands of links, so the look around each is bounded.
_MAX_SIDE_CHARS = 120
_MAX_SIBLINGS = 8
_MAX_WRAPPERS = 4
_MAX_NODES = 20  # of one sibling, which may be wrapped around a whole page
_INLINE = frozenset(
    {"-text", "abbr", "b", "big", "cite", "code", "dfn", "em", "font", "i", "kbd", "nobr", "q", "samp", "small"}
    | {"span", "strong", "sub", "sup", "tt", "u", "var"}
)
_LISTS = frozenset({"dl", "ol", "table", "ul"})
_DESCRIBED_BY = {"dt": "dd", "td": "td", "th": "td"}


def context_of(link: LexborNode) -> str:
    """The text on the link's line that is in no link, and then the definition or table cell that follows the line."""
    node = link
    for _ in range(_MAX_WRAPPERS):
        parent = node.parent
        if parent is None or parent.tag not in _INLINE:
            break
        node = parent
    before = "".join(reversed(_inline_texts(node, "prev")))
    after = "".join(_inline_texts(node, "next")) + " " + _description(node.parent)
    if not (before.strip() or after.strip()):  # as for most links, which this spares the cleaning
        return ""
    return one_line(f"{before.rstrip()[-_MAX_SIDE_CHARS:]} {after.lstrip()[:_MAX_SIDE_CHARS]}")


def _inline_texts(node: LexborNode, direction: str) -> list[str]:
    texts = []
    for _ in range(_MAX_SIBLINGS):
        node = getattr(node, direction)
        if node is None or (node.tag not in _INLINE and node.tag != "a"):
            break
        texts.append(" " if node.tag == "a" else _own_text(node))
    return texts


def _description(block: LexborNode | None) -> str:
    if block is None or block.tag not in _DESCRIBED_BY:
        return ""
    following = block.next
    if following is not None and following.tag == "-text":
        following = following.next
    if following is None or following.tag != _DESCRIBED_BY[block.tag]:
        return ""
    return _own_text(following)


def _own_text(node: LexborNode) -> str:
    """Up to the first link or list inside it, which speak of other pages."""
    if node.tag == "-text":
        return node.text_content or ""
    texts = []
    for inner in first_nodes(node, _MAX_NODES):
        if inner.tag in _LISTS or (inner.tag == "a" and "href" in inner.attributes):
            break
        texts.append(inner.text_content or "")
    return "".join(texts)
