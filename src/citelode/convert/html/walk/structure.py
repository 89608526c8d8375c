"""Plain block-level elements, headings and rules."""

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import TextBlock
from citelode.convert.html.walk import listings
from citelode.convert.html.walk.builder import Builder, Handler, Leave
from citelode.convert.html.walk.nodes import Attributes, number_in

_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_BOXES = """
address article aside caption center details dialog dir div dl fieldset figcaption figure footer form header hgroup
legend main menu nav noscript p search section summary tbody tfoot thead
""".split()  # noqa: SIM905
# Headings get left open, or used for their font, and then hold whole paragraphs.
_MAX_HEADING_LENGTH = 400
_MAX_HEADING_BLOCKS = 3


def enter_heading_or_term(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    builder.open_box(node, tag, attributes)
    outer_kind, outer_level = builder.kind, builder.level
    start = len(builder.blocks)
    builder.level = _HEADING_LEVELS.get(tag, 0)
    builder.kind = "heading" if builder.level else "term"

    def leave(builder: Builder) -> None:
        builder.close_box()
        builder.kind, builder.level = outer_kind, outer_level
        if outer_kind == "text":
            _demote_prose(builder, builder.blocks[start:])

    return leave


def enter_aria_heading(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if tag not in ("div", "p", "span") or builder.kind != "text":
        return builder.enter_by_tag(node, tag, attributes)
    level = min(max(number_in(attributes, "aria-level", 2), 1), 6)
    return enter_heading_or_term(builder, node, f"h{level}", attributes)


def _demote_prose(builder: Builder, blocks: list[TextBlock]) -> None:
    was_left_open = len(blocks) > _MAX_HEADING_BLOCKS
    for place, block in enumerate(blocks):
        if block.kind not in ("heading", "term"):
            continue
        is_stray = was_left_open and place > 0 and builder.boxes[block.box].tag not in _HEADING_LEVELS
        if is_stray or len(block.text) > _MAX_HEADING_LENGTH:
            block.kind = "text"
            block.level = 0


def _enter_rule(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    builder.end_block()


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_PLAIN_BOXES, Builder.open_box),
    **dict.fromkeys(_HEADING_LEVELS, enter_heading_or_term),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), listings.enter_listing),
    "hr": _enter_rule,
}
