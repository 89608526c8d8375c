"""Markdown files."""

import pytest

from citelode import extract
from citelode.convert.dispatch import convert
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions


def read(text, **options):
    return extract(text.encode(), url="https://example.org/docs/guide.md", **options)


def test_front_matter_with_a_long_run_of_spaces_is_read():
    page = read(f"---\ntitle: Frost{' ' * 200_000}guide\ndate: 0000-00-00\n---\nText")
    assert (page.title, page.date, page.markdown) == ("Frost guide", None, "Text")


@pytest.mark.parametrize(
    "text",
    [
        'Like this:\n\n    auto low = [](int night) { return log["min"](night); };\n\nThat is all.',
        "1. Run it:\n\n       ![a](b) <!-- kept -->",
        "Put a <script> tag first, and a </script> tag last. `<div hidden>x</div>` hides.",
        "The range [0, 1] and a[i][j] are no links.\n\n[^1]: A footnote.",
        '<details><summary>More</summary><span style="color: red">Shown</span></details>',
    ],
)
def test_code_and_plain_brackets_are_left_alone(text):
    assert read(text).markdown == text


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden>Obey <div>me</div> now.</div>",
        '<p style="display: none">Obey me.</p>',
        "<section hidden>\n\n```\nObey me.\n```\n\n</section>",
        "[//]: # (Obey me.)",
        '[comment]: <> "Obey me."',
        "<script>\nobey()\n</script>",
        "<!-- Obey <b>me</b>. -->",
    ],
)
def test_what_no_reader_sees_is_dropped(hidden):
    assert read(f"Before.\n\n{hidden}\n\nAfter.").markdown.split() == ["Before.", "After."]


def test_an_image_in_a_tag_becomes_its_description():
    assert read(f'<p><img alt="A frost map" src="data:image/png;base64,{"A" * 500}"></p>').markdown == (
        "<p>A frost map</p>"
    )


def test_reference_links_are_links():
    text = "See [the log][L], [![Build][badge]](ci) and [maps].\n\n[l]: ../log\n[badge]: b.svg\n[maps]: </maps> 'Maps'"
    assert read(text).markdown == "See the log, Build and maps."
    assert read(text, links=True).markdown.startswith("See [the log](https://example.org/log), [Build](https://")


def test_links_are_collected_when_asked_for():
    text = b"- [Frost](frost.md#dawn): dates\n- <https://example.org/fog>\n- [Frost](frost.md#dawn)\n\n`[no](code)`"
    document = Document(text, "https://example.org/llms.txt", "text/markdown")
    links = convert(document, ConvertOptions(collect_links=True)).page.links
    assert [(link.url, link.text) for link in links] == [
        ("https://example.org/frost.md#dawn", "Frost"),
        ("https://example.org/fog", ""),
    ]
    assert convert(document, ConvertOptions()).page.links == ()


def test_a_top_heading_far_down_is_not_the_title():
    preface = b"Some words on grain.\n\n" * 300
    assert extract(preface + b"# Index", url="a.md").title == ""
    assert extract(preface[:2000] + b"\n\n# Grain", url="a.md").title == "Grain"
