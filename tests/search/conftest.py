import pytest

from citelode.search import sender


@pytest.fixture
def using(connect):
    """Makes a client of the given stand-ins, in order. It keeps no pace unless given `rate_limit=None`."""

    def using(*vendors, **settings):
        merged = {name: value for vendor in vendors for name, value in vendor.settings.items()}
        merged["providers"] = [vendor.name for vendor in vendors]
        merged["searxng_urls"] = [vendor.url for vendor in vendors if vendor.name == "searxng"]
        return connect(**merged | {"rate_limit": 10_000} | settings)

    return using


@pytest.fixture
def quick_stalls(monkeypatch):
    monkeypatch.setattr(sender, "STALL_SECONDS", 0.4)
