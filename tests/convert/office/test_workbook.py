"""Excel workbooks, written by openpyxl and XlsxWriter."""

import io
import struct
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.styles import Font

from citelode import extract

FILES = Path(__file__).parent / "files"
ROWS = [["Grain", "Sacks", "Price"], ["Rye", 4, 30], ["Oats", 7, 25], ["Spelt", 2, 55]]
TABLE = "| Grain | Sacks | Price |\n| --- | --- | --- |\n| Rye | 4 | 30 |\n| Oats | 7 | 25 |\n| Spelt | 2 | 55 |"


def new_book(rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read(book, **options):
    file = io.BytesIO()
    book.save(file)
    return extract(file.getvalue(), **options)


def written(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        fill(book)
    return extract(file.getvalue())


def test_filtered_rows_and_folded_columns_are_read_with_a_note():
    book = new_book()
    book.active.row_dimensions[3].hidden = True
    book.active.column_dimensions.group("B", hidden=True)
    page = read(book)
    assert page.markdown == TABLE
    assert "filtered, collapsed or hidden" in page.notice
    assert not read(new_book()).notice


def test_hidden_rows_of_a_binary_workbook_are_read_too():
    data = bytearray((FILES / "superscript.xls").read_bytes())
    data[data.index(struct.pack("<HH", 0x208, 16)) + 16] |= 0x20  # the flag that hides a row
    page = extract(bytes(data))
    assert page.markdown == extract((FILES / "superscript.xls").read_bytes()).markdown
    assert "filtered, collapsed or hidden" in page.notice


def test_hidden_sheets_and_comments_are_noted_and_only_scope_page_has_them():
    book = new_book()
    book.active["C2"].comment = Comment("Before tax.", "Clerk")
    drafts = book.create_sheet("Drafts")
    drafts.append(["Barley", 9])
    drafts.sheet_state = "hidden"
    main, whole = read(book), read(book, scope="page")
    assert main.markdown == TABLE
    assert "hidden sheets (Drafts) are left out" in main.notice
    assert "comments (1) are left out" in main.notice
    assert "| Barley | 9 |" in whole.markdown
    assert whole.markdown.endswith("- C2: Before tax.")


def test_a_formula_with_no_saved_result_is_shown_as_a_formula():
    page = read(new_book([ROWS[0], ["Rye", 4, "=B2*5"]]))
    assert page.markdown.endswith("| Rye | 4 | =B2*5 |")
    assert "not saved" in page.notice


@pytest.mark.parametrize(("results", "wanted"), [((0, 0), "| =1+1 | =2-2 |"), ((2, 0), "| 2 | 0 |")])
def test_results_that_are_all_zero_in_a_file_that_was_never_calculated_are_not_quoted(results, wanted):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Sum", "Rest"])
        sheet.write_formula("A2", "=1+1", None, results[0])
        sheet.write_formula("B2", "=2-2", None, results[1])

    assert written(fill).markdown.endswith(wanted)


def test_a_text_box_stands_under_its_sheets_name():
    def fill(book):
        for name in ("Spring", "Autumn"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Grain", "Sacks"])
        sheet.insert_textbox("E2", "Figures are in dozens.")

    assert "## Autumn\n\nFigures are in dozens.\n\n| Grain" in written(fill).markdown


def test_a_cell_that_is_struck_out_is_marked():
    book = new_book()
    for cell in ("A3", "C3", "D3"):
        book.active[cell].font = Font(strike=True)
    book.active["C3"].number_format = "0.00"
    assert "| ~~Oats~~ | 7 | ~~25.00~~ |\n| Spelt | 2 | 55 |" in read(book).markdown


@pytest.mark.parametrize("rows_above", [0, 1, 2, 6])
def test_tables_side_by_side_each_have_their_own_header(rows_above):
    book = new_book()
    for row, cells in enumerate([["Miller", "Days"], ["Senior", 5], ["Junior", 3]], rows_above + 1):
        for column, value in enumerate(cells, 5):
            book.active.cell(row, column, value)
    assert read(book).markdown == f"{TABLE}\n\n| Miller | Days |\n| --- | --- |\n| Senior | 5 |\n| Junior | 3 |"


@pytest.mark.parametrize(
    "rows",
    [
        [["Grain", "Q1", None, "Q2", "Q3"], ["Rye", 4, None, 5, 6], ["Oats", 7, None, 8, 9]],
        [["Grain", "Kind", None, "Field", "Soil"], ["Rye", "Winter", None, "Top", "Sand"]],
        [["Grain", "Sacks", None, "Remark"], ["Rye", 4, None, "Damp"], ["Oats", 7]],
    ],
)
def test_an_empty_column_that_only_spaces_out_a_table_splits_nothing(rows):
    assert read(new_book(rows)).markdown.count("| --- |\n") == 1


def test_the_note_on_many_hidden_sheets_stays_short():
    book = new_book()
    for number in range(40):
        book.create_sheet(f"Draft {number}").sheet_state = "hidden"
    assert len(read(book).notice) < 150
