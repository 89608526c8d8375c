"""Asking a site, through `deep_search` and `search`."""

import gzip
import re
import threading
from pathlib import Path

import pytest

from citelode import ReadError
from citelode.operations.explore.survey import ALLOWANCES
from support.documents import PROSE
from support.listing import listing
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio

GENERATED = Path(__file__).parents[2] / "fetch" / "sitemaps" / "generated"
QUESTION = "How long does the battery last between charges?"
ANSWER = "The battery lasts ninety days between charges."
UNANSWERABLE = "What is the default of zebra_stripe_width?"


def page(title, text="", links=()):
    items = "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in links)
    return f"<html lang=en><title>{title}</title><main><h1>{title}</h1><p>{text or PROSE[0]}</p><ul>{items}</ul></main>"


def chapters(site, folder, count):
    """Pages that answer nothing, and the links to them."""
    for number in range(count):
        site.add(f"{folder}/chapter{number}.html", page(f"Chapter {number}", f"{PROSE[number % 3]} ({number})"))
    return [(f"chapter{number}.html", f"Chapter {number}") for number in range(count)]


def paths(site):
    return [request.path for request in site.requests]


@pytest.fixture
def web(connect, serve):
    """Its one provider is down."""
    return connect(providers="searxng", searxng_urls=serve({"*": Reply(status=500)}).url)


async def test_each_generators_index_leads_to_a_page_that_nothing_links_to(web, site):
    for generator, setup in [
        ("sphinx-4", "guide/setup.html"),
        ("sphinx-9-dirhtml", "guide/setup/"),
        ("mkdocs-material", "guide/setup/"),
        ("zensical", "guide/setup/"),
        ("mdbook", "guide/setup.html"),
    ]:
        for file in (GENERATED / generator).rglob("*.*"):
            site.add(f"/{file.relative_to(GENERATED).as_posix()}", Reply(file.read_bytes(), type=None))
        front = site.add(f"/{generator}/", page("Tidewatch") + (GENERATED / generator / "index.html").read_text())
        url = site.add(f"/{generator}/{setup}", page("Setting up", ANSWER))
        (search,) = (await web.search(QUESTION, provider="site", sites=[front])).searches
        assert (search.hits[0].url, search.hits[0].title) == (url, "Setting up")
        assert not site.asked(f"/{generator}/{setup}")
        assert ANSWER in str(await web.deep_search(QUESTION, sites=[front]))
    assert not [path for path in paths(site) if "sitemap" in path]


async def test_llms_txt_and_nested_gzipped_sitemaps_lead_there_too(web, site):
    def generated(name):
        return (GENERATED / "mkdocs" / name).read_text().replace("https://tidewatch.example/v2", f"{site.url}/{folder}")

    folder = "a"
    site.add("/a/llms.txt", Reply(generated("llms.txt"), type="text/plain"))
    site.add("/a/guide/setup/index.md", Reply(f"# Setting up\n\n{ANSWER}", type="text/markdown"))
    folder = "b"
    site.add("/robots.txt", Reply(f"Sitemap: {site.url}/all.xml", type="text/plain"))
    site.add("/all.xml", f"<sitemapindex><sitemap><loc>{site.url}/b.xml.gz</loc></sitemap></sitemapindex>")
    site.add("/b.xml.gz", Reply(gzip.compress(generated("sitemap.xml").encode()), type="application/gzip"))
    site.add("/b/guide/setup/", page("Setting up", ANSWER))
    for folder in "ab":
        evidence = await web.deep_search(QUESTION, sites=[f"{site.url}/{folder}"])
        assert evidence.sources[0].url.startswith(f"{site.url}/{folder}/guide/setup/")


async def test_an_index_page_picks_the_page_and_a_second_question_costs_only_its_own(web, site):
    site.add("/docs/", page("Manual", links=[*chapters(site, "/docs", 60), ("terms.html", "Index")]))
    terms = '<dl><dt>battery, <a href="chapter57.html">57</a><dt>barnacles, <a href="chapter41.html">41</a></dl>'
    site.add("/docs/terms.html", terms)
    site.add("/docs/chapter57.html", page("Chapter 57", ANSWER))
    site.add("/docs/chapter41.html", page("Chapter 41", "Scrape barnacles off the float with a wooden spatula."))
    evidence = await web.deep_search(QUESTION, sites=[f"{site.url}/docs/"])
    assert (evidence.verdict, evidence.sources[0].title) == ("answered", "Chapter 57")
    assert len(site.requests) < 20
    site.requests.clear()
    assert "spatula" in str(await web.deep_search("How do I get barnacles off the float?", sites=[f"{site.url}/docs/"]))
    assert all(path.startswith("/docs/chapter") for path in paths(site))


async def test_the_walk_goes_on_through_links_until_it_is_answered(web, site):
    site.add("/", page("Home", links=[("parts.html", "Parts")]))
    site.add("/parts.html", page("Parts", PROSE[1], [("power.html", "Power")]))
    site.add("/power.html", page("Power", ANSWER, [("more.html", "More")]))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[site.url]))
    assert "/more.html" not in paths(site)


async def test_only_the_version_asked_for_is_requested_or_quoted(web, site, serve):
    elsewhere = serve()
    links = [("power.html", "Battery"), ("../3.11/power.html", "Battery"), ("moved.html", "Battery charges")]
    links += [(f"{elsewhere.url}/3.1/", "Battery"), ("old/power.html", "Battery"), ("private.html", "Battery")]
    site.add("/robots.txt", Reply("User-agent: *\nDisallow: /3.1/private", type="text/plain"))
    site.add("/3.1/index.html", page("Manual", links=links))
    site.add("/3.1/power.html", page("Power", ANSWER))
    site.add("/3.1/moved.html", redirect("/3.11/power.html"))
    site.add("/3.11/power.html", page("Power", "The battery lasts ten days between charges."))
    text = str(await web.deep_search(QUESTION, sites=[f"{site.url}/3.1/index.html", f"-{site.url}/3.1/old"]))
    assert ANSWER in text
    assert "ten days" not in text
    outside = {path for path in paths(site) if not re.match("/3.1/(?!old|private)", path)}
    assert outside == {"/robots.txt", "/llms.txt", "/sitemap.xml"}
    assert not elsewhere.requests


async def test_an_endless_site_costs_the_allowance_and_says_how_to_go_on(web, site):
    def endless(asked):
        number = len(site.requests)
        links = [(f"/calendar/{number}{n}.html", "Next day") for n in range(5)]
        links += [("a/", "Index"), (f"/{number}.png", "Picture"), ("/logout", "Default"), ("?action=edit", "Default")]
        return page(f"Day {number}", f"{PROSE[0]} {number}", links)

    site.routes["*"] = endless
    evidence = await web.deep_search(UNANSWERABLE, sites=[site.url], depth="quick")
    assert evidence.verdict != "answered"
    assert "depth=wide" in str(evidence)
    assert len(site.requests) <= ALLOWANCES["quick"].pages + ALLOWANCES["quick"].maps + 3
    assert not [each.target for each in site.requests if re.search("png|logout|action|a/a/a/", each.target)]


async def test_a_dead_page_or_a_broken_map_costs_only_itself(web, site):
    site.add("/", page("Home", links=[("dead.html", "Battery life"), ("power.html", "Power")]))
    site.add("/llms.txt", Reply(b"\x1f\x8b broken", type="text/plain"))
    site.add("/dead.html", site.hang)
    site.add("/power.html", page("Power", ANSWER))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[site.url]))


async def test_a_site_that_hangs_does_not_hold_up_the_providers_answer(connect, site, serve):
    site.add("/docs/", site.hang)
    url = site.add("/docs/power.html", page("Power", ANSWER))
    web = connect(providers="searxng", searxng_urls=serve(listing([url])).url)
    evidence = await web.deep_search(QUESTION, sites=[f"{site.url}/docs/"])
    assert ANSWER in str(evidence)
    assert "timed out" not in str(evidence)


async def test_a_site_that_cannot_be_entered_is_an_error_that_says_why(web, connect, site):
    site.add("/1.0/", redirect("/latest/"))
    with pytest.raises(ReadError, match=f"leads to {site.url}/latest/, which is outside"):
        await web.deep_search(QUESTION, sites=[f"{site.url}/1.0/"])
    site.requests.clear()
    guarded = connect(allow_private="", providers="searxng", searxng_urls=web.settings.searxng_urls)
    with pytest.raises(ReadError, match="CITELODE_ALLOW_PRIVATE"):
        await guarded.deep_search(QUESTION, sites=[site.url], depth="quick")
    assert not site.requests


async def test_a_miss_on_a_front_page_suggests_asking_the_site(web, site):
    front = site.add("/docs/", page("Manual", links=chapters(site, "/docs", 5)))
    assert f'sites=["{front}"]' in str(await web.deep_search(UNANSWERABLE, urls=[front]))


async def test_the_providers_pages_are_merged_and_held_to_the_part(connect, site, serve):
    site.add("/v1/", page("Manual", links=chapters(site, "/v1", 2)))
    unlinked = site.add("/v1/unlinked.html", page("Power", ANSWER))
    other_version = site.add("/v2/unlinked.html", page("Power", "The battery lasts ten days between charges."))
    explored = threading.Event()
    site.add("/v1/chapter0.html", lambda asked: explored.set() or page("Chapter 0"))
    routes = listing([other_version, unlinked])
    # An answer from the provider would end the walk early on a slow machine, so it comes once the walk is under way.
    searxng = serve(routes | {"/search": lambda asked: explored.wait(30) and routes["/search"](asked)})
    web = connect(providers="searxng", searxng_urls=searxng.url)
    evidence = await web.deep_search(QUESTION, sites=[f"{site.url}/v1"])
    assert [source.url for source in evidence.sources] == [unlinked]
    assert site.asked("/v1/chapter0.html")
    assert not site.asked("/v2/unlinked.html")


async def test_a_domain_is_explored_when_the_provider_finds_too_little(connect, site, serve, monkeypatch):
    site.add("/", page("Home", links=[("power.html", "Battery")]))
    site.add("/power.html", page("Power", ANSWER))
    # A bare domain has no port, so its start page is moved to the one that the test could get.
    monkeypatch.setattr("citelode.operations.explore.survey.start_url_of", lambda part: site.url + "/")
    evidence = await connect(providers="searxng", searxng_urls=serve(listing([])).url).deep_search(
        QUESTION, sites=["127.0.0.1"]
    )
    assert ANSWER in str(evidence)
    assert evidence.notes == ()


async def test_a_provider_that_hangs_or_is_not_set_up_does_not_matter(connect, site, serve):
    site.add("/", page("Power", ANSWER))
    hung = serve()
    hung.routes["*"] = hung.hang
    for web in (connect(providers="searxng", searxng_urls=hung.url), connect(providers="brave")):
        assert ANSWER in str(await web.deep_search(QUESTION, sites=[site.url]))


async def test_a_question_about_an_intranet_goes_to_no_default_provider(connect, site):
    site.add("/", page("Power", ANSWER))
    # The suite's guard fails a test that tries to leave loopback.
    assert (await connect().deep_search(UNANSWERABLE, sites=[site.url])).provider == "site"


@pytest.mark.parametrize(
    "front",
    [
        '<frameset cols="20%,80%"><frame src="menu.html"><frame src="cover.html"></frameset>',
        '<img src="plan.png" usemap="#plan"><map name="plan"><area href="menu.html"></map>',
    ],
)
async def test_a_front_page_with_no_text_still_leads_on(web, site, front):
    site.add("/manual/menu.html", page("Menu", links=[*chapters(site, "/manual", 30), ("power.html", "Battery")]))
    site.add("/manual/power.html", page("Battery", ANSWER))
    evidence = await web.deep_search(QUESTION, sites=[site.add("/manual/", f"<html><title>Manual</title>{front}")])
    assert ANSWER in str(evidence)


async def test_a_doxygen_manuals_contents_are_found_without_its_script(web, site):
    head = '<meta name="generator" content="Doxygen 1.9.4"/><link href="../../doxygen.css" rel="stylesheet"/>'
    site.add("/api/d1/d2/start.html", page("Start").replace("<title>", f"{head}<title>"))
    site.add("/api/pages.html", page("Related Pages", links=[*chapters(site, "/api", 30), ("power.html", "Battery")]))
    site.add("/api/power.html", page("Battery", ANSWER))
    start = site.add("/api/", redirect("/api/d1/d2/start.html"))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[start]))


async def test_a_slow_page_that_was_left_behind_is_waited_for_if_nothing_else_answers(web, site, monkeypatch):
    monkeypatch.setattr("citelode.operations.deep_search.waiting._UNANSWERED_SECONDS", 0)
    moved_on = threading.Event()
    site.add("/", page("Home", links=[("power.html", "Battery"), *chapters(site, "", 6)]))
    site.add("/chapter5.html", lambda asked: moved_on.set() or page("The second batch"))
    site.add("/power.html", lambda asked: moved_on.wait(30) and page("Power", ANSWER))
    evidence = await web.deep_search(QUESTION, sites=[site.url])
    assert ANSWER in str(evidence)
    assert "too slow" not in str(evidence)
