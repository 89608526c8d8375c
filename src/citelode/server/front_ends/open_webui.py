"""Open WebUI's external search engine and external loader."""

import asyncio
from collections.abc import Sequence

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.client import Client
from citelode.core.framing import our_line
from citelode.server.front_ends import texts


class SearchRequest(Request):
    query: str = argument(kinds.TEXT)
    count: int = argument(kinds.whole(1, 20), default=3)


class LoadRequest(Request):
    urls: Sequence[str] = argument(kinds.addresses(texts.MAX_URLS))


async def search(client: Client, request: SearchRequest) -> object:
    found = await texts.search(client, request.query, request.count)
    return [{"link": result.url, "title": result.title, "snippet": result.text} for result in found]


async def load(client: Client, request: LoadRequest) -> object:
    """A page that fails is listed too, with the reason as its text. Open WebUI would drop it in silence."""
    return [
        {
            "page_content": our_line(page.text) if page.failed else page.text,
            "metadata": {"source": page.url, "title": page.title},
        }
        for page in await asyncio.gather(*(texts.read(client, url) for url in request.urls))
    ]
