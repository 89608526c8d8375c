"""Give each slide of a PowerPoint file a heading, and its shapes the order in which they are seen."""

from lxml import etree

from citelode.convert.office import runs
from citelode.convert.office.package import Element, Package, added, every, find, name_of, remove, text_of, value_of
from citelode.convert.office.reading_order import Shape, in_reading_order
from citelode.convert.options import ConvertOptions

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_TITLES = ("title", "ctrTitle")
_NOT_READ = ("sldNum", "dt", "ftr")  # placeholders that anydoc leaves out
_FIGURE_CHARS = 1000  # a chart or a diagram has its text in another part, and is no label


def mend(package: Package, options: ConvertOptions) -> None:
    parts = package.related(package.main_part)
    listed = find(package.tree(package.main_part), "sldIdLst")
    entries = list(listed) if listed is not None else []
    hidden = []
    for number, entry in enumerate(entries, 1):
        name = parts.get(value_of(entry, "id"), "")
        slide = package.tree(name)
        shapes = find(slide, "cSld/spTree")
        if shapes is None:
            continue
        if slide.get("show") in ("0", "false"):
            hidden.append(number)
            if options.scope == "main":
                shapes.clear()
                if len(hidden) < len(entries):  # anydoc takes a deck with no slides for a damaged one
                    remove(entry)
                continue
        layout = package.first_related(name, "slideLayout")
        templates = [package.tree(layout), package.tree(package.first_related(layout, "slideMaster"))]
        _put_in_order(shapes, templates)
        _put_title_first(shapes, number)
    package.additions.note_hidden("slides", hidden, options)
    for name in package.holding(r"ppt/(slides|notesSlides|diagrams)/[^/]*\.xml", runs.HINT):
        runs.mend_runs(package.tree(name), {})


def _placeholder_of(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _put_title_first(shapes: Element, number: int) -> None:
    """With no title, a slide would run on under that of the one before. The first is left to title the deck."""
    for shape in every(shapes, "sp"):
        if value_of(_placeholder_of(shape), "type") in _TITLES and text_of(shape):
            shapes.insert(0, shape)
            return
    if number > 1:
        title = added(shapes, "sp")
        added(title, "nvSpPr/nvPr/ph").set("type", "title")
        added(etree.SubElement(added(title, "txBody"), f"{_DRAWING}p"), "r/t").text = f"Slide {number}"
        shapes.insert(0, title)


def _put_in_order(group: Element, templates: list[Element]) -> None:
    """Shapes with no words or no known place stay behind the others."""
    placed = []
    for shape in list(group):
        if any(value_of(properties, "hidden") in ("1", "true") for properties in shape.iterfind("*/{*}cNvPr")):
            remove(shape)
            continue
        if name_of(shape) == "grpSp":
            _put_in_order(shape, templates)
        chars = len(text_of(shape)) or (_FIGURE_CHARS if name_of(shape) == "graphicFrame" else 0)
        frame = _frame_of(shape, templates) if chars else None
        if frame is not None and value_of(_placeholder_of(shape), "type") not in (*_TITLES, *_NOT_READ):
            left, top = (float(value_of(find(frame, "off"), name) or 0) for name in ("x", "y"))
            width, height = (float(value_of(find(frame, "ext"), name) or 0) for name in ("cx", "cy"))
            placed.append(Shape(shape, left, top, width, height, chars))
    for each in reversed(in_reading_order(placed)):
        group.insert(0, each.item)


def _frame_of(shape: Element, templates: list[Element]) -> Element | None:
    """A placeholder that was never moved has its place from the layout's of its index, or else the master's body."""
    own = shape.find(".//{*}xfrm")
    placeholder = _placeholder_of(shape)
    if own is not None or placeholder is None:
        return own
    for template, attribute, wanted in zip(templates, ("idx", "type"), (placeholder.get("idx"), "body"), strict=True):
        for model in every(template, "sp"):
            frame = find(model, "spPr/xfrm")
            if frame is not None and value_of(_placeholder_of(model), attribute) == wanted:
                return frame
    return None
