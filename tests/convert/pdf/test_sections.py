"""The sections of PDFs: bookmarks, chapters and running heads."""

import pytest

from citelode import extract
from support.documents import FACT, PROSE, drawn, put
from support.typesetting import flush_right, lines, pages_of, paragraph, with_bookmarks

CHAPTERS = ["Reading the gauges", "Keeping the dome", "Frost and thaw"]


def outline(data):
    return [line for line in extract(data).markdown.split("\n") if line.startswith("#")]


def body(top=200):
    return paragraph(50, top, " ".join(PROSE * 2))


def book(opening, head=lambda *_: b"", foot=lambda *_: b"", pages_each=4):
    """Three chapters, each with a section on its second page. Returns the pages and their bookmarks."""
    pages, bookmarks = [], []
    for number, title in enumerate(CHAPTERS, 1):
        bookmarks += [(1, title, len(pages) + 1), (2, f"Tools {'ABC'[number - 1]}", len(pages) + 2, 285)]
        pages.append([opening(number, title), body(260)])
        for index in range(1, pages_each):
            page = len(pages) + 1
            pages.append([head(page, number, title), body(90), foot(page, number, title)])
            if index == 1:
                pages[-1] += [put(50, 300, f"{number}.1 Tools {'ABC'[number - 1]}", 14, "bold"), body(320)]
    return pages, bookmarks


def two_line_label(number, title):
    word = ["ONE", "TWO", "THREE"][number - 1]
    return (
        flush_right(500, 80, "CHAPTER", 12, "bold")
        + flush_right(500, 105, word, 14, "bold")
        + put(300, 160, title.upper(), 14, "bold")
    )


def label_above(number, title):
    return put(50, 120, f"Chapter {number}", 20, "bold") + lines(50, 170, title.split(" ", 1), 30, 24, "bold")


def expected(name="Chapter {} {}"):
    return [
        heading
        for number, title in enumerate(CHAPTERS, 1)
        for heading in ("# " + name.format(number, title), f"## {number}.1 Tools {'ABC'[number - 1]}")
    ]


@pytest.mark.parametrize(
    ("opening", "name"),
    [
        (two_line_label, "Chapter {} {}"),
        (label_above, "Chapter {} {}"),
        (lambda number, title: put(50, 130, str(number), 40) + put(50, 180, title, 18), "{} {}"),
        (lambda number, title: put(50, 130, f"Chapter {number}. {title}", 18), "Chapter {}. {}"),
        (lambda _, title: put(50, 130, title), "{1}"),
    ],
    ids=["number in words", "label above", "bare number", "one line", "plain type"],
)
@pytest.mark.parametrize("has_bookmarks", [True, False])
def test_a_chapter_is_one_heading_with_its_number_and_holds_its_sections(opening, name, has_bookmarks):
    pages, bookmarks = book(opening)
    if has_bookmarks:
        assert outline(with_bookmarks(pages, bookmarks)) == expected(name)
    elif name != "{1}":
        assert [line.lower() for line in outline(drawn(*pages))] == [line.lower() for line in expected(name)]


@pytest.mark.parametrize(
    "margins",
    [
        {"foot": lambda page, number, title: put(50, 750, str(page), font="bold")
            + flush_right(550, 750, f"Chapter {number}. {title}", font="bold")},
        {"foot": lambda page, _, title: put(50, 750, f"{title} {page}")},
        {"head": lambda page, number, title: put(50, 45, f"Chapter {number}: {title}") + put(540, 45, str(page))},
        {"head": lambda _, number, title: put(50, 45, f"CHAPTER {number}. {title.upper()}")},
    ],
    ids=["bold footer", "number in the footer's text", "head with a number", "head without"],
)  # fmt: skip
def test_a_running_head_that_names_the_chapter_goes_from_every_page(margins):
    pages, bookmarks = book(label_above, **margins)
    bare = with_bookmarks(*book(label_above))
    assert extract(with_bookmarks(pages, bookmarks)).markdown == extract(bare).markdown
    assert extract(drawn(*pages)).markdown == extract(bare).markdown


def test_a_head_whose_words_are_nowhere_else_is_kept_once_and_is_no_heading():
    data = with_bookmarks(*book(label_above, head=lambda *_: put(50, 45, "Keepers' Manual, Issue B", font="bold")))
    assert extract(data).markdown.count("Keepers' Manual") == 1
    assert outline(data) == expected()


def test_a_heading_that_opens_a_page_is_no_running_head_although_an_earlier_page_has_its_words():
    pages = [[body(60), put(50, 400, "Debts and leases", font="bold"), body(420)] for _ in range(3)]
    pages += [[put(50, 60, word, font="bold"), body(90)] for word in ("Debts", "Leases", "Taxes", "Grants")]
    assert outline(drawn(*pages))[-4:] == ["# Debts", "# Leases", "# Taxes", "# Grants"]


def test_larger_type_inside_a_bookmarked_section_does_not_end_it():
    pages, bookmarks = book(label_above)
    pages[2] += [put(50, 400, "Warning", 18, "bold"), body(420), put(50, 600, "Example", font="bold"), body(620)]
    pages.append([put(50, 170, "Index", 24, "bold"), body()])
    found = outline(with_bookmarks(pages, bookmarks))
    assert found[1:4] == ["## 1.1 Tools A", "### Warning", "#### Example"]
    assert found[-1] == "# Index"


def test_an_entry_with_no_heading_of_its_own_begins_at_its_target():
    def entry(y, name):
        return put(50, y, name, font="code") + put(200, y, f"What {name} does") + put(70, y + 80, name, font="code")

    page = [entry(100, "melt"), entry(300, "thaw"), entry(500, "drain")]
    (found,) = pages_of(with_bookmarks([page], [(1, "melt", 1, 88), (1, "thaw", 1, 288), (1, "drain", 1, 488)]))
    assert found[3:7] == ["# thaw", "thaw What thaw does", "```\nthaw\n```", "# drain"]


def test_headings_of_one_name_go_to_their_own_bookmarks():
    page = [put(50, y, "Notes", font="bold") + put(50, y + 20, FACT) for y in (100, 300, 500)]
    bookmarks = [(1, "Notes", 1, 88), (2, "Notes", 1, 488), (1, "Frost", None), (2, "Dates", 2)]
    data = with_bookmarks([page, [put(50, 100, "Dates", 14), body()]], bookmarks)
    assert outline(data) == ["# Notes", "## Notes", "## Notes", "# Frost", "## Dates"]


def test_a_target_at_the_foot_of_a_page_finds_its_heading_on_the_next():
    pages = [[put(50, 100, title, 14), body()] for title in CHAPTERS]
    data = with_bookmarks(pages, [(1, CHAPTERS[0], 1), (1, CHAPTERS[1], 1, 700), (1, CHAPTERS[2], 2, 700)])
    assert [page[0] for page in pages_of(data)] == [f"# {title}" for title in CHAPTERS]


def test_a_bookmark_that_is_spelled_otherwise_names_the_printed_heading():
    pages = [[put(50, 100, title, 14), body()] for title in ["Gauges", "Domes", "3 Frost below -5 °C at night"]]
    page = extract(with_bookmarks(pages, [(1, "Gauges", 1), (1, "Domes", 2), (1, "Frost below at night", 3, 85)]))
    assert page.markdown.count("#") == 3
    assert page.markdown[page.anchors["Frost below at night"] :].startswith("# 3 Frost below -5 °C at night\n")


@pytest.mark.parametrize("titles", [["scan0041", "scan0042", "scan0043"], ["Cover page"], ["Gauges"]])
def test_bookmarks_that_are_no_outline_are_ignored(titles):
    pages = [[put(50, 100, title, 14), body()] for title in ["Gauges", "Domes", "Frost"]]
    bookmarks = [(1, title, page) for page, title in enumerate(titles, 1)]
    assert outline(with_bookmarks(pages, bookmarks)) == ["# Gauges", "# Domes", "# Frost"]


def test_an_outline_that_runs_in_a_circle_is_read_once():
    objects = [b"<< /First 7 0 R >>", b"<< /Title (Frost) /Dest [4 0 R /Fit] /Next 7 0 R /First 7 0 R >>"]
    assert FACT in extract(drawn([put(50, 100, FACT)], catalog=b"/Outlines 6 0 R", more_objects=objects)).markdown


def test_a_footnote_stays_in_the_section_that_refers_to_it():
    first = [put(50, 100, "Gauges", 14), put(50, 120, "It froze."), put(84, 116, "1", 7)]
    second = [put(50, 160, "Domes", 14), body(180), put(50, 696, "1", 6), put(54, 700, "In 1956.", 8)]
    assert pages_of(drawn(first + second))[0][:4] == ["# Gauges", "It froze.^1", "^1 In 1956.", "# Domes"]


def test_scope_page_keeps_running_heads_but_they_open_no_section():
    def head(page, _, title):
        return put(50, 45, str(page), font="bold") + put(300, 45, title, font="bold")

    markdown = extract(with_bookmarks(*book(label_above, head=head)), scope="page").markdown
    assert [line for line in markdown.split("\n") if line.startswith("#")] == expected()
    assert "\n4 Reading the gauges\n" in markdown


@pytest.mark.parametrize("y", [60, 750])
def test_numbered_content_that_counts_with_the_pages_is_kept(y):
    found = pages_of(drawn(*([put(50, y, f"Receipt {number}"), body()] for number in range(1, 9))))
    assert all(f"Receipt {number}" in page for number, page in enumerate(found, 1))


def test_a_footer_that_ends_in_a_number_that_never_changes_is_kept_once():
    assert extract(drawn(*[[body(), put(50, 750, "Station rules, issue 3", 8)]] * 5)).markdown.count("issue 3") == 1


def test_a_heading_well_down_the_next_page_is_not_the_bookmarks():
    pages = [
        [put(50, 100, "Gauges", 14), put(50, 300, "Notes")],
        [paragraph(50, 100), put(50, 200, FACT), put(50, 300, "Notes", 14)],
    ]
    pages.append([put(50, 100, "Domes", 14)])
    data = with_bookmarks(pages, [(1, "Gauges", 1), (2, "Notes", 1, 288), (1, "Domes", 3)])
    assert pages_of(data)[0] == ["# Gauges", "## Notes"]


def test_a_bookmark_that_holds_a_whole_paragraph_is_cut():
    pages, bookmarks = book(label_above)
    assert max(map(len, outline(with_bookmarks(pages, [*bookmarks, (2, FACT * 20, 12, 500)])))) < 400


def test_a_heading_that_is_divided_at_its_lines_end_is_spelled_as_its_bookmark():
    pages, bookmarks = book(label_above)
    pages[11].append(lines(50, 400, ["3.2 Reading the ther-", "mometer"], 16, 14))
    assert (
        outline(with_bookmarks(pages, [*bookmarks, (2, "Reading the thermometer", 12, 385)]))[-1]
        == "## 3.2 Reading the thermometer"
    )


@pytest.mark.parametrize(
    ("top", "word", "count"),
    [
        (lambda _: b"".join(put(x, 60, "Depth") for x in (50, 150, 250, 350)), "Depth", 20),
        (lambda page: put(50, 30 + 9 * page, "Checked"), "Checked", 5),
        (lambda page: put(50, 40, f"Voucher {101 + page}", 8), "Voucher", 5),
        (lambda _: put(50, 40, "Ridge Trust", 14), "Ridge Trust", 1),
    ],
    ids=["a table's header", "a word whose place varies", "a serial number", "a large letterhead"],
)
def test_what_repeats_at_the_top_of_pages(top, word, count):
    assert extract(drawn(*([top(page), body()] for page in range(5)))).markdown.count(word) == count


def test_headings_atop_many_pages_are_kept_if_text_begins_there_too():
    names = [f"Gauge {letter}" for letter in "ABCDEFGHIJKLMN"]
    cover = [body(60), lines(50, 300, names, 24, font="bold")]
    found = pages_of(drawn(cover, *([put(50, 60, name, font="bold"), body(90)] for name in names)))
    assert [page[0].lstrip("# ") for page in found[1:]] == names


def test_a_label_in_the_margin_is_kept_although_a_heading_long_before_has_its_words():
    labels = ["Dome", "Mast", "Shed", "Well", "Gate", "Road"]
    pages = [[put(50, 40, label), body()] for label in labels]
    pages[1].append(put(50, 500, "Road", 14))
    assert pages_of(drawn(*pages))[5][0] == "Road"


def test_line_numbers_go_from_a_transcript_of_mostly_short_answers():
    spoken = ["Did it freeze that night, and if so", "at what hour did you first see the ice?", "At two."] * 3 + [
        "Yes."
    ]
    page = [lines(30, 200, map(str, range(1, 11)), 24), lines(60, 200, spoken, 24)]
    assert not any(map(str.isdigit, "".join(pages_of(drawn(page))[0])))


def test_a_paragraph_that_a_bookmark_quotes_stays_a_paragraph():
    pages, bookmarks = book(label_above)
    pages[11].append(paragraph(50, 500, PROSE[0], chars=22))
    assert not pages_of(with_bookmarks(pages, [*bookmarks, (2, PROSE[0], 12, 490)]))[11][-1].startswith("#")


def test_a_head_that_runs_through_one_part_of_a_long_document_goes():
    pages = [[put(50, 60, "Notes to the accounts", font="bold"), body(90)]] * 8 + [[body(60)]] * 8
    assert extract(drawn(*pages)).markdown.count("Notes to the accounts") == 1


def test_a_heading_that_opens_a_page_now_and_then_is_kept():
    pages = [[put(50, 60, "Exercises", font="bold"), body(90)], *[[body(60)]] * 3] * 4
    assert extract(drawn(*pages)).markdown.count("Exercises") == 4
