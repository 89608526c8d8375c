"""Bring out what an Excel workbook holds beside the values of its visible cells."""

import re

from citelode.convert.office import runs
from citelode.convert.office.effects import HIDDEN_CELLS, STRUCK
from citelode.convert.office.package import Element, Package, added, at, every, is_on, text_of, value_at, value_of

# A sheet can be very large, so it is changed as bytes where that will do, and parsed only where it must be.
_HIDDEN_ROW_OR_COLUMN = re.compile(rb'(<(?:\w++:)?(?:row|col) [^<>]*?)hidden="(?:1|true)"')
_SAVED_RESULT = rb"f(?:>| [^<>]*/>)\s*+<(?:\w++:)?v>(?!0?<)"
_NO_RESULT = re.compile(rb"</(?:\w++:)?f>(?!\s*+<(?:\w++:)?v>[^<])")


def mend(package: Package) -> None:
    workbook = package.tree(package.main_part)
    parts = package.related(package.main_part)
    # XlsxWriter gives every formula the result 0, and asks for all to be calculated when the file is opened.
    is_uncalculated = value_at(workbook, "calcPr", "fullCalcOnLoad") in ("1", "true")
    for sheet in every(workbook, "sheet"):
        title = value_of(sheet, "name")
        if sheet.get("state", "visible") != "visible" and package.additions.leaves_out("sheets", title):
            continue  # anydoc passes over it
        sheet.set("state", "visible")
        name = parts.get(value_of(sheet, "id"), "")
        _show_rows_and_columns(package, name)
        _show_formulas_without_results(package, name, is_uncalculated)
        drawing = package.tree(package.first_related(name, "drawing"))
        package.additions.text_boxes[title] = list(map(text_of, every(drawing, "txBody")))
    for name in package.holding(r"xl/(sharedStrings|worksheets/[^/]*)\.xml", rb"rPr>"):
        runs.mend_runs(package.tree(name), {})


def mark_struck_cells(package: Package) -> bool:
    """Put `STRUCK` in the place of each cell whose font is struck out, and return whether there is any."""
    if not package.holding(r"xl/styles\.xml", rb"strike"):
        return False
    styles = package.tree("xl/styles.xml")
    struck_fonts = {str(index) for index, font in enumerate(at(styles, "fonts/font")) if is_on(*at(font, "strike"))}
    formats = at(styles, "cellXfs/xf")
    struck_formats = {str(index) for index, each in enumerate(formats) if each.get("fontId") in struck_fonts}
    found = False
    for name in package.holding(r"xl/worksheets/[^/]*\.xml") if struck_formats else ():
        for cell in every(package.tree(name), "c"):
            if cell.get("s") in struck_formats and (cell.findtext("{*}v") or text_of(cell)):
                _set_text(cell, STRUCK)
                found = True
    return found


def _show_rows_and_columns(package: Package, name: str) -> None:
    """A filter or a folded group is one person's view of the data."""
    if b'hidden="' not in package.read(name):
        return
    shown, count = _HIDDEN_ROW_OR_COLUMN.subn(rb"\1", package.read(name))
    if count:
        package.replace(name, shown)
        package.additions.notes.append(HIDDEN_CELLS)


def _show_formulas_without_results(package: Package, name: str, is_uncalculated: bool) -> None:
    """A program that writes a workbook does not calculate it. The formula says more than a blank or a 0."""
    content = package.read(name)
    has_dummy_results = is_uncalculated and b"f>" in content and not re.search(_SAVED_RESULT, content)
    if not has_dummy_results and not _NO_RESULT.search(content):
        return
    for formula in every(package.tree(name), "f"):
        for cell in formula.iterancestors("{*}c"):
            result = cell.findtext("{*}v")
            is_empty_text = cell.get("t") == "str" and result is not None  # the result of =IF(A1, "", …)
            if has_dummy_results or not (result or is_empty_text):
                _set_text(cell, f"={formula.text or '…'}")  # a formula that was filled down has no text of its own
                package.additions.notes.append("formulas whose results are not saved in the file are shown as formulas")


def _set_text(cell: Element, text: str) -> None:
    cell[:] = []
    cell.set("t", "inlineStr")
    cell.attrib.pop("s", "")  # a number format could hide it
    added(cell, "is/t").text = text
