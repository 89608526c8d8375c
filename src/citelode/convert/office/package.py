"""A zipped office file, opened so that its XML can be mended before anydoc reads it."""

import io
import posixpath
import re
import zipfile
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from citelode.convert.office.effects import Additions

Element: TypeAlias = etree._Element

_MAX_UNPACKED_BYTES = 200_000_000  # all parts are held in memory, and a small archive can unpack to gigabytes
_OFF = ("0", "false", "off")


class Package:
    """The parts of an Office Open XML, OpenDocument or EPUB file.

    Change a part's tree in place, or `replace` its bytes; `saved` gives the file with the changes. Parsing a part
    costs about as much as anydoc's whole work on it, so ask `holding` first for the parts that need it.
    """

    def __init__(self, data: bytes, additions: Additions) -> None:
        """Raises what `zipfile` raises, and `ValueError` for a file that is too large to hold unpacked."""
        self.additions = additions
        self._original: bytes | None = data
        """Until a part is replaced, or parsed and so perhaps changed."""
        self._trees: dict[str, Element] = {}
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError("too large")
            # Pictures are most of a file's bytes, and anydoc does without them.
            self._parts = {name: archive.read(name) for name in archive.namelist() if "/media/" not in name}

    def holding(self, names: str, content: bytes = b"") -> list[str]:
        """The parts whose name and content match two regular expressions."""
        return [name for name, part in self._parts.items() if re.fullmatch(names, name) and re.search(content, part)]

    def read(self, name: str) -> bytes:
        return self._parts.get(name, b"")

    def tree(self, name: str) -> Element:
        """The root of a part. One that is missing is empty."""
        if name not in self._parts:
            return etree.Element("missing")
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
            self._trees[name] = etree.fromstring(self._parts[name], parser)
            self._original = None
        return self._trees[name]

    def replace(self, name: str, content: bytes) -> None:
        self._trees.pop(name, None)
        self._parts[name] = content
        self._original = None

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
        if self._original:
            return self._original
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self._parts.items():
                archive.writestr(name, etree.tostring(self._trees[name]) if name in self._trees else content)
        return file.getvalue()


# Elements and attributes go by their local names here, since each format has a strict and a transitional namespace.


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def every(element: Element, *names: str) -> list[Element]:
    """The descendants with these names. It is a list, so the tree may be changed meanwhile."""
    return list(element.iter(*("{*}" + name for name in names)))


def at(element: Element, path: str) -> list[Element]:
    """The elements at a path of names, such as `pPr/numPr`. The name `*` stands for any."""
    return element.findall("{*}" + path.replace("/", "/{*}"))


def value_of(element: Element, *attributes: str) -> str:
    """The value of any of these attributes, or of `val`, or "". Of a slide's two `id`s, it is its relationship's."""
    for name, value in reversed(element.items()):
        if str(name).rpartition("}")[2] in (attributes or ("val",)):
            return str(value)
    return ""


def value_at(element: Element, path: str, *attributes: str) -> str:
    """`value_of` the first element at a path, or "" if there is none."""
    found = at(element, path)
    return value_of(found[0], *attributes) if found else ""


def is_on(*switches: Element) -> bool:
    """An element such as `<w:vanish/>` is on unless its value says that it is off. One that is absent is off."""
    return bool(switches) and value_of(switches[0]) not in _OFF


def text_of(*elements: Element) -> str:
    """The words of the runs in these elements, with a space between their paragraphs."""
    pieces = (piece for element in elements for piece in element.iter("{*}t", "{*}text", "{*}p", "{*}br", "{*}tab"))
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
