"""Search and read for a front end.

Its shapes have no field for a verdict or a note. So each is a `[Citelode: …]` line above the text that it is about.
"""

import asyncio
import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from citelode.arguments.requests import DeepSearchRequest, ReadRequest
from citelode.client import Client
from citelode.core.framing import defused, our_line
from citelode.core.urls import address_without_credentials, canonical
from citelode.errors import CitelodeError, ReadError, RefusedError
from citelode.evidence.result import Source
from citelode.fetch.access import Access
from citelode.fetch.locations import location_of

MAX_URLS = 20
"""In one request. It is Tavily's limit, and the size of Open WebUI's batches."""

_CHUNK_CHARS = 500  # as Tavily has it
# A front end cuts a page into chunks or to size by itself. This only bounds the reply.
_MAX_PAGE_CHARS = 500_000
_SNIPPET_NOTE = "The search provider's snippet"
_GAP = "\n\n[...]\n\n"


class Result(NamedTuple):
    """A page that a search found, with its passages as one text."""

    url: str
    title: str
    date: datetime.date | None
    text: str
    score: float = 0.0
    was_read: bool = False


class PageText(NamedTuple):
    """What an address gave. If it could not be read, `text` says why."""

    url: str
    """As it was given, since that is how front ends match it, but for a login."""
    title: str
    text: str
    failed: bool = False


async def search(
    client: Client,
    query: str,
    count: int,
    *,
    chunks: int = 0,
    depth: str = "normal",
    notes: Sequence[str] = (),
    **filters: Any,
) -> list[Result]:
    """Up to `count` pages: those that are quoted, best first, and then the provider's other results.

    The passages are only what answers, unless `chunks` asks for so much for each page.
    """
    arguments = {"query": query, "depth": depth, "order": "relevance", "max_chars": _budget(count * chunks)}
    evidence = await client.run(DeepSearchRequest.of(arguments | filters))
    results = list(map(_quoted, evidence.sources))
    if len(results) < count:
        quoted = {canonical(result.url) for result in results}
        results += [each for each in await _listed(client, query, count, filters) if canonical(each.url) not in quoted]
    notes = [*notes, *evidence.notes]
    if any(number > count for part in evidence.parts for number in part.sources):
        notes.append(f"Some parts of the question are answered only by sources beyond these {count}")
    # A front end may show the model any one result alone, so each has the verdict. The first has the notes too.
    return [
        result._replace(text=_under([evidence.verdict_line, *(() if number else notes)], result.text))
        for number, result in enumerate(results[:count])
    ]


async def read(
    client: Client, url: str, *, query: str = "", chunks: int = 0, links: bool = False, seconds: float | None = None
) -> PageText:
    """The page's main content, or with a `query` its best passages."""
    shown_url = address_without_credentials(url)
    try:
        address = location_of(url, Access())  # the folders that a setting opens are for MCP calls alone
    except RefusedError:
        return PageText(shown_url, "", "Only http and https addresses can be read.", failed=True)
    arguments = {"url": address, "query": query, "links": links, "max_chars": _budget(chunks)}
    try:
        async with asyncio.timeout(seconds):
            reading = await client.run(ReadRequest.of(arguments))
    except TimeoutError:
        return PageText(shown_url, "", "The page was not read within `timeout`.", failed=True)
    except ReadError as error:
        return PageText(shown_url, "", str(error), failed=True)
    page = reading.page
    if reading.evidence:
        notes = [reading.evidence.verdict_line, *reading.evidence.notes]
        text = _GAP.join(_quoted(source).text for source in reading.evidence.sources)
    else:
        notes = list(reading.excerpts[0].notes)
        text = defused(page.markdown[:_MAX_PAGE_CHARS])
        if len(page.markdown) > _MAX_PAGE_CHARS:
            notes.append(f"These are the first {_MAX_PAGE_CHARS:,} of {len(page.markdown):,} characters")
    return PageText(shown_url, page.title, _under(notes, text))


def _budget(chunks: int) -> int | None:
    """It has a chunk more, for the lines that a tool would print around the passages."""
    return (chunks + 1) * _CHUNK_CHARS if chunks else None


def _quoted(source: Source) -> Result:
    notes = [_SNIPPET_NOTE] if source.snippet else []
    notes += [f"Left out: {passage.omitted}" for passage in source.passages if passage.omitted]
    texts = [f"# {passage.place}\n{passage.text}" if passage.place else passage.text for passage in source.passages]
    score = max(passage.score for passage in source.passages)
    text = _under(notes, defused(_GAP.join(texts)))
    return Result(source.url, source.title, source.date, text, score, was_read=not source.snippet)


async def _listed(client: Client, query: str, count: int, filters: Mapping[str, Any]) -> list[Result]:
    """The provider's own results, which are in the cache by now."""
    try:
        (search,) = (await client.search(query, count=count, **filters)).searches
    except CitelodeError:  # the pages came from a site, and no provider can or may be asked
        return []
    return [Result(hit.url, hit.title, hit.date, _under([_SNIPPET_NOTE], defused(hit.snippet))) for hit in search.hits]


def _under(notes: Sequence[str], text: str) -> str:
    return "\n".join([*(our_line(note) for note in notes if note), text])
