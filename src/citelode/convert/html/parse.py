"""Parse HTML in time proportional to its length."""

import re
from collections import Counter

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from citelode.convert.html import shadow_dom
from citelode.errors import ReadError

# The standard's tree builder searches the stack of open elements at most tags, which is quadratic in the depth.
# With few tags that cannot matter; with more, the nesting is capped first, as browsers cap it.
_FEW_TAGS = 30_000
_MAX_DEPTH = 1_000

_NEVER_NESTED = "a|area|base|br|col|embed|hr|img|input|link|meta|option|p|param|source|td|th|tr|track|wbr"
_TAG = re.compile(
    rf"""<(?:
        !--.*?(?:-->|\Z)                                       # a comment
      | (?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)|\Z)   # an element whose content is not markup
      | (?P<closes>/?)(?!(?:{_NEVER_NESTED})[\s/>])(?P<name>[a-z][^\s/<>]*+)[^<>]*+>
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Their end tags may be left out: the next of the same family closes them.
_ITEM_FAMILIES = {"li": "item", "dd": "definition", "dt": "definition"}
_SELF_CLOSING = frozenset({"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "stop", "use"})
_PHRASING = frozenset({"b", "code", "em", "font", "i", "small", "span", "strong", "u"})


def parse(html: str | bytes) -> LexborHTMLParser:
    """The document's tree. Bytes are UTF-8, which is what lexbor reads; those that are not valid become U+FFFD."""
    data = html.encode(errors="ignore") if isinstance(html, str) else html  # a text may hold lone surrogates
    tree = _parse(data)
    if shadow_dom.has_roots(tree):
        tree = _parse(shadow_dom.with_roots_exposed(data.decode(errors="replace")).encode())
        shadow_dom.fill_slots(tree)
    return tree


def _parse(data: bytes) -> LexborHTMLParser:
    if np.count_nonzero(np.frombuffer(data, np.uint8) == ord("<")) > _FEW_TAGS:  # several times quicker than `count`
        data = _TAG.sub(_DepthLimiter().rewrite, data.decode(errors="replace")).encode()
    try:
        return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)
    except (SelectolaxError, ValueError) as error:
        cause = f"The page cannot be parsed as HTML: {error}"
        raise ReadError(cause, advice="Read it with scope=raw", kind="damaged") from error


class _DepthLimiter:
    """Takes out the tags that nest too deep. Their text stays, and still breaks into paragraphs."""

    def __init__(self) -> None:
        self._stack: list[str] = []
        self._open_counts: Counter[str] = Counter()

    def rewrite(self, tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        is_stray = tag["closes"] and not self._open_counts[name]
        if not name or name in _SELF_CLOSING or is_stray:
            return tag[0]
        depth = self._close(name) if tag["closes"] else self._open(name)
        if depth < _MAX_DEPTH:
            return tag[0]
        return "" if name in _PHRASING else "<hr>"

    def _open(self, name: str) -> int:
        """Returns how many elements are around the new one."""
        stack = self._stack
        if name in _ITEM_FAMILIES and stack and _ITEM_FAMILIES[name] == _ITEM_FAMILIES.get(stack[-1]):
            self._open_counts[stack.pop()] -= 1
        stack.append(name)
        self._open_counts[name] += 1
        return len(stack) - 1

    def _close(self, name: str) -> int:
        """Close an element and all that was left open in it. Returns how many are around it."""
        while True:
            closed = self._stack.pop()
            self._open_counts[closed] -= 1
            if closed == name:
                return len(self._stack)
