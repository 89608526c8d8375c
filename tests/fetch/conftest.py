import time

import pytest

from citelode.convert.options import ConvertOptions
from citelode.fetch.options import ReadOptions


async def unknown_here(host):
    return []


@pytest.fixture
def public(site):
    """Settings under which a loopback proxy makes `site` look like any public host, whose pages may go to disk."""
    return {"all_proxy": site.url, "resolver": unknown_here}


@pytest.fixture
def fetch():
    """Reads through a client's reader, as the operations do, for the options that no tool exposes."""

    def fetch(client, url, *, seconds=30, scope="main", picked=False, within=None, **options):
        chosen = ReadOptions(conversion=ConvertOptions(scope=scope), **options)
        access = client._access.picking(within) if picked or within else client._access
        return client._reader.fetch(url, access, chosen, time.monotonic() + seconds)

    return fetch


@pytest.fixture
def later(monkeypatch):
    """Moves the wall clock forward by some seconds, for the client and the loopback sites alike."""

    def later(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return later
