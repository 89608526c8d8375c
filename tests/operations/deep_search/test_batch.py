"""What becomes of each page between its address and the ranking."""

import asyncio
import threading
import time

import pytest

from citelode.evidence import selection
from support.documents import FACT, QUESTION, article, unrelated
from support.listing import listing
from support.site import Reply
from support.vendors import Doc, Keenable

pytestmark = pytest.mark.anyio


def quoted_from(page, passage):
    return " ".join(page.markdown[start:end] for start, end in passage.spans)


async def test_every_passage_opens_as_its_line_says_even_outside_the_main_content(web, site):
    menu = "<nav><h2>Menu</h2><ul>" + "".join(f'<li><a href="/{n}">Page {n}</a></li>' for n in range(9)) + "</ul></nav>"
    footer = "<footer><h2>Visiting</h2><p>The gate is locked at 21:30 each evening.</p></footer>"
    url = site.add("/", article(f"<h2>Records</h2><p>{FACT}</p>", after=footer).replace("<body>", f"<body>{menu}"))
    for question, answer, scope in [(QUESTION, FACT, "main"), ("When is the gate locked?", "21:30", "page")]:
        evidence = await web.deep_search(question, urls=[url])
        passage = evidence.sources[0].passages[0]
        assert passage.scope == scope
        assert f"\n{passage.pointer}\n" in str(evidence)
        assert answer in quoted_from((await web.read(url, scope=scope)).page, passage)
        assert answer in str(await web.read(url, scope=scope, section=passage.section))


async def test_a_named_address_is_waited_for_although_the_others_answer(web, site):
    dissent = article("<p>The coldest night at the observatory reached minus 58 degrees, a later check found.</p>")
    urls = [site.add("/a", article()), site.add("/b", unrelated(1)), site.add("/c", site.after(1.6, dissent))]
    assert "minus 58" in str(await web.deep_search(QUESTION, urls=urls))


async def test_a_page_that_breaks_the_ranking_costs_only_itself(web, site, monkeypatch, caplog):
    def fragile(page, **options):
        if page.url.endswith("/bad"):
            raise IndexError("out of range")
        return document(page, **options)

    document = selection.ChunkedPage
    monkeypatch.setattr(selection, "ChunkedPage", fragile)
    evidence = await web.deep_search(QUESTION, urls=[site.add("/bad", unrelated(0)), site.add("/good", article())])
    assert FACT in str(evidence)
    assert evidence.notes == (f"Not read: {site.url}/bad (it could not be ranked, which is a bug)",)
    assert "IndexError" in caplog.text


@pytest.fixture
def stuck(monkeypatch):
    """Holds each page whose address has `stuck` in it on its ranking thread, until `release` is set."""

    class Stuck:
        def __init__(self):
            self.pages = []
            self.release = threading.Event()

        def __call__(self, page, **options):
            if "stuck" in page.url:
                self.pages.append(page.url)
                self.release.wait(30)
            return document(page, **options)

    document, held = selection.ChunkedPage, Stuck()
    monkeypatch.setattr(selection, "ChunkedPage", held)
    yield held
    held.release.set()


async def test_at_the_deadline_the_call_packs_what_it_has(web, site, stuck, monkeypatch):
    good, slow = site.add("/good", article()), site.add("/stuck", unrelated(0))
    await web.deep_search(QUESTION, urls=[good])  # so that the page is cached, and the models are loaded
    monkeypatch.setattr("citelode.client._WAITING_SECONDS", 0.5)
    evidence = await web.deep_search(QUESTION, urls=[good, slow])
    assert FACT in str(evidence)
    assert any(note.startswith(f"Not read: {slow}") for note in evidence.notes)


async def test_a_cancelled_calls_queued_pages_are_never_ranked(web, site, stuck):
    urls = [site.add(f"/stuck{number}", unrelated(number)) for number in range(8)]
    call = asyncio.create_task(web.deep_search(QUESTION, urls=urls))
    while len(stuck.pages) < 2:
        await asyncio.wait([call], timeout=0.01)
    call.cancel()
    await asyncio.wait([call])
    stuck.release.set()
    assert FACT in str(await web.deep_search(QUESTION, urls=[site.add("/good", article())]))
    assert len(stuck.pages) == 2


async def test_the_providers_copy_answers_for_a_walled_page_and_is_marked(connect, serve, site):
    copy = "The observatory stands on the ridge above the town, and has kept records for long. " * 9 + f"\n\n{FACT}"
    walled = site.add("/walled", Reply(status=403))
    web = connect(**Keenable(serve(), [Doc(walled, "Ridge", "A ridge.", text=copy)]).settings)
    text = str(await web.deep_search(QUESTION))
    assert text.startswith(f"[1] Ridge · provider's copy · {walled}\n")
    assert FACT in text


async def test_a_comparison_searches_for_each_side(connect, serve, site):
    searxng = serve(listing([site.add("/", article())]))
    await connect(searxng_urls=searxng.url).deep_search("sloop vs ketch speed")
    asked = {request.query["q"] for request in searxng.asked("/search")}
    assert asked == {"sloop vs ketch speed", "sloop speed", "ketch speed"}


async def test_of_a_large_folder_only_the_likeliest_files_are_converted(web, tmp_path):
    folder = tmp_path / "manual"
    folder.mkdir()
    for number in range(80):
        (folder / f"{number}.html").write_text(unrelated(number))
    (folder / "ridge.html").write_text(article())
    (folder / "wide.txt").write_text("The gate is locked at 21:30 each evening.", encoding="utf-16")
    evidence = await web.deep_search(QUESTION, urls=[folder])
    assert FACT in str(evidence)
    assert evidence.pages_read < 30
    assert "21:30" in str(await web.deep_search("When is the gate locked?", urls=[folder]))


async def test_the_age_of_cached_copies_is_given_once(web, site, monkeypatch):
    lasting = {"Cache-Control": "max-age=86400"}
    urls = [site.add("/", Reply(article(), headers=lasting)), site.add("/b", Reply(unrelated(1), headers=lasting))]
    assert not (await web.deep_search(QUESTION, urls=urls)).notes
    await web.deep_search(QUESTION, sites=[site.url])
    later = time.time() + 1800
    monkeypatch.setattr(time, "time", lambda: later)
    for where in ({"urls": urls}, {"sites": [site.url]}):
        assert (await web.deep_search(QUESTION, **where)).notes == ("Cached copies were used, up to 30 min old",)


async def test_a_huge_file_that_does_not_lead_is_read_only_while_there_is_no_answer(web, tmp_path):
    for number in range(45):
        (tmp_path / f"{number}.html").write_text(unrelated(number))
    for number in range(5):
        (tmp_path / f"ridge{number}.html").write_text(article(f"<p>{FACT}</p><p>Gate {number} is locked at night.</p>"))
    (tmp_path / "index.txt").write_text("observatory, 12\n\nthe lowest gate, 40\n\n" + "zinc, 7; " * 120_000)
    assert (await web.deep_search(QUESTION, urls=[tmp_path])).chars_read < 1_000_000
    assert (
        await web.deep_search("Who locks the gate at night with a brass padlock?", urls=[tmp_path])
    ).chars_read > 1_000_000
