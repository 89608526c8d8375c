"""Reaching every part of a request, going back for what is missing, and the caller's guess."""

from urllib.parse import unquote_plus

import pytest

from support.documents import FACT, PROSE, QUESTION, article, unrelated
from support.listing import listing

pytestmark = pytest.mark.anyio

WEIGHTS = {"Kestrel": 410, "Marlin": 520, "Osprey": 630, "Petrel": 740, "Tern": 850}
GUESS = "The zygomatic minimum temperature was recorded in degrees"


def fact(name):
    return f"The {name} gauge weighs {WEIGHTS[name]} grams."


def part(name):
    return f"How much does the {name} gauge weigh?"


def manual(name, links=""):
    return article(f"<p>{fact(name)}</p>{links}", title=f"{name} gauge")


@pytest.fixture
def provider(serve):
    return serve(listing([]))


@pytest.fixture
def searching(connect, provider):
    """A client whose provider gives `find(query)`."""

    def searching(find=lambda query: []):
        provider.add("/search", lambda asked: listing(find(asked.query["q"]))["/search"](asked))
        return connect(providers="searxng", searxng_urls=provider.url)

    return searching


def queries(provider):
    return [asked.query["q"] for asked in provider.asked("/search")]


async def test_each_subjects_own_page_is_read_although_all_searches_prefer_others(searching, site, provider):
    popular = [site.add(f"/{number}", unrelated(number)) for number in range(8)]
    own = {name: site.add(f"/{name}", manual(name)) for name in ("Kestrel", "Marlin", "Osprey")}
    web = searching(lambda query: popular + [url for name, url in own.items() if query == part(name)])
    evidence = await web.deep_search("Compare the gauges", parts=list(map(part, own)), depth="quick")
    assert all(fact(name) in str(evidence) for name in own)
    assert (evidence.verdict, len(queries(provider))) == ("answered", 4)


async def test_open_parts_get_three_further_searches_at_most(searching, site, provider):
    names = ("Kestrel", "Marlin", "Osprey")
    parts = [f"What is the {name} gauge's {point}?" for name in names for point in ("price", "height", "colour")]
    nothing = site.add("/", unrelated(0))
    await searching(lambda query: [nothing]).deep_search("Compare the gauges", parts=parts)
    _, *first = sorted(queries(provider)[:4], key=parts.__contains__)
    assert all(any(word in query for query in first) for word in (*names, "price", "height", "colour"))
    assert len(queries(provider)) == len(set(queries(provider))) == 7


@pytest.mark.parametrize("has_both", [False, True])
async def test_a_part_is_searched_for_alone_only_if_it_is_missing(searching, site, provider, has_both):
    def page(name, question):
        text = "".join(f"<p>{points[each]}</p>".format(name) for each in (points if has_both else [question]))
        return site.add(f"/{name}/{len(question)}", article(text, title=f"{name} gauge"))

    points = {
        "How much does the {} gauge weigh?": "The {} gauge weighs 410 grams.",
        "Which battery does the {} gauge take?": "The {} gauge takes one lithium battery.",
    }
    names = ("Kestrel", "Marlin")
    pages = {question.format(name): page(name, question) for name in names for question in points}
    web = searching(lambda query: [pages[query]] if query in pages else [])
    text = str(await web.deep_search("Compare the gauges", parts=list(pages)))
    assert all(answer.format(name) in text for name in names for answer in points.values())
    assert len(queries(provider)) == (3 if has_both else 5)


@pytest.fixture
def linked(site, serve):
    """Kestrel's page, which links to Marlin's on another site, which links to Osprey's."""
    elsewhere = serve()
    osprey = elsewhere.add("/osprey.html", manual("Osprey"))
    marlin = elsewhere.add("/marlin.html", manual("Marlin", f'<a href="{osprey}" title="Osprey"></a>'))
    links = f'<a href="/marlin/12/delete" title="Marlin"></a> <a href="{marlin}" title="Marlin"></a>'
    links += '<a href="/shop.html">Gauge shop</a>'
    return site.add("/kestrel.html", manual("Kestrel", links)), elsewhere


async def test_a_link_that_names_a_missing_part_is_followed_once(searching, site, linked):
    kestrel, elsewhere = linked
    parts = [part("Kestrel"), part("Marlin"), part("Osprey")]
    evidence = await searching(lambda query: [kestrel]).deep_search("Compare the gauges", parts=parts)
    assert fact("Marlin") in str(evidence)
    assert evidence.verdict == "partial"
    assert {asked.path for asked in site.requests + elsewhere.requests} == {
        "/robots.txt",
        "/kestrel.html",
        "/marlin.html",
    }


async def test_with_urls_or_sites_nothing_outside_is_gone_back_to(searching, site, provider, linked):
    kestrel, elsewhere = linked
    web = searching(lambda query: [kestrel, f"{elsewhere.url}/marlin.html"])
    parts = [part("Kestrel"), part("Marlin")]
    await web.deep_search("Compare the gauges", parts=parts, urls=[kestrel])
    assert (queries(provider), len(site.requests)) == ([], 1)
    await web.deep_search("Compare the gauges", parts=parts, sites=[site.url])
    await web.deep_search("Compare the gauges", parts=parts, sites=[f"-{elsewhere.url}"])
    assert not elsewhere.requests


async def test_a_page_does_not_lead_to_another_private_host(connect, site, provider):
    async def resolver(host):
        return ["127.0.0.1"]

    site.add("/marlin.html", manual("Marlin"))
    link = f'<a href="http://wiki.corp.example:{site.port}/marlin.html">Marlin</a>'
    provider.routes |= listing([site.add("/kestrel.html", manual("Kestrel", link))])
    web = connect(searxng_urls=provider.url, allow_private="127.0.0.1,wiki.corp.example", resolver=resolver)
    await web.deep_search("Compare the gauges", parts=[part("Kestrel"), part("Marlin")])
    assert not site.asked("/marlin.html")


async def test_a_site_and_a_folder_give_each_part_its_page(searching, site, tmp_path):
    pages = {
        f"Kestrel-gauge-weight-{number}": article(f"<p>Weigh the Kestrel gauge {number} times.</p>")
        for number in range(45)
    }
    pages |= {name: manual(name) for name in WEIGHTS}
    (tmp_path / "manual").mkdir()
    for name, text in pages.items():
        site.add(f"/{name}.html", text)
        (tmp_path / "manual" / f"{name}.html").write_text(text)
    site.add("/", article("".join(f'<li><a href="{name}.html">{name}</a></li>' for name in pages)))
    for where in ({"sites": [site.url]}, {"urls": [tmp_path / "manual"]}):
        evidence = await searching().deep_search("Kestrel gauge weights", parts=list(map(part, WEIGHTS)), **where)
        assert all(fact(name) in str(evidence) for name in WEIGHTS if name != "Kestrel")


@pytest.fixture
def large_manual(site, tmp_path):
    """The arguments for a site and for a folder, whose one page on the weather is last."""
    pages = {f"Pastry-{first}{second}": unrelated(first + second) for first in "abcdefgh" for second in "abcdefgh"}
    pages["Coldest-night"] = article()
    (tmp_path / "manual").mkdir()
    for name, text in pages.items():
        site.add(f"/{name}.html", text)
        (tmp_path / "manual" / f"{name}.html").write_text(text)
    site.add("/", f"<p>{PROSE[1]}</p>" + "".join(f'<li><a href="{name}.html">{name}</a></li>' for name in pages))
    return {"sites": [site.url]}, {"urls": [tmp_path / "manual"]}


async def test_the_guess_picks_pages_across_languages_and_a_wrong_one_hides_none(searching, large_manual):
    web = searching()
    for where in large_manual:
        guess = "The coldest night at the observatory measured degrees below zero"
        assert FACT in str(await web.deep_search("Wie kalt war die kälteste Nacht?", expect=guess, **where))
        wrong = "Pastry recipe: fold grams of flour into the butter and rest the dough"
        assert FACT in str(await web.deep_search(QUESTION, expect=wrong, **where))


async def test_the_guess_reaches_no_provider_and_no_site(searching, site, provider, linked):
    web = searching(lambda query: [linked[0]])
    parts = [f"What is the {name} gauge's {point}?" for name in ("Kestrel", "Marlin") for point in ("price", "height")]
    for arguments in ({}, {"parts": parts}, {"sites": [site.url]}, {"depth": "wide"}):
        await web.deep_search(QUESTION, expect=GUESS, **arguments)
    sent = [*provider.requests, *site.requests, *linked[1].requests]
    assert len(provider.asked("/search")) > 4
    assert not [each for each in sent if "zygomatic" in unquote_plus(f"{each.target} {each.headers} {each.body}")]


async def test_of_a_traceback_only_the_error_is_searched_for(searching, provider):
    await searching().deep_search(
        'Traceback (most recent call last):\n  File "/home/kim/payroll/run.py", line 3, in <module>\n    go(salaries)\n'
        "ValueError: too many values to unpack"
    )
    (query,) = queries(provider)
    assert "too many values" in query
    assert not any(word in query for word in ("kim", "payroll", "salaries"))


@pytest.mark.parametrize(
    "extras",
    [
        {"answers": [{"answer": FACT, "url": "https://atlas.example/ridge"}]},
        {"infoboxes": [{"infobox": "Ridge observatory", "id": "https://atlas.example/ridge", "content": FACT}]},
        {
            "infoboxes": [
                {
                    "infobox": "Ridge observatory",
                    "id": "https://atlas.example/ridge",
                    "attributes": [{"label": "Coldest night", "value": "31.4 degrees below zero"}],
                }
            ]
        },
    ],
)
async def test_a_direct_answer_or_an_infobox_is_evidence_under_its_source(connect, provider, extras):
    provider.routes |= listing([], **extras)
    web = connect(searxng_urls=provider.url)
    evidence = await web.deep_search(QUESTION)
    assert "31.4 degrees" in str(evidence)
    assert (evidence.sources[0].url, evidence.sources[0].snippet) == ("https://atlas.example/ridge", True)
    assert not (await web.deep_search(QUESTION, sites=["-atlas.example"])).sources


async def test_a_question_about_an_intranet_with_an_ordinary_name_goes_to_no_one(connect, site):
    async def resolver(host):
        asked.add(host)
        if host != "wiki.corp.example":
            raise OSError("no such host")
        return ["127.0.0.1"]

    asked = set()
    site.add("/hr/plans/", article())
    web = connect(allow_private="wiki.corp.example", resolver=resolver)
    await web.deep_search("Compare", parts=[QUESTION, part("Tern")], sites=[f"wiki.corp.example:{site.port}/hr/plans/"])
    assert asked == {"wiki.corp.example"}


async def test_the_most_parts_and_the_most_other_wordings_are_all_searched_for(searching, site, provider):
    parts = [f"How much does the model{number} gauge weigh?" for number in range(12)]
    wordings = [f"gauges of {year}" for year in range(2010, 2019)]
    nothing = site.add("/", unrelated(0))
    await searching(lambda query: [nothing]).deep_search("Compare the gauges", parts=parts, more_queries=wordings)
    assert set(queries(provider)) == {"Compare the gauges", *wordings, *parts}
