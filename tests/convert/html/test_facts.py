"""Prices, labelled values and quoted posts stay, closed menus stay out, and frames are named."""

import pytest

from citelode.convert.html.page import convert, fragment_to_markdown
from support.pages import BODY, FOOTER, MENU, PROSE, chosen

OFFER = '<script type="application/ld+json">{"@type": "Product", "offers": [{"price": 1249.5}]}</script>'
TOOLS = "".join(f'<div class="tool"><a href="/t{n}">Choice {n}</a></div>' for n in range(5))
OTHERS = "".join(f'<div class="tile"><a href="/p{n}">Oar {n}</a><div class="price">€1{n}</div></div>' for n in range(4))


def shop(box, head=""):
    return chosen(
        f'<title>Dinghy</title>{head}{MENU}<div class="buy-box sticky"><h1>Dinghy</h1>{box}{TOOLS * 3}{OTHERS}</div>'
        f'<div class="overview">{BODY}</div>{FOOTER}'
    )


@pytest.mark.parametrize("price", ["€1,249.50", "1.249,50 €", "CHF 1249.50", "12 490 kr"])
def test_the_price_under_a_product_s_name_stays_and_those_of_others_go(price):
    markdown = shop(f'<div class="promo">Free delivery over €50</div><div class="x1"><span>{price}</span></div>')
    assert (price in markdown, "€50" in markdown, "€12" in markdown) == (True, False, False)


def test_a_former_price_stays_beside_the_present_one():
    assert "~~€1,400~~\n\n€1,249.50" in shop("<div><del>€1,400</del></div><div>€1,249.50</div>")


def test_a_declared_price_is_found_far_from_the_name():
    box = f"<div>€5 off</div>{TOOLS * 3}<div>1.249,50 €</div>"
    assert "1.249,50 €" in shop(box, OFFER)
    assert "1.249,50 €" not in shop(box)


VALUES = {"Ticket": "HB-5531", "Pier": "North", "Leaves": "06:15"}


@pytest.mark.parametrize(
    "row",
    [
        '<div class="field"><span class="field-label">{}</span> <span class="field-value">{}</span></div>',
        '<div class="row"><div class="key">{}</div><div class="val">{}</div></div>',
        "<div><b>{}:</b> {}</div>",
        "<div><label>{}:</label></div><div>{}</div>",
        "<dl><dt>{}<dd>{}</dl>",
    ],
)
def test_labelled_values_stay(row):
    rows = "".join(row.format(*pair) for pair in VALUES.items())
    markdown = chosen(
        f'<title>Your ticket</title>{MENU}<div class="form-page"><h1>Your ticket</h1><p>{PROSE[0]}</p>'
        f'<div class="form-region">{rows}</div><p>{PROSE[1]}</p></div>{FOOTER}'
    )
    assert [text for pair in VALUES.items() for text in pair if text not in markdown] == []


POST = "No boats to the islands before noon, as the north pier is under water."


def story(inset):
    return convert(
        f'<meta property="og:type" content="article">{MENU}<article><h1>Ferries</h1><div class="entry-content">{BODY}'
        f"{inset}{BODY.upper()}</div></article>{FOOTER}",
        url="https://example.org/news/ferries",
    ).page


@pytest.mark.parametrize(
    "inset",
    [
        f'<div class="social-embed"><blockquote class="bluesky-embed"><p>{POST}</p>— Pier Office <a href="/s">4 May</a>'
        "</blockquote></div>",
        f'<figure class="share-card"><blockquote><p>{POST}</p></blockquote></figure>',
        f'<p>The pier office said so this morning, in a post to its followers:</p><div class="social-widget facebook">'
        f'<div><a href="/o">Pier Office</a></div><div>{POST}</div></div>',
    ],
)
def test_a_quoted_post_stays(inset):
    assert POST in story(inset).markdown


CHOICES = '<li>Also in:</li><li><a href="#a">Piers</a></li>'


@pytest.mark.parametrize(
    "html",
    [
        f'<pre>See <span><a href="#">tide</a><ul class="dropdown-menu">{CHOICES}</ul></span> below.</pre>',
        f'<pre>See <span><a aria-haspopup="true">tide</a><ul>{CHOICES}</ul></span> below.</pre>',
        f'<div>See <span><a href="#">tide</a><ul role="menu">{CHOICES}</ul></span> below.</div>',
        f'<p>See <span><a href="#">tide</a><ul class="menu">{CHOICES}</ul></span> below.</p>',
        '<p>See <span><a href="#">tide</a><span class="popup"><a href="#a">Piers</a></span></span> below.</p>',
        '<p>See <span class="tooltip">tide<span class="tooltiptext">The rise of the sea</span></span> below.</p>',
    ],
)
def test_a_closed_menu_stays_out_of_its_sentence(html):
    assert fragment_to_markdown(html).replace("```", "").split() == ["See", "tide", "below."]


def test_the_name_of_a_menu_in_a_sentence_stays():
    html = '<p>Open <span class="menuseq"><b class="menu">File</b> › <b class="submenu">Recent</b></span>.</p>'
    assert fragment_to_markdown(html) == "Open **File** › **Recent**."


@pytest.mark.parametrize(
    "frame", ['<iframe src="/times?d=1"></iframe>', '<iframe src="about:blank" data-src="../times?d=1"></iframe>']
)
def test_a_frame_in_the_content_is_named(frame):
    assert story(frame).notice == "embedded and not read: https://example.org/times?d=1"


def test_many_frames_are_counted():
    notice = story("".join(f'<embed src="/{n}.pdf">' for n in range(5))).notice
    assert notice.endswith("/2.pdf and 2 more")


@pytest.mark.parametrize(
    "frame",
    [
        '<iframe src="/count" width="1" height="1"></iframe>',
        '<iframe src="/count" style="display:none"></iframe>',
        '<iframe src="javascript:go()"></iframe>',
        "<iframe></iframe>",
    ],
)
def test_a_frame_that_shows_nothing_is_not(frame):
    assert story(frame).notice == ""


@pytest.mark.parametrize("address", ["", 'src="about:blank"'])
def test_a_frame_whose_html_is_in_the_page_is_named(address):
    frame = f'<iframe {address} srcdoc="<p>The last boat leaves at nine.</p>"></iframe>'
    assert story(frame).notice == "embedded and not read: <iframe srcdoc> (scope=raw has its HTML)"
