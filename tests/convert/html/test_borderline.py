"""Where one reading of some markup gives way to another: each test has a document on either side of the border."""

import pytest

from citelode.convert.html.page import convert
from citelode.convert.html.page import fragment_to_markdown as markdown
from support.pages import BODY, MENU, either_side, links, words

URL = "https://example.org/a"


def nested(depth, inner, tag="span"):
    return f"<{tag}>" * depth + inner + f"</{tag}>" * depth


# Within a line


@either_side(150, 200)
def test_a_long_stretch_in_bold_stresses_nothing(size, holds):
    assert markdown(f"<b>{words(size)}</b>").startswith("**") is holds


@either_side(20, 30)
def test_a_raised_remark_is_no_exponent(size, holds):
    assert ("^" in markdown(f"x<sup>{words(size)}</sup>")) is holds


@either_side(10, 16)
def test_nor_is_a_badge_that_a_style_raises(size, holds):
    assert ("^" in markdown(f'x<span style="vertical-align:super">{words(size)}</span>')) is holds


@either_side(60, 100)
def test_a_long_text_is_not_struck_for_its_class_alone(size, holds):
    assert ("~~" in markdown(f'<span class="old-price">{words(size)}</span>')) is holds


@either_side(250, 350)
def test_a_picture_s_long_description_is_cut(size, holds):
    assert ("…" not in markdown(f'<img alt="{words(size)}">')) is holds


@either_side(1900, 2100)
def test_an_address_full_of_data_is_not_printed(size, holds):
    assert ("](" in markdown(f'<a href="/{"a" * size}">Go</a>', URL)) is holds


@either_side(8, 14)
def test_a_word_is_looked_for_only_so_deep_in_wrappers(size, holds):
    assert (markdown(f"<span>Price</span><span>{nested(size, 'Free', 'u')}</span>") == "Price Free") is holds


@either_side(2, 4)
def test_only_an_element_s_first_classes_are_looked_up(size, holds):
    html = f'<style>.gap{{margin-left:4px}}</style><p>two<span class="{"x " * size}gap">words</span>'
    assert (markdown(html) == "two words") is holds


@either_side(400, 600)
def test_only_the_start_of_a_long_style_is_read(size, holds):
    assert (markdown(f'<p>two<span style="content:{"x" * size};margin-left:4px">words</span>') == "two words") is holds


@either_side(1, 3)
def test_two_breaks_end_a_paragraph_unless_much_markup_parts_them(size, holds):
    assert (markdown(f"one<br>{' <!-- -->' * size}<br>two") == "one\n\ntwo") is holds


# Headings and entries


@either_side(350, 450)
def test_a_paragraph_that_is_set_as_a_heading_is_text(size, holds):
    assert markdown(f"<h2>{words(size)}</h2>").startswith("##") is holds


@either_side(2500, 3500)
def test_a_signature_may_be_far_longer(size, holds):
    assert markdown(f"<h2>moor({words(size)})</h2>").startswith("##") is holds


@either_side(2, 4)
def test_a_heading_that_was_left_open_holds_text(size, holds):
    assert ("## Line" in markdown(f"<h2>Tides{'<div>Line</div>' * size}</h2>")) is holds


@pytest.mark.parametrize(("count", "length", "moves"), [(2, 50, True), (3, 50, False), (1, 80, False)])
def test_a_few_short_badges_go_below_their_heading(count, length, moves):
    assert markdown(f'<div id="moor">{f"<p>{words(length)}</p>" * count}<h3>moor</h3></div>').startswith("###") is moves


def test_what_opens_a_box_of_several_sections_is_no_badge():
    assert markdown('<div id="all"><p>Draft</p><h3>One</h3><p>a</p><h3>Two</h3></div>').startswith("Draft")


def keywords(count, line="{name} delay"):
    names = ["moor", "sound", "reef", "tack"][:count]
    entries = "".join(f'<div id="k-{name}">{line.format(name=name)}</div><p>It does so.</p>' for name in names)
    return convert(f"<h2>Keywords</h2>{entries}", scope="page").page.markdown.count("\n### ")


@either_side(3, 2)
def test_a_reference_has_several_anchored_lines(size, holds):
    assert (keywords(size) == size) is holds


@pytest.mark.parametrize(
    ("line", "is_entry"),
    [
        (f"{{name}} {words(250)}", True),
        (f"{{name}} {words(350)}", False),
        ("public static void {name}", True),
        ("read on how to best {name}", False),
        ("<pre>{name} a\nb\nc</pre>", True),
        ("<pre>{name} a\nb\nc\nd</pre>", False),
    ],
    ids=range(6),
)
def test_an_entry_opens_with_a_short_line_that_soon_gives_its_name(line, is_entry):
    assert (keywords(3, line) == 3) is is_entry


def test_an_entry_under_the_deepest_heading_is_still_a_heading():
    assert "\n###### moor(x)" in convert('<h6>All</h6><p id="moor">moor(x)</p><p>So.</p>', scope="page").page.markdown


@either_side(70, 90)
def test_a_listing_is_a_document_only_if_the_page_is_little_else(size, holds):
    man_page = (
        f"<pre>NAME\n    moor - tie up\n\nSYNOPSIS\n    moor boat\n\nDESCRIPTION\n    {words(size * 10 - 60)}</pre>"
    )
    assert ("```" in convert(f"<p>{words(1000 - size * 10)}</p>{man_page}").page.markdown) is holds


# Boxes and lists


@either_side(70, 100)
def test_an_admonition_s_title_is_short(size, holds):
    assert markdown(f'<div class="note"><p class="title">{words(size)}</p><p>So.</p></div>').startswith("> **") is holds


@either_side(12, 18)
def test_a_long_admonition_is_a_section(size, holds):
    assert markdown(f'<div class="admonition">{"<p>So.</p>" * size}</div>').startswith(">") is holds


@either_side(10, 15)
def test_an_item_of_many_paragraphs_is_a_card(size, holds):
    assert markdown(f"<ul><li>{'<p>So.</p>' * size}</ul>").startswith("-") is holds


@either_side(399, 400)
def test_roman_numerals_end_where_they_would_need_another_letter(size, holds):
    assert markdown(f'<ol type="i" start="{size}"><li>So</ol>').startswith("- c") is holds


def test_deep_quotations_stop_indenting():
    assert markdown(nested(14, "So", "blockquote")) == "> " * 10 + "So"


@either_side(30, 50)
def test_a_formula_that_is_nested_very_deep_is_left_as_text(size, holds):
    assert ("sqrt" in markdown(f"<math>{nested(size, '<msqrt><mi>x</mi></msqrt>', 'mrow')}</math>")) is holds


@either_side(15, 20)
def test_shadow_roots_are_opened_only_so_deep(size, holds):
    assert (markdown('<div><template shadowrootmode="open">' * size + "So") == "So") is holds


@either_side(150, 250)
def test_an_element_named_as_code_holds_prose_if_its_lines_are_long(size, holds):
    assert ("```" in markdown(f'<div class="code">{words(size)}\nSo</div>')) is holds


@either_side(120, 80)
def test_only_its_start_is_looked_at(size, holds):
    line = "<b>a</b>\n"
    assert ("```" in markdown(f'<div class="code">{line * (size * 2 // 3)}<h2>So</h2></div>')) is holds


@either_side(8, 14)
def test_a_listing_s_language_is_declared_near_its_start(size, holds):
    assert ("```c" in markdown(f'<pre>{"<i></i>" * size}<code class="language-c">go</code></pre>')) is holds


def tabs(label="Linux", up=0, down=0, padding=""):
    tab_list = f'<div role="tablist">{padding}<button>{label}</button><button>Mac</button></div>'
    panels = '<div role="tabpanel">apt</div><div role="tabpanel">brew</div>'
    return "**Mac**\nbrew" in markdown(nested(up, tab_list, "div") + nested(down, panels, "div"))


def test_tabs_have_short_labels_and_their_panels_close_by():
    assert tabs(words(50), up=2, down=2, padding="<i></i>" * 250)
    assert not any([tabs(words(80)), tabs(up=4), tabs(down=3), tabs(padding="<i></i>" * 350)])


@either_side(20, 40)
def test_a_panel_s_own_heading_is_looked_for_at_its_start(size, holds):
    html = f'<div class="tab-pane" title="Mac">{"<i></i>" * size}<h3>Mac</h3><p>brew</p></div>'
    assert (markdown(html).count("Mac") == 1) is holds


@either_side(150, 250)
def test_only_the_start_of_a_long_class_is_searched(size, holds):
    assert ("So" in markdown(f'<div class="{"x" * size} accordion"><div hidden>So</div></div>')) is holds


@either_side(400, 600)
def test_only_the_end_of_a_long_list_of_selectors_is_read(size, holds):
    assert (markdown(f'<style>.gone, .{"x" * size} {{display:none}}</style><p class="gone">So</p>') == "") is holds


@either_side(30, 50)
def test_a_style_sheet_is_searched_for_only_so_many_names(size, holds):
    rules = "".join(f".x{n}y{{display:none}}" for n in range(size))
    paragraphs = "".join(f'<p class="x{n}y">So</p>' for n in range(size))
    assert (markdown(f"<style>{rules}</style>{paragraphs}") == "") is holds


def is_read_by_the_model(menu):
    page = convert(f"{menu}{BODY}", scope="page", model=SureOfEverything()).page
    return page.content_map.percents[0] > 0


class SureOfEverything:
    def predict(self, stats, page):
        return stats.size * 0 + 1


def test_a_menu_is_passed_over_if_it_is_short_links_and_little_else():
    assert not is_read_by_the_model(f"<nav>{links(8, text=words(45))}{'<li>Or</li>' * 2}</nav>")
    assert is_read_by_the_model(f"<nav>{links(8, text=words(80))}</nav>")
    assert is_read_by_the_model(f"<nav>{links(8)}{'<li>Or</li>' * 5}</nav>")
    assert is_read_by_the_model(nested(40, MENU, "div"))


# Tables


@either_side(25, 35)
def test_a_cell_of_many_paragraphs_is_layout(size, holds):
    assert ("|" in markdown(f"<table><tr><th>A<th>B<tr><td>x<td>{'<p>y' * size}</table>")) is holds


@either_side(2, 4)
def test_a_header_is_among_the_first_rows(size, holds):
    assert (
        "|" in markdown(f"<table>{'<tr><td>a<td>b' * size}<tr><th>A<th>B<tr><td>x<td>{'<p>y' * 10}</table>")
    ) is holds


@either_side(70, 100)
def test_a_short_cell_is_repeated_in_the_rows_that_it_spans(size, holds):
    html = f"<table><tr><th>A<th>B<tr><td rowspan=2>{words(size)}<td>1<tr><td>2</table>"
    assert (markdown(html).count(words(size)) == 2) is holds


@either_side(45, 70)
def test_a_cell_spans_only_so_many_columns(size, holds):
    heads = "".join(f"<th>c{n}" for n in range(size + 1))
    last_row = markdown(f"<table><tr>{heads}<tr><td colspan={size}>a<td>z</table>").splitlines()[-1]
    assert (last_row.count("|") == size + 2) is holds


@pytest.mark.parametrize(
    ("rows", "width", "is_whole"), [(60, 20, True), (90, 24, False), (1000, 10, True), (1000, 13, False)]
)
def test_spans_add_cells_only_in_proportion_to_those_that_are_there(rows, width, is_whole):
    heads = "".join(f"<th>c{n}" for n in range(width))
    last_row = markdown(f"<table><tr>{heads}{f'<tr><td colspan={width - 1}>a<td>z' * rows}</table>").splitlines()[-1]
    assert (last_row.count("|") == width + 1) is is_whole


# Links and frames


def context(html):
    return convert(html, url=URL, collect_links=True).page.links[0].context


LINK = '<a href="/b">B</a>'


def test_a_link_s_context_is_the_few_words_close_to_it():
    assert "far" in context(f"<p>{nested(3, LINK)}{'<i></i>' * 6}<b>{'<i></i>' * 15}{words(100)} far</b>")
    assert "far" not in context(f"<p>{LINK}{words(150)} far")
    assert "far" not in context(f"<p>{LINK}{'<i></i>' * 10} far")
    assert "far" not in context(f"<p>{nested(6, LINK)} far")
    assert "far" not in context(f"<p>{LINK}<b>{'<i></i>' * 25} far</b>")


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [(words(150), True), (words(250), False), ("<i></i>" * 50, True), ("<i></i>" * 70, False)],
    ids=range(4),
)
def test_a_link_that_is_wrapped_around_much_gives_its_start(text, is_whole):
    (link,) = convert(f'<a href="/b">{text} end</a>', url=URL, collect_links=True).page.links
    assert link.text.endswith("end") is is_whole


def test_a_frameset_names_its_first_frames():
    frames = "".join(f'<frame src="/{n}">' for n in range(6))
    assert convert(f"<frameset>{frames}</frameset>", url=URL).frames[-1] == "https://example.org/3"


# Pages that stand in for another


APP = '<div id="app"></div><script src="a.js"></script>'


@either_side(250, 350)
def test_a_page_with_a_mount_point_is_a_shell_unless_it_has_prose(size, holds):
    assert convert(f"<p>{words(size)}</p>{APP}").shell is holds


@either_side(35, 50)
def test_labels_are_no_prose(size, holds):
    assert convert(f"<p>{words(size)}</p>" * 20 + APP).shell is holds


@either_side(12, 20)
def test_a_japanese_sentence_is_prose_sooner(size, holds):
    assert convert(f"<p>{'潮' * size}。</p>" * 30 + APP).shell is holds


@either_side(15, 25)
def test_only_the_first_mount_points_are_looked_at(size, holds):
    assert convert('<div id="a-root">Menu</div>' * size + APP).shell is holds


@either_side(80, 120)
def test_a_request_for_scripts_counts_only_on_a_page_of_few_labels(size, holds):
    labels = f"<p>{words(20)}</p>" * (size // 20)
    assert convert(f"{labels}<noscript>Please enable JavaScript</noscript><script>go()</script>").shell is holds


@either_side(80, 50)
def test_noscript_is_content_if_it_says_something(size, holds):
    assert ("tide" in convert(f"<p>Menu</p><noscript>{words(size)}</noscript>").page.markdown) is holds


@either_side(60, 40)
def test_hidden_paragraphs_are_content_if_they_say_more(size, holds):
    assert ("tide" in convert(f"<p>Menu</p><div hidden>{f'<p>{words(size)}</p>' * 2}</div>").page.markdown) is holds


@either_side(25, 15)
def test_so_is_hidden_text_in_many_pieces(size, holds):
    assert ("tide" in convert(f"<p>Menu</p><div hidden>{'<div>high tides</div>' * size}</div>").page.markdown) is holds


@either_side(8, 15)
def test_a_late_refresh_is_a_timer(size, holds):
    assert bool(convert(f'<meta http-equiv="refresh" content="{size}; url=/b">', url=URL).refresh) is holds


@pytest.mark.parametrize(("count", "length", "is_wall"), [(50, 25, True), (70, 10, False), (2, 900, False)])
def test_a_page_with_much_to_read_is_no_wall(count, length, is_wall):
    assert convert(f"<script>_cf_chl_opt</script>{f'<p>{words(length)}</p>' * count}").wall is is_wall


@pytest.mark.parametrize(("depth", "tags", "is_kept"), [(900, 31_000, True), (1500, 31_000, False), (1500, 0, True)])
def test_only_a_page_of_very_many_tags_has_its_deepest_nesting_flattened(depth, tags, is_kept):
    assert ("## So" in markdown("<br>" * tags + "<div>" * depth + "<h2>So</h2>")) is is_kept


# Title, author and date


def title(declared, body):
    return convert(f"<title>{declared}</title>{body}{BODY}").page.title


@pytest.mark.parametrize(
    ("declared", "body", "expected"),
    [
        ("a b c d", "<h2>a b c x</h2>", "a b c x"),
        ("a b c d", "<h2>a b c x y</h2>", "a b c x y"),
        ("a b c d", "<h2>a b x y</h2>", "a b c d"),
        ("a b c d", "<h3>a b c d x</h3>", "a b c d x"),
        ("a b c d", "<h3>a b c x y</h3>", "a b c d"),
        ("a b c d", "<h1>x</h1><h2>a b c d</h2>", "a b c d"),
        ("a b c d", '<h2><a href="/x">a b c x</a></h2>', "a b c x"),
        ("Site: a b", "<p>a b</p>", "a b"),
        ("a b", "<h1>x</h1><h1>y</h1>", "x"),
        ("a b", "<h1>x</h1><h1>y</h1><h1>z</h1>", "a b"),
        ("a b c d e", "<h1>x</h1>", "x"),
        ("a b c d e f", "<h1>x</h1>", "a b c d e f"),
        ("a b c d e f", "<h1>a x</h1>", "a x"),
        ("a", f"<h1>{words(250)}</h1>", words(250)),
        ("a", f"<h1>{words(350)}</h1>", "a"),
    ],
    ids=range(15),
)
def test_the_lower_a_heading_ranks_the_better_it_must_agree_with_the_declared_title(declared, body, expected):
    assert title(declared, body) == expected


@either_side("Ferry tickets", "Home")
def test_a_declared_title_of_some_substance_beats_a_slogan(size, holds):
    assert (title(size, f'<meta property="og:title" content="{size}"><h1>Sail away</h1>') == size) is holds


@either_side(8, 14)
def test_a_page_s_own_heading_soon_follows_the_site_s(size, holds):
    assert (title("Alarms | Tidekit", f"<h1>Tidekit</h1>{'<h4>Menu</h4>' * size}<h2>Alarms</h2>") == "Alarms") is holds


@either_side(900, 1100)
def test_only_the_start_of_a_padded_declaration_is_read(size, holds):
    assert (convert(f'<meta name="author" content="By{" " * size}Desk">').page.author == "Desk") is holds


@either_side(100, 150)
def test_a_biography_is_no_author(size, holds):
    assert bool(convert(f'<meta name="author" content="{words(size)}">').page.author) is holds


def linked_data(text):
    return convert(f'<script type="application/ld+json">{text}</script>').page


def test_only_the_first_of_many_authors_are_named():
    assert linked_data(f'{{"author": {[f"A{n}" for n in range(15)]}}}'.replace("'", '"')).author.endswith("A8, A9")


@either_side(150, 250)
def test_only_the_first_of_many_declared_objects_are_read(size, holds):
    assert bool(linked_data(f'[{"{}," * size}{{"author": "Desk"}}]').author) is holds


DAY = "<p>14 March 2021</p>"
MARKED_DAY = "<p>Posted 14 March 2021</p>"


def labels(count, length=5):
    return "".join(f'<div class="nav"><a href="/{n}">{words(length)}</a></div>' for n in range(count))


def is_dated(html):
    return convert(html).page.date is not None


@pytest.mark.parametrize(("count", "length", "holds"), [(12, 5, True), (18, 5, False), (2, 250, True), (2, 400, False)])
def test_a_byline_is_close_below_the_headline(count, length, holds):
    assert is_dated(f"<h1>Ferries</h1>{labels(count, length)}{DAY}{BODY}") is holds


@pytest.mark.parametrize(("count", "length", "holds"), [(3, 5, True), (7, 5, False), (1, 120, True), (1, 200, False)])
def test_or_closer_above_it(count, length, holds):
    assert is_dated(f"{DAY}{labels(count, length)}<h1>Ferries</h1>{BODY}") is holds


@either_side(110, 90)
def test_without_a_headline_it_stands_by_the_first_paragraph(size, holds):
    short = "".join(f"<p>{n} {words(50)}.</p>" for n in range(20))
    assert is_dated(f"{short}{DAY}<p>{words(size)}.</p>") is holds


@either_side(120, 160)
def test_a_date_in_a_long_line_dates_something_else(size, holds):
    assert is_dated(f"<h1>Ferries</h1><p>14 March 2021 {words(size - 14)}</p>{BODY}") is holds


@either_side(60, 90)
def test_so_does_one_in_a_sentence(size, holds):
    assert is_dated(f"<h1>Ferries</h1><p>14 March 2021 {words(size - 15)}.</p>{BODY}") is holds


@either_side(35, 15)
def test_only_the_words_just_before_a_date_say_what_it_dates(size, holds):
    assert is_dated(f"<h1>Ferries</h1><p>Founded {words(size)} 14 March 2021</p>{BODY}") is holds


@pytest.mark.parametrize(("before", "after", "holds"), [(6, 20, True), (11, 20, False), (20, 2, True), (20, 5, False)])
def test_a_marked_date_also_counts_at_either_end_of_the_content(before, after, holds):
    paragraphs = [f"<p>{n} {words(400)}.</p>" for n in range(before + after)]
    assert (
        is_dated(f"<h1>Ferries</h1>{''.join(paragraphs[:before])}{MARKED_DAY}{''.join(paragraphs[before:])}") is holds
    )


@either_side(4, 9)
def test_or_just_after_it(size, holds):
    assert is_dated(f"<h1>Ferries</h1>{BODY}{BODY.upper()}<footer>{labels(size)}{MARKED_DAY}</footer>") is holds
