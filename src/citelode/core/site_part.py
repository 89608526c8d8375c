"""The entries of `sites`: a domain or a part of a site, and whether an address lies inside it."""

import ipaddress
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import unquote, urlsplit

from citelode.core.urls import address_without_credentials, in_domain, route_of

_DEFAULT_PORTS = (None, 80, 443)
_SEARCH_SYNTAX = re.compile(r"^(?:site:)?[*.]*+", re.IGNORECASE)  # as in `site:*.example.org`
_HOST_NAME = re.compile(r"[\w-]++(?:\.[\w-]++)*+")
# A dot alone does not make a page: `3.11` and `three.js` are folders.
_PAGE_NAME = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cgi|mdx?|rst|txt|pdf|xml)(?:\.[a-z-]{2,5})?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SitePart:
    """One entry of `sites`: a domain and all under it, as `python.org`, or one folder on one host.

    `str()` gives a spelling that parses to the same value.
    """

    host: str
    """In lower case and in ASCII. A bare domain has no `www.`."""
    port: int | None = None
    scheme: str = ""
    path: str = ""
    """As given, or "". It may name a page, which then stands for its folder."""
    route: str = ""
    """The page of an app that exploring starts from, such as `#/guide`. It does not narrow the part."""

    @classmethod
    def parse(cls, entry: str) -> Self:
        """Raises `ValueError` if `entry` is neither a domain nor an http or https address."""
        entry = address_without_credentials(_SEARCH_SYNTAX.sub("", entry.strip()))
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        if parts.scheme not in ("", "http", "https"):
            raise ValueError("not a web address")
        host = _ascii_host(parts.hostname or "")
        if ":" in host:
            ipaddress.IPv6Address(host)
        elif not _HOST_NAME.fullmatch(host):
            raise ValueError("not a host name")
        path = parts.path.rstrip("*")
        if not path.strip("/"):
            path = ""
        if not (path or parts.scheme or parts.port):
            host = host.removeprefix("www.")
        return cls(host, parts.port, parts.scheme, path, route_of(entry))

    def __str__(self) -> str:
        scheme = f"{self.scheme}://" if self.scheme else ""
        return scheme + self._authority + self.path + self.route

    @property
    def domain(self) -> str:
        """The host without `www.`, for a provider that takes only domains."""
        return self.host.removeprefix("www.")

    @property
    def folder(self) -> str:
        """The path that everything inside begins with, without its last slash: `/3.11`, or "" for the whole site."""
        if _PAGE_NAME.search(self.path):
            return self.path.rpartition("/")[0]
        return self.path.rstrip("/")

    @property
    def parent(self) -> Self:
        """The folder that this one lies in."""
        return replace(self, path=self.folder.rpartition("/")[0] + "/")

    @property
    def is_bare_domain(self) -> bool:
        """False if the entry has a path, a scheme or a port, which asks Citelode to explore the site itself."""
        return not (self.path or self.scheme or self.port or self.route)

    @property
    def start_url(self) -> str:
        """The address as given, over https unless it says otherwise."""
        return f"{self.scheme or 'https'}://{self._authority}{self.path or '/'}{self.route}"

    def contains(self, url: str) -> bool:
        """Whether `url` lies inside. Case, `www.` and http or https make no difference.

        A folder is on its own host only, since `v2.example.org/guide` is another manual than `example.org/guide`.
        """
        return self._holds(url, self.folder, subdomains=not self.folder)

    def excludes(self, url: str) -> bool:
        """Whether this entry, given with a minus, leaves `url` out: on any subdomain, and a page only as itself."""
        return self._holds(url, self.path, subdomains=True)

    @property
    def _authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host

    def _holds(self, url: str, prefix: str, *, subdomains: bool) -> bool:
        try:
            parts = urlsplit(url)
            host = _ascii_host(parts.hostname or "").removeprefix("www.")
            port = parts.port
        except ValueError:
            return False
        if host != self.domain and not (subdomains and in_domain(host, self.domain)):
            return False
        if self.port not in _DEFAULT_PORTS and port != self.port:
            return False
        if self.scheme and self.port in _DEFAULT_PORTS and port not in _DEFAULT_PORTS:
            return False
        return _comparable(parts.path).startswith(_comparable(prefix))


@dataclass(frozen=True, slots=True)
class SiteFilter:
    """A whole `sites` argument."""

    included: tuple[SitePart, ...] = ()
    excluded: tuple[SitePart, ...] = ()

    @classmethod
    def of(cls, entries: Iterable[str]) -> Self:
        """From the checked entries of a request."""
        entries = list(entries)
        included = tuple(SitePart.parse(entry) for entry in entries if not entry.startswith("-"))
        excluded = tuple(SitePart.parse(entry[1:]) for entry in entries if entry.startswith("-"))
        return cls(included, excluded)

    def admits(self, url: str) -> bool:
        if any(part.excludes(url) for part in self.excluded):
            return False
        return not self.included or any(part.contains(url) for part in self.included)


def _ascii_host(host: str) -> str:
    host = host.rstrip(".")
    return host if host.isascii() else host.encode("idna").decode()


def _comparable(path: str) -> str:
    """The path as a server would resolve it, `%2e%2e` included, with a slash at its end so `/3.1` misses `/3.11`."""
    resolved = posixpath.normpath("/" + unquote(path).replace("\\", "/").lstrip("/"))
    return resolved.casefold().rstrip("/") + "/"
