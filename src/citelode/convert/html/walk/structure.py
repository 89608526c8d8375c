"""Plain block-level elements, headings, rules and frames."""

import itertools

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import MAX_LABEL_LENGTH, Frame, TextBlock
from citelode.convert.html.escape import collapsed
from citelode.convert.html.walk import listings
from citelode.convert.html.walk.builder import Builder, Handler, Leave
from citelode.convert.html.walk.nodes import Attributes, child_elements, first_nodes, number_in

_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_BOXES = """
address article aside caption center details dialog dir div dl fieldset figcaption figure footer form header hgroup
legend main menu nav noscript p search section summary tbody tfoot thead
""".split()  # noqa: SIM905
# Headings get left open, or used for their font, and then hold whole paragraphs.
_MAX_HEADING_LENGTH = 400
_MAX_HEADING_BLOCKS = 3
_MAX_SIGNATURE_LENGTH = 3000
"""A function may have dozens of parameters."""
_MAX_BADGES = 2
"""A version and a status. More lines above a heading are a text of their own."""
_MAX_SIBLINGS = 200
"""Each heading looks at no more of its siblings, or a long run of them would take quadratic time."""


def enter_heading_or_term(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
    """`h1` to `h6`, or `dt`. Only at its end is it clear whether it holds one line, several, or prose."""
    builder.open_box(node, tag, attributes)
    outer_kind, outer_level = builder.kind, builder.level
    start = len(builder.blocks)
    builder.level = _HEADING_LEVELS.get(tag, 0)
    builder.kind = "heading" if builder.level else "term"

    def leave(builder: Builder) -> None:
        if builder.pieces:
            builder.end_block()
        if builder.level and len(builder.blocks) > start + 1:
            _join_lines(builder, builder.blocks[start:])
        builder.close_box()
        builder.kind, builder.level = outer_kind, outer_level
        if outer_kind == "text":
            _demote_prose(builder, builder.blocks[start:])
            if len(builder.blocks) == start + 1 and builder.blocks[start].level > 1:
                _put_before_badges(builder, node)

    return leave


def enter_aria_heading(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if tag not in ("div", "p", "span") or builder.kind != "text":
        return builder.enter_by_tag(node, tag, attributes)
    level = min(max(number_in(attributes, "aria-level", 2), 1), 6)
    return enter_heading_or_term(builder, node, f"h{level}", attributes)


def _join_lines(builder: Builder, blocks: list[TextBlock]) -> None:
    """A signature's last clause may have an element of its own. As a second heading, it would take the entry's text."""
    if len(blocks) > _MAX_HEADING_BLOCKS:
        return
    first, *rest = blocks
    goes_on = first.is_signature or (first.box == builder.box and rest[0].text[:1].islower())
    if goes_on and all(block.level == builder.level for block in blocks):
        first.text = " ".join(block.text for block in blocks)
        for block in rest:
            first.pieces += (" ", block.text)
        builder.replace_content([first])


def _put_before_badges(builder: Builder, heading: LexborNode) -> None:
    """A version or a status that an entry shows above its heading would be read as the end of the entry before."""
    box = builder.boxes[builder.box]
    if not 1 < len(builder.blocks) - box.start <= _MAX_BADGES + 1:
        return
    *badges, block = builder.blocks[box.start :]
    if not (block.is_signature or box.id or box.tag == "summary") or _has_like_sibling(heading):
        return
    is_dated = bool(builder.layout.timestamps) and builder.layout.timestamps[-1].block >= box.start
    if not is_dated and all(map(_is_badge, badges)):
        _spell_out_version(badges[0], heading.parent or heading)
        builder.replace_content([block, *badges])


def _spell_out_version(badge: TextBlock, around: LexborNode) -> None:
    """A bare "1.61.0" says nothing when it is quoted. Its tooltip does: "Stable since version 1.61.0"."""
    number = badge.text.partition(" ")[0]
    tooltips = (node.attributes.get("title") or "" for node in first_nodes(around))
    tooltip = next((text for text in tooltips if number in text and len(text) <= MAX_LABEL_LENGTH), "")
    if tooltip and number[0].isdigit():
        badge.text = collapsed(tooltip)
        badge.pieces = (badge.text,)


def _is_badge(block: TextBlock) -> bool:
    return block.kind == "text" and len(block.text) <= MAX_LABEL_LENGTH and not block.text.endswith(".")


def _has_like_sibling(heading: LexborNode) -> bool:
    """If so, the box around it is not the heading's own."""
    siblings = itertools.islice(child_elements(heading.parent or heading), _MAX_SIBLINGS)
    return sum(sibling.tag == heading.tag for sibling in siblings) > 1


def _demote_prose(builder: Builder, blocks: list[TextBlock]) -> None:
    """Make plain text of what stands in a heading but is too long for one, or follows one that was left open."""
    was_left_open = len(blocks) > _MAX_HEADING_BLOCKS
    for place, block in enumerate(blocks):
        if block.kind not in ("heading", "term"):
            continue
        is_stray = was_left_open and place > 0 and builder.boxes[block.box].tag not in _HEADING_LEVELS
        is_prose = len(block.text) > _MAX_HEADING_LENGTH and not block.is_signature
        if is_stray or is_prose or len(block.text) > _MAX_SIGNATURE_LENGTH:
            block.kind = "text"
            block.level = 0


def _enter_rule(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    builder.end_block()


def _enter_frame(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """Another document, which is not read. Counters and trackers have no size."""
    address = attributes.get("data-src") or attributes.get("src") or attributes.get("data") or ""
    if not any(attributes.get(side) in ("0", "1", "0px", "1px") for side in ("width", "height")):
        builder.layout.frames.append(Frame(len(builder.blocks), address.strip(), bool(attributes.get("srcdoc"))))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_PLAIN_BOXES, Builder.open_box),
    **dict.fromkeys(_HEADING_LEVELS, enter_heading_or_term),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), listings.enter_listing),
    **dict.fromkeys(("iframe", "embed", "object"), _enter_frame),
    "hr": _enter_rule,
}
