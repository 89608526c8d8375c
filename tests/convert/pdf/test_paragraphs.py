"""Where the paragraphs, lists, listings, headings and columns of a PDF begin and end."""

import textwrap

import pytest

from support.documents import FACT, PROSE, printed_rows, put
from support.typesetting import TEXT, blocks, cells, lines, paragraph, read, spaced, width

FULL = "The keepers read every gauge on the ridge before it was light"
BODY = paragraph(50, 400, TEXT * 3)


@pytest.mark.parametrize(
    "page",
    [
        lines(50, 100, [FACT, FACT], step=20),
        lines(50, 100, [FULL, FULL], step=30),
        lines(50, 100, [FULL, FULL + "."]) + put(62, 124, "Then they slept."),
        put(50, 100, FULL) + put(50, 112, "source: the log", 9),
        spaced(50, 100, "First reading", 4.5, FULL) + put(50, 112, "and so on"),
        lines(50, 100, [FULL + " again", FULL + ".", "It froze."]),
        lines(50, 100, ["melt()", "thaw()"], step=50, font="code"),
    ],
    ids=["a gap", "no stop", "an indent", "smaller type", "a term", "room for the next word", "two listings"],
)
def test_what_ends_a_paragraph(page):
    assert len(blocks(page)) == 2


def test_an_indented_quotation_is_full_at_its_own_margin():
    quotation = ["It snowed for three days at", "Easter, and the road was shut."]
    assert blocks(put(50, 80, FULL + "."), lines(105, 100, quotation))[1] == " ".join(quotation)


def test_text_beside_a_picture_is_full_at_the_pictures_edge():
    narrow = ["North Ridge and Mill Pond and"] * 8
    assert blocks(put(50, 80, FULL), lines(50, 100, narrow))[-1].count("North") == 5


def test_a_wide_bold_heading_goes_on_in_its_next_line():
    title = ["NOTES ON THE KEEPING OF GAUGES, DOMES AND CLOCKS THROUGH THE WINTERS OF THE", "RIDGE"]
    assert blocks(lines(50, 100, title, font="bold"), paragraph(100, 400))[0] == "# " + " ".join(title)


def test_two_words_that_stand_alone_elsewhere_keep_their_hyphen():
    assert "snow-gauge" in read(lines(50, 100, [FULL + ", the snow-", "gauge too. Some snow hid a gauge."]))


@pytest.mark.parametrize(("indent", "second"), [(12, "  - Rain"), (70, "- Rain")])
def test_a_list_item_is_nested_by_a_usual_indent(indent, second):
    assert blocks(put(50, 100, "• Gauges"), put(50 + indent, 114, "• Rain")) == ["- Gauges", second]


def test_a_listing_keeps_an_empty_line():
    code = lines(50, 100, ["melt()", "thaw()", "", "drain()"], font="code")
    assert read(code) == "```\nmelt()\nthaw()\n\ndrain()\n```"


def test_a_listing_in_tiny_type_is_not_padded_without_end():
    assert len(read(put(50, 100, "melt()", 3, "code"), put(500, 104, "thaw()", 3, "code"))) < 150


def test_a_small_bold_title_of_a_table_is_a_heading():
    assert blocks(put(50, 100, "Rainfall by month and by station", 8, "bold"), BODY)[0].startswith("#")


@pytest.mark.parametrize(
    "text",
    [
        paragraph(50, 100, (PROSE[0] + " " + PROSE[1])[:-1], size=12, step=14),
        paragraph(50, 100, PROSE[0][:-1] + " and of early snow", font="bold"),
        lines(50, 100, ["No winter", "is like", "the one", "before it"], step=16, size=14),
        put(50, 100, "Ridge Observatory", 13) + put(300, 100, "Valley School", 13),
        put(50, 100, "Do not open the dome when the wind is high.", font="bold"),
    ],
    ids=["a large lead", "a bold warning", "a pull quote", "two authors", "a bold sentence"],
)
def test_prominent_text_that_is_no_heading(text):
    assert "#" not in read(text, BODY)


def test_the_smallest_sizes_of_heading_share_a_level():
    page = [put(50, 60 + 50 * row, "Frost", 26 - 2 * (row // 2)) for row in range(12)]
    assert blocks(*page, paragraph(50, 700))[-2] == "#### Frost"


def test_a_heading_is_no_deeper_than_markdown_allows():
    assert blocks(put(50, 100, "1.1.1.1.1.1.1 Frost", font="bold"), BODY)[0] == "###### 1.1.1.1.1.1.1 Frost"


def test_labels_beside_a_column_of_text_do_not_land_in_it():
    labels = lines(400, 112.8, ["Dome", "Mast", "Shed"], step=24)
    assert blocks(lines(50, 100, [FULL.lower()] * 8), labels)[0] == " ".join([FULL.lower()] * 8)


def test_narrow_columns_are_found():
    left, right = (paragraph(x, 100, text, 27, size=7, step=8) for x, text in [(50, PROSE[0]), (150, PROSE[1])])
    assert " ".join(blocks(left, right)) == " ".join(PROSE[:2])


def test_columns_with_a_narrow_gutter_are_found():
    left, right = "and the snow lay on the ridge", "but the mill pond stayed open"
    page = lines(193.8 - width(left, 8), 100, [left] * 4, 10, 8), lines(200, 100, [right] * 4, 10, 8)
    assert " ".join(blocks(*page)) == " ".join([left] * 4 + [right] * 4)


def test_a_table_below_two_columns_goes_across_them():
    rows = [["Site", "May", "June", "July"], ["Ridge", "1", "2", "3"], ["Mill", "4", "5", "6"]]
    columns = [lines(x, 100, textwrap.wrap(TEXT, 45)[:5]) for x in (50, 300)]
    assert cells(read(*columns, *printed_rows(rows, (50, 150, 320, 420), 173))) == rows


@pytest.mark.parametrize(
    ("row", "xs", "step"),
    [
        (["the gauge on the north wall", "read at dawn and again at dusk"], (50, 250), 32),
        (["readings(station, first_day)", "any", "all the readings from that day on"], (50, 200, 250), 12),
    ],
    ids=["rows far apart", "a short cell between long ones"],
)
def test_a_table_of_long_cells_is_not_two_columns_of_text(row, xs, step):
    assert row[-1] in cells(read(*printed_rows([row] * 4, xs, 100, step=step)))[0]
