"""Drop caps, accents, vertical text and the text layers of scans."""

import random
import textwrap

import pytest

from support.documents import FACT, PROSE, put, rule
from support.typesetting import blocks, japanese, lines, paragraph, picture, read, spaced, width, with_fonts


@pytest.mark.parametrize(
    ("initial", "size", "depth", "gap"), [("T", 46, 3, 3), ("T", 27, 2, 0), ("“T", 46, 3, 9), ("T", 20, 2, 1)]
)
@pytest.mark.parametrize("is_drawn_last", [False, True])
def test_a_drop_cap_begins_its_paragraph(initial, size, depth, gap, is_drawn_last):
    texts = textwrap.wrap(" ".join(PROSE)[1:], 60)
    indent = 50 + width(initial, size) + gap
    cap = put(50, 100 + 12 * (depth - 1), initial, size)
    rest = lines(indent, 100, texts[:depth]) + lines(50, 100 + 12 * depth, texts[depth:])
    above = put(50, 70, FACT)
    assert blocks(above, *([rest, cap] if is_drawn_last else [cap, rest])) == [FACT, initial + " ".join(PROSE)[1:]]


@pytest.mark.parametrize(("rest", "start"), [("few nights froze, and few thawed", "A few"), ("utumn came", "Autumn")])
def test_a_drop_cap_may_be_a_word(rest, start):
    assert read(put(50, 112, "A", 27), lines(70, 100, [rest, "on the ridge."])).startswith(start + " ")


def accented(x, before, accent, letter, after, *, is_accent_first, rise=0):
    start = x + width(before)
    over = put(start + (width(letter) - width(accent)) / 2, 100 - rise, accent)
    rest = put(start, 100, letter + after)
    return put(x, 100, before) + (over + rest if is_accent_first else rest + over)


@pytest.mark.parametrize("is_accent_first", [True, False])
@pytest.mark.parametrize(
    ("parts", "rise", "text"),
    [
        (
            ("Die F", "¨", "o", "rde friert in jedem Winter zu, und das Eis bleibt dann bis zum Ende des Monats"),
            0,
            "Die Förde",
        ),
        (("Fran", "¸", "c", "ois"), 0, "François"),
        (("tr", "`", "e", "s froid"), 0, "très froid"),
        (("une ", "´", "E", "cole"), 2.5, "une École"),
        (("", "¨", "u", "ber"), 0, "über"),
        (("Espa", "˜", "n", "a"), 0, "España"),
    ],
)
def test_an_accent_joins_the_letter_that_it_is_drawn_over(parts, rise, text, is_accent_first):
    found = read(accented(50, *parts, is_accent_first=is_accent_first, rise=rise))
    assert found.startswith(text)
    assert parts[1] not in found


def test_an_accent_beside_a_letter_stays_as_it_is():
    assert read(put(50, 100, "See /˜ann, ˆa and `it´")) == "See /˜ann, ˆa and `it´"


def test_an_underscore_that_is_drawn_as_a_rule_is_one_but_a_piece_of_underline_is_not():
    def name(y):
        return spaced(50, 100, "tm", 0.45, "hour") + rule(51 + width("tm"), y, 54 + width("tm"), y)

    assert read(name(99.8)) == "tm_hour"
    assert read(name(101)) == "tm hour"


COLUMNS = ["山の観測所は毎朝六時に気温を測り、そ", "の数字を帳面に書き込んでから町へ知ら", "せる。"]


def glyph_by_glyph(x, text, step=12):
    return [japanese(x, 100 + step * row, glyph) for row, glyph in enumerate(text)]


@pytest.mark.parametrize(
    "draw",
    [lambda x, text: [japanese(x, 100, text, "down")], glyph_by_glyph, lambda x, text: glyph_by_glyph(x, text, 15)],
    ids=["a vertical font", "glyph by glyph", "spaced out"],
)
def test_vertical_text_is_read_down_and_from_the_right(draw):
    columns = [operation for number, text in enumerate(COLUMNS) for operation in draw(500 - 20 * number, text)]
    assert blocks(*columns, put(50, 700, "Ridge news"), page_entries=with_fonts()) == ["".join(COLUMNS), "Ridge news"]


def test_a_number_set_across_a_vertical_line_stays_in_it():
    column = [
        *glyph_by_glyph(500, "観測所は昭和"),
        put(500.5, 171, "31"),
        japanese(500, 184, "年"),
        japanese(500, 196, "に"),
    ]
    assert (
        read(*column, *glyph_by_glyph(480, "完"), page_entries=with_fonts()).replace("\n", "") == "観測所は昭和31年に完"
    )


def test_a_vertical_label_on_a_level_page_is_whole():
    assert blocks(paragraph(50, 100), *glyph_by_glyph(560, "山の観測所"), page_entries=with_fonts())[-1] == "山の観測所"


def test_a_column_of_single_characters_in_a_table_is_not_vertical_text():
    days = [*glyph_by_glyph(50, "日月火水", 18), lines(100, 100, ["Low", "12", "14", "9"], 18, 12)]
    assert "| 火 | 14 |" in read(*days, page_entries=with_fonts())


@pytest.mark.parametrize("font", ["code", "text"])
def test_the_text_layer_of_a_scan_is_prose_although_each_word_is_fitted_to_its_picture(font):
    dice = random.Random(0)
    words = []
    for row, line in enumerate(textwrap.wrap(" ".join(PROSE), 70)):
        x = 50
        for word in line.split():
            size = dice.uniform(8, 12)
            stretch = b"3 Tr %g Tz" % (100 * width(word) / width(word, size, font))
            words.append(put(x, 100 + 13 * row + dice.uniform(-1.2, 1.2), word, size, font, before=stretch))
            x += width(word) + 3.5
    title = put(50, 60, "Ridge notes", 16, font, before=b"3 Tr")
    assert blocks(picture(), title, *words) == ["# Ridge notes", " ".join(PROSE)]
