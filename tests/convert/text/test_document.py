"""Plain text that is laid out as a document."""

import random
import re
import textwrap

import pytest

from citelode import extract

FILLER = "The miller sifts the flour twice before it is weighed, and writes the weight on the sack in chalk."


def prose(text=FILLER, indent=3):
    return textwrap.fill(text, 72, initial_indent=" " * indent, subsequent_indent=" " * indent)


def converted(*blocks):
    return extract("\n\n".join(blocks).encode(), url="notes.txt")


def headings(*blocks):
    return re.findall(r"(?m)^#+ .*", converted(*blocks).markdown)


def in_a_section(*blocks):
    """The Markdown of blocks that stand in the second section of a numbered text."""
    markdown = converted("1.  Grain", prose(), "2.  Flour", *blocks, "3.  Bread", prose()).markdown
    return markdown.partition("## 2. Flour\n\n")[2].partition("\n\n## 3.")[0]


def test_numbered_sections_are_headings_and_the_contents_are_not():
    contents = (
        "   1.  Grain ........ 2\n\n   2.  Flour ........ 2\n\n     2.1.  Sifting .... 3\n\n   3.  Bread ....... 4"
    )
    body = ["1.  Grain", prose(), "2.  Flour", "2.1.  Sifting", prose(), "3.  Bread", prose(), "Thanks", prose()]
    page = ["          Milling Rules", "Contents", contents, *body, "Appendix A.  Sacks", "A.1.  Sizes"]
    page += [prose()] * 4
    assert headings(*page) == [
        "## Contents",
        "## 1. Grain",
        "## 2. Flour",
        "### 2.1. Sifting",
        "## 3. Bread",
        "## Thanks",
        "## Appendix A. Sacks",
        "### A.1. Sizes",
    ]
    assert converted(*page).title == "Milling Rules"


def test_a_numbered_list_in_a_section_gives_no_headings():
    steps = [f"   {number}.  Turn the wheel" for number in range(1, 7)]
    assert in_a_section(*steps) == "\n\n".join(f"{number}. Turn the wheel" for number in range(1, 7))


def test_indented_and_wrapped_headings_count_and_one_number_may_be_missing():
    long_title = "   1.3  Sacks that have been wet, or that have stood\n        on the floor"
    page = ["          1.  GRAIN", "   1.1  Drying", prose(indent=6), long_title, prose(indent=6), "   2.1  Sifting"]
    assert headings(*page, prose(indent=6)) == [
        "## 1. GRAIN",
        "### 1.1 Drying",
        "### 1.3 Sacks that have been wet, or that have stood on the floor",
        "### 2.1 Sifting",
    ]


def test_each_way_of_underlining_is_a_level_and_a_tables_rule_is_none():
    table = "Grain Price\n" + "-" * 17 + "\nRye 4"
    page = ["Mill\n====", FILLER, "Prices\n~~~~~~", table, "Hours\n~~~~~~~~", FILLER, "Sundays\n^^^^^^^", FILLER]
    assert headings(*page) == ["# Mill", "## Prices", "## Hours", "### Sundays"]
    assert converted(*page).title == "Mill"


def test_a_long_line_is_no_heading_although_its_number_fits():
    assert "## 4." not in converted("1. A", FILLER, "2. B", FILLER, "3. C", FILLER, f"4. {FILLER} {FILLER}").markdown


@pytest.mark.parametrize(
    "text",
    [
        "1. Eggs\n\n2. Milk\n\n3. Flour\n\n4. Yeast",
        f"1. Before\n\n{FILLER}\n\n2. After\n\n{FILLER}",
        "def sift(flour):\n    return flour\n\nSIZES = {\n    1: 2,\n}\n\nclass Sack:\n    pass\n    pass\n    pass",
        "ERROR\n  no flour\nINFO one\nINFO two\n\nERROR\n  no rye\nINFO three\n\nERROR\n  no salt",
        f"# Mill\n\n## Steps\n\n1. Sift\n\n{FILLER}\n\n2. Weigh\n\n{FILLER}\n\n3. Tie\n\n{FILLER}",
    ],
    ids=["a list", "two numbers", "code", "a log", "Markdown"],
)
def test_text_without_sections_stays_as_it_is(text):
    page = converted(text)
    assert (page.markdown, page.kind) == (text, "text")


@pytest.mark.parametrize("page_break", ["\n\f\n", "\n\n\n\n", "\r\n\f\r\n"])
def test_running_heads_go_and_a_sentence_runs_on_over_the_page(page_break):
    bodies = [f"1.  Grain\n\n{prose()}\n\n   The wheel stops when", "   the sluice is shut.", f"2.  Flour\n\n{prose()}"]
    bodies += [f"3.  Bread\n\n{prose()}", *(prose(f"Rule {letter * 3} applies.") for letter in "abcdefgh")]
    pages = [
        f"RFC 77        Part {'I' * number}        May 2020\n\n\n{body}\n\n\nMiller          [Page {number}]"
        for number, body in enumerate(bodies, 1)
    ]
    markdown = converted(page_break.join(pages)).markdown
    assert "The wheel stops when\nthe sluice is shut.\n\n## 2. Flour" in markdown
    assert "RFC" not in markdown
    assert "Miller" not in markdown
    assert markdown.count("applies.") == 8


def test_odd_and_even_pages_may_have_their_own_heads_of_several_lines():
    heads = ["May 2020\nMilling Rules\nPart One", "Guild of Millers"]
    pages = [
        f"{heads[number % 2]}\n\n{number}.  Rule\n\n{prose(f'Rule {number * chr(96 + number)}.')}"
        for number in range(1, 10)
    ]
    markdown = converted("\f".join(pages)).markdown
    assert not re.search("May|Milling|Part|Guild", markdown)
    assert markdown.count("Rule ") == 9


def test_a_page_that_opens_with_its_text_loses_only_the_running_head():
    pages = [
        f"Milling Rules\n{number}.  Rule\n   Aye.\n   So.\n   Yes.\n\n{prose(FILLER + ' x' * number)}"
        for number in (1, 2, 3)
    ]
    assert converted("\f".join(pages)).markdown.count("Aye.") == 3


def test_a_man_page_has_sections_and_an_entry_for_each_option():
    bold = "".join(f"{letter}\b{letter}" for letter in "OPTIONS")
    options = (
        f"{bold}\n       -f     Sifts  the  flour   fine‐\n              ly.\n       -q     Is quiet.\n\n"
        "       --sack=SIZE\n              Sets the size.\n\n              The default is well-\n              known."
    )
    page = converted(
        "SIFT(1)     Mill Tools     SIFT(1)", "NAME\n       sift - sifts", options, "FILES\n" + prose(indent=7)
    )
    assert page.title == "SIFT(1)"
    assert (
        "## OPTIONS\n\n-f\n: Sifts the flour finely.\n\n-q\n: Is quiet.\n\n"
        "--sack=SIZE\n: Sets the size.\n\n  The default is well-known.\n\n## FILES"
    ) in page.markdown


def test_a_note_with_margin_bars_is_a_quotation():
    assert (
        in_a_section("      |  Note: damp flour\n      |  clogs the sieve.") == "> Note: damp flour\n> clogs the sieve."
    )


def test_drawings_and_code_keep_their_layout_in_one_listing():
    drawing = "     +------+\n     | sack |\n     +------+"
    code = "     sift --fine\n       --quiet\n\n     weigh 25"
    assert in_a_section(drawing, "   Run these:", code) == (
        "```\n+------+\n| sack |\n+------+\n```\n\nRun these:\n\n```\nsift --fine\n  --quiet\n\nweigh 25\n```"
    )


def test_figures_are_a_listing_although_they_end_like_a_sentence():
    assert in_a_section("   10 20 kg\n   30 40 kg.") == "```\n10 20 kg\n30 40 kg.\n```"


def test_terms_and_items_hold_what_is_indented_under_them():
    hanging = "   BRAN      The husk, which is\n             fed to the pigs."
    items = "   o  Rye, which is\n      dark.\n\n      It keeps.\n\n   (b)  Oats."
    assert in_a_section("   grist", prose("Grain to be ground.", 6), hanging, items) == (
        "grist\n: Grain to be ground.\n\nBRAN\n: The husk, which is\n  fed to the pigs.\n\n"
        "- Rye, which is\n  dark.\n\n  It keeps.\n\n- (b) Oats."
    )


def test_a_paragraph_with_a_hanging_indent_is_no_term():
    paragraph = textwrap.fill(FILLER, 68, initial_indent="   ", subsequent_indent="      ")
    assert "\n: " not in in_a_section(prose(), prose(), paragraph)


def test_a_term_may_be_wider_than_half_the_page():
    term = "--sack-size=KILOGRAMS, --bag-size=KILOGRAMS, --ss=KG"
    assert in_a_section(prose(), prose(), f"   {term}\n      Sets the size.").endswith(f"{term}\n: Sets the size.")


def test_no_word_is_lost_or_moved_whatever_the_layout():
    draw = random.Random(5)
    starts = ["", "", "", "- ", "1. ", "2.1 ", "-x    ", "| ", "# ", "(a) ", "+--+ "]
    for _ in range(200):
        words = [f"w{number}" for number in range(draw.randrange(1, 120))]
        lines, rest = [], list(words)
        while rest:
            count = draw.randrange(1, 14)
            line = " " * draw.choice([0, 3, 3, 6, 30]) + draw.choice(starts) + " ".join(rest[:count])
            lines += [line + draw.choice(["", ".", ":"]), *draw.choice([[], [], [""], ["-" * len(line), ""]])]
            del rest[:count]
        text = "\n".join(lines)
        assert re.findall(r"w\d+", converted("1. A", FILLER, "2. B", FILLER, "3. C", text).markdown) == words, text


def test_a_staircase_of_indents_is_read_to_its_end():
    stairs = "\n".join(f"{' ' * step}Step {step} is one more step." for step in range(1500))
    assert "Step 1499" in in_a_section(stairs)


def test_sections_below_markdowns_deepest_level_are_still_headings():
    numbers = [".".join("1" * depth) for depth in range(1, 8)]
    assert headings(*(f"{number}.  Part\n\n{prose()}" for number in numbers))[-1] == "###### 1.1.1.1.1.1.1. Part"


def test_a_drawing_far_from_the_margin_holds_no_terms():
    margin = " " * 30
    assert in_a_section(f"{margin}+--+\n{margin}   The wheel turns this way round\n{margin}   +--+").startswith("```")


def test_wrapped_prose_is_told_in_a_text_that_also_has_very_long_lines():
    wrapped = textwrap.fill(f"{FILLER} {FILLER}"[:-1], 100, initial_indent="   ", subsequent_indent="   ")
    assert "```" not in in_a_section(wrapped, "   " + FILLER * 3, "   " + FILLER * 3)
