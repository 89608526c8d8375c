"""What is kept of a page, where, and for how long."""

import dataclasses
import email.utils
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


@pytest.mark.parametrize(("status", "headers"), [(302, {}), (303, {}), (307, {}), (301, {"Cache-Control": "no-cache"})])
async def test_a_redirect_that_changes_is_followed_anew(web, site, status, headers):
    lasting = {"Cache-Control": "max-age=9000", "Last-Modified": "Tue, 03 Mar 2026 08:00:00 GMT"}
    site.add("/1", Reply(article(), headers=lasting))
    site.add("/2", lambda asked: Reply(status=304) if asked.headers["If-Modified-Since"] else article(NEWS))
    url = site.add("/latest", redirect("/1", status, **headers))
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
    assert len(site.requests) == len(paths) + 3  # the redirect, which is followed each time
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


@pytest.mark.parametrize(("status", "headers"), [(301, {}), (308, {}), (302, {"Cache-Control": "max-age=600"})])
async def test_a_lasting_redirect_is_reused(web, site, status, headers):
    site.add("/new", article())
    url = site.add("/old", redirect("/new", status, **headers))
    for _ in range(2):
        await web.read(url)
    assert len(site.requests) == 2


@pytest.mark.parametrize(("unchanged_for", "lifetime"), [(0, 0), (2000, 200), (10**7, 3600)])
async def test_a_guessed_lifetime_is_a_tenth_of_the_pages_age(web, site, later, unchanged_for, lifetime):
    modified = email.utils.formatdate(time.time() - unchanged_for, usegmt=True)
    url = site.add("/", Reply(article(), headers={"Last-Modified": modified}))
    await web.read(url)
    site.add("/", article(NEWS))
    if lifetime:
        later(lifetime - 60)
        assert FACT in str(await web.read(url))
        later(61)
    assert "fell again" in str(await web.read(url))


def on_disk(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM entries WHERE key LIKE 'page:%'").fetchone()[0]


async def test_whatever_may_be_a_token_stays_off_the_disk(connect, site, public, tmp_path):
    site.add("*", article())
    web = connect(**public)
    plain = ["?id=42", "?page=2", "?title=Main_Page", "item?id=38471822", "questions/11227809/why-is-it-slow"]
    plain += ["3.11/library/http.html", "API/getElementById", "?q=late+frost&lang=en-GB", "wiki/Zürich", "docs/tokens"]
    for path in plain:
        await web.read(f"http://site.test/{path}")
    assert on_disk(tmp_path) == len(plain)
    secret = [f"?{name}=abc" for name in ("auth_code", "passcode", "otp", "tokenId", "api_token_v2")]
    secret += [
        "?x=9f8a7b6c5d4e",
        "?c=482913",
        "?u=WDJB-MJHT",
        "?zugang=kXq%2BZr7TbVw",
        "?kennwort=sommer",
        "?email=kim@tides.example",
        "share/550e8400-e29b-41d4-a716-446655440000",
        "verify/4829",
        "s/aB3xK9pQ/plan",
    ]
    secret += ["share/3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b", "d/eyJhbGciOiJIUzI1NiJ9.e30", "?zqxjkvbwpfgh"]
    secret += ["token/sunshine", "apiKey/horse/report", "reset-password/blue", "invitation/солнце", "token-sunshine"]
    secret += ["web/http://ann:sommer@wiki.example/"]
    for path in secret:
        await web.read(f"http://site.test/{path}")
        assert on_disk(tmp_path) == len(plain), path


@pytest.mark.parametrize("header", ["private, no-store", "no-store", "private, max-age=600"])
async def test_the_target_of_a_personal_redirect_stays_off_the_disk(connect, site, public, tmp_path, header):
    site.add("/report", Reply(article(), headers={"Cache-Control": "max-age=600"}))
    site.add("/hop", redirect("/report", 301))
    site.add("/mine", redirect("/hop", **{"Cache-Control": header}))
    refresh = '<html><meta http-equiv="refresh" content="0;url=/report">'
    site.add("/also-mine", Reply(refresh, headers={"Cache-Control": header}))
    for path in ("mine", "also-mine"):
        assert FACT in str(await connect(**public).read(f"http://site.test/{path}"))
    assert on_disk(tmp_path) == 0


async def test_a_reused_copy_gives_its_age(web, site, later):
    url = site.add("/", article())
    assert "this copy" not in str(await web.read(url))
    later(1200)
    assert "this copy is 20 min old" in str(await web.read(url))
