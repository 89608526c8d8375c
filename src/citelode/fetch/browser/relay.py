"""Answer a rendered page's requests through the guarded transport, since the browser has no network of its own."""

import asyncio
import contextlib
import dataclasses
import html
import math

import httpx2
from playwright.async_api import Error, Frame, Request, Route

from citelode.convert.document import Document
from citelode.core.site_part import SiteFilter
from citelode.core.urls import site_of
from citelode.errors import ReadError, RefusedError
from citelode.fetch.access import Access
from citelode.fetch.browser import cors
from citelode.fetch.cache.freshness import cache_policy
from citelode.fetch.http.addresses import origin_of, parse_address
from citelode.fetch.http.download import Download, status_error
from citelode.fetch.http.downloader import Downloader
from citelode.fetch.http.session import Session
from citelode.workers.crashes import report_crash, traceback_of

_MAX_REQUESTS = 300
_MAX_BYTES = 50_000_000
_NEEDLESS_TYPES = ("image", "media", "font", "ping", "manifest", "texttrack", "eventsource")
_DATA_TYPES = ("xhr", "fetch")
# These describe our own connection and our own decoding of the body, so they are not passed on in either direction.
_OWN_HEADERS = ("host", "content-length", "connection", "content-encoding", "transfer-encoding", "user-agent")


class Relay:
    """The network of one page, and the record of how it went."""

    def __init__(self, downloader: Downloader, document: Document, access: Access) -> None:
        self._downloader = downloader
        self._document = document
        self._access = access
        self._private_origins = {_origin_or_none(document.url)} if access.private_hosts else set()
        self._requests = 0
        self._bytes = 0
        self.pending: dict[asyncio.Task[Download], Request] = {}
        self.private = False
        self.lifetime = math.inf
        self.navigation_error: ReadError | None = None
        """Why the page could not go where its scripts sent it."""
        self._own_failure = ""
        self._any_failure = ""

    async def answer(self, route: Route, request: Request) -> None:
        self._requests += 1
        with contextlib.suppress(Error):  # the context may close at any moment
            if self._requests == 1:
                await route.fulfill(body=self._document.data, content_type=self._document.content_type or "text/html")
            elif request.resource_type in _NEEDLESS_TYPES:
                await route.abort()
            elif self._requests > _MAX_REQUESTS or self._bytes > _MAX_BYTES:
                self._note_failure(request, f"the limit is {_MAX_REQUESTS} requests or {_MAX_BYTES / 1e6:g} MB")
                await route.abort()
            else:
                await self._relay(route, request)

    def failure(self, *, has_text: bool) -> str:
        """What went wrong with the requests that the page's text may depend on, or "".

        Most pages have trackers that fail or hang. So once a page has text, only its own site's requests count.
        """
        for request in self.pending.values():
            self._note_failure(request, "no answer in time")
        return self._own_failure if has_text else self._own_failure or self._any_failure

    def cancel(self) -> None:
        for fetch in self.pending:
            fetch.cancel()

    async def _relay(self, route: Route, request: Request) -> None:
        fetch = asyncio.create_task(self._fetch(request))
        self.pending[fetch] = request
        try:
            await asyncio.wait([fetch])
            if not fetch.cancelled():
                await self._fulfil(route, request, fetch.result())
        except Error:
            raise
        except Exception as error:
            failure = error if isinstance(error, ReadError) else report_crash(traceback_of(error))
            if request.is_navigation_request() and not request.frame.parent_frame:
                self.navigation_error = failure
            self._note_failure(request, failure.cause, lasting=failure.kind == "refused")
            await route.abort()
        finally:
            del self.pending[fetch]

    async def _fulfil(self, route: Route, request: Request, download: Download) -> None:
        self._record(request, download)
        headers = _headers_for_browser(download)
        target = download.redirect_target()
        if target:
            # The browser would follow a real redirect without asking us.
            refresh = f'<meta http-equiv="refresh" content="0; url={html.escape(target)}">'
            await route.fulfill(body=refresh, headers=headers | {"content-type": "text/html"})
        else:
            await route.fulfill(status=download.status, headers=headers, body=download.body)

    async def _fetch(self, request: Request) -> Download:
        asked = await request.all_headers()
        headers = {name: value for name, value in asked.items() if name not in _OWN_HEADERS and name[0] != ":"}
        with self._session_for(request) as session:
            if request.is_navigation_request():
                return await self._downloader.send(
                    session, request.method, request.url, headers, request.post_data_buffer
                )
            return await self._fetch_subresource(session, request, headers)

    def _session_for(self, request: Request) -> Session:
        access = dataclasses.replace(self._access, private_hosts=self._is_in_private_page(request))
        if request.is_navigation_request():
            return Session(access)
        # A manual's scripts and data often lie outside its folder, or on another host. What was excluded stays so.
        return Session(dataclasses.replace(access, within=SiteFilter(excluded=access.within.excluded)), "subresource")

    async def _fetch_subresource(self, session: Session, request: Request, headers: dict[str, str]) -> Download:
        # The browser leaves `Origin` out only where the request is to the page's own origin or cannot be read.
        origin = headers.get("origin") or _origin_or_none(request.frame.url) or "null"
        if "origin" in headers and origin != _origin_or_none(request.url):
            await self._preflight(session, request, headers, origin)
        download = await self._downloader.send(session, request.method, request.url, headers, request.post_data_buffer)
        target = download.redirect_target()
        if not target:
            return download
        # Cookies and tokens were meant for the first address alone.
        download = await self._downloader.get(
            session, target, {"accept": headers.get("accept", "*/*"), "origin": origin}
        )
        if _origin_or_none(download.url) != _origin_or_none(request.url):
            return _across_origins(download, request, origin)
        return download

    async def _preflight(self, session: Session, request: Request, headers: dict[str, str], origin: str) -> None:
        preflight = cors.preflight_headers(request.method, headers, origin)
        if preflight is None:
            return
        reply = await self._downloader.send(session, "OPTIONS", request.url, preflight)
        if reply.status >= 300 or not cors.preflight_consents(reply.headers, request.method, headers, origin):
            raise RefusedError("another origin does not accept the request")

    def _is_in_private_page(self, request: Request) -> bool:
        """Whether the frame that asks, and every frame around it, came from a private host."""
        origins = set()
        frame: Frame | None = request.frame
        while frame:
            origins.add(_origin_or_none(frame.url))
            frame = frame.parent_frame
        origins.discard(None)  # a blank or inline frame belongs to the page around it
        return bool(origins) and origins <= self._private_origins

    def _record(self, request: Request, download: Download) -> None:
        self._bytes += len(download.body)
        if download.private_host:
            self._private_origins.add(_origin_or_none(download.url))
            self.private = True
        is_data = request.resource_type in _DATA_TYPES and self._is_own(request)
        if is_data or request.is_navigation_request():
            policy = cache_policy(download.headers, shared=False)
            self.private = self.private or download.private or policy.private
            if policy.lifetime is not None:
                self.lifetime = min(self.lifetime, policy.lifetime)
        if download.cut:
            self._note_failure(request, "the reply was too large")
        elif download.status >= 400:
            # A page expects some refusals, such as the 401 that tells it that nobody is logged in.
            is_outage = download.status >= 500 or download.status in (408, 429)
            self._note_failure(request, status_error(download.status).cause, lasting=not is_outage)

    def _note_failure(self, request: Request, cause: str, *, lasting: bool = False) -> None:
        if request.resource_type not in (*_DATA_TYPES, "script") and not request.is_navigation_request():
            return
        self._any_failure = self._any_failure or cause
        if self._is_own(request) and not lasting:
            self._own_failure = self._own_failure or cause

    def _is_own(self, request: Request) -> bool:
        return site_of(request.url) == site_of(self._document.url)


def _across_origins(download: Download, request: Request, origin: str) -> Download:
    """What a page may have of a reply from another origin, which the browser will take for the one that it asked."""
    download.headers.pop("set-cookie", None)
    if _origin_or_none(download.url) == origin or cors.is_shared_with(download.headers, origin):
        return download
    if request.resource_type == "script" and cors.is_script(download.headers):
        return download
    if request.resource_type == "stylesheet":  # scripts could read its rules, yet may wait for it to load
        return dataclasses.replace(download, body=b"", headers=httpx2.Headers({"content-type": "text/css"}))
    raise RefusedError("it redirects to another origin, which does not share its reply")


def _headers_for_browser(download: Download) -> dict[str, str]:
    headers = {name: value for name, value in download.headers.items() if name not in (*_OWN_HEADERS, "location")}
    if not headers.get(cors.ALLOW_ORIGIN):
        headers[cors.ALLOW_ORIGIN] = cors.NO_ORIGIN
    if "set-cookie" in headers:
        headers["set-cookie"] = "\n".join(download.headers.get_list("set-cookie"))
    return headers


def _origin_or_none(url: str) -> str | None:
    """None for an address such as `about:blank`."""
    try:
        return origin_of(parse_address(url.removeprefix("blob:")))
    except ReadError:
        return None
