"""Redirects, cookies, credentials, ceilings and refusals."""

import contextlib
import gzip
import itertools
import random
import zlib

import brotli
import httpx2
import pytest

from citelode import ReadError
from citelode.core.site_part import SiteFilter
from citelode.fetch.access import OutsideError
from support.documents import FACT, article, pdf
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress)]
)
async def test_compressed_pages_are_read(web, site, name, pack):
    url = site.add("/", Reply(pack(article().encode()), headers={"Content-Encoding": name}))
    assert FACT in str(await web.read(url))


async def test_links_resolve_against_where_the_redirects_ended(web, site):
    site.add("/b/c", article('<p>The <a href="d">second notebook</a> covers the years after the war.</p>'))
    reading = await web.read(site.add("/a", redirect("b/c", 301)), links=True)
    assert reading.page.url == f"{site.url}/b/c"
    assert f"({site.url}/b/d)" in str(reading)


async def test_a_location_in_raw_utf8_is_followed(web, site):
    site.add("/gelée", article())
    assert FACT in str(await web.read(site.add("/", redirect("/gelée".encode().decode("latin-1")))))


@pytest.mark.parametrize("loop", [redirect("/b"), '<html><meta http-equiv="refresh" content="0;url=/b">'])
async def test_loops_end(web, site, loop):
    site.add("/b", redirect("/a"))
    with pytest.raises(ReadError, match="redirect"):
        await web.read(site.add("/a", loop))


@pytest.mark.parametrize("target", ["file:///etc/hostname", "ftp://127.0.0.1/x", "http://[bad"])
async def test_a_redirect_cannot_leave_the_web(web, site, target):
    with pytest.raises(ReadError, match=r"only http and https|not a valid"):
        await web.read(site.add("/", redirect(target)))


async def test_cookies_last_for_one_read(web, site):
    site.add("/page", lambda asked: article() if asked.headers["Cookie"] == "pass=1" else redirect("/gate"))
    site.add("/gate", redirect("/page", **{"Set-Cookie": "pass=1; Path=/"}))
    assert FACT in str(await web.read(f"{site.url}/page"))
    await web.read(site.add("/other", article()))
    assert site.asked("/other")[0].headers["Cookie"] is None


async def test_credentials_reach_only_their_origin_and_no_output(web, serve):
    other = serve({"/": article()})
    site = serve({"/": redirect(other.url)})
    text = str(await web.read(f"http://ann:sesame@127.0.0.1:{site.port}/", more_urls=["http://ann:sesame@127.0.0.1:1"]))
    assert site.requests[0].headers["Authorization"] == "Basic YW5uOnNlc2FtZQ=="
    assert other.requests[0].headers["Authorization"] is None
    assert "sesame" not in text


@pytest.mark.parametrize("user", ["ann", "u"])  # one letter and a colon could be a drive
@pytest.mark.parametrize("scheme", ["http://", "ftp://", "//", ""])
@pytest.mark.parametrize("password", ["open http://sesame", "open sesame", "open[sesame]", "open/" * 99 + "sesame"])
async def test_no_part_of_a_password_is_printed_or_looked_up(connect, site, scheme, user, password):
    looked_up = []

    async def resolver(host):
        looked_up.append(host)
        return []

    web = connect(resolver=resolver, reranker="none")
    address = f"{scheme}{user}:{password}@wiki/page"
    good = site.add("/", article())
    with pytest.raises(ReadError) as alone:
        await web.read(address)
    listed = await web.read(good, more_urls=[address])
    asked = await web.deep_search("frost", urls=[address, good])
    for text in map(str, (alone.value, listed, asked)):
        assert "wiki/page" in text
        assert f"{user}:" not in text
        assert "sesame" not in text
    assert set(looked_up) <= {"wiki"}


@pytest.mark.parametrize("address", ["http://[::1", "http://[frost]/", "file://[frost/a.md", "http://a\u2100b/"])
async def test_a_malformed_address_costs_only_itself(connect, site, address):
    web = connect(reranker="none")
    good = site.add("/", article())
    assert FACT in str(await web.read(good, more_urls=[address]))
    text = str(await web.deep_search("coldest night", urls=[address, good]))
    assert FACT in text
    assert "not a valid address" in text or "only http and https" in text


async def test_we_say_who_we_are_and_ask_for_markdown_first(web, site):
    await web.read(site.add("/", article()))
    assert site.requests[0].headers["User-Agent"].startswith("Citelode/")
    assert site.requests[0].headers["Accept"].startswith("text/markdown")


@pytest.mark.parametrize("packed", [False, True])
async def test_an_endless_page_is_cut_and_says_so(connect, site, packed):
    chunks = itertools.chain([article().encode()], itertools.repeat(b"<p>and again, and again</p>" * 999))
    reply = Reply(map(gzip.compress, chunks), headers={"Content-Encoding": "gzip"}) if packed else Reply(chunks)
    text = str(await connect(max_page_bytes=50_000).read(site.add("/", reply), scope="page"))
    assert FACT in text
    assert "only its first 0.05 MB were read" in text


async def test_a_pdf_has_its_own_ceiling(connect, site):
    url = site.add("/", Reply(pdf([FACT]), type="application/octet-stream"))
    assert FACT in str(await connect(max_page_bytes=100).read(url))
    with pytest.raises(ReadError, match=r"too large.*CITELODE_MAX_DOCUMENT_BYTES"):
        await connect(max_document_bytes=100).read(url)


async def test_a_silent_site_times_out(connect, site):
    with pytest.raises(ReadError, match=r"timed out after 0\.2 s"):
        await connect(page_timeout=0.2).read(site.add("/", site.hang))


async def test_a_reply_cut_short_is_not_passed_off_as_whole(web, site):
    with pytest.raises(ReadError, match="closed before the reply was complete"):
        await web.read(site.add("/", Reply(iter([article().encode()]), headers={"Content-Length": 99_999})))


@pytest.mark.parametrize("status", [401, 403, 404, 410, 500, 503, 999])
async def test_an_error_page_is_an_error_and_is_not_cached(web, site, status):
    url = site.add("/", Reply(article(), status))
    with pytest.raises(ReadError, match=f"HTTP {status}"):
        await web.read(url)
    site.add("/", article())
    assert FACT in str(await web.read(url))


async def test_a_429_is_obeyed(web, site):
    url = site.add("/busy", Reply(status=429, headers={"Retry-After": "90"}))
    for refresh in (False, True):
        with pytest.raises(ReadError, match=r"429.*Try again in (8\d|90) s"):
            await web.read(url, refresh=refresh)
    assert len(site.requests) == 1


@pytest.mark.parametrize("status", [200, 403, 503])
async def test_a_bot_wall_is_reported_as_one(web, site, status):
    wall = "<html><title>Just a moment...</title><body><p>Verify you are human by completing the action below.</p>"
    with pytest.raises(ReadError, match="bot check"):
        await web.read(site.add("/", Reply(wall, status)))


@pytest.mark.parametrize("form", ["127.0.0.1:{}/a b", " <http://127.0.0.1:{}/a b> ", "[it](HTTP://127.0.0.1:{}/a%20b)"])
async def test_an_address_is_read_as_people_paste_it(web, site, form):
    site.add("/a b", article())
    assert FACT in str(await web.read(form.format(site.port)))


@pytest.mark.parametrize("url", ["http://", "http://a:99999/", "javascript:alert(1)", "http://[::1", "http://a\x00b/"])
async def test_a_bad_address_is_a_clear_error(web, url):
    with pytest.raises(ReadError, match=r"not a valid address|only http and https"):
        await web.read(url)


async def test_a_cookie_goes_back_byte_for_byte(web, site):
    for encoding in ("utf-8", "latin-1"):
        cookie = "city=München".encode(encoding).decode("latin-1")
        site.add(f"/{encoding}/page", article())
        url = site.add(f"/{encoding}/gate", redirect("page", **{"Set-Cookie": cookie}))
        assert FACT in str(await web.read(url))
        assert site.requests[-1].headers["Cookie"] == cookie


async def test_no_header_of_a_reply_is_taken_for_a_bug(web, site, caplog):
    names = ["Set-Cookie", "Location", "ETag", "Last-Modified", "Cache-Control", "Expires", "Date", "Age", "Vary"]
    names += ["Content-Type", "Content-Encoding", "Retry-After"]
    pieces = [
        "a=b",
        "max-age=",
        "expires=",
        "charset=",
        "9" * 400,
        "-1",
        "é",
        "\xff",
        '"',
        ";",
        ",",
        " ",
        "/",
        "[",
        "%",
    ]
    pieces += ["Tue, 03 Mar ", "2026 ", "99999 ", "0000 ", "08:00:00 ", "+9999", "http://", "xn--", ":", "@", "\\", "."]
    chance = random.Random(5)
    site.add("*", article())
    for n in range(150):
        headers = {name: "".join(chance.choices(pieces, k=chance.randint(1, 5))) for name in chance.sample(names, 4)}
        if "Location" in headers:  # it stays on this site
            headers["Location"] = f"/to/{headers['Location']}"
        url = site.add(f"/{n}", Reply("<p>Frost.</p>", chance.choice([200, 200, 302, 304]), headers=headers))
        for _ in range(2):
            with contextlib.suppress(ReadError):
                await web.read(url)
        assert not caplog.records, headers


async def test_a_read_that_is_held_to_a_folder_follows_no_redirect_out_of_it(web, site, fetch):
    within = SiteFilter.of([f"{site.url}/docs/"])
    site.add("/docs/new", article())
    assert FACT in (await fetch(web, site.add("/docs/old", redirect("new")), within=within)).page.markdown
    for n, way_out in enumerate([redirect("/blog"), '<html><meta http-equiv="refresh" content="0;url=/blog">']):
        with pytest.raises(OutsideError) as raised:
            await fetch(web, site.add(f"/docs/{n}", way_out), within=within)
        assert raised.value.target == f"{site.url}/blog"
    assert not site.asked("/blog")


async def test_a_frameset_says_which_addresses_hold_its_text(web, site):
    url = site.add("/manual/", '<html><frameset><frame src="menu.html"><frame src="/cover.html"></frameset>')
    with pytest.raises(ReadError, match=f"no text.*frames: {site.url}/manual/menu.html, {site.url}/cover.html"):
        await web.read(url)


@pytest.mark.parametrize(
    "login", ["ann:ab@y/z", "ann:ab@y.test/z", "ann:12/x", "ann.lee:80?x", "ann:a@b#c", "ann:a@b/"]
)
async def test_a_password_that_could_pass_for_a_host_is_refused(connect, site, login):
    async def resolver(host):
        raise AssertionError(f"a part of a login was looked up: {host}")

    with pytest.raises(ReadError, match=f"read http://127.0.0.1:{site.port}/a:.*Percent-encode"):
        await connect(resolver=resolver).read(f"http://{login}@127.0.0.1:{site.port}/a")
    assert not site.requests


@pytest.mark.parametrize("path", ["/@scope/pkg", "/pkg@1.2/a.js", "/mail?to=ann@example.org"])
async def test_an_at_sign_in_a_path_is_no_password(web, site, path):
    site.add("*", article())
    assert (await web.read(f"http://ann:ab%40y%2Fz@127.0.0.1:{site.port}{path}")).page.url == site.url + path


async def test_a_contact_goes_to_sites_and_to_no_provider(connect, site):
    web = connect(contact="ops@example.org")
    await web.read(site.add("/", article()))
    await web.network.ask(httpx2.Request("GET", site.url), 30)
    assert ["(+ops@example.org)" in request.headers["User-Agent"] for request in site.requests] == [True, False]
