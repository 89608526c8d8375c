"""The OAuth authorization server that is trusted: its metadata, and its signing keys as they rotate."""

import ipaddress
import logging
import math
import time
from collections import deque
from typing import Any
from urllib.parse import urlsplit

import httpx2

from citelode.core.single_flight import SingleFlight
from citelode.errors import CitelodeError, ErrorKind, SettingsError
from citelode.net.failures import TransportError
from citelode.net.network import Network
from citelode.upstream.account import exchange
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpRequest

Jwk = dict[str, Any]
"""A public key, as RFC 7517 writes it."""

# A key that the issuer has withdrawn is trusted for at most this long.
_FRESH_SECONDS = 300
# While the issuer is down, the keys last seen stay in use for this long, so that its outage is not ours.
_STALE_SECONDS = 3600
# Anyone can send a token with an unknown key ID. Such tokens cause at most this many downloads in RETRY_SECONDS.
_MOST_DOWNLOADS = 3
RETRY_SECONDS = 10.0
_REQUEST_SECONDS = 5
_HEADERS = {"Accept": "application/json"}

_log = logging.getLogger(__name__)


class IssuerUnavailableError(CitelodeError):
    """The issuer's metadata or keys could not be had."""

    kind: ErrorKind = "issuer"


class Issuer:
    """An authorization server's signing keys. They are downloaded when needed, so Citelode may start before it does."""

    def __init__(self, url: str, network: Network) -> None:
        if not _is_protected_in_transit(url):
            raise SettingsError("CITELODE_OAUTH_ISSUER is wrong: it must be an https address, or one on loopback.")
        self.identifier = url
        """As the issuer itself spells it, once its metadata has been read: some end it with a slash."""
        self._network = network
        self._keys: list[Jwk] = []
        self._downloaded_at = -math.inf
        self._failed_at = -math.inf
        self._attempts: deque[float] = deque([-math.inf], maxlen=_MOST_DOWNLOADS)
        self._downloads: SingleFlight[None] = SingleFlight()

    async def keys_for(self, key_id: str | None) -> list[Jwk]:
        """The keys that may have signed a token with this `kid`. Raises `IssuerUnavailableError`."""
        if self._needs_download(key_id):
            await self._downloads.run("keys", self._try_download)
        if time.monotonic() - self._downloaded_at > _STALE_SECONDS:
            raise IssuerUnavailableError("The issuer's keys could not be downloaded")
        return self._matching(key_id)

    async def download(self) -> int:
        """Read the metadata and the keys now, and return how many keys there are. Raises `IssuerUnavailableError`."""
        metadata = await self._metadata()
        keys_url = metadata.raw("jwks_uri")
        if not _is_protected_in_transit(keys_url):
            raise IssuerUnavailableError("The issuer's metadata has no https `jwks_uri`", advice="It must issue JWTs.")
        key_set = await self._json(keys_url)
        if not key_set.is_list("keys"):
            raise IssuerUnavailableError("The issuer's `jwks_uri` did not give a key set")
        self.identifier = metadata.raw("issuer")
        self._keys = [key.value for key in key_set.each("keys") if key and key.value.get("use", "sig") == "sig"]
        self._downloaded_at = time.monotonic()
        return len(self._keys)

    def _matching(self, key_id: str | None) -> list[Jwk]:
        return [key for key in self._keys if key_id is None or key.get("kid") == key_id]

    def _needs_download(self, key_id: str | None) -> bool:
        now = time.monotonic()
        age = now - self._downloaded_at
        if age > _STALE_SECONDS or not self._matching(key_id):
            return True
        # While the issuer is down, callers with a known key should seldom have to wait for another attempt.
        return age > _FRESH_SECONDS and now - self._failed_at > _FRESH_SECONDS

    async def _try_download(self) -> None:
        if time.monotonic() - self._attempts[0] <= RETRY_SECONDS:
            return
        self._attempts.append(time.monotonic())
        try:
            await self.download()
        except IssuerUnavailableError as error:
            self._failed_at = time.monotonic()
            _log.warning("OAuth: %s", error)

    async def _metadata(self) -> Fields:
        for url in _metadata_urls(self.identifier):
            metadata = await self._json(url)
            named = metadata.raw("issuer")
            if not named:
                continue
            if named.rstrip("/") != self.identifier.rstrip("/"):  # RFC 8414, 3.3
                advice = "Set CITELODE_OAUTH_ISSUER to the `issuer` in that document."
                raise IssuerUnavailableError(f"The metadata at {url} is another issuer's", advice=advice)
            return metadata
        raise IssuerUnavailableError("The issuer publishes no metadata", advice="Check CITELODE_OAUTH_ISSUER.")

    async def _json(self, url: str) -> Fields:
        """The JSON at `url`. It has no fields if something else is there."""
        try:
            reply = await exchange(self._network, HttpRequest(url, headers=_HEADERS), _REQUEST_SECONDS)
        except (TransportError, httpx2.InvalidURL) as error:
            raise IssuerUnavailableError(f"The issuer did not answer: {error}") from None
        if httpx2.codes.is_server_error(reply.status):
            raise IssuerUnavailableError(f"The issuer answered HTTP {reply.status}")
        return reply.json if reply.succeeded else Fields(None)


def _is_protected_in_transit(url: str) -> bool:
    """Whoever could change the keys on their way could forge any token."""
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" or parts.hostname == "localhost":
            return True
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


def _metadata_urls(issuer: str) -> list[str]:
    """Where RFC 8414 and OpenID Connect put the metadata, in the order of the MCP specification."""
    parts = urlsplit(issuer)
    origin = f"{parts.scheme}://{parts.netloc}"
    path = parts.path.rstrip("/")
    urls = [
        f"{origin}/.well-known/oauth-authorization-server{path}",
        f"{origin}/.well-known/openid-configuration{path}",
    ]
    if path:
        urls.append(f"{origin}{path}/.well-known/openid-configuration")
    return urls
