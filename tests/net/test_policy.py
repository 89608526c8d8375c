"""The address table. Names are answered by stub resolvers, and nothing that is refused is ever connected to."""

import ipaddress

import pytest

from citelode import RefusedError
from citelode.net.policy import AddressPolicy
from support.documents import FACT, article
from support.site import redirect

pytestmark = pytest.mark.anyio

NOT_PUBLIC = {
    "unspecified": ["0.0.0.0", "0.1.2.3", "::"],
    "loopback": ["127.0.0.1", "127.255.0.9", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"],
    "private": ["10.0.0.1", "172.31.255.1", "192.168.1.1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "2002:a00:1::1"],
    "link-local": ["169.254.7.7", "fe80::1", "64:ff9b::a9fe:707"],
    "carrier-grade": ["100.64.0.1", "100.127.255.254"],
    "multicast": ["224.0.0.1", "ff02::1"],
    "documentation": ["192.0.2.1", "198.51.100.1", "203.0.113.1", "2001:db8::1", "3fff::1"],
    "benchmark": ["198.18.0.1", "198.19.255.1", "2001:2::1"],
    "reserved": ["240.0.0.1", "255.255.255.255", "192.0.0.8", "100::1", "64:ff9b:1::1", "::10.0.0.1", "5f00::1"],
}


def answering(*addresses):
    async def resolver(host):
        return addresses

    return resolver


def check(*addresses, allowed=()):
    return AddressPolicy(allowed).check("site.test", map(ipaddress.ip_address, addresses))


@pytest.mark.parametrize(("kind", "address"), [(kind, each) for kind, group in NOT_PUBLIC.items() for each in group])
async def test_a_name_that_resolves_to_a_special_address_is_refused(connect, kind, address):
    web = connect(allow_private="", resolver=answering(address), cache="off")
    with pytest.raises(RefusedError, match=f"{kind}.*CITELODE_ALLOW_PRIVATE"):
        await web.read("http://site.test/")


def test_teredo_is_judged_by_the_client_that_it_wraps():
    with pytest.raises(RefusedError, match="private"):
        check("2001:0:100:1:0:0:f5ff:fffe")


@pytest.mark.parametrize("address", ["1.0.0.0", "100.128.0.0", "172.32.0.0", "198.20.0.0", "2600::", "64:ff9b::100:0"])
def test_the_neighbours_of_special_ranges_are_public(address):
    assert check(address) == [ipaddress.ip_address(address)]


def test_one_private_answer_refuses_the_name():
    with pytest.raises(RefusedError):
        check("1.0.0.0", "10.0.0.1")


def test_listing_one_answer_opens_only_that_one():
    assert check("::1", "127.0.0.1", allowed=["127.0.0.0/8"]) == [ipaddress.ip_address("127.0.0.1")]


async def test_a_fake_ip_vpn_is_named(connect):
    with pytest.raises(RefusedError, match=r"fake-IP VPN.*198\.18\.0\.0/15 to CITELODE_ALLOW_PRIVATE"):
        await connect(resolver=answering("198.18.0.5")).read("https://site.test/")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "0x7f.1", "[::ffff:7f00:1]"])
async def test_no_spelling_of_loopback_is_reached_by_default(connect, site, host):
    site.add("/", article())
    with pytest.raises(RefusedError):
        await connect(allow_private="").read(f"http://{host}:{site.port}/")
    assert not site.requests


@pytest.mark.parametrize("entry", ["wiki.test", "WIKI.test", "http://wiki.test/", "*.test", "127.0.0.0/24"])
async def test_the_setting_takes_names_patterns_and_ranges(connect, site, entry):
    site.add("/", article())
    web = connect(allow_private=entry, resolver=answering("127.0.0.1"))
    assert FACT in str(await web.read(f"http://wiki.test:{site.port}/"))


@pytest.mark.parametrize("lead", [redirect, lambda url: f'<html><meta http-equiv="refresh" content="0;url={url}">'])
async def test_each_redirect_and_refresh_is_checked(connect, serve, lead):
    inner = serve({"/": article()})
    outer = serve({"/": lead(inner.url + "/")})
    web = connect(allow_private="outer.test", resolver=answering("127.0.0.1"))
    with pytest.raises(RefusedError, match="loopback"):
        await web.read(f"http://outer.test:{outer.port}/")
    assert outer.requests
    assert not inner.requests


@pytest.mark.parametrize("entry", ["wiki.test:{}", "http://wiki.test:{}/docs", "127.0.0.1:{}", "*.test:{}"])
async def test_an_entry_with_a_port_opens_no_other(connect, serve, entry):
    wiki, database = serve({"/": article()}), serve({"/": article()})
    web = connect(allow_private=entry.format(wiki.port), resolver=answering("127.0.0.1"))
    assert FACT in str(await web.read(f"http://wiki.test:{wiki.port}/"))
    with pytest.raises(RefusedError):
        await web.read(f"http://wiki.test:{database.port}/")
    assert await web.network.is_private("wiki.test")
