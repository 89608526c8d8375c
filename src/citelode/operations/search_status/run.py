"""`search_status`: no search is made and no site is asked, so it spends no quota."""

from citelode.arguments.requests import StatusRequest
from citelode.fetch.sites.sender import api_senders
from citelode.net.network import Network
from citelode.operations.search_status.result import Status
from citelode.search import offer
from citelode.search.routing import HOW_TO_RESET
from citelode.search.searcher import Searcher
from citelode.settings import Settings
from citelode.store.storage import Storage


async def search_status(
    request: StatusRequest, searcher: Searcher, settings: Settings, network: Network, storage: Storage
) -> Status:
    if request.refresh:
        await searcher.reset_breakers()
    searxng = await searcher.searxng.capabilities(request)
    providers = await searcher.statuses()
    site_apis = [await sender.status() for sender in api_senders(settings, network, storage)]

    notes = []
    if not searxng and (request.engines or request.category or request.disabled):
        notes.append("Engines and categories are SearXNG's, which is not in use.")
    if not settings.providers:
        for name in offer.unused_with_key(settings):
            notes.append(f"{name} has a key but is not in use: {offer.how_to_enable(name, settings)}.")
    if storage.problem:
        notes.append("The cache is out of use, so rate limits and cooldowns hold for this process only.")
    if any(provider.refresh_helps for provider in providers):
        notes.append(HOW_TO_RESET)
    return Status(providers, searxng, tuple(notes), tuple(site_apis))
