"""OpenDocument files, with the markup that LibreOffice writes."""

from citelode import extract
from support.documents import zipped

NAMES = ("office", "style", "text", "table", "presentation", "chart")
SPACES = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in NAMES)
SPACES += (
    ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:svg="s" xmlns:field="f" xmlns:xlink="x"'
)


def part(body, styles=""):
    styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    return f"<office:document-content {SPACES}>{styles}<office:body>{body}</office:body></office:document-content>"


def read(kind, body, styles="", parts=(), **options):
    content = part(f"<office:{kind}>{body}</office:{kind}>", styles)
    files = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content, **dict(parts)}
    return extract(zipped(files), **options)


def table(*rows, attributes=""):
    cells = ("".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in row) for row in rows)
    lines = "".join(f"<table:table-row>{line}</table:table-row>" for line in cells)
    return f"<table:table {attributes}>{lines}</table:table>"


def box(text, top):
    place = f'svg:x="1cm" svg:y="{top}cm" svg:width="9cm" svg:height="1cm"'
    return f"<draw:frame {place}><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"


def test_headings_in_a_list_that_goes_on_have_their_numbers():
    levels = "".join(
        f'<text:list-level-style-number text:level="{level}" style:num-format="1" text:display-levels="{level}"/>'
        for level in (1, 2)
    )
    body = ""
    for level, title in [(1, "Grain"), (2, "Rye"), (2, "Oats"), (1, "Flour"), (2, "Sifting")]:
        item = f'<text:list-item><text:h text:outline-level="{level}">{title}</text:h></text:list-item>'
        item = f"<text:list-item><text:list>{item}</text:list></text:list-item>" if level == 2 else item
        body += f'<text:list text:style-name="L" text:continue-numbering="true">{item}</text:list>'
    markdown = read("text", body, f'<text:list-style style:name="L">{levels}</text:list-style>').markdown
    assert markdown.split("\n\n") == ["# 1 Grain", "## 1.1 Rye", "## 1.2 Oats", "# 2 Flour", "## 2.1 Sifting"]


def test_a_text_has_its_header_and_form_fields_and_its_comments_are_noted():
    def field(kind, *parameters):
        listed = "".join(f'<field:param field:name="{name}" field:value="{value}"/>' for name, value in parameters)
        return f'<field:fieldmark field:type="field.{kind}">{listed}</field:fieldmark>'

    entries = [("Dropdown_ListEntry", "Rye"), ("Dropdown_ListEntry", "Oats"), ("Dropdown_Selected", "1")]
    fields = f"{field('FORMCHECKBOX', ('Checkbox_Checked', 'true'))} {field('FORMDROPDOWN', *entries)}"
    comment = "<office:annotation><text:p>Which?</text:p></office:annotation>"
    header = part("<style:header><text:p>Order 771</text:p></style:header>")
    page = read("text", f"<text:p>{fields}{comment}, dry</text:p>", parts={"styles.xml": header})
    assert page.markdown == "Order 771\n\n[x] Oats, dry"
    assert "comments (1)" in page.notice


def test_slides_are_in_order_and_apart_and_have_their_charts():
    chart = part(f"<office:chart><chart:date-scale/>{table(['', 'Sacks'], ['45717', '12'])}</office:chart>")
    slides = (
        f"<draw:page>{box('It is sown in autumn.', 6)}{box('Rye', 3)}</draw:page>"
        f'<draw:page draw:style-name="off">{box("Old prices", 3)}</draw:page>'
        '<draw:page><draw:frame><draw:object xlink:href="./Object 1"/></draw:frame></draw:page>'
    )
    style = '<style:style style:name="off"><style:properties presentation:visibility="hidden"/></style:style>'
    page = read("presentation", slides, style, {"Object 1/content.xml": chart})
    assert page.markdown == (
        "Rye\n\nIt is sown in autumn.\n\n## Slide 3\n\n|  | Sacks |\n| --- | --- |\n| 2025-03-01 | 12 |"
    )
    assert "hidden slides (2)" in page.notice


def test_sheets_have_their_text_boxes_and_a_hidden_one_is_noted():
    shape = "</text:p><draw:custom-shape><text:p>In dozens.</text:p></draw:custom-shape><text:p>"
    sheets = table(["Grain", "Sacks"], ["Rye", f"4{shape}"], attributes='table:name="Stock"')
    sheets += table(["Oats", "9"], attributes='table:name="Drafts" table:style-name="off"')
    style = '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    page = read("spreadsheet", sheets, style)
    assert page.markdown == "In dozens.\n\n| Grain | Sacks |\n| --- | --- |\n| Rye | 4 |"
    assert "hidden sheets (Drafts)" in page.notice
