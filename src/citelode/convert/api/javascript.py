"""The entries of a JavaScript or TypeScript file. tree-sitter's TypeScript grammar reads both."""

import functools
import re
import textwrap
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from citelode.convert.api.entry import MAX_OVERLOADS, Entry, source_entries

_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement", "lexical_declaration",
             "variable_declaration", "parenthesized_expression")  # fmt: skip
_NAMESPACES = ("internal_module", "module")
_WITH_MEMBERS = ("class_declaration", "abstract_class_declaration", "class", "interface_declaration")
_MAX_DEPTH = 8  # of scopes or wrappers within each other, which generated code may nest without end
_COMMENT_MARGIN = re.compile(r"(?m)^[ \t]*+(?:/\*\*?+|\*(?!/)|//) ?|[ \t]*+\*/$")
_EXAMPLE = re.compile(r"(?m)^ *+@example *+(.*+(?:\n(?! *+@[a-z]).*+)*+)")
_LICENCE = re.compile(r"^/\*!|@license|copyright|\blicensed under", re.IGNORECASE)
_NOT_PROSE = re.compile(r"[{};]\s*+$|eslint|@ts-|istanbul|sourceMappingURL|^///")  # disabled code, or a directive
_PRIVATE = re.compile(r"@(?:api )?(?:private|internal)\b")
_MODULE_PREFIX = re.compile(r"^(?:module\.)?exports\.|\.prototype\b")


def read_entries(source: str, *, has_jsx: bool) -> list[Entry]:
    tree = _parser(has_jsx).parse(source.encode())
    return _merged(_entries(tree.root_node, "", _MAX_DEPTH))


@functools.cache
def _parser(has_jsx: bool) -> Parser:
    grammar = tree_sitter_typescript.language_tsx if has_jsx else tree_sitter_typescript.language_typescript
    return Parser(Language(grammar()))


def _entries(scope: Node, prefix: str, depth: int) -> Iterator[Entry]:
    """The entries of a file, a namespace or a class."""
    for statement in scope.named_children if depth else ():
        if statement.type in ("comment", "import_statement"):
            continue
        name, node = _declared(statement)
        name = prefix + name
        doc = _doc_above(statement)
        body = node.child_by_field_name("body")
        line = statement.start_point.row + 1
        if node.type in _NAMESPACES or node.type == "statement_block":
            yield from _entries(body or node, prefix, depth - 1)  # users seldom write a namespace's name
            continue
        if name == prefix and not doc:
            yield from source_entries(prefix.rstrip("."), line, _text(statement))
            continue

        own_name = name.rpartition(".")[2]
        head = _text(statement, body.start_byte - statement.start_byte if body else None).rstrip()
        is_public = not (
            own_name.startswith(("_", "#")) or head.startswith(("private ", "protected ")) or _PRIVATE.search(doc)
        )
        entry = Entry(name=name, line=line, code=head, doc=doc, is_public=is_public)
        yield entry
        if body and node.type in _WITH_MEMBERS:
            members = list(_entries(body, f"{name}.", depth - 1))
            entry.members = [member.code for member in members if member.is_public and not member.is_source]
            yield from (member for member in members if member.doc or member.is_source)
        elif body and body.type == "statement_block" and body.end_point.row > body.start_point.row:
            inside = _source(body).partition("\n")[2].removesuffix("}")
            yield from source_entries(name, body.start_point.row + 2, inside)
        else:
            first, *rest = source_entries(name, line, _text(statement))  # a type or a table of values may be long
            entry.code = first.code
            yield from rest


def _declared(statement: Node) -> tuple[str, Node]:
    """The name that a statement gives, or "", and the function, class or value that gets it."""
    node = statement
    name = ""
    for _ in range(_MAX_DEPTH):
        named = node.child_by_field_name("name") or node.child_by_field_name("left")
        if named and node.type != "binary_expression" and named.type not in ("object_pattern", "array_pattern"):
            spelled = _MODULE_PREFIX.sub("", _text(named))
            name = name or ("" if spelled in ("module.exports", "exports") else spelled)
        if node.type in ("variable_declarator", "assignment_expression", "public_field_definition"):
            inner = node.child_by_field_name("value") or node.child_by_field_name("right")
        else:
            inner = node.named_children[-1] if node.type in _WRAPPERS and node.named_children else None
        if inner is None:
            break
        node = inner
    return name, node


def _source(node: Node, length: int | None = None) -> str:
    """`length` is in bytes."""
    return (node.text or b"")[:length].decode(errors="replace")


def _text(node: Node, length: int | None = None) -> str:
    """The first line of a node's source has lost its indentation, and here so do the others."""
    first, line_break, rest = _source(node, length).partition("\n")
    return first + line_break + textwrap.dedent(rest)


def _doc_above(statement: Node) -> str:
    comments: list[str] = []
    following = statement
    while (above := following.prev_sibling) and above.type == "comment":
        text = _source(above)
        is_doc = text.startswith("/**")
        # A doc comment may have an empty line under it. A plain one must touch what it is about.
        is_apart = following.start_point.row - above.end_point.row > 1
        if _LICENCE.search(text) or (not is_doc and (is_apart or _NOT_PROSE.search(text))):
            break
        comments.insert(0, text)
        following = above
        if is_doc:
            break
    doc = textwrap.dedent(_COMMENT_MARGIN.sub("", "\n".join(comments))).strip()
    return _EXAMPLE.sub(_as_listing, doc)


def _as_listing(example: re.Match[str]) -> str:
    code = example[1].strip("\n")
    return f"\n{code}\n" if "```" in code else f"\n```\n{code}\n```\n"


def _merged(entries: Iterator[Entry]) -> list[Entry]:
    """A function's overloads follow each other, and share one entry."""
    merged: list[Entry] = []
    overloads = 0
    for entry in entries:
        last = merged[-1] if merged else None
        if not last or last.name != entry.name or last.is_source or entry.is_source:
            merged.append(entry)
            overloads = 0
            continue
        overloads += 1
        if overloads < MAX_OVERLOADS:
            last.code += "\n" + entry.code
        if entry.doc not in last.doc:
            last.doc += "\n\n" + entry.doc
    return merged
