"""Other people's programs against ours: the TypeScript client, the conformance suite, and mcp-searxng itself."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from support.documents import FACT, QUESTION, article
from support.listing import CONFIG, listing
from support.programs import CITELODE, HttpServer, environment, over_stdio

pytestmark = pytest.mark.anyio

# The suite's other scenarios need its fixture tools, prompts and resources, or features that a server need not have.
SCENARIOS = {
    "2025-11-25": "server-initialize ping tools-list prompts-list resources-list dns-rebinding-protection",
    "2026-07-28": "server-stateless tools-list prompts-list resources-list dns-rebinding-protection caching "
    "http-header-validation sep-2164-resource-not-found",
}


@pytest.fixture
def node():
    """Gives the command of one of the peers' programs."""
    folder = Path(os.environ.get("CITELODE_TEST_PEERS", "absent"))
    if not (folder / "node_modules").is_dir():
        pytest.skip("CITELODE_TEST_PEERS names no folder made by benchmarks/peers.sh")
    return lambda program: [str(folder / "node" / "bin" / "node"), str(folder / "node_modules" / ".bin" / program)]


@pytest.mark.parametrize("name", ["citelode", "devtools", "websearch", "searxng", "deep-search"])
def test_the_typescript_client_lists_and_calls_every_tool(node, site, tmp_path, name):
    site.routes |= listing([site.add("/ridge", article())])
    server = {
        "command": CITELODE[0],
        "args": [*CITELODE[1:], "serve", "--tools", name],
        "env": environment(SEARXNG_URL=site.url),
    }
    (config := tmp_path / "config.json").write_text(json.dumps({"mcpServers": {"ours": server}}))

    home = {"HOME": str(tmp_path), "MCP_INSPECTOR_SECRET_STORE": "memory"}

    def inspector(*arguments):
        command = [*node("mcp-inspector"), "--cli", "--config", config, "--server", "ours", "--method", *arguments]
        run = subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | home)
        assert run.returncode == 0, run.stdout + run.stderr
        return json.loads(run.stdout)

    values = {
        "query": json.dumps([QUESTION]) if name == "devtools" else QUESTION,
        "url": f"{site.url}/ridge",
        "resultIndex": 1,
    }
    for tool in inspector("tools/list")["tools"]:
        needed = tool["inputSchema"].get("required", ())
        given = [word for each in needed for word in ("--tool-arg", f"{each}={values[each]}")]
        result = inspector("tools/call", "--tool-name", tool["name"], *given)
        assert not result["isError"]
        assert any(sign in result["content"][0]["text"] for sign in (FACT, site.url, "frost map", "No more results"))


@pytest.mark.parametrize("revision", SCENARIOS)
def test_conformance(node, tmp_path, revision):
    with HttpServer(CITELODE_RERANKER="none") as server:
        for scenario in SCENARIOS[revision].split():
            options = [
                "--url",
                server.url,
                "--scenario",
                scenario,
                "--spec-version",
                revision,
                "-o",
                tmp_path / scenario,
            ]
            subprocess.run([*node("conformance"), "server", *options], capture_output=True, timeout=120)
            (results,) = (tmp_path / scenario).rglob("checks.json")
            checks = json.loads(results.read_text())
            assert any(check["status"] == "SUCCESS" for check in checks)
            # A few checks of server-stateless call a fixture tool, and say so.
            failures = [check for check in checks if check["status"] == "FAILURE"]
            assert [check for check in failures if not check["errorMessage"].startswith("Not testable")] == []


async def test_mcp_searxng_gives_the_same_replies(node, site):
    infobox = {"infobox": "Frost", "id": "https://example.org/", "content": "Ice.", "img_src": "", "attributes": []}
    infobox["urls"] = [{"title": "More", "url": "https://example.org/frost"}]
    extras = {"answers": [], "corrections": ["frost"], "suggestions": ["a", "b"], "infoboxes": [infobox]}
    site.routes |= listing(
        [f"https://example.org/{n}" for n in range(12)], unresponsive_engines=[], query="frost", **extras
    )
    # mcp-searxng looks for `disabled`, where SearXNG writes `enabled`.
    site.add("/config", CONFIG | {"engines": [each | {"disabled": not each["enabled"]} for each in CONFIG["engines"]]})
    body = '<h1>Guide</h1><p>One <a href="https://example.org/">link</a>.</p><h2>Use</h2><p>Two.</p><h2>End</h2><p>Three.</p>'
    url = site.add("/guide", f"<html><body><main>{body}</main></body></html>")
    filters = {"time_range": "week", "language": "de", "safesearch": "1", "engines": "atlas", "categories": "general"}
    searches = [{}, {"num_results": 3}, {"min_score": 0.4}, {"result_detail": "compact"}, filters]
    searches += [{"response_format": "json", "result_detail": "compact"}, {"response_format": "json"}]
    reads = [
        {},
        {"readHeadings": True},
        {"section": "use"},
        {"paragraphRange": "2-3"},
        {"startChar": 2, "maxLength": 9},
    ]
    calls = [
        *(("searxng_web_search", {"query": "frost"} | each) for each in searches),
        ("searxng_search_suggestions", {"query": "fro"}),
        *(("searxng_instance_info", each) for each in ({}, {"includeEngines": True, "includeDisabled": True})),
        *(("web_url_read", {"url": url} | each) for each in reads),
    ]
    command, *arguments = node("mcp-searxng")
    variables = environment(SEARXNG_URL=site.url, MCP_HTTP_ALLOW_PRIVATE_URLS="true")
    original = Client(StdioServerParameters(command=command, args=arguments, env=variables), mode="legacy")
    async with original as theirs, over_stdio("--tools", "searxng", SEARXNG_URL=site.url) as ours:
        shapes = [
            {tool.name: set(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}
            for client in (theirs, ours)
        ]
        assert shapes[0] == shapes[1]
        for call in calls:
            expected, got = [(await client.call_tool(*call)).content[0].text.strip() for client in (theirs, ours)]
            if expected.startswith("{"):
                expected = {name: value for name, value in json.loads(expected).items() if name != "defaultsNote"}
                assert_holds(json.loads(got), expected)
            else:
                assert got == expected, call


def assert_holds(got, expected):
    """Our JSON has all that theirs has, and may have more."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(got[name], value)
    elif isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            assert_holds(*pair)
    else:
        assert got == expected
