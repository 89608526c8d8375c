"""Put a reply that is no page into words."""

import http

from citelode.convert.errors import BOT_WALL_ADVICE, BOT_WALL_CAUSE, BotWallError
from citelode.errors import ReadError
from citelode.fetch.http.download import Download
from citelode.fetch.http.scheduler import pause_seconds, too_many_requests

NOT_FOUND_STATUSES = (404, 410)
BOT_WALL_STATUSES = (401, 403, 405, 503)
"""Those under which the body may be a bot check."""

# Cloudflare and AWS label their challenges, which the latter sends with a 202.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_ADVICE = {
    401: "It needs a login",
    402: "It is behind a paywall",
    403: "The site does not serve it to this client; try another source",
    404: "Check the address, or search for the page",
    410: "The page was removed; search for a copy",
}


def check_status(download: Download) -> None:
    """Raise `ReadError` unless the download is a document."""
    if any(name in download.headers for name in _CHALLENGE_HEADERS):
        raise bot_wall_error(download.status)
    if download.status == 429:
        raise too_many_requests(pause_seconds(download.headers))
    if download.status >= 300:
        raise status_error(download.status)


def status_error(status: int) -> ReadError:
    try:
        cause = f"HTTP {status} {http.HTTPStatus(status).phrase}"
    except ValueError:
        cause = f"HTTP {status}"
    advice = "Try again later" if status >= 500 else _ADVICE.get(status, "")
    return ReadError(cause, advice=advice, kind="not_found" if status in NOT_FOUND_STATUSES else "http_status")


def bot_wall_error(status: int) -> BotWallError:
    return BotWallError(f"{BOT_WALL_CAUSE} (HTTP {status})", advice=BOT_WALL_ADVICE)
