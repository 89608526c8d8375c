"""An office file to a page. The anydoc library parses it, after what anydoc would lose has been mended."""

import importlib.util
import re
from typing import TYPE_CHECKING

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.errors import UnsupportedError
from citelode.convert.markdown import TITLE_WITHIN_CHARS
from citelode.convert.office import binary, rtf
from citelode.convert.office.effects import Additions
from citelode.convert.office.writer import OfficeWriter
from citelode.convert.options import ConvertOptions
from citelode.core.markdown import headings
from citelode.core.page import Page
from citelode.core.text import inert, one_line
from citelode.errors import ReadError

if TYPE_CHECKING:
    import anydoc

_SHEETS = ("xlsx", "ods")  # anydoc calls the older .xls "xlsx" too
_SLIDES = ("ppt", "pptx", "odp")
_UNTITLED_SLIDE = re.compile(r"Slide \d++")


def convert(document: Document, options: ConvertOptions) -> Conversion:
    if not all(map(importlib.util.find_spec, ("anydoc", "lxml"))):
        advice = "To read office files, install Citelode's `office` extra"
        raise ReadError("it is an office file or an archive", advice=advice, kind="missing_extra")
    import anydoc

    try:
        file_type = anydoc.format_from_bytes(document.data)
        parsed, additions = _parse(document.data, file_type, options)
    except anydoc.EncryptedError:
        raise ReadError("the document is locked with a password", kind="locked") from None
    except anydoc.UnsupportedError:
        raise UnsupportedError("unsupported: it is an archive or other binary data, not an office document") from None
    except anydoc.ConvertError as error:
        cause = f"the document is damaged or too complex ({one_line(str(error), 100)})"
        raise ReadError(cause, kind="damaged") from None

    is_deck = file_type in _SLIDES
    writer = OfficeWriter(additions, is_sheet=file_type in _SHEETS, is_deck=is_deck)
    markdown = inert(writer.document(parsed)).strip()
    page = Page(
        title=_title(markdown, is_deck),
        markdown=markdown,
        kind="office",
        links=tuple(writer.links) if options.collect_links else (),
        notice=additions.notice(),
    )
    return Conversion(page)


def _parse(
    data: bytes, file_type: "anydoc.Format | None", options: ConvertOptions
) -> tuple["anydoc.Document", Additions]:
    import anydoc

    from citelode.convert.office import mend, workbook

    additions = Additions(options)
    if file_type is None or file_type == "rtf":
        return anydoc.to_document(rtf.mended(data), file_type), additions
    if data.startswith(binary.SIGNATURE):
        return binary.parse(data, file_type, additions), additions

    package = mend.mended(data, file_type, options)
    if package is None:
        note = "a part of the file is damaged or very large, so symbols, exponents or hidden text may be misread"
        additions.notes.append(note)
        return anydoc.to_document(data, file_type), additions
    parsed = anydoc.to_document(package.saved(), file_type)
    if workbook.mark_struck_cells(package):
        package.additions.marked_runs = binary.struck_runs(parsed, anydoc.to_document(package.saved(), file_type))
    return parsed, package.additions


def _title(markdown: str, is_deck: bool) -> str:
    """The first top heading. A deck has none, and goes by its first slide."""
    for heading in headings(markdown[:TITLE_WITHIN_CHARS]):
        if heading.level == 1 or (is_deck and not _UNTITLED_SLIDE.fullmatch(heading.title)):
            return heading.path[-1]
        if is_deck:
            break
    if is_deck and not markdown.startswith(("|", "#", ">")):
        return one_line(markdown.partition("\n")[0].strip("*"), 200)
    return ""
