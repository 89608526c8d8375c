"""`section` opens what was named, alone and whole, or says why it cannot."""

import random
import re

import pytest

from citelode import ReadError
from citelode.core.page import Page
from citelode.operations.read_page.locate import Navigator, PagePart
from support.documents import article
from support.site import Reply

pytestmark = pytest.mark.anyio

NAMES = ["moor", "cast_off", "sound"]
ABOUT = {
    "moor": "Ties the boat to the nearest free ring on the quay.",
    "cast_off": "Lets go every line, beginning with those at the stern.",
    "sound": "Measures the depth of the water under the keel.",
}
# An entry as each kind of generator writes it.
ENTRIES = {
    "badge before the signature": """<details open><summary><section id="method.{name}"><span class="rightside">
        <span title="Stable since {version}">{version}</span></span>
        <h4 class="code-header">pub fn {name}&lt;F&gt;(&amp;self, f: F)<div class="where">
        where F: Fn(u8)</div></h4></section></summary><div><p>{about}</p><h5>Examples</h5><pre>{example}</pre></div>
        </details>""",
    "badge in the entry's own box": """<div id="fn-{name}"><p><span>since {version}</span></p><h3>def {name}(depth)</h3>
        <p>{about}</p><pre>{example}</pre></div>""",
    "Texinfo": """<dl class="def"><dt id="index-{name}"><span>: </span><em>[<var>a</var>, <var>b</var>] =</em>
        <strong>{name}</strong> <em>(<var>moor</var>)</em></dt><dd><p>{about} {version}</p><pre>{example}</pre></dl>""",
    "Texinfo with a category": """<dl><dt><span>Scheme Procedure: </span><strong>{name}</strong> <em>[boats] moor</em>
        <dd><p>{about} {version}</p><pre>{example}</pre></dl>""",
    "Sphinx with many parameters": '<dl class="py function"><dt class="sig" id="boats.{name}">boats.{name}('
    + ", ".join(f"option_{n}=None" for n in range(60))
    + ")</dt><dd><p>{about}</p><p>New in {version}.</p><pre>{example}</pre></dl>",
    "anchored keyword": """<a name="3.1-{name}"></a><div class="kw"><b>{name}</b> &lt;delay&gt;</div>
        <pre>{about} {version}</pre><div><span>Example :</span><pre>{example}</pre></div>""",
    "Haddock": """<div class="top"><p class="src"><a id="v:{name}">{name}</a> :: Boat -&gt; IO ()</p><div class="doc">
        <p>{about}</p><h4>Examples</h4><pre>{example}</pre><p>Since: {version}</p></div></div>""",
    "two signatures and a higher heading": """<article><div><h4 id="{name}-1">{name}(Boat) -&gt; ok</h4></div>
        <div><h4 id="{name}-2">{name}(Boat, Crew) -&gt; ok</h4></div><div><h3>Types</h3><p>{about} {version}</p>
        <pre>{example}</pre></div></article>""",
    "RDoc": """<div id="method-i-{name}"><div class="method-heading"><span>{name}</span><span>(depth)</span></div>
        <div><p>{about} {version}</p><pre>{example}</pre></div></div>""",
    "a listing with an anchor": """<pre><span id="VAL{name}">val {name}</span> : boat -&gt; unit</pre>
        <div><p>{about} {version}</p><pre>{example}</pre></div>""",
    "a framed signature": """<blockquote><p>(<a name="(def._(boats._{name}))"></a>{name} boat) → void?</p></blockquote>
        <p>{about} {version}</p><pre>{example}</pre>""",
    "a bold line": "<p><b>{name}</b> <i>delay</i></p><p>{about} Since {version}.</p><pre>{example}</pre>",
    "a list item": "<ul><li><code>{name}</code>: {about} Since {version}.<pre>{example}</pre></ul>",
}


def parts_of(name):
    number = NAMES.index(name)
    return {"about": ABOUT[name], "version": f"1.{number + 4}.0", "example": f"run(boat_{number})"}


def reference(entry):
    entries = "".join(entry.format(name=name, **parts_of(name)) for name in NAMES)
    return f"<title>Boats</title><main><h1>Boats</h1><p>What a boat can do.</p><h2>Functions</h2>{entries}</main>"


async def opened(web, url, section):
    return (await web.read(url, section=section)).excerpts[0].text


def markdown(site, text):
    return site.add("/", Reply(text, type="text/markdown"))


@pytest.mark.parametrize("kind", ENTRIES)
async def test_an_entry_opens_whole_and_with_nothing_of_its_neighbours(web, site, kind):
    url = site.add("/", reference(ENTRIES[kind]))
    for name in NAMES:
        text = await opened(web, url, name)
        for other in NAMES:
            assert [part in text for part in parts_of(other).values()] == [other == name] * 3, text


@pytest.mark.parametrize("kind", ["badge before the signature", "anchored keyword", "Haddock"])
async def test_a_quoted_entry_stands_under_its_own_name_and_version(web, site, kind):
    url = site.add("/", reference(ENTRIES[kind] + "<p>Nothing else is changed by it.</p>" * 30))
    text = str(await web.read(url, query="Which function lets go every line at the stern?", max_chars=700))
    assert ABOUT["cast_off"] in text
    assert "cast_off" in text.partition(ABOUT["cast_off"])[0]
    assert "1.6.0" not in text


async def test_a_member_opens_under_its_class_and_alone_is_doubtful(web, site):
    classes = "".join(
        f'<dl><dt class="sig">class dock.{owner}(name)<dd><p>One of them.</p>'
        f'<dl><dt class="sig">lift(load)<dd><p>The {owner} lifts.</p></dl></dl>'
        for owner in ("Crane", "Winch")
    )
    url = site.add("/", article(classes))
    for name in ("Winch.lift", "dock.Winch.lift()", "Winch::lift", "Winch#lift", "Winch > lift"):
        assert await opened(web, url, name) == "`lift(load)`\n    : The Winch lifts."
    with pytest.raises(ReadError, match=r"fits 2 sections: .*Crane.* > lift.*; .*Winch.* > lift") as failure:
        await web.read(url, section="lift")
    for candidate in re.findall(r"class [^>]* > lift\(load\)", str(failure.value)):
        assert candidate[11:16] in await opened(web, url, candidate)


OPTIONS = """## Trim and ballast\n\nProse.\n\n## OPTIONS\n
-a\n: Lower case.\n
-A, --all=<when>\n: Upper case.\n
--trim-late\n: Later.\n
--trim\n: Now.\n
--[no-]ballast\n: Either way.\n
--dry-dock\n: Ashore."""


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("-a", "Lower case"),
        ("-A", "Upper case"),
        ("--all", "Upper case"),
        ("--trim", "Now"),
        ("--ballast", "Either way"),
        ("--no-ballast", "Either way"),
    ],
)
async def test_an_option_opens_its_own_definition(web, site, name, meaning):
    assert (await opened(web, markdown(site, OPTIONS), name)).endswith(f"\n: {meaning}.")


CHANGES = "".join(
    f"## {title}\n\nNotes {number}.\n\n### Fixed\n\nA fault.\n\n"
    for number, title in enumerate(
        ["[2.10.1] - 2024-06-03", "v2.10.0", "Boats 2.2.0 (May 2021)", "2.1.1", "Version 2.1.0", "2.0.0rc1"]
    )
)
BOOK = """# Part 2 At sea\n\n## Chapter 1 Knots\n\n### 2. Pull tight\n\n## Chapter 2: Tides\n\n### 2.1. Springs\n
### 2.10 Neaps\n\n# 12 Weather\n\n## 3. Look up\n\n# 3 Lights\n\n# Appendix B Tables\n
# Installation\n\n# 潮の満ち引き"""


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        (CHANGES, "2.1.0", "Version 2.1.0"),
        (CHANGES, "v2.1", "Version 2.1.0"),
        (CHANGES, "2.10", "v2.10.0"),
        (CHANGES, "version 2.10.1", "[2.10.1] - 2024-06-03"),
        (CHANGES, "2.2.0", "Boats 2.2.0 (May 2021)"),
        (BOOK, "chapter 2", "Chapter 2: Tides"),
        (BOOK, "Tides", "Chapter 2: Tides"),
        (BOOK, "2.1", "2.1. Springs"),
        (BOOK, "section 2.10", "2.10 Neaps"),
        (BOOK, "Chapter 3", "3 Lights"),
        (BOOK, "appendix b", "Appendix B Tables"),
        (BOOK, "install", "Installation"),
        (BOOK, "満ち引き", "潮の満ち引き"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_number_or_a_name_opens_exactly_its_section(web, site, text, name, title):
    assert (await opened(web, markdown(site, text), name)).partition("\n")[0].lstrip("# ") == title


@pytest.mark.parametrize(
    ("text", "name"),
    [(CHANGES, "2.0.0"), (CHANGES, "21.1"), (BOOK, "chapter 6"), (BOOK, "eather"), (OPTIONS, "--dry")],
    ids=lambda value: value[:20],
)
async def test_what_only_resembles_a_name_is_not_opened(web, site, text, name):
    with pytest.raises(ReadError, match="no heading matches"):
        await web.read(markdown(site, text), section=name)


async def test_words_that_several_headings_hold_list_them(web, site):
    url = markdown(site, "## Install on Linux\n\na\n\n## Use\n\nb\n\n## How to install offline\n\nc")
    with pytest.raises(ReadError, match=r"Install on Linux \(offset 0\); How to install offline \(offset \d+\)"):
        await web.read(url, section="install")


async def test_a_name_that_also_fits_a_lesser_entry_says_so(web, site):
    url = markdown(site, "open(path)\n: Opens a file.\n\nclass Tar\n: An archive.\n\n  - open()\n    : Opens it.")
    text = str(await web.read(url, section="open"))
    assert "Opens a file" in text
    assert "also fits class Tar > open()" in text


async def test_a_line_that_lists_names_yields_to_their_own_entries(web, site):
    url = markdown(site, "`moor`, `sound`\n\nBy kind.\n\nmoor BOAT\n: Ties it up.")
    assert await opened(web, url, "moor") == "moor BOAT\n: Ties it up."


async def test_a_subclass_s_member_is_not_its_base_s(web, site):
    url = markdown(site, "## class Hull(Boat)\n\nsink()\n: Fast.\n\n## class Boat\n\nsink()\n: Slowly.")
    assert await opened(web, url, "Boat.sink") == "sink()\n: Slowly."


async def test_overloads_in_a_row_open_together(web, site):
    url = markdown(site, "## tie(rope)\n\nOne.\n\n## tie(rope, knot)\n\nTwo.\n\n## untie()\n\nThree.")
    assert await opened(web, url, "tie") == "## tie(rope)\n\nOne.\n\n## tie(rope, knot)\n\nTwo.\n\n"


@pytest.mark.parametrize("name", ["2.1.0..2.10.0", "2.1 to 2.10", "v2.10.0 - v2.1.0"])
async def test_a_range_of_versions_opens_every_release_after_the_first(web, site, name):
    assert re.findall(r"Notes (\d)", await opened(web, markdown(site, CHANGES), name)) == ["1", "2", "3"]


async def test_a_fragment_opens_its_entry_alone(web, site):
    url = site.add("/", reference(ENTRIES["Texinfo"]))
    text = (await web.read(f"{url}#index-cast_off")).excerpts[0].text
    assert [ABOUT[name] in text for name in NAMES] == [False, True, False]


async def test_a_question_about_an_entry_s_version_gets_its_own(web, site):
    url = site.add("/", reference(ENTRIES["badge before the signature"] + "<p>Nothing else is changed by it.</p>" * 40))
    text = str(await web.read(url, query="Since which version is cast_off stable?"))
    assert re.search(r"cast_off.*\n> Stable since 1\.5\.0", text)


MAN_PAGE = """<b>NAME</b>\n       moor - tie a boat up\n\n<b>OPTIONS</b>\n       <b>--stern</b>
              Ties it by the stern.\n\n       <b>--bow</b>\n              Ties it by the bow.\n
<b>SEE ALSO</b>\n       sound(1)"""


@pytest.mark.parametrize("page_break", ["", "</pre><pre>"])
async def test_a_man_page_set_as_a_listing_has_sections_and_options(web, site, page_break):
    url = site.add("/", f"<title>moor(1)</title><pre>{MAN_PAGE.replace('<b>SEE', page_break + '<b>SEE')}</pre>")
    assert await opened(web, url, "--bow") == "--bow\n: Ties it by the bow."
    assert "sound(1)" in await opened(web, url, "see also")


async def test_a_man_page_that_an_article_shows_stays_a_listing(web, site):
    url = site.add("/", article(f"<pre>{MAN_PAGE}</pre>"))
    assert "```\nNAME\n" in str(await web.read(url))


def changelog(notes_each):
    notes = "".join(f"- Mended the {word} of boat {n}.\n" for n, word in enumerate(["oar", "sail"] * notes_each))
    return "".join(f"## 3.{minor}.0\n\n### Fixed\n\n{notes}- Last of 3.{minor}.\n\n" for minor in range(40, 0, -1))


async def test_a_question_about_two_versions_gets_every_release_between_them(web, site):
    url = markdown(site, changelog(3))
    for evidence in [
        (await web.read(url, query="What changed between 3.8 and 3.12?")).evidence,
        await web.deep_search("What changed between 3.8 and 3.12?", urls=[url]),
    ]:
        assert evidence.verdict == "answered"
        assert re.findall(r"Last of 3\.(\d+)", str(evidence))[:4] == ["12", "11", "10", "9"]


async def test_releases_that_do_not_fit_are_all_named_and_the_answer_is_partial(web, site):
    reading = await web.read(markdown(site, changelog(30)), query="What is new since version 3.30?")
    assert reading.evidence.verdict == "partial"
    assert re.findall(r"(?m)^> [-#]+ 3\.(\d+)", str(reading)) == [str(minor) for minor in range(40, 30, -1)]


@pytest.mark.parametrize("seed", range(4))
async def test_any_name_opens_a_part_of_the_page_or_is_refused(web, site, seed):
    dice = random.Random(seed)
    signs = ["moor", "Tide", "1.2", "2", "v", "--", " > ", "潮", "chapter ", "::", "`", "**", *" .()<>[]=,#…\\"]

    def name():
        return "".join(dice.choices(signs, k=dice.randint(1, 5)))

    forms = ["## {}", "{}\n: So.", "**{}**\n\nSo.", "- `{}`: So."]
    url = markdown(site, "\n\n".join(dice.choice(forms).format(name()) for _ in range(40)))
    for _ in range(60):
        try:
            reading = await web.read(url, section=name())
        except ReadError as error:
            assert error.kind == "no_section"
        else:
            assert reading.excerpts[0].text in reading.page.markdown


def test_a_route_s_own_anchor_opens_its_heading():
    page = Page(markdown="## Install\n\nOne.\n\n## Use\n\nTwo.")
    assert Navigator(page).locate(fragment="/guide?id=use").start == page.markdown.index("## Use")
    assert Navigator(page).locate(fragment="/guide") == PagePart(0, len(page.markdown))
