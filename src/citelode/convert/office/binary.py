"""Raised, lowered and hidden text in Office's older binary files.

In a Word file each of these is a property of a few bytes, like striking out, which anydoc does report. So a copy with
one in the place of the other is parsed too, and the characters that became struck out are those that had the property.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from citelode.convert.office.effects import HIDDEN, LOWERED, RAISED, STRUCK, marked

if TYPE_CHECKING:
    import anydoc

SIGNATURE = b"\xd0\xcf\x11\xe0"
UNMARKED = "superscripts in this old binary format are not marked, so 10^6 reads 106"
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


def marked_word_runs(data: bytes, document: anydoc.Document) -> tuple[dict[int, str], list[str]]:
    """The marked text of each run of a Word file that has an effect, by the run's `id`; and any note."""
    import anydoc

    present = [(effect, pattern) for effect, pattern in _PROPERTIES if pattern.search(data)]
    if not present:
        return {}, []
    runs = _runs(document)
    text, struck = _characters(runs)
    effects = [""] * len(text)
    notes = []
    for effect, pattern in present:
        copy = pattern.sub(lambda found: (_STRUCK + _FILLER)[: len(found[0])], data)
        try:
            copied_text, now_struck = _characters(_runs(anydoc.to_document(copy, "doc")))
        except anydoc.ConvertError:
            copied_text, now_struck = "", []
        if copied_text != text:  # the same bytes also stood for something else, such as an offset
            notes += [UNMARKED] if effect == RAISED else []
            continue
        for index in itertools.compress(range(len(text)), now_struck):
            if not struck[index]:
                effects[index] = effect
    return _marked_runs(runs, effects), notes


def struck_runs(document: anydoc.Document, copy: anydoc.Document) -> dict[int, str]:
    """The marked text of each run of a workbook that is `STRUCK` in its copy, by the run's `id`."""
    runs, copied_runs = _runs(document), _runs(copy)
    pairs = zip(runs, copied_runs, strict=True) if len(runs) == len(copied_runs) else ()
    return {id(run): marked(run.text or "", STRUCK) for run, copied in pairs if copied.text == STRUCK}


def with_cells_shown(data: bytes) -> bytes:
    """A binary workbook with no hidden rows or columns."""
    shown = bytearray(data)
    for record, hidden_flag in _ROWS_AND_COLUMNS:
        for found in record.finditer(data):
            shown[found.end() - 1] &= ~hidden_flag
    return bytes(shown)


def notes_on(data: bytes, file_type: str) -> list[str]:
    """What the reader of a binary file must be told. A deck does not show whether it has superscripts or charts."""
    if file_type == "ppt":
        return [UNMARKED, f"its charts are not read, and its text boxes may be out of order. {_SAVE_AS} PPTX"]
    if file_type == "doc":
        has_fields = any(name.encode(codec) in data for name in _FORM_FIELDS for codec in ("ascii", "utf-16-le"))
        return [f"its tick boxes and drop-down lists are not read. {_SAVE_AS} DOCX"] if has_fields else []
    return [UNMARKED] if _RAISED_SHEET_FONT.search(data) else []


def _marked_runs(runs: list[anydoc.Inline], effects: list[str]) -> dict[int, str]:
    """`effects` has an entry for each character of the runs."""
    texts = {}
    start = 0
    for run in runs:
        text = run.text or ""
        own = effects[start : start + len(text)]
        start += len(text)
        if any(own):
            stretches = itertools.groupby(zip(text, own, strict=True), itemgetter(1))
            texts[id(run)] = "".join(marked("".join(map(itemgetter(0), pairs)), effect) for effect, pairs in stretches)
    return texts


def _characters(runs: list[anydoc.Inline]) -> tuple[str, list[bool]]:
    """The text of the runs, and whether each character is struck out."""
    struck: list[bool] = []
    for run in runs:
        struck += [bool(run.style and run.style.strike)] * len(run.text or "")
    return "".join(run.text or "" for run in runs), struck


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
