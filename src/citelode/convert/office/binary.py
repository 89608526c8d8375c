"""Raised, lowered and hidden text in Office's older binary files.

In a Word file each of these is a property of a few bytes, like striking out, which anydoc does report. So a copy with
one in the place of the other is parsed too, and the characters that became struck out are those that had the property.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from citelode.convert.office.effects import HIDDEN, HIDDEN_CELLS, LOWERED, RAISED, STRUCK, Additions, marked

if TYPE_CHECKING:
    import anydoc

SIGNATURE = b"\xd0\xcf\x11\xe0"
_UNMARKED = "superscripts in this old binary format are not marked, so 10^6 reads 106"
_SAVE_AS = "To have them, save it as"
_FORM_FIELDS = ("FORMCHECKBOX", "FORMDROPDOWN")

# These are [MS-DOC]'s properties, each with its value.
_STRUCK = b"\x37\x08\x01"  # sprmCFStrike
_FILLER = b"\xff\xca\x02\x00\x00"  # a property that means nothing, to keep the length of a longer one
_PROPERTIES = (
    # sprmCIss; or sprmCHpsPos and sprmCHps, the shift and the smaller size that LibreOffice may write instead.
    (RAISED, re.compile(rb"\x48\x2a\x01|\x45\x48[\x04-\x7f]\x00\x43\x4a[\x01-\xff]\x00")),
    (LOWERED, re.compile(rb"\x48\x2a\x02|\x45\x48[\x80-\xff]\xff\x43\x4a[\x01-\xff]\x00")),
    (HIDDEN, re.compile(rb"\x3c\x08[\x01\x81]")),  # sprmCFVanish. 0x81 means the opposite of the style's.
)
# [MS-XLS]'s Font record: its type and size, the font's height, flags, colour and weight, and then 1 for superscript.
_RAISED_SHEET_FONT = re.compile(rb"\x31\x00.\x00.{8}\x01\x00", re.DOTALL)
# Its Row and ColInfo records, up to the byte of their flags, each with the flag that hides.
_ROWS_AND_COLUMNS = (
    (re.compile(rb"\x08\x02\x10\x00...\x00.[\x00\x01].{7}", re.DOTALL), 0x20),
    (re.compile(rb"\x7d\x00\x0c\x00.\x00.[\x00\x01].{5}", re.DOTALL), 0x01),
)


def parse(data: bytes, file_type: anydoc.Format, additions: Additions) -> anydoc.Document:
    """Parse a DOC, PPT or XLS file, and note what is lost of it."""
    import anydoc

    if file_type == "doc":
        document = anydoc.to_document(data, file_type)
        _mark_word_runs(data, document, additions)
        if any(name.encode(codec) in data for name in _FORM_FIELDS for codec in ("ascii", "utf-16-le")):
            additions.notes.append(f"its tick boxes and drop-down lists are not read. {_SAVE_AS} DOCX")
        return document
    if file_type == "ppt":  # a deck does not show whether it has superscripts or charts
        additions.notes += (
            _UNMARKED,
            f"its charts are not read, and its text boxes may be out of order. {_SAVE_AS} PPTX",
        )
        return anydoc.to_document(data, file_type)

    if _RAISED_SHEET_FONT.search(data):
        additions.notes.append(_UNMARKED)
    shown = bytearray(data)
    for record, hidden_flag in _ROWS_AND_COLUMNS:
        for found in record.finditer(data):
            shown[found.end() - 1] &= ~hidden_flag
    if shown != data:
        additions.notes.append(HIDDEN_CELLS)
    return anydoc.to_document(shown, file_type)


def _mark_word_runs(data: bytes, document: anydoc.Document, additions: Additions) -> None:
    import anydoc

    present = [(effect, pattern) for effect, pattern in _PROPERTIES if pattern.search(data)]
    if not present:
        return
    runs = _runs(document)
    text, struck = _characters(runs)
    effects = [""] * len(text)
    for effect, pattern in present:
        copy = pattern.sub(lambda found: (_STRUCK + _FILLER)[: len(found[0])], data)
        try:
            copied_text, now_struck = _characters(_runs(anydoc.to_document(copy, "doc")))
        except anydoc.ConvertError:
            copied_text = None
        if copied_text == text:
            for index in now_struck - struck:
                effects[index] = effect
        elif effect == RAISED:  # the same bytes also stood for something else, such as an offset
            additions.notes.append(_UNMARKED)

    start = 0
    for run in runs:
        end = start + len(run.text or "")
        if any(effects[start:end]):
            stretches = itertools.groupby(range(start, end), effects.__getitem__)
            pieces = (marked("".join(text[index] for index in indexes), effect) for effect, indexes in stretches)
            additions.marked_runs[id(run)] = "".join(pieces)
        start = end


def struck_runs(document: anydoc.Document, copy: anydoc.Document) -> dict[int, str]:
    """The marked text of each run of a workbook that is `STRUCK` in its copy, by the run's `id`."""
    runs, copied_runs = _runs(document), _runs(copy)
    pairs = zip(runs, copied_runs, strict=True) if len(runs) == len(copied_runs) else ()
    return {id(run): marked(run.text or "", STRUCK) for run, copied in pairs if copied.text == STRUCK}


def _characters(runs: list[anydoc.Inline]) -> tuple[str, set[int]]:
    """The text of the runs, and the indexes of its characters that are struck out."""
    text = ""
    struck: set[int] = set()
    for run in runs:
        start = len(text)
        text += run.text or ""
        if run.style and run.style.strike:
            struck.update(range(start, len(text)))
    return text, struck


def _runs(document: anydoc.Document) -> list[anydoc.Inline]:
    notes = [block for note in document.notes for block in note.blocks]
    return list(_runs_of_blocks([*document.blocks, *notes]))


def _runs_of_blocks(blocks: Sequence[anydoc.Block]) -> Iterator[anydoc.Inline]:
    for block in blocks:
        for inline in block.content or ():
            yield from (run for run in inline.content or [inline] if run.kind == "text")
        yield from _runs_of_blocks(block.blocks or ())
        for item in block.list.items if block.list else ():
            yield from _runs_of_blocks(item.blocks)
        for slot in itertools.chain.from_iterable(block.table.grid if block.table else ()):
            yield from _runs_of_blocks(slot.cell.blocks if slot.cell else ())
