"""Recognise listings, in `pre` or in any element that is named or styled as code."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import TextBlock
from citelode.convert.html.walk.builder import Builder, Leave
from citelode.convert.html.walk.code_text import LINE_CLASS, code_of
from citelode.convert.html.walk.nodes import Attributes, classes_of, first_nodes

LISTING_TAGS = frozenset({"div", "p", "code", "span", "section", "blockquote", "font", "tt", "samp"})
"""The elements that a class or a style may make a listing."""
LISTING_CLASSES = """
code codeblock sourceCode fragment programlisting literallayout terminal console hljs prettyprint syntaxhighlighter
cm-content view-lines font-mono font-monospace monospace
""".split()  # noqa: SIM905
MAYBE_LISTING_CLASSES = (
    "highlight",
    "snippet",
    "listing",
    "source",
    "source-code",
    "syntax",
    "example",
    "shell",
    "output",
)
"""These have other uses too."""
LISTING_NAME = re.compile(r"code[-_]{0,2}(?:block|snippet|sample|example|box|lines)|codemirror-code")

_PROSE_TAGS = frozenset({"pre", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "table", "img", "textarea"})
_MAX_EXAMINED_NODES = 200
"""Its first lines tell what an element holds."""
_MAX_LINE_LENGTH = 200
"""A longer line is a paragraph."""
_MAX_NODES_BEFORE_CODE = 12
"""A listing's `code` element and its anchors are among its first so many nodes."""
_CODE_SIGN = re.compile(r"[=;{}<>$#\[]|\w\(|:$|: \S++$| --?\w", re.MULTILINE)
_CODE_STYLING = re.compile(r"mono|courier|consolas|code|(?:white-?space[-:] ?pre)(?![-\w])", re.IGNORECASE)
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*+|sourceCode\s++|hljs\s++)([\w+#]{1,20})(?![\w+#])"
)
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext", "plain", "txt", "undefined", "auto", "nohighlight"})
_BLOCK_STYLING = re.compile(r"white-?space[-:]\s*+pre|block|language-|hljs")


def enter_listing(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """Preformatted text, taken whole."""
    _add_listing(builder, node, attributes, keeps_space=True)


def enter_unformatted_listing(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """A listing in another element than `pre`. If `br` parts its lines, the source's white space means nothing."""
    _add_listing(builder, node, attributes, keeps_space=node.css_first("br") is None)


def enter_prototype(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    """Doxygen lays a function's prototype out in tables, with a cell for each bracket."""
    _add_listing(builder, node, attributes, keeps_space=False)


def enter_if_listing(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """An element that is named or styled as code."""
    if tag in LISTING_TAGS and is_listing(builder, node, attributes):
        enter_unformatted_listing(builder, node, tag, attributes)
        return None
    return builder.enter_by_tag(node, tag, attributes)


def enter_if_bare_listing(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    """Under a vague name, a listing must start at once, as no template's indented prose does, and look like code."""
    first = node.first_child
    opening = (first.text_content or "") if first is not None else ""
    if tag == "div" and opening.removeprefix("\n")[:1].strip() and is_listing(builder, node, attributes):
        lines = node.text().strip().split("\n")
        if len(lines) > 1 and 2 * sum(1 for line in lines if _CODE_SIGN.search(line)) >= len(lines):
            enter_unformatted_listing(builder, node, tag, attributes)
            return None
    return builder.enter_by_tag(node, tag, attributes)


def is_listing(builder: Builder, node: LexborNode, attributes: Attributes, by_indentation: bool = False) -> bool:
    """Whether an element holds several lines and no prose. With `by_indentation`, they must also look like code."""
    if builder.kind != "text" or builder.in_link:
        return False
    if builder.pieces and node.tag in ("span", "code", "font", "tt", "samp"):
        return False
    nodes = list(first_nodes(node, _MAX_EXAMINED_NODES))[1:]
    tags = [inner.tag for inner in nodes]
    if not _PROSE_TAGS.isdisjoint(tags) or tags.count("p") > 1:
        return False
    if "div" in tags:  # editors and highlighters give each line one, and call it that
        return any(inner.tag == "div" and LINE_CLASS.search(classes_of(inner)) for inner in nodes)
    text = "".join("\n" if inner.tag == "br" else inner.text_content or "" for inner in nodes)
    lines = [line for line in text.strip().split("\n") if line.strip()]
    if len(lines) < 2 or max(map(len, lines)) > _MAX_LINE_LENGTH:
        return False
    if not by_indentation or _CODE_STYLING.search(f"{attributes.get('class')} {attributes.get('style')}"):
        return True
    indents = {len(line) - len(line.lstrip()) for line in text.split("\n") if line.strip()}
    return 0 in indents and len(indents) > 1  # a template's own indentation starts on the first line


def is_block_of_code(builder: Builder, code: LexborNode, attributes: Attributes) -> bool:
    """Whether a `code` element that starts a block, outside any `pre`, is a listing of several lines."""
    if attributes and _BLOCK_STYLING.search(f"{attributes.get('class')} {attributes.get('style')}"):
        return "\n" in code.text().strip() or code.css_first("br, div") is not None
    first = code.first_child
    if builder.kind != "text" or builder.tables or first is None or first.next is None:
        return False
    following = code.next
    ends_block = following is None or following.tag == "br" or following.is_empty_text_node
    return ends_block and any(node.tag == "br" for node in first_nodes(code, _MAX_EXAMINED_NODES))


def _add_listing(builder: Builder, node: LexborNode, attributes: Attributes, keeps_space: bool) -> None:
    builder.open_box(node, "pre", attributes)
    language = _language_of(node)
    code = code_of(node, builder.visibility, keeps_space)
    if code and not (builder.tables and _is_column_of_numbers(code)):
        for inner in first_nodes(node, _MAX_NODES_BEFORE_CODE):  # a signature may be linked to by its first word
            if inner.tag in ("a", "span"):
                builder.add_anchor(inner.id or inner.attributes.get("name"))
        builder.blocks.append(TextBlock("code", code, (), builder.box, builder.container, language=language))
    builder.close_box()


def _language_of(listing: LexborNode) -> str:
    """The language that a listing, its `code` element or its wrappers declare."""
    parent = listing.parent
    code = next((node for node in first_nodes(listing, _MAX_NODES_BEFORE_CODE) if node.tag == "code"), None)
    for node in (code, listing, parent, parent and parent.parent):
        if node is None:
            continue
        attributes = node.attributes
        declared = attributes.get("data-language") or attributes.get("data-lang") or attributes.get("language")
        match = _LANGUAGE_CLASS.search(f"lang-{declared}" if declared else attributes.get("class") or "")
        if match:
            language = match[1].lower()
            return "" if language in _NO_LANGUAGE else language
    return ""


def _is_column_of_numbers(code: str) -> bool:
    """Whether a listing is only the line numbers of the one beside it."""
    lines = code.split("\n")
    return code[0].isdigit() and all(line.strip() == str(number) for number, line in enumerate(lines, 1))
