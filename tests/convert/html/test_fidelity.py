"""What styles, roles and widgets say is in the Markdown: no figure or line of code changes without a mark."""

import pytest

from citelode.convert.html.page import fragment_to_markdown as markdown


@pytest.mark.parametrize(
    "html",
    [
        '<span style="text-decoration-line:line-through">$9</span> $7',
        '<span class="text-sm line-through">$9</span> $7',
        '<span class="product__price--compare">$9</span> $7',
        '<span class="oldPrice">$9</span> $7',
        '<style>.a, .gone {color: grey; text-decoration: line-through}</style><span class="gone">$9</span> $7',
        "<del>$9</del><ins>$7</ins>",
    ],
)
def test_a_struck_price(html):
    assert markdown(html).replace("~~$7", "~~ $7") == "~~$9~~ $7"


@pytest.mark.parametrize(
    "html",
    [
        '<span class="hover:line-through">$9</span> $7',
        '<span class="has-old-price">$9 $7</span>',
        '<style>.sale .p {text-decoration: line-through}</style><span class="p">$9</span> $7',
        '<style>@media print {.p {text-decoration: line-through}}</style><span class="p">$9</span> $7',
    ],
)
def test_a_price_that_is_not_struck(html):
    assert markdown(html) == "$9 $7"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('1952<sup><a href="#fn3">3</a></sup>', "1952[3]"),
        ('1952<a href="#n3"><sup>3</sup></a>(sic)', "1952[3] (sic)"),
        ('1952<a href="#n3">3</a>', "1952[3]"),
        ('1952<a class="footnote-ref" href="notes.html#3">3</a>', "1952[3]"),
        ('1952<span role="doc-noteref">3</span>', "1952[3]"),
        ('1952<button class="footnote-button">3</button>', "1952[3]"),
        ('1952<sup><a href="#cite-3">[3]</a></sup>', "1952[3]"),
        ('10<span style="vertical-align: super">6</span>', "10^6"),
        ("1952<sup>3,4</sup>", "1952^(3,4)"),
        ('1952<small class="ref">3</small>', "1952[3]"),
        ('$19<span class="cents">99</span>', "$19 99"),
        ("101<sub>2</sub>", "101_2"),
        ('see step <a href="#s3">3</a>', "see step 3"),
    ],
)
def test_raised_numbers_stay_apart(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p class="d-flex"><span>2021</span><span>44</span></p>', "2021 44"),
        ('<p style="display: grid"><b>2021</b><span>44</span></p>', "**2021** 44"),
        ('<style>.row{display:flex}</style><p class="row"><span>2021</span><span>44</span></p>', "2021 44"),
        ('<p>2021<span class="ml-2">44</span></p>', "2021 44"),
        ('<p>2021<span style="display:block">44</span>days</p>', "2021 44 days"),
        ('<p><span style="font-size:11pt">20</span><span lang="en">21</span></p>', "2021"),
        ('<h1>std::<wbr><a class="struct" href="/m">Map</a></h1>', "# std::Map"),
    ],
)
def test_spans_touch_only_if_they_do_on_the_screen(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("icon", "text"),
    [
        ('<svg aria-label="Offered"><path/></svg>', "Offered"),
        ("<svg><title>Offered</title></svg>", "Offered"),
        ('<svg aria-hidden="true"></svg><span class="sr-only">Offered</span>', "Offered"),
        ('<img src="t.png" alt="Offered">', "Offered"),
        ('<i class="bi bi-check-lg"></i>', "✓"),
        ('<i class="fa-solid fa-xmark"></i>', "✗"),
        ('<svg class="lucide lucide-x"></svg>', "✗"),
        ('<svg><use href="#icon-tick"/></svg>', "✓"),
        ('<span class="material-icons">close</span>', "✗"),
        ('<input type="checkbox" checked disabled>', "[x]"),
        ('<span class="no-wrap"></span>', ""),
    ],
)
def test_a_cell_that_holds_only_an_icon(icon, text):
    table = markdown(f"<table><tr><th>Plan<th>Backups<tr><td>Basic<td>{icon}</table>")
    assert table.splitlines()[-1] == f"| Basic | {text} |"


@pytest.mark.parametrize(
    ("table", "row", "cell"),
    [
        ('role="grid"', 'role="row"', 'role="gridcell"'),
        ('style="display:table"', 'style="display: table-row"', 'style="display:table-cell"'),
        ('class="table w-full"', 'class="table-row"', 'class="table-cell"'),
    ],
)
def test_a_table_of_other_elements(table, row, cell):
    rows = "".join(
        f"<div {row}>{''.join(f'<div {cell}>{text}</div>' for text in line.split())}</div>"
        for line in ("Port Depth Tide", "Aran 4 2")
    )
    expected = "| Port | Depth | Tide |\n| --- | --- | --- |\n| Aran | 4 | 2 |"
    assert markdown(f'<div {table}><div role="rowgroup">{rows}</div></div>') == expected


def test_a_title_row_is_not_the_header():
    html = '<table><tr><th colspan="2">Depths<tr><th>Port<th>Metres<tr><td>Aran<td>4</table>'
    assert markdown(html) == "Depths\n\n| Port | Metres |\n| --- | --- |\n| Aran | 4 |"


def test_rows_that_hold_listings_keep_their_column_names():
    html = "<table><tr><th>Option<th>Example<tr><td>--retry<td><pre>go\nagain</pre></table>"
    assert markdown(html) == "- Option: --retry\n  - Example:\n\n    ```\n    go\n    again\n    ```"


PANELS = '<div {0}><pre>apt get</pre></div><div {1} style="display:none"><pre>brew get</pre></div>'


@pytest.mark.parametrize(
    "html",
    [
        '<ul class="nav nav-tabs"><li><a href="#a">Linux</a><li><a href="#b">Mac</a></ul>'
        + PANELS.format('id="a"', 'id="b"'),
        '<div><ul role="tablist"><li role="tab">Linux<li role="tab">Mac</ul></div><div>'
        + PANELS.format('role="tabpanel"', 'role="tabpanel"'),
        '<div class="tabbed-labels"><label for="x">Linux</label><label for="y">Mac</label></div>'
        '<div class="tabbed-content">' + PANELS.format('class="tabbed-block"', 'class="tabbed-block"'),
        '<div class="tab"><button>Linux</button><button>Mac</button></div>'
        + PANELS.format('class="tabcontent"', 'class="tabcontent"'),
        PANELS.format('class="tab-pane" data-title="Linux"', 'class="tab-pane" data-title="Mac"'),
    ],
)
def test_each_tab_panel_has_its_label(html):
    assert markdown(html) == "**Linux**\n\n```\napt get\n```\n\n**Mac**\n\n```\nbrew get\n```"


def test_an_empty_panel_has_no_label():
    html = (
        '<div role="tablist"><button role="tab" aria-controls="a">Linux</button>'
        '<button role="tab" aria-controls="b">Mac</button></div><div id="a">Use apt.</div><div id="b"></div>'
    )
    assert markdown(html) == "**Linux**\nUse apt."


@pytest.mark.parametrize(
    "html",
    [
        "<p><code>on:<br>\n&nbsp;&nbsp;# off</code></p>",
        "<blockquote><tt>on:<br>&nbsp;&nbsp;# off</tt></blockquote>",
        '<div class="CodeBlock_a1">on:\n  # off</div>',
        '<div class="code">on:<br/>\n&nbsp; # off</div>',
        '<p style="font-family: Courier, monospace">on:<br>&nbsp;&nbsp;# off</p>',
        '<div class="snippet">on:\n  # off</div>',
        '<div class="whitespace-pre">on:\n  # off</div>',
        '<style>.c {white-space: pre}</style><div class="c">on:\n  # off</div>',
        '<div class="fragment"><div class="line">on:</div>\n<div class="line">  # off</div><div class="ttc">Tip</div>',
        '<div class="cm-content"><div class="cm-line">on:</div><div class="cm-line">  # off</div></div>',
        "<textarea readonly>on:\n  # off</textarea>",
        '<pre><div class="toolbar"><span>YAML</span></div><code>on:\n  # off</code></pre>',
    ],
)
def test_a_listing_keeps_its_lines_and_nothing_else(html):
    assert markdown(html).replace("> ", "") == "```\non:\n  # off\n```"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Write <code>a # first<br>b</code> there.</p>", "Write `a # first`\n`b` there."),
        ('<p style="white-space: pre-wrap">Dear all,\nwe sail at six.</p>', "Dear all,\nwe sail at six."),
        ('<pre><span class="prompt">$ </span><code>ls</code></pre>', "```\n$ ls\n```"),
        (
            '<div class="example">A sentence that an\neditor has wrapped.</div>',
            "A sentence that an editor has wrapped.",
        ),
        ('<div class="code"><p>One.</p>\n<p>Two.</p></div>', "One.\n\nTwo."),
        ('<p>Run <input value="go up" readonly> or <input value="typed"></p>', "Run `go up` or"),
    ],
)
def test_what_is_no_listing(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<ol type="I" start="3"><li>a<li>b</ol>', "- III. a\n- IV. b"),
        ('<ol class="loweralpha" start="26"><li><p>x<li><p>y</ol>', "- z. x\n27. y"),
        ('<ol style="list-style-type: upper-alpha"><li>x</ol>', "- A. x"),
        (
            '<ul><li><label><input type="checkbox" checked></label><p>Done<li><input type="checkbox"> Not',
            "- [x] Done\n- [ ] Not",
        ),
        ('<ul><li><input type="checkbox" id="open"><label for="open">Guides</label></ul>', "- Guides"),
        ("<ol><li>a</li><ol><li>b</li></ol><ul><li>c</li></ul><li>d</li></ol>", "1. a\n   1. b\n   - c\n2. d"),
    ],
)
def test_lists(html, expected):
    assert markdown(html) == expected


def katex(inner):
    return f'<span class="katex"><span class="katex-html" aria-hidden="true">{inner}</span></span>'


def stacked(name, *rows):
    spans = "".join(f"<span><span>{row}</span></span>" for row in rows)
    return f'<span class="{name}"><span class="vlist-t"><span class="vlist">{spans}</span></span></span>'


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        (katex(f"<span>10</span>{stacked('msupsub', '6')}"), "10^{6}"),
        (katex(stacked("mfrac", "2", "", "1")), r"\frac{1}{2}"),
        (f'<span data-latex="a_1">{katex("a1")}</span>', "a_1"),
        (r'<img alt="\sqrt{x}" src="1.png">', r"\sqrt{x}"),
        ('<img alt="$ x^2 $" src="1.png">', "x^2"),
    ],
)
def test_formulas(html, tex):
    assert markdown(html) == f"${tex}$"


def test_a_path_in_a_description_is_no_formula():
    assert markdown(r'<img alt="The folder C:\Users\me">') == r"![The folder C:\Users\me]()"


def test_shadow_dom_with_its_slots_filled():
    html = (
        '<x-fare><template shadowrootmode="open"><p>It costs <slot name="price">nothing</slot> <slot>today</slot>.</p>'
        '<template><p>Unused.</p></template></template><span slot="price">$4</span></x-fare>'
    )
    assert markdown(html) == "It costs $4 today."
