"""Which addresses a page may come from: public ones, and those that the user has listed."""

import contextlib
import functools
import ipaddress
import re
import socket
from collections.abc import Awaitable, Callable, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import TypeVar

from citelode.errors import RefusedError

T = TypeVar("T")
IPAddress = IPv4Address | IPv6Address

_HOST_WITH_PORT = re.compile(r"([^:]+|\[.+\]):([0-9]{1,5})")
_FAKE_IP = "a benchmark address, which is what a fake-IP VPN or proxy answers for every name"
_FAKE_IP_RANGE = "198.18.0.0/15"
# Written out because `is_global` differs between Python releases. Source: IANA's special-purpose address registries.
_SPECIAL_RANGES = {
    "an unspecified address": ["0.0.0.0/8", "::/128"],
    "a loopback address": ["127.0.0.0/8", "::1/128"],
    "a private address": ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7", "fec0::/10"],
    "a link-local address": ["169.254.0.0/16", "fe80::/10"],
    "a carrier-grade NAT address": ["100.64.0.0/10"],
    "a multicast address": ["224.0.0.0/4", "ff00::/8"],
    "a documentation address": ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20"],
    _FAKE_IP: [_FAKE_IP_RANGE, "2001:2::/48"],
    "a reserved address": [
        "192.0.0.0/24",
        "192.88.99.0/24",
        "240.0.0.0/4",
        "2001:10::/28",
        "2001:20::/28",
        # All of IPv6 but 2000::/3, its only global range.
        "::/3",
        "4000::/2",
        "8000::/1",
    ],
}
_NOT_PUBLIC = [(ip_network(network), kind) for kind, networks in _SPECIAL_RANGES.items() for network in networks]
_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_SUFFIXES = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".lan",
    ".home",
    ".corp",
    ".home.arpa",
)


class HostList:
    """Host names, `*.domain` patterns, addresses and CIDR ranges, as a setting lists them.

    An entry with a port holds for that port alone. Asked without a port, the list answers for any.
    """

    def __init__(self, entries: Iterable[str], *, subdomains: bool = False) -> None:
        # Each with its port, or 0. A name that begins with a dot stands for a domain and all under it.
        self._names: list[tuple[str, int]] = []
        self._networks: list[tuple[ipaddress.IPv4Network | ipaddress.IPv6Network, int]] = []
        for entry in entries:
            with_port = _HOST_WITH_PORT.fullmatch(entry)
            host, port = (with_port[1], int(with_port[2])) if with_port else (entry, 0)
            try:
                self._networks.append((ip_network(host.strip("[]"), strict=False), port))
            except ValueError:
                dot = "." if subdomains or host.startswith(("*.", ".")) else ""
                self._names.append((dot + _in_ascii(host.lstrip("*.")), port))

    def has_host(self, host: str, port: int = 0) -> bool:
        """Whether a name, or an address in any of its spellings, is listed. No name is looked up."""
        address = literal(host)
        return self.has_address(address, port) if address else self.has_name(host, port)

    def has_name(self, host: str, port: int = 0) -> bool:
        host = _in_ascii(host)
        names = _open_at(self._names, port)
        return host in names or any(f".{host}".endswith(name) for name in names if name.startswith("."))

    @property
    def has_ranges(self) -> bool:
        return bool(self._networks)

    def has_address(self, address: IPAddress, port: int = 0) -> bool:
        return any(address in network for network in _open_at(self._networks, port))


def _in_ascii(host: str) -> str:
    """The one spelling of a name such as `büro.example.`, which DNS knows as `xn--bro-hoa.example`."""
    with contextlib.suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.rstrip(".")


def _open_at(entries: list[tuple[T, int]], port: int) -> list[T]:
    return [entry for entry, its_port in entries if not port or its_port in (0, port)]


class AddressPolicy:
    """The hosts that may be connected to: public ones, and those that `CITELODE_ALLOW_PRIVATE` lists."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self._allowed = HostList(allowed)

    def check(self, host: str, addresses: Iterable[IPAddress], port: int = 0) -> list[IPAddress]:
        """Return the addresses of `host` that may be connected to, or raise `RefusedError`.

        One forbidden answer refuses the whole name, unless the user has listed another of its answers: `localhost`
        gives both ::1 and 127.0.0.1, and people list one.
        """
        addresses = list(addresses)
        if self._allowed.has_name(host, port):
            return addresses
        listed = [address for address in addresses if self._is_listed(address, port)]
        if listed:
            return listed
        for address in addresses:
            if kind := why_not_public(address):
                remedy = _FAKE_IP_RANGE if kind == _FAKE_IP and address.version == 4 else "its host or range"
                raise _refusal(f"{host} is {kind}", remedy)
        return addresses

    async def is_private(self, host: str, look_up: Callable[[str], Awaitable[list[IPAddress]]]) -> bool:
        """Whether the host is not public, or is opened by the user's list, whatever it is called."""
        if looks_private(host) or self._allowed.has_name(host):
            return True
        if not self._allowed.has_ranges:  # nothing else can open it, so no look-up is made
            return False
        # A fake-IP VPN gives such an address to every name, so it says nothing.
        return any(self._is_listed(each) and why_not_public(each) != _FAKE_IP for each in await look_up(host))

    def check_name(self, host: str, port: int) -> None:
        """Refuse a name that only a local network can give meaning to. For when a proxy resolves it, not we."""
        if is_local_name(host) and not self._allowed.has_name(host, port):
            raise _refusal(f"{host} is a local name", "it")

    def _is_listed(self, address: IPAddress, port: int = 0) -> bool:
        return any(self._allowed.has_address(each, port) for each in (address, *_wrapped(address)))


@functools.lru_cache(maxsize=1024)  # it is asked of every reply, and a public address is tried on every range
def why_not_public(address: IPAddress) -> str:
    """What kind of special address this is, or "" for a public one."""
    for each in _wrapped(address) or (address,):
        for network, kind in _NOT_PUBLIC:
            if each in network:
                return kind
    return ""


def is_local_name(host: str) -> bool:
    """Whether only a local network can give this name a meaning."""
    host = host.rstrip(".")
    return "." not in host or f".{host}".endswith(_LOCAL_SUFFIXES)


def looks_private(host: str) -> bool:
    """Whether a host can be told not to be public with no look-up."""
    address = literal(host)
    if address is None:
        return is_local_name(host)
    return bool(why_not_public(address))


def literal(host: str) -> IPAddress | None:
    """The address that `host` spells, in any form that resolvers take (`127.1`, `2130706433`, `0x7f.0.0.1`)."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host)
    with contextlib.suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def _wrapped(address: IPAddress) -> tuple[IPv4Address, ...]:
    """The IPv4 addresses that an IPv6 address leads to."""
    if isinstance(address, IPv4Address):
        return ()
    if address in _NAT64:
        return (IPv4Address(int(address) & 0xFFFFFFFF),)
    single = address.ipv4_mapped or address.sixtofour
    if single:
        return (single,)
    return address.teredo or ()


def _refusal(cause: str, remedy: str) -> RefusedError:
    return RefusedError(f"refused: {cause}", advice=f"To read from it, add {remedy} to CITELODE_ALLOW_PRIVATE")
