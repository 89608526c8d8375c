"""What a page's own style sheets plainly say about its elements. There is no cascade: only top-level rules count."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HIDING = re.compile(r"display: ?none")
_STRIKING = re.compile(r"line-through(?=[;}! \n])")
_PRESERVING_SPACE = re.compile(r"white-space: ?pre")
_SIMPLE_SELECTOR = re.compile(r"(?:div|span|p)?(?P<sign>[.#])(?P<name>[\w-]++)")
_RULE_BODY = re.compile(r"\s{0,9}(?:,[^{}]{0,500}+)?\{([^{}]{0,1000}+)")
_MAX_SELECTORS_LENGTH = 500
"""So far before a rule's brace are its selectors looked for."""
_MAX_CHECKS = 40
"""Each check reads all the CSS."""


class Stylesheet:
    """The rules of a document's `<style>` elements."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._css = "\n".join(sheet.text() for sheet in tree.tags("style") if _always_applies(sheet))
        self._is_mentioned_once: dict[str, bool] = {}
        self._declarations: dict[str, str] = {}
        hiding = list(self._selectors_of(_HIDING))
        self.hiding_classes = _names_in(hiding, ".")
        self.hiding_ids = _names_in(hiding, "#")
        """With `hiding_classes`, the names that may be hidden: ask `hides`."""
        self.preformatted_classes = _names_in(self._selectors_of(_PRESERVING_SPACE), ".")
        self.striking_classes = _names_in(self._selectors_of(_STRIKING), ".")

    def forget_checks(self) -> None:
        """Allow `_MAX_CHECKS` anew, so that what one walk sees does not depend on the walks before it."""
        self._is_mentioned_once.clear()
        self._declarations.clear()

    def hides(self, selector: str) -> bool:
        """Whether nothing else can show `.name` or `#name`, since no other rule mentions it."""
        if selector not in self._is_mentioned_once and len(self._is_mentioned_once) < _MAX_CHECKS:
            self._is_mentioned_once[selector] = self._css.count(selector) == 1
        return self._is_mentioned_once.get(selector, False)

    def declarations(self, class_name: str) -> str:
        """Those of the first rule that mentions a class, if its selector ends in that class."""
        if class_name not in self._declarations and len(self._declarations) < _MAX_CHECKS:
            selector = f".{class_name}"
            position = self._css.find(selector)
            rule = _RULE_BODY.match(self._css, position + len(selector)) if position >= 0 else None
            self._declarations[class_name] = rule[1] if rule else ""
        return self._declarations.get(class_name, "")

    def _selectors_of(self, declaration: re.Pattern[str]) -> Iterator[str]:
        """The selectors of the top-level rules with this declaration. Searching for it is quicker than parsing."""
        css = self._css
        depth = 0  # of braces. A rule in a media query is at 2.
        position = 0
        for match in declaration.finditer(css):
            start = match.start()
            depth += css.count("{", position, start) - css.count("}", position, start)
            brace = css.rfind("{", position, start)
            if depth == 1 and brace >= 0:
                window_start = max(brace - _MAX_SELECTORS_LENGTH, position)
                selectors = css[window_start:brace].rpartition("}")[2].rpartition("*/")[2]
                yield from map(str.strip, selectors.split(","))
            position = start


def _names_in(selectors: Iterable[str], sign: str) -> set[str]:
    """The classes (`.`) or ids (`#`) that are a whole selector."""
    matches = filter(None, map(_SIMPLE_SELECTOR.fullmatch, selectors))
    return {match["name"] for match in matches if match["sign"] == sign}


def _always_applies(sheet: LexborNode) -> bool:
    is_fallback = sheet.parent is not None and sheet.parent.tag == "noscript"
    return sheet.attributes.get("media") in (None, "", "all", "screen") and not is_fallback
