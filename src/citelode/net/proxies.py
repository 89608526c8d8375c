"""Choose the proxy for a request: by the variables, or else by the settings of Windows or macOS."""

import functools
import sys
from collections.abc import Callable
from typing import NamedTuple

import httpx2

from citelode.net.policy import HostList
from citelode.settings import Settings

_LOOPBACK = HostList(["*.localhost", "127.0.0.0/8", "::1"])


class SystemProxies(NamedTuple):
    """The proxies that the user has set in the operating system."""

    by_scheme: dict[str, str]
    is_exempt: Callable[[str], bool]
    """Whether the system's list of exceptions holds a host."""


class Proxies:
    """The proxies of one kind of request. `for_providers` lets `SEARCH_HTTP_PROXY` and its twin come first."""

    def __init__(self, settings: Settings, *, for_providers: bool = False) -> None:
        http, https = settings.http_proxy or settings.all_proxy, settings.https_proxy or settings.all_proxy
        self._follows_system = not (http or https)
        if for_providers:
            http, https = settings.search_http_proxy or http, settings.search_https_proxy or https
        self._by_scheme = {"http": http, "https": https}
        self._all_direct = "*" in settings.no_proxy
        self._direct_hosts = HostList(settings.no_proxy, subdomains=True)

    def for_url(self, url: httpx2.URL) -> str:
        """The proxy's address, or "" for a direct connection."""
        chosen = self._by_scheme.get(url.scheme)
        proxy = chosen.get_secret_value() if chosen else self._of_system(url)
        if not proxy or self._all_direct or self._direct_hosts.has_host(url.host, port_of(url)):
            return ""
        return proxy

    def _of_system(self, url: httpx2.URL) -> str:
        system = self._system
        # Browsers exempt loopback too.
        if not system or _LOOPBACK.has_host(url.host) or system.is_exempt(url.host):
            return ""
        proxy = system.by_scheme.get(url.scheme, "")
        socks = system.by_scheme.get("socks", "")
        # Python gives a SOCKS proxy the scheme `http` on macOS, and `socks4` on Windows, whatever it speaks.
        if socks and not proxy.startswith("http"):
            return "socks5://" + socks.partition("://")[2]
        return proxy

    @functools.cached_property
    def _system(self) -> SystemProxies | None:
        return system_proxies() if self._follows_system else None


def system_proxies() -> SystemProxies | None:
    """None on a system that has only the variables. `getproxies` will not do: a lone `NO_PROXY` makes it find none."""
    if sys.platform == "win32":
        from urllib.request import getproxies_registry, proxy_bypass_registry

        return SystemProxies(getproxies_registry(), proxy_bypass_registry)
    if sys.platform == "darwin":
        from urllib.request import getproxies_macosx_sysconf, proxy_bypass_macosx_sysconf

        return SystemProxies(getproxies_macosx_sysconf(), proxy_bypass_macosx_sysconf)
    return None


def port_of(url: httpx2.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)
