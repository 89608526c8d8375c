"""Code and mathematics: text that is taken as its author wrote it, less the markup that displays it."""

import re

from selectolax.lexbor import LexborNode

from citelode.read.html.walk.visibility import Attributes, Visibility

_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_CONTROLS = frozenset({"button", "script", "style", "svg", "select", "noscript", "template", "-comment"})
_GUTTER = re.compile(
    r"line-?(?:numbers?|nos?|num)(?:-rows)?(?:\s|$)|gutter|(?:^|\s)lnt?(?:\s|$)|copy-?(?:button|btn)", re.IGNORECASE
)
_LINE_CLASS = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourceCode\s+|hljs\s+)([\w+#]{1,20})(?![\w+#])"
)
_BLOCK_STYLING = re.compile(r"white-?space[-:]\s*pre|block|language-|hljs")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext", "plain", "txt", "undefined", "auto", "nohighlight"})

_TEX_SHAPES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": "{}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_TEX_JOINTS = {"mtr": " & ", "mtable": r" \\ "}
_TEX_WRAPS = {"msqrt": r"\sqrt{{{}}}", "mtable": r"\begin{{matrix}}{}\end{{matrix}}", "mfenced": "({})"}
_MAX_MATHS_DEPTH = 40


def code_of(pre: LexborNode, visibility: Visibility) -> str:
    """The text of a listing, without line numbers and buttons."""
    pieces: list[str] = []
    stack: list[tuple[LexborNode, bool]] = []
    node = pre.first_child
    line_ended = False  # by an element that is displayed as a line; a newline may or may not follow it
    while node is not None or stack:
        if node is None:
            node, is_line = stack.pop()
            line_ended = line_ended or is_line
        elif (text := "\n" if node.tag == "br" else node.text_content) is not None:
            if line_ended and pieces and not pieces[-1].endswith("\n") and not text.startswith("\n"):
                pieces.append("\n")
            pieces.append(text)
            line_ended = False
        elif node.tag not in _CONTROLS:
            attributes = node.attributes
            classes = attributes.get("class") or ""
            if not (_is_gutter(node, classes) or visibility.hides(node, attributes)):
                line_ended = line_ended or node.tag in _LINE_TAGS
                stack.append(
                    (node, node.tag in _LINE_TAGS or ("line" in classes and bool(_LINE_CLASS.search(classes))))
                )
                node = node.first_child
                continue
        node = node.next
    return "".join(pieces).replace("\xa0", " ").strip("\n").rstrip()


def _is_gutter(node: LexborNode, classes: str) -> bool:
    """Highlighters give the same names to a column of numbers and to a listing that has one."""
    if len(classes) < 2 or not _GUTTER.search(classes):
        return False
    return "copy" in classes or not any(map(str.isalpha, node.text()))


def is_listing(code: LexborNode, attributes: Attributes) -> bool:
    """Whether a `code` element outside any `pre` is styled as a block of several lines."""
    styling = f"{attributes.get('class')} {attributes.get('style')}"
    return bool(_BLOCK_STYLING.search(styling)) and (
        "\n" in code.text().strip() or code.css_first("br, div") is not None
    )


def language_of(pre: LexborNode) -> str:
    """The language that a listing, its `code` element or its wrappers declare."""
    parent = pre.parent
    for node in (pre.css_first("code"), pre, parent, parent and parent.parent):
        if node is None:
            continue
        attributes = node.attributes
        declared = attributes.get("data-language") or attributes.get("data-lang") or attributes.get("language")
        if match := _LANGUAGE.search(f"lang-{declared}" if declared else attributes.get("class") or ""):
            return "" if match[1].lower() in _NO_LANGUAGE else match[1].lower()
    return ""


def tex_of(math: LexborNode) -> str:
    """A MathML formula as TeX: its own source if it carries that, else a plain translation."""
    source = math.css_first('annotation[encoding="application/x-tex"]')
    tex = source.text() if source else math.attributes.get("alttext") or _translate(math, 0)
    tex = " ".join(tex.split())
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        return tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    return tex


def _translate(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _MAX_MATHS_DEPTH:
        return node.text().strip()
    parts = [_translate(child, depth + 1) for child in children]
    shape = _TEX_SHAPES.get(tag)
    if shape and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return shape.format(*parts)
    return _TEX_WRAPS.get(tag, "{}").format(_TEX_JOINTS.get(tag, "").join(parts))
