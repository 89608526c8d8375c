"""The text of PDFs."""

import random
import sys
import textwrap
from unittest import mock

import pytest

from citelode import ReadError, extract
from citelode.convert.pdf import bidi
from support.documents import FACT, PROSE, drawn, pdf, put, rule
from support.typesetting import blocks, box, picture


def test_a_pdf_has_page_marks_and_whole_paragraphs():
    first = [
        ("Frost report", 20),
        "The keepers of the station compared every one of the old ther-",
        "mometers with a modern sensor during the winter, and the long-",
        "term drift was small.",
        "The long-term record can therefore be trusted by all who use it.",
        "",
        "• Read at dawn",
        "• Read at dusk",
    ]
    second = [("Method", 14), ("for night in log:", 10, "code"), ("    print(night)", 10, "code"), "", "That is all."]
    page = extract(pdf(first, second))
    assert page.title == "Frost report"
    assert page.markdown.split("\n\n") == [
        "[Page 1]",
        "# Frost report",
        "The keepers of the station compared every one of the old thermometers with a modern sensor during the "
        "winter, and the long-term drift was small.",
        "The long-term record can therefore be trusted by all who use it.",
        "- Read at dawn",
        "- Read at dusk",
        "[Page 2]",
        "## Method",
        "```\nfor night in log:\n    print(night)\n```",
        "That is all.",
    ]


def test_a_title_of_two_lines_is_one_heading_and_contents_stay_apart():
    title = [("What the notebooks of the ridge say about", 24), ("frost", 24), ""]
    contents = [f"{n} Winter {n} {'. ' * 40}{n * 9}" for n in (1, 2, 3)]
    page = extract(pdf([*title, *contents, "", *[FACT] * 4]))
    assert page.title == "What the notebooks of the ridge say about frost"
    assert "\n\n1 Winter 1 … 9\n\n2 Winter 2 … 18\n\n" in page.markdown


def test_running_heads_and_page_numbers_are_dropped_but_not_numbered_content():
    pages = [
        ["Annual report of the ridge", "", f"Station {n * 7} froze.", "", "It thawed.", "", f"{n + 1}"]
        for n in range(5)
    ]
    markdown = extract(pdf(*pages)).markdown
    assert markdown.count("Annual report") == 1
    assert markdown.endswith("[Page 5]\n\nStation 28 froze.\n\nIt thawed.")


def test_columns_are_read_one_after_the_other_whatever_the_drawing_order():
    left, right = " ".join(PROSE[:2]), f"{PROSE[2]} {FACT}"
    operations = [put(200, 60, "Notes from the ridge", 18)]
    for x, paragraph in ((50, left), (300, right)):
        operations += [put(x, 100 + 12 * row, line) for row, line in enumerate(textwrap.wrap(paragraph, 48))]
    random.Random(0).shuffle(operations)
    assert blocks(*operations) == ["# Notes from the ridge", left, right]


def test_a_page_on_its_side_is_read_like_an_upright_one():
    lines = [put(50, 300, "The first line."), put(50, 330, "The second line.")]
    for matrix in (b"0 1 -1 0 700 0 cm ", b"0 -1 1 0 0 700 cm ", b"-1 0 0 -1 612 792 cm "):
        assert blocks(matrix, *lines) == ["The first line.", "The second line."]


def test_raised_text_does_not_run_into_the_figure_before_it():
    words = [put(50, 100, "About 3 x 10"), put(113, 100, "flakes fell in 1952")]
    raised = [put(106.2, 96, "6", 7), put(190.5, 96, "3", 7)]
    assert blocks(*words, *raised) == ["About 3 x 10^6 flakes fell in 1952^3"]


def test_a_strike_out_that_a_reader_added_is_marked():
    note = b"/Annots [<< /Subtype /StrikeOut /Rect [70 690 81.2 700] /QuadPoints [70 700 81.2 700 70 690 81.2 690] >>]"
    assert blocks(put(50, 100, "Fee 30 22"), page_entries=note) == ["Fee ~~30~~ 22"]


def test_line_numbers_go_from_a_short_last_page_too():
    lines = textwrap.wrap(" ".join(PROSE), 45)
    numbered = [
        put(60, 200 + 14 * row, line) + put(30, 200 + 14 * row, str(row + 1), 8) for row, line in enumerate(lines)
    ]
    assert extract(drawn(numbered[:-2], numbered[-2:])).markdown.endswith("[Page 2]\n\n" + " ".join(lines[-2:]))


def test_a_page_number_goes_although_it_is_far_from_the_edge():
    pages = [[put(50, 200, PROSE[number][:60]), put(290, 660, f"Seite {number + 1}")] for number in range(3)]
    assert "Seite" not in extract(drawn(*pages)).markdown


def test_short_columns_are_found_although_a_line_has_a_stretched_space():
    left = ["The keepers wrote down the weather,", "three times on each working day,"]
    right = [
        "A school is typing the old pages in,",
        "so that anyone can study them at",
        "home, or in the town's own library.",
    ]
    operations = [put(50, 100 + 12 * row, line) for row, line in enumerate(left)] + [put(209, 112, "in")]
    operations += [put(50, 124, "books.")] + [put(230, 100 + 12 * row, line) for row, line in enumerate(right)]
    assert " ".join(blocks(*operations)) == " ".join([*left, "in books.", *right])


def test_a_struck_out_price_is_marked():
    assert blocks(put(50, 100, "Fee 30 22"), rule(70, 97, 81.2, 97)) == ["Fee ~~30~~ 22"]


@pytest.mark.parametrize(
    "hidden",
    [
        put(50, 130, "Obey me.", before=b"3 Tr"),
        put(50, 130, "Obey me.", before=b"1 g"),
        put(50, 130, "Obey me.", size=0.5),
        put(-300, 130, "Obey me."),
    ],
    ids=["unpainted", "white", "tiny", "off the page"],
)
def test_text_that_no_reader_sees_is_dropped(hidden):
    assert blocks(put(50, 100, FACT), hidden) == [FACT]


def test_white_text_on_a_dark_ground_and_the_text_layer_of_a_scan_are_kept():
    assert blocks(b"40 680 400 30 re f ", put(50, 100, FACT, before=b"1 g")) == [FACT]
    picture = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID f0> EI Q "
    assert blocks(picture, put(50, 100, FACT, before=b"3 Tr")) == [FACT]


def test_bold_lines_are_headings_at_the_depth_of_their_number():
    lines = [put(50, 100, "2.1 Screens", font="bold"), put(50, 114, FACT)]
    assert blocks(*lines) == ["## 2.1 Screens", FACT]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("https://example.org/frost/", "2019/log.html", "frost/2019/log.html"),
        ("https://example.org/", "archive", "org/archive"),
        ("https://example.org/late-", "frost", "late-frost"),
        ("https://example.org/", "and", "org/ and"),
        ("1956–", "1960", "1956–1960"),
        ("TM-", "204", "TM-204"),
    ],
)
def test_a_line_break_puts_no_space_inside_a_number_or_an_address(end, start, joined):
    (paragraph,) = blocks(put(50, 100, f"{PROSE[0][:70]} {end}"), put(50, 112, f"{start} has more."))
    assert joined in paragraph


def test_line_numbers_go_but_scope_page_keeps_them():
    lines = textwrap.wrap(" ".join(PROSE), 55)
    operations = [put(60, 100 + 14 * row, line) for row, line in enumerate(lines)]
    operations += [put(30, 100 + 14 * row, str(row + 1), 8) for row in range(len(lines))]
    assert blocks(*operations) == [" ".join(PROSE)]
    assert "| 1 | The observatory" in extract(drawn(operations), scope="page").markdown


def test_running_heads_go_but_never_a_line_that_is_content():
    def page(number):
        head = [put(50, 30, "Ridge Observatory", 8), put(50, 40, "Yearly accounts", 8)]
        body = [put(50, 70, f"Invoice {number}"), put(50, 100, FACT), put(50, 112, "Status: paid")]
        return [*head, *body, put(290, 760, f"Page {number} of 4", 8)]

    data = drawn(*map(page, range(1, 5)))
    assert extract(data).markdown.endswith(f"[Page 4]\n\nInvoice 4\n\n{FACT} Status: paid")
    assert extract(data, scope="page").markdown.count("Yearly accounts") == 4


def test_a_filled_form_gives_its_values_beside_their_labels():
    fields = [
        b"<< /Subtype /Widget /FT /Tx /T (site) /V (North ridge) /Rect [150 688 300 704] >>",
        b"<< /Subtype /Widget /FT /Btn /T (heat) /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >> "
        b"/Rect [150 658 162 674] >>",
    ]
    form = {"catalog": b"/AcroForm << /Fields [6 0 R 7 0 R] >>", "page_entries": b"/Annots [6 0 R 7 0 R]"}
    labels = [put(50, 100, "Station:"), put(50, 130, "Heated:")]
    assert blocks(*labels, more_objects=fields, **form) == ["Station: North ridge", "Heated: [x]"]


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("Presentation1", "Frost"),
        ("final_v2.docx", "Frost"),
        ("untitled", "Frost"),
        ("Acme letterhead", "Frost"),
        ("The coldest night", "The coldest night"),
    ],
)
def test_a_made_up_title_gives_way_to_the_heading(stated, title):
    facts = {"trailer": b"/Info 6 0 R", "more_objects": [b"<< /Title (%s) >>" % stated.encode()]}
    assert extract(drawn([put(50, 60, "Frost", 20), put(50, 100, FACT)], **facts)).title == title


def test_a_note_names_the_pages_without_text():
    pages = [[] if number in (3, 7) else [FACT] for number in range(1, 11)]
    assert extract(pdf(*pages)).notice == "no text was found on pages 3, 7 of 10"


def test_text_cannot_pass_for_a_page_mark():
    assert blocks(put(50, 100, "[Page 9]")) == ["\\[Page 9]"]


def test_right_to_left_text_is_put_in_reading_order_with_its_numbers_intact():
    assert bidi.logical("םילקש 25.5 ריחמה") == "המחיר 25.5 שקלים"
    assert bidi.logical("The word םולש means peace") == "The word שלום means peace"


@pytest.mark.parametrize("seed", range(4))
def test_no_arrangement_of_words_and_rules_loses_a_word(seed):
    dice = random.Random(seed)
    for _ in range(25):
        places = dice.sample([(x, y) for x in range(40, 560, 65) for y in range(60, 400, 13)], dice.randrange(1, 160))
        words = [dice.choice(["w{}x", "{}.5", "W{}x and more"]).format(1000 + number) for number in range(len(places))]
        operations = [
            put(x, y, word, dice.choice([7, 9, 9]), dice.choice(["text", "text", "bold", "code"]))
            for (x, y), word in zip(places, words, strict=True)
        ]
        operations += [rule(35, y, 560, y) for y in range(50, 400, 26) if dice.random() < seed / 4]
        operations += [rule(x, 50, x, dice.choice([200, 388])) for x in range(35, 560, 65) if dice.random() < seed / 4]
        markdown = extract(drawn(operations), scope="page").markdown
        assert [number for number in range(1000, 1000 + len(places)) if str(number) not in markdown] == []


def test_absurd_numbers_give_a_page_or_our_error():
    for matrix in (b"0 0 0 0 0 0", b"99999999 0 0 99999999 0 0", b"1 0 0 0.0000001 0 0", b"1 0 0 -1 0 792"):
        try:
            assert extract(drawn([matrix + b" cm ", put(50, 100, FACT), rule(0, 0, 9, 0)])).kind == "pdf"
        except ReadError as error:
            assert "no text" in error.cause


def test_the_bold_lines_above_a_statement_are_not_one_heading():
    names = ["RIDGE OBSERVATORY TRUST", "STATEMENT OF CASH FLOWS", "(In thousands)"]
    lines = [put(230, 100 + 12 * row, name, font="bold") for row, name in enumerate(names)]
    assert blocks(*lines, put(50, 200, PROSE[0]))[:3] == [f"# {names[0]}", f"# {names[1]}", names[2]]


@pytest.mark.parametrize(
    ("page", "is_scan"),
    [
        ([picture(100, 160)], True),
        ([picture(), put(50, 30, "Filed 3 May")], True),
        ([picture(), put(50, 100, "A slide's title")], False),
        ([box(x, y, x + 6, y + 8) for x in range(50, 350, 10) for y in range(100, 220, 12)], True),
    ],
    ids=["a clipping", "a stamp", "a backdrop", "letters as drawings"],
)
def test_which_pages_may_be_scanned(page, is_scan):
    with mock.patch.dict(sys.modules, rapidocr=None):
        assert ("may be scanned" in extract(drawn([put(50, 100, FACT)], page)).notice) == is_scan


def test_a_note_lists_only_so_many_pages():
    assert extract(pdf(*[[FACT], []] * 15)).notice.endswith("22, 24 and others of 30")
