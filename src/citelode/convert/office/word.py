"""Put into a Word file's plain text what anydoc would pass over."""

import copy

from lxml import etree

from citelode.convert import dispatch
from citelode.convert.document import Document
from citelode.convert.office import runs, symbols
from citelode.convert.office.package import (
    Element,
    Package,
    added,
    every,
    find,
    is_on,
    remove,
    text_of,
    value_of,
)
from citelode.convert.options import ConvertOptions
from citelode.errors import ReadError

_MAX_STYLE_DEPTH = 8
_PAGE_NUMBER_LETTERS = len("Seite von")  # a footer with a page number and no more letters says only that


def mend(package: Package, options: ConvertOptions) -> None:
    main = package.main_part
    body = find(package.tree(main), "body")
    if body is None:
        return
    _add_headers_and_footers(package, body)
    styles = _base_styles_first(package.tree(package.first_related(main, "styles") or "word/styles.xml"))
    looks = runs.looks_of(styles)
    for name in (main, package.first_related(main, "footnotes"), package.first_related(main, "endnotes")):
        root = package.tree(name)
        _spell_out_characters(root)
        _spell_out_form_fields(root)
        used = {value_of(use) for use in every(root, "pStyle", "rStyle")}
        runs.mend_runs(root, {style: look for style, look in looks.items() if style in used})
    _unwrap_rows(body)
    _number_by_styles(body, styles)
    _convert_embedded_documents(package, body, options)


def _base_styles_first(part: Element) -> list[Element]:
    styles = {value_of(style, "styleId"): style for style in every(part, "style")}

    def depth(style: Element) -> int:
        for steps in range(_MAX_STYLE_DEPTH):
            base = styles.get(value_of(find(style, "basedOn")))
            if base is None:
                return steps
            style = base
        return _MAX_STYLE_DEPTH

    return sorted(styles.values(), key=depth)


def _add_headers_and_footers(package: Package, body: Element) -> None:
    """Each goes into the body once, since a letterhead may hold an invoice's number, and a footer its terms."""
    parts = package.related(package.main_part)
    has_even_pages = b"evenAndOddHeaders" in package.read(package.first_related(package.main_part, "settings"))
    seen = set()
    for kind, start in (("header", 0), ("footer", None)):
        blocks = []
        for reference in every(body, f"{kind}Reference"):
            has_first_page = is_on(next(reference.itersiblings("{*}titlePg"), None))
            if not {"even": has_even_pages, "first": has_first_page}.get(value_of(reference, "type"), True):
                continue
            for block in package.tree(parts.get(value_of(reference, "id"), "")):
                text = text_of(block)
                if text and text not in seen and not _is_page_number(block, text):
                    seen.add(text)
                    blocks.append(_without_relationships(block))
        position = len(body) if start is None else start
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
    for hyphen in every(root, "noBreakHyphen"):
        _become_text(hyphen, "-")
    for ruby in every(root, "ruby"):  # a word with its reading above it
        _become_text(ruby, text_of(find(ruby, "rubyBase")))
    for symbol in every(root, "sym"):
        if code := value_of(symbol, "char"):
            _become_text(symbol, symbols.in_font(chr(int(code, 16)), value_of(symbol, "font")))


def _spell_out_form_fields(root: Element) -> None:
    """A tick box or a drop-down list keeps its state in the start of its field, and has no text."""
    for field in every(root, "ffData"):
        box = find(field, "checkBox")
        choices = find(field, "ddList")
        if box is not None:
            state = find(box, "checked")
            text = "[x]" if is_on(find(box, "default") if state is None else state) else "[ ]"
        elif choices is not None:
            chosen = value_of(find(choices, "result")) or value_of(find(choices, "default")) or "0"
            entries = {str(index): value_of(entry) for index, entry in enumerate(every(choices, "listEntry"))}
            text = entries.get(chosen, "")
        else:
            continue
        for start in field.iterancestors("{*}fldChar"):
            start.addprevious(etree.Element(start.tag))
            _become_text(next(start.itersiblings(preceding=True)), text)


def _unwrap_rows(body: Element) -> None:
    """Lift a table's rows out of the content controls around them."""
    for table in every(body, "tbl"):
        for wrapper in list(table.iterchildren("{*}sdt", "{*}customXml")):
            for row in every(wrapper, "tr"):
                if next(row.iterancestors("{*}tbl")) is table:
                    wrapper.addprevious(row)
            remove(wrapper)


def _number_by_styles(body: Element, styles: list[Element]) -> None:
    """Give each paragraph the list level of its style. Word heeds that, although the standard says not to."""
    levels: dict[str, Element] = {}
    for style in styles:
        own = find(style, "pPr/numPr/ilvl")
        level = levels.get(value_of(find(style, "basedOn"))) if own is None else own
        if level is not None and (own is not None or find(style, "pPr/numPr") is None):
            levels[value_of(style, "styleId")] = level
    for use in every(body, "pStyle") if levels else ():
        properties = use.getparent()
        if value_of(use) in levels and properties is not None and find(properties, "numPr") is None:
            added(properties, "numPr").append(copy.copy(levels[value_of(use)]))


def _convert_embedded_documents(package: Package, body: Element, options: ConvertOptions) -> None:
    """Report generators put whole HTML, RTF or Word documents into the body, for Word to convert when it opens."""
    parts = package.related(package.main_part)
    for chunk in every(body, "altChunk"):
        name = parts.pop(value_of(chunk, "id"), "")
        try:
            embedded = Document(package.read(name), name)
            markdown = dispatch.convert(embedded, ConvertOptions(scope="page", links=options.links)).page.markdown
        except ReadError as error:
            package.additions.notes.append(f"an embedded document was left out ({error.cause})")
            continue
        paragraph = added(body, "p")
        added(paragraph, "r/t").text = package.additions.placeholder_for(markdown)
        chunk.addprevious(paragraph)
