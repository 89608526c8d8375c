"""The proxies that are set in Windows or macOS, which stand-ins for Python's own functions give here."""

import asyncio
import sys
import urllib.request

import httpx2
import pytest
from huggingface_hub import constants

from citelode import Settings
from citelode.inference.download import download
from citelode.inference.files import HubModel
from citelode.net import proxies
from support.documents import FACT, article
from support.proxy import proxy_to


@pytest.fixture(params=[("win32", "registry"), ("darwin", "macosx_sysconf")])
def system(request, monkeypatch):
    """The system's proxies, by scheme. Its one exception is `wiki.test`."""
    platform, source = request.param
    by_scheme = {}
    monkeypatch.setattr(proxies, "sys", type(sys)("sys"))
    proxies.sys.platform = platform
    monkeypatch.setattr(urllib.request, f"getproxies_{source}", lambda: by_scheme, raising=False)
    monkeypatch.setattr(urllib.request, f"proxy_bypass_{source}", lambda host: host == "wiki.test", raising=False)
    return by_scheme


@pytest.mark.anyio
async def test_pages_and_providers_take_the_systems_proxy(system, connect, site):
    async def unknown_here(host):
        return []

    system["http"] = site.url
    site.add("*", article())
    web = connect(resolver=unknown_here)
    assert FACT in str(await web.read("http://site.test/"))
    assert (await web.network.ask(httpx2.Request("GET", "http://provider.test/"), 30)).status == 200


@pytest.mark.parametrize(
    ("url", "settings", "proxy"),
    [
        ("http://a.test/", {}, "http://system:1"),
        ("https://a.test/", {}, "socks5://system:2"),
        ("http://wiki.test/", {}, ""),
        ("http://localhost:8080/", {}, ""),
        ("http://[::1]/", {}, ""),
        ("http://a.test/", {"no_proxy": "b.test"}, "http://system:1"),
        ("http://a.test/", {"no_proxy": "a.test:80"}, ""),
        ("http://a.test/", {"no_proxy": "*"}, ""),
        ("http://a.test/", {"https_proxy": "mine:3"}, ""),
        ("http://wiki.test/", {"all_proxy": "socks://mine:3"}, "socks5://mine:3"),
    ],
)
def test_variables_come_first_and_exceptions_hold(system, url, settings, proxy):
    system.update(http="http://system:1", socks="http://system:2")
    assert proxies.Proxies(Settings(**settings)).for_url(httpx2.URL(url)) == proxy


@pytest.mark.anyio
async def test_a_model_is_downloaded_through_the_proxy_that_pages_take(site, tmp_path, monkeypatch):
    site.add("*", "weights")
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", "http://hub.test/{repo_id}/{revision}/{filename}")
    async with proxy_to(site.port) as (proxy, names):
        monkeypatch.setenv("ALL_PROXY", f"socks://{proxy}")
        model = HubModel("owner/model", "0" * 40)
        folder = await asyncio.to_thread(download, model, ["a.bin"], tmp_path, Settings.from_environment())
    assert (folder / "a.bin").read_text() == "weights"
    assert names == ["hub.test"]
