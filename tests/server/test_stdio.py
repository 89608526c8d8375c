"""The server as a host sees it over stdio."""

import asyncio
import contextlib
import json
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace
from typing import get_args

import pytest
from mcp import MCPError
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from citelode.core.provider_names import ProviderName
from citelode.server.tool import build_tool_set
from support.documents import FACT, QUESTION, article, pdf, unrelated
from support.listing import listing
from support.programs import CITELODE, descendants, environment, eventually, is_alive, over_stdio, text_of
from support.site import Reply

pytestmark = pytest.mark.anyio

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
CLIENT_INFO = {"name": "test", "version": "1"}
EVERY_KEY = dict.fromkeys(
    ("BRAVE_API_KEY", "GOOGLE_SEARCH_API_KEY", "GOOGLE_SEARCH_ID", "KAGI_API_KEY", "SERPER_API_KEY", "EXA_API_KEY"), "k"
) | {
    "SEARXNG_URL": "http://127.0.0.1:1",
    "CITELODE_PROVIDERS": ",".join(get_args(ProviderName)),
}


@pytest.fixture
def searxng(serve, site):
    return serve(listing([site.add("/pastry", unrelated(1)), site.add("/ridge", article())])).url


class Wire:
    """JSON-RPC by hand, which fails on any line of stdout that is something else."""

    def __init__(self, process):
        self.process = process

    def send(self, method, params=None, **fields):
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **fields}) + "\n"
        )
        self.process.stdin.flush()

    def ask(self, method, params=None):
        self.send(method, params, id=method)
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == method
        return reply["result"]

    def call(self, tool, **arguments):
        return self.ask("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]


@contextlib.contextmanager
def wire(revision="2025-06-18", **variables):
    with subprocess.Popen([*CITELODE, "serve"], env=environment(**variables), encoding="utf-8", **PIPES) as process:
        server = Wire(process)
        hello = {"protocolVersion": revision, "capabilities": {}, "clientInfo": CLIENT_INFO}
        server.greeting = server.ask("initialize", hello)
        server.send("notifications/initialized")
        yield server
        process.stdin.close()
        assert process.stdout.read() == ""
        server.log = process.stderr.read()
    assert process.returncode == 0


async def test_the_sdks_client_lists_and_calls_every_tool(searxng, site):
    async with over_stdio(SEARXNG_URL=searxng) as client:
        assert client.protocol_version == MODERN_PROTOCOL_VERSIONS[-1]
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["deep_search", "search_web", "read_page", "search_status"]
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert "deep_search" in client.instructions

        steps = []

        async def on_progress(done, total, message):
            steps.append((done, total, message))

        result = await client.call_tool("deep_search", {"query": QUESTION}, progress_callback=on_progress)
        assert FACT in result.content[0].text
        assert "keywords only" not in result.content[0].text
        assert [done for done, *_ in steps] == list(range(1, len(steps) + 1))
        assert (steps[0][2], steps[-1][2]) == ("Searching", "Ranking passages")

        found = json.loads(await text_of(client, "search_web", {"query": ["a", "b"], "count": "1", "format": "json"}))
        assert [len(search["results"]) for search in found["searches"]] == [1, 1]
        assert FACT in await text_of(client, "read_page", {"url": f"{site.url}/ridge", "section": None})
        assert "atlas" in await text_of(client, "search_status", {"engines": "true"})


@pytest.mark.parametrize("revision", HANDSHAKE_PROTOCOL_VERSIONS)
def test_each_earlier_protocol_revision_is_spoken(revision, site):
    with wire(revision) as server:
        assert server.greeting["protocolVersion"] == revision
        assert len(server.ask("tools/list")["tools"]) == 4
        assert FACT in server.call("read_page", url=site.add("/", article()))


async def test_failures_are_results_that_say_what_to_try(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("sesame")
    async with over_stdio(mode="legacy") as client:
        assert "Did you mean `max_chars`?" in await text_of(
            client, "read_page", {"url": "a", "maxChars": 9}, error=True
        )
        assert "`query` is required" in await text_of(client, "deep_search", error=True)
        with pytest.raises(MCPError, match="The tools are: deep_search"):
            await client.call_tool("fetch")
        assert "CITELODE_PROVIDERS=searxng,duckduckgo" in await text_of(
            client, "search_web", {"query": "a"}, error=True
        )
        for path in (str(secret), secret.as_uri(), str(tmp_path)):
            assert "CITELODE_FOLDERS" in await text_of(client, "read_page", {"url": path}, error=True)
            assert "CITELODE_FOLDERS" in await text_of(client, "deep_search", {"query": "a", "urls": path}, error=True)


@pytest.mark.parametrize("format", ["text", "json"])
def test_search_results_in_a_wide_script_fit_a_hosts_limit(site, format):
    page = site.add("/page", "<h1>天気</h1>" + "<p>天気が良いので、公園へ散歩に行きました。</p>" * 900)
    site.add("/search", {"results": [{"url": page, "title": "天気"}]})
    with wire(SEARXNG_URL=site.url) as server:
        text = server.call("search_web", query="天気", read_top=1, format=format)
    assert 8000 < len(text.encode()) < 12_000


def test_the_listing_is_short_even_with_every_provider():
    with wire(**EVERY_KEY) as server:
        assert len(json.dumps(server.ask("tools/list"), separators=(",", ":"))) < 6500


@pytest.mark.parametrize("name", ["citelode", "devtools", "websearch", "searxng", "deep-search"])
def test_schemas_are_flat(name):
    for tool in build_tool_set(name, EVERY_KEY).tools:
        schema = tool.schema()
        assert schema.keys() <= {"type", "properties", "required"}
        for field in schema["properties"].values():
            assert field.keys() <= {"type", "enum", "items", "description", "default"}
            assert field["type"] in ("string", "integer", "number", "boolean", "array")
            assert field.get("items") == ({"type": "string"} if field["type"] == "array" else None)
            assert all(field.get("enum", ["no empty choice"]))


def test_what_no_provider_can_use_is_left_out():
    search = build_tool_set("citelode", {"CITELODE_PROVIDERS": "duckduckgo"}).tools[1].schema()["properties"]
    assert not search.keys() & {"engines", "categories"}
    assert (search["type"]["enum"], search["provider"]["enum"]) == (["web"], ["duckduckgo", "site"])


def test_the_server_answers_by_keywords_while_the_model_downloads(searxng, serve, tmp_path):
    hub = serve()
    hub.add("*", hub.hang)
    with wire(SEARXNG_URL=searxng, HF_ENDPOINT=hub.url, HF_HOME=tmp_path, CITELODE_MODEL_DIR=tmp_path) as server:
        server.ask("tools/list")
        text = server.call("deep_search", query=QUESTION)
        eventually(lambda: hub.requests)
    assert FACT in text
    assert "still downloading" in text


async def test_a_cancelled_call_hangs_up_and_the_server_goes_on(site):
    hung_up = asyncio.Event()
    loop = asyncio.get_running_loop()

    def drip(asked):
        try:
            while not site.closing.wait(0.02):
                yield b"<p>more</p>"
        finally:
            loop.call_soon_threadsafe(hung_up.set)

    url = site.add("/drip", lambda asked: Reply(drip(asked)))
    async with over_stdio(CITELODE_PAGE_TIMEOUT=40) as client:
        call = asyncio.create_task(client.call_tool("read_page", {"url": url}))
        await asyncio.to_thread(eventually, lambda: site.requests)
        call.cancel()
        await asyncio.wait_for(hung_up.wait(), 30)
        assert FACT in await text_of(client, "read_page", {"url": site.add("/", article())})


@pytest.mark.skipif(sys.platform == "win32", reason="a socket as stdin")
def test_one_socket_may_be_both_stdin_and_stdout(site):
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)  # so that a long reply must wait for room
    with subprocess.Popen([*CITELODE, "serve"], env=environment(), stdin=theirs, stdout=theirs):
        theirs.close()
        with ours, ours.makefile("rw", encoding="utf-8") as stream:
            server = Wire(SimpleNamespace(stdin=stream, stdout=stream))
            server.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO})
            server.send("notifications/initialized")
            url = site.add("/", Reply("Many words. " * 3000, type="text/plain"))
            assert len(server.call("read_page", url=url, max_chars=40_000)) > 30_000


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM")
def test_sigterm_ends_it_in_the_middle_of_a_call(site):
    with subprocess.Popen([*CITELODE, "serve"], env=environment(), encoding="utf-8", **PIPES) as process:
        server = Wire(process)
        server.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO})
        server.send("tools/call", {"name": "read_page", "arguments": {"url": site.add("/", site.hang)}}, id=1)
        eventually(lambda: site.requests)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM


def test_a_stray_print_goes_to_stderr():
    script = (
        "from citelode import Client; Client.run = lambda *_: print('stray') or __import__('asyncio').sleep(0, 'ok')"
    )
    command = [
        sys.executable,
        "-c",
        f"{script}; import runpy; runpy.run_module('citelode', run_name='__main__')",
        "serve",
    ]
    with subprocess.Popen(command, env=environment(), encoding="utf-8", **PIPES) as process:
        server = Wire(process)
        server.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO})
        assert server.call("search_status") == "ok"
        stdout, stderr = process.communicate()
    assert (stdout, stderr) == ("", "stray\n")


def test_requests_piped_in_at_once_are_answered():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO}
    messages = [
        {"method": "initialize", "params": hello, "id": 1},
        {"method": "notifications/initialized"},
        {"method": ["malformed"], "id": 2},
        {"method": "tools/list", "id": 3, "params": {"_meta": {"longer than a pipe holds": "x" * 200_000}}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    run = subprocess.run([*CITELODE, "serve"], env=environment(), input=lines, capture_output=True, encoding="utf-8")
    replies = {reply["id"]: reply for reply in map(json.loads, run.stdout.splitlines())}
    assert replies[2]["error"]["message"] == "Invalid request"
    assert len(replies[3]["result"]["tools"]) == 4


def test_stdin_may_be_a_file_which_no_event_loop_can_watch(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT_INFO}
    (tmp_path / "requests").write_text(json.dumps({"jsonrpc": "2.0", "method": "initialize", "params": hello, "id": 1}))
    with (tmp_path / "requests").open() as file:
        run = subprocess.run([*CITELODE, "serve"], env=environment(), stdin=file, capture_output=True, check=True)
    assert json.loads(run.stdout)["result"]["serverInfo"]["name"] == "citelode"


def test_logs_hold_no_query_or_secret(serve):
    searxng = serve({"/search": Reply(status=401)})
    with wire(SEARXNG_URL=searxng.url.replace("//", "//ann:sesame@"), CITELODE_LOG_LEVEL="debug") as server:
        text = server.call("search_web", query="embarrassing") + server.call("search_status")
        server.send("tools/call", {"name": ["embarrassing"]}, id=9)
        assert "error" in json.loads(server.process.stdout.readline())
    assert "search_web: error" in server.log
    assert "embarrassing" not in server.log
    assert "sesame" not in server.log + text


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")
def test_no_child_outlives_stdin(site, chromium):
    with wire() as server:
        assert FACT in server.call("read_page", url=site.add("/", article()), render="always")
        assert FACT in server.call("read_page", url=site.add("/a.pdf", Reply(pdf([FACT]))))
        children = descendants(server.process.pid)
    assert len(children) > 2
    eventually(lambda: not any(map(is_alive, children)))
