"""Choose the endpoints that can serve a query, and say what to do when there are none, or none answers."""

from collections.abc import Sequence

from citelode.core.urls import in_domain
from citelode.errors import UsageError
from citelode.search import offer
from citelode.search.breaker import BRIEF_WAIT_SECONDS, can_reset
from citelode.search.provider import Endpoint, Provider
from citelode.search.query import Query
from citelode.search.results import Failure, Search, SearchFailedError, latest_failures
from citelode.settings import Settings

HOW_TO_RESET = "Once the cause is mended, `search_status` with `refresh` ends the rest (`citelode status --refresh`)."

_SUGGESTED_PROVIDERS = ("searxng", "brave", "kagi", "serper")
_MAX_SUGGESTED_PROVIDERS = 2
_MAX_REPEATED_REASONS = 2
# The filters that we cannot apply to hits ourselves, and that some providers lack.
_PROVIDER_FILTERS = ("language", "region", "safesearch")


class Router:
    """The endpoints in use, and the choice among them for each query."""

    def __init__(self, settings: Settings) -> None:
        self.endpoints = offer.endpoints(settings)
        self._settings = settings
        self._in_use = offer.order(settings)

    def route(self, query: Query, provider: str = "", page: int = 1) -> list[Endpoint]:
        """The endpoints that can serve a query, in order: all of them, or those of the named `provider`."""
        chosen = self.endpoints_of(provider) if provider else self.endpoints
        route = [endpoint for endpoint in chosen if not _obstacle(endpoint.provider, query, page)]
        if route:
            return route
        obstacles = {each.provider.name: _obstacle(each.provider, query, page) for each in chosen}
        reasons = [f"{name} {obstacle}" for name, obstacle in obstacles.items()]
        if len(reasons) > _MAX_REPEATED_REASONS and len(set(obstacles.values())) == 1:
            reasons = [reasons[0], "the same holds for the other providers in use"]
        raise UsageError(
            f"This search cannot be made: {'; '.join(reasons)}",
            advice=self._who_could_serve(query, page),
            kind="unsupported_search",
        )

    def endpoints_of(self, provider: str) -> tuple[Endpoint, ...]:
        """Raises `UsageError` if that provider is not in use."""
        endpoints = tuple(endpoint for endpoint in self.endpoints if endpoint.provider.name == provider)
        if endpoints:
            return endpoints
        enabling = offer.how_to_enable(provider, self._settings)
        raise UsageError(
            f"The provider {provider} is not in use",
            advice=f"To use it, {enabling}. In use: {', '.join(self._in_use)}.",
            kind="provider_not_in_use",
        )

    def notes_on(self, search: Search, query: Query) -> list[str]:
        """If the provider that answered lacks a filter, name those that have it."""
        wanted = [name for name in query.filters if name in _PROVIDER_FILTERS]
        if not wanted or not search.provider:
            return []
        lacking = [name for name in wanted if name not in offer.provider_named(search.provider).filters]
        if not lacking:
            return []
        passed_over = {failure.provider for failure in search.failures}
        able = dict.fromkeys(
            endpoint.provider.name
            for endpoint in self.route(query)
            if set(wanted).issubset(endpoint.provider.filters) and endpoint.provider.name not in passed_over
        )
        return [f"For {' and '.join(lacking)}, ask the provider {' or '.join(able)}."] if able else []

    def raise_if_all_failed(self, searches: Sequence[Search], named_provider: str = "") -> None:
        if not all(search.error for search in searches):
            return
        failures = latest_failures(failure for search in searches for failure in search.failures)
        lines = ["No search provider answered." if failures else "No search provider answered in time."]
        lines += [f"- {failure}" for failure in failures]
        advice = []
        if all(failure.kind in ("outage", "stalled") for failure in failures):
            advice.append("Check the network and any proxy (HTTPS_PROXY).")
        if any(_reset_would_help(failure) for failure in failures):
            advice.append(HOW_TO_RESET)
        advice.append(self._how_to_ask_others(named_provider))
        raise SearchFailedError("\n".join(lines), searches, advice=" ".join(advice).strip())

    def _who_could_serve(self, query: Query, page: int) -> str:
        able = [name for name in offer.NAMES if not _obstacle(offer.provider_named(name), query, page)]
        in_use = [name for name in able if name in self._in_use]
        if in_use:
            return f"Use {' or '.join(in_use)}."
        return self._how_to_enable(able)

    def _how_to_ask_others(self, named_provider: str) -> str:
        if named_provider:
            return "Leave out `provider` to try the others." if len(self._in_use) > 1 else ""
        self_hosted = any(endpoint.provider.self_hosted for endpoint in self.endpoints)
        if self_hosted and "duckduckgo" not in self._in_use:
            spares = [*offer.unused_with_key(self._settings), "duckduckgo"]
            return f"To fall back on a third party, {offer.how_to_enable(spares[0], self._settings)}."
        unused = [name for name in _SUGGESTED_PROVIDERS if name not in self._in_use]
        return self._how_to_enable(unused)

    def _how_to_enable(self, names: Sequence[str]) -> str:
        suggested = names[:_MAX_SUGGESTED_PROVIDERS]
        return " ".join(f"For {name}, {offer.how_to_enable(name, self._settings)}." for name in suggested)


def _reset_would_help(failure: Failure) -> bool:
    return failure.rest_seconds > BRIEF_WAIT_SECONDS and can_reset(offer.provider_named(failure.provider), failure.kind)


def _obstacle(provider: Provider, query: Query, page: int) -> str:
    """Why a provider cannot serve a query, or ""."""
    if query.type not in provider.types:
        return f"has no {query.type} search"
    if (query.engines or query.categories) and "engines" not in provider.filters:
        return "has no `engines` or `categories`"
    if page > 1 and not provider.numbered_pages:
        return "has no numbered pages, so use `offset`"
    if provider.last_page and page > provider.last_page:
        return f"has only {provider.last_page} pages"
    if provider.only_site and not _admits_domain(query, provider.only_site):
        return f"searches {provider.only_site} only"
    return ""


def _admits_domain(query: Query, domain: str) -> bool:
    """Whether `sites` leaves any part of a domain."""
    if any(in_domain(domain, excluded) for excluded in query.excluded_domains):
        return False
    wanted = query.included_domains
    return not wanted or any(in_domain(each, domain) or in_domain(domain, each) for each in wanted)
