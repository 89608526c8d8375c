"""Put each tab's label above its panel. In a row of labels followed by the panels, none says which is which."""

import functools
import itertools
import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import MAX_LABEL_LENGTH
from citelode.convert.html.walk.builder import Builder, Leave, leave_both
from citelode.convert.html.walk.nodes import Attributes, child_elements, classes_of, first_nodes, first_text

LIST_CLASSES = """
nav-tabs nav-pills tabs tab tab-list tablist tabs-list tab-nav tabs-nav tabs__nav tab-bar tab-buttons tab-labels
tab-links tab-titles tab-headers tabbed-labels ui-tabs-nav wc-tabs
""".split()  # noqa: SIM905

_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab")
_LABEL_ATTRIBUTES = ("aria-label", "data-label", "data-title", "data-tab-title", "data-tab-name", "title")
_PANEL_NAME = re.compile(
    r"tab-?(?:pane|content|item|bed-block|s?[-_]++(?:panel|pane|content))|panel|language-", re.IGNORECASE
)
_SLIDE_NUMBER = re.compile(r"(?:.*slide )?\d{1,2}(?: (?:of|/) \d{1,2})?", re.IGNORECASE)  # carousels use the same roles
_MAX_LIST_NODES = 300
"""A larger element is the whole widget, panels and all."""
_MAX_LEVELS_UP = 3
"""The panels follow the list of tabs, or a wrapper of it."""
_MAX_LEVELS_DOWN = 2
"""The panels may have wrappers of their own."""


def enter_tab_list(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    tabs = _tabs_in(node)
    labels = [first_text(tab) for tab in tabs]
    are_tabs = len(tabs) > 1 and all(map(_is_label, labels))
    panels = (_panels_by_id(builder, tabs) or _panels_by_order(node, len(tabs))) if are_tabs else []
    if not panels:
        return builder.enter_by_tag(node, tag, attributes)
    for panel, label in zip(panels, labels, strict=True):
        builder.handlers_by_node[panel.mem_id] = functools.partial(_enter_labelled, label=label)
    return None


def enter_panel(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """A panel that no list of tabs led to may name its tab, or carry its own label: a script then makes the list."""
    tab = builder.element_by_id(attributes.get("aria-labelledby") or "")
    # An accordion's button stands right before its panel, and has just been read.
    label = first_text(tab) if tab else next(filter(None, map(attributes.get, _LABEL_ATTRIBUTES)), "")
    was_just_read = bool(builder.blocks) and builder.blocks[-1].text == label
    if was_just_read or not _is_label(label) or (tab and tab.tag not in ("a", "button", "li")):
        return builder.enter_by_tag(node, tag, attributes)
    return _enter_labelled(builder, node, tag, attributes, " ".join(label.split()))


def _enter_labelled(builder: Builder, node: LexborNode, tag: str, attributes: Attributes, label: str) -> Leave | None:
    leave_box = builder.open_box(node, "div", attributes)
    if tag != "pre" and _has_heading(node, label):
        return leave_box
    builder.add_label(label)
    label_count = len(builder.blocks)

    def leave_panel(builder: Builder) -> None:
        builder.end_block()
        if len(builder.blocks) == label_count:  # a script loads the panel when it is opened
            builder.blocks.pop()
        builder.close_box()

    leave_element = builder.enter_by_tag(node, tag, {})
    if leave_element is None:
        leave_panel(builder)
        return None
    return leave_both(leave_element, leave_panel)


def _is_label(text: str) -> bool:
    return 0 < len(text) <= MAX_LABEL_LENGTH and not _SLIDE_NUMBER.fullmatch(text)


def _has_heading(panel: LexborNode, label: str) -> bool:
    headings = (node for node in first_nodes(panel) if node.tag in ("h2", "h3", "h4", "h5"))
    return any(first_text(heading) == label for heading in headings)


def _tabs_in(tab_list: LexborNode) -> list[LexborNode]:
    """The controls of a list of tabs, or none if the element holds anything else."""
    nodes = list(first_nodes(tab_list, _MAX_LIST_NODES))
    if len(nodes) == _MAX_LIST_NODES:
        return []
    inside = nodes[1:]
    tabs = [node for node in inside if node.attributes.get("role") == "tab"]
    for tag in ("button", "label", "a", "li"):
        tabs = tabs or [node for node in inside if node.tag == tag]
    text_of_tabs = "".join(tab.text() for tab in tabs)
    return tabs if "".join(text_of_tabs.split()) == "".join(tab_list.text().split()) else []


def _panels_by_id(builder: Builder, tabs: list[LexborNode]) -> list[LexborNode]:
    panels = []
    for tab in tabs:
        control = tab if tab.tag != "li" else tab.css_first("a, button") or tab
        attributes = {**control.attributes, **tab.attributes}
        target = next(filter(None, map(attributes.get, _TARGET_ATTRIBUTES)), "").removeprefix("#")
        panel = None if "/" in target else builder.element_by_id(target)  # some tabs are links to other pages
        if panel is None or target in builder.layout.anchors or panel.tag not in ("div", "section", "article", "pre"):
            return []
        panels.append(panel)
    are_distinct = len({panel.mem_id for panel in panels}) == len(panels)
    return panels if are_distinct else []


def _panels_by_order(tab_list: LexborNode, count: int) -> list[LexborNode]:
    """As many panels as there are tabs, side by side, soon after the list."""
    wrapper: LexborNode | None = tab_list
    for _ in range(_MAX_LEVELS_UP):
        if wrapper is None:
            break
        candidates = _elements_after(wrapper, count + 1)
        if candidates:
            return _panels_among(candidates, count)
        wrapper = wrapper.parent
    return []


def _panels_among(candidates: list[LexborNode], count: int) -> list[LexborNode]:
    for _ in range(_MAX_LEVELS_DOWN + 1):
        panels = list(itertools.takewhile(_is_panel, candidates))
        if len(panels) == count:
            return panels
        if not candidates:
            break
        candidates = list(itertools.islice(child_elements(candidates[0]), count + 1))
    return []


def _elements_after(node: LexborNode, most: int) -> list[LexborNode]:
    elements: list[LexborNode] = []
    sibling = node.next
    while sibling is not None and len(elements) < most:
        if sibling.is_element_node and sibling.tag not in ("script", "style", "input", "button"):
            elements.append(sibling)
        sibling = sibling.next
    return elements


def _is_panel(element: LexborNode) -> bool:
    return element.attributes.get("role") == "tabpanel" or bool(_PANEL_NAME.search(classes_of(element)))
