"""Which elements a reader sees, or can open, judged without running the page's styles and scripts."""

import functools
import itertools
import re
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.blocks import MAX_NAMES_LENGTH
from citelode.convert.html.walk.nodes import Attributes, classes_of, first_nodes, first_text
from citelode.convert.html.walk.stylesheet import Stylesheet

_Display = Literal["shown", "popup", "hidden", "never"]
"""What is hidden may yet be a panel that opens; what is never shown cannot. A popup is hidden in a sentence."""

_HIDING_STYLE = re.compile(
    r";\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)|(?:left|top|text-indent)\s*+:\s*+-\d{4}"
    r"|clip\s*+:\s*+rect\(\s*+[01](?:px)?[ ,]++[01]\D)"
)
# Sites also give these to wrappers whose children are sized or faded in later, so they hide only their own text.
_VANISHING_STYLE = re.compile(
    r";\s*+(?:(?:font-size|opacity)\s*+:\s*+0(?:\.0++)?[a-z%]*+|color\s*+:\s*+transparent)\s*+(?:[;!]|$)"
)
_ANIMATED = re.compile("transform|transition|animation|will-change|background-clip")
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible", "display-none"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl|\])[:-](?:block|flex|grid|inline|table|contents|visible)")
# Text for screen readers alone, icon fonts' ligatures, and the ornaments of headings, formulas and listings.
_NOT_TEXT_CLASSES = frozenset(
    """
    sr-only u-sr-only h-sr-only visually-hidden visuallyhidden u-visually-hidden govuk-visually-hidden show-for-sr
    screen-reader-text screen-reader-only screenreader-only element-invisible assistive-text material-icons
    material-icons-outlined material-symbols-outlined material-symbols-rounded google-symbols mw-editsection
    headerlink katex-html mathjax_preview linenos viewcode-link copiable-anchor ttc ingroups hideme
    srclink test-arrow
    """.split()  # noqa: SIM905
)
HIDING_NAMES = _HIDING_CLASSES | _NOT_TEXT_CLASSES
_OPENABLE = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content|item|bed)|accordi[oa]n|collaps|faq|answer|spoiler|toggle|expand"
    r"|(?:read|show)[-_]?more|disclosure|transcript"
)
"""For names in lower case. A search that ignores case takes several times as long."""
_STREAMED_ID = re.compile(r"\w*S:[0-9a-f]++")  # React sends a late part of the page hidden, then moves it into place
_POPUP_ROLES = ("dialog", "alertdialog", "alert", "menu", "tooltip", "listbox")
POPUP_NAME = re.compile(
    r"(?:menu|popup|popover|flyout|tooltip-?text|(?:drop-?down|tooltip|pop\w{1,20}+)[-_]*+(?:content|list|body|panel))(?!\S)"
)
_OPENER_ATTRIBUTES = frozenset({"aria-haspopup", "aria-expanded", "data-toggle", "data-bs-toggle", "onclick"})
_INLINE_WRAPPERS = frozenset({"span", "a", "b", "strong", "em", "abbr", "dfn", "code", "label", "pre", "p"})


class Visibility:
    """The judge for one document."""

    def __init__(self, tree: LexborHTMLParser, sheet: Stylesheet) -> None:
        self._tree = tree
        self.sheet = sheet
        self._display_of = functools.cache(functools.partial(_display_of, sheet))

    def is_hidden(self, node: LexborNode, attributes: Attributes, has_plain_class: bool = False) -> bool:
        """Whether no reader sees the element, even after opening tabs and accordions.

        `has_plain_class` spares a look at classes that are known to hide nothing.
        """
        display = "shown" if has_plain_class else self._display_of(attributes.get("class") or "")
        if display == "never":
            return True
        may_pop_up = display == "popup" or attributes.get("role") in _POPUP_ROLES
        if may_pop_up and is_closed_popup(node, attributes):
            return True
        hidden = display == "hidden" or ("hidden" in attributes and attributes["hidden"] != "until-found")
        if attributes.get("id") in self.sheet.hiding_ids:
            hidden = hidden or self.sheet.hides(f"#{attributes['id']}")
        if "style" in attributes:
            style = attributes["style"] or ""
            if _style_hides(node, style):
                hidden = True
            elif "display" in style:  # a script has shown it, and this outranks any class
                return False
        return hidden and not self._can_open(node, attributes)

    def _can_open(self, node: LexborNode, attributes: Attributes) -> bool:
        role = attributes.get("role")
        if role in ("tabpanel", "region") or node.tag == "body":
            return True
        if role in _POPUP_ROLES:
            return False
        element_id = attributes.get("id") or ""
        if _STREAMED_ID.fullmatch(element_id):
            return True
        names = f"{attributes.get('class')} {element_id}"
        if node.tag not in ("p", "span"):  # a panel's own hidden paragraph is no panel
            names += " " + classes_of(node.parent)[:MAX_NAMES_LENGTH]
        if _OPENABLE.search(names.lower()) or _follows_question(node):
            return True
        return bool(element_id) and element_id in self._controlled_ids  # last, as it takes a search of the whole tree

    @functools.cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids of the elements that some control opens."""
        controls = self._tree.css("[aria-controls]")
        return {name for control in controls for name in (control.attributes["aria-controls"] or "").split()}


def _display_of(sheet: Stylesheet, classes: str) -> _Display:
    names = classes.lower().split()
    if not _NOT_TEXT_CLASSES.isdisjoint(names) and ":not-sr-only" not in classes:
        return "never"
    styled = sorted(sheet.hiding_classes.intersection(classes.split()))
    if _HIDING_CLASSES.isdisjoint(names) and not any(sheet.hides(f".{name}") for name in styled):
        return "popup" if POPUP_NAME.search(classes.lower()) else "shown"
    return "shown" if _SHOWN_WHEN_WIDE.search(classes) else "hidden"


def is_closed_popup(node: LexborNode, attributes: Attributes) -> bool:
    """Whether a menu or a tooltip follows the word that opens it, within a sentence. A linked style sheet hides it."""
    parent, opener, rest = node.parent, node.prev, node.next
    if parent is None or opener is None:
        return False
    # A list ends the paragraph that it is written in, and leaves the rest of the sentence as bare text.
    cuts_paragraph = opener.tag == "p" and rest is not None and bool((rest.text_content or "").strip())
    if parent.tag not in _INLINE_WRAPPERS and not cuts_paragraph:
        return False
    names = f"{attributes.get('class')} {attributes.get('role')}".lower()
    is_named = node.tag != "ul" or POPUP_NAME.search(names)
    has_choices = any(inner.tag in ("a", "button") for inner in itertools.islice(first_nodes(node), 1, None))
    is_opened = not _OPENER_ATTRIBUTES.isdisjoint(opener.attributes)
    return "tooltip" in names or (has_choices and bool(is_named or is_opened))


def _follows_question(node: LexborNode) -> bool:
    """Whether the element stands like an accordion's panel: second of two, after a question or a closed button."""
    if node.parent is None or node.tag not in ("div", "dd", "section"):
        return False
    siblings = list(itertools.islice(node.parent.iter(), 3))
    if len(siblings) != 2 or siblings[1].mem_id != node.mem_id:
        return False
    opener = siblings[0]
    if opener.attributes.get("aria-expanded") == "false":
        return True
    return first_text(opener).rstrip(" +").endswith(("?", "？"))


def _style_hides(node: LexborNode, style: str) -> bool:
    declarations = ";" + style.lower()  # so that each starts with a semicolon, which is quick to search for
    if _HIDING_STYLE.search(declarations):
        return True
    if not _VANISHING_STYLE.search(declarations) or _ANIMATED.search(declarations):
        return False
    return bool(node.text(deep=False).strip())
