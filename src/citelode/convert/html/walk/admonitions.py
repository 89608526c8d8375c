"""Notes, tips and warnings. Each becomes a quotation under a bold label, so that it is clear where it ends."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import QUOTATION, Container, TextBlock
from citelode.convert.html.walk.builder import MAX_NESTING, Builder, Leave
from citelode.convert.html.walk.nodes import Attributes, child_elements

_SURE_CLASSES = frozenset({"admonition", "admonitionblock", "theme-admonition", "markdown-alert", "starlight-aside"})
CLASSES = (*sorted(_SURE_CLASSES), "callout", "note", "tip", "warning", "caution", "important", "danger", "alert")
"""Those that are not sure have other uses too, and count only with a title."""

_HEADINGS = ("h2", "h3", "h4", "h5")
_TITLE_NAME = re.compile(r"title|heading|header|label|icon")
_TITLE_WORD = re.compile(r"(?:note|tip|hint|info|warning|caution|important|danger|attention|see also):?", re.IGNORECASE)
_MAX_TITLE_LENGTH = 80
_MAX_BLOCKS = 15
"""A longer box is a section, whatever it is called."""


def enter_admonition(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    outer = builder.container
    depth = outer.depth + 1 if outer else 1
    if tag not in ("div", "aside", "section", "details") or builder.admonition or depth > MAX_NESTING:
        return builder.enter_by_tag(node, tag, attributes)
    group = builder.box
    builder.open_box(node, tag, attributes)
    start = len(builder.blocks)
    builder.admonition = builder.boxes[builder.box]
    container = builder.container = Container(outer, "", depth, group)

    def leave(builder: Builder) -> None:
        builder.close_box()
        builder.container = outer
        builder.admonition = None
        blocks = builder.blocks[start : start + _MAX_BLOCKS + 1]
        if not blocks or any(block.level == 1 for block in blocks):
            return
        is_sure = not _SURE_CLASSES.isdisjoint((attributes.get("class") or "").split())
        is_short = len(blocks) <= _MAX_BLOCKS
        has_title = len(blocks) > 1 and _is_title(builder, blocks[0])
        if has_title and not is_sure and any(inner.tag in _HEADINGS and inner.id for inner in child_elements(node)):
            return  # a sidebar that can be linked to is a section
        if has_title and (is_sure or is_short):
            # As a heading, the title would also head the paragraphs after the box.
            blocks[0].make_label()
        if is_short and (is_sure or has_title):
            container.marker = QUOTATION

    return leave


def _is_title(builder: Builder, block: TextBlock) -> bool:
    if not block.text or len(block.text) > _MAX_TITLE_LENGTH or block.kind not in ("text", "heading"):
        return False
    if block.kind == "heading":
        return block.level > 2 or bool(_TITLE_WORD.fullmatch(block.text))
    box = builder.boxes[block.box]
    return box.tag == "summary" or bool(_TITLE_NAME.search(box.names) or _TITLE_WORD.fullmatch(block.text))
