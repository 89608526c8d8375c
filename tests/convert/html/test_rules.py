"""The rules that overrule the content model, each on a page at the edge of its reach.

The model's opinion is stated in the text: a block that holds `p30` has a probability of 0.3.
"""

import pytest

from citelode.convert.html.page import convert
from support.pages import BODY, PROSE, StatedOpinion, chosen, either_side, links, words

ARTICLE = '<meta property="og:type" content="article"><meta property="og:title" content="Ferries"><h1>Ferries</h1>'
SHARED = '<meta property="og:title" content="Ferries">'
FORUM = "https://example.org/forum/1"
MANUAL = "https://example.org/docs/1"


def amid(inset, head=SHARED, url=""):
    return chosen(f"{head}<div>{BODY}{inset}{BODY.upper()}</div>", url)


def after(inset, head=SHARED, url=""):
    return chosen(f"{head}<div>{BODY}{BODY.upper()}{inset}</div>", url)


def partly_linked(start, percent, length=100):
    linked = length * percent // 100
    return f'{start} {words(length - linked - len(start) - 2)} <a href="/x">{words(linked)}</a>'


# Any page


@either_side(7, 4)
def test_a_listing_amid_the_text_needs_little_probability(size, holds):
    assert ("go(" in amid(f"<pre>go(p{size:02})</pre>")) is holds


@either_side(30, 20)
def test_a_listing_after_the_text_needs_more(size, holds):
    assert ("go(" in after(f"<pre>go(p{size})</pre>")) is holds


@either_side(15, 8)
def test_a_list_that_is_mostly_kept_has_no_holes(size, holds):
    assert ("Oars" in amid(f"<ul><li>{PROSE[0]}<li>Oars p{size:02}</ul>")) is holds


@either_side(25, 15)
def test_a_doubtful_heading_stays_with_its_text(size, holds):
    assert ("Tolls" in amid(f"<h2>Tolls p{size}</h2>")) is holds


@either_side(2, 4)
def test_a_heading_goes_when_what_it_headed_has_gone(size, holds):
    assert ("Offers" in amid(f"<h2>Offers p90</h2>{'<p>Buy</p>' * size}")) is holds


def test_on_a_page_of_little_prose_a_heading_may_be_the_content():
    cards = "".join(f"<h2>Oar {n} p90</h2>{'<p>Buy</p>' * 5}" for n in range(20))
    assert "Oar 9" in chosen(f"{SHARED}<p>{PROSE[0]}</p>{cards}")


@either_side(20, 35)
def test_a_page_without_a_template_is_kept_whole(size, holds):
    names = " ".join(f"x{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(size))
    html = f'{SHARED}<div class="{names}">{BODY}</div><p>Closed on Sundays</p>'
    assert ("Sundays" in convert(html, model=StatedOpinion()).page.markdown) is holds


@either_side(70, 90)
def test_even_there_a_line_of_links_goes(size, holds):
    html = f"{SHARED}{BODY}<p>{partly_linked('Also', size)}</p>"
    assert ("Also" in convert(html, model=StatedOpinion()).page.markdown) is holds


@either_side(2, 4)
def test_the_title_is_not_repeated_at_the_top(size, holds):
    above = "".join(f"<p>Notice {n} p90</p>" for n in range(size))
    assert ("# Ferries" not in chosen(f"<title>Ferries p90</title>{above}<h1>Ferries p90</h1>{BODY}")) is holds


@either_side(3, 2)
def test_a_picture_stays_if_its_description_tells_something(size, holds):
    assert ("![" in amid(f'<p><img alt="{" ".join(["red", "ferry", "docking"][:size])}"></p>')) is holds


@either_side(300, 500)
def test_a_short_row_of_links_to_the_next_page_goes(size, holds):
    assert ("Next" not in amid(f'<p>Next: p90 <a href="/n">{words(size)}</a></p>')) is holds


@either_side(40, 20)
def test_a_line_that_starts_like_one_stays_if_it_is_mostly_text(size, holds):
    assert ("Next" not in amid(f"<p>{partly_linked('Next: p90', size)}</p>")) is holds


# Articles


@either_side(250, 350)
def test_a_short_caption_must_be_sure(size, holds):
    assert ("Boat" not in amid(f"<figcaption>Boat p90 {words(size)}</figcaption>", ARTICLE)) is holds


def test_a_caption_that_is_sure_stays():
    assert "Boat" in amid("<figcaption>Boat p97</figcaption>", ARTICLE)


@either_side(35, 20)
def test_a_caption_with_a_quantity_stays_if_it_says_enough(size, holds):
    assert ("40 cars" in amid(f"<figcaption>40 cars {words(size - 8)}</figcaption>", ARTICLE)) is holds


@pytest.mark.parametrize(
    ("start", "percent", "length", "stays"),
    [
        ("Storm p80", 60, 100, False),
        ("Storm p92", 60, 100, True),
        ("Storm p80", 40, 100, True),
        ("Storm p80", 60, 45, False),
        ("Storm p80", 55, 28, True),
    ],
)
def test_a_link_to_another_story_must_be_sure(start, percent, length, stays):
    assert ("Storm" in amid(f"<p>{partly_linked(start, percent, length)}</p>", ARTICLE)) is stays


@either_side(80, 60)
def test_links_after_an_article_s_last_paragraph_go(size, holds):
    assert ("Storm" not in after(f"<p>{partly_linked('Storm p99', size)}</p>", ARTICLE)) is holds


@either_side(56, 51)
def test_an_article_s_doubtful_fringe_goes(size, holds):
    assert ("Follow" in after(f"<p>Follow us p{size}</p>", ARTICLE)) is holds


@either_side(6, 3)
def test_comments_go_unless_they_are_all_there_is_to_read(size, holds):
    story = "".join(f"<p>{paragraph}</p>" for paragraph in PROSE[:size])
    html = f'{ARTICLE}<div>{story}</div><div class="comments"><p>Well said p90</p></div>'
    assert ("Well said" not in chosen(html)) is holds


@either_side(4, 14)
def test_a_page_of_labels_is_no_article_whatever_it_claims(size, holds):
    labels = "".join(f"<p>Oar {n} of ash p99</p>" for n in range(size * 10))
    assert ("Boat" not in amid(f"{labels}<figcaption>Boat p90</figcaption>", ARTICLE)) is holds


def other_stories(count, on_subject=0, word="ferries", around=BODY):
    texts = [f"The {word if n < on_subject else 'bakery'} won prize {n} p90 {words(60)}." for n in range(count)]
    stories = "".join(f"<p>{text}</p>" for text in texts)
    return chosen(f"{ARTICLE}<div>{around}<div><h2>Most read</h2>{stories}</div></div>")


@either_side(3, 2)
def test_several_other_stories_go(size, holds):
    assert ("prize" not in other_stories(size)) is holds


@either_side(3, 1)
def test_stories_stay_if_several_are_on_the_subject(size, holds):
    assert ("prize" in other_stories(10, size, word="ferried")) is holds


@either_side(4, 2)
def test_they_stay_too_if_the_page_has_little_else(size, holds):
    assert ("prize" not in other_stories(5, around="".join(f"<p>{text}</p>" for text in PROSE[:size]))) is holds


# Prices, values and posts


@either_side(8, 14)
def test_a_price_far_below_the_name_is_another_product_s(size, holds):
    assert ("€40" in chosen(f"{SHARED}<h1>Ferries</h1>{links(size, '<p>{}</p>')}<p>€40</p>{BODY}")) is holds


@either_side(80, 120)
def test_a_sentence_with_a_sum_is_no_price(size, holds):
    assert ("€40" in chosen(f"{SHARED}<h1>Ferries</h1><p>€40 {words(size)}</p>{BODY}")) is holds


@pytest.mark.parametrize(("count", "length", "stay"), [(3, 100, True), (2, 100, False), (3, 140, False)])
def test_labelled_values_stay_if_they_are_several_and_short(count, length, stay):
    rows = "".join(f"<p>Deck {n}: {words(length)}</p>" for n in range(count))
    assert ("Deck" in amid(f"<div>{rows}</div>")) is stay


@either_side(6, 10)
def test_a_long_box_in_a_quotation_is_no_post(size, holds):
    assert ("Line" in amid(f"<blockquote>{'<p>Line</p>' * size}</blockquote>")) is holds


@either_side(60, 85)
def test_nor_is_a_link_in_a_quotation(size, holds):
    assert ("Storm" in amid(f"<blockquote><p>{partly_linked('Storm', size)}</p></blockquote>")) is holds


# Threads


def posts(texts, byline='<div class="author"><a href="/u/{n}">user{n}</a></div><div>3 May 2021 10:0{n}</div>'):
    return "".join(f'<div class="reply">{byline.format(n=n)}<div>{text}</div></div>' for n, text in enumerate(texts))


@either_side(20, 10)
def test_a_doubtful_reply_stays(size, holds):
    assert ("Thanks" in chosen(posts([*PROSE, f"Thanks p{size}"]), FORUM)) is holds


@pytest.mark.parametrize(("kept", "dropped", "stays"), [(4, 4, True), (1, 5, False)])
def test_but_only_if_blocks_like_it_are_kept(kept, dropped, stays):
    assert ("Thanks" in chosen(posts([*PROSE[:kept], *[words(110)] * dropped, "Thanks p20"]), FORUM)) is stays


@either_side(70, 45)
def test_one_short_post_says_little_about_its_like(size, holds):
    assert ("Thanks" in chosen(posts([f"p99 {words(size + 5)}", "Thanks p20"]), FORUM)) is holds


@either_side(100, 140)
def test_a_long_text_in_an_author_s_box_is_no_name(size, holds):
    assert ("user1" in chosen(posts(PROSE, f'<div class="author">user{{n}} {words(size)}</div>'), FORUM)) is holds


@either_side(20, 40)
def test_a_post_s_date_is_near_its_start_or_its_end(size, holds):
    filler = "<div>·</div>" * size
    assert (
        "3 May"
        in chosen(posts(PROSE, f'<div class="author">user{{n}}</div>{filler}<div>3 May 2021</div>{filler}'), FORUM)
    ) is holds


@either_side(2, 1)
def test_signed_and_dated_posts_make_any_page_a_thread(size, holds):
    assert ("user0" in chosen(SHARED + posts(PROSE[:size]) + "<p>Menu</p>")) is holds


def test_unless_most_of_its_text_is_outside_them():
    assert "user0" not in chosen(f"{SHARED}<div>{BODY}</div>{posts(PROSE[:3])}")


# Manuals


@either_side(3, 2)
def test_several_listings_make_a_manual_in_which_everything_stays(size, holds):
    assert ("int" in amid("<pre>go(p99)</pre>" * size + "<p>int</p>").split()) is holds


@either_side(3, 2)
def test_so_do_several_definitions_on_a_page_that_declares_nothing(size, holds):
    assert ("int" in amid(f"<dl>{'<dt>go p99<dd>Goes p99' * size}</dl><p>int</p>", head="").split()) is holds


@either_side(3, 2)
def test_and_so_do_several_sections_that_are_named_after_their_headings(size, holds):
    sections = "".join(
        f'<section id="s-{name}"><h2>{name}</h2><p>p99</p></section>' for name in ["oars", "sails", "keels"][:size]
    )
    assert ("int" in amid(f"{sections}<p>int</p>", head="").split()) is holds


def test_a_manual_s_text_is_the_box_with_nearly_all_of_it():
    beside = "<div><p>Version 3 p99</p><p>Download</p></div>"
    markdown = chosen(f"<div><div>{BODY}<p>int</p></div>{beside}</div>", MANUAL)
    assert ("int" in markdown.split(), "Download" in markdown) == (True, False)


@either_side(60, 80)
def test_links_at_the_end_of_a_manual_s_text_go(size, holds):
    assert ("Edit" in after(f"<p>{partly_linked('Edit', size)}</p>", url=MANUAL)) is holds


@either_side(20, 10)
def test_a_text_without_a_box_ends_where_the_model_doubts(size, holds):
    assert ("Since" in chosen(f"{BODY}<p>Since p{size}</p>", MANUAL)) is holds


@pytest.mark.parametrize(("copies", "length", "stays"), [(3, 10, False), (2, 10, True), (3, 30, True)])
def test_a_short_link_that_a_manual_repeats_is_a_button(copies, length, stays):
    assert ("runs" in amid(f'<p><a href="/r">runs {words(length - 5)}</a></p>' * copies, url=MANUAL)) is stays


@either_side(60, 40)
def test_a_box_that_is_named_like_boilerplate_stays_if_the_model_believes_in_it(size, holds):
    assert (
        "int" in amid(f'<div class="related"><p>p{size} {words(300)}</p><p>int</p></div>', url=MANUAL).split()
    ) is holds


@either_side(60, 5)
def test_a_table_of_contents_stays_if_the_page_is_little_else(size, holds):
    contents = "".join(f'<li><a href="#s{n}">Section {n} p99</a>' for n in range(size))
    assert ("Section 1" in chosen(f"<div>{BODY}<ul>{contents}</ul></div>", MANUAL)) is holds


def test_a_huge_page_is_judged_by_its_markup_alone():
    assert chosen(BODY + "<p>Row</p>" * 21_000).count("Row") == 21_000
