"""Give each slide of a PowerPoint file a heading, and its shapes the order in which they are seen."""

from lxml import etree

from citelode.convert.office import runs
from citelode.convert.office.package import (
    Element,
    Package,
    added,
    at,
    every,
    name_of,
    remove,
    text_of,
    value_at,
    value_of,
)
from citelode.convert.office.reading_order import Shape, in_reading_order

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_TITLES = ("title", "ctrTitle")
_NOT_READ = ("sldNum", "dt", "ftr")  # placeholders that anydoc leaves out
_PLACEHOLDER = "*/nvPr/ph"
_BOX = (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))  # the elements and attributes of a frame
_FIGURE_CHARS = 1000  # a chart or a diagram has its text in another part, and is no label


def mend(package: Package) -> None:
    parts = package.related(package.main_part)
    entries = at(package.tree(package.main_part), "sldIdLst/sldId")
    for number, entry in enumerate(entries, 1):
        name = parts.get(value_of(entry, "id"), "")
        slide = package.tree(name)
        for shapes in at(slide, "cSld/spTree"):
            if slide.get("show") in ("0", "false") and package.additions.leaves_out("slides", str(number)):
                shapes.clear()
                if entry.getprevious() is not None or number < len(entries):  # to anydoc, an empty deck is damaged
                    remove(entry)
                continue
            layout = package.first_related(name, "slideLayout")
            _put_in_order(shapes, package.tree(layout), package.tree(package.first_related(layout, "slideMaster")))
            _put_title_first(shapes, number)
    for name in package.holding(r"ppt/(slides|notesSlides|diagrams)/[^/]*\.xml"):
        runs.mend_runs(package.tree(name), {})


def _put_title_first(shapes: Element, number: int) -> None:
    """With no title, a slide would run on under that of the one before. The first is left to title the deck."""
    for shape in every(shapes, "sp"):
        if value_at(shape, _PLACEHOLDER, "type") in _TITLES and text_of(shape):
            shapes.insert(0, shape)
            return
    if number > 1:
        title = added(shapes, "sp")
        added(title, "nvSpPr/nvPr/ph").set("type", "title")
        added(etree.SubElement(added(title, "txBody"), f"{_DRAWING}p"), "r/t").text = f"Slide {number}"
        shapes.insert(0, title)


def _put_in_order(group: Element, layout: Element, master: Element) -> None:
    """Shapes with no words or no known place stay behind the others."""
    placed = []
    for shape in list(group):
        if value_at(shape, "*/cNvPr", "hidden") in ("1", "true"):
            remove(shape)
            continue
        if name_of(shape) == "grpSp":
            _put_in_order(shape, layout, master)
        if value_at(shape, _PLACEHOLDER, "type") in _TITLES + _NOT_READ:
            continue
        chars = len(text_of(shape)) or (_FIGURE_CHARS if name_of(shape) == "graphicFrame" else 0)
        for frame in _frames_of(shape, layout, master)[:1] if chars else ():
            left, top, width, height = (float(value_at(frame, *field) or 0) for field in _BOX)
            placed.append(Shape(shape, left, top, width, height, chars))
    group[:0] = in_reading_order(placed)


def _frames_of(shape: Element, layout: Element, master: Element) -> list[Element]:
    """A placeholder that was never moved has its place from the layout's of its index, or else the master's body."""
    own = every(shape, "xfrm")
    if own or not at(shape, _PLACEHOLDER):
        return own
    index = value_at(shape, _PLACEHOLDER, "idx")
    for template, attribute, wanted in ((layout, "idx", index), (master, "type", "body")):
        for model in every(template, "sp") if wanted else ():
            if value_at(model, _PLACEHOLDER, attribute) == wanted and (frames := at(model, "spPr/xfrm")):
                return frames
    return []
