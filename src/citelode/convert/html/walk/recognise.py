"""Tell what an element is from its role, style and class, where its tag does not say."""

import functools
import re

from citelode.convert.html.walk import admonitions, listings, maths, phrasing, styled, table_cells, tabs
from citelode.convert.html.walk.builder import Handler
from citelode.convert.html.walk.nodes import Attributes
from citelode.convert.html.walk.structure import enter_aria_heading
from citelode.convert.html.walk.stylesheet import Stylesheet
from citelode.convert.html.walk.visibility import HIDING_NAMES, POPUP_NAME

_BY_ROLE: dict[str | None, Handler] = {
    **table_cells.BY_ROLE,
    "tablist": tabs.enter_tab_list,
    "tabpanel": tabs.enter_panel,
    "heading": enter_aria_heading,
    "doc-noteref": phrasing.enter_note_reference,
}
# The first that fits is taken.
_BY_STYLE: list[tuple[re.Pattern[str], Handler]] = [
    (re.compile(r"line-through"), styled.enter_struck),
    (re.compile(r"white-space: ?(?:pre|break-spaces)"), styled.enter_preformatted),
    (re.compile(r"monospace"), listings.enter_if_listing),
    (re.compile(r"vertical-align: ?super"), styled.enter_superscript),
    (re.compile(r"vertical-align: ?sub"), styled.enter_subscript),
    (re.compile(r"display: ?table-row(?!-)"), table_cells.enter_styled_row),
    (re.compile(r"display: ?table-cell"), table_cells.enter_styled_cell),
    (re.compile(r"display: ?table(?!-)"), table_cells.enter_styled_table),
    (re.compile(r"display: ?block"), styled.enter_on_own_line),
]
_ANY_OF_THE_STYLES = re.compile("line-through|white-space|monospace|vertical-align: ?su|display: ?(?:table|block)")
"""A quick test that most styles fail."""
_BY_CLASS: dict[str, Handler] = {
    **dict.fromkeys(styled.STRIKING_CLASSES, styled.enter_struck),
    **dict.fromkeys(listings.LISTING_CLASSES, listings.enter_if_listing),
    **dict.fromkeys(styled.PREFORMATTED_CLASSES, styled.enter_preformatted),
    **dict.fromkeys(admonitions.CLASSES, admonitions.enter_admonition),
    **dict.fromkeys(tabs.LIST_CLASSES, tabs.enter_tab_list),
    **dict.fromkeys(("tab-pane", "tab-panel", "tabpanel"), tabs.enter_panel),
    **dict.fromkeys(("sig", "code-header", "member-signature"), styled.enter_signature),
    **dict.fromkeys(("superscript", "sup"), styled.enter_superscript),
    "subscript": styled.enter_subscript,
    "memproto": listings.enter_prototype,
    **dict.fromkeys(("author-name", "byline", "byline__name", "vcard"), phrasing.enter_byline),
    "was": styled.enter_if_struck,
    **dict.fromkeys(listings.MAYBE_LISTING_CLASSES, listings.enter_if_bare_listing),
    "katex": maths.enter_katex,
    **table_cells.BY_CLASS,
    **dict.fromkeys(("block", "d-block"), styled.enter_on_own_line),
}
_RANKS = {name: rank for rank, name in enumerate(_BY_CLASS)}
"""Of an element's classes, the first in that table counts."""
_NOTABLE_NAMES = HIDING_NAMES.union(map(str.lower, _BY_CLASS))
_NOTABLE_PART = re.compile(
    r"c(?:ode|rossed)|drop|f(?:lyout|nref)|menu(?!\S)|note|p(?:op|rice)|strike|t(?:hrough|ooltip)"
)
"""Every other class name that `_look_up` or `POPUP_NAME` knows holds one of these. Grouped, they are found sooner."""


class Recogniser:
    """Chooses handlers for the elements of one document."""

    def __init__(self, sheet: Stylesheet) -> None:
        styled_names = sheet.hiding_classes | sheet.striking_classes | sheet.preformatted_classes
        self._notable_names = _NOTABLE_NAMES.union(map(str.lower, styled_names))
        self._handler_for_classes = functools.cache(functools.partial(_look_up, sheet))
        self.plain_classes: set[str | None] = {None}
        """The values of `class`, among those met so far, that neither hide an element nor give it another handler."""
        self.telling_attributes = {"hidden", "style", "role", "itemprop", *maths.SOURCE_ATTRIBUTES}
        """An element with plain classes and none of these is what its tag says, and needs no closer look."""
        if sheet.hiding_ids:
            self.telling_attributes.add("id")

    def handler_for(self, attributes: Attributes) -> Handler | None:
        """The handler to use in place of the tag's, if there is one."""
        classes = attributes.get("class")
        by_class = None if classes in self.plain_classes else self._handler_for_classes(classes or "")
        if attributes.get("role") in _BY_ROLE:
            return _BY_ROLE[attributes["role"]]
        if "author" in (attributes.get("itemprop") or "").split():
            return phrasing.enter_byline
        if not maths.SOURCE_ATTRIBUTES.isdisjoint(attributes):
            return maths.enter_with_source
        style = (attributes.get("style") or "").lower()
        if style and _ANY_OF_THE_STYLES.search(style):
            for pattern, handler in _BY_STYLE:
                if pattern.search(style):
                    is_only_layout = handler is styled.enter_on_own_line
                    return by_class if by_class and is_only_layout else handler
        return by_class

    def is_plain(self, classes: str) -> bool:
        """A quick test of a new value of `class`, which nearly all pass. Those that pass join `plain_classes`."""
        lower = classes.lower()
        if not self._notable_names.isdisjoint(lower.split()):
            return False
        if _NOTABLE_PART.search(lower) and (POPUP_NAME.search(lower) or self._handler_for_classes(classes)):
            return False
        self.plain_classes.add(classes)
        return True


def _look_up(sheet: Stylesheet, classes: str) -> Handler | None:
    names = classes.split()
    known = _BY_CLASS.keys() & names
    if known:
        return _BY_CLASS[min(known, key=_RANKS.__getitem__)]
    lower = classes.lower()
    if not sheet.striking_classes.isdisjoint(names) or styled.STRUCK_NAME.search(lower):
        return styled.enter_if_struck
    if not sheet.preformatted_classes.isdisjoint(names):
        return styled.enter_preformatted
    if "footnote" in lower or "fnref" in lower or "noteref" in lower:
        return phrasing.enter_note_reference
    if listings.LISTING_NAME.search(lower):
        return listings.enter_if_listing
    return None
