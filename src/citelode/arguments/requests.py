"""The arguments of each operation."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, field
from typing import Any, Literal, get_args

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.core.provider_names import SITE, ProviderName

MOST_CHARS = 40_000
"""The smallest limit that a common host sets on a tool's result."""
DEFAULT_READ_CHARS = 10_000

Progress = Callable[[str, int, int], Awaitable[None]]
"""Told what is going on, how many steps are done, and how many there are."""

SAFESEARCH = kinds.choice(
    "off", "moderate", "strict", also={"0": "off", "1": "moderate", "2": "strict", "false": "off", "true": "strict"}
)
SEARCH_TYPE = kinds.choice(
    "web", "news", "image", "video", "local", also={"general": "web", "place": "local", "places": "local"}
)
PROVIDER = kinds.choice(*get_args(ProviderName), SITE, also={"ddg": "duckduckgo", "auto": ""})
_CHARS = kinds.whole(1, MOST_CHARS)


def _more_queries() -> Any:
    return argument(kinds.queries(9), "Other wordings or sub-questions, run in parallel.", default=())


def _freshness() -> Any:
    return argument(kinds.FRESHNESS, "day, week, month, year, or YYYY-MM-DD..YYYY-MM-DD.", default="")


def _sites() -> Any:
    return argument(
        kinds.SITES, "Only these domains or parts of sites (docs.python.org/3.11); -x leaves x out.", default=()
    )


def _language() -> Any:
    return argument(kinds.LANGUAGE, "Language code, such as de.", default="")


def _format() -> Any:
    return argument(kinds.choice("text", "json", also={"markdown": "text"}), default="text")


class DeepSearchRequest(Request):
    """A question, for the passages that answer it."""

    overflow = ("query", "more_queries")
    exclusive = (("library", "urls"), ("library", "sites"))

    query: str = argument(kinds.TEXT, "The question, in plain words.")  # a pasted traceback keeps its lines
    _: KW_ONLY
    expect: str = argument(
        kinds.LINE,
        "One sentence as the page would put the answer, in its likely terms and language, without values that you do "
        "not know. Give it with every question. It is sent nowhere.",
        default="",
    )
    parts: Sequence[str] = argument(
        kinds.PARTS, "If it asks several things: up to 12 self-contained questions, one for each.", default=()
    )
    more_queries: Sequence[str] = _more_queries()
    library: str = argument(
        kinds.LINE, "A Python or npm package of this project: answer from the installed version.", default=""
    )
    urls: Sequence[str] = argument(kinds.addresses(10_000), "Read these and do not search.", default=())
    max_chars: int | None = argument(
        _CHARS, f"Ask for this much, up to {MOST_CHARS}. Default: only what answers.", default=None
    )
    depth: Literal["quick", "normal", "wide"] = argument(
        kinds.choice("quick", "normal", "wide"), "About 6, 12 or 30 pages.", default="normal"
    )
    freshness: str = _freshness()
    sites: Sequence[str] = _sites()
    language: str = _language()
    order: Literal["", "relevance", "newest"] = argument(
        kinds.choice("relevance", "newest"), "Order of sources; newest by default with freshness.", default=""
    )
    format: Literal["text", "json"] = _format()
    per_site: int | None = argument(kinds.whole(1), "Most excerpts from one site.", default=None, in_tool=False)
    progress: Progress | None = field(default=None, compare=False, repr=False)


class SearchRequest(Request):
    """One or more queries, for lists of results."""

    overflow = ("query", "more_queries")

    query: str = argument(kinds.LINE, "Words to search for.")
    _: KW_ONLY
    more_queries: Sequence[str] = _more_queries()
    type: Literal["web", "news", "image", "video", "local"] = argument(SEARCH_TYPE, default="web")
    count: int = argument(kinds.whole(1, 50), "Results for each query, up to 50.", default=8)
    offset: int = argument(kinds.whole(0), "Results to skip.", default=0)
    freshness: str = _freshness()
    sites: Sequence[str] = _sites()
    language: str = _language()
    region: str = argument(kinds.REGION, "Country code, such as GB.", default="")
    safesearch: Literal["", "off", "moderate", "strict"] = argument(SAFESEARCH, default="")
    provider: str = argument(PROVIDER, "Use only this one. site lists the pages of `sites` itself.", default="")
    engines: Sequence[str] = argument(kinds.NAMES, "SearXNG engines (see search_status).", default=())
    categories: Sequence[str] = argument(kinds.NAMES, "SearXNG categories.", default=())
    read_top: int = argument(kinds.whole(0, 5), "Also read this many top results, up to 5.", default=0)
    format: Literal["text", "json"] = _format()
    max_chars: int = argument(_CHARS, f"Longest output, up to {MOST_CHARS}.", default=20_000, in_tool=False)
    min_score: float | None = argument(kinds.NUMBER, "Drop SearXNG results scored lower.", default=None, in_tool=False)
    page: int | None = argument(
        kinds.whole(1), "One of the provider's own result pages, in place of offset.", default=None, in_tool=False
    )
    verbatim: bool = argument(
        kinds.FLAG, "Let SearXNG obey !engine and :language, and take unlisted names.", default=False, in_tool=False
    )


class ReadRequest(Request):
    """One or more addresses, for their text or a part of it."""

    overflow = ("url", "more_urls")
    exclusive = (("query", "find"), ("query", "outline"))

    url: str = argument(kinds.TEXT, "The address; a #fragment opens that section.")
    _: KW_ONLY
    more_urls: Sequence[str] = argument(kinds.addresses(19), "More addresses, which share max_chars.", default=())
    query: str = argument(kinds.LINE, "Return only the passages that bear on this.", default="")
    expect: str = argument(kinds.LINE, "With query: one sentence as the page would put the answer.", default="")
    find: str = argument(kinds.PAGE_WORDS, "Return each match of this exact text, with context.", default="")
    section: str = argument(kinds.PAGE_WORDS, "Return only this heading, function, option or version.", default="")
    outline: bool = argument(kinds.FLAG, "Return the headings; with find, every matching entry.", default=False)
    offset: int = argument(kinds.whole(0), "Character to start from.", default=0)
    max_chars: int | None = argument(
        _CHARS, f"Longest output, up to {MOST_CHARS}; default {DEFAULT_READ_CHARS}.", default=None
    )
    scope: Literal["main", "page", "raw"] = argument(
        kinds.choice("main", "page", "raw"), "Main content, all visible text, or the source.", default="main"
    )
    links: bool = argument(kinds.FLAG, "Keep link targets.", default=False)
    render: Literal["auto", "always", "never"] = argument(
        kinds.choice("auto", "always", "never", also={"true": "always", "false": "never"}),
        "Run the page's JavaScript in a browser.",
        default="auto",
    )
    refresh: bool = argument(kinds.FLAG, "Bypass the cache.", default=False)
    format: Literal["text", "json"] = _format()
    paragraphs: str = argument(kinds.RANGE, "Only these paragraphs: 3, 3-5 or 10-.", default="", in_tool=False)


class StatusRequest(Request):
    """What to tell of the providers."""

    _: KW_ONLY
    engines: bool = argument(kinds.FLAG, "List SearXNG's engines.", default=False)
    category: str = argument(kinds.LINE, "Only the engines of this category.", default="")
    refresh: bool = argument(kinds.FLAG, "Check again, not from memory.", default=False)
    disabled: bool = argument(kinds.FLAG, "List the disabled engines too.", default=False, in_tool=False)


class SuggestRequest(Request):
    """The start of a query, for its completions."""

    query: str = argument(kinds.LINE, "The words typed so far.")
    _: KW_ONLY
    language: str = _language()
