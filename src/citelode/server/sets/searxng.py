"""The four tools of mcp-searxng."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.arguments.requests import MOST_CHARS, SAFESEARCH
from citelode.client import Client
from citelode.core.budget import largest_fitting, shorten
from citelode.core.framing import defused, our_line
from citelode.core.output import as_json
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.errors import SettingsError, UsageError
from citelode.operations.read_page.locate import Navigator
from citelode.operations.read_page.views import stretch_of
from citelode.server.sets import searxng_shapes as shapes
from citelode.server.sets.searxng_environment import SearxngEnvironment
from citelode.server.sets.stand_in import COMMON_ADVICE
from citelode.server.tool import Tool, ToolSet

_ADVICE = COMMON_ADVICE | {
    "search": "Check that SearXNG is running at SEARXNG_URL, or try again later. `citelode doctor` finds the cause.",
    "no_section": "`readHeadings` lists the headings.",
    "unknown_category": "searxng_instance_info without `category` lists them.",
}
_MOST_PAGE_CHARS = MOST_CHARS - 1000  # the rest is for our notes
# These are advertised in mcp-searxng's form, and read as leniently as our own.
_COMMA_LIST = replace(kinds.NAMES, schema={"type": "string"})
_LEVEL = replace(SAFESEARCH, schema={"type": "string", "enum": ["0", "1", "2"]})


class _WebSearch(Request):
    query: str = argument(kinds.LINE, "Words to search for.")
    pageno: int = argument(kinds.whole(1), "The result page, from 1.", default=1)
    time_range: str = argument(kinds.choice(*kinds.WINDOWS), default="")
    language: str = argument(kinds.LANGUAGE, "Language code, such as de, or all.", default="")
    safesearch: Any = argument(_LEVEL, "0 is off, 1 moderate, 2 strict.", default="")
    min_score: float | None = argument(kinds.NUMBER, "Drop results scored lower.", default=None)
    num_results: int | None = argument(kinds.whole(1, 50), "Most results to return.", default=None)
    categories: Sequence[str] = argument(_COMMA_LIST, "Categories, split by commas.", default=())
    engines: Sequence[str] = argument(_COMMA_LIST, "Engines, split by commas.", default=())
    response_format: str = argument(kinds.choice("text", "json"), default="text")
    result_detail: str = argument(kinds.choice("compact", "full"), "compact is title, snippet and URL.", default="full")


class _Suggestions(Request):
    query: str = argument(kinds.LINE, "The words typed so far.")
    language: str = argument(kinds.LANGUAGE, "Language code, such as de, or all.", default="")


class _InstanceInfo(Request):
    includeEngines: bool = argument(kinds.FLAG, "List the enabled engines.", default=False)
    includeDisabled: bool = argument(kinds.FLAG, "List the disabled engines too.", default=False)
    category: str = argument(kinds.LINE, "Only this category.", default="")
    refresh: bool = argument(kinds.FLAG, "Ask the instance again.", default=False)


class _UrlRead(Request):
    url: str = argument(kinds.TEXT, "The address to read.")
    startChar: int = argument(kinds.whole(0), "Character to start from.", default=0)
    maxLength: int | None = argument(kinds.whole(1), "Most characters to return.", default=None)
    section: str = argument(kinds.LINE, "Only the section under this heading.", default="")
    paragraphRange: str = argument(kinds.RANGE, "Only these paragraphs: 3, 1-5 or 10-.", default="")
    readHeadings: bool = argument(kinds.FLAG, "Only the headings.", default=False)


def build(environ: Mapping[str, str]) -> ToolSet:
    environment = SearxngEnvironment(environ)
    tools: list[Tool[Any]] = [
        Tool(
            "searxng_web_search",
            "Search the web through SearXNG.",
            _WebSearch,
            _web_search,
            defaults={"response_format": environment.response_format or "text"},
        ),
        Tool("searxng_search_suggestions", "Complete a partly typed query.", _Suggestions, _suggestions),
        Tool(
            "searxng_instance_info", "Show SearXNG's categories, engines and defaults.", _InstanceInfo, _instance_info
        ),
        Tool(
            "web_url_read",
            "Read a known address, or a part of it, as Markdown.",
            _UrlRead,
            _url_read,
            defaults={"maxLength": environment.read_max_chars},
        ),
    ]
    if environment.lite_tools:
        tools = [_lite(tool) for tool in tools]
    instructions = "Find pages with searxng_web_search, and read them with web_url_read."
    return ToolSet(environment.settings, tools, instructions, _ADVICE, environment.warnings)


def _lite(tool: Tool[Any]) -> Tool[Any]:
    """For small models, only the required arguments are advertised. The others still work."""
    return replace(tool, without=[each.name for each in tool.request.arguments() if not each.required])


def _configured(client: Client) -> Client:
    """As in mcp-searxng, the server starts and reads pages without an instance."""
    if not client.settings.searxng_urls:
        raise SettingsError("SEARXNG_URL is not set. Set it to your SearXNG's address.")
    return client


async def _web_search(client: Client, request: _WebSearch) -> str:
    results = await _configured(client).search(
        request.query,
        page=request.pageno,
        count=request.num_results or 50,
        freshness=request.time_range,
        language=request.language,
        safesearch=request.safesearch,
        min_score=request.min_score,
        categories=request.categories,
        engines=request.engines,
        verbatim=True,
    )
    (search,) = results.searches
    write = shapes.search_json if request.response_format == "json" else shapes.search_text

    def reply_with(count: int) -> str:
        shown = search
        if count < len(search.hits):
            shown = search.first(count).with_notes(["The last results were left out for length."])
        return write(shown, full=request.result_detail == "full")

    return largest_fitting(reply_with, len(search.hits), MOST_CHARS) or reply_with(1)


async def _suggestions(client: Client, request: _Suggestions) -> str:
    suggestions = await _configured(client).suggest(request.query, language=request.language)
    return as_json({"query": request.query, "suggestions": suggestions})


async def _instance_info(client: Client, request: _InstanceInfo) -> str:
    status = await _configured(client).status(
        engines=request.includeEngines,
        disabled=request.includeDisabled,
        category=request.category,
        refresh=request.refresh,
    )
    assert status.searxng
    return as_json(shapes.instance_info(status.searxng, engines=request.includeEngines))


async def _url_read(client: Client, request: _UrlRead) -> str:
    reading = await client.read(request.url.partition("#")[0], links=True)
    return await asyncio.to_thread(_part_asked, reading.page, request)  # a long page takes a while to parse


def _part_asked(page: Page, request: _UrlRead) -> str:
    """Bare Markdown under its title. `startChar` counts from the start of the section or paragraphs named."""
    if page.kind == "html" and page.title and not page.markdown.startswith("# "):
        page = replace(page, markdown=f"# {page.title}\n\n{page.markdown}", anchors={})
    navigator = Navigator(page)
    if request.readHeadings:
        outline = "\n".join(f"{'#' * heading.level} {one_line(heading.title)}" for heading in navigator.headings)
        return shorten(outline, MOST_CHARS) or "The page has no headings."

    span = navigator.locate(section=request.section, paragraphs=request.paragraphRange)
    text = page.markdown[span.start : span.end]
    if request.startChar and request.startChar >= len(text):
        raise UsageError(f"`startChar` {request.startChar} is past the end of the text, which is at {len(text)}.")
    excerpt = stretch_of(replace(page, markdown=text), request.startChar, _MOST_PAGE_CHARS)
    if request.maxLength and request.maxLength <= len(excerpt.text):
        return defused(excerpt.text[: request.maxLength])
    notes = list(excerpt.notes)
    if excerpt.remaining:
        notes.append(f"{excerpt.remaining}; continue with startChar={excerpt.next_offset}")
    return "\n\n".join([defused(excerpt.text.rstrip()), *map(our_line, notes)])
