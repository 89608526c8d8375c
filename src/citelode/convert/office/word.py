"""Put into a Word file's plain text what anydoc would pass over."""

import copy
import functools

from lxml import etree

from citelode.convert import dispatch
from citelode.convert.document import Document
from citelode.convert.office import runs, symbols
from citelode.convert.office.package import (
    Element,
    Package,
    added,
    at,
    every,
    is_on,
    name_of,
    remove,
    text_of,
    value_at,
    value_of,
)
from citelode.convert.options import ConvertOptions
from citelode.errors import ReadError

_MAX_STYLE_DEPTH = 16  # a damaged style may be based on itself
_PAGE_NUMBER_LETTERS = len("Seite von")  # a footer with a page number and no more letters says only that


def mend(package: Package) -> None:
    main = package.main_part
    styles_part = package.tree(package.first_related(main, "styles") or "word/styles.xml")
    styles = {value_of(style, "styleId"): style for style in every(styles_part, "style")}
    for body in at(package.tree(main), "body"):
        _add_headers_and_footers(package, body)
        for root in (body, *(package.tree(package.first_related(main, kind)) for kind in ("footnotes", "endnotes"))):
            _spell_out_characters(root)
            _spell_out_form_fields(root)
            _apply_styles(root, styles)
        _unwrap_rows(body)
        _convert_embedded_documents(package, body)


def _apply_styles(root: Element, styles: dict[str, Element]) -> None:
    """Mend the runs, each with the look of its style, and give each paragraph the list level of its own."""

    @functools.cache
    def traits_of(name: str) -> tuple[runs.Look, list[Element]]:
        numberings = _inherited(styles, name, "pPr/numPr")
        return runs.look_of(_inherited(styles, name, "rPr")), at(numberings[-1], "ilvl") if numberings else []

    looks: dict[Element, runs.Look] = {}
    for use in every(root, "pStyle", "rStyle"):
        look, level = traits_of(value_of(use))
        # A paragraph's style can only hide its runs. It comes before theirs, and so wins.
        if look.is_hidden or (look != runs.PLAIN and name_of(use) == "rStyle"):
            _, styled, *_ = use.iterancestors()  # past its properties
            for run in every(styled, "r"):
                looks.setdefault(run, look)
        # Word heeds a style's level, although the standard says not to.
        if level and not at(properties := next(use.iterancestors()), "numPr"):
            added(properties, "numPr").extend(map(copy.copy, level))
    runs.mend_runs(root, looks)


def _inherited(styles: dict[str, Element], name: str, path: str, depth: int = _MAX_STYLE_DEPTH) -> list[Element]:
    """The elements at `path` in the styles that a style is based on, and then in the style itself."""
    if name not in styles or not depth:
        return []
    return _inherited(styles, value_at(styles[name], "basedOn"), path, depth - 1) + at(styles[name], path)


def _add_headers_and_footers(package: Package, body: Element) -> None:
    """Each goes into the body once, since a letterhead may hold an invoice's number, and a footer its terms."""
    parts = package.related(package.main_part)
    has_even_pages = b"evenAndOddHeaders" in package.read(package.first_related(package.main_part, "settings"))
    seen = set()
    for kind in ("header", "footer"):
        blocks = []
        for reference in every(body, f"{kind}Reference"):
            has_first_page = is_on(*reference.itersiblings("{*}titlePg"))
            if not {"even": has_even_pages, "first": has_first_page}.get(value_of(reference, "type"), True):
                continue
            for block in package.tree(parts.get(value_of(reference, "id"), "")):
                text = text_of(block)
                if text and text not in seen and not _is_page_number(block, text):
                    seen.add(text)
                    blocks.append(_without_relationships(block))
        position = 0 if kind == "header" else len(body)
        body[position:position] = blocks


def _is_page_number(block: Element, text: str) -> bool:
    return b"PAGE" in etree.tostring(block) and sum(map(str.isalpha, text)) <= _PAGE_NUMBER_LETTERS


def _without_relationships(block: Element) -> Element:
    """A copy for the body, where the ids of the block's links and pictures would mean others."""
    block = copy.deepcopy(block)
    for element in block.iter():
        for name in list(element.attrib):
            if "/relationships}" in str(name):
                del element.attrib[name]
    return block


def _become_text(element: Element, text: str) -> None:
    """Turn a child of a run into plain text."""
    element.clear()
    element.tag = str(element.tag).rpartition("}")[0] + "}t"
    element.text = text


def _spell_out_characters(root: Element) -> None:
    for element in every(root, "noBreakHyphen", "ruby", "sym"):
        if code := value_of(element, "char"):
            _become_text(element, symbols.in_font(chr(int(code, 16)), value_of(element, "font")))
        elif name_of(element) == "noBreakHyphen":
            _become_text(element, "-")
        else:  # a word with its reading above it
            _become_text(element, text_of(*at(element, "rubyBase")))


def _spell_out_form_fields(root: Element) -> None:
    """A tick box or a drop-down list keeps its state in the start of its field, and has no text."""
    for field in every(root, "ffData"):
        if at(field, "checkBox"):
            text = "[x]" if is_on(*at(field, "checkBox/checked"), *at(field, "checkBox/default")) else "[ ]"
        elif entries := at(field, "ddList/listEntry"):
            chosen = int(value_at(field, "ddList/result") or value_at(field, "ddList/default") or 0)
            text = "".join(map(value_of, entries[chosen : chosen + 1]))
        else:
            continue
        for start in field.iterancestors("{*}fldChar"):
            value = etree.Element(start.tag)
            start.addprevious(value)
            _become_text(value, text)


def _unwrap_rows(body: Element) -> None:
    """Lift a table's rows out of the content controls around them."""
    for table in every(body, "tbl"):
        for wrapper in at(table, "sdt") + at(table, "customXml"):
            for row in every(wrapper, "tr"):
                if next(row.iterancestors("{*}tbl")) is table:
                    wrapper.addprevious(row)
            remove(wrapper)


def _convert_embedded_documents(package: Package, body: Element) -> None:
    """Report generators put whole HTML, RTF or Word documents into the body, for Word to convert when it opens."""
    parts = package.related(package.main_part)
    options = ConvertOptions(scope="page", links=package.additions.options.links)
    for chunk in every(body, "altChunk"):
        name = parts.pop(value_of(chunk, "id"), "")
        try:
            markdown = dispatch.convert(Document(package.read(name), name), options).page.markdown
        except ReadError as error:
            package.additions.notes.append(f"an embedded document was left out ({error.cause})")
            continue
        paragraph = added(body, "p")
        added(paragraph, "r/t").text = package.additions.placeholder_for(markdown)
        chunk.addprevious(paragraph)
