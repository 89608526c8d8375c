"""The types of the settings: how each reads what people write in a variable.

A parser raises ValueError with the words that follow "NAME is wrong:". They quote no value that may be a secret.
"""

import ipaddress
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from citelode.core.urls import host_of

T = TypeVar("T")

_COMMAS = r"[,\s]+"


def unquoted(value: str) -> str:
    """Docker's `--env-file` and cmd's `set` keep the quotes that a shell would drop."""
    value = value.strip()
    return value[1:-1].strip() if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _from_text(parse: Callable[[str], object]) -> BeforeValidator:
    """A variable is always text. A program may pass the parsed value instead."""
    return BeforeValidator(lambda value: parse(value) if isinstance(value, str) else value)


def _split(separator: str) -> BeforeValidator:
    return _from_text(lambda text: tuple(filter(None, map(unquoted, re.split(separator, text)))))


def _secret(parse: Callable[[str], str]) -> AfterValidator:
    return AfterValidator(lambda secret: SecretStr(parse(secret.get_secret_value())))


def _safesearch(value: object) -> object:
    return {"0": "off", "1": "moderate", "2": "strict"}.get(str(value), value)


def _web_address(value: str) -> str:
    if not re.fullmatch(r"(?i)https?://([^\s/]*@)?([^\s/:@\[\]]+|\[[\da-f:.]+\])(:\d{1,5})?([/?#]\S*)?", value):
        raise ValueError("it must be an address such as https://host or http://host:8080")
    if re.match("[^/]*//[^/]*/.*@", value):  # the login would be taken for the host, and the rest of it for a path
        raise ValueError("a `/` in its user or password must be written as %2F")
    return value.rstrip("/")


def _header_text(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("it may hold only printable ASCII characters")
    return value


def _proxy(address: str) -> str:
    scheme, found, rest = address.partition("://")
    if not found:
        return f"http://{address}"
    if scheme.lower() == "socks":  # as GNOME writes it
        return f"socks5://{rest}"
    if scheme.lower() not in ("http", "https", "socks5", "socks5h"):
        raise ValueError("its scheme must be http, https, socks5 or socks5h")
    return address


def _cache(choice: str) -> str:
    if choice.lower() in ("disk", "memory", "off"):
        return choice.lower()
    if not re.match(r"(valkey|redis)s?://.", choice):
        raise ValueError("it must be disk, memory, off, or a valkey:// or redis:// address")
    return choice


def _range(value: str) -> str:
    try:
        return str(ipaddress.ip_network(value.strip("[]"), strict=False))
    except ValueError:
        raise ValueError(f"{value} is not an IP address or a CIDR range") from None


def _host_or_range(value: str) -> str:
    """People also paste an address or a host with its port. The entry is its host."""
    if "://" in value or re.fullmatch(r"([^:]+|\[.+\]):\d+", value):
        return host_of(value if "://" in value else f"//{value}")
    return _range(value) if "/" in value else value


def _host_with_port(value: str) -> str:
    """As `_host_or_range`, but a port stays: one service on a machine should not open the others."""
    port = re.fullmatch(r"(?:\w+://)?(?:[^/]*@)?(?:[^:/]+|\[.+\])(:\d+)(?:/.*)?", value)
    host = _host_or_range(value)
    if not port:
        return host
    return (f"[{host}]" if ":" in host else host) + port[1]


def _origin(value: str) -> str:
    if not re.fullmatch(r"[a-z][a-z\d+.-]*://[^\s/*]+/?", value):
        raise ValueError("each entry must be an origin such as https://chat.example.org")
    return value.rstrip("/")


AnyCase = Annotated[T, _from_text(str.lower)]
Listed = Annotated[tuple[T, ...], _split(_COMMAS)]
Words = AnyCase[Listed[T]]

Address = Annotated[str, AfterValidator(_web_address)]
Agent = Annotated[str, AfterValidator(_header_text)]
Host = Annotated[str, AfterValidator(_host_or_range)]
HostWithPort = Annotated[str, AfterValidator(_host_with_port)]
Origin = Annotated[str, AfterValidator(_origin)]
Range = Annotated[str, AfterValidator(_range)]
Scope = Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")]  # RFC 6749, 3.3
SafeSearch = Annotated[AnyCase[Literal["off", "moderate", "strict"] | None], BeforeValidator(_safesearch)]

Cache = Annotated[SecretStr, _secret(_cache)]
Key = Annotated[SecretStr, _secret(_header_text)]
Proxy = Annotated[SecretStr, _secret(_proxy)]
Replicas = Annotated[tuple[Annotated[SecretStr, _secret(_web_address)], ...], _split(";")]

Folder = Annotated[Path, AfterValidator(Path.expanduser)]
LocalFolder = Annotated[Folder, AfterValidator(Path.absolute)]
LocalFolders = Annotated[tuple[LocalFolder, ...], _split(",")]  # a path may hold spaces
