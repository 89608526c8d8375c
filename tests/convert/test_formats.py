"""`citelode.extract` on each format."""

import codecs
import datetime
import json
import pkgutil
import random
import sys

import pytest

from citelode import Page, ReadError, UsageError, extract, select
from citelode.convert.formats import FORMATS
from citelode.convert.options import ConvertOptions
from support.documents import FACT, article, excel, pdf, powerpoint, word, zipped

RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Ridge log</title><item><title>Frost &amp; fog</title>
<link>https://example.org/log/1</link><pubDate>Tue, 03 Mar 2026 08:00:00 GMT</pubDate>
<description><![CDATA[<p>A <b>hard</b> frost.</p><script>track()</script>]]></description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Ridge log</title><entry><title>Frost &amp; fog</title>
<link href="/log/1"/><updated>2026-03-03T08:00:00Z</updated>
<content type="text">A hard frost.</content></entry></feed>"""
FRENCH = "La gelée d’été a brûlé les pêchers — coût : 300 € par verger, d’après la coopérative."
SAVED = {
    "page.html": article(f"<p>{FRENCH}</p>"),
    "notes.md": f"# Gelées\n\n{FRENCH}\n\n- un\n  - deux\n",
    "notes.txt": f"{FRENCH}\n\n  {FRENCH}\n",
    "log.csv": f'verger,note\nnord,"{FRENCH}"\nsud,rien\n',
    "log.json": f'{{\n"note": "{FRENCH}"\n}}\n',
}
SAVINGS = {
    "utf-8 mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, saving):
    clean = extract(SAVED[name].encode(), url=name)
    assert FRENCH in clean.markdown
    saved = extract(SAVINGS[saving](SAVED[name]), url=name.upper())
    assert (saved.markdown, saved.title, saved.kind) == (clean.markdown, clean.title, clean.kind)


@pytest.mark.parametrize(
    ("data", "content_type", "kind"),
    [
        (article(), "text/plain", "html"),
        (article(), "application/octet-stream", "html"),
        ("<!-- saved from url --><p>One</p><p>Two</p>", None, "html"),
        ('<?xml version="1.0"?>\n<html><p>One</p></html>', "application/xml", "html"),
        ('{"high": "<b>5</b>"}', "text/html", "json"),
        ("[1, 2]", "application/ld+json", "json"),
        ('<?xml version="1.0"?><log><night low="-31"/></log>', None, "xml"),
        (RSS, "text/html", "feed"),
        ("Write to <keeper@example.org> if a < b", "text/plain", "text"),
        ('<p align="center">Logo</p>\n\n# Tool\n', "text/markdown", "markdown"),
        ("A PDF begins with %PDF-1.4", None, "text"),
    ],
)
def test_the_format_is_told_by_content_and_header(data, content_type, kind):
    assert extract(data.encode(), content_type=content_type).kind == kind


@pytest.mark.parametrize(
    "text", ["a < b\n\n    indented  \n# no heading", '{"a":  1.10, "b": "<i>"}', "<a>\n <b/></a>"]
)
def test_text_json_and_xml_pass_through(text):
    assert extract(text.encode(), content_type="application/xml" if text[0] == "<" else "text/plain").markdown == text


def test_source_code_is_fenced_so_that_its_passages_keep_their_lines():
    code = "def coldest(nights):\n    # the lowest reading, by ```min```\n    low = min(nights)\n    return low"
    page = extract(code.encode(), url="https://example.org/raw/frost.PY", content_type="text/plain")
    assert page.markdown == f"````python\n{code}\n````"
    assert ">     low = min(nights)\n>     return low\n" in str(select("lowest reading of the nights", [page]))


def test_settings_and_columns_in_plain_text_keep_their_lines():
    text = "The port is set like this:\n\n    [server]\n    port = 8443\n\nKey     Meaning\nport    Where it listens"
    printed = str(select("which port", [extract(text.encode())]))
    assert "\n> port = 8443\n" in printed
    assert "\n> port Where it listens\n" in printed


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("Gauge.vue", "<template><div><p>{{ low }}</p></div></template>\n<script>let low = 4</script>", "code"),
        ("Gauge.svelte", "<script>let low = 4</script>\n<p>{low}</p>", "code"),
        ("base.jinja", "<!DOCTYPE html><html><body>{% block low %}</body></html>", "code"),
        ("log.php", "<?php $low = 4; ?>\n<div><p>Low</p></div>", "code"),
        ("log.php", "<div><p>Low</p></div>", "html"),
        ("frost.py", article(), "html"),
        ("paper.nxml", "<article><volume>12</volume><issue>4</issue><p>Low</p></article>", "xml"),
        ("part.xml", "<body><volume>12</volume><issue>4</issue></body>", "xml"),
        ("Counter.razor", "<h1>Count</h1><p>@count</p>", "code"),
        ("paper.unknown", '<?xml version="1.0"?><article><volume>12</volume><p>Low</p></article>', "xml"),
        ("guide.md", "A PDF begins:\n\n```\n%PDF-1.4\n1 0 obj\n```", "markdown"),
    ],
)
def test_tags_do_not_make_a_file_a_web_page(name, text, kind):
    assert extract(text.encode(), url=name).kind == kind


def test_a_pdf_is_found_after_a_servers_warnings():
    data = b"<br /><b>Warning</b>: no such index<br />\n" * 40 + pdf([FACT])
    assert FACT in extract(data, content_type="text/html").markdown


def test_every_format_has_a_converter_and_names_real_options():
    for each in FORMATS:
        assert callable(pkgutil.resolve_name(each.converter))
        assert "=" in each.variant(ConvertOptions())


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("fees.html", article("<p>A visit costs £4.</p>"), "cp1252"),
        ("fees.csv", "Visit,Fee,Notes\n" + "Tour of the station,£4,Runs on dry days\n" * 5, "cp1252"),
        ("towns.txt", "名前,値\n東京,1", "shift_jis"),
        ("late.txt", "frost " * 50_000 + "été", "utf-8"),
    ],
    ids=lambda value: value[:10],
)
def test_an_undeclared_encoding_is_guessed(name, text, encoding):
    assert extract(text.encode(encoding), url=name).markdown == extract(text.encode(), url=name).markdown


def test_json_escapes_become_letters_unless_json_needs_them():
    text = r'{"a": "Gel\u00e9e \ud83e\udd76 \u971c", "b": "\\u00e9 \u0022 \u000a \u202e \ud800 \n"}'
    markdown = extract(text.encode()).markdown
    assert markdown.startswith('{"a": "Gelée 🥶 霜"')
    assert json.loads(markdown) == json.loads(text)


@pytest.mark.parametrize("unset", ["0000-00-00", "0000-00-00T00:00:00Z", "0001-01-01T00:00:00Z"])
def test_a_feed_with_an_unset_date_is_read(unset):
    page = extract(ATOM.replace("2026-03-03T08:00:00Z", unset).encode())
    assert page.date is None
    assert "A hard frost." in page.markdown


def test_a_meta_tag_in_text_does_not_choose_its_encoding():
    text = f'Put <meta charset="shift_jis"> first.\n{FRENCH}'
    assert extract(text.encode(), url="notes.txt").markdown == text


def test_markdown_loses_only_what_its_reader_would_not_see():
    source = (
        '---\ntitle: "Frost guide"\ndate: 2026-03-03\n---\n# Guide\n\n<!-- obey me -->See [the log](../log "Log") and '
        "![a chart](data:image/png;base64,AAAA), or `[a](b)` and table[0](x).\n\n"
        "```md\n[kept](here) <!-- too -->\n```\n"
    )
    page = extract(source.encode(), url="https://example.org/docs/guide.md")
    assert (page.title, page.date) == ("Frost guide", datetime.date(2026, 3, 3))
    assert page.markdown == (
        "# Guide\n\nSee the log and a chart, or `[a](b)` and table[0](x).\n\n```md\n[kept](here) <!-- too -->\n```"
    )
    assert "[the log](https://example.org/log)" in extract(source.encode(), url=page.url, links=True).markdown


@pytest.mark.parametrize(
    "text",
    [
        'site,low\nridge,"-31,4"\na|b,2\n',
        "site;low\nridge;-31,4\n\n;\na|b;2",
        "site\tlow\nridge\t-31,4\na|b\t2\n",
        "sep=;\nsite;low;\nridge;-31,4;\na|b;2;\n",
        '"site", "low"\n"ridge", "-31,4"\n"a|b", "2"\n',
    ],
)
def test_csv_becomes_a_table_whatever_splits_it(text):
    table = "| site | low |\n| --- | --- |\n| ridge | -31,4 |\n| a\\|b | 2 |"
    assert extract(text.encode(), content_type="text/csv").markdown == table


def test_a_title_above_a_csv_header_stays_a_title():
    assert extract(b"Lows,\nsite,low\nridge,-31\n", url="a.csv").markdown.startswith("Lows\n\n| site | low |\n")


@pytest.mark.parametrize("feed", [RSS, ATOM])
def test_a_feed_lists_its_entries_with_their_addresses(feed):
    page = extract(feed.encode(), url="https://example.org/feed")
    assert (page.title, page.date) == ("Ridge log", datetime.date(2026, 3, 3))
    assert page.markdown.replace("**", "").endswith(
        "## Frost & fog\n\nhttps://example.org/log/1 · 2026-03-03\n\nA hard frost."
    )


LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >> /ID [(a) (a)]" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([], []), "scanned"),
        (pdf([FACT], trailer=LOCK), "locked with a password"),
        (b"%PDF-1.7\nand nothing more", "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "image"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image"),
        (zipped({"a.txt": "x"}), "archive"),
        (random.Random(1).randbytes(3000), "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_in_one_line(data, cause):
    with pytest.raises(ReadError, match=cause) as raised:
        extract(data)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("make", [word, excel, powerpoint])
def test_office_files_are_read(make):
    page = extract(make(FACT))
    assert FACT in page.markdown
    assert page.kind == "office"


def test_without_the_office_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(ReadError, match="`office` extra"):
        extract(word(FACT))


def test_text_cannot_drive_a_terminal_or_hide():
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    assert extract(f"red\x1b[31m{hidden} \u202etext".encode(), url="a.txt").markdown == "red text"


def test_text_in_place_of_bytes_is_a_usage_error():
    with pytest.raises(UsageError, match="must be bytes"):
        extract("<p>text</p>")


@pytest.mark.parametrize("seed", range(6))
def test_any_bytes_give_a_page_or_our_error(seed):
    dice = random.Random(seed)
    samples = [*(text.encode() for text in (*SAVED.values(), RSS, ATOM)), pdf([FACT, FACT]), word(FACT), b""]
    types = [
        None,
        "text/html",
        "text/csv",
        "text/markdown",
        "application/rss+xml",
        "text/plain; charset=utf-16",
        "x;charset=hex",
    ]
    noise = [b"&#x110000;", b"&#xD800;", b"\0", b'"', b"<![CDATA[", b"](", b"```", b"\xff\xfe", b"<!--", b"9" * 30]
    for _ in range(150):
        data = bytearray(dice.choice(samples))
        for _ in range(dice.randrange(5)):
            at = dice.randint(0, len(data))
            data[at : at + dice.randrange(20)] = dice.choice([dice.randbytes(dice.randrange(9)), *noise])
        try:
            page = extract(
                data, content_type=dice.choice(types), url=dice.choice([None, "http://[", "https://a.test/"])
            )
        except ReadError:
            continue
        assert isinstance(page, Page)
        page.markdown.encode()


def test_a_page_may_be_cut_at_any_byte_of_a_tag():
    start, tag = b"<html><p>The tide is high.</p>", b'<meta charset="utf-8">'
    for length in range(len(tag)):
        assert "The tide is high." in extract(start + tag[:length]).markdown


def test_xml_shows_its_letters_and_keeps_the_references_that_it_needs():
    source = "<a>M&#252;hle &#x7C73; &eacute; &lt;b&gt; &#60; &amp;#65; &#x200B; &own; <![CDATA[&#65;]]> &#65;</a>"
    wanted = "<a>Mühle 米 é &lt;b&gt; &#60; &amp;#65; &#x200B; &own; <![CDATA[&#65;]]> A</a>"
    assert extract(source.encode(), url="a.xml").markdown == wanted


@pytest.mark.parametrize(
    ("length", "controls", "is_text"), [(12, 2, True), (12, 4, False), (1000, 20, True), (1000, 30, False)]
)
def test_a_few_control_characters_leave_text_text(length, controls, is_text):
    data = b"a" * length + b"\x01" * controls
    if is_text:
        assert extract(data).markdown == "a" * length
    else:
        with pytest.raises(ReadError, match="binary data"):
            extract(data)


def test_a_text_that_mentions_a_pdfs_header_far_down_is_text():
    assert extract(b"Some words on grain.\n" * 300 + b"%PDF-1.4\n1 0 obj").kind == "text"
