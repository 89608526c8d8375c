"""How the words, marks and fonts of a PDF's line are told apart."""

import pytest

from support.documents import FACT, put, rule
from support.typesetting import (
    TEXT,
    blocks,
    box,
    cells,
    japanese,
    lines,
    paragraph,
    picture,
    read,
    spaced,
    width,
    with_fonts,
)

END = 50 + width("Volts V")


def font(*, flags=32, advance=600):
    return with_fonts(
        own=b"<< /Subtype /TrueType /BaseFont /Plain /Encoding /WinAnsiEncoding /FirstChar 32 /LastChar 126"
        b" /Widths [%s] /FontDescriptor << /FontName /Plain /Flags %d >> >>" % (b"%d " % advance * 95, flags)
    )


def mapped(glyphs, characters):
    """The arguments for a page on which "^" and "_" in the font `own` draw these glyphs, and stand for these."""
    pairs = b" ".join(b"<%X> <%04X>" % (code, ord(each)) for code, each in enumerate(characters, ord("^")))
    table = b"1 begincodespacerange <00> <FF> endcodespacerange %d beginbfchar %s endbfchar" % (len(characters), pairs)
    own = b"<< /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [94 %s] >> /ToUnicode 6 0 R >>" % glyphs
    stream = b"<< /Length %d >>\nstream\n%s\nendstream" % (len(table), table)
    return {"page_entries": with_fonts(own=own), "more_objects": [stream]}


def test_a_subscript_may_be_only_a_little_lower_and_smaller():
    assert read(put(50, 100, "Volts V"), put(END, 101.3, "DD", 8.7)) == "Volts V_DD"


@pytest.mark.parametrize(
    "other",
    [put(END, 90, "DD", 7), put(END, 108, "DD", 7), put(END + 5, 96, "DD", 7), put(END + 2, 98, "DD")],
    ids=["the line above", "the line below", "a space apart", "of the same size"],
)
def test_text_near_a_word_is_not_always_its_script(other):
    assert sorted(read(put(50, 100, "Volts V"), other).split()) == ["DD", "V", "Volts"]


def test_text_half_a_line_higher_comes_first():
    assert blocks(put(50, 100, "Ridge"), put(300, 95, "Draft")) == ["Draft", "Ridge"]


def test_text_that_is_printed_over_a_words_end_is_not_joined_to_it():
    assert read(put(50, 100, "Observatory"), put(50, 300, FACT), put(90, 100, "closed")).startswith(
        "Observatory closed"
    )


def test_pieces_of_a_word_that_are_drawn_at_different_times_are_joined():
    assert read(put(50, 100, "Obser"), put(50, 300, FACT), put(50 + width("Obser"), 100, "ved")).startswith("Observed")


def test_a_space_that_is_only_letter_spacing_is_one():
    page = put(50, 100, "tw"), put(50 + width("tw"), 100, "of", before=b"3 Tc"), put(53 + width("twof"), 100, "orms")
    assert read(*page) == "two forms"


def test_a_narrow_space_before_an_accent_stays():
    start = 49.3 + width("die ")
    assert read(put(50, 100, "die "), put(start + 1, 100, "¨"), put(start, 100, "uber")) == "die über"


@pytest.mark.parametrize("gaps", [(3, 3), (1.5, 1.56)], ids=["equal but wide", "narrow but unequal"])
def test_gaps_between_cells_are_not_the_stretched_spaces_of_a_justified_line(gaps):
    page = [spaced(50, y, "open", gaps[0], "none", gaps[1], "done") for y in (100, 114, 128)]
    assert cells(read(*page)) == [["open", "none", "done"]] * 3


def test_a_dot_far_from_the_next_cell_is_no_bullet():
    page = [
        spaced(50, 100, "Open", 4, "Site", 4, "Height"),
        *(spaced(50, y, "•", 6, "Mill", 4, "900") for y in (114, 128)),
    ]
    assert cells(read(*page))[1] == ["•", "Mill", "900"]


def test_a_letter_in_an_indexs_margin_is_no_drop_cap():
    assert "Bbarometer" not in read(put(50, 112, "B", 27), lines(88, 100, ["barometer", "bell"]))


def test_a_drop_cap_does_not_reach_the_line_above_its_paragraph():
    assert "Frost came" in read(
        put(69, 86, "By the keepers"), put(50, 112, "F", 27), lines(69, 100, ["rost came", "early."])
    )


def test_a_soft_hyphen_that_is_printed_is_a_hyphen():
    assert read(put(50, 100, "TM^204", font="own"), **mapped(b"/hyphen", "\xad")) == "TM-204"


def test_a_raised_minus_before_a_raised_digit_is_a_superscript_too():
    assert (
        read(put(50, 100, "10^_ m in 1953", font="own"), **mapped(b"/macron /threesuperior", "-3")) == "10⁻³ m in 1953"
    )


@pytest.mark.parametrize(("advance", "is_code"), [(600, True), (1000, False)])
def test_a_font_that_says_it_is_monospaced_is_believed_if_its_width_is_usual(advance, is_code):
    assert ("```" in read(put(50, 100, "time", font="own"), page_entries=font(flags=33, advance=advance))) == is_code


def test_a_font_may_be_bold_by_its_flags_alone():
    assert (
        blocks(
            put(50, 60, "Frost", font="own"), paragraph(50, 100), page_entries=font(flags=1 << 18 | 32, advance=400)
        )[0]
        == "# Frost"
    )


def test_small_print_is_kept():
    assert blocks(paragraph(50, 100), put(50, 300, "Sheet 4b", 2)) == [TEXT, "Sheet 4b"]


def test_the_text_layer_of_a_scan_that_has_wide_margins_is_kept():
    assert read(picture(50, 550), put(50, 100, FACT, before=b"3 Tr")) == FACT


def test_a_page_number_below_a_vertical_line_is_not_part_of_it():
    column = [japanese(500, 100 + 12 * row, glyph) for row, glyph in enumerate("山の観測所")]
    assert blocks(*column, put(503, 180, "7"), page_entries=with_fonts()) == ["山の観測所", "7"]


def test_a_minus_that_is_drawn_as_a_rule_is_no_underscore():
    assert "_" not in read(spaced(50, 100, "x", 0.5, "y"), rule(56, 97.4, 59, 97.4))


STRIKE = rule(50, 97, 61.2, 97)
ZIGZAG = b" ".join(b"%d %d l" % (100 + step % 2 * 50, 400 + step % 2 * 50) for step in range(5000))


@pytest.mark.parametrize(
    ("drawing", "text"),
    [
        (rule(50, 97, 55.6, 97) + put(50, 100, "3 4"), "~~3~~ 4"),
        (STRIKE + rule(40, 99.8, 90, 99.8) + put(50, 100, "30 22"), "~~30~~ 22"),
        (rule(50, 98.5, 55.6, 98.5) + rule(61.5, 98.5, 67, 98.5) + put(50, 100, "30 a 40", 5), "~~30~~ a ~~40~~"),
        (b"50 694.8 11.2 0.5 re 50 500 11.2 0.5 re f " + put(50, 100, "30 22"), "~~30~~ 22"),
        (box(50, 94, 61.2, 100, 0.8) + put(50, 100, "30 22"), "30 22"),
        (b"50 695 m 61.2 695 l " + ZIGZAG + b" S " + put(50, 100, "30 22"), "30 22"),
        (
            b"".join(rule(x, y, x + 9, y) for x in (100, 120, 140) for y in range(200, 700, 2))
            + STRIKE
            + put(50, 100, "30 22"),
            "30 22",
        ),
    ],
    ids=["one digit", "underlined too", "two near each other", "two in one path", "highlight", "a plot", "hatching"],
)
def test_a_strike_out_is_told_from_other_drawings(drawing, text):
    assert read(drawing) == text
