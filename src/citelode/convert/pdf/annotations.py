"""What a PDF holds as annotations, which are no part of a page's own text: form values, links and comments."""

import ctypes
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bidi, bulk
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.model import Rule, Sheet, TextSpan

_SIZE = 10.0  # a field's own size is often "automatic"
_CHARACTER_WIDTH = 0.45 * _SIZE  # a field is often far wider than its value, whose own width PDFium does not give
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_WEB_ADDRESS = re.compile(rb"\s*+(?:https?|ftp|mailto):", re.IGNORECASE)

_ONE_LINE_EMS = 2.4  # a taller field is for several lines


@dataclass(slots=True)
class Annotations:
    """The annotations of one page that bear on its words."""

    fields: list[TextSpan] = field(default_factory=list)
    """Each value, where its field stands."""
    strike_outs: list[Rule] = field(default_factory=list)
    """The line through each stretch of text that is marked as struck out."""
    links: dict[tuple[float, ...], str] = field(default_factory=dict)
    """The address of each link to the web, by the box that it covers."""


def read_annotations(page: Any, view: View, sheet: Sheet, *, with_links: bool) -> Annotations:
    """Comments and attachments go straight to the sheet."""
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
            if subtype == pdfium.FPDF_ANNOT_LINK:
                if with_links and (address := _address(annotation, page.pdf)):
                    found.links[_box(annotation, view)] = address
            elif subtype != pdfium.FPDF_ANNOT_POPUP and not pdfium.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                _read_markup(annotation, page.pdf.formenv, view, sheet, found)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _read_markup(annotation: Any, form: Any, view: View, sheet: Sheet, found: Annotations) -> None:
    """`form` is the document's form environment, or None."""
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    text = bulk.text_of(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.strike_outs += _strike_outs(annotation, view)
    if subtype == pdfium.FPDF_ANNOT_WIDGET:
        if form and (value := _value(annotation, form)):
            found.fields.append(_field_span(value, annotation, view))
    elif subtype == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        sheet.attachments.append(
            bulk.text_of(pdfium.FPDFAttachment_GetName, pdfium.FPDFAnnot_GetFileAttachment(annotation))
        )
    elif text and subtype == pdfium.FPDF_ANNOT_FREETEXT:  # how a form without fields is filled in
        found.fields.append(_field_span(text, annotation, view))
        sheet.has_typed_notes = True
    elif text:
        sheet.comments.append(text)


def _address(annotation: Any, document: Any) -> str:
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(pdfium.FPDFAction_GetURIPath(document, action, None, 0))
    pdfium.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    # Brackets and spaces would end the address in Markdown.
    return quote(buffer.value.strip(), safe="%/:?#@!$&'*+,;=") if _WEB_ADDRESS.match(buffer.value) else ""


def _box(annotation: Any, view: View) -> tuple[float, ...]:
    corners = bulk.outputs("FPDFAnnot_GetRect", [bulk.address_of(annotation)], np.float32, 4, is_struct=True)
    return tuple(view.boxes(corners)[0].tolist())


def _field_span(value: str, annotation: Any, view: View) -> TextSpan:
    left, top, right, bottom = _box(annotation, view)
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
    field_type = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if field_type in _TICKED:
        return "[x]" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    if field_type not in _TYPED or is_password:
        return ""
    # The value of a choice may be a code, where the reader sees a label.
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)]
    labels = [bulk.text_of(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen]
    return ", ".join(labels) or bulk.text_of(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
