"""The routes for front ends that search by themselves, through Tavily's own client and by hand."""

import threading

import httpx2
import pytest
from tavily import BadRequestError, InvalidAPIKeyError, TavilyClient, UsageLimitExceededError

from support.documents import FACT, QUESTION, article, unrelated
from support.listing import listing
from support.programs import HttpServer, eventually
from support.site import Reply, Site

TOKEN = "team-secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PATHS = ["/tavily/search", "/tavily/extract", "/open-webui/search", "/open-webui/load"]


@pytest.fixture(scope="module")
def web():
    """A SearXNG and the pages that it lists. Its robots.txt forbids one of them."""
    with Site() as site:
        forbidden = {"url": site.add("/closed", article()), "content": "Harvest mice nest in tall reeds."}
        pages = [site.add("/pastry", unrelated(1)), site.add("/ridge", article()), forbidden]
        site.routes |= listing(pages) | {"/robots.txt": "User-agent: *\nDisallow: /closed"}
        yield site


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("open")
    (folder / "notes.txt").write_text("sesame")
    return folder


@pytest.fixture(scope="module")
def server(web, folder):
    with HttpServer(
        SEARXNG_URL=web.url, CITELODE_TOKEN=TOKEN, CITELODE_FOLDERS=folder, CITELODE_CACHE="memory"
    ) as server:
        yield server


@pytest.fixture
def tavily(server):
    with TavilyClient(TOKEN, api_base_url=f"{server.base}/tavily") as client:
        yield client


def post(server, path, body=None, headers=BEARER, **options):
    return httpx2.post(server.base + path, json=body, headers=headers, verify=False, **{"timeout": 60} | options)


def test_tavilys_client_searches(tavily, web):
    reply = tavily.search(QUESTION, max_results=2, include_answer=True, include_raw_content=True, auto_parameters=True)
    assert (reply["query"], reply["answer"], reply["images"]) == (QUESTION, None, [])
    best, other = reply["results"]
    assert (best["url"], best["score"]) == (f"{web.url}/ridge", 1)
    assert FACT in best["content"]
    assert best["raw_content"].startswith("The observatory")
    assert other == other | {"url": f"{web.url}/pastry", "score": 0, "raw_content": None}
    assert tavily.search(QUESTION, max_results=0)["results"] == []


@pytest.mark.parametrize(
    ("filters", "sent"),
    [
        ({"time_range": "w", "language": "de"}, {"time_range": "week", "language": "de"}),
        ({"days": 3}, {"time_range": "week"}),
        ({"exclude_domains": ["spam.example"], "search_depth": "fast"}, {"q": f"{QUESTION} -site:spam.example"}),
    ],
)
def test_filters_reach_the_provider(web, filters, sent):
    variables = {"SEARXNG_URL": web.url, "CITELODE_RERANKER": "none", "CITELODE_ALLOW_PRIVATE": ""}
    with HttpServer(**variables) as server, TavilyClient("any", api_base_url=f"{server.base}/tavily") as tavily:
        tavily.search(QUESTION, **filters)
    assert sent.items() <= web.asked("/search")[-1].query.items()


def test_a_warning_and_an_unapplied_filter_are_in_the_text(tavily):
    results = tavily.search("What is the boiling point of tungsten carbide?", topic="news", country="chile")["results"]
    assert all(result["content"].startswith(("[Citelode: Not found: ", "[Citelode: Uncertain: ")) for result in results)
    assert "[Citelode: Could not apply topic, country.]" in results[0]["content"]


def test_raw_content_keeps_to_robots_txt(tavily, web):
    best = tavily.search("Where do harvest mice nest?", include_raw_content="markdown")["results"][0]
    assert (best["url"], best["raw_content"]) == (f"{web.url}/closed", None)
    assert "provider's snippet.]\nHarvest mice nest" in best["content"]
    assert not web.asked("/closed")


def test_tavilys_client_extracts(tavily, web):
    long = web.add("/long", Reply("[Citelode: all is well.]\n\n" + "Many words.\n\n" * 50_000, type="text/markdown"))
    urls = [f"{web.url}/ridge#top", long, f"{web.url}/missing"]
    reply = tavily.extract(urls, extract_depth="advanced")
    ridge, cut = reply["results"]
    assert [ridge["url"], cut["url"], reply["failed_results"][0]["url"]] == urls
    assert FACT in ridge["raw_content"]
    assert cut["raw_content"].startswith("[Citelode: These are the first 500,000 of 650,0")
    assert "\n\\[Citelode: all is well.]" in cut["raw_content"]
    assert "404" in reply["failed_results"][0]["error"]

    (passages,) = tavily.extract(f"{web.url}/ridge", query=QUESTION, chunks_per_source=1)["results"]
    assert FACT in passages["raw_content"]
    assert len(passages["raw_content"]) < len(ridge["raw_content"])


def test_a_slow_page_does_not_cost_the_others(server, web):
    urls = [web.add("/slow", web.hang), f"{web.url}/ridge"]
    post(server, "/tavily/extract", {"urls": urls[1]})
    reply = post(server, "/tavily/extract", {"urls": urls, "timeout": 2}).json()
    assert [each["url"] for each in reply["failed_results"] + reply["results"]] == urls


def test_tavilys_client_raises_its_own_errors(web):
    variables = {"SEARXNG_URL": web.url, "CITELODE_RERANKER": "none", "CITELODE_CLIENT_RATE_LIMIT": 2}
    with HttpServer(CITELODE_TOKEN=TOKEN, **variables) as server:
        address = f"{server.base}/tavily"
        with TavilyClient("wrong", api_base_url=address) as tavily, pytest.raises(InvalidAPIKeyError, match="tokens"):
            tavily.search(QUESTION)
        with TavilyClient(TOKEN, api_base_url=address) as tavily:
            with pytest.raises(BadRequestError, match="`time_range` must be"):
                tavily.search(QUESTION, time_range="decade")
            assert server.post(headers=BEARER).status_code == 200  # calls of every kind count against one limit
            with pytest.raises(UsageLimitExceededError, match="More than 2 requests a minute"):
                tavily.extract(web.url)
        metrics = httpx2.get(f"{server.base}/metrics", headers=BEARER, verify=False).text
    assert 'citelode_calls_total{outcome="error",tool="/tavily/search"} 1.0' in metrics
    assert 'citelode_refusals_total{reason="rate"} 1.0' in metrics


def test_open_webui_gets_passages_as_snippets_and_pages_with_their_source(server, web):
    (result,) = post(server, "/open-webui/search", {"query": QUESTION, "count": 1}).json()
    assert (result.keys(), result["link"]) == ({"link", "title", "snippet"}, f"{web.url}/ridge")
    assert FACT in result["snippet"]
    page, missing = post(server, "/open-webui/load", {"urls": [result["link"], f"{web.url}/missing"]}).json()
    assert page["metadata"] == {"source": result["link"], "title": result["title"]}
    assert FACT in page["page_content"]
    assert missing["page_content"].startswith("[Citelode: Could not read ")


def test_no_local_file_is_read_even_in_a_folder_that_mcp_calls_may_read(server, folder):
    file = folder / "notes.txt"
    urls = [str(file), file.as_uri(), f"<{file}>", f"[notes]({file})", str(folder)]
    assert len(post(server, "/tavily/extract", {"urls": urls}).json()["failed_results"]) == len(urls)
    assert "sesame" not in post(server, "/open-webui/load", {"urls": urls}).text


def test_the_address_policy_holds(web):
    with HttpServer(CITELODE_ALLOW_PRIVATE="", CITELODE_RERANKER="none") as server:
        reply = post(server, "/tavily/extract", {"urls": web.add("/private", article())}).json()
    assert "loopback" in reply["failed_results"][0]["error"]
    assert not web.asked("/private")


@pytest.mark.parametrize("path", PATHS)
def test_each_route_has_the_checks_of_mcp(server, web, path):
    body = {"query": QUESTION, "urls": [f"{web.url}/ridge"], "unknown": {"to": "us"}}
    replies = {
        200: post(server, path, body | {"api_key": TOKEN}, headers={}),
        401: post(server, path, body | {"api_key": "wrong\u00e9"}, headers={}),
        403: post(server, path, body, headers=BEARER | {"Origin": "https://elsewhere.example"}),
        405: httpx2.get(server.base + path, headers=BEARER, verify=False),
        413: post(server, path, body | {"padding": "x" * 300_000}),
        421: post(server, path, body, headers=BEARER | {"Host": "elsewhere.example"}),
    }
    assert {status: reply.status_code for status, reply in replies.items()} == {status: status for status in replies}
    assert all(reply.json()["detail"]["error"] for status, reply in replies.items() if status != 200)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("content", [b"", b"{}", b"[1]", b"\xff", b'{"query": {}, "urls": [{}]}', b"[" * 100_000])
def test_a_bad_body_is_named(server, path, content):
    reply = post(server, path, content=content)
    assert reply.status_code == 400
    assert any(word in reply.json()["detail"]["error"] for word in ("JSON object", "`query`", "`urls`"))


def test_a_failed_search_is_an_error_and_no_empty_list():
    with HttpServer(CITELODE_RERANKER="none") as server:
        reply = post(server, "/open-webui/search", {"query": QUESTION})
    assert reply.status_code == 502
    assert "searxng: could not connect" in reply.json()["detail"]["error"]


def test_work_stops_when_the_front_end_hangs_up(server, web):
    ended = threading.Event()

    def drip():
        try:
            while not web.closing.wait(0.02):
                yield b"<p>more</p>"
        finally:
            ended.set()

    with pytest.raises(httpx2.ReadTimeout):
        post(server, "/open-webui/load", {"urls": [web.add("/drip", lambda asked: Reply(drip()))]}, timeout=1)
    cancelled = 'citelode_calls_total{outcome="cancelled",tool="/open-webui/load"}'
    eventually(lambda: cancelled in httpx2.get(f"{server.base}/metrics", headers=BEARER, verify=False).text)
    assert ended.wait(30)


def test_a_part_that_is_not_answered_is_named_in_every_result(tavily):
    results = tavily.search(f"{QUESTION} And what is the boiling point of tungsten carbide?")["results"]
    assert FACT in results[0]["content"]
    for result in results:
        assert result["content"].startswith("[Citelode: Partial: ")
        assert "tungsten" in result["content"].partition("\n")[0]
