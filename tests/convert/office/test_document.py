"""Office files."""

from pathlib import Path

import pytest

from citelode import extract
from support.documents import excel, powerpoint, sheet, word, word_runs, zipped

FILES = Path(__file__).parent / "files"  # saved by LibreOffice and xlwt
RAISED = '<w:vertAlign w:val="superscript"/>'


def test_raised_and_lowered_text_does_not_run_into_the_figure():
    runs = [("5 × 10", ""), ("-", RAISED), ("3", RAISED), (" g of CO", ""), ("2", '<w:vertAlign w:val="subscript"/>')]
    runs += [(" on the 4", ""), ("th", RAISED)]
    assert extract(word_runs(runs)).markdown == "5 × 10^-3 g of CO2 on the 4th"


def test_slides_and_sheets_have_exponents_too():
    slide = powerpoint('10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6')
    cell = excel('</t><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><t>')
    assert [extract(data).markdown for data in (slide, cell)] == ["10^6", "10^6"]


def test_rtf_has_exponents_and_hidden_text():
    assert extract(rb"{\rtf1\ansi 10{\super 6} litres{\v  or none}.\par}").markdown == "10^6 litres."


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (rb"10\super 6\nosupersub  l\v ots\v0 .", "10^6 l."),
        (rb"10\up6 3\up0  l, 4\up2 5", "10^3 l, 45"),
        (rb"10{\super -{\fs12 3}\plain  l} \{\\v\}", r"10^-3 l {\v}"),
        (rb"1011{{\*\updnprop8000}\dn2 2} l", "1011_2 l"),
        (rb"2{\super 1}/{\sub 4} l", "2 1/4 l"),
        (rb"10{\super\u8722?3{\*\bkmkstart a}} l", "10^−3 l"),
    ],
)
def test_an_rtf_effect_holds_until_it_is_undone(body, wanted):
    assert extract(rb"{\rtf1\ansi %s\par}" % body).markdown.replace("\\\\", "\\") == wanted


def test_a_binary_word_file_has_exponents_and_hidden_text():
    page = extract((FILES / "effects.doc").read_bytes())
    assert page.markdown.startswith("The tank holds 3 × 10^6 litres of H2O, for ~~30~~ 25 pounds.")
    assert page.markdown.endswith("| North | 10^4 |")
    assert not page.notice


def test_a_binary_workbook_with_superscripts_says_that_they_are_lost():
    data = (FILES / "superscript.xls").read_bytes()
    assert "10^6 reads 106" in extract(data).notice
    normal_weight = b"\x90\x01"
    assert not extract(data.replace(normal_weight + b"\x01\x00", normal_weight + b"\x00\x00")).notice


def test_a_book_has_exponents():
    container = '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>'
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
        '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/>'
        '</manifest><spine><itemref idref="one"/></spine></package>'
    )
    chapter = '<html><body><p>10<sup class="e">6</sup> litres of H<sub>2</sub>O</p></body></html>'
    files = {"mimetype": "application/epub+zip", "META-INF/container.xml": container, "book.opf": package}
    assert extract(zipped(files | {"one.xhtml": chapter})).markdown == "10^6 litres of H2O"


def test_an_effect_may_come_from_a_base_style_or_the_paragraphs_style():
    styles = (
        '<w:style w:type="character" w:styleId="Power"><w:basedOn w:val="Raised"/></w:style>'
        f'<w:style w:type="character" w:styleId="Raised"><w:rPr>{RAISED}</w:rPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="Draft"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    draft = '<w:p><w:pPr><w:pStyle w:val="Draft"/></w:pPr><w:r><w:t>Not this.</w:t></w:r></w:p>'
    two_more_paragraphs = f"Fee.</w:t></w:r></w:p>{draft}<w:p><w:r><w:t>10"
    runs = [(two_more_paragraphs, ""), ("6", '<w:rStyle w:val="Power"/>')]
    assert extract(word_runs(runs, styles)).markdown == "Fee.\n\n10^6"


def test_open_document_has_exponents_and_hidden_text():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "style", "text")
    )
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {effect}/></style:style>'
        for name, effect in [("T1", 'style:text-position="super 58%"'), ("T2", 'text:display="none"')]
    )
    text = '10<text:span text:style-name="T1">6</text:span><text:span text:style-name="T2">0</text:span> litres'
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text><text:p>{text}</text:p></office:text></office:body></office:document-content>"
    )
    data = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    assert extract(data).markdown == "10^6 litres"


@pytest.mark.parametrize(
    ("properties", "wanted"),
    [
        ("<w:vanish/>", "Fee: 4"),
        ('<w:rStyle w:val="Draft"/>', "Fee: 4"),
        ('<w:vanish w:val="0"/>', "Fee: 99 4"),
        ("<w:strike/>", "Fee: ~~99~~ 4"),
    ],
)
def test_hidden_text_is_dropped_and_struck_text_is_marked(properties, wanted):
    styles = '<w:style w:type="character" w:styleId="Draft"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert extract(word_runs([("Fee: ", ""), ("99 ", properties), ("4", "")], styles)).markdown == wanted


def test_brackets_in_a_text_are_not_taken_for_a_link():
    assert extract(word("Call log[0](night).")).markdown.replace("\\", "") == "Call log[0](night)."


def test_a_sheet_has_its_title_above_and_merged_cells_in_every_row():
    rows = [
        ["Frost log"],
        [],
        ["Site", "Month", "2025", ""],
        ["", "", "Low", "High"],
        ["Ridge", "May", "-3", "9"],
        ["", "June", "", "14"],
    ]
    assert extract(sheet(rows, merged=["A1:D1", "A3:A4", "B3:B4", "C3:D3", "A5:A6"])).markdown == (
        "Frost log\n\n| Site | Month | 2025 Low | 2025 High |\n| --- | --- | --- | --- |\n"
        "| Ridge | May | -3 | 9 |\n| Ridge | June |  | 14 |"
    )


def test_a_deck_is_titled_by_its_first_slide():
    assert extract(powerpoint("Frost review")).title == "Frost review"


def test_a_long_cell_that_is_merged_down_is_not_repeated():
    remark = "The ridge is exposed to the north, so that frost comes earlier there than anywhere else on the farm."
    markdown = extract(sheet([["Month", "Remark"], ["May", remark], ["June", ""]], merged=["B2:B3"])).markdown
    assert markdown.count(remark) == 1


@pytest.mark.parametrize("properties", [RAISED, "<w:b/>"])
def test_a_run_with_a_style_of_its_own_stays_hidden_in_a_hidden_paragraph(properties):
    styles = (
        f'<w:style w:type="character" w:styleId="Own"><w:rPr>{properties}</w:rPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="Draft"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    opens_draft = 'Fee.</w:t></w:r></w:p><w:p><w:pPr><w:pStyle w:val="Draft"/></w:pPr><w:r><w:t>Not'
    runs = [(opens_draft, ""), ("this", '<w:rStyle w:val="Own"/>')]
    assert extract(word_runs(runs, styles)).markdown == "Fee."
