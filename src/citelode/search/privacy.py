"""The gate that every query passes on its way to a provider. It keeps back private names and pasted output."""

import asyncio
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from citelode.core.pasted import searchable
from citelode.core.site_part import SitePart
from citelode.errors import UsageError
from citelode.net.network import Network
from citelode.net.policy import HostList, literal, looks_private
from citelode.search.provider import Endpoint
from citelode.search.query import Query
from citelode.search.query_text import shortened
from citelode.settings import Settings

# Anything in a word that may be a host, with the marks of an address around it. Scripts that are written without
# spaces are no part of a name, since their words run right up to one. Other schemes than the network's count only with
# a port or a login, since `chrome://flags` and `s3://bucket` name no host.
_MENTION = re.compile(
    r"""(?P<operator>\bsite:[*.]{0,2})?
    (?P<scheme>(?:(?:https?|wss?|s?ftp|ssh|smb|nfs)://|://(?=[^/]{1,200}[:@]))(?:[^@/]{1,200}@)?|^\\\\)?
    (?P<host>\[[0-9a-f]*:[0-9a-f:.]+\]|LETTER(?:(?:-++|\.)?LETTER)*+)
    \.?(?P<port>:\d+)?(?=(?P<path>[/\\?\#]\w)?)""".replace("LETTER", r"[^\W\u2e80-\U0010ffff]"),
    re.VERBOSE,
)
# Every machine has these, so they name no one. Errors are full of them.
_OWN_MACHINE = ("localhost", "127.0.0.1", "0.0.0.0", "::1", "host.docker.internal")
# Local domains that no identifier ends in, as `threading.local` and `jdk.internal` do.
_INTRANET_ENDINGS = (".corp", ".lan", ".intranet", ".localdomain", ".home.arpa")
# Under those two, a name with an underscore is an identifier.
_LOCAL_HOST = re.compile(r"[^_]+\.(?:local|internal)")
# With one plain word before the ending it may still be code, so it is left out, and does not hold up the search.
_HOST_OR_CODE = re.compile(r"[^\W\d]+\.(?:local|internal)\.?")
# The names of that form that belong to no one. Any other counts as a host, which is the safe mistake.
_COMMON_NAME = re.compile(
    r"""(?:com|org|io|java|jdk|kotlinx?|okhttp3|py|self|this|chrome|browser|env)\..*  # code, and `.env.test.local`
    | (?:threading|werkzeug|asgiref|gevent|storage|(?:date)?time|moment|sun|scala|gradle)\.\w+  # modules and methods
    | (?:rc|jail|settings|config|conf)\.local  # files
    | (?:example|cluster|raspberrypi|homeassistant|minikube|ec2|compute)\.\w+  # the names that products start with
    | \w+\.(?:conf|settings|docker|containers|google)\.\w+  # `named.conf.local`, `metadata.google.internal`
    | (?:kubernetes\.default\.)?svc\.cluster\.local""",
    re.VERBOSE,
)
# In `sites` these one-word names mean a top-level domain, as two letters do. Any other means a local host.
_TOP_LEVEL_DOMAIN = re.compile("com|org|net|edu|gov|mil|int|dev|app|info|[a-z]{2}")
# More than any provider takes. It bounds the names that are looked up.
_MAX_CHARS = 4000
_WEB_PORTS = (None, 80, 443)


class _Name(NamedTuple):
    """A host in a query: an entry of `sites`, or a word of its text."""

    spelling: str
    private: bool
    is_subject: bool
    """The query asks about that host. It does not if it excludes the host, or only mentions the user's own machine, a
    container as in `http://backend:8000`, or a name that may be code."""


class PrivacyGate:
    """Decides what of a query may be sent, and to whom.

    No provider gets a pasted traceback or log, but only its error. A private name goes to the user's own SearXNG and
    to no one else. And a question about only private hosts goes to no provider that the user has not named.
    """

    def __init__(self, settings: Settings, network: Network) -> None:
        self._names_providers = settings.names_providers
        self._opened = HostList(settings.allow_private, subdomains=True)  # whose names give their parent away
        self._network = network

    async def admit(self, queries: Sequence[Query], route: list[Endpoint]) -> tuple[list[Query], list[Endpoint]]:
        """One call's queries as they may be sent, and who may be asked. Raises `UsageError` if no one may."""
        admitted = []
        stays_at_home = False
        for query in queries:
            text = shortened(searchable(query.text), _MAX_CHARS, _MAX_CHARS)
            mentions = [
                self._mention(word, mention)
                for word in set(text.split(" "))
                for mention in _MENTION.finditer(unicodedata.normalize("NFKC", unquote(word)).lower())
                if self._may_be_a_host(mention)
            ]
            names = await asyncio.gather(*map(self._entry, query.sites), *mentions)
            subjects = [name.private for name in names if name.is_subject]
            query = query._replace(text=text, private=tuple(sorted(name.spelling for name in names if name.private)))
            admitted.append(query)
            # Its other wordings are about the same thing, so one such query decides for all.
            if query.private and not query.public.text:
                stays_at_home = True
            if subjects and all(subjects) and not self._names_providers:
                stays_at_home = True
        if stays_at_home:
            route = [endpoint for endpoint in route if endpoint.provider.self_hosted]
        if not route:
            raise UsageError(
                "No search was made: the query is about a private host, and a search provider would learn of it",
                advice="Read its pages by their addresses. To search the web, leave the host out.",
                kind="private_name",
            )
        return admitted, route

    async def _entry(self, entry: str) -> _Name:
        part = SitePart.parse(entry.removeprefix("-"))
        private = part.port not in _WEB_PORTS or await self._is_private(part.host, may_be_a_domain=part.is_bare_domain)
        return _Name(entry, private, is_subject=not entry.startswith("-"))

    def _may_be_a_host(self, mention: re.Match[str]) -> bool:
        """Whether it is written as an address, or else is a name that can hardly be anything but a host's."""
        host = mention["host"].strip("[]")
        if host in _OWN_MACHINE:
            return bool(mention["path"] or mention["operator"])
        if mention["operator"] or mention["scheme"] or host.endswith(_INTRANET_ENDINGS):
            return True
        has_page = mention["path"] and mention["path"][1].isalpha()  # which `10.0.0.0/8` has not
        if "." not in host:  # `wiki` and `jira` are words too
            return bool(has_page or mention["port"]) and mention.start() == 0 and self._opened.has_host(host)
        if _LOCAL_HOST.fullmatch(host) and not _COMMON_NAME.fullmatch(host):
            return True
        if has_page or mention["port"] or self._opened.has_host(host):
            return True
        # A listed range may open any name. One with a single dot is far more often a file's, or a method's.
        return self._opened.has_ranges and host.count(".") > 1 and not (literal(host) or looks_private(host))

    async def _mention(self, word: str, mention: re.Match[str]) -> _Name:
        host = mention["host"].strip("[]")
        private = await self._is_private(host, may_be_a_domain=not (mention["scheme"] or mention["path"]))
        if word.startswith("-") and mention["operator"]:
            return _Name(word, private, is_subject=False)
        # A public address in the text does not make it any less a question about a private one.
        is_container = "." not in host and ":" not in host and not mention["path"]
        may_be_code = _HOST_OR_CODE.fullmatch(mention[0]) and not mention["path"]
        is_incidental = host in _OWN_MACHINE or is_container or may_be_code
        is_asked_about = private and (self._opened.has_host(host) or not is_incidental)
        return _Name(word, private, is_subject=bool(mention["operator"] or is_asked_about))

    async def _is_private(self, host: str, *, may_be_a_domain: bool) -> bool:
        if self._opened.has_name(f"www.{host}"):  # which covers the host, and an entry that has lost its `www.`
            return True
        if may_be_a_domain and _TOP_LEVEL_DOMAIN.fullmatch(host):
            return False
        return await self._network.is_private(host)
