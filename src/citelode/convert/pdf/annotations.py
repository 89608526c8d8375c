"""What a reader adds to a PDF as annotations, which are no part of a page's own text: form values and strike-outs."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bidi, bulk
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.model import Rule, TextSpan
from citelode.core.text import one_line

_SIZE = 10.0  # a field's own size is often "automatic"
_CHARACTER_WIDTH = 0.45 * _SIZE
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)

_ONE_LINE_EMS = 2.4  # a taller field is for several lines


@dataclass(slots=True)
class Annotations:
    """What the annotations of one page add to it."""

    fields: list[TextSpan] = field(default_factory=list)
    """Each value, where its field stands."""
    strike_outs: list[Rule] = field(default_factory=list)
    """The line through each stretch of text that is marked as struck out."""


def read_annotations(page: Any, form: Any, view: View) -> Annotations:
    """`form` is the document's form environment, or None."""
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            if pdfium.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                continue
            if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
                found.strike_outs += _strike_outs(annotation, view)
            elif value := _value(annotation, form):
                found.fields.append(_field_span(value, annotation, view))
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _field_span(value: str, annotation: Any, view: View) -> TextSpan:
    corners = bulk.outputs("FPDFAnnot_GetRect", [bulk.address_of(annotation)], np.float32, 4, is_struct=True)
    left, top, right, bottom = view.boxes(corners)[0].tolist()
    # It is centred, or at the top of a tall field.
    baseline = top + min(bottom - top, _ONE_LINE_EMS * _SIZE) / 2 + _SIZE / 3
    text_right = min(right, left + _CHARACTER_WIDTH * len(value))
    # Spans hold right-to-left text as it stands on the page, and reversing it twice gives it back.
    return TextSpan(bidi.logical(value), left + 1, text_right, baseline, _SIZE, after_space=True, is_field=True)


def _strike_outs(annotation: Any, view: View) -> list[Rule]:
    stretches = range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation))
    address = bulk.address_of(annotation)
    quads = bulk.outputs("FPDFAnnot_GetAttachmentPoints", stretches, np.float32, 8, address, is_struct=True)
    points = quads.reshape(-1, 4, 2)
    boxes = view.boxes(np.hstack([points.min(axis=1), points.max(axis=1)]))
    return [Rule((top + bottom) / 2, left, right) for left, top, right, bottom in boxes.tolist()]


def _value(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:  # how a form without fields is filled in
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET or not form:
        return ""
    field_type = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if field_type in _TICKED:
        return "[x]" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    if field_type not in _TYPED or is_password:
        return ""
    # The value of a choice may be a code, where the reader sees a label.
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)]
    labels = [_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen]
    return ", ".join(labels) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """Call a getter twice, as PDFium wants: for the length of its UTF-16 text, and then for the text."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace"))
