"""Word files, written by python-docx and then given the markup that Word itself writes."""

import io

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from citelode import extract

ALT_CHUNK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/aFChunk"


def element(markup):
    return parse_xml(f"<w:any {nsdecls('w', 'r')}>{markup}</w:any>")[0]


def read(document, **options):
    file = io.BytesIO()
    document.save(file)
    return extract(file.getvalue(), **options)


def with_body(*blocks):
    document = docx.Document()
    document.element.body[:0] = map(element, blocks)
    return document


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def field(data):
    marks = [f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>']
    marks += ["<w:instrText> FORM </w:instrText>", '<w:fldChar w:fldCharType="end"/>']
    return "".join(f"<w:r>{mark}</w:r>" for mark in marks)


ENTRIES = '<w:listEntry w:val="Rye"/><w:listEntry w:val="Spelt"/>'


@pytest.mark.parametrize(
    ("middle", "wanted"),
    [
        ("<w:r><w:noBreakHyphen/></w:r>", "-"),
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>', "−"),
        ('<w:r><w:sym w:font="Symbol" w:char="00B4"/></w:r>', "×"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        ('<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>', "\ufffd"),
        ('<w:r><w:sym w:font="Arial" w:char="2264"/></w:r>', "≤"),
        (run("\uf0a3", font("Symbol")), "≤"),
        (run("mW", font("Symbol")), "µΩ"),
        (run("\uf0e0", font("Wingdings")), "→"),
        (run("\uf0b0"), "°"),
        (run("mW", font("Segoe UI Symbol")), "mW"),
        (f"<w:r><w:ruby><w:rt>{run('こめ')}</w:rt><w:rubyBase>{run('米')}</w:rubyBase></w:ruby></w:r>", "米"),
        (run("2", '<w:position w:val="6"/><w:sz w:val="14"/>'), "^2"),
        (run("2", '<w:position w:val="3"/><w:sz w:val="14"/>'), "2"),
        (field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), "[x]"),
        (field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "[ ]"),
        (field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>'), "Spelt"),
        (field(f"<w:ddList>{ENTRIES}</w:ddList>"), "Rye"),
    ],
)
def test_what_is_not_stored_as_plain_text_reads_as_it_is_shown(middle, wanted):
    assert read(with_body(f"<w:p>{run('4')}{middle}{run(' sacks')}</w:p>")).markdown == f"4{wanted} sacks"


def test_rows_inside_content_controls_are_read_in_their_place():
    def row(name):
        return f"<w:tr><w:tc><w:p>{run(name)}</w:p></w:tc><w:tc><w:p>{run('1')}</w:p></w:tc></w:tr>"

    def control(content):
        return f"<w:sdt><w:sdtContent>{content}</w:sdtContent></w:sdt>"

    table = f"<w:tbl>{row('Grain')}{control(control(row('Rye')) + control(row('Oats')))}{row('Total')}</w:tbl>"
    assert read(with_body(table)).markdown.endswith("| Rye | 1 |\n| Oats | 1 |\n| Total | 1 |")


def test_headers_and_footers_are_read_once_but_for_page_numbers_and_unshown_ones():
    document = docx.Document()
    document.add_paragraph("Six sacks of rye.")
    section = document.sections[0]
    section.header.paragraphs[0].text = "Order 771"
    section.first_page_header.paragraphs[0].text = "Stale letterhead"
    for words in ("Page ", "Net thirty days, page "):
        number = f'<w:fldSimple w:instr="PAGE">{run("1")}</w:fldSimple>'
        section.footer._element.append(element(f"<w:p>{run(words)}{number}</w:p>"))
    document.add_section().header.paragraphs[0].text = "Order 771"
    assert read(document).markdown == "Order 771\n\nSix sacks of rye.\n\nNet thirty days, page 1"


def test_a_heading_numbered_through_its_style_has_its_level():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, text in enumerate(["%1.", "%1.%2"])
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, element(f'<w:abstractNum w:abstractNumId="70">{levels}</w:abstractNum>'))
    numbering.append(element('<w:num w:numId="70"><w:abstractNumId w:val="70"/></w:num>'))
    for level in (0, 1):
        properties = document.styles[f"Heading {level + 1}"].element.pPr
        properties.append(element(f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="70"/></w:numPr>'))
    document.styles.add_style("Clause", 1).base_style = document.styles["Heading 2"]
    for text, style in [("Grain", "Heading 1"), ("Rye", "Heading 2"), ("Oats", "Clause"), ("Flour", "Heading 1")]:
        document.add_paragraph(text, style)
    assert read(document).markdown == "# 1. Grain\n\n## 1.1 Rye\n\n## 1.2 Oats\n\n# 2. Flour"


@pytest.mark.parametrize(
    ("name", "content", "wanted", "note"),
    [
        ("a.html", b"<html><body><h2>Sieve</h2><p>It is torn.</p></body></html>", "## Sieve\n\nIt is torn.\n\n", ""),
        ("a.rtf", rb"{\rtf1\ansi It is torn.\par}", "It is torn.\n\n", ""),
        ("a.bin", bytes(range(32)) * 9, "", "an embedded document was left out"),
    ],
)
def test_an_embedded_document_is_read_in_its_place(name, content, wanted, note):
    document = with_body(f"<w:p>{run('Before.')}</w:p>", f"<w:p>{run('After.')}</w:p>")
    part = Part(PackURI(f"/word/{name}"), "application/octet-stream", content, document.part.package)
    document.element.body.insert(1, element(f'<w:altChunk r:id="{document.part.relate_to(part, ALT_CHUNK)}"/>'))
    page = read(document)
    assert page.markdown == f"Before.\n\n{wanted}After."
    assert page.notice.partition(" (")[0] == note


def test_comments_are_noted_and_scope_page_has_them():
    document = docx.Document()
    document.add_comment(document.add_paragraph("The toll is 5%.").runs, "Was it not 4%?", author="Auditor")
    assert read(document).markdown == "The toll is 5%."
    assert read(document).notice == "its comments (1) are left out; scope=page has them"
    assert read(document, scope="page").markdown.endswith("## Comments\n\n- Auditor: Was it not 4%?")


def test_a_part_that_cannot_be_mended_costs_a_note_and_not_the_text():
    page = read(with_body(f'<w:p>{run("Rye")}<w:r><w:sym w:font="Symbol" w:char="nonsense"/></w:r></w:p>'))
    assert page.markdown == "Rye"
    assert "may be misread" in page.notice


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (rb"{\header\pard Order 771\par}Rye", "Order 771\n\nRye"),
        (rb"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Rye", "[x] Rye"),
        (rb"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres0\ffdefres1}}}{\fldrslt}} Rye", "[ ] Rye"),
        (rb"{\field{\*\fldinst FORMCHECKBOX }{\fldrslt}} Rye", "[?] Rye"),
        (rb"{\field{\*\fldinst FORMDROPDOWN {\*\formfield{\ffres1{\*\ffl Rye}{\*\ffl Oats}}}}{\fldrslt}}", "Oats"),
    ],
)
def test_rtf_has_its_headers_and_form_fields(body, wanted):
    assert extract(rb"{\rtf1\ansi %s\par}" % body).markdown == wanted
