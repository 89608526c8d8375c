"""A library's files as entries that can be looked through at once. A worker builds it, and it stays in memory."""

import dataclasses
import importlib.util
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

from citelode.convert import dispatch
from citelode.convert.api import python, python_names
from citelode.convert.api.entry import Entry, source_entries
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.core.markdown import blocks_of, headings
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.fetch.libraries.choose_files import LANGUAGE_BY_SUFFIX, code_of, documents_of
from citelode.fetch.libraries.package import Library, Package
from citelode.fetch.local.small_files import text_of

_MAX_FILE_BYTES = 5_000_000  # a larger one is generated code or data
_MAX_LIBRARY_BYTES = 60_000_000  # bounds the time and memory of building an index
_MINIFIED_LINE_CHARS = 300  # on average. Minified code has neither comments nor names to find
_WINDOW = re.compile(r".{1,1000}+\S*+")  # a long docstring is as likely as its best stretch
_NOT_A_LETTER = re.compile(r"\]\([^)]*+\)|[\W_]++")  # a link's target goes too
_BARE_SIGNATURE = re.compile(r"(?s)(?:@|def |async |function ).*")
_KEPT_FIELDS = re.compile(r"(?im)^(?:Summary|Requires-Python|Provides-Extra|Requires-Dist): .*")


class Row(NamedTuple):
    """An entry, or a section of a document."""

    path: Path
    label: str
    """The name and version of its package."""
    entry: Entry


@dataclass
class Index:
    """A library's entries and documents, with their words laid end to end so that one search covers them all."""

    rows: list[Row] = field(default_factory=list)
    documents: dict[Path, Page] = field(default_factory=dict)
    """A README or a changelog is ranked whole, so its rows serve only to find it."""
    text: bytes = b""
    """All the rows' text in lower case, in windows that each begin with their row's name."""
    edges: list[int] = field(default_factory=list)
    """Where each window starts in `text`, and where the last ends."""
    row_of_window: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def page_of(self, row: Row) -> Page:
        if row.path in self.documents:
            return self.documents[row.path]
        return Page(
            url=spelling_of(row.path),
            title=row.label,
            kind="code" if row.entry.is_source else "markdown",
            library=row.label,
            markdown=row.entry.markdown(LANGUAGE_BY_SUFFIX[row.path.suffix]),
            anchors={f"L{row.entry.line}": 0},
        )

    def cited_page(self, path: Path, line: int) -> Page | None:
        """The page that evidence cites by this file and line, if there is one."""
        path = path.absolute()
        rows = (row for row in self.rows if row.path == path and (row.entry.line == line or path in self.documents))
        return next(map(self.page_of, rows), None)


def spelling_of(path: Path) -> str:
    """The shortest way to name a file that still opens it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def build_index(library: Library) -> Index:
    index = Index()
    for package in library:
        for path, text in _texts(documents_of(package), index):
            _add_document(index, package, path, text)
        texts = dict(_texts(code_of(package), index))
        entries = _python_entries(texts, package) if package.ecosystem == "pypi" else _javascript_entries(texts)
        index.rows += [Row(path, package.label, entry) for path, entry in entries if _says_anything(entry)]
    index.rows = _without_copies(index.rows)
    windows = []
    for number, (_, _, entry) in enumerate(index.rows):
        words = " ".join(" ".join([entry.doc, entry.code, *entry.members]).split())
        for window in _WINDOW.findall(words):
            windows.append(f"{entry.name} {window}\n".lower().encode(errors="replace"))
            index.row_of_window.append(number)
    index.text = b"".join(windows)
    index.edges = list(itertools.accumulate(map(len, windows), initial=0))
    return index


def _texts(paths: list[Path], index: Index) -> Iterator[tuple[Path, str]]:
    bytes_left = _MAX_LIBRARY_BYTES
    too_large = 0
    for path in paths:
        size = path.stat().st_size
        if size > min(_MAX_FILE_BYTES, bytes_left):
            too_large += 1
            continue
        bytes_left -= size
        text = text_of(path)
        if path.suffix not in LANGUAGE_BY_SUFFIX or len(text) <= _MINIFIED_LINE_CHARS * (text.count("\n") + 1):
            yield path, text
    if too_large:
        index.notes.append(f"The package is very large, so {too_large:,} of its files were not read")


def _python_entries(texts: dict[Path, str], package: Package) -> list[tuple[Path, Entry]]:
    modules = {path: python.read_module(text) for path, text in texts.items()}
    inside = [path for path in modules if path.is_relative_to(package.folder)]
    python_names.name_entries({PurePath(path.relative_to(package.folder)): modules[path] for path in inside})
    # A stub has the types, and its module the docstring.
    in_modules = (entry for path in inside if path.suffix == ".py" for entry in modules[path].entries)
    docs = {entry.name: entry.doc for entry in in_modules if entry.doc}
    entries = []
    for path, module in modules.items():
        for entry in module.entries:
            if path.suffix == ".pyi" and not entry.doc:
                entry.doc = docs.get(entry.name, "")
            entries.append((path, entry))
    return entries


def _javascript_entries(texts: dict[Path, str]) -> list[tuple[Path, Entry]]:
    if not importlib.util.find_spec("tree_sitter_typescript"):  # it has no build for Alpine on Arm
        return [(path, entry) for path, text in texts.items() for entry in source_entries(path.name, 1, text)]
    from citelode.convert.api.javascript import read_entries

    entries = []
    for path, text in texts.items():
        for entry in read_entries(text, has_jsx=path.suffix not in (".ts", ".mts", ".cts")):
            entry.name = entry.name or path.name
            entries.append((path, entry))
    return entries


def _says_anything(entry: Entry) -> bool:
    """A private name's bare signature does not. Its source has an entry, and a constant has its value."""
    return entry.is_public or bool(entry.doc) or not _BARE_SIGNATURE.fullmatch(entry.code)


def _without_copies(rows: list[Row]) -> list[Row]:
    """One row of those that say the same under one name, as a declaration and its code do, or two builds."""
    kept: dict[tuple[str, str], Row] = {}
    for row in rows:
        kept.setdefault((row.entry.name, "".join((row.entry.doc or row.entry.code).split())), row)
    return list(kept.values())


def _add_document(index: Index, package: Package, path: Path, text: str) -> None:
    name, body = path.name, text
    if name in ("METADATA", "PKG-INFO"):  # its README follows its fields
        fields, _, readme = text.partition("\n\n")
        name = "README.md" if "text/markdown" in fields else "README.rst"
        body = "".join([readme, "\n\n", *(f"- {line}\n" for line in _KEPT_FIELDS.findall(fields))])
    try:
        page = dispatch.convert(Document(body.encode(), name, "; charset=utf-8"), ConvertOptions()).page
    except ReadError:
        return
    found = headings(page.markdown, blocks_of(page.markdown, page.kind))
    anchors = {"L1": 0} | _line_anchors([(heading.start, heading.path[-1]) for heading in found], text)
    label = package.label
    index.documents[path] = dataclasses.replace(
        page, url=spelling_of(path), title=label, library=label, anchors=anchors
    )
    for start, end in itertools.pairwise([0, *(heading.start for heading in found), len(page.markdown)]):
        index.rows.append(Row(path, package.label, Entry(name="", line=0, code="", doc=page.markdown[start:end])))


def _line_anchors(titles: list[tuple[int, str]], source: str) -> dict[str, int]:
    """For each heading of the Markdown, given with its offset, the anchor `L` and its line in the file."""
    lines_by_letters: dict[str, list[int]] = {}
    for number, line in reversed(list(enumerate(source.split("\n"), 1))):
        if not line.lstrip().startswith(("-", "*", "[")):  # as a table of contents has the same words
            lines_by_letters.setdefault(_NOT_A_LETTER.sub("", line), []).append(number)
    anchors = {}
    reached = 0
    for offset, title in titles:
        lines = lines_by_letters.get(_NOT_A_LETTER.sub("", title), [])
        while lines and lines[-1] <= reached:
            lines.pop()
        if lines:
            reached = lines.pop()
            anchors[f"L{reached}"] = offset
    return anchors
