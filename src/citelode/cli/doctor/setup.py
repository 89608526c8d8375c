"""Checks of what every call depends on: the variables, proxies, certificates and the cache."""

import asyncio
import os
from collections.abc import Sequence

import httpx2

from citelode.cli.doctor.finding import Finding, sentence
from citelode.cli.install.entry import VARIABLES
from citelode.client import Client
from citelode.errors import SettingsError
from citelode.net.proxies import Proxies
from citelode.settings import Settings

_PROXY_SETTINGS = ("http_proxy", "https_proxy", "all_proxy", "search_http_proxy", "search_https_proxy")
_ANY_SITE = httpx2.URL("https://example.org")  # never asked
_WEB_PORTS = {"http": 80, "https": 443}
_SOCKS_PORT = 1080
_CONNECT_SECONDS = 5


def check_variables(providers: Sequence[str]) -> Finding:
    ours = {name for name in os.environ if name.startswith("CITELODE_") and not name.startswith("CITELODE_TEST_")}
    unknown = sorted(ours.difference(VARIABLES))
    if unknown:
        return Finding("settings", "warn", f"No setting is called {', '.join(unknown)}. Check the spelling.")
    return Finding("settings", "ok", f"providers, in order: {', '.join(providers)}")


async def check_proxies(settings: Settings) -> list[Finding]:
    findings = []
    for name in _PROXY_SETTINGS:
        proxy = getattr(settings, name)
        if proxy:
            findings.append(await _check_proxy(name.upper(), proxy.get_secret_value()))
    if not findings and (proxy := Proxies(settings).for_url(_ANY_SITE)):
        findings.append(await _check_proxy("the system's proxy setting", proxy))
    return findings


def check_certificates(client: Client) -> Finding:
    try:
        client.network.trust()
    except SettingsError as error:
        return Finding("certificates", "FAIL", f"{sentence(error)} Point it at a PEM file, or unset it.")
    return Finding("certificates", "ok", f"from {client.settings.ca_file or 'the system'}")


async def check_cache(client: Client) -> Finding:
    problem = await client.storage.check()
    if problem:
        return Finding("cache", "FAIL", f"{sentence(problem)} Until then it is kept in memory.")
    if client.storage.kind == "disk":
        return Finding("cache", "ok", f"in {client.settings.cache_dir}")
    return Finding("cache", "ok", client.storage.kind)


async def _check_proxy(setting: str, address: str) -> Finding:
    try:
        url = httpx2.URL(address)
        async with asyncio.timeout(_CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(url.host, url.port or _WEB_PORTS.get(url.scheme, _SOCKS_PORT))
    except (OSError, httpx2.InvalidURL):
        return Finding("proxy", "FAIL", f"Nothing answers at {setting}. Start the proxy, or correct or unset it.")
    writer.close()
    return Finding("proxy", "ok", f"{setting} takes connections at {url.netloc.decode()}")
