"""PowerPoint files, written by python-pptx."""

import datetime
import io
import random

import pptx
import pytest
from pptx.chart.data import BubbleChartData, CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from citelode import extract

TWO_CONTENT, TITLE_ONLY, BLANK = 3, 5, 6
RYE, OATS = "It is sown in autumn.", "They are sown in spring."


def new_slide(deck, layout=TITLE_ONLY, title="Grain"):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if slide.shapes.title is not None:
        slide.shapes.title.text = title
    return slide


def add_box(shapes, text, left=1, top=4, width=8, height=2):
    box = shapes.add_textbox(Cm(left), Cm(top), Cm(width), Cm(height))
    box.text = text
    return box


def read(deck, **options):
    file = io.BytesIO()
    deck.save(file)
    return extract(file.getvalue(), **options)


@pytest.mark.parametrize(
    "boxes",
    [
        [("Rye", 1, 4), (RYE, 1, 9), ("Oats", 10, 4), (OATS, 10, 9)],
        [("Rye", 1, 4), (RYE, 14, 4), ("Oats", 1, 6), (OATS, 14, 6)],
        [("Sowing", 1, 3, 20), ("Rye", 1, 6), (RYE, 1, 9), ("Oats", 12, 6.2), (OATS, 12, 9), ("Source", 1, 14, 20)],
        [("Rye one", 1, 4), ("Rye two", 1, 6.5), ("Oat one", 14, 4), ("Oat two", 14, 6.5)],
        [("Rye one", 1, 4), ("Rye two", 9.5, 4), ("Oat one", 1, 12), ("Oat two", 9.5, 12)],
        [("Rye", 1, 4), (RYE, 1, 5.8), ("Oats", 8.5, 4), (OATS, 8.5, 5.8)],
        [("Rye", 9, 4, 8, 8), (RYE, 2, 9.4, 9.5, 8)],
    ],
    ids=["labels above", "labels beside", "between wide boxes", "wide gutter", "far rows", "touching", "overlapping"],
)
def test_boxes_are_read_as_they_are_seen_in_whatever_order_they_were_made(boxes):
    for seed in range(3):
        deck = pptx.Presentation()
        slide = new_slide(deck)
        for box in random.Random(seed).sample(boxes, len(boxes)):
            add_box(slide.shapes, *box)
        slide.shapes.title.element.getparent().append(slide.shapes.title.element)
        assert read(deck).markdown.split("\n\n") == ["## Grain", *(box[0] for box in boxes)]


def test_a_placeholder_has_its_layouts_place_and_a_group_stays_together():
    deck = pptx.Presentation()
    slide = new_slide(deck, TWO_CONTENT)
    slide.placeholders[1].text, slide.placeholders[2].text = RYE, OATS
    add_box(slide.shapes, "Oats", left=13, top=3.5, height=1)
    group = slide.shapes.add_group_shape()
    add_box(group.shapes, "(winter)", left=5, top=3.5, width=3, height=1)
    add_box(group.shapes, "Rye", left=1, top=3.5, width=3, height=1)
    assert read(deck).markdown.split("\n\n") == ["## Grain", "Rye", "(winter)", f"- {RYE}", "Oats", f"- {OATS}"]


def test_a_slide_with_no_title_has_a_heading_and_notes_say_what_they_are():
    deck = pptx.Presentation()
    new_slide(deck).notes_slide.notes_text_frame.text = "Pause here."
    add_box(new_slide(deck, BLANK).shapes, RYE)
    assert read(deck).markdown == f"## Grain\n\n> Speaker's notes: Pause here.\n\n## Slide 2\n\n{RYE}"


def test_hidden_slides_are_noted_and_only_scope_page_has_them():
    deck = pptx.Presentation()
    add_box(new_slide(deck).shapes, "Not shown").element.nvSpPr.cNvPr.set("hidden", "1")
    new_slide(deck, title="Old prices").element.set("show", "0")
    main, whole = read(deck), read(deck, scope="page")
    assert (main.markdown, main.notice) == ("## Grain", "hidden slides (2) are left out; scope=page has them")
    assert (whole.markdown, whole.notice) == ("## Grain\n\n## Old prices", "hidden slides (2) are included")


def test_a_deck_whose_every_slide_is_hidden_is_empty_and_says_why():
    deck = pptx.Presentation()
    new_slide(deck).element.set("show", "0")
    assert "hidden slides (1)" in read(deck).notice


def chart_rows(kind, data):
    deck = pptx.Presentation()
    new_slide(deck).shapes.add_chart(kind, Cm(1), Cm(4), Cm(12), Cm(8), data)
    return [line for line in read(deck).markdown.splitlines() if line.startswith("|") and "---" not in line]


def test_a_chart_has_dates_and_percentages_and_a_gap_moves_no_value():
    data = CategoryChartData(number_format="0%")
    data.categories = [datetime.date(2025, month, 1) for month in (3, 4, 5)]
    data.add_series("Damp", [0.14, None, 0.125])
    assert chart_rows(XL_CHART_TYPE.LINE, data)[1:] == [
        "| 2025-03-01 | 14% |",
        "| 2025-04-01 |  |",
        "| 2025-05-01 | 12.5% |",
    ]


def test_a_charts_labels_of_two_levels_are_joined():
    data = CategoryChartData()
    for year in ("2024", "2025"):
        group = data.add_category(year)
        group.add_sub_category("Rye")
        group.add_sub_category("Oats")
    data.add_series("Sacks", [1, 2, 3, 4])
    assert chart_rows(XL_CHART_TYPE.BAR_CLUSTERED, data)[2:4] == ["| 2024 Oats | 2 |", "| 2025 Rye | 3 |"]


def test_each_series_of_a_scatter_or_bubble_chart_has_its_own_points():
    scatter = XyChartData()
    scatter.add_series("Rye").add_data_point(4, 110)
    scatter.add_series("Oats").add_data_point(7, 95)
    assert chart_rows(XL_CHART_TYPE.XY_SCATTER, scatter) == ["|  | Rye |", "| 4 | 110 |", "|  | Oats |", "| 7 | 95 |"]
    bubbles = BubbleChartData()
    bubbles.add_series("Rye").add_data_point(4, 110, 3)
    assert chart_rows(XL_CHART_TYPE.BUBBLE, bubbles) == ["|  | Rye | Rye (size) |", "| 4 | 110 | 3 |"]
