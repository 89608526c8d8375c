"""One reply from a site, and what its status means for a read."""

import contextlib
import math
from dataclasses import dataclass

import httpx2

from citelode.convert.errors import BOT_WALL_ADVICE, BOT_WALL_CAUSE, BotWallError
from citelode.errors import ReadError
from citelode.net.headers import retry_after

HEADER_ENCODING = "latin-1"
"""HTTP headers are bytes. Latin-1 maps each byte to a character and back, so a cookie or ETag returns as it came."""
NOT_FOUND_STATUSES = (404, 410)

_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_DEFAULT_PAUSE_SECONDS = 30  # after a 429 with no Retry-After
MAX_PAUSE_SECONDS = 3600  # so that one wrong header cannot shut a site for days
# Cloudflare and AWS label their challenges, which the latter sends with a 202.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_ADVICE = {
    401: "It needs a login",
    402: "It is behind a paywall",
    403: "The site does not serve it to this client; try another source",
    404: "Check the address, or search for the page",
    410: "The page was removed; search for a copy",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Download:
    """A reply, whatever its status, with as much of its body as may be read."""

    url: str
    status: int
    headers: httpx2.Headers
    body: bytes
    cut: bool
    """The body passed its ceiling, and this is its start."""
    private_host: bool
    """This reply came from a host that is not public."""
    private: bool
    """Such a host, or credentials, had a part in it or in the replies that led to it."""
    redirects: tuple["Download", ...] = ()
    """The replies that led here."""

    def redirect_target(self) -> str:
        """Where this reply redirects to, or ""."""
        location = self.headers.get("Location")
        if self.status not in _REDIRECT_STATUSES or not location:
            return ""
        with contextlib.suppress(UnicodeDecodeError):  # many servers send an address in raw UTF-8
            location = location.encode(HEADER_ENCODING).decode()
        try:
            return str(httpx2.URL(self.url).join(location.strip()))
        except (httpx2.InvalidURL, ValueError):
            raise ReadError("it redirects to an address that is not valid", kind="address") from None

    def pause_seconds(self) -> float:
        """How long this reply, a 429, asks us to stay away."""
        asked = retry_after(self.headers)
        if asked is None:
            return _DEFAULT_PAUSE_SECONDS
        return min(max(asked, 1), MAX_PAUSE_SECONDS)

    def raise_for_status(self) -> None:
        """Raise `ReadError` unless the body is a document."""
        if any(name in self.headers for name in _CHALLENGE_HEADERS):
            raise bot_wall_error(self.status)
        if self.status == 429:
            raise too_many_requests(self.pause_seconds())
        if self.status >= 300:
            raise status_error(self.status)


def too_many_requests(seconds: float) -> ReadError:
    return ReadError("HTTP 429 Too Many Requests", advice=f"Try again in {math.ceil(seconds)} s", kind="rate_limited")


def status_error(status: int) -> ReadError:
    cause = f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip()
    advice = "Try again later" if status >= 500 else _ADVICE.get(status, "")
    return ReadError(cause, advice=advice, kind="not_found" if status in NOT_FOUND_STATUSES else "http_status")


def bot_wall_error(status: int) -> BotWallError:
    return BotWallError(f"{BOT_WALL_CAUSE} (HTTP {status})", advice=BOT_WALL_ADVICE)
