"""The one way from `fetch` to a site."""

import asyncio
import dataclasses
import time
from collections.abc import Mapping

import httpx2

from citelode.convert.formats import SIGNATURE_BYTES
from citelode.convert.workers.pool import WorkerPool
from citelode.core.fairness import FairSlots
from citelode.core.urls import has_unescaped_password
from citelode.errors import ReadError
from citelode.fetch.converter import ceiling_for
from citelode.fetch.http.addresses import parse_address
from citelode.fetch.http.download import HEADER_ENCODING, Download
from citelode.fetch.http.robots import Robots
from citelode.fetch.http.scheduler import HostScheduler, Pace
from citelode.fetch.http.session import Session
from citelode.net.network import Network
from citelode.net.transport import read_body
from citelode.settings import Settings
from citelode.store.storage import Storage

_MAX_REDIRECTS = 10
_MAX_ERROR_BYTES = 300_000  # enough to recognise a bot wall
_LARGE_BODY_BYTES = 5_000_000  # the default ceiling of a page, so only documents wait for a slot


class _NoSlotError(Exception):
    """A body has turned out large while as many others are held as may be."""


class Downloader:
    """Sends a session's requests, each within its `Access`, in its host's turn, and up to its ceilings."""

    def __init__(self, settings: Settings, network: Network, storage: Storage, workers: WorkerPool) -> None:
        self._settings = settings
        self._network = network
        self._scheduler = HostScheduler(storage.shared)
        self.robots = Robots(self.get, settings.user_agent, storage, workers)
        # These bound the memory of downloads. One call can hold three large bodies, one client four, and all five.
        self._large_bodies = FairSlots(5, reserved=2, reserved_for_clients=1)

    async def get(
        self, session: Session, url: str, headers: Mapping[str, str], conditions: Mapping[str, Mapping[str, str]] = {}
    ) -> Download:
        """Fetch `url` and whatever it redirects to. `conditions` has more headers for particular addresses."""
        redirects: list[Download] = []
        while True:
            download = await self.send(session, "GET", url, headers, conditions=conditions)
            url = download.redirect_target()
            if not url:
                return dataclasses.replace(download, redirects=tuple(redirects))
            redirects.append(download)

    async def send(
        self,
        session: Session,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        conditions: Mapping[str, Mapping[str, str]] = {},
    ) -> Download:
        """Make one request."""
        if session.requests > _MAX_REDIRECTS:
            raise ReadError(f"more than {_MAX_REDIRECTS} redirects, which looks like a redirect loop", kind="redirects")
        session.requests += 1
        request = session.request(method, parse_address(url), httpx2.Headers(headers, "utf-8"), body)
        request.headers["User-Agent"] = self._settings.site_user_agent
        for name, value in conditions.get(str(request.url), {}).items():
            request.headers[name] = value

        session.access.check_site(url)
        pace = Pace()
        if not session.access.named and session.purpose != "robots.txt":
            sites_pace = await self.robots.permit(request.url, session.access)
            if session.purpose == "page":  # at that pace, a page with thirty scripts could never be drawn
                pace = sites_pace
        try:
            return await self._in_turn(session, request, pace)
        except _NoSlotError:
            # Waiting with the reply open would keep one of the host's few turns from the small pages.
            session.keep(await self._large_bodies.acquire())
        return await self._in_turn(session, request, pace)

    async def _in_turn(self, session: Session, request: httpx2.Request, pace: Pace) -> Download:
        async with self._scheduler.turn(request.url, pace, named=session.access.named):
            download = await self._exchange(session, request)
            if download.status == 429:
                await self._scheduler.pause(request.url, download.pause_seconds())
        return download

    async def _exchange(self, session: Session, request: httpx2.Request) -> Download:
        transport = self._network.pages if session.access.private_hosts else self._network.public_pages
        allowed = self._settings.page_timeout
        began = time.monotonic()
        try:
            async with asyncio.timeout(allowed - session.seconds_used), transport.open(request) as response:
                response.headers.encoding = HEADER_ENCODING
                body, cut = await self._read_body(session, response)
        except TimeoutError:
            raise ReadError(f"timed out after {allowed:g} s", kind="timeout") from None
        session.seconds_used += time.monotonic() - began
        session.learn_from(response)
        url = str(request.url)
        return Download(
            # Or it could not be named again, nor be shown whole.
            url=url.replace("@", "%40") if has_unescaped_password(url) else url,
            status=response.status_code,
            headers=response.headers,
            body=body,
            cut=cut,
            private_host=response.extensions["private"],
            private=session.private,
        )

    async def _read_body(self, session: Session, response: httpx2.Response) -> tuple[bytes, bool]:
        fixed_limit = session.max_bytes
        media_type = response.headers.get("Content-Type", "").lower()
        if response.status_code >= 300 or media_type.startswith(("audio/", "video/")):
            fixed_limit = _MAX_ERROR_BYTES  # it will be refused, so its start is enough
        lower_limit = min(self._settings.max_page_bytes, self._settings.max_document_bytes)
        length = response.headers.get("Content-Length", "")
        declared_bytes = int(length) if length.isdecimal() else 0

        def ceiling(body: bytearray) -> int:
            size = max(len(body), declared_bytes)
            limit = fixed_limit or lower_limit
            if not fixed_limit and size > lower_limit:  # only now does its format matter
                limit = ceiling_for(bytes(body[:SIGNATURE_BYTES]), self._settings)
            if min(size, limit) > _LARGE_BODY_BYTES:
                session.keep(session.large_body_slot or self._large_bodies.acquire_if_free())
                if not session.large_body_slot:
                    raise _NoSlotError
            return limit

        return await read_body(response, ceiling)
