"""`deep_search` from the search to the text, with the real model."""

import asyncio
import json
import threading

import pytest

from citelode import ReadError, SearchError
from citelode.core.output import printed
from citelode.operations.deep_search import batch, waiting
from citelode.operations.deep_search.sources import search
from support.documents import FACT, QUESTION, article, pdf, unrelated
from support.listing import listing
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """On a busy machine every page is slow. So nothing is given up or replaced by the clock, unless a test asks."""
    monkeypatch.setattr(batch, "FIRST_LOOK_SECONDS", 30)
    monkeypatch.setattr(waiting, "_UNANSWERED_SECONDS", 30)
    monkeypatch.setattr(search, "_MAX_WAIT_SECONDS", dict.fromkeys(search._MAX_WAIT_SECONDS, 30))


@pytest.fixture
def watchful(unhurried, monkeypatch):
    """The evidence is looked at early, but only a sure answer ends the wait."""
    monkeypatch.setattr(batch, "FIRST_LOOK_SECONDS", 0.2)


@pytest.fixture
def results(connect, serve, site):
    """Serves `pages` at /0, /1 and so on, and returns a client whose search finds them in that order."""

    def results(*pages, hits=None, **settings):
        found = [{"url": site.add(f"/{n}", page)} | (hits or {}).get(n, {}) for n, page in enumerate(pages)]
        return connect(searxng_urls=serve(listing(found)).url, **settings)

    return results


async def test_the_answer_comes_under_its_source_and_the_rest_stays_out(results, site):
    dated = article(head='<meta property="article:published_time" content="2026-03-03T08:00:00Z">')
    text = str(await results(unrelated(0), dated, unrelated(2)).deep_search(QUESTION, max_chars=700))
    assert text.startswith(f"[1] The ridge observatory · 2026-03-03 · {site.url}/1\n")
    assert FACT in text
    assert "flour" not in text
    assert len(text) <= 700
    assert all(word in text.splitlines()[-1] for word in ("3 pages", "tokens", "searxng"))


@pytest.mark.parametrize(("depth", "pages"), [("quick", 6), ("normal", 12), ("wide", 20)])
async def test_each_depth_reads_its_number_of_pages(results, depth, pages):
    assert (await results(*map(unrelated, range(20))).deep_search("flour", depth=depth)).pages_read == pages


async def test_a_failed_page_is_named_stood_in_for_and_replaced(results, site):
    web = results(Reply(status=404), *map(unrelated, range(1, 9)), hits={0: {"content": FACT}})
    evidence = await web.deep_search(QUESTION, depth="quick")
    assert f"Not read: {site.url}/0 (HTTP 404 Not Found)" in evidence.notes
    assert evidence.sources[0].snippet
    assert "snippet only" in str(evidence)
    assert site.asked("/6")
    assert not site.asked("/7")


async def test_a_stalled_page_is_not_waited_for_once_the_evidence_is_strong(results, site, watchful):
    evidence = await results(unrelated(0), site.hang, article(), unrelated(3), unrelated(4)).deep_search(QUESTION)
    assert FACT in str(evidence)
    assert f"Not read: {site.url}/1 (too slow, not waited for)" in evidence.notes


async def test_a_slow_page_is_waited_for_while_the_answer_is_missing(results, site, watchful):
    on_topic = article("<p>Cold nights at the observatory are common, and visitors should dress warmly.</p>")
    web = results(on_topic, unrelated(1), site.after(2, article()), unrelated(3), unrelated(4))
    assert FACT in str(await web.deep_search(QUESTION))


async def test_the_most_promising_result_is_waited_for_although_the_others_look_fair(results, site, watchful):
    fair = article("<p>The coldest night at the observatory usually comes in January or February.</p>")
    pages = fair, site.after(2, article()), unrelated(2), unrelated(3), unrelated(4)
    web = results(*pages, hits={1: {"title": "Coldest night on record at the observatory"}})
    assert FACT in str(await web.deep_search("What is the record for the coldest night at the observatory?"))


async def test_lower_results_are_tried_while_a_page_stalls(results, site, watchful):
    web = results(site.hang, *map(unrelated, range(1, 6)), article())
    assert FACT in str(await web.deep_search(QUESTION, depth="quick"))


async def test_a_pdf_is_read_like_the_others(results):
    text = str(
        await results(unrelated(0), Reply(pdf(["Preface."], [FACT]), type="application/pdf")).deep_search(QUESTION)
    )
    assert FACT in text
    assert "Page 2" in text


async def test_one_huge_page_does_not_hide_the_answer(results):
    huge = Reply("The night was long and the dough had to rest until morning.\n\n" * 70_000, type="text/plain")
    assert FACT in str(await results(huge, article()).deep_search(QUESTION))


async def test_nothing_relevant_is_said_not_padded(results):
    evidence = await results(*map(unrelated, range(3))).deep_search("Which moon of Saturn has methane lakes?")
    assert not evidence.sources
    assert str(evidence).startswith("Not found: `Saturn` is in none of the 3 pages.")


async def test_a_search_that_finds_nothing_says_so(results):
    assert "The search found no pages" in str(await results().deep_search(QUESTION))


async def test_the_providers_date_serves_when_the_page_has_none(results):
    web = results(article(), hits={0: {"publishedDate": "2026-03-04T10:00:00"}})
    assert str((await web.deep_search(QUESTION)).sources[0].date) == "2026-03-04"


async def test_robots_txt_binds_the_pages_that_we_pick_but_not_those_named(results, site):
    site.add(
        "/robots.txt", Reply("User-agent: *\nDisallow: /0\n\nUser-agent: citelode\nDisallow: /1\n", type="text/plain")
    )
    web = results(unrelated(0), article(), redirect("/1"))
    evidence = await web.deep_search(QUESTION)
    assert f"Not read: {site.url}/1 (robots.txt forbids it)" in evidence.notes
    assert [len(site.asked(path)) for path in ("/robots.txt", "/0", "/1")] == [1, 1, 0]
    assert FACT in str(await web.deep_search(QUESTION, urls=[f"{site.url}/1"]))


async def test_a_failing_robots_txt_means_keep_out(results, site):
    site.add("/robots.txt", Reply(status=503))
    await results(article()).deep_search(QUESTION)
    assert not site.asked("/0")


async def test_no_provider_is_an_error_that_says_what_to_try(connect):
    with pytest.raises(SearchError, match=r"(?s)searxng.*could not connect.*Check the network"):
        await connect(searxng_urls="http://127.0.0.1:1").deep_search(QUESTION)


async def test_json_fits_the_budget_too(results):
    web = results(article(), unrelated(1))
    text = printed(await web.deep_search(QUESTION, format="json", max_chars=900), "json")
    assert len(text) <= 900
    assert FACT in json.loads(text)["sources"][0]["passages"][0]["text"]


async def test_after_a_cancelled_call_the_client_closes_with_nothing_running(results, site):
    web, before = results(site.hang, site.hang), asyncio.all_tasks()
    call = asyncio.create_task(web.deep_search(QUESTION))
    while len(site.requests) < 3:
        await asyncio.wait([call], timeout=0.01)
    call.cancel()
    await asyncio.wait([call])
    assert call.cancelled()
    await web.aclose()  # until then, the downloads may finish into the cache
    assert asyncio.all_tasks() == before


async def test_files_and_folders_are_read_without_a_search(connect, tmp_path):
    notes = tmp_path / "my notes"
    (notes / "deep" / ".git").mkdir(parents=True)
    (notes / "deep" / "RIDGE.HTM").write_text(article(), encoding="utf-16")
    (notes / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (notes / "broken.pdf").write_bytes(b"%PDF-1.4")
    for hidden in (".env", "deep/.git/config"):
        (notes / hidden).write_text("The coldest night password is sesame.")
    evidence = await connect().deep_search(QUESTION, urls=[notes, notes / "deep" / "RIDGE.HTM"])
    assert FACT in str(evidence)
    assert evidence.pages_read == 1
    assert [note.rpartition("broken.pdf")[2] for note in evidence.notes] == [" (the PDF is damaged or incomplete)"]


@pytest.mark.parametrize("name", ["absent.md", "docs/absent.txt", "./absent"])
async def test_a_missing_file_is_an_error_and_no_look_up(connect, name):
    with pytest.raises(ReadError, match="no such file"):
        await connect().deep_search(QUESTION, urls=name)


async def test_an_empty_folder_is_an_error(connect, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(ReadError, match="No document was found"):
        await connect().deep_search(QUESTION, urls=[tmp_path / "empty"])


async def test_filters_that_need_a_search_are_reported_unused(connect, site):
    evidence = await connect().deep_search(QUESTION, urls=[site.add("/", article())], freshness="week")
    assert "Not applied, since nothing was searched: freshness" in evidence.notes


async def test_read_top_adds_pages_after_the_results(results, site):
    web = results(article(), Reply(status=404), unrelated(2))
    text = str(await web.search("ridge", read_top=2))
    assert text.index("Result 3") < text.index(FACT) < text.index("HTTP 404")
    assert not site.asked("/2")
    assert len(str(await web.search("ridge", read_top=2, max_chars=700))) <= 700


async def test_an_abandoned_download_gives_way_to_the_next_calls_pages(results, site, watchful):
    web = results(site.hang, article(), *map(unrelated, range(4)))
    await web.deep_search(QUESTION)
    all_four = threading.Barrier(4, timeout=10)

    def with_the_others(asked):
        all_four.wait()
        return article()

    urls = [site.add(f"/next{number}", with_the_others) for number in range(4)]
    assert (await web.deep_search(QUESTION, urls=urls)).pages_read == 4
