"""The tables of PDFs."""

import pytest

from citelode import extract
from support.documents import FACT, drawn, printed_rows, put, rule
from support.typesetting import cells, centred, flush_right, grid, lines, turned

ROWS = [["Station", "2023", "2024"], ["North ridge", "1 204", ""], ["Mill pond", "", "22"], ["School", "8", "11"]]
TABLE = "| Station | 2023 | 2024 |\n| --- | --- | --- |\n| North ridge | 1 204 |  |\n| Mill pond |  | 22 |\n| School | 8 | 11 |"  # noqa: E501
XS = (50, 200, 280)


def read(*pages):
    return extract(drawn(*pages)).markdown


@pytest.mark.parametrize(
    "rules",
    [
        [],
        [grid((45, 195, 275, 340), range(188, 253, 16))],
        [grid((45, 195, 275, 340), (188, 204, 252))],
        [grid((45, 195, 275, 340), range(204, 253, 16))],
        [rule(45, y, 340, y) for y in (188, 204, 252)],
    ],
    ids=["no rules", "a grid", "no rules between the rows", "the header above the grid", "three rules"],
)
def test_blank_cells_keep_their_place(rules):
    page = [put(50, 160, FACT), *printed_rows(ROWS, XS, 200), *rules, put(50, 280, FACT)]
    assert read(page) == f"[Page 1]\n\n{FACT}\n\n{TABLE}\n\n{FACT}"


def test_a_heading_over_several_columns_names_each_of_them():
    rows = [
        ["Station", "Low", "High", "Low", "High"],
        ["Ridge", "-31", "24", "-28", "26"],
        ["Mill", "-9", "30", "-7", "31"],
    ]
    groups = [put(225, 184, "2023"), put(345, 184, "2024")]
    assert "| Station | 2023 Low | 2023 High | 2024 Low | 2024 High |" in read(
        [*groups, *printed_rows(rows, (50, 200, 250, 320, 370), 200)]
    )


def test_accounts_keep_their_signs_and_long_labels():
    rows = [
        ["", "", "2023", "", "2024"],
        ["Grants", "$", "1,200", "$", "900"],
        ["Repairs to the dome and to the road that", "", "", "", ""],
        ["leads up to it", "", "(310)", "", "(45)"],
        ["Total", "$", "890", "$", "855"],
    ]
    assert read(printed_rows(rows, (50, 280, 310, 370, 400), 200, step=12)).splitlines()[-3:] == [
        "| Grants | $1,200 | $900 |",
        "| Repairs to the dome and to the road that leads up to it | (310) | (45) |",
        "| Total | $890 | $855 |",
    ]


def test_a_cell_merged_down_is_in_each_row_and_wrapped_text_is_one_cell():
    printed = [
        ["Site", "Gauge", "Note"],
        ["Ridge", "North", "Read at dawn"],
        ["", "", "and at dusk"],
        ["", "South", "Broken"],
    ]
    rules = [grid((45, 195, 275, 380), (188, 204, 252)), rule(195, 236, 380, 236)]
    assert read([*printed_rows(printed, XS, 200), *rules]).splitlines()[-2:] == [
        "| Ridge | North | Read at dawn and at dusk |",
        "| Ridge | South | Broken |",
    ]


def test_a_table_that_goes_on_has_its_header_on_the_next_page():
    rest = [["Pass", "3", "4"], ["Lake", "5", "6"], ["Town", "7", "9"]]
    markdown = read(printed_rows(ROWS, XS, 640, bold_rows=1), printed_rows(rest, XS, 100))
    assert "[Page 2]\n\n| Station | 2023 | 2024 |\n| --- | --- | --- |\n| Pass | 3 | 4 |" in markdown


def test_lists_and_the_grid_of_a_chart_are_no_tables():
    items = printed_rows([["1.", "Read the gauge."], ["2.", "Empty it."], ["3.", "Write it down."]], (50, 75), 100)
    labels = [put(70, 330, "wet"), put(300, 420, "dry"), put(170, 370, "mild"), put(220, 470, "cold")]
    markdown = read([*items, grid(range(50, 400, 50), range(300, 520, 30)), *labels])
    assert "|" not in markdown
    assert "2. Empty it." in markdown


LEDGER = [
    ["Day", "Rain", "Snow", "Total"],
    ["Monday", "4", "", "4"],
    ["Tuesday", "", "12", "16"],
    ["Friday", "3", "", "19"],
]


def ledger(rows, top, is_ruled, shift=0):
    text = [put(50 + shift, top + 16 * number, row[0]) for number, row in enumerate(rows)]
    text += [
        flush_right(x + shift, top + 16 * number, cell)
        for number, row in enumerate(rows)
        for x, cell in zip((200, 280, 360), row[1:], strict=True)
    ]
    edges = [x + shift for x in (45, 140, 205, 285, 365)]
    return [*text, grid(edges, range(top - 12, top + 16 * len(rows), 16)) if is_ruled else b""]


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("empty", [1, 2])
def test_a_table_that_goes_on_keeps_its_columns_although_one_is_empty(is_ruled, count, empty):
    rest = [[f"Day {number}", "5", "7", f"2{number}"] for number in range(count)]
    for row in rest:
        row[empty] = ""
    assert cells(read(ledger(LEDGER, 680, is_ruled), ledger(rest, 100, is_ruled))) == [*LEDGER, LEDGER[0], *rest]


def test_a_heading_atop_the_next_page_is_no_row_of_the_table_before():
    heading = [put(50, 100, "ITEM 1.", font="bold"), put(170, 100, "FROST", font="bold"), put(50, 130, FACT)]
    assert cells(read(ledger(LEDGER, 680, False), heading)) == LEDGER


SITES = [["Ridge", "11", "12", "13", "14"], ["Mill", "21", "22", "23", "24"], ["School", "31", "32", "33", "34"]]


@pytest.mark.parametrize(("degrees", "foot"), [(90, 185), (90, 170), (60, 185), (-90, 140)])
@pytest.mark.parametrize("label_y", [160, 185])
def test_column_heads_on_their_side_name_their_columns(degrees, foot, label_y):
    xs = (150, 190, 230, 270)
    heads = [turned(x + 7, foot, name, degrees) for x, name in zip(xs, ["Rainfall", "Snowfall"] * 2, strict=True)]
    groups = [centred(175, 120, "Winter"), centred(255, 120, "Spring"), put(50, label_y, "Site")]
    header = ["Site", "Winter Rainfall", "Winter Snowfall", "Spring Rainfall", "Spring Snowfall"]
    page = [put(50, 60, FACT), *groups, *heads, *printed_rows(SITES, (50, *xs), 200)]
    assert cells(read(page)) == [header, *SITES]


@pytest.mark.parametrize("rules", [(), (104, 120), (104, 120, 136, 152, 168, 184)])
@pytest.mark.parametrize("font", ["text", "bold"])
def test_a_label_that_is_centred_over_a_group_of_rows_is_a_row(rules, font):
    header, xs = ["Site", "May", "June", "July", "August"], (50, 150, 230, 310, 390)
    page = [*printed_rows([header], xs, 100, bold_rows=1), *(rule(45, y, 430, y) for y in rules)]
    page += [centred(237, 116, "Gauges that are read by hand", font=font), *printed_rows(SITES, xs, 132)]
    page += [centred(237, 180, "Gauges that send their readings in", font=font), *printed_rows(SITES, xs, 196)]
    first, second = ["Gauges that are read by hand", *[""] * 4], ["Gauges that send their readings in", *[""] * 4]
    assert cells(read(page)) == [header, first, *SITES, second, *SITES]


TASKS = [
    ["Task", "Call", "Meaning"],
    ["(a) reset", "zero(gauge)", "Empty the gauge and/set its needle back."],
    ["log + send", "post(day)", "daily"],
    ["(b) oil", "oil(dome, 2)", "Keeps the dome from/sticking in a frost."],
    ["wind", "wind(clock)", "only when the weight/has reached the floor"],
]


@pytest.mark.parametrize("rules", [(), (88, 103.5, 190)])
def test_rows_with_wrapped_cells_stay_apart_whatever_they_begin_with(rules):
    page, y = [rule(45, y, 400, y) for y in rules], 100
    for row in TASKS:
        page += [lines(x, y, cell.split("/")) for x, cell in zip((50, 150, 260), row, strict=True)]
        y += 12 * len(row[2].split("/"))
    assert cells(read(page)) == [[cell.replace("/", " ") for cell in row] for row in TASKS]


def test_an_empty_line_parts_two_rows_between_the_same_rules():
    page = [put(50, 100, "Gauge"), put(150, 100, "Care"), put(50, 116, "North"), put(50, 152, "South")]
    page += [
        lines(150, 116, ["Read it at dawn and", "again at dusk"]),
        lines(150, 152, ["Cover it when the", "snow comes"]),
    ]
    assert cells(read([*page, grid((45, 145, 300), (88, 104, 170))]))[1:] == [
        ["North", "Read it at dawn and again at dusk"],
        ["South", "Cover it when the snow comes"],
    ]
