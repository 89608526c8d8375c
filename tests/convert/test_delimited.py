"""CSV and TSV files."""

import csv
import io
import random

import pytest

from citelode import extract


def read(text):
    return extract(text.encode(), url="log.csv").markdown


@pytest.mark.parametrize(("delimiter", "last"), [("\t", "fog"), ("\t", '12"'), (",", "fog"), (",", '"deep" snow')])
def test_a_stray_quote_swallows_no_rows(delimiter, last):
    rows = [["site", "note"], ["ridge", '"hard frost'], ["valley", "mild"], ["pass", last]]
    lines = read("\n".join(delimiter.join(row) for row in rows)).splitlines()
    assert lines[2:] == ['| ridge | "hard frost |', "| valley | mild |", f"| pass | {last} |"]


def test_quotes_that_never_close_cost_linear_time():
    assert read('a","b\n' * 20_000).count("\n") == 20_000


def test_titles_and_fields_above_the_header_are_not_the_header():
    text = "Frost log,,\nExported:,3 May,\n,,\nsite,low,high\nridge,-31,4\nvalley,-12,9\n"
    assert read(text).startswith("Frost log\n\nExported: 3 May\n\n| site | low | high |\n")


def test_a_second_table_has_its_own_header():
    text = "site,low\nridge,-31\n\nRain\ngauge,mm\nnorth,12\n"
    assert read(text).endswith("| ridge | -31 |\n\nRain\n\n| gauge | mm |\n| --- | --- |\n| north | 12 |")


@pytest.mark.parametrize("seed", range(3))
def test_every_cell_that_a_csv_writer_wrote_comes_back(seed):
    dice = random.Random(seed)
    for _ in range(100):
        words = ["frost", "a,b", 'say "no"', "two\nlines", "7", "x;y"]
        rows = [["one", "two", "three"], *([dice.choice(words) for _ in range(3)] for _ in range(5))]
        file = io.StringIO()
        csv.writer(file, delimiter=dice.choice(",;\t")).writerows(rows)
        wanted = ["| " + " | ".join(row).replace("\n", " ") + " |" for row in rows[1:]]
        assert read(file.getvalue()).splitlines()[2:] == wanted


def test_a_header_of_two_rows_names_each_column_in_full():
    assert read("Ridge,,Mill,\nlow,high,low,high\n-3,4,-1,9\n").startswith(
        "| Ridge low | Ridge high | Mill low | Mill high |"
    )


def test_a_table_still_in_its_code_fence_is_a_table():
    assert read("```csv\nsite,low\nridge,-31\n```\n") == "| site | low |\n| --- | --- |\n| ridge | -31 |"


@pytest.mark.parametrize("delimiter", [",", ";", ", "])
def test_two_stray_quotes_join_no_rows(delimiter):
    rows = [["Part", "Note", "Stock"], ["Sieve", '"fine', "4"], ["Sack", "jute", "90"], ["Belt", 'width 3"', "2"]]
    markdown = extract("\n".join(map(delimiter.join, rows)).encode(), url="parts.csv").markdown
    assert markdown.splitlines()[2:] == [f"| {' | '.join(row)} |" for row in rows[1:]]


def test_a_quoted_cell_of_two_lines_with_commas_in_its_prose_stays_one_cell():
    text = 'Part,Stock,Note\nSieve,4,"Fine\nfor rye, oats, spelt"\nSack,90,Jute\n'
    assert "| Sieve | 4 | Fine for rye, oats, spelt |" in extract(text.encode(), url="parts.csv").markdown


def csv_markdown(*lines):
    return extract("\n".join(lines).encode(), url="stock.csv").markdown


def test_the_delimiter_is_chosen_on_the_first_rows_and_a_long_tail_of_remarks_does_not_change_it():
    rows = [f"Rye;{number}" for number in range(40)]
    remarks = [f"Damp, see lot {number}" for number in range(60)]
    assert csv_markdown("Grain;Sacks", *rows, *remarks).startswith("| Grain | Sacks |")


def test_a_title_with_a_comma_does_not_outvote_the_rows():
    rows = ["Grain;Sacks", "Rye;4", "Oats;7", "Spelt;2"]
    assert csv_markdown("Stock, by grain", *rows).startswith("Stock, by grain\n\n| Grain | Sacks |")


def test_a_header_may_leave_some_columns_unnamed_and_a_short_row_above_it_is_a_title():
    markdown = csv_markdown("Stock,May", "Grain,Sacks,Price", "Rye,4,30,dry,top", "Oats,7,25,damp,low", "Spelt,2,9,a,b")
    assert markdown.startswith("Stock May\n\n| Grain | Sacks | Price |  |  |")


def test_a_long_run_of_short_rows_is_the_table_and_not_its_titles():
    short = [f"Lot {number},dry" for number in range(15)]
    long = [f"Lot {number},damp,{number},top,4" for number in range(20)]
    assert csv_markdown("Lot,State", *short, *long).startswith("| Lot | State |")
