"""Where exploring starts, and the maps that it learns from."""

import pytest

from citelode import ReadError
from support.documents import PROSE
from support.site import Reply

pytestmark = pytest.mark.anyio

QUESTION = "How long does the battery last between charges?"
ANSWER = "The battery lasts ninety days between charges."


def page(text, links=()):
    items = "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in links)
    return f"<html><title>Gauge</title><main><h1>Gauge</h1><p>{text}</p><ul>{items}</ul></main>"


def sitemap(urls, root="urlset", prefix=""):
    locations = "".join(f"<{prefix}url><{prefix}loc>{url}</{prefix}loc></{prefix}url>" for url in urls)
    return Reply(f"<{prefix}{root}>{locations}</{prefix}{root}>", type="application/xml")


async def test_every_part_of_a_sitemap_index_is_used_or_counted(web, site):
    site.add("/", page(PROSE[0]))
    parts = [site.add(f"/part{n}.xml", sitemap([f"{site.url}/chapter{n}"], prefix="ns0:")) for n in range(20)]
    site.add("/part11.xml", sitemap([site.add("/battery", page(ANSWER))], prefix="ns0:"))
    site.add("/sitemap.xml", sitemap(parts, "sitemapindex", "ns0:"))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[site.url]))
    listed = await web.search(QUESTION, provider="site", sites=[site.url])
    assert "Of the site's sitemaps, 5 were not read" in str(listed)


async def test_llms_txt_at_the_root_serves_a_folder(web, site):
    site.add("/docs/", page(PROSE[0]))
    site.add("/llms.txt", Reply("- [Battery](/docs/a)\n- [Battery charges](/blog/b)", type="text/plain"))
    site.add("/docs/a", page(ANSWER))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[f"{site.url}/docs/"]))
    assert not site.asked("/blog/b")


@pytest.mark.parametrize("form", ["/{}/battery", "/{}-x1/battery", "/battery.{}.html", "/battery?hl={}"])
@pytest.mark.parametrize(("question", "language"), [(QUESTION, "en"), ("¿Cuánto dura la battery?", "es")])
async def test_of_a_pages_translations_one_is_read_in_the_questions_language(web, site, form, question, language):
    site.add("/", page(PROSE[0]))
    codes = [first + second for first in "bcdf" for second in "abefghi"] + ["es", "en"]
    site.add("/sitemap.xml", sitemap([site.url + form.format(code) for code in codes]))
    await web.deep_search(question, sites=[site.url])
    assert [request.target for request in site.requests if "battery" in request.target] == [form.format(language)]


async def test_departments_are_no_translations_and_a_choice_of_languages_leads_on(web, site):
    site.add("/", page(PROSE[0], [("/de/index.html", "Deutsch"), ("/fr/index.html", "Français")]))
    site.add("/de/index.html", page(PROSE[1], [("/hr/rules.html", "Rules"), ("/it/rules.html", "Rules")]))
    site.add("/it/rules.html", page(ANSWER))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[site.url]))


async def test_a_page_with_no_extension_stands_for_its_folder(web, site):
    start = site.add("/guide/install", page(PROSE[0], [("power", "Battery"), ("/shop/battery", "Battery")]))
    site.add("/guide/power", page(ANSWER))
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[start]))
    assert not site.asked("/shop/battery")


@pytest.mark.parametrize(("start", "below"), [("/guide/gauge", [("gauge/a.html", "A")]), ("/guide/v2", [])])
async def test_a_folder_or_a_version_with_no_slash_does_not(web, site, start, below):
    url = site.add(start, page(PROSE[0], [("power", "Battery"), *below]))
    await web.deep_search(QUESTION, sites=[url])
    assert not site.asked("/guide/power")


async def test_a_private_host_that_serves_only_http_is_asked_over_that(connect, site):
    site.add("/", page(ANSWER))
    web = connect(allow_private="wiki.corp.example", resolver=to_loopback)
    assert ANSWER in str(await web.deep_search(QUESTION, sites=[f"wiki.corp.example:{site.port}"]))
    with pytest.raises(ReadError):
        await web.deep_search(QUESTION, sites=[f"https://wiki.corp.example:{site.port}"])


async def to_loopback(host):
    return ["127.0.0.1"]


async def test_the_routes_of_an_app_are_pages(web, site, chromium):
    script = f"""const pages = {{"#/power": "{ANSWER} {PROSE[1]}", "#/lens": "{PROSE[2]}"}};
    document.querySelector("#app").innerHTML = `<h1>Gauge</h1><p>${{pages[location.hash] || "{PROSE[0]}"}}</p>
    <a href="#/power?id=top">Keeping it going</a> <a href="#/lens">Lens</a>`;"""
    site.add("/docs/", f'<html><title>Gauge</title><div id="app"></div><script>{script}</script>')
    for start in ("/docs/", "/docs/#/lens"):
        evidence = await web.deep_search(QUESTION, sites=[site.url + start])
        assert evidence.sources[0].url == f"{site.url}/docs/#/power"
