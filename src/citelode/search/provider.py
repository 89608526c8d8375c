"""What a provider is: its capabilities as data, and two functions without I/O that build a request and read a reply."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from citelode.errors import FailureKind
from citelode.search.query import Filter, Query
from citelode.search.results import Extras, Failure, Hit
from citelode.settings import Settings
from citelode.store.base import key_for
from citelode.upstream.fields import TextPairs
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest


class Cursor(NamedTuple):
    """Which result page to ask for."""

    page: int = 1
    form: TextPairs = ()
    """What the page before said to send back."""

    def next_if(self, more: object) -> "Cursor | None":
        """The cursor of the next numbered page, or None if there is no `more`."""
        return Cursor(self.page + 1) if more else None


@dataclass(frozen=True, slots=True)
class ResultPage(Extras):
    """One reply's results. A provider may leave empty entries in its lists, which `filtering` drops."""

    hits: tuple[Hit, ...] = ()
    next: Cursor | None = None
    maybe_last: bool = False
    """It looks like the last page, so the next is asked for only when `offset` is past this one."""
    # A provider leaves the rest to `filtering`.
    provider: str = ""
    replica: str = ""
    keys: tuple[str, ...] = ()
    """What each hit has in common with its duplicates."""
    dropped: int = 0
    """How many hits our own filtering removed."""

    @property
    def has_results(self) -> bool:
        return bool(self.hits or self.answers)


@dataclass(frozen=True, eq=False)
class Endpoint:
    """A provider as configured: one address with one set of credentials."""

    provider: "Provider"
    url: str
    settings: Settings = field(repr=False)
    key: str = field(default="", repr=False)
    login: str = field(default="", repr=False)
    """The token for Basic authentication, at a self-hosted instance or a gateway."""
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """What else must never be shown."""
    private: bool = False
    """Whether its results must stay in this process's memory."""
    timeout: float = 10.0
    # The rest is for a provider that the user runs.
    replica: str = ""
    """Its name among the provider's other endpoints, if there are any."""
    fan_out: bool = False
    """Whether the replicas are asked together."""
    defaults: tuple[str | None, ...] = ()
    """The settings that change its results, which are therefore part of their cache key."""
    max_results: int | None = None
    max_snippet_chars: int | None = None

    @property
    def user_agent(self) -> str:
        return self.settings.search_user_agent or self.settings.user_agent

    def failure(self, kind: FailureKind, cause: str, advice: str = "", rest_seconds: float = 0.0) -> Failure:
        return Failure(self.provider.name, kind, cause, advice, self.replica, rest_seconds)

    @functools.cached_property
    def store_key(self) -> str:
        """Whom the provider takes us for, so that a corrected key or User-Agent is not held to an old cooldown."""
        identity = self.key or self.login or self.user_agent
        return key_for("provider", self.provider.name, self.url, identity, self.secrets)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Provider:
    """One search service. Routing, the tool schema and the manual all read this."""

    name: str
    url: str
    keyless_url: str = ""
    """Its address for those without a key, if that is another."""
    keyless_allowance: str = ""
    """What the vendor allows an address without a key, in words."""
    needs: tuple[str, ...] = ()
    """The settings without which it cannot be used."""
    types: tuple[str, ...]
    filters: tuple[Filter, ...]
    numbered_pages: bool = False
    """Whether any page can be asked for, without those before it."""
    last_page: int | None = None
    rate_limit: RateLimit | None
    rate_limit_for: Callable[[Endpoint], RateLimit | None] = lambda endpoint: None
    """Another limit than that, where it depends on who asks."""
    max_query_chars: int = 2000
    max_query_words: int = 300
    assumes_english: bool = False
    """Whether it prefers English pages, whatever the query's language, unless it is told another."""
    site_paths: bool = False
    """Whether its `site:` operator takes a path after the domain."""
    loose_dates: bool = False
    """Whether it is sent a date range that is a little wider than the query's, so dated hits must be checked."""
    only_site: str = ""
    """The one domain that all its results come from."""
    storable: bool = True
    """Whether its terms let results be written to a cache."""
    single_user: bool = False
    """Whether its terms reserve each result for the user who asked."""
    self_hosted: bool = False
    """The user runs it, often for privacy, so by default no query goes on from it to a third party."""
    precedes_self_hosted: bool = False
    """Whether its key keeps it in the default order beside a self-hosted provider."""
    build: Callable[[Endpoint, Query, Cursor], HttpRequest]
    read: Callable[[Endpoint, Query, Cursor, HttpReply], ResultPage | HttpRequest]
    """Returns the results, or another request to make in place of this one, or raises `ProviderError`."""
    advertised_interval: Callable[[HttpReply], float | None] = lambda reply: None
    """The seconds between requests that a reply says this key may keep."""
    endpoints: Callable[[Settings], tuple[Endpoint, ...]] | None = None
    """For a provider that is not one hosted service with one key."""
