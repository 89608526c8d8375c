"""Where a PDF's table begins and ends, what its header is, and which of its lines make one row."""

import pytest

from citelode import extract
from support.documents import drawn, printed_rows, put, rule
from support.typesetting import cells, centred, grid, lines, read, turned

XS = (50, 200, 280)
ROWS = [["Site", "Rain", "Snow"], ["Ridge", "14", "30"], ["Mill", "22", "8"], ["School", "19", "11"]]
"""Printed from y = 200, its last row is at 248."""


def printed(rows=ROWS, xs=XS, top=200, **style):
    return b"".join(printed_rows(rows, xs, top, **style))


@pytest.mark.parametrize(
    "beside",
    [
        put(50, 298, "Signed") + put(200, 298, "The keeper"),
        put(200, 268, "Draft"),
        lines(50, 262, ["Notes", "Dome", "Mast", "Shed", "Well", "Gate", "Road"]) + printed(ROWS[1:2], top=346),
        put(155, 186, "Winter totals at the sites"),
        put(200, 184, "Winter totals", 14),
        turned(205, 150, "Depth") + turned(285, 150, "Days"),
    ],
    ids=["a signature", "a word below", "a list", "a centred title", "a large title", "a chart's labels"],
)
def test_what_stands_near_a_table_is_not_part_of_it(beside):
    assert cells(read(printed(), beside)) == ROWS


def test_only_the_nearest_lines_above_the_figures_are_their_header():
    address = lines(280, 128, ["Trust", "Dome", "Ridge", "Vale", "North", "Mean"])
    assert "Trust" not in cells(read(address, printed()))[0][2]


@pytest.mark.parametrize(
    "second",
    [printed(top=278), centred(245, 278, "Depth in millimetres") + printed([["Year", "10", "20"], *ROWS[1:]], top=290)],
    ids=["a header", "a title"],
)
def test_a_second_table_after_a_gap_is_another(second):
    assert read(printed(), second).count("| --- | --- | --- |") == 2


@pytest.mark.parametrize(
    "page",
    [
        printed([["†", "Read by the school, whose gauge is a little smaller"]] * 3, (50, 70)),
        b"".join(lines(x, 200, ["melt", "thaw", "drain"], font="code") for x in (50, 110)),
        lines(50, 200, [text for number in (1, 2, 3) for text in (f"Frost {'. ' * 40}{number}", "Its causes")]),
    ],
    ids=["footnotes", "aligned code", "contents"],
)
def test_what_lines_up_but_is_no_table(page):
    assert cells(read(page)) == []


@pytest.mark.parametrize(
    "rows",
    [
        [ROWS[0], *(row for site in ROWS[1:] for row in (["Gauges:", "", ""], site))],
        [
            ROWS[0],
            ["Gauges of the valley's farmers", "", ""],
            ["Gauge at the bridge below the old saw mill", "1", "2"],
            *ROWS[1:],
        ],
        [["", "10", "20"], *ROWS[1:]],
    ],
    ids=["many groups", "a group's long name", "figures as heads"],
)
def test_rows_that_come_out_as_printed(rows):
    xs = (50, 280, 340) if rows[0][0] else (50, 140, 200)
    assert cells(read(printed(rows, xs, step=12))) == rows


def test_a_full_label_goes_on_although_with_a_capital():
    rows = [*ROWS, ["Gauge at the bridge over the", "", ""], ["Ash", "1", "2"]]
    assert cells(read(printed(rows, step=12)))[-1] == ["Gauge at the bridge over the Ash", "1", "2"]


def test_a_cell_well_below_a_row_does_not_go_on_from_it():
    page = printed(), put(200, 270, "none"), printed(ROWS[1:], top=286)
    assert cells(read(*page))[3:5] == [ROWS[3], ["", "none", ""]]


def test_wider_gaps_part_rows_of_words():
    page = [
        printed([["Site", "Care"]], XS[:2], 182),
        printed([["North", "Read at dawn"], ["Ridge", "Oil in May"]], XS[:2], step=12),
    ]
    page += [printed([["Mill", "None"]], XS[:2], 230), printed([["Lake", "None"]], XS[:2], 248)]
    assert cells(read(*page))[1] == ["North Ridge", "Read at dawn Oil in May"]


def test_a_label_and_its_cell_may_both_wrap():
    rows = [["Site", "Care"], ["Pass above the", "Read at dawn and"], ["quarry", "at dusk"], ["Mill", "None"]]
    assert cells(read(printed(rows, XS[:2], step=12)))[1] == ["Pass above the quarry", "Read at dawn and at dusk"]


def test_rows_of_figures_in_pairs_are_not_joined():
    pair = [["rain", "1", ""], ["snow", "", "2"]]
    page = printed(ROWS[:1], top=182), printed(pair, step=12), printed(pair, top=230, step=12)
    assert cells(read(*page))[1:] == pair * 2


def test_terms_and_their_definitions_have_no_header():
    rows = [
        ["Rime", "Ice that fog leaves on the windward side of a mast"],
        ["Hoar", "Frozen dew"],
        ["Sleet", "Wet snow"],
    ]
    assert cells(read(printed(rows, (50, 120)))) == [["", ""], *rows]


def test_a_rule_ends_a_header_of_two_lines_of_words():
    rows = [["Site", "Kind of"], ["Name", "Gauge"], ["Ridge", "Copper"], ["Mill", "Glass"]]
    assert cells(read(printed(rows, XS[:2]), rule(45, 220, 240, 220)))[0] == ["Site Name", "Kind of Gauge"]


def test_a_bold_row_with_one_figure_is_no_header():
    rows = [ROWS[0], ["Total", "55", "none"], *ROWS[1:]]
    assert cells(read(printed(rows, bold_rows=2))) == rows


def test_a_heading_over_one_column_names_only_that_one():
    header = cells(read(put(207, 186, "Mean"), printed(xs=(50, 200, 250))))[0]
    assert header == ["Site", "Mean Rain", "Snow"]


def test_a_heads_second_line_near_the_middle_is_no_label_of_a_group():
    assert cells(read(printed(ROWS[:1], top=188), put(195, 200, "Mm"), printed(ROWS[1:], top=216)))[0][1] == "Rain Mm"


def test_typewritten_rules_and_figures_that_nearly_touch():
    typed = ["Site    Rain   Snow", "-----  -----  -----", "Ridge     14     30", "Mill      22      8"]
    page = [
        put(50 + 6 * line.index(word, start), 200 + 12 * row, word, font="code")
        for row, line in enumerate(typed)
        for start, word in zip((0, 6, 13), line.split(), strict=True)
    ]
    page += [put(50, 248, "Pass", font="code"), put(92, 248, "1,040 11,200", font="code")]
    assert cells(read(*page)) == [*ROWS[:3], ["Pass", "1,040", "11,200"]]


@pytest.mark.parametrize(
    ("below", "shift"),
    [(lines(50, 280, ["Notes", "Dome", "Mast", "Shed"], step=40), 0), (b"", 30)],
    ids=["text after it", "other columns"],
)
def test_a_table_does_not_always_go_on_in_the_next_pages(below, shift):
    second = printed(ROWS[1:], [x + shift for x in XS])
    assert cells(extract(drawn([printed(bold_rows=1), below], [second])).markdown).count(ROWS[0]) == 1


SMALL = [["Site", "Gauge"], ["Ridge", "Copper"]]


def test_two_small_grids_that_nearly_touch_are_two_tables():
    page = [
        printed(SMALL, XS[:2], top) + grid((45, 195, 300), (top - 12, top + 4, top + 20)) for top in (200, 236.5 + 0.9)
    ]
    assert [cells(block) for block in read(*page).split("\n\n")] == [SMALL, SMALL]


def test_a_grid_in_small_type_has_low_rows():
    page = [lines(x, 200, column, 8, 6) for x, column in zip(XS, zip(*SMALL, strict=True), strict=False)]
    assert cells(read(*page, grid((45, 195, 300), (194, 202, 210)))) == SMALL


def test_a_grid_may_be_mostly_empty():
    rows = [["Site", "May", "June", "July"], *[["Ridge", "", "", ""]] * 6]
    assert cells(read(printed(rows, (50, 100, 150, 200)), grid(range(45, 250, 50), range(188, 301, 16)))) == rows


def test_a_long_cell_that_is_merged_down_is_not_repeated():
    note = [
        "Both gauges were moved to the lee of the dome after the",
        "storm in May, and now read lower than they did before",
    ]
    page = printed([["Site", "Note"], ["North", note[0]], ["South", note[1]]], (50, 120))
    rules = grid((45, 115, 400), (188, 204, 236)) + rule(45, 220, 115, 220)
    assert cells(read(page, rules))[1:] == [["North", " ".join(note)], ["South", ""]]


def test_two_columns_of_figures_between_the_same_rules_stay_two():
    rows = [[*row, "Kind", "Care"] for row in ROWS]
    page = printed(rows, (50, 200, 250, 320, 400)), grid((45, 195, 315, 395, 450), range(188, 253, 16))
    assert cells(read(*page)) == rows


def test_turned_labels_well_above_a_table_come_last():
    assert read(printed(), turned(205, 150, "Depth"), turned(285, 150, "Days")).endswith("|\n\nDepth\n\nDays")


def test_the_scattered_figures_of_a_plot_are_no_table():
    assert cells(read(*(put(x, y, "7", 3) for x in range(20, 580, 8) for y in (200, 205, 210)))) == []
