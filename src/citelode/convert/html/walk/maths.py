"""Formulas as TeX: the page's own source where it has that, else a plain translation."""

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import Mark
from citelode.convert.html.walk.builder import Builder, Handler, Leave
from citelode.convert.html.walk.nodes import Attributes, child_elements, classes_of, first_nodes

SOURCE_ATTRIBUTES = frozenset({"data-math", "data-latex", "data-tex"})
_DELIMITERS = [("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")]

_TEX_TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": "{}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_TEX_SEPARATORS = {"mtr": " & ", "mtable": r" \\ "}
_TEX_WRAPPERS = {"msqrt": r"\sqrt{{{}}}", "mtable": r"\begin{{matrix}}{}\end{{matrix}}", "mfenced": "({})"}
_MAX_MATHS_DEPTH = 40
"""The translations recurse. Below this depth they take the plain text."""


def add_formula(builder: Builder, tex: str, is_display: bool = False) -> None:
    tex = " ".join(tex.split())
    for opening, closing in _DELIMITERS:
        if tex.startswith(opening) and tex.endswith(closing):
            tex = tex[len(opening) : -len(closing)].strip()
    if tex:
        builder.pieces.append(Mark("maths", tex, label="$$" if is_display else "$"))


def enter_with_source(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """An element that holds a typeset formula, and has its source in an attribute."""
    tex = next(filter(None, map(attributes.get, sorted(SOURCE_ATTRIBUTES))), "")
    if tex in ("", "true", "false") or tag not in ("span", "div", "img", "mjx-container", "mjx-math"):
        return builder.enter_by_tag(node, tag, attributes)
    if tag == "div":
        builder.end_block()
        add_formula(builder, tex, is_display=True)
        builder.end_block()
    else:
        add_formula(builder, tex)
    return None


def enter_katex(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """KaTeX writes each formula as MathML and as positioned spans. Some sites keep only the spans."""
    if any(inner.tag == "math" for inner in first_nodes(node)):
        return builder.enter_by_tag(node, tag, attributes)
    add_formula(builder, _translate_katex(node, depth=0), is_display="katex-display" in classes_of(node.parent))
    return None


def _translate_katex(node: LexborNode, depth: int) -> str:
    if not node.is_element_node or depth > _MAX_MATHS_DEPTH:
        return (node.text() or "").replace("\u200b", "")
    classes = classes_of(node).split()
    if "mfrac" in classes or "msupsub" in classes or "op-limits" in classes:
        rows = _katex_rows(node, depth)  # from the bottom up
        if "mfrac" in classes and len(rows) == 2:
            return rf"\frac{{{rows[1]}}}{{{rows[0]}}}"
        if "op-limits" in classes and len(rows) > 1:
            return f"{rows[1]}_{{{rows[0]}}}" + "".join(f"^{{{row}}}" for row in rows[2:])
        if "msupsub" in classes and len(rows) == 2:
            return f"_{{{rows[0]}}}^{{{rows[1]}}}"
        if "msupsub" in classes and len(rows) == 1:
            hangs_below = "vlist-t2" in classes_of(node.first_child)
            return f"_{{{rows[0]}}}" if hangs_below else f"^{{{rows[0]}}}"
        return "".join(rows)
    inner = "".join(_translate_katex(child, depth + 1) for child in node.iter(include_text=True))
    return rf"\sqrt{{{inner}}}" if "sqrt" in classes else inner


def _katex_rows(node: LexborNode, depth: int) -> list[str]:
    stacks = (inner for inner in first_nodes(node) if classes_of(inner) == "vlist")
    stack = next(stacks, node)
    return list(filter(None, (_translate_katex(row, depth + 1) for row in child_elements(stack))))


def _enter_mathml(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    add_formula(builder, _tex_of(node), is_display=attributes.get("display") == "block")


def _enter_script(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """MathJax 2 keeps a formula's source in a script."""
    media_type = attributes.get("type") or ""
    if media_type.startswith("math/tex"):
        add_formula(builder, node.text(), is_display="display" in media_type)


def _tex_of(math: LexborNode) -> str:
    source = math.css_first('annotation[encoding="application/x-tex"]')
    declared = source.text() if source else math.attributes.get("alttext")
    tex = (declared or _translate(math, depth=0)).strip()
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        return tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    return tex


def _translate(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation"):
        return ""
    children = list(child_elements(node))
    if not children or depth > _MAX_MATHS_DEPTH:
        return node.text().strip()
    parts = [_translate(child, depth + 1) for child in children]
    operands = 3 if tag in ("msubsup", "munderover") else 2
    if tag in _TEX_TEMPLATES and len(parts) == operands:
        return _TEX_TEMPLATES[tag].format(*parts)
    joined = _TEX_SEPARATORS.get(tag, "").join(parts)
    return _TEX_WRAPPERS.get(tag, "{}").format(joined)


HANDLERS: dict[str, Handler] = {"math": _enter_mathml, "script": _enter_script}
