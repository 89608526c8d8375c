"""Choose the reader for an address, and fall back to the HTML where its API fails and the site allows."""

import time

import httpx2

from citelode.convert.workers.pool import WorkerPool
from citelode.core.urls import address_without_credentials
from citelode.errors import ReadError, RefusedError
from citelode.fetch.access import Access
from citelode.fetch.cache.freshness import cache_policy
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import ApiPage, UseHtml
from citelode.fetch.sites.account import Account, accounts
from citelode.fetch.sites.api import Steps
from citelode.fetch.sites.closed import refusal_for
from citelode.fetch.sites.github.api import is_discussion
from citelode.fetch.sites.job import render_thread
from citelode.fetch.sites.sender import ApiCall, ApiSender
from citelode.fetch.sites.thread import Thread
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.storage import Storage

# Requests end when this share of the time is gone, which leaves the rest for the part in hand or for the HTML.
_REQUEST_TIME_SHARE = 0.75
_WAIT_BEFORE_HTML_SECONDS = 1
_WAIT_WITHOUT_HTML_SECONDS = 15  # Stack Exchange's usual `backoff` is 10
_DISCUSSION_NOTE = "GitHub's HTML leaves out the replies in a long discussion, and no API gives them without a token"


class SiteReaders:
    """Readers for the sites whose threads are best read through an API."""

    def __init__(self, settings: Settings, network: Network, storage: Storage, workers: WorkerPool) -> None:
        self._senders = [ApiSender(account, network, storage) for account in accounts(settings, storage)]
        self._workers = workers
        self._team_cache = storage.kind == "valkey"

    def matches(self, url: str) -> bool:
        """Whether `read` has anything to say about the address."""
        address = _parsed(url)
        if address is None:
            return False
        return bool(refusal_for(address) or is_discussion(address) or self._reader_for(address))

    async def read(self, url: str, access: Access, options: ReadOptions, deadline: float) -> ApiPage | UseHtml:
        """Raises `ReadError` if the page is not there, or if neither the API nor the HTML can give it."""
        address = _parsed(url)
        if address is None:
            return UseHtml()
        refusal = refusal_for(address)
        if refusal:
            raise refusal
        if is_discussion(address):
            return UseHtml(_DISCUSSION_NOTE)
        found = self._reader_for(address)
        if found is None:
            return UseHtml()

        sender, steps = found
        api = sender.account.api
        if api.html_caveat is not None and (options.render == "always" or options.conversion.scope == "raw"):
            return UseHtml()
        _check_terms(sender.account, access)
        try:
            return await self._through_api(sender, steps, url, access, options, deadline)
        except ReadError as error:
            if api.html_caveat is None or error.kind == "not_found":
                raise
            return UseHtml(f"{api.label} could not be read through its API, so {api.html_caveat}: {error}")

    def _reader_for(self, address: httpx2.URL) -> tuple[ApiSender, Steps[Thread]] | None:
        for sender in self._senders:
            steps = sender.account.api.steps_for(address)
            if steps is not None:
                return sender, steps
        return None

    async def _through_api(
        self, sender: ApiSender, steps: Steps[Thread], url: str, access: Access, options: ReadOptions, deadline: float
    ) -> ApiPage:
        account = sender.account
        now = time.monotonic()
        call = ApiCall(
            deadline=now + (deadline - now) * _REQUEST_TIME_SHARE,
            max_wait=_WAIT_WITHOUT_HTML_SECONDS if account.api.html_caveat is None else _WAIT_BEFORE_HTML_SECONDS,
            refresh=options.refresh,
            picked=not access.named,
        )
        self._workers.warm()  # so that it starts during the requests
        thread = await sender.run(steps, call)
        size = sum(len(post.body) for post in thread.posts)
        page = await self._workers.run(
            render_thread, thread, address_without_credentials(url), options.conversion, size=size
        )

        policies = [cache_policy(headers, shared=self._team_cache) for headers in call.reply_headers]
        lifetimes = [policy.lifetime for policy in policies if policy.lifetime is not None]
        if thread.interrupted:
            lifetimes.append(0.0)  # the next read tries for the rest
        # A token may open what is private, and no reply says whether it did.
        private = account.api.memory_only or bool(account.secret)
        private = private or any(policy.private or not policy.storable for policy in policies)
        return ApiPage(page, private=private, lifetime=min(lifetimes, default=None))


def _parsed(url: str) -> httpx2.URL | None:
    """None also for another port than the scheme's own, since that is some other server."""
    try:
        address = httpx2.URL(url)
        if address.scheme not in ("http", "https") or address.port is not None:
            return None
        return address.copy_with(host=address.host.rstrip("."))
    except (httpx2.InvalidURL, ValueError):
        return None


def _check_terms(account: Account, access: Access) -> None:
    if not access.named and account.api.named_only_without_secret and not account.secret:
        raise RefusedError(
            f"{account.api.label} is read only on request: read_page gets the whole thread",
            kind="named_only",
        )
