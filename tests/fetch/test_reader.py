"""One page costs only itself."""

import asyncio
import threading

import pytest

from support.documents import FACT, article
from support.programs import eventually
from support.site import Reply

pytestmark = pytest.mark.anyio


async def test_a_bug_costs_one_page_and_is_logged_without_its_address(connect, site, caplog):
    async def resolver(host):
        raise ZeroDivisionError(host)

    good = site.add("/", article())
    reading = await connect(resolver=resolver).read("http://unlucky.test/", more_urls=[good])
    assert "a bug" in reading.excerpts[0].error
    assert FACT in reading.excerpts[1].text
    assert "ZeroDivisionError" in caplog.text
    assert "in resolver" in caplog.text
    assert "unlucky" not in caplog.text


async def test_large_bodies_wait_for_a_place_without_holding_up_their_host(web, site, monkeypatch):
    monkeypatch.setattr("citelode.fetch.http.downloader._LARGE_BODY_BYTES", 5000)
    gate, start = threading.Event(), f"{FACT}\n".encode() * 500

    def body():
        yield start
        gate.wait(30)

    site.add("*", lambda asked: Reply(body(), type="text/plain"))
    urls = [f"{site.url}/{n}" for n in range(8)]
    large = asyncio.create_task(web.read(urls[0], more_urls=urls[1:]))
    await asyncio.to_thread(eventually, lambda: len(site.requests) == 8)
    assert FACT in str(await web.read(site.add("/small", article())))
    gate.set()
    assert all(FACT in excerpt.text for excerpt in (await large).excerpts)
    assert len(site.requests) == 8 + 1 + 5  # three had a place at once, and five asked again
