"""Which elements a reader sees, or can open, judged without running the page's styles and scripts."""

import functools
import re
from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

Attributes = Mapping[str, str | None]

_HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|top|text-indent)\s*:\s*-\d{4}"
    r"|clip\s*:\s*rect\(\s*[01](?:px)?[ ,]+[01]\D)",
    re.IGNORECASE,
)
# Sites also give these to wrappers whose children are sized or faded in later, so they hide only their own text.
_VANISHING_STYLE = re.compile(
    r"(?:^|;)\s*(?:(?:font-size|opacity)\s*:\s*0(?:\.0+)?[a-z%]*|color\s*:\s*transparent)\s*(?:[;!]|$)", re.IGNORECASE
)
_ANIMATED = re.compile("transform|transition|animation|will-change|background-clip", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:hidden|hide|d-none|is-hidden|u-hidden|invisible|display-none)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl|\])[:-](?:block|flex|grid|inline|table|contents|visible)")
_NOT_TEXT_CLASS = re.compile(
    r"sr-only(?<!not-sr-only)|visually-?hidden|screen-?reader-(?:text|only)|show-for-sr|element-invisible|assistive-text"
    r"|material-(?:icons|symbols)|google-symbols|mw-editsection|headerlink|katex-html|MathJax_Preview|\blinenos\b",
    re.IGNORECASE,
)
_OPENABLE = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content|item|bed)|accordi[oa]n|collaps|faq|answer|spoiler|toggle|expand"
    r"|(?:read|show)[-_]?more|disclosure|transcript",
    re.IGNORECASE,
)
_STREAMED_ID = re.compile(r"\w*S:[0-9a-f]+")  # React sends a late part of the page hidden, then moves it into place


class Visibility:
    """The judge for one document."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether no reader sees the element, even after opening tabs and accordions."""
        hidden = "hidden" in attributes and attributes["hidden"] != "until-found"
        if classes := attributes.get("class"):
            verdict = _class_verdict(classes)
            if verdict == "never":
                return True
            hidden = hidden or verdict == "hidden"
        if style := attributes.get("style"):
            hidden = hidden or bool(_HIDING_STYLE.search(style)) or _vanishes(node, style)
        return hidden and not self._can_open(node, attributes)

    def _can_open(self, node: LexborNode, attributes: Attributes) -> bool:
        role, name = attributes.get("role"), attributes.get("id") or ""
        if role in ("tabpanel", "region") or node.tag == "body":
            return True
        if role in ("dialog", "alertdialog", "alert", "menu", "tooltip", "listbox"):
            return False
        if name and (_STREAMED_ID.fullmatch(name) or name in self._controlled):
            return True
        around = (node.parent and node.parent.attributes.get("class")) or ""
        if node.tag in ("p", "span"):  # a panel's own hidden paragraph is no panel
            around = ""
        return bool(_OPENABLE.search(f"{attributes.get('class')} {name} {around}"))

    @functools.cached_property
    def _controlled(self) -> set[str]:
        """The ids of the elements that some control opens."""
        controls = self._tree.css("[aria-controls]")
        return {name for control in controls for name in (control.attributes["aria-controls"] or "").split()}


def _class_verdict(classes: str) -> str:
    if _NOT_TEXT_CLASS.search(classes):
        return "never"
    return "hidden" if _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes) else ""


def _vanishes(node: LexborNode, style: str) -> bool:
    return bool(_VANISHING_STYLE.search(style) and not _ANIMATED.search(style) and node.text(deep=False).strip())
