"""Which links are followed, seen from the site's log."""

import pytest

from citelode import ReadError
from support.documents import PROSE
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio

ANSWER = "The battery lasts ninety days between charges."
ACTIONS = {
    "nofollow": '<a rel="external nofollow" href="/battery.html">Battery</a>',
    "by its address": '<a href="/pages/12/delete">x</a> <a href="/delete.php?id=12">Battery</a>'
    '<a href="/admin/restart">Restart the battery</a> <a href="/users/sign_out">Bye</a>',
    "Rails, htmx, Drupal": '<a data-turbo-method="delete" href="/pages/12">Battery</a>'
    '<a hx-post="/p" href="/pages/13">Battery</a>'
    '<a data-confirm="Sure?" href="/pages/14">Battery</a> <a class="btn btn-danger" href="/pages/15">Battery</a>',
    "a dialog": '<a onclick="return confirm(\'Sure?\')" href="/pages/12">Battery</a>',
    "a token": '<a href="/battery.php?sesskey=Zq81x">Battery</a> <a href="/?_wpnonce=1f&p=12">Battery</a>',
    "an order in the query": '<a href="/index.php?title=Battery&tehtava=poista">Battery</a>'
    '<a href="/?page=logout">Bye</a>',
    "ASP.NET, MediaWiki": '<a href="/Account/LogOff">Bye</a> <a href="/Pages/Delete/12">Battery</a>'
    '<a href="/wiki/Special:UserLogout">Bye</a> <a href="/deleteBattery.do">Battery</a>',
    "known languages": '<a href="/akku/loeschen">Battery löschen</a> <a href="/x/5">Supprimer battery</a>',
    "unknown languages": '<a href="/sivut/12/poista">Poista battery</a> <a href="/poista/12">Poista</a>'
    '<a href="/hallinta/kaynnista">Käynnistä</a> <a href="/torles.php?id=3">Kuka</a> <a href="/kirjaudu-ulos">Ulos</a>',
    "an unknown verb beside its record": '<p>Battery charges: <a href="/battery/recondition">Recondition</a></p>',
    "an unknown verb and its object": '<a href="/batteries/condition">Condition batteries</a>'
    '<a href="/battery/swapout">Swap out the battery</a> <a href="/doCalibrate.action?id=3">Calibrate battery</a>'
    '<a href="/cells/discharge/3">Discharge battery</a>',
    "a record in a manual's folder": '<a href="/kb/12/delete">Delete battery</a> <a href="/faq/3/lock">Battery</a>',
    "icons": '<a href="/x/12"><i class="fa fa-x"></i></a> <a href="/y/12">🗑</a>'
    '<a href="/pages/12" title="Delete"><svg></svg></a>',
    "a button on each row": "".join(f'<a href="/havita/{row}">Roskiin</a>' for row in range(9)),
    "a toolbar": "".join(f'<a href="/tools/{verb}">{verb}</a>' for verb in ("purge", "nuke", "zap", "bounce", "drain")),
    "named like an index": '<a href="/reindex">Rebuild index</a>',
    "a form": '<form action="/battery"><button formaction="/charges">Battery</button></form>',
    "a long name": '<a href="/battery/mark-all-as-read">Mark all batteries read</a>'
    '<a href="/unsubscribe/0f8fad5b-d9cb-469f-a165-70867728950e">Battery mail</a>'
    '<a href="/remove/the-long-title-of-a-post">Trash</a>',
    "a static name": '<a href="/logout.html">Log out</a>',
}


def page(text, links="", head=""):
    return f"<html lang=en><title>Harbour</title>{head}<main><h1>Harbour</h1><p>{text}</p>{links}</main>"


def pages_asked(site):
    return {request.target for request in site.requests} - {"/", "/robots.txt", "/llms.txt", "/sitemap.xml"}


@pytest.mark.parametrize("links", ACTIONS.values(), ids=ACTIONS)
async def test_no_link_that_acts_is_requested_even_when_nothing_answers(web, site, links):
    site.add("/", page(PROSE[0], f'{links} <a href="/pages/7">Tides</a>'))
    evidence = await web.deep_search("How long does the battery last between charges?", sites=[site.url])
    assert pages_asked(site) == {"/pages/7"}
    assert "<form" in links or "Links not followed" in str(evidence)


@pytest.mark.parametrize("target", ["/pages/12/delete", "/logout", "/index.php?action=purge"])
async def test_a_redirect_to_an_action_is_not_followed(web, site, target):
    site.add("/", page(PROSE[0], '<a href="/battery.html">Battery</a> <a href="/charges.html">Charges</a>'))
    site.add("/battery.html", redirect(target))
    site.add("/charges.html", f'<meta http-equiv="refresh" content="0; url={target}">')
    await web.deep_search("How long does the battery last between charges?", sites=[site.url])
    assert pages_asked(site) == {"/battery.html", "/charges.html"}


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/cli/login", "login"),
        ("/docs/12/sql/delete", "delete"),
        ("/docs/12/vacuum", "vacuum"),
        ("/sql-delete.html", "DELETE"),
        ("/team/how-to-delete", "Deleting"),
        ("/dotnet/gauge.dispose?view=net-8.0", "Dispose"),
        ("/wiki/Restart", "Restart"),
        ("/api/search.html", "search"),
        ("/builtins/print.html", "print"),
        ("/frameworks/next.js", "Next.js"),
        ("/api/Array.map", "Array.map"),
        ("/pmwiki.php?n=Main.Gauge", "Gauge"),
        ("/faq.php?action=show&id=4", "Gauge"),
        ("/gear/gauge", "Gauge alarm"),
        ("/chapter/3", "Chapter 3, Gauge"),
    ],
)
async def test_a_manuals_page_is_read_whatever_its_subject(web, site, path, name):
    fact = f"{name} waits for ninety seconds before it gives up."
    site.add("/", page(PROSE[0], f'<a href="{path}">{name}</a>'))
    site.add(path.partition("?")[0], page(fact))
    assert fact in str(await web.deep_search(f"How long does {name} wait before it gives up?", sites=[site.url]))


@pytest.mark.parametrize(
    "path",
    [
        "/pages/12",
        "/wiki/Power",
        "/doku.php?id=gauge:power",
        "/index.php?title=Power",
        "/docs/power",
        "/gauge/power",
    ],
)
async def test_a_wikis_page_is_read_although_its_link_has_no_word_of_the_question(web, site, path):
    others = "".join(f'<a href="/gauge/{name}">{name}</a>' for name in ("float", "lens", "mount", "tides"))
    head = '<meta name="robots" content="noindex, nofollow">'
    site.add("/", page(PROSE[0], f'<a href="{path}">Keeping it going</a> {others} <a href="/logout">Bye</a>', head))
    site.add(path.partition("?")[0], page(ANSWER))
    assert ANSWER in str(await web.deep_search("How long does the battery last between charges?", sites=[site.url]))


async def test_the_sites_own_map_vouches_for_a_page(web, site):
    site.add("/", page(PROSE[0], '<a rel="nofollow" href="/battery/reset">Reset</a>'))
    site.add("/sitemap.xml", Reply(site.add("/battery/reset", page(ANSWER)), type="text/plain"))
    assert ANSWER in str(await web.deep_search("How long does the battery last between charges?", sites=[site.url]))


async def test_a_folder_is_looked_up_in_the_sitemap_at_the_root(web, site):
    site.add("/docs/", page(PROSE[0]))
    site.add("/sitemap.xml", Reply(site.add("/docs/battery", page(ANSWER)), type="text/plain"))
    assert ANSWER in str(await web.deep_search("How long does the battery last?", sites=[site.url + "/docs/"]))


@pytest.mark.parametrize("path", ["", "/hr/"])
async def test_an_intranet_with_a_name_of_one_word_is_explored(connect, site, path):
    async def resolver(host):
        return ["127.0.0.1"]

    site.add("*", page(ANSWER))
    web = connect(allow_private="wiki", resolver=resolver, files=False)
    assert ANSWER in str(await web.deep_search("How long does the battery last?", sites=[f"wiki:{site.port}{path}"]))
    with pytest.raises(ReadError, match="write http://"):
        await web.read(f"wiki:{site.port}/other")


@pytest.mark.parametrize(
    "maps",
    [
        {"/sitemap.xml": "<urlset><url><loc>/gear/power</loc></url></urlset>"},
        {"/sitemap.xml": "/gear/power"},
        {"/sitemap.xml": "<sitemapindex><loc>gear/map.xml</loc>", "/gear/map.xml": "<urlset><loc> power </loc>"},
        {"/robots.txt": "Sitemap: gear/map.xml", "/gear/map.xml": "<urlset><loc>../gear/power</loc>"},
    ],
)
async def test_a_sitemaps_relative_addresses_count_from_where_it_is(web, site, maps):
    site.add("/", page(PROSE[0]))
    site.add("/gear/power", page(ANSWER))
    for path, text in maps.items():
        site.add(path, Reply(text, type="text/plain"))
    assert ANSWER in str(await web.deep_search("How long does the battery last between charges?", sites=[site.url]))
