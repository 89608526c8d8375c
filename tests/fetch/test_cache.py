"""What is kept of a page, where, and for how long."""

import dataclasses
import sqlite3
import time
from contextlib import closing

import pytest

from citelode.convert.options import ConvertOptions
from citelode.fetch.options import ReadOptions
from support.documents import FACT, article, word
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio

NEWS = "<p>The record fell again this winter, by a whole degree.</p>"


async def test_a_second_process_reads_from_disk(connect, site, public):
    site.add("/", article(head='<meta property="article:published_time" content="2026-03-03">'))
    first = await connect(**public).read("http://site.test/")
    second = await connect(**public).read("http://site.test/")
    assert second.page == first.page
    assert second.page.date
    assert len(site.requests) == 1


async def test_keys_tell_nothing(connect, site, public, tmp_path):
    site.add("/", article())
    await connect(**public).read("http://site.test/")
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.sqlite3")) as database:
        keys = [key for (key,) in database.execute("SELECT key FROM entries")]
    assert keys
    assert not any("site" in key for key in keys)


@pytest.mark.parametrize("case", ["private address", "credentials"])
async def test_private_pages_stay_in_memory(connect, site, public, case):
    site.add("/", article())
    url = site.url if case == "private address" else "http://ann:sesame@site.test/"
    settings = {} if case == "private address" else public
    first = connect(**settings)
    await first.read(url)
    await first.read(url)
    assert len(site.requests) == 1
    await connect(**settings).read(url)
    assert len(site.requests) == 2


@pytest.mark.parametrize(
    ("validator", "question", "value"),
    [("ETag", "If-None-Match", '"v1"'), ("Last-Modified", "If-Modified-Since", "Tue, 03 Mar 2026 08:00:00 GMT")],
)
async def test_a_stale_page_is_revalidated(connect, site, validator, question, value):
    page = Reply(article(), headers={validator: value})
    url = site.add("/", lambda asked: Reply(status=304) if asked.headers[question] == value else page)
    web = connect(page_cache_ttl=0)
    assert await web.read(url) == await web.read(url)
    assert site.requests[1].headers[question] == value
    site.add("/", article(NEWS))
    assert "fell again" in str(await web.read(url))


@pytest.mark.parametrize(("settings", "header"), [({}, "no-store"), ({"cache": "off"}, None)])
async def test_nothing_is_kept_when_either_side_says_so(connect, site, settings, header):
    web, url = connect(**settings), site.add("/", Reply(article(), headers={"Cache-Control": header}))
    await web.read(url)
    await web.read(url)
    assert len(site.requests) == 2


async def test_refresh_replaces_the_copy(web, site):
    url = site.add("/", article())
    await web.read(url)
    site.add("/", article(NEWS))
    assert FACT in str(await web.read(url))
    assert "fell again" in str(await web.read(url, refresh=True))
    assert "fell again" in str(await web.read(url))


async def test_the_cache_can_be_cleared(connect, site, public):
    site.add("/", article())
    await connect(**public).read("http://site.test/")
    await connect().clear_cache()
    await connect(**public).read("http://site.test/")
    assert len(site.requests) == 2


async def test_the_sites_headers_set_the_lifetime(web, site, later):
    lifetimes = {"no-cache": 0, "max-age=0": 0, "max-age=60": 60, None: 3600, "public, max-age=7200": 7200}
    urls = {
        site.add(f"/{n}", Reply(article(), headers={"Cache-Control": header})): lifetime
        for n, (header, lifetime) in enumerate(lifetimes.items())
    }
    for url in urls:
        await web.read(url)
    site.routes = {"*": article(NEWS)}
    for step, elapsed in ((0, 0), (100, 100), (3900, 4000)):
        later(step)
        for url, lifetime in urls.items():
            assert ("fell again" in str(await web.read(url))) == (lifetime <= elapsed), (lifetime, elapsed)


async def test_a_304_renews_the_lifetime(web, site):
    first = Reply(article(), headers={"ETag": '"1"', "Cache-Control": "no-cache"})
    same = Reply(status=304, headers={"Cache-Control": "max-age=600"})
    url = site.add("/", lambda asked: same if asked.headers["If-None-Match"] else first)
    for _ in range(3):
        assert FACT in str(await web.read(url))
    assert len(site.requests) == 2


async def test_a_redirect_that_changes_is_followed_anew(web, site):
    lasting = {"Cache-Control": "max-age=9000", "Last-Modified": "Tue, 03 Mar 2026 08:00:00 GMT"}
    site.add("/1", Reply(article(), headers=lasting))
    site.add("/2", lambda asked: Reply(status=304) if asked.headers["If-Modified-Since"] else article(NEWS))
    url = site.add("/latest", redirect("/1", **{"Cache-Control": "no-cache"}))
    assert FACT in str(await web.read(url))
    site.add("/latest", redirect("/2"))
    assert "fell again" in str(await web.read(url))


async def test_an_etag_goes_back_byte_for_byte(web, site):
    for path, encoding in (("/a", "utf-8"), ("/b", "latin-1")):
        etag = '"café"'.encode(encoding).decode("latin-1")
        url = site.add(path, Reply(article(), headers={"ETag": etag, "Cache-Control": "no-cache"}))
        await web.read(url)
        site.add(path, Reply(status=304))
        assert FACT in str(await web.read(url))
        assert site.requests[-1].headers["If-None-Match"] == etag


async def test_private_replies_and_addresses_with_tokens_stay_off_the_disk(connect, site, public, tmp_path):
    site.add("/", article())
    site.add("/mine", Reply(article(), headers={"Cache-Control": "private, max-age=600"}))
    site.add("/signed", redirect("/?X-Amz-Signature=abc"))
    web = connect(**public)
    site.add("/;jsessionid=abc", article())
    queries = ["access_token=abc", "a=1&apiKey=abc", "PHPSESSID=abc", "ticket=abc", "auth[token]=abc", "pw=abc"]
    paths = ["/mine", "/signed", "/;jsessionid=abc", *(f"/?{query}" for query in queries)]
    for path in paths * 2:
        await web.read(f"http://site.test{path}")
    assert len(site.requests) == len(paths) + 1  # the redirect
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.sqlite3")) as database:
        assert not database.execute("SELECT key FROM entries").fetchall()


async def test_moving_around_a_page_reuses_it_for_five_minutes_and_then_notices_a_change(web, site, fetch, later):
    url = site.add("/", Reply(article(), headers={"Cache-Control": "no-cache"}))
    await fetch(web, url)
    site.add("/", Reply(article(NEWS), headers={"Cache-Control": "no-cache"}))
    later(200)
    recent = await fetch(web, url, reuse_recent=True)
    assert FACT in recent.page.markdown
    assert (recent.stale, recent.changed, round(recent.age, -2)) == (True, False, 200)
    for changed in (True, False):
        later(301)
        again = await fetch(web, url, reuse_recent=True)
        assert "fell again" in again.page.markdown
        assert (again.stale, again.changed) == (False, changed)


async def test_another_process_notices_a_change_in_a_page_that_may_not_be_stored(connect, site, public, fetch):
    site.add("/", Reply(article(), headers={"Cache-Control": "no-store"}))
    await fetch(connect(**public), "http://site.test/")
    site.add("/", Reply(article(NEWS), headers={"Cache-Control": "no-store"}))
    assert (await fetch(connect(**public), "http://site.test/", reuse_recent=True)).changed


async def test_a_document_is_whole_under_other_options_too(web, site):
    text = " ".join(f"Night {n} was cold." for n in range(400))
    for path, data in (("/a.docx", word(text)), ("/a.rtf", rf"{{\rtf1\ansi {text}\par}}".encode())):
        url = site.add(path, Reply(data, type="application/octet-stream"))
        for links in (False, True):
            assert "Night 399 was cold." in (await web.read(url, links=links)).page.markdown
        assert len(site.asked(path)) == 1


async def test_every_field_of_a_page_survives_the_cache(web, site, fetch):
    url = site.add("/", article('<h2 id="frost">Frost</h2><p>See <a href="/b">the notebook</a> for each night.</p>'))
    options = ReadOptions(conversion=ConvertOptions(scope="page", collect_links=True))
    made, cached = [await web._reader.read(url, web._access, options, time.monotonic() + 30) for _ in range(2)]
    assert made.links
    assert made.content_map
    assert made.anchors
    assert dataclasses.asdict(cached) == dataclasses.asdict(made)
    assert len(site.requests) == 1


async def test_html_is_fetched_only_for_options_that_need_it(web, site, fetch):
    markdown = Reply("# Frost\n\nThe site's own Markdown.", type="text/markdown")
    url = site.add("/", lambda asked: markdown if "markdown" in asked.headers["Accept"] else article())
    for _ in range(2):
        assert "own Markdown" in (await fetch(web, url, scope="page", markdown_will_do=True)).page.markdown
        assert FACT in (await fetch(web, url, scope="page")).page.markdown
    assert len(site.requests) == 2
