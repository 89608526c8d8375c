"""Mend a zipped office file before anydoc reads it, so that nothing in it is lost or changed."""

import re
import zipfile
import zlib

from lxml import etree

from citelode.convert.office import charts, opendocument, slides, word, workbook
from citelode.convert.office.effects import END, LOWERED, RAISED, Additions
from citelode.convert.office.package import Package, every, text_of, value_of
from citelode.convert.options import ConvertOptions

_HTML_SCRIPT = re.compile(rb"<(su[pb])(?:\s[^<>]*+)?(?<!/)>|</su[pb]\s*+>")


def mended(data: bytes, file_type: str, options: ConvertOptions) -> Package | None:
    """None for a file that is too large or damaged to mend. anydoc has its own limits, and may still read it."""
    try:
        package = Package(data, Additions(options))
        _MENDERS[file_type](package)
        charts.write_as_tables(package)
        _collect_comments(package)
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, ValueError, RuntimeError):
        return None
    return package


def _collect_comments(package: Package) -> None:
    for name in package.holding(r"(word|xl|ppt)/(comments/)?(modernC|c)omment[^/]*\.xml"):
        for comment in every(package.tree(name), "comment", "cm"):
            package.additions.add_comment(value_of(comment, "author", "ref"), text_of(comment))


def _mark_scripts_of_book(package: Package) -> None:
    """An EPUB's chapters are XHTML, and are changed as bytes."""

    def with_mark(tag: re.Match[bytes]) -> bytes:
        if not tag[1]:
            return END.encode() + tag[0]
        return tag[0] + (RAISED if tag[1] == b"sup" else LOWERED).encode()

    for name in package.holding(r".*\.(xml|x?html?)", rb"<su[pb]"):
        package.replace(name, _HTML_SCRIPT.sub(with_mark, package.read(name)))


_MENDERS = {
    "docx": word.mend,
    "pptx": slides.mend,
    "xlsx": workbook.mend,
    "odt": opendocument.mend_text,
    "odp": opendocument.mend_slides,
    "ods": opendocument.mend_sheets,
    "epub": _mark_scripts_of_book,
}
