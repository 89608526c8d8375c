"""Elements within a line of text: marks, links, footnote numbers, buttons and breaks."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html import blocks
from citelode.convert.html.blocks import BREAK, END, LINK, MAX_NAMES_LENGTH, NEARBY_PIECES, NOTE, Mark, Timestamp
from citelode.convert.html.walk import listings, spacing
from citelode.convert.html.walk.builder import Builder, Handler, Leave, do_nothing
from citelode.convert.html.walk.images import enter_image
from citelode.convert.html.walk.nodes import Attributes, first_nodes, first_text

_MARKS = {
    **dict.fromkeys(("b", "strong"), blocks.STRONG),
    **dict.fromkeys(("i", "em"), blocks.EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), blocks.STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), blocks.CODE),
    "sup": blocks.SUPERSCRIPT,
    "sub": blocks.SUBSCRIPT,
}
_PERMALINK_SIGNS = frozenset({"", "#", "¶", "§", "🔗", "↩", "^", "↑", "◆"})
_NOTE_NAME = re.compile(r"note|(?<![a-z])(?:fn|ref|cite|citation)(?![a-z])")
_NOTE_NUMBER = re.compile(r"\d{1,3}")
_PAGER_RELATIONS = frozenset({"next", "prev", "previous", "up"})
_PAGER_KEYS = frozenset("npuNPU")
_MAX_HEADING_PIECES = 20
"""Each button looks at no more of its heading, which may hold thousands."""


def enter_inline(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """Any element that has no handler of its own."""
    if "-" in tag and not builder.pieces and _starts_with_element(node):
        return builder.open_box(node, tag, attributes)  # a custom element that is not part of a sentence
    if attributes:
        classes = attributes.get("class")
        if classes and len(builder.inline_names) < MAX_NAMES_LENGTH:
            builder.inline_names += " " + classes
        if "id" in attributes:
            builder.add_anchor(attributes["id"])
    if builder.pieces and builder.pieces[-1][-1:] != " " and spacing.stands_apart(builder, node):
        if _NOTE_NAME.search(attributes.get("class") or "") and _NOTE_NUMBER.fullmatch(first_text(node)):
            builder.pieces += (NOTE, first_text(node), END)
            return None
        builder.pieces.append(" ")
    return do_nothing


def _starts_with_element(node: LexborNode) -> bool:
    first = node.first_child
    return first is not None and not (first.text_content or "").strip()


def _enter_mark(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if node.first_child is None:
        return None
    mark = _MARKS[tag]
    if mark is blocks.CODE and not builder.pieces and listings.is_block_of_code(builder, node, attributes):
        listings.enter_unformatted_listing(builder, node, tag, attributes)
        return None
    if mark is blocks.SUPERSCRIPT:
        if builder.is_in("note"):
            return do_nothing
        if _holds_link_to_note(node):
            mark = NOTE
    if enter_inline(builder, node, tag, attributes) is None:
        return None
    return builder.open_mark(mark)


def _holds_link_to_note(superscript: LexborNode) -> bool:
    links = (node for node in first_nodes(superscript, 4) if node.tag == "a")
    has_link = any("#" in (link.attributes.get("href") or "") for link in links)
    return has_link and first_text(superscript)[:1].isdigit()


def enter_note_reference(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """An element that is named for footnotes is a reference to one if it starts with a number, within a sentence."""
    texts = (inner.text_content or "" for inner in first_nodes(node))
    first = next(filter(None, map(str.strip, texts)), "")
    if tag not in ("span", "a", "sup", "button", "small") or not builder.pieces or not _NOTE_NUMBER.fullmatch(first):
        return builder.enter_by_tag(node, tag, attributes)
    builder.add_anchor(attributes.get("id"))
    return builder.open_mark(NOTE)


def _enter_link(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    if "name" in attributes:
        builder.add_anchor(attributes["name"])
    target = attributes.get("href")
    if target is not None and "#" in target and (builder.level or target[0] == "#"):
        text = node.text().strip(" \n\t\xa0\u200b\ufe0e\ufe0f")
        if text in _PERMALINK_SIGNS and node.css_first("img, math") is None:
            builder.add_anchor(attributes.get("id"))
            return None
        if _NOTE_NUMBER.fullmatch(text) and _touches_text(builder) and not builder.is_in("note"):
            return enter_note_reference(builder, node, tag, attributes)
    if enter_inline(builder, node, tag, attributes) is None:
        return None
    if target is None:
        return do_nothing
    if not builder.link_count:
        builder.first_target = target
    builder.link_count += 1
    relation = attributes.get("rel")
    if relation and "author" in relation:
        builder.layout.byline = builder.layout.byline or node
    elif relation in _PAGER_RELATIONS or attributes.get("accesskey") in _PAGER_KEYS:
        builder.has_pager = True
    builder.in_link = True
    return builder.open_mark(Mark("link", target=target) if builder.link_targets else LINK)


def _touches_text(builder: Builder) -> bool:
    last = "".join(builder.pieces[-NEARBY_PIECES:])[-1:]
    return last.isalnum() or (last != "" and last in ".,;%”")


def enter_byline(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    classes = attributes.get("class") or ""
    is_other_card = "vcard" in classes and "author" not in f"{classes} {attributes.get('itemprop')}"
    if builder.layout.byline is None and not is_other_card:
        builder.layout.byline = node
    return builder.enter_by_tag(node, tag, attributes)


def _enter_time(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    value = attributes.get("datetime") or attributes.get("title")
    if value:
        names = f"{attributes.get('class') or ''} {attributes.get('itemprop') or ''}"
        builder.layout.timestamps.append(Timestamp(len(builder.blocks), value, names))
    return enter_inline(builder, node, "time", attributes)


def _enter_button(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """A button's label is content only as a heading, in a sentence, or as the name of something that it opens."""
    if builder.kind != "text":
        heading_has_words = any(map(str.isalpha, "".join(builder.pieces[:_MAX_HEADING_PIECES])))
        return None if heading_has_words else enter_inline(builder, node, tag, attributes)
    last = builder.pieces[-1] if builder.pieces else ""
    if last.endswith(" ") and not last.isspace():
        return enter_inline(builder, node, tag, attributes)
    if _opens_panel(attributes):
        return builder.open_box(node, tag, attributes)
    return None


def _opens_panel(button: Attributes) -> bool:
    classes = (button.get("class") or "").lower()
    if "accordion" in classes or "faq" in classes:
        return True
    if "aria-haspopup" in button:
        return False
    return "aria-expanded" in button or "aria-controls" in button or button.get("role") == "tab"


def _enter_break(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """Two breaks in a row end a paragraph."""
    if builder.kind == "text" and _ends_with_break(builder.pieces):
        builder.end_block()
    elif builder.pieces:
        is_in_signature = builder.level and builder.is_in("code")
        builder.pieces.append(" " if is_in_signature else BREAK)


def _ends_with_break(pieces: list[str]) -> bool:
    for piece in reversed(pieces[-NEARBY_PIECES:]):
        if piece is BREAK or piece.strip():
            return piece is BREAK
    return False


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_MARKS, _enter_mark),
    **dict.fromkeys(("time", "abbr", "relative-time"), _enter_time),
    "a": _enter_link,
    "br": _enter_break,
    "button": _enter_button,
    "img": enter_image,
}
