"""robots.txt, and the site's other files about itself."""

import time

import pytest

from citelode import ReadError, RefusedError
from citelode.fetch.http.robots_rules import crawl_delay_for
from support.documents import FACT, article
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio

BAN = "User-agent: Citelode\nDisallow: /private\n"


def soon():
    return time.monotonic() + 30


async def test_rules_hold_under_any_status_and_at_any_length(web, serve, fetch):
    long = BAN + "".join(f"Disallow: /archive/{n}/*.html$\n" for n in range(2000))
    for rules, status in ((BAN, 203), (BAN, 403), (BAN, 418), (long, 200)):
        site = serve({"/robots.txt": Reply(rules, status), "*": article()})
        with pytest.raises(RefusedError, match=r"robots\.txt forbids it"):
            await fetch(web, f"{site.url}/private", picked=True)
        assert FACT in (await fetch(web, f"{site.url}/open", picked=True)).page.markdown
        assert [request.path for request in site.requests] == ["/robots.txt", "/open"]


async def test_a_failing_robots_txt_is_remembered(connect, serve, fetch):
    web = connect(page_timeout=0.5)
    failing, silent = serve({"*": Reply(status=503)}), serve()
    silent.add("*", silent.hang)
    for site in (failing, silent):
        for n in range(3):
            with pytest.raises(RefusedError, match="cannot be had"):
                await fetch(web, f"{site.url}/{n}", picked=True)
        assert len(site.requests) == 1


async def test_a_robots_txt_that_loops_is_none_and_is_remembered(web, site, fetch):
    site.routes = {"/robots.txt": redirect("/robots.txt"), "*": article()}
    for n in range(3):
        assert FACT in (await fetch(web, f"{site.url}/{n}", picked=True)).page.markdown
    assert len(site.asked("/robots.txt")) == 11


@pytest.mark.parametrize(
    ("user_agent", "named", "applies"),
    [
        ("Mozilla/5.0 (compatible; Citelode/0.2)", "Citelode", True),
        ("Mozilla/5.0 (compatible; Citelode/0.2)", "Mozilla", False),
        ("Mozilla/5.0 (compatible; TeamBot/1)", "teambot", True),
        ("TeamBot/1", "TeamBot", True),
        ("TeamBot/1", "Citelode", True),
        ("TeamBot/1", "OtherBot", False),
    ],
)
def test_we_answer_to_our_name_under_any_user_agent(user_agent, named, applies):
    delay = crawl_delay_for(f"User-agent: {named}\nDisallow: /".encode(), "http://site.test/a", user_agent)
    assert (delay is None) == applies


async def test_a_resource_obeys_robots_and_is_cached_and_revalidated(web, site, later):
    site.add("/robots.txt", f"{BAN}Sitemap: {site.url}/map.xml")
    whole = Reply("<urlset></urlset>", headers={"ETag": '"1"', "Cache-Control": "max-age=60"})
    url = site.add("/map.xml", lambda asked: Reply(status=304) if asked.headers["If-None-Match"] else whole)
    reader, access = web._reader, web._access.picking()
    assert await reader.sitemaps(site.url, access, soon()) == (url,)
    for seconds, requests in ((0, 1), (0, 1), (90, 2)):
        later(seconds)
        assert (await reader.site_file(url, access, soon(), max_bytes=99)).data == b"<urlset></urlset>"
        assert len(site.asked("/map.xml")) == requests
    start = await reader.site_file(url, access, soon(), max_bytes=8)
    assert (start.data, start.cut) == (b"<urlset>", True)
    for path, kind in (("/private", "robots"), ("/llms.txt", "not_found"), ("/llms.txt", "not_found")):
        with pytest.raises(ReadError) as raised:
            await reader.site_file(site.url + path, access, soon(), max_bytes=99)
        assert raised.value.kind == kind
    assert len(site.asked("/llms.txt")) == 1
