"""One page costs only itself."""

import asyncio
import threading

import pytest

from citelode import Client, ReadError, Settings
from citelode.core.meter import Meter
from citelode.fetch.libraries.package import Package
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


async def test_a_file_is_converted_again_only_after_an_edit(tmp_path):
    stages = []

    class Counting(Meter):
        def stage_took(self, stage, seconds):
            stages.append(stage)

    path = tmp_path / "notes.md"
    async with Client(Settings(cache="memory"), meter=Counting()) as web:
        for text, conversions in (("High tide.", 1), ("High tide.", 1), ("Neap tide.", 2)):
            path.write_text(text)
            assert text in str(await web.read(path))
            assert len(stages) == conversions
        with pytest.raises(ReadError, match="refused"):  # a string opens no file, whatever was read before
            await web.read(str(path))


async def test_an_idle_client_lets_go_of_files_and_libraries(connect, tmp_path):
    web, idle = connect(idle_seconds=1), asyncio.Event()
    path = tmp_path / "README.md"
    path.write_text("High tide.")
    library = (Package(ecosystem="npm", name="tides", version="1", folder=tmp_path, files=(path,)),)

    async def page_and_index():
        return (await web.read(path)).page, await web._reader.libraries.index_of(library)

    page, index = await page_and_index()
    web._workers.when_idle.append(idle.set)
    await asyncio.wait_for(idle.wait(), 30)
    later_page, later_index = await page_and_index()
    assert (later_page, later_index) == (page, index)
    assert later_page is not page
    assert later_index is not index
