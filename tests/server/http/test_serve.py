"""`serve --http`: who gets in, how much, and what replicas share."""

import contextlib
import itertools
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client

from support.documents import FACT, QUESTION, article
from support.listing import listing
from support.programs import ACCEPT, HttpServer, citelode, eventually, listens, text_of
from support.site import Reply

pytestmark = pytest.mark.anyio

TOKEN = {"Authorization": "Bearer second-secret"}
STUCK_SERVER = """
import sys, time, uvicorn
from citelode.server.http.serve import DrainingServer

async def application(scope, receive, send):
    print("stuck", file=sys.stderr, flush=True)
    time.sleep(60)

DrainingServer.forced_exit_seconds = 0.1
DrainingServer(uvicorn.Config(application, port=0, log_config=None)).run()
"""


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **variables: stack.enter_context(
            HttpServer(*arguments, **{"CITELODE_RERANKER": "none"} | variables)
        )


@pytest.fixture(scope="module")
def guarded():
    variables = {"CITELODE_ALLOWED_HOSTS": "citelode", "CITELODE_ALLOWED_ORIGINS": "https://chat.example.org/"}
    variables |= {"CITELODE_ALLOW_PRIVATE": "", "CITELODE_CACHE": "memory", "CITELODE_RERANKER": "none"}
    with HttpServer(CITELODE_TOKEN="first-secret, second-secret", **variables) as server:
        yield server


@pytest.fixture
def pool():
    with ThreadPoolExecutor(20) as pool:
        yield pool


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_sdks_client_gets_an_answer(start, serve, site, mode):
    server = start(SEARXNG_URL=serve(listing([site.add("/", article())])).url)
    async with Client(server.url, mode=mode) as client:
        assert len((await client.list_tools()).tools) == 4
        assert FACT in await text_of(client, "deep_search", {"query": QUESTION})


def test_an_open_address_needs_a_token():
    run = citelode("serve", "--http", "--host", "0.0.0.0", "--port", "0")
    assert run.returncode == 2
    assert "CITELODE_TOKEN" in run.stderr


def test_a_taken_port_is_a_clear_error(site):
    run = citelode("serve", "--http", "--port", site.port)
    assert (run.returncode, run.stderr.startswith("Cannot listen")) == (1, True)


@pytest.mark.parametrize("sent", ["", "Bearer", "Bearer second", "Bearer second-secrets", "Basic second-secret"])
def test_a_wrong_token_is_refused(guarded, sent):
    reply = guarded.post(headers={"Authorization": sent})
    assert reply.status_code == 401
    assert reply.headers["WWW-Authenticate"].startswith("Bearer")


def test_no_session_is_kept(guarded):
    reply = guarded.post("tools/list", headers=TOKEN)
    assert reply.status_code == 200
    assert "mcp-session-id" not in reply.headers


@pytest.mark.parametrize(
    ("host", "status"), [("citelode:8000", 200), ("localhost", 200), ("other.test", 421), ("", 421)]
)
def test_the_host_is_checked(guarded, host, status):
    reply = guarded.post(headers=TOKEN | {"Host": host})
    assert reply.status_code == status
    assert ("CITELODE_ALLOWED_HOSTS" in reply.text) == (status == 421)


@pytest.mark.parametrize("origin", ["https://chat.example.org.other.test", "null", "http://localhost:1"])
def test_an_unlisted_origin_is_refused(guarded, origin):
    reply = guarded.post(headers=TOKEN | {"Origin": origin})
    assert reply.status_code == 403
    assert "access-control-allow-origin" not in reply.headers


def test_a_listed_origin_gets_cors(guarded):
    origin = {"Origin": "https://chat.example.org"}
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization, mcp-name"}
    preflight = httpx2.options(guarded.url, headers=origin | asked)
    assert preflight.status_code == 200
    assert "authorization" in preflight.headers["Access-Control-Allow-Headers"]
    for reply in (preflight, guarded.post(headers=origin), guarded.post(headers=TOKEN | origin)):
        assert reply.headers["Access-Control-Allow-Origin"] == origin["Origin"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused(guarded, chunked):
    body = b" " * 270_000
    headers = TOKEN | ACCEPT | {"Content-Type": "application/json"}
    assert httpx2.post(guarded.url, content=iter([body]) if chunked else body, headers=headers).status_code == 413


def test_a_caller_reaches_no_file_and_no_private_address(guarded, site):
    assert "outside the folders that may be read" in guarded.call("read_page", TOKEN, url=__file__)
    assert "refused" in guarded.call("read_page", TOKEN, url=site.add("/", article()))
    assert not site.requests


def test_health_is_open_and_metrics_are_not(guarded):
    assert httpx2.get(f"{guarded.base}/health", headers={"Host": "probe"}).json()["status"] == "ok"
    assert httpx2.get(f"{guarded.base}/metrics").status_code == 401


def test_metrics_count_without_telling_what_was_asked(start, site):
    server, url = start(CITELODE_LOG_LEVEL="info"), site.add("/embarrassing", article())
    for _ in range(2):
        server.call("read_page", url=url)
    server.call("search_web", query="embarrassing")
    server.post("tools/call", {"name": "embarrassing"})
    metrics = httpx2.get(f"{server.base}/metrics").text
    assert {
        'citelode_calls_total{outcome="ok",tool="read_page"} 2.0',
        'citelode_cache_lookups_total{cache="page",result="hit"} 1.0',
        'citelode_stage_seconds_count{stage="download"} 1.0',
        'citelode_provider_errors_total{kind="outage",provider="searxng"} 1.0',
    } <= set(metrics.splitlines())
    assert "embarrassing" not in metrics + server.stop()


@pytest.mark.parametrize(("trusted", "status"), [("", 429), ("127.0.0.0/8", 200)])
def test_a_forwarded_address_counts_only_from_a_listed_proxy(start, trusted, status):
    server = start(CITELODE_CLIENT_RATE_LIMIT=2, CITELODE_TRUSTED_PROXIES=trusted)
    replies = [server.post(headers={"X-Forwarded-For": "192.0.2.1"}) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[2].headers["Retry-After"]) <= 30
    assert server.post(headers={"X-Forwarded-For": "192.0.2.2"}).status_code == status


def test_work_past_the_cap_is_refused_not_queued(start, site, pool):
    server, url = start(CITELODE_MAX_IN_FLIGHT=1), site.add("/", site.after(60, article()))
    waiting = pool.submit(server.call, "read_page", url=url)
    eventually(lambda: site.requests)
    refused = server.post()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    site.closing.set()
    assert FACT in waiting.result()
    eventually(lambda: server.post().status_code == 200)


def test_one_client_cannot_keep_the_others_out(start, site, pool):
    server = start(CITELODE_MAX_IN_FLIGHT=4, CITELODE_TOKEN="first-secret, second-secret")
    heavy = {"Authorization": "Bearer first-secret"}
    slow = site.add("/slow", site.after(60, article()))
    waiting = [pool.submit(server.call, "read_page", heavy, url=slow) for _ in range(4)]
    eventually(lambda: "citelode_in_flight 4" in httpx2.get(f"{server.base}/metrics", headers=TOKEN).text)
    assert server.post(headers=heavy).status_code == 503
    assert FACT in server.call("read_page", TOKEN, url=site.add("/", article()))
    site.closing.set()
    assert all(FACT in call.result() for call in waiting)


def test_an_idle_host_gets_no_event_stream_to_hold_open(guarded):
    assert httpx2.get(guarded.url, headers=ACCEPT).status_code == 401
    assert httpx2.get(guarded.url, headers=ACCEPT | TOKEN).status_code == 405


@pytest.mark.skipif(os.name != "posix", reason="SIGTERM")
def test_sigterm_at_the_very_start_is_obeyed(start):
    server = start()
    server.process.terminate()
    assert server.process.wait(30) == 0


@pytest.mark.skipif(os.name != "posix", reason="SIGTERM")
def test_sigterm_ends_a_server_whose_event_loop_is_stuck():
    with subprocess.Popen([sys.executable, "-c", STUCK_SERVER], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "stuck\n"
        process.terminate()
        assert "in application" in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.skipif(os.name != "posix", reason="SIGTERM")
def test_sigterm_lets_the_calls_in_flight_finish(start, site, pool):
    server, url = start(), site.add("/", site.after(60, article()))
    waiting = pool.submit(server.call, "read_page", url=url)
    eventually(lambda: site.requests)
    server.process.terminate()
    eventually(lambda: not listens(server.port))
    time.sleep(1)  # long enough for a stream that shutdown would cut to be cut
    site.closing.set()
    assert FACT in waiting.result()
    assert server.process.wait(30) == 0


def test_replicas_share_searches_pace_and_limits_and_outlive_valkey(start, serve, valkey, pool):
    searxng, arrivals = serve(), []
    answer = listing(["https://example.org/a"])["/search"]
    searxng.add("/search", lambda asked: arrivals.append(time.monotonic()) or searxng.after(0.3, answer)(asked))
    shared = {"SEARXNG_URL": searxng.url, "CITELODE_CACHE": valkey.url, "INTERNET_SEARCH_RATE_LIMIT": 1}
    replicas = [start(**shared), start(**shared)]

    def search(queries):
        calls = zip(itertools.cycle(replicas), queries)
        texts = list(pool.map(lambda pair: pair[0].call("search_web", query=pair[1], count=1), calls))
        assert all(
            f'for "{query}"' in text and "example.org/a" in text for query, text in zip(queries, texts, strict=True)
        )

    search(["same"] * 20)
    assert len(arrivals) == 1
    search(["one", "two", "three"])
    assert len(arrivals) == 4
    assert arrivals[-1] - arrivals[0] > 2.9

    valkey.stop()
    search(["four", "five"])
    assert httpx2.get(f"{replicas[0].base}/health").json()["cache"] == "down"
    valkey.start()
    for replica in replicas:
        eventually(lambda replica=replica: httpx2.get(f"{replica.base}/health").json()["cache"] == "ok")
    search(["again"] * 4)
    assert len(arrivals) == 7


def test_health_tells_of_a_valkey_that_answers_but_is_full(start, valkey):
    server = start(CITELODE_CACHE=valkey.url)
    assert httpx2.get(f"{server.base}/health").json()["cache"] == "ok"
    with socket.create_connection(("127.0.0.1", valkey.port)) as connection:
        connection.sendall(b"CONFIG SET maxmemory 1\r\n")
        assert connection.recv(99) == b"+OK\r\n"
    reply = httpx2.get(f"{server.base}/health")
    assert (reply.status_code, reply.json()["status"], reply.json()["cache"]) == (200, "degraded", "down")


def test_a_clients_limit_holds_across_replicas(start, valkey):
    replicas = [start(CITELODE_CACHE=valkey.url, CITELODE_CLIENT_RATE_LIMIT=3) for _ in range(2)]
    assert [replicas[number % 2].post().status_code for number in range(5)] == [200, 200, 200, 429, 429]


def test_one_callers_cookie_never_reaches_another(start, site):
    server = start()
    server.call("read_page", url=site.add("/login", Reply(article(), headers={"Set-Cookie": "who=ann"})))
    server.call("read_page", url=site.add("/account", article()))
    assert site.asked("/account")[0].headers["Cookie"] is None


def test_a_caller_that_hangs_up_takes_its_work_along(start, site):
    server, url = start(), site.add("/", site.hang)
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "read_page", "arguments": {"url": url}},
    }
    with httpx2.stream("POST", server.url, json=message, headers=ACCEPT):
        eventually(lambda: site.requests)
    eventually(lambda: 'outcome="cancelled"' in httpx2.get(f"{server.base}/metrics").text)
