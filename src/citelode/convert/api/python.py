"""The entries of a Python module, from its syntax tree."""

import ast
import inspect
import itertools
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from citelode.convert.api.entry import MAX_OVERLOADS, Entry, source_entries

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Assignment = ast.Assign | ast.AnnAssign

_MAX_SIGNATURE_CHARS = 300  # it opens every quotation from its entry
_MIN_TEMPLATE_CHARS = 80  # a string this long, with a line break, is taken for documentation
_ANNOTATED_DOC = re.compile(r"\bDoc\(")
_LICENCE = re.compile(r"copyright|\blicen[sc]ed? ", re.IGNORECASE)


@dataclass(slots=True)
class Module:
    """What a module defines, and what it takes from others."""

    entries: list[Entry] = field(default_factory=list)
    imports: dict[str, tuple[int, str, str]] = field(default_factory=dict)
    """For each name that it imports: the dots, the module and the name of `from ..module import name`."""
    star_imports: list[tuple[int, str]] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)
    """Those in `__all__`, and those imported as themselves, as in `import a as a`."""
    templates: dict[str, str] = field(default_factory=dict)
    """Strings that a decorator may turn into a docstring, by the expression that they are assigned to."""
    borrowers: list[tuple[Entry, list[str]]] = field(default_factory=list)
    """Entries with no docstring, each with what its decorators are given."""


def read_module(source: str) -> Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an invalid escape in a string
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):  # it may be written for a newer Python than this one
        return Module(source_entries("", 1, source))
    reader = _Reader(source)
    doc = ast.get_docstring(tree)
    if doc and not _LICENCE.search(doc):
        reader.module.entries.append(Entry(name="", line=tree.body[0].lineno, code="", doc=doc))
    reader.read(tree.body, owner=None)
    return reader.module


class _Reader:
    """Fills a `Module` from the statements of one source file."""

    def __init__(self, source: str) -> None:
        self.module = Module()
        self._lines = source.split("\n")
        self._by_name: dict[str, Entry] = {}

    def read(self, body: list[ast.stmt], owner: Entry | None) -> None:
        """`owner` is the entry of the class whose body this is."""
        for node, following in itertools.pairwise([*_flattened(body), None]):
            if isinstance(node, ast.ClassDef):
                self.read(node.body, self._define(node, owner))
            elif isinstance(node, _Function):
                self._read_function(node, owner)
            elif isinstance(node, _Assignment):
                self._read_assignment(node, following, owner)
            elif isinstance(node, ast.ImportFrom):
                self._read_import(node)

    def _define(self, node: ast.ClassDef | _Function, owner: Entry | None) -> Entry:
        """Overloads, and a property's getter and setter, share one entry."""
        name = f"{owner.name}.{node.name}" if owner else node.name
        signature, members, parameter_docs = self._signature(node)
        doc = "\n\n".join(filter(None, [ast.get_docstring(node), parameter_docs]))
        if owner and node.name == "__init__":
            entry, signature = owner, textwrap.indent(signature, "    ")
        elif name in self._by_name:
            entry = self._by_name[name]
        else:
            is_public = (not node.name.startswith("_") or node.name == "__call__") and (not owner or owner.is_public)
            entry = self._by_name[name] = Entry(name=name, line=node.lineno, code="", is_public=is_public)
            self.module.entries.append(entry)
        if signature not in entry.code and entry.code.count("def ") < MAX_OVERLOADS:
            entry.code += signature + "\n"
        entry.members += [member for member in members if member not in entry.members]
        entry.doc = "\n\n".join(filter(None, [entry.doc, doc]))
        if not doc and (given := [each for call in node.decorator_list for each in getattr(call, "args", ())]):
            self.module.borrowers.append((entry, [_template_name(each) for each in given]))
        return entry

    def _read_function(self, node: _Function, owner: Entry | None) -> None:
        entry = self._define(node, owner)
        statements = node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body
        if statements and not _is_placeholder(first := statements[0]) and first.lineno > node.lineno:
            name = f"{entry.name}.__init__" if entry is owner else entry.name
            self.module.entries += source_entries(
                name, first.lineno, self._source(first.lineno, node.end_lineno, first.col_offset)
            )

    def _read_assignment(self, node: _Assignment, following: ast.stmt | None, owner: Entry | None) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        name = target.id if isinstance(target, ast.Name) else ast.unparse(target)
        if name == "__all__":
            self.module.exported.update(map(_string, getattr(node.value, "elts", ())))
            return
        text = _string(node.value)
        if len(text) >= _MIN_TEMPLATE_CHARS and "\n" in text:
            self.module.templates[name] = inspect.cleandoc(text)

        code = self._source(node.lineno, node.end_lineno, node.col_offset)
        doc = inspect.cleandoc(_string(following.value)) if isinstance(following, ast.Expr) else ""
        if isinstance(node, ast.AnnAssign) and _ANNOTATED_DOC.search(code):
            code, doc = _without_doc(name, node.annotation, node.value)
        doc = doc or self._comment_above(node.lineno)
        is_public = not name.startswith("_") and (not owner or owner.is_public)
        is_listed = is_public and len(code) <= _MAX_SIGNATURE_CHARS
        if owner and is_listed:
            owner.members.append(code)
        if doc or not (owner and is_listed):
            name = f"{owner.name}.{name}" if owner else name
            first, *rest = source_entries(name, node.lineno, code)  # a table of values may be long
            entry = Entry(name=name, line=node.lineno, code=first.code, doc=doc, is_public=is_public)
            self.module.entries += [entry, *rest]

    def _read_import(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if alias.name == "*":
                self.module.star_imports.append((node.level, node.module or ""))
                continue
            self.module.imports[alias.asname or alias.name] = node.level, node.module or "", alias.name
            if alias.asname == alias.name:
                self.module.exported.add(alias.name)

    def _signature(self, node: ast.ClassDef | _Function) -> tuple[str, list[str], str]:
        """The definition up to its body; the parameters, if that is long; and what `Doc(…)` says of them."""
        body = node.body[0]
        body_line = min([body.lineno, *(decorator.lineno for decorator in getattr(body, "decorator_list", ()))])
        starts_own_line = not self._lines[body_line - 1][: body.col_offset].strip()
        head = self._source(node.lineno, body_line - starts_own_line, node.col_offset).rstrip()
        decorators = "".join(
            f"{self._source(each.lineno, each.end_lineno, node.col_offset)}\n" for each in node.decorator_list
        )
        signature = decorators + head
        if len(signature) <= _MAX_SIGNATURE_CHARS and not _ANNOTATED_DOC.search(head):
            return signature, [], ""
        members = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
        if isinstance(node, ast.ClassDef):
            return head, members, ""
        described = [_without_doc(*parameter) for parameter in _parameters(node.args)]
        members += [code for code, doc in described if not doc and code != "self"]
        items = [f"- `{code}`: {textwrap.indent(doc, '  ').lstrip()}" for code, doc in described if doc]
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        return f"{head.partition('(')[0]}(…){returns}:", members, "\n\n".join(items)

    def _source(self, first_line: int, last_line: int | None, indent: int) -> str:
        """Lines count from one. Those inside a string may be indented less, and stay as they are."""
        lines = self._lines[first_line - 1 : last_line]
        return "\n".join(line if line[:indent].strip() else line[indent:] for line in lines)

    def _comment_above(self, line: int) -> str:
        start = line - 1
        while start and self._lines[start - 1].lstrip().startswith("#"):
            start -= 1
        comment = "\n".join(each.strip().lstrip("#:").strip() for each in self._lines[start : line - 1])
        return "" if _LICENCE.search(comment) else comment


def _flattened(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements, with those under `if` and `try` in their place."""
    for node in body:
        if isinstance(node, ast.If | ast.Try):
            yield from _flattened([*node.body, *node.orelse])
        else:
            yield node


def _string(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_placeholder(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _template_name(argument: ast.expr) -> str:
    """The `docs["mean"]` of `docs["mean"] % names`, or the `Base.mean` of `Base.mean.__doc__`."""
    return ast.unparse(argument.left if isinstance(argument, ast.BinOp) else argument).removesuffix(".__doc__")


def _parameters(arguments: ast.arguments) -> list[tuple[str, ast.expr | None, ast.expr | None]]:
    """Each one's name, annotation and default."""
    named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    defaults = [*arguments.defaults, *arguments.kw_defaults]
    pairs = zip(named, [*[None] * (len(named) - len(defaults)), *defaults], strict=True)
    starred = [
        (stars + each.arg, each.annotation, None)
        for stars, each in (("*", arguments.vararg), ("**", arguments.kwarg))
        if each
    ]
    return [*((each.arg, each.annotation, default) for each, default in pairs), *starred]


def _without_doc(name: str, annotation: ast.expr | None, default: ast.expr | None) -> tuple[str, str]:
    """`name: Annotated[int, Doc("…")] = 3` as `name: int = 3`, and its documentation."""
    doc = ""
    if isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value).endswith("Annotated"):
        annotation, *extras = getattr(annotation.slice, "elts", [annotation.slice])
        texts = [_string(argument) for extra in extras for argument in getattr(extra, "args", ())]
        doc = "\n\n".join(map(inspect.cleandoc, filter(None, texts)))
    code = f"{name}: {ast.unparse(annotation)}" if annotation else name
    return f"{code} = {ast.unparse(default)}" if default else code, doc
