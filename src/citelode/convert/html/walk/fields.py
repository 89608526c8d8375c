"""The form fields that show something to read: ticks, values to copy, and a choice within a sentence."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import BULLET, CODE, END, MAX_NAMES_LENGTH
from citelode.convert.html.walk import listings
from citelode.convert.html.walk.builder import Builder, Handler
from citelode.convert.html.walk.nodes import Attributes, first_text

_TEXT_TYPES = (None, "", "text", "url", "email", "number", "tel", "search", "date")
_TASK_NAME = re.compile(r"task|todo|check-?list", re.IGNORECASE)


def _is_read_only(attributes: Attributes) -> bool:
    return "readonly" in attributes or "disabled" in attributes


def _enter_input(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    input_type = attributes.get("type")
    if input_type == "checkbox":
        # One that a label or a form can refer to is a control: a filter, or the switch of a menu.
        is_control = ("id" in attributes or "name" in attributes) and not _is_read_only(attributes)
        box = builder.boxes[builder.box]
        names = f"{attributes.get('class')} {box.names} {builder.boxes[box.parent].names}"
        if not is_control or _TASK_NAME.search(names[:MAX_NAMES_LENGTH]):
            _add_tick(builder, "checked" in attributes)
        return
    value = (attributes.get("value") or "").strip()
    if value and input_type in _TEXT_TYPES and _is_read_only(attributes):
        builder.add_space()
        builder.pieces += (CODE, value, END, " ")


def _add_tick(builder: Builder, is_checked: bool) -> None:
    """As in GitHub's task lists."""
    tick = "[x] " if is_checked else "[ ] "
    item = builder.container
    if item is not None and item.marker.endswith((BULLET, ". ")) and not builder.pieces:
        item.label = item.label or tick
    elif is_checked or builder.tables:
        builder.pieces.append(f" {tick}")


def _enter_textarea(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    if _is_read_only(attributes):
        listings.enter_listing(builder, node, tag, attributes)


def _enter_select(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """After a label or in a cell, the chosen option completes a statement."""
    if builder.pieces or builder.tables:
        chosen = node.css_first("option[selected]")
        if chosen is not None:
            builder.pieces.append(f" {first_text(chosen)} ")


HANDLERS: dict[str, Handler] = {"input": _enter_input, "select": _enter_select, "textarea": _enter_textarea}
