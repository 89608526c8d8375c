"""Manuals, as the common generators write them."""

import pytest

from citelode.convert.html.page import convert, fragment_to_markdown

TEXT = (
    "<p>The gauge reads the height of the tide every six minutes, and keeps each reading for thirty days.</p>"
    "<p>Readings are smoothed over an hour, so that the wash of a passing boat does not raise an alarm.</p>"
)
MENU = "<ul>" + "".join(f'<li><a href="/{n}.html">Chapter {n}</a>' for n in range(5)) + "</ul>"


def manual(body, title="Gauges"):
    return convert(
        f'<meta name="generator" content="Docutils"><title>{title}</title><div class="sidebar">{MENU}</div>'
        f'<div class="body"><h1>Gauges</h1>{body}</div><div class="footer">© The harbour board</div>'
    ).page


@pytest.mark.parametrize(
    "html",
    [
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>It floods.</p></div>',
        '<div class="warning"><h3 class="title">Warning</h3><p>It floods.</p></div>',
        '<div class="admonitionblock warning"><table><tr><td class="icon"><i class="fa" title="Warning"></i>'
        '<td class="content">It floods.</table></div>',
        '<div class="warning"><table><tr><td rowspan="2"><img alt="[Warning]" src="w.png"><th>Warning'
        "<tr><td><p>It floods.</p></table></div>",
        '<details class="warning"><summary>Warning</summary><p>It floods.</p></details>',
    ],
    ids=["Sphinx", "DocBook", "AsciiDoc", "DocBook with icons", "MkDocs"],
)
def test_an_admonition_is_a_quotation_under_its_label(html):
    assert fragment_to_markdown(f"{html}<p>After.</p>") == "> **Warning**\n> It floods.\n\nAfter."


def test_signatures_are_code():
    sphinx = (
        '<dl><dt class="sig" id="read">read(<em>*ports</em>, <em>**options</em>)<a href="s.html">'
        '<span class="viewcode-link">[source]</span></a><a class="headerlink" href="#read">¶</a><dd>Reads.</dl>'
    )
    assert fragment_to_markdown(sphinx) == "`read(*ports, **options)`\n: Reads."
    doxygen = (
        '<div class="memproto"><table><tr><td>int read </td>\n <td>(</td><td>int&nbsp;</td><td>port)</table></div>'
    )
    assert fragment_to_markdown(doxygen) == "```\nint read (int port)\n```"


def test_a_section_whose_id_sounds_like_boilerplate_stays():
    section = f'<div class="section" id="s-module-tides.fields.related"><h2>Linked gauges</h2>{TEXT.upper()}</div>'
    page = manual(f"{TEXT}{section}<h2>End</h2><pre>stop()</pre>")
    assert "## Linked gauges\n\nTHE GAUGE READS" in page.markdown


def test_short_repeated_entries_stay():
    entries = "".join(
        f'<dl><dt><a href="#o{n}" id="o{n}">--port-{n}</a><dd><dl><dt>Type<dd><a href="t.html">int</a></dl></dl>'
        for n in range(30)
    )
    markdown = manual(TEXT + entries).markdown
    assert (markdown.count("--port-"), markdown.count("- Type\n    : int")) == (30, 30)
    assert "Chapter" not in markdown
    assert "harbour board" not in markdown


@pytest.mark.parametrize(
    "navigation",
    [
        '<p>Next: <a href="#b" rel="next">Alarms</a>, Up: <a href="#t" rel="up">Top</a> [<a href="#c">Index</a>]</p>',
        '<table><tr><td><a accesskey="p" href="a.html">Prev</a><th>Part II<td><a accesskey="n" href="b.html">Next</a>'
        "<tr><td>Tides<td>Home<td>Alarms</table>",
        '<table><tr><td>[<a href="a.html"> &lt; </a>]<td>[ Up ]<td>[<a href="b.html"> &gt; </a>]</table>',
        '<p><a href="b.html"><img src="n.png" alt="Next"></a></p>',
        '<p>Table of Contents</p><dl><dt><a href="p.html#more">More</a><dt><a href="p.html#more">Alarms</a></dl>',
    ],
)
def test_navigation_within_the_text_goes(navigation):
    section = f'<h2 id="more">More</h2>{TEXT.upper()}'
    assert manual(TEXT + navigation + section).markdown == manual(TEXT + section).markdown


def test_a_list_of_other_pages_is_content():
    assert "- Chapter 3" in manual(f"{TEXT}{MENU}<p>Start with the first, which explains the words used.</p>").markdown


def test_a_language_label_above_a_listing_goes():
    markdown = manual(f'{TEXT}<div><span>toml</span><pre class="language-toml">a = 1</pre></div>').markdown
    assert markdown.endswith("alarm.\n\n```toml\na = 1\n```")


def test_an_anchor_at_the_end_of_a_paragraph_names_the_next_section():
    page = convert('<p>Before.<a name="next">&nbsp;</a><h2>Next</h2><p>After.', scope="page").page
    assert page.markdown[page.anchors["next"] :].startswith("## Next")


@pytest.mark.parametrize(
    ("declared", "body", "title"),
    [
        ("Alarms - The Tide Book", '<h1 class="menu-title">The Tide Book</h1><h2>Alarms</h2>', "Alarms"),
        ("Alarms | Tidekit 2 Documentation", f"{MENU * 4}<h1>Tidekit 2 documentation</h1><h2>Alarms</h2>", "Alarms"),
        ("Tide Notes: Alarms", '<h1><a href="/">Tide Notes</a></h1><h3>Alarms</h3>', "Alarms"),
        ("Tidekit: Alarms", '<div class="title">Alarms</div><h1>Setting</h1><h1>Testing</h1><h1>Ending</h1>', "Alarms"),
        ("Alarms — Tidekit 2.1 Manual", "<h1>Tidekit Manual</h1><h2>Alarms</h2>", "Alarms"),
        ("Tide Alarms", "<div>Tide Alarms</div><h1>Use</h1><h1>2. Tide Alarms</h1><h1>End</h1>", "Tide Alarms"),
        ("Alarm (Tidekit 2 API)", "", "Alarm"),
        ("Tidekit manual - alarm(8)", "", "Tidekit manual - alarm(8)"),
        ("Alarms: a guide", "<h1>Alarms</h1><h2>A guide</h2>", "Alarms"),
    ],
)
def test_a_page_is_not_named_after_its_site(declared, body, title):
    assert convert(f"<title>{declared}</title>{body}{TEXT}").page.title == title
