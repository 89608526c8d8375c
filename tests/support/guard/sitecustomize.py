"""Stops every connection and name look-up that would leave loopback, in the tests and in each Python they start."""

import ipaddress
import os
import sys
from pathlib import Path


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in ("localhost", "", None)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
        if host == "0.0.0.0":  # the address to listen on everywhere, which needs no look-up
            return
    else:
        return
    if not is_loopback(host) and (log := os.environ.get("CITELODE_TEST_ESCAPES")):
        with Path(log).open("a", encoding="utf-8") as file:
            file.write(f"{event} {host}\n")
        raise OSError(f"a test tried to reach {host}")


sys.addaudithook(guard)
