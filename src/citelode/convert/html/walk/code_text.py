"""Code as its author wrote it, less the markup that displays it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from citelode.convert.html.walk.nodes import first_text
from citelode.convert.html.walk.visibility import Visibility, is_closed_popup

_WHITE_SPACE = re.compile(r"[ \t\n\f]+")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
LINE_CLASS = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_TABLE_FRAME = frozenset({"table", "tbody", "tr"})
"""White space directly in these is not shown."""
_CONTROLS = frozenset({"button", "script", "style", "svg", "select", "noscript", "template", "-comment"})
# What Pygments, Pandoc, Prism and highlight.js call a number in the code.
_NUMBER_CLASS = re.compile(r"\b(?:m[if]?|dv|token number|hljs-number)\b")
_GUTTER_CLASS = re.compile(
    r"line-?(?:numbers?|nos?|num)(?:-rows)?(?:\s|$)|gutter|(?:^|\s)lnt?(?:\s|$)|copy-?(?:button|btn)|toolbar",
    re.IGNORECASE,
)


class _Token(NamedTuple):
    """A text node of a listing."""

    text: str
    starts_line: bool
    """An element that is displayed as a line starts or ends before it."""
    node: LexborNode


def code_of(listing: LexborNode, visibility: Visibility, keeps_space: bool) -> str:
    """The text of a listing, without line numbers and buttons."""
    tokens = _tokens(listing, visibility)
    return _joined(list(tokens if keeps_space else _with_space_collapsed(tokens)))


def _with_space_collapsed(tokens: Iterator[_Token]) -> Iterator[_Token]:
    """As a browser shows text that is not preformatted. No-break spaces stay: they are how such listings indent."""
    is_after_space = True
    starts_line = False
    for token in tokens:
        starts_line = starts_line or token.starts_line
        if token.node.tag == "br":
            text = "\n"
        else:
            text = _WHITE_SPACE.sub(" ", token.text)
            if is_after_space or starts_line:
                text = text.lstrip(" ")
        if text:
            yield _Token(text, starts_line, token.node)
            is_after_space = text.endswith((" ", "\n"))
            starts_line = False


def _joined(tokens: list[_Token]) -> str:
    """The tokens' text, with a break where an element starts a line, and without line numbers."""
    line_numbers = _line_numbers(tokens)
    pieces: list[str] = []
    for index, token in enumerate(tokens):
        if token.starts_line and pieces and index - 1 not in line_numbers:
            has_break = pieces[-1].endswith("\n") or token.text.startswith("\n")
            if not has_break:
                pieces.append("\n")
        if index not in line_numbers:
            pieces.append(token.text)
    return "".join(pieces).replace("\xa0", " ").strip("\n").rstrip()


def _tokens(listing: LexborNode, visibility: Visibility) -> Iterator[_Token]:
    stack: list[tuple[LexborNode, bool, bool]] = []  # each open element, whether it is a line, and a table's frame
    node = listing.first_child
    starts_line = False
    in_frame = listing.tag in _TABLE_FRAME
    while node is not None or stack:
        if node is None:
            node, was_line, in_frame = stack.pop()
            starts_line = starts_line or was_line
            node = node.next
            continue
        text = node.text_content
        if text is None:
            tag = node.tag
            if tag == "br":
                text = "\n"
            elif tag == "img":  # DocBook's callouts are pictures of numbers
                text = _callout_of(node)
            elif tag not in _CONTROLS:
                attributes = node.attributes
                classes = attributes.get("class") or ""
                is_menu = tag == "ul" and is_closed_popup(node, attributes)
                if not is_menu and not _is_gutter(node, classes) and not visibility.is_hidden(node, attributes):
                    # Several `code` elements with a language each are variants of one example.
                    starts_own_line = tag in _LINE_TAGS or (tag == "code" and "language-" in classes and not stack)
                    is_line = starts_own_line or ("line" in classes and bool(LINE_CLASS.search(classes)))
                    starts_line = starts_line or starts_own_line
                    stack.append((node, is_line, in_frame))
                    in_frame = tag in _TABLE_FRAME
                    node = node.first_child
                    continue
        if text and not in_frame:
            yield _Token(text, starts_line, node)
            starts_line = False
        node = node.next


def _callout_of(image: LexborNode) -> str:
    number = (image.attributes.get("alt") or "").strip("()")
    return f"({number})" if number.isdigit() else ""


def _line_numbers(tokens: list[_Token]) -> set[int]:
    """The tokens that count the lines from 1, each in an element that the highlighter does not call a number."""
    if not tokens or tokens[0].text.strip() != "1":
        return set()
    found: set[int] = set()
    for index, token in enumerate(tokens):
        is_first_in_line = token.starts_line or index == 0 or tokens[index - 1].text.endswith("\n")
        if is_first_in_line and token.text.strip() == str(len(found) + 1):
            if _is_highlighted_number(token.node):
                return set()
            found.add(index)
    rest = "".join(token.text for index, token in enumerate(tokens) if index not in found).strip()
    numbers_every_line = len(found) > rest.count("\n")
    return found if rest and numbers_every_line else set()


def _is_highlighted_number(text_node: LexborNode) -> bool:
    attributes = text_node.parent.attributes if text_node.parent else {}
    is_coloured = (attributes.get("style") or "").startswith("color")
    return is_coloured or bool(_NUMBER_CLASS.search(attributes.get("class") or ""))


def _is_gutter(node: LexborNode, classes: str) -> bool:
    """Highlighters give the same names to a column of numbers and to a listing that has one."""
    if len(classes) < len("ln") or not _GUTTER_CLASS.search(classes):
        return False
    if "copy" in classes or "toolbar" in classes:
        return True
    text = first_text(node)
    if not text:  # the numbers are drawn by a style
        return "line-numbers" not in classes.split()
    return text.replace(" ", "").isdigit()
