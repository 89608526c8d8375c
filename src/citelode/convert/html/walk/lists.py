"""Lists, definitions and quotations: the elements that become containers."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import BULLET, DEFINITION, QUOTATION, Container, TextBlock
from citelode.convert.html.walk.builder import MAX_NESTING, Builder, Handler, Leave, Numbering
from citelode.convert.html.walk.nodes import Attributes, number_in
from citelode.convert.html.walk.structure import enter_heading_or_term
from citelode.convert.numerals import item_label

_MARKERS = {"li": BULLET, "dd": DEFINITION, "blockquote": QUOTATION}
_MAX_ITEM_BLOCKS = 12
"""A bulleted item with more blocks of its own is a card."""

# What style sheets, Sphinx and AsciiDoc call the styles of the `type` attribute.
_NUMBERING_NAME = re.compile(r"(?P<case>lower|upper)-?(?P<symbols>alpha|latin|roman)")
_LAST_NUMBERS = {"a": 26, "i": 399}
"""Beyond these, an item of a lettered or Roman list gets its number in digits."""


def enter_list(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    """A list that stands directly in another, as editors write it, belongs to the item before it."""
    outer, item = builder.container, builder.latest_item
    follows_item = item is not None and item.group == builder.box and item.outer is outer
    is_directly_in_list = builder.boxes[builder.box].tag in ("ul", "ol")
    builder.open_box(node, tag, attributes)
    if tag == "ol":
        builder.numberings[builder.box] = _numbering_of(node, attributes)
    if follows_item and is_directly_in_list:
        builder.container = item

    def leave(builder: Builder) -> None:
        builder.numberings.pop(builder.box, None)
        builder.close_box()
        builder.container = outer
        builder.latest_item = item

    return leave


def _numbering_of(node: LexborNode, attributes: Attributes) -> Numbering:
    style = attributes.get("type") or "1"
    named = _NUMBERING_NAME.search(f"{attributes.get('style')} {attributes.get('class')}")
    if named:
        style = "i" if named["symbols"] == "roman" else "a"
        if named["case"] == "upper":
            style = style.upper()
    if "reversed" in attributes:
        items = [child for child in node.iter() if child.tag == "li"]
        return Numbering(number_in(attributes, "start", len(items)), step=-1, style=style)
    return Numbering(number_in(attributes, "start", 1), step=1, style=style)


def _enter_container(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    group, around = builder.box, builder.container
    builder.open_box(node, tag, attributes)
    outer = builder.entries.get(around, around) if tag == "dd" else around
    depth = outer.depth + 1 if outer else 1
    if depth > MAX_NESTING:
        return Builder.close_box
    container = builder.container = Container(outer, _MARKERS[tag], depth, group)
    if tag == "li" and group in builder.numberings:
        _give_number(container, builder.numberings[group], attributes)
    start = len(builder.blocks)

    def leave(builder: Builder) -> None:
        builder.close_box()
        builder.container = around
        if tag == "li":
            builder.latest_item = container
            if _is_card(container, builder.blocks, start):
                container.marker = ""

    return leave


def _give_number(item: Container, numbering: Numbering, attributes: Attributes) -> None:
    """Markdown counts only in digits. An item with a letter, by which the text may refer to it, keeps that."""
    number = number_in(attributes, "value", max(numbering.next, 0))
    numbering.next = number + numbering.step
    if 0 < number <= _LAST_NUMBERS.get(numbering.style.lower(), 0):
        item.label = f"{item_label(number, numbering.style)}. "
    else:
        item.marker = f"{number}. "


def _is_card(item: Container, page_blocks: list[TextBlock], start: int) -> bool:
    """Whether a list item is a whole post, product or section, which a bullet and indentation would only clutter."""
    if len(page_blocks) <= start + 1 or item.label:
        return False
    blocks = page_blocks[start:]
    own = [block for block in blocks if block.container is item]
    if item.marker == BULLET:
        return len(own) > _MAX_ITEM_BLOCKS or blocks[0].kind == "term" or any(block.level for block in blocks)
    # A step that opens with its heading keeps its number.
    return any(block.level for block in own[1:]) and not own[0].level


def _enter_term(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    """A term inside another's definition opens a list item, as CommonMark would take deeper indentation for code."""
    outer, group = builder.container, builder.box
    leave_term = enter_heading_or_term(builder, node, tag, attributes)
    start = len(builder.blocks)
    if outer is not None and outer.marker == DEFINITION and outer.depth < MAX_NESTING:
        previous = builder.blocks[-1] if builder.blocks else None
        is_synonym = previous is not None and previous.kind == "term" and previous.group == group
        if not is_synonym or outer not in builder.entries:
            builder.entries[outer] = Container(outer, BULLET, outer.depth + 1, group)
        builder.container = builder.entries[outer]

    def leave(builder: Builder) -> None:
        leave_term(builder)
        builder.container = outer
        for block in builder.blocks[start : start + _MAX_ITEM_BLOCKS]:
            block.group = group

    return leave


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_MARKERS, _enter_container),
    "dt": _enter_term,
    "ol": enter_list,
    "ul": enter_list,
}
