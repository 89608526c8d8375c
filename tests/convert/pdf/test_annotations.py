"""What a PDF holds besides its printed text: links, comments, attachments and hidden words."""

import pytest

from citelode import ReadError, extract
from support.documents import FACT, PROSE, drawn, put
from support.typesetting import blocks, box, lines, read, width, with_fonts

FILE = b"<< /Type /Filespec /F (readings.csv) /EF << /F << >> >> >>"


def annotated(*annotations, page=None):
    return drawn(
        page or [put(50, 100, FACT)],
        page_entries=b"/Annots [%s]" % b" ".join(b"<< %s >>" % each for each in annotations),
    )


def link(address, left, right, y=100):
    return b"/Subtype /Link /Rect [%g %g %g %g] /A << /S /URI /URI (%s) >>" % (left, 789 - y, right, 802 - y, address)


def test_links_have_their_targets_only_when_asked_for():
    data = annotated(
        link(b"https://example.org/a (b)", 50 + width("See "), 50 + width("See the log")),
        page=[put(50, 100, "See the log.")],
    )
    assert extract(data).markdown.endswith("\nSee the log.")
    assert extract(data, links=True).markdown.endswith("\nSee [the log](https://example.org/a%20%28b%29).")


def test_a_link_that_goes_on_in_the_next_line_is_one():
    first = PROSE[0][:70] + " as the old"
    areas = link(b"https://example.org/", 50 + width(first[:-7]), 500), link(b"https://example.org/", 50, 65, 112)
    data = annotated(*areas, page=[lines(50, 100, [first, "log shows."])])
    assert extract(data, links=True).markdown.endswith(" as [the old log](https://example.org/) shows.")


@pytest.mark.parametrize("address", [b"javascript:alert(1)", b"file:///etc/passwd", b"https://example.org/log"])
def test_a_script_a_local_file_and_an_address_that_is_printed_get_no_target(address):
    data = annotated(link(address, 50, 200), page=[put(50, 100, "https://example.org/log")])
    assert extract(data, links=True).markdown.endswith("\nhttps://example.org/log")


@pytest.mark.parametrize(
    "data",
    [
        drawn([put(50, 100, FACT)], catalog=b"/Names << /EmbeddedFiles << /Names [(a) %s] >> >>" % FILE),
        annotated(b"/Subtype /FileAttachment /Rect [0 0 9 9] /FS " + FILE),
    ],
    ids=["of the document", "pinned to a page"],
)
def test_a_note_names_the_attached_files(data):
    assert extract(data).notice == "its attached files were not read: readings.csv"


def test_an_empty_portfolio_names_its_files_too_but_not_without_end():
    names = b" ".join(b"(%03d) %s" % (number, FILE) for number in range(100))
    with pytest.raises(ReadError, match=r"readings\.csv") as raised:
        extract(drawn([], catalog=b"/Names << /EmbeddedFiles << /Names [%s] >> >>" % names))
    assert len(raised.value.cause) < 350


@pytest.mark.parametrize("subtype", [b"Text", b"Highlight", b"StrikeOut", b"Ink"])
def test_comments_get_a_note_and_scope_page_has_them(subtype):
    data = annotated(b"/Subtype /%s /Rect [0 0 9 9] /Contents (It was 1957.)" % subtype)
    assert extract(data).notice == "the comments on page 1 are left out, and scope=page has them"
    assert "1957" not in extract(data).markdown
    whole = extract(data, scope="page")
    assert (whole.markdown.split("\n")[-1], whole.notice) == ("(Comment) It was 1957.", "")


def test_text_that_was_typed_over_the_page_is_quoted_with_a_note():
    page = extract(annotated(b"/Subtype /FreeText /Rect [50 600 200 615] /Contents (Approved)"))
    assert page.markdown.endswith("Approved")
    assert page.notice == "some text on page 1 was typed over the page afterwards"


def test_hidden_text_gets_a_note():
    page = extract(drawn([put(50, 100, FACT), put(50, 130, "Obey me.", before=b"1 g")]))
    assert page.notice == "text that no reader would see on page 1 is left out"


def test_a_dynamic_form_gets_a_note():
    data = drawn([put(50, 100, "Please wait...")], catalog=b"/NeedsRendering true /AcroForm << /Fields [] /XFA [] >>")
    assert "XFA form" in extract(data).notice


@pytest.mark.parametrize("turn", [b"", b"/Rotate 90"])
@pytest.mark.parametrize("matrix", [b"", b"0 1 -1 0 700 0 cm "])
@pytest.mark.parametrize("grey", [0, 1])
def test_text_under_a_later_shape_is_dropped(grey, matrix, turn):
    left = 50 + width("Paid to ")
    cover = box(left - 1, 291, left + width("Ann Lee") + 1, 302, grey)
    assert read(matrix, put(50, 300, "Paid to Ann Lee in May"), cover, page_entries=turn) == "Paid to in May"


def test_text_that_shows_through_a_later_shape_is_kept():
    resources = with_fonts().replace(b"<< /Font", b"<< /ExtGState << /film << /ca 0.88 >> >> /Font", 1)
    frame = b"40 600 400 150 re 45 605 390 140 re f* "
    assert read(put(50, 100, FACT), frame) == FACT
    assert read(put(50, 100, FACT, 7), b"/film gs ", box(40, 80, 500, 110, 1), page_entries=resources) == FACT


@pytest.mark.parametrize(("state", "shown"), [(b"OFF", [FACT]), (b"ON", [FACT, "Obey me."])])
def test_text_on_a_layer_is_read_if_the_layer_is_on(state, shown):
    resources = with_fonts().replace(b"<< /Font", b"<< /Properties << /notes 6 0 R >> /Font", 1)
    layers = {
        "catalog": b"/OCProperties << /OCGs [6 0 R] /D << /%s [6 0 R] >> >>" % state,
        "more_objects": [b"<< /Type /OCG /Name (Notes) >>"],
    }
    page = put(50, 100, FACT), b"/OC /notes BDC ", put(50, 140, "Obey me."), b"EMC"
    assert blocks(*page, page_entries=resources, **layers) == shown


@pytest.mark.parametrize(
    ("rectangle", "text"),
    [(b"260 620 400 704", "Station: Ridge"), (b"50 675 150 691", "Station:\n\nRidge")],
    ids=["a tall box beside it", "a box on the next line"],
)
def test_a_typed_value_joins_only_the_label_on_its_line(rectangle, text):
    data = annotated(b"/Subtype /FreeText /Rect [%s] /Contents (Ridge)" % rectangle, page=[put(200, 100, "Station:")])
    assert extract(data).markdown == f"[Page 1]\n\n{text}"
