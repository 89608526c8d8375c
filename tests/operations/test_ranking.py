"""What the caller sees of named pages, of wide scripts, and of a busy server."""

import asyncio
import threading
import time

import pytest

from citelode import Client, Page, Settings
from citelode.core.meter import Meter
from citelode.evidence.pack.options import PackOptions
from citelode.operations import ranking
from support.documents import FACT, QUESTION, article, unrelated
from support.site import Reply

pytestmark = pytest.mark.anyio

FILLER = "\n\n".join(f"Berth {n} has water and power, and a ladder at its far end." for n in range(30))


def markdown(text):
    return Reply(text.encode(), type="text/markdown; charset=utf-8")


@pytest.fixture
def harbours(site):
    facts = {"north": "The harbour is 4 metres deep.", "south": "The harbour is 7 metres deep.", "east": "Gulls nest."}
    return [site.add(f"/{name}.md", markdown(f"# {name} quay\n\n{FILLER}\n\n{fact}")) for name, fact in facts.items()]


async def test_every_named_page_is_quoted_or_said_to_have_nothing(connect, harbours):
    evidence = await connect().deep_search("How deep is the harbour?", urls=harbours)
    assert "4 metres" in str(evidence)
    assert "7 metres" in str(evidence)
    assert evidence.notes == ("Nothing more found in east.md",)
    assert evidence.verdict == "answered"


async def test_a_question_about_each_page_is_partial_while_one_has_nothing(connect, harbours):
    evidence = await connect().deep_search("How deep is each of these harbours?", urls=harbours)
    assert str(evidence).startswith('Partial: no clear answer to "east.md"')
    assert sorted(part.verdict == "answered" for part in evidence.parts) == [False, True, True]


async def test_a_question_about_each_page_is_partial_while_one_is_unread(connect, harbours, site):
    question = "How deep is each of these harbours?"
    assert (await connect().deep_search(question, urls=harbours[:2])).verdict == "answered"
    evidence = await connect().deep_search(question, urls=[*harbours[:2], f"{site.url}/gone.md"])
    assert str(evidence).startswith("Partial: 1 page of those named could not be read.")


async def test_many_pages_with_nothing_are_counted(connect, site):
    others = [site.add(f"/a-long-name-for-a-page-about-baking-{n}", unrelated(n)) for n in range(7)]
    evidence = await connect().deep_search(QUESTION, urls=[site.add("/ridge", article()), *others])
    assert evidence.notes == ("Nothing more found in the other 7 pages",)


async def test_a_short_page_comes_whole_even_if_nothing_in_it_fits(connect, site):
    address = site.add("/status.md", markdown("# Status\n\nAll systems go.\n\n## Next\n\nMaintenance on Friday."))
    reading = await connect().read(address, query="Is retry_budget exceeded?")
    assert reading.evidence.verdict == "uncertain"
    assert all(line in str(reading) for line in ("All systems go.", "Maintenance on Friday."))


async def test_the_default_length_allows_for_wide_scripts(connect, site):
    steps = "\n".join(f"{n}. 手順{n}では{'灯台の電球を外して新しい物に交換します' * 8}。" for n in range(1, 31))
    address = site.add("/ja.md", markdown(f"# 灯台の電球の交換\n\n灯台の電球を交換する手順:\n\n{steps}"))
    parts = ["灯台の電球を交換する手順", "灯台の電球を外す手順", "電球を新しい物に交換"]
    web = connect(multilingual_embedder="none")
    assert len(str(await web.deep_search(parts[0], parts=parts, urls=[address], max_chars=9000)).encode()) > 12_000
    assert 0 < len(str(await web.deep_search(parts[0], parts=parts, urls=[address])).encode()) <= 12_000


async def test_a_call_whose_pages_are_in_hand_does_not_wait_for_the_pages_of_others():
    threads = ranking.RankingThreads(Settings(reranker="none"))
    nearly_done = ranking.Ranking(QUESTION, threads, Meter(), wait_for_model=False)
    await nearly_done.add(Page(markdown=FACT), 0)
    release = threading.Event()
    newcomers = [asyncio.create_task(threads.run(release.wait)) for _ in range(20)]
    try:
        await asyncio.sleep(0)
        async with asyncio.timeout(20):
            evidence = await nearly_done.pack(PackOptions(), deadline=time.monotonic())
        assert FACT in str(evidence)
    finally:
        release.set()
        await asyncio.gather(*newcomers)
        await threads.aclose()


@pytest.fixture
async def server():
    """A client that, like a server's, does not wait for the models."""
    async with Client(Settings.from_environment(allow_private="127.0.0.1"), wait_for_model=False) as client:
        yield client


@pytest.mark.parametrize(
    ("limit", "expect", "note"),
    [
        ("_SMALL_POOL_AFTER_SECONDS", "", "fewer passages were ranked: Citelode is busy"),
        ("_KEYWORDS_AFTER_SECONDS", FACT, "ranked by keywords only: Citelode is busy"),
        ("_KEYWORDS_AFTER_SECONDS", "", "ranked by keywords only: Citelode is busy. Give `expect` to make up for that"),
    ],
)
async def test_a_long_queue_costs_quality_and_says_so(server, web, site, monkeypatch, limit, expect, note):
    monkeypatch.setattr(ranking, limit, 0)
    urls = [site.add("/ridge", article())]
    evidence = await server.deep_search(QUESTION, urls=urls, expect=expect)
    assert FACT in str(evidence)
    assert evidence.notes == (note,)
    assert not (await web.deep_search(QUESTION, urls=urls)).notes  # a program that chose to wait loses nothing


async def test_an_answer_that_was_ranked_in_full_before_the_queue_grew_has_no_note(monkeypatch):
    threads = ranking.RankingThreads(Settings.from_environment())
    call = ranking.Ranking(QUESTION, threads, Meter(), wait_for_model=False)
    await call.add(Page(markdown=FACT), 0)
    deadline = time.monotonic() + 60
    await call.assess(deadline)
    monkeypatch.setattr(ranking, "_KEYWORDS_AFTER_SECONDS", 0)
    evidence = await call.pack(PackOptions(), deadline)
    await threads.aclose()
    assert evidence.reranked
    assert not evidence.notes
