"""`deep_search`, as markitdownwebsearcher has it: wide, newest first, two excerpts a site."""

import functools
import math
from collections.abc import Mapping
from dataclasses import field, fields, replace

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.arguments.requests import Progress
from citelode.client import Client
from citelode.evidence.result import Passage, Source
from citelode.server.sets.stand_in import COMMON_ADVICE, with_providers
from citelode.server.tool import Tool, ToolSet
from citelode.settings import Settings

_DEFAULT_SEARXNG_URL = "http://localhost:8080"
_EXCERPTS_PER_SITE = 2
_CHARS_PER_TOKEN = 4
_OFF = ("false", "off", "no", "0")


class _DeepSearch(Request):
    query: str = argument(kinds.LINE, "The question, in plain words.")
    progress: Progress | None = field(default=None, kw_only=True)


class _SourceWithoutPointers(Source):
    """It says what is left out, but names no `read_page` call, since this set has no such tool."""

    @classmethod
    def of(cls, source: Source) -> Source:
        return cls(**{each.name: getattr(source, each.name) for each in fields(source)})

    def pointer_after(self, passage: Passage, *, offsets: bool = False) -> str:
        return f"Left out: {passage.omitted}" if passage.omitted else ""


def build(environ: Mapping[str, str]) -> ToolSet:
    variables = {"CITELODE_WIDE_RECENCY": environ.get("SEARXNG_TIME_RANGE", ""), **environ}
    settings = Settings.from_environment(variables)
    if not settings.searxng_urls:
        settings = Settings.from_environment(variables, searxng_urls=_DEFAULT_SEARXNG_URL)
    # The original's first pass is the recent one, and this switches its second, unfiltered pass.
    dual_pass = environ.get("DUAL_PASS_RECENCY", "").strip().lower() not in _OFF
    freshness = "" if dual_pass or settings.wide_recency == "off" else settings.wide_recency
    tool = Tool(
        "deep_search",
        "Search many sites and return only the excerpts that answer the query, newest first, with source and date. "
        'If the first line is "Uncertain" or "Not found", the pages may not hold the answer. "…" marks a cut.',
        _DeepSearch,
        functools.partial(_deep_search, freshness=freshness),
    )
    settings = with_providers(settings, first=[], last=["duckduckgo"])
    return ToolSet(settings, [tool], "Use deep_search to answer from the web; cite its sources.", COMMON_ADVICE)


async def _deep_search(client: Client, request: _DeepSearch, freshness: str) -> str:
    evidence = await client.deep_search(
        request.query,
        depth="wide",
        freshness=freshness,
        order="newest",
        per_site=client.settings.per_site or _EXCERPTS_PER_SITE,
        progress=request.progress,
    )
    sources = tuple(map(_SourceWithoutPointers.of, evidence.sources))
    evidence = replace(evidence, sources=sources)
    raw_tokens = math.ceil(evidence.chars_read / _CHARS_PER_TOKEN)
    return f"{evidence}\nToken report: ~{evidence.tokens:,} tokens returned of ~{raw_tokens:,} raw tokens"
