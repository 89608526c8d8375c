"""Download one address: redirects, cookies, credentials, ceilings and a time limit, over the guarded transport."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

import httpx2

from citelode.convert.formats import SIGNATURE_BYTES
from citelode.core.site_part import SiteFilter
from citelode.errors import ReadError
from citelode.fetch.access import OutsideError
from citelode.fetch.ceilings import ceiling_for
from citelode.fetch.http.addresses import holds_credentials, origin_of, parse_address
from citelode.fetch.http.large_bodies import LARGE_BODY_BYTES, LargeBodyPlace
from citelode.fetch.http.scheduler import HostScheduler
from citelode.net.auth import basic_token
from citelode.net.transport import Transport, read_body
from citelode.settings import Settings

_MAX_REDIRECTS = 10
_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_MAX_ERROR_BYTES = 300_000  # enough to recognise a bot wall
# HTTP headers are bytes. Latin-1 maps each byte to a character and back, so a cookie or ETag returns as it came.
_HEADER_ENCODING = "latin-1"

Permit = Callable[[httpx2.URL], Awaitable[float]]
"""Returns the crawl delay that holds for an address, or forbids the address by raising."""


class _NoPlaceError(Exception):
    """A body has turned out large while as many others are held as may be."""

    def __init__(self, place: LargeBodyPlace) -> None:
        self.place = place


@dataclass(frozen=True, slots=True, kw_only=True)
class Download:
    """The last reply of a chain of redirects, whatever its status."""

    url: str
    status: int
    headers: httpx2.Headers
    body: bytes
    cut: bool
    """The body passed its ceiling, and this is its start."""
    private_host: bool
    """This reply came from a host that is not public."""
    private: bool
    """Such a host, or credentials, had a part in it."""
    redirects: tuple[httpx2.Headers, ...] = ()
    """The headers of the replies that led here."""

    def redirect_target(self) -> str:
        """Where this reply redirects to, or ""."""
        location = self.headers.get("Location")
        if self.status not in _REDIRECT_STATUSES or not location:
            return ""
        with contextlib.suppress(UnicodeDecodeError):  # many servers send an address in raw UTF-8
            location = location.encode(_HEADER_ENCODING).decode()
        try:
            return str(httpx2.URL(self.url).join(location.strip()))
        except (httpx2.InvalidURL, ValueError):
            raise ReadError("it redirects to an address that is not valid", kind="address") from None


class Visit:
    """The requests of one read. They share cookies and one allowance of redirects, and nothing outlives them."""

    def __init__(
        self,
        transport: Transport,
        scheduler: HostScheduler,
        settings: Settings,
        *,
        named: bool = False,
        permit: Permit | None = None,
        within: SiteFilter | None = None,
        max_bytes: int | None = None,
        place: LargeBodyPlace | None = None,
    ) -> None:
        """`named` says that the caller chose the address.

        `max_bytes` replaces the ceiling of the body's format. With `place`, a large body must have one.
        """
        self._transport = transport
        self._scheduler = scheduler
        self._settings = settings
        self._named = named
        self.permit = permit
        self.within = within
        self.max_bytes = max_bytes
        self._place = place
        self._cookies: httpx2.Cookies | None = None
        self._basic_tokens: dict[str, str] = {}
        self._requests = 0
        # Only the time that sites take counts, and not the waits for our own turn.
        self._seconds_left = settings.page_timeout
        self._private = False

    async def get(
        self, url: str, headers: Mapping[str, str], conditions: Mapping[str, Mapping[str, str]] | None = None
    ) -> Download:
        """Fetch `url` and whatever it redirects to. `conditions` has more headers for particular addresses."""
        redirects: list[httpx2.Headers] = []
        while True:
            download = await self.send("GET", url, headers, conditions=conditions)
            url = download.redirect_target()
            if not url:
                return dataclasses.replace(download, redirects=tuple(redirects))
            self.check_redirect(url)
            redirects.append(download.headers)

    def check_redirect(self, target: str) -> None:
        """Raise `OutsideError` if a redirect leads out of the sites that the visit is held `within`."""
        if self.within and not self.within.admits(target):
            raise OutsideError(target)

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        conditions: Mapping[str, Mapping[str, str]] | None = None,
    ) -> Download:
        """Make one request."""
        if self._requests > _MAX_REDIRECTS:
            raise ReadError(f"more than {_MAX_REDIRECTS} redirects, which looks like a redirect loop", kind="redirects")
        self._requests += 1
        request = self._request(method, parse_address(url), headers, body)
        if conditions:
            for name, value in conditions.get(str(request.url), {}).items():
                request.headers[name] = value
        crawl_delay = await self.permit(request.url) if self.permit else 0.0
        try:
            return await self._in_turn(request, crawl_delay)
        except _NoPlaceError as error:
            # Waiting with the reply open would keep one of the host's few turns from the small pages.
            await error.place.take()
        return await self._in_turn(request, crawl_delay)

    async def _in_turn(self, request: httpx2.Request, crawl_delay: float) -> Download:
        async with self._scheduler.turn(request.url, crawl_delay, named=self._named):
            download = await self._exchange(request)
            if download.status == 429:
                await self._scheduler.pause(request.url, download.headers)
        return download

    def _request(self, method: str, url: httpx2.URL, headers: Mapping[str, str], body: bytes | None) -> httpx2.Request:
        origin = origin_of(url)
        if holds_credentials(url):
            self._private = True
        if url.userinfo:
            self._basic_tokens[origin] = basic_token(url.username, url.password)
            url = url.copy_with(userinfo=b"")
        request = httpx2.Request(method, url, headers=httpx2.Headers(headers, "utf-8"), content=body)
        request.headers.encoding = _HEADER_ENCODING
        request.headers["User-Agent"] = self._settings.user_agent
        if self._basic_tokens.get(origin):  # credentials go to no other origin
            request.headers["Authorization"] = f"Basic {self._basic_tokens[origin]}"
        if self._cookies:
            self._cookies.set_cookie_header(request)
        return request

    async def _exchange(self, request: httpx2.Request) -> Download:
        began = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left), self._transport.open(request) as response:
                response.headers.encoding = _HEADER_ENCODING
                body, cut = await self._read_body(response)
        except TimeoutError:
            raise ReadError(f"timed out after {self._settings.page_timeout:g} s", kind="timeout") from None
        self._seconds_left -= time.monotonic() - began
        if "Set-Cookie" in response.headers:
            if self._cookies is None:
                self._cookies = httpx2.Cookies()
            self._cookies.extract_cookies(response)
        if response.extensions["private"]:
            self._private = True
        return Download(
            url=str(request.url),
            status=response.status_code,
            headers=response.headers,
            body=body,
            cut=cut,
            private_host=response.extensions["private"],
            private=self._private,
        )

    async def _read_body(self, response: httpx2.Response) -> tuple[bytes, bool]:
        fixed_limit = self._fixed_ceiling(response)
        lower_limit = min(self._settings.max_page_bytes, self._settings.max_document_bytes)
        declared_bytes = _content_length(response)

        def ceiling(body: bytearray) -> int:
            limit = fixed_limit or lower_limit
            if not fixed_limit and max(len(body), declared_bytes) > lower_limit:  # only now does its format matter
                limit = ceiling_for(bytes(body[:SIGNATURE_BYTES]), self._settings)
            is_large = min(max(len(body), declared_bytes), limit) > LARGE_BODY_BYTES
            if is_large and self._place and not self._place.take_if_free():
                raise _NoPlaceError(self._place)
            return limit

        return await read_body(response, ceiling)

    def _fixed_ceiling(self, response: httpx2.Response) -> int | None:
        """The ceiling, unless it depends on the body's format."""
        media_type = response.headers.get("Content-Type", "").strip().lower()
        if response.status_code >= 300 or media_type.startswith(("audio/", "video/")):
            return _MAX_ERROR_BYTES  # it will be refused, so its start is enough
        return self.max_bytes


def _content_length(response: httpx2.Response) -> int:
    """0 if the reply declares none."""
    try:
        return int(response.headers.get("Content-Length", 0))
    except ValueError:
        return 0
