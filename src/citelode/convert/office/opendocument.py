"""Put into an OpenDocument file's plain text what anydoc would pass over."""

import re
from collections import defaultdict

from lxml import etree

from citelode.convert import grid
from citelode.convert.office import charts
from citelode.convert.office.effects import HIDDEN_CELLS, effect_of_position
from citelode.convert.office.package import Element, Package, added, at, every, name_of, remove, value_of
from citelode.convert.office.reading_order import Shape, in_reading_order
from citelode.convert.office.runs import Look

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_PRESENTATION = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}"
_LENGTH = re.compile(r"-?\d++(?:\.\d++)?")  # one file has all of its lengths in one unit
# A sheet can be very large, and one without any of these is not parsed.
_SHEET_HINT = rb'text-position|:display="(?:none|false)|annotation|Symbol|dings|<draw:'


def mend_text(package: Package) -> None:
    for text in at(package.tree("content.xml"), "body/text"):
        for margin in every(package.tree("styles.xml"), "header", "footer", "header-first", "footer-first"):
            etree.strip_elements(margin, "{*}page-number", "{*}page-count", with_tail=False)
            position = 0 if name_of(margin).startswith("header") else len(text)
            text[position:position] = list(margin)
        _mend_content(package)
        _number_continued_lists(text)
        _spell_out_form_fields(text)
        _write_charts_as_tables(package, text)


def mend_slides(package: Package) -> None:
    hiding_styles = _mend_content(package)
    for number, page in enumerate(at(package.tree("content.xml"), "body/presentation/page"), 1):
        _write_charts_as_tables(package, page)
        _mend_slide(page, number)
        if value_of(page, "style-name") in hiding_styles and package.additions.leaves_out("slides", str(number)):
            remove(page)


def mend_sheets(package: Package) -> None:
    if package.holding("content.xml", rb'visibility="(filter|collapse)"'):
        package.additions.notes.append(HIDDEN_CELLS)
    if not package.holding("content.xml", _SHEET_HINT):
        return
    hiding_styles = _mend_content(package)
    for sheet in at(package.tree("content.xml"), "body/spreadsheet/table"):
        name = value_of(sheet, "name")
        if value_of(sheet, "style-name") in hiding_styles and package.additions.leaves_out("sheets", name):
            remove(sheet)
        else:
            package.additions.text_boxes[name] = list(map(_taken_words, every(sheet, "custom-shape", "text-box")))


def _mend_content(package: Package) -> set[str]:
    """Mend the spans and take out the comments, as any kind of file needs. Returns the styles that hide a page."""
    content = package.tree("content.xml")
    styles = {
        value_of(style, "name"): style for style in every(package.tree("styles.xml"), "style") + every(content, "style")
    }
    looks = {
        name: _look_of(properties) for name, style in styles.items() for properties in at(style, "text-properties")
    }
    for span in every(content, "span"):
        if look := looks.get(value_of(span, "style-name")):
            span.text = look.applied_to(span.text or "")
    for comment in every(content, "annotation"):
        package.additions.add_comment(comment.findtext("{*}creator") or "", _taken_words(comment))
    return {
        name
        for name, style in styles.items()
        for properties in style
        if value_of(properties, "visibility", "display") in ("hidden", "false")  # of a slide, and of a sheet
    }


def _look_of(properties: Element) -> Look:
    effect = effect_of_position(value_of(properties, "text-position").partition(" ")[0])
    return Look(value_of(properties, "display") == "none", effect, value_of(properties, "font-name"))


def _taken_words(element: Element) -> str:
    """Empty an element, and return the words of its paragraphs."""
    words = " ".join("".join(map(str, paragraph.itertext())) for paragraph in every(element, "p"))
    element[:] = []
    return words.strip()


def _number_continued_lists(text: Element) -> None:
    """State the numbers of a list that goes on after a paragraph. anydoc would count 1.2 as 2.1."""
    counts_by_style: dict[str, list[int]] = defaultdict(list)
    for outer in at(text, "list"):
        counts = counts_by_style[value_of(outer, "style-name")]  # the last number at each level
        goes_on = value_of(outer, "continue-numbering") == "true" or value_of(outer, "continue-list")
        if not goes_on:
            counts.clear()
        for item in every(outer, "list-item"):
            level = len(list(item.iterancestors("{*}list-item")))
            only_nests = len(item) > 0 and name_of(item[0]) == "list"
            is_counted = level < len(counts)
            if not (only_nests and is_counted):
                number = int(value_of(item, "start-value") or (counts[level] + 1 if is_counted else 1))
                counts[level:] = [number]
            if goes_on and is_counted and item.getprevious() is None:
                item.set(f"{_TEXT}start-value", str(counts[level]))


def _spell_out_form_fields(text: Element) -> None:
    for field in every(text, "fieldmark"):
        values = defaultdict(list)
        for parameter in field:
            values[value_of(parameter, "name")].append(value_of(parameter, "value"))
        if value_of(field, "type").endswith("CHECKBOX"):
            shown = "[x]" if values["Checkbox_Checked"] == ["true"] else "[ ]"
        else:
            entries = enumerate(values["Dropdown_ListEntry"])
            shown = "".join(entry for index, entry in entries if str(index) in values["Dropdown_Selected"])
        field.tail = shown + (field.tail or "")


def _write_charts_as_tables(package: Package, root: Element) -> None:
    """A chart is a document of its own in the package, and keeps its figures in a table."""
    for embedded in every(root, "object"):
        chart = package.tree(f"{value_of(embedded, 'href').removeprefix('./')}/content.xml")
        rows = [[cell.findtext("{*}p") or "" for cell in row] for row in every(chart, "table-row")]
        frame = embedded.getparent()
        if not rows or frame is None or not at(chart, "body/chart"):
            continue
        if every(chart, "date-scale"):
            rows = [[charts.shown(row[0], "yyyy"), *row[1:]] for row in rows if row]
        frame[:] = []
        _add_text_box(frame, package.additions.placeholder_for(grid.pipe_table(rows)))


def _mend_slide(page: Element, number: int) -> None:
    """Put its shapes in reading order, and give it a title, as `slides` does for PowerPoint."""
    placed = []
    has_title = False
    for shape in page:
        chars = len("".join(map(str, shape.itertext())).strip())
        lengths = [_LENGTH.match(value_of(shape, name)) for name in ("x", "y", "width", "height")]
        if chars and value_of(shape, "class") == "title":
            has_title = True
        elif chars and all(lengths):
            left, top, width, height = (float(length[0]) for length in lengths if length)
            placed.append(Shape(shape, left, top, width, height, chars))
    page[:0] = in_reading_order(placed)
    if number > 1 and not has_title:
        title = added(page, "frame")
        title.set(f"{_PRESENTATION}class", "title")
        _add_text_box(title, f"Slide {number}")


def _add_text_box(frame: Element, text: str) -> None:
    etree.SubElement(added(frame, "text-box"), f"{_TEXT}p").text = text
