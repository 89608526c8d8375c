"""`deep_search`: choose the sources, gather their pages, and pack the passages that answer, under one deadline."""

import asyncio
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from citelode.core.output import printed
from citelode.core.site_part import SiteFilter
from citelode.evidence.pack.compose import PackOptions
from citelode.evidence.result import Evidence
from citelode.operations.deep_search.gathering import Gathering
from citelode.operations.deep_search.source import Call, Failure, Source
from citelode.operations.deep_search.sources.folder import FolderSource
from citelode.operations.deep_search.sources.named import NamedSource, resolve_named

if TYPE_CHECKING:
    from citelode.search.searcher import Searcher

Plan = Sequence[Sequence[Source]]
"""Sources in tiers. Those of one tier work side by side, and a later tier only while the question is unanswered."""

_ENOUGH_RESULTS = 6  # with fewer pages from the provider, and no answer, a bare domain is explored too


async def plan_for(call: Call, searcher: Callable[[], "Searcher"]) -> Plan:
    """`searcher` is made only when it is used, since a site can be asked although no provider is set up."""
    if call.request.urls:
        named = await asyncio.to_thread(resolve_named, call.request.urls, call.access)
        return [[NamedSource(call, named), FolderSource(call, named.folder_files)]]

    # Imported here, since a call on files needs neither the search stage nor the explorer.
    from citelode.operations.deep_search.sources.search import SearchSource
    from citelode.operations.deep_search.sources.site import SiteSource

    sites = SiteFilter.of(call.request.sites)
    search = SearchSource(call, searcher)
    if not sites.included:
        return [[search]]
    if not await search.is_allowed():
        return [[SiteSource(call, sites)]]
    if all(part.is_bare_domain for part in sites.included):
        return [[search], [SiteSource(call, sites, unless_read=_ENOUGH_RESULTS)]]
    return [[SiteSource(call, sites), search]]


async def deep_search(call: Call, plan: Plan) -> Evidence:
    """If no page was read, this raises the first error that a source of the first tier gives as its reason."""
    gathering = Gathering(call)
    used: list[Source] = []
    for tier in plan:
        if not gathering.progress.answered:
            used += tier
            await gathering.draw_on(tier)

    progress = gathering.progress
    accounts = [source.account(progress) for source in used]
    for account in accounts[: len(plan[0])]:
        if account.error and not progress.read:
            raise account.error

    await gathering.report("Ranking passages", steps_left=1)
    request = call.request
    failures = sorted(progress.failures, key=lambda failure: failure.candidate.rank)
    options = PackOptions(
        max_chars=request.max_chars,
        order=request.order or ("newest" if request.freshness else "relevance"),
        per_site=request.per_site or call.settings.per_site,
        max_excerpts=call.settings.max_excerpts,
        notes=[*(note for account in accounts for note in account.notes), *map(_note_on, failures)],
        provider=" and ".join(sorted(account.name for account in accounts if account.name)),
    )
    return await call.ranking.pack(options, call.deadline, functools.partial(printed, format=request.format))


def _note_on(failure: Failure) -> str:
    """The advice is left out, unless it names a setting or a call that would get the page."""
    candidate, error = failure
    return f"Not read: {candidate.name} ({error if error.has_remedy else error.cause})"
