"""Recognise long menus without walking them."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import MAX_NAMES_LENGTH
from citelode.convert.html.walk.builder import Builder, Handler, Leave
from citelode.convert.html.walk.lists import enter_list
from citelode.convert.html.walk.nodes import Attributes, tag_id_of

_MIN_LINKS = {"nav": 6, "ul": 6, "header": 20, "footer": 20}
"""With this many links, such an element may be a menu. The header and footer of an article have fewer."""
_MENU_NAME = re.compile("menu|nav(?!y)|footer")
_MAX_DEPTH = 30
"""Each look reads a whole element, so looking at every depth would take quadratic time."""
_MIN_LINKS_PER_ITEM = 0.7
"""A menu may have a few items that only head others."""
_MAX_CHARACTERS_PER_LINK = 50
"""With more text, the links are teasers or have descriptions."""

_LINK_TAG_ID = tag_id_of("a")
_ITEM_TAG_ID = tag_id_of("li")
_CONTENT_TAG_IDS = frozenset(map(tag_id_of, ("h1", "main", "article", "pre", "table")))


def _enter_unless_menu(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    outer = builder.boxes[builder.box]
    is_candidate = tag != "ul" or _MENU_NAME.search(f"{attributes.get('class')} {outer.names[:MAX_NAMES_LENGTH]}")
    if is_candidate and outer.depth < _MAX_DEPTH and _is_long_menu(node, _MIN_LINKS[tag]):
        builder.pass_menu(node)
        return None
    if tag == "ul":
        return enter_list(builder, node, tag, attributes)
    return builder.open_box(node, tag, attributes)


def _is_long_menu(node: LexborNode, min_links: int) -> bool:
    """Whether an element has many links, about one to an item, and little else."""
    tag_ids = [element.tag_id for element in node.traverse()]
    links = tag_ids.count(_LINK_TAG_ID)
    if links < min_links or links < _MIN_LINKS_PER_ITEM * tag_ids.count(_ITEM_TAG_ID):
        return False
    if not _CONTENT_TAG_IDS.isdisjoint(tag_ids):
        return False
    text = node.text()
    max_length = _MAX_CHARACTERS_PER_LINK * links
    # White space does not count, but most menus are short enough even with it.
    return len(text) < max_length or len("".join(text.split())) < max_length


HANDLERS: dict[str, Handler] = dict.fromkeys(_MIN_LINKS, _enter_unless_menu)
