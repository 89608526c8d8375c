"""A PDF to a page."""

import dataclasses
import datetime
import re
from collections.abc import Iterator
from typing import Any

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.ocr import engine, stretch
from citelode.convert.options import ConvertOptions
from citelode.convert.pdf import file as pdf_file
from citelode.convert.pdf.model import Sheet
from citelode.convert.pdf.writer import write
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.errors import ReadError

# What programs put there when the author gave none: a file's name, a template's, or their own.
_MADE_UP_TITLE = re.compile(
    r"^(?:untitled|unbenannt|sans titre|sin título|no title|\(?anonymous|unknown|none$|microsoft \w++ - )"
    r"|^(?:powerpoint[ -]\w++|\w++ (?:de |di )?powerpoint|(?:word |pdf |new )?document|presentation|slide|folie"
    r"|diapositiv[ae]|book|sheet|layout|title|print|draft|report|main|template) ?\d*+$"
    r"|\.(?:docx?|pdf|dvi|tex|indd|qx[dp]|pptx?|xlsx?|od[tps]|rtf|txt|html?|fm|ps|eps|ai|cdr|pub|wpd)$"
    r"|^[a-z]:\\|^/|^\w++://|^[\W\d]*+$|^[^\s_]*+_\S*+$|^[\da-f-]{16,}+$",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w{3,}+")
_MAX_TITLE_CHARS = 300  # that are tested, which bounds the pattern's time
_MAX_NAMES_CHARS = 200  # of the attachments that a note lists
_TITLE_WORDS_WITHIN_CHARS = 20_000  # a true title's words come in the first pages
# Shares of a page.
_MIN_PICTURE_SHARE = 0.05  # a logo is smaller
_WHOLE_PAGE_SHARE = 0.7  # a scan may have margins
_STAMP_MARGIN = 0.08  # text further in is the page's own
_MIN_OUTLINES = 200  # paths on a page whose letters were turned into drawings


def convert(document: Document, options: ConvertOptions) -> Conversion:
    read = stretch.Stretch()
    with pdf_file.opened(document.data) as file:
        title, author, created = (pdf_file.metadata(file, key) for key in (b"Title", b"Author", b"CreationDate"))
        found = dict(enumerate(pdf_file.read_sheets(file, with_links=options.links), 1))
        left_out = list(_left_out(file, found, options))
        scans = [page for page, sheet in found.items() if _is_scan(sheet)]
        if scans and stretch.is_available(options):
            read = stretch.read_stretch(
                scans, lambda page: pdf_file.picture(file, page - 1, engine.LONGEST_SIDE), options
            )
    sheets = list((found | read.sheets).values())
    if not read.unread and not any(sheet.spans or sheet.turned for sheet in sheets):
        raise _no_text(options, left_out)

    written = write(sheets, keep_margins=options.scope != "main")
    page = dataclasses.replace(
        written,
        title=written.title if _is_made_up(title[:_MAX_TITLE_CHARS], written) else title,
        author=author,
        date=_date(created),
        notice="; ".join([*read.notes(options.first_ocr_page), *_without_text(found, scans, read), *left_out]),
        unread_pages=read.unread,
    )
    return Conversion(page)


def _is_made_up(title: str, written: Page) -> bool:
    """Whether a program, or the template that the author began with, gave the file this title."""
    if not title or _MADE_UP_TITLE.search(title):
        return True
    start = written.markdown[:_TITLE_WORDS_WITHIN_CHARS].casefold()
    return bool(written.title) and not any(word in start for word in _WORD.findall(title.casefold()))


def _is_scan(sheet: Sheet) -> bool:
    """Whether a page may show words that it does not hold as text."""
    if not sheet.spans:
        return sheet.picture_share > _MIN_PICTURE_SHARE or sheet.path_count > _MIN_OUTLINES
    # Archives and courts stamp a line of text on each scanned page.
    margin = _STAMP_MARGIN * sheet.height
    is_stamp = all(not margin < span.baseline < sheet.height - margin for span in sheet.spans)
    return is_stamp and sheet.picture_share > _WHOLE_PAGE_SHARE


def _without_text(sheets: dict[int, Sheet], scans: list[int], read: stretch.Stretch) -> Iterator[str]:
    """Name the pages that gave no text, but for those that OCR has yet to read."""
    if damaged := [page for page, sheet in sheets.items() if sheet.is_damaged]:
        yield f"the file is damaged at {stretch.named(damaged)}"
    blank = {page for page, sheet in sheets.items() if not (sheet.spans or sheet.turned)}
    if pages := blank.union(scans).difference(damaged, read.sheets, read.unread):
        advice = f", which may be scanned. {engine.ADVICE}" if scans and not engine.is_installed() else ""
        yield f"no text was found on {stretch.named(pages)} of {len(sheets)}{advice}"


def _left_out(file: Any, sheets: dict[int, Sheet], options: ConvertOptions) -> Iterator[str]:
    """Name what the file holds besides the printed text of its pages."""
    if names := pdf_file.attachments(file) + [name for sheet in sheets.values() for name in sheet.attachments]:
        yield f"its attached files were not read: {one_line(', '.join(names), _MAX_NAMES_CHARS)}"
    if pdf_file.is_dynamic_form(file):
        yield "it is an XFA form, whose own text and values were not read"
    if options.scope == "main" and (pages := [page for page, sheet in sheets.items() if sheet.comments]):
        yield f"the comments on {stretch.named(pages)} are left out, and scope=page has them"
    if pages := [page for page, sheet in sheets.items() if sheet.has_typed_notes]:
        yield f"some text on {stretch.named(pages)} was typed over the page afterwards"
    if pages := [page for page, sheet in sheets.items() if sheet.has_hidden_text]:
        yield f"text that no reader would see on {stretch.named(pages)} is left out"


def _no_text(options: ConvertOptions, left_out: list[str]) -> ReadError:
    if stretch.is_available(options):
        return ReadError("; ".join(["the PDF holds no text, not even on scanned pages", *left_out]), kind="empty")
    advice = "Read it by itself, and OCR will be used" if engine.is_installed() else engine.ADVICE
    cause = "; ".join(["the PDF holds no text: it is probably scanned, and needs OCR", *left_out])
    return ReadError(cause, advice=advice, kind="needs_ocr")


def _date(stamp: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(stamp.removeprefix("D:")[:8])
    except ValueError:
        return None
