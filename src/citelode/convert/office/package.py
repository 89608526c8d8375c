"""A zipped office file, opened so that its XML can be mended before anydoc reads it."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from citelode.convert.office.effects import Additions

Element: TypeAlias = etree._Element

_MAX_UNPACKED_BYTES = 200_000_000
_OFF = ("0", "false", "off")


class Package:
    """The parts of an Office Open XML, OpenDocument or EPUB file.

    Change a part's tree in place, or `replace` its bytes; `saved` gives the file with the changes. Parsing a part
    costs about as much as anydoc's whole work on it, so ask `holding` first for the parts that need it.
    """

    def __init__(self, data: bytes) -> None:
        """Raises what `zipfile` raises, and `ValueError` for a file that is too large to hold unpacked."""
        self.additions = Additions()
        self._data = data
        self._trees: dict[str, Element] = {}
        self._is_changed = False
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError("too large")
            self._parts = {name: archive.read(name) for name in archive.namelist() if "/media/" not in name}

    def holding(self, names: str, content: bytes = b"") -> list[str]:
        """The parts whose name and content match two regular expressions."""
        named = [name for name in self._parts if re.fullmatch(names, name)]
        return [name for name in named if re.search(content, self._parts[name])]

    def read(self, name: str) -> bytes:
        return self._parts.get(name, b"")

    def tree(self, name: str) -> Element:
        """The root of a part. One that is missing is empty."""
        if name not in self._parts:
            return etree.Element("missing")
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
            self._trees[name] = etree.fromstring(self._parts[name], parser)
        return self._trees[name]

    def replace(self, name: str, content: bytes) -> None:
        self._trees.pop(name, None)
        self._parts[name] = content
        self._is_changed = True

    def related(self, name: str, kind: str = "") -> dict[str, str]:
        """The parts that a part refers to, by the id of the relationship. `kind` is the last word of its type."""
        folder, file = posixpath.split(name)
        parts = {}
        for relation in self.tree(posixpath.join(folder, "_rels", f"{file}.rels")):
            if relation.get("Type", "").endswith(kind):
                path = posixpath.join("/", folder, unquote(relation.get("Target", "")))
                parts[relation.get("Id", "")] = posixpath.normpath(path).lstrip("/")
        return parts

    def first_related(self, name: str, kind: str) -> str:
        return next(iter(self.related(name, f"/{kind}").values()), "")

    @property
    def main_part(self) -> str:
        return self.first_related("", "officeDocument")

    def saved(self) -> bytes:
        if not self._is_changed and not self._trees:
            return self._data
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self._parts.items():
                archive.writestr(name, etree.tostring(self._trees[name]) if name in self._trees else content)
        return file.getvalue()


# Elements and attributes go by their local names here, since each format has a strict and a transitional namespace.


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def every(element: Element, *names: str) -> Iterator[Element]:
    """The descendants with these names. The tree may be changed meanwhile."""
    return iter(list(element.iter(*(f"{{*}}{name}" for name in names))))


def find(element: Element, path: str) -> Element | None:
    """The first element at a path of names, such as `pPr/numPr`."""
    return element.find("{*}" + path.replace("/", "/{*}"))


def value_of(element: Element | None, attribute: str = "val") -> str:
    """The value of an attribute, or "". Of a slide's two `id`s, it is the later: that of its relationship."""
    attributes = reversed(element.items()) if element is not None else ()
    return next((str(value) for name, value in attributes if str(name).rpartition("}")[2] == attribute), "")


def is_on(switch: Element | None) -> bool:
    """An element such as `<w:vanish/>` is on unless its value says that it is off."""
    return switch is not None and value_of(switch) not in _OFF


def text_of(element: Element | None) -> str:
    """The words of an element's runs, with a space between its paragraphs."""
    pieces = element.iter("{*}t", "{*}text", "{*}p", "{*}br", "{*}tab") if element is not None else ()
    return " ".join("".join(piece.text or " " for piece in pieces).split())


def added(parent: Element, path: str) -> Element:
    """Append a chain of new elements in the parent's namespace, and return the last."""
    namespace = str(parent.tag).removesuffix(name_of(parent))
    for name in path.split("/"):
        parent = etree.SubElement(parent, namespace + name)
    return parent


def remove(element: Element) -> None:
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)
