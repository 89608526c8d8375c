"""What SearXNG offers beside searching: a description of itself, against which names are checked, and completions."""

import asyncio
import functools
import time
from collections.abc import Collection, Iterable, Sequence

from citelode.arguments.declare import MAX_SHOWN_NAME_CHARS, did_you_mean
from citelode.arguments.requests import StatusRequest
from citelode.core.single_flight import SingleFlight
from citelode.core.text import one_line
from citelode.errors import SearchError, UsageError
from citelode.search.provider import Endpoint
from citelode.search.providers.searxng import api
from citelode.search.providers.searxng.capabilities import Capabilities, Engine, Instance, ReplicaNames, instance_in
from citelode.search.query import Query
from citelode.search.result_list import ResultList
from citelode.search.results import Hit, Search
from citelode.search.sender import STALL_SECONDS, PassedOverError, Senders
from citelode.upstream.messages import HttpReply, HttpRequest

# How long a replica's `/config` is kept, and how long a failure to read it.
_KEPT_SECONDS = 600
_FAILURE_KEPT_SECONDS = 60
# Before a name is called unknown, an older `/config` than this is read again: the operator may just have added it.
_RECHECK_SECONDS = 10
_MAX_LISTED_CHARS = 400


class Instances:
    """The configured SearXNG replicas, of which there may be none, and what each has told of itself."""

    def __init__(self, senders: Senders) -> None:
        self._senders = senders
        self._replicas = [endpoint for endpoint in senders if endpoint.provider is api.PROVIDER]
        # Each replica's `/config`, with the time when it was read.
        self._configs: dict[Endpoint, tuple[float, Instance]] = {}
        self._reads: SingleFlight[Instance] = SingleFlight()

    async def narrow(self, route: list[Endpoint], query: Query) -> tuple[list[Endpoint], list[str]]:
        """The replicas that know the query's engines and categories, with notes. SearXNG ignores unknown ones."""
        if not (query.engines or query.categories):
            return route, []
        for max_age in (_KEPT_SECONDS, _RECHECK_SECONDS):
            instances = dict(zip(route, await self._configs_of(route, max_age), strict=True))
            lacking = {replica: _lacking(each, query) for replica, each in instances.items() if not each.error}
            complete = [replica for replica, names in lacking.items() if not names]
            if complete:
                return complete + [replica for replica in route if replica not in lacking], []
        if not lacking:
            return route, ["Engines and categories were not checked: SearXNG's /config could not be read."]
        best = min(lacking, key=lambda replica: len(lacking[replica]))
        names = ", ".join(lacking[best])
        if query.verbatim:
            return route, [
                f"SearXNG may have ignored {one_line(names, _MAX_LISTED_CHARS)}: /config lists no such name."
            ]
        _check_names("engine", query.engines, {engine.name for each in instances.values() for engine in each.engines})
        _check_names("category", query.categories, {name for each in instances.values() for name in each.categories})
        return [best], [f"No replica has all that was named. This one lacks {names}."]

    async def notes_on(self, search: Search, results: ResultList) -> list[str]:
        """What SearXNG did to a search without saying so."""
        page = next((page for page in results.pages if page.provider == api.PROVIDER.name), None)
        if page is None:
            return []
        query = results.query
        replica = next(each for each in self._replicas if each.replica == page.replica)
        notes = [] if query.type == "web" else await self._notes_on_type(replica, query, page.hits)
        if query.freshness and not results.hits and not search.offset:
            engines = _engines_asked(await self._config_of(replica), query)
            if engines and not any(engine.time_range for engine in engines):
                notes.append("None of the SearXNG engines that were asked can filter by time, so SearXNG used none.")
        return notes

    async def capabilities(self, request: StatusRequest) -> Capabilities | None:
        if not self._replicas:
            return None
        instances = await self._configs_of(self._replicas, 0 if request.refresh else _KEPT_SECONDS)
        reachable = tuple(instance for instance in instances if not instance.error)
        categories = ReplicaNames.of(instance.categories for instance in reachable)
        category = request.category.lower()
        if category and reachable:
            _check_names("category", [category], categories.available)
            categories = ReplicaNames.of({category}.intersection(instance.categories) for instance in reachable)
        wants_engines = request.engines or request.disabled or category
        return Capabilities(
            reachable=reachable,
            unreachable=tuple(instance for instance in instances if instance.error),
            categories=categories,
            engines=_engine_names(reachable, category, enabled=True) if wants_engines else None,
            disabled_engines=_engine_names(reachable, category, enabled=False) if request.disabled else None,
        )

    async def suggest(self, replicas: Sequence[Endpoint], text: str, language: str) -> tuple[str, ...]:
        """The completions of the first replica that answers."""
        failures = []
        for replica in replicas:
            params = {"q": text, "language": api.language_for(replica, Query(text, language=language))}
            request = HttpRequest(f"{replica.url}/autocompleter", params, api.HEADERS)
            try:
                return await self._senders[replica].ask(request, _suggestions, time.monotonic() + STALL_SECONDS)
            except PassedOverError as error:
                failures.append(str(error))
        raise SearchError(" ".join(["No suggestions could be had.", *failures]))

    async def _configs_of(self, replicas: Iterable[Endpoint], max_age: float) -> list[Instance]:
        return await asyncio.gather(*(self._config_of(replica, max_age) for replica in replicas))

    async def _config_of(self, replica: Endpoint, max_age: float = _KEPT_SECONDS) -> Instance:
        """If its `/config` cannot be read, the `Instance` has an error."""
        if replica in self._configs:
            read_at, instance = self._configs[replica]
            if time.monotonic() - read_at < (min(max_age, _FAILURE_KEPT_SECONDS) if instance.error else max_age):
                return instance

        async def read_anew() -> Instance:
            request = HttpRequest(f"{replica.url}/config", headers=api.HEADERS)
            read = functools.partial(instance_in, replica.url)
            try:
                instance = await self._senders[replica].ask(request, read, time.monotonic() + STALL_SECONDS)
            except PassedOverError as error:
                instance = Instance(url=replica.url, error=error.failure.message)
            self._configs[replica] = time.monotonic(), instance
            return instance

        return await self._reads.run(replica, read_anew)

    async def _notes_on_type(self, replica: Endpoint, query: Query, hits: Sequence[Hit]) -> list[str]:
        """In place of a category that it lacks, SearXNG searches its default one."""
        category = api.CATEGORIES[query.type]
        if category not in api.categories_for(query):
            return [f"type={query.type} was not applied, since the engines or categories that were named replace it."]
        if any(hit.category == category for hit in hits):  # the usual case, which needs no /config
            return []
        instance = await self._config_of(replica)
        if instance.error:
            if any(hit.category for hit in hits):
                return [f"None of these is in SearXNG's `{category}` category, which it may lack."]
            return []
        if category not in instance.categories:
            return [
                f"This SearXNG has no `{category}` category, so it searched its default one: these are general results."
            ]
        if not _engines_asked(instance, query):
            return [f"This SearXNG has no enabled engine in its `{category}` category."]
        return []


def _engines_asked(instance: Instance, query: Query) -> list[Engine]:
    categories = set(api.categories_for(query))
    return [
        engine
        for engine in instance.engines
        if engine.name in query.engines or (engine.enabled and categories.intersection(engine.categories))
    ]


def _engine_names(instances: Iterable[Instance], category: str, *, enabled: bool) -> ReplicaNames:
    def is_listed(engine: Engine) -> bool:
        return engine.enabled == enabled and (not category or category in engine.categories)

    return ReplicaNames.of([engine.name for engine in instance.engines if is_listed(engine)] for instance in instances)


def _lacking(instance: Instance, query: Query) -> list[str]:
    engines = set(query.engines).difference(engine.name for engine in instance.engines)
    categories = set(query.categories).difference(instance.categories)
    return sorted(engines | categories)


def _check_names(what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            shown = one_line(name, MAX_SHOWN_NAME_CHARS)
            listed = one_line(", ".join(sorted(known)), _MAX_LISTED_CHARS)
            raise UsageError(
                f"SearXNG has no {what} `{shown}`",
                advice=f"{did_you_mean(shown, known)}It has: {listed} (search_status).",
                kind="unknown_engine" if what == "engine" else "unknown_category",
            )


def _suggestions(reply: HttpReply) -> tuple[str, ...]:
    body = reply.json
    if reply.status != 200 or not body.is_list():
        raise api.refusal(reply)
    if body.is_list(1):  # OpenSearch's form: the prefix, then the completions
        return body.texts(1)
    return body.texts()
