"""Sections, and how much of Markdown each kind of page gets."""

import random

from citelode.core.markdown import block_starts, blocks_of, headings


def test_a_section_runs_to_the_next_heading_of_its_level():
    text = "# A\n\n## `b()` [c](http://x/y_(z))\n\ntext\n\n> ## quoted\n\n# D"
    a, b, d = headings(text)
    assert (a.end, b.end, d.end) == (d.start, d.start, len(text))
    assert b.path == ("A", "b() c")


def test_repeated_headings_get_names_of_their_own():
    text = "# get\n## Examples\n# put\n## Examples\n## Examples"
    assert [each.name for each in headings(text)] == ["get", "Examples", "put", "put > Examples", "Examples (3)"]


def test_names_never_collide():
    titles = ["a", "A", "a (2)", "a (3)", "a > a", "b", '"b"', "'b'"]
    for seed in range(200):
        chance = random.Random(seed)
        text = "\n".join(f"{'#' * chance.randint(1, 3)} {chance.choice(titles)}" for _ in range(12))
        assert len({each.name.casefold() for each in headings(text)}) == 12


def test_a_hash_starts_a_comment_in_plain_text_unless_it_is_markdown():
    script = "# comment\nls\n\n# another\n\n    indented prose"
    assert {block.kind for block in blocks_of(script, "text")} == {"paragraph"}
    assert [block.kind for block in blocks_of("# Title\n\n## Part\n\n- a", "text")] == ["heading", "heading", "list"]
    assert [block.kind for block in blocks_of("# units\n\n| a |\n| --- |\n| 1 |", "csv")] == ["paragraph", "table"]
    assert [(block.start, block.end) for block in blocks_of("<a>\n- b\n\n </a>\n", "xml")] == [(0, 7), (10, 14)]


def test_code_is_never_split():
    text = "one\n\n```\na\n\nb\n```\n\ntwo"
    assert block_starts(text, blocks_of(text)) == [0, 5, 19]
