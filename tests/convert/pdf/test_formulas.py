"""Fractions and roots in PDFs."""

import pytest

from support.documents import put, rule
from support.typesetting import read


def small_fraction(x, baseline, above, below):
    bar = rule(x, baseline - 2.5, x + 3.9, baseline - 2.5)
    return put(x, baseline - 4, above, 7) + bar + put(x, baseline + 3.5, below, 7)


def test_a_mixed_number_keeps_its_whole_part_apart():
    assert read(put(50, 100, "Add 1"), small_fraction(77.5, 100, "3", "4"), put(85, 100, "cups")) == "Add 1 3/4 cups"


def test_a_raised_and_a_lowered_figure_around_a_slash_are_a_fraction():
    parts = put(50, 100, "2"), put(55.6, 96, "1", 7), put(59.5, 100, "/"), put(62.3, 102, "4", 7), put(70, 100, "kg")
    assert read(*parts) == "2 1/4 kg"


def test_a_displayed_fraction_has_its_terms_in_brackets():
    fraction = put(70, 93, "d + 10"), rule(70, 97.5, 98, 97.5), put(79.8, 107, "2t")
    assert read(put(52, 100, "v ="), *fraction) == "v = (d + 10)/(2t)"


def test_a_fraction_stays_in_its_cell():
    rows = [put(50, 100, "Part") + put(150, 100, "Count") + put(250, 100, "Inches")]
    for row, name in enumerate(["Bolt", "Nut", "Pin"], 1):
        baseline = 100 + 16 * row
        rows += [put(50, baseline, name), put(150, baseline, "12"), small_fraction(250, baseline, str(row), "8")]
    assert read(*rows).endswith("| Bolt | 12 | 1/8 |\n| Nut | 12 | 2/8 |\n| Pin | 12 | 3/8 |")


def test_the_rule_above_a_total_is_no_fraction():
    last = put(50, 100, "Rent"), put(150, 100, "120")
    total = put(50, 114, "Total"), put(150, 114, "480")
    assert "/" not in read(*last, rule(150, 104, 166.7, 104), *total)


def test_an_underlined_title_is_no_fraction():
    assert "/" not in read(put(100, 100, "Notice"), rule(100, 102, 128.3, 102), put(103, 113, "2024"))


def test_a_root_ends_where_its_bar_does():
    fonts = b"/text << /Subtype /Type1 /BaseFont /Helvetica >> /sign << /Subtype /Type1 /BaseFont /Symbol >>"
    root = put(75, 91.5, "\xd6", font="sign"), rule(80.5, 91.5, 103, 91.5), put(80.5, 100, "a + b from it")
    resources = b"/Resources << /Font << %s >> >>" % fonts
    assert read(put(50, 100, "Take"), *root, page_entries=resources) == "Take √(a + b) from it"


@pytest.mark.parametrize(
    "page",
    [
        put(150, 100, "120") + rule(146, 104, 170.7, 104) + put(150, 114, "480"),
        put(150, 100, "done") + rule(150, 104, 172.2, 104) + put(150, 114, "open") + put(187, 106.6, "Dome"),
        put(150, 100, "done") + rule(150, 104, 172.2, 104) + put(150, 114, "open") + put(177, 108.4, "Dome"),
        put(50, 100, "Rent")
        + put(150, 100, "120")
        + rule(150, 104, 166.7, 104)
        + put(150, 114, "480")
        + put(250, 106.6, "May"),
    ],
    ids=[
        "a sum's rule",
        "words, with text further off",
        "words, with text off the axis",
        "a cell centred beside two rows",
    ],
)
def test_text_above_and_below_a_rule_is_not_always_a_fraction(page):
    assert "/" not in read(page)
