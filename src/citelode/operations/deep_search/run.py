"""`deep_search`: choose the sources, gather their pages, and pack the passages that answer, under one deadline."""

import asyncio
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from citelode.core.output import printed
from citelode.core.site_part import SiteFilter
from citelode.errors import UsageError
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.result import Evidence
from citelode.operations.deep_search.gathering import Gathering
from citelode.operations.deep_search.source import Call, Source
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

    if call.request.library:
        return await _plan_for_library(call)

    # Imported here, since a call on files needs neither the search stage nor the explorer.
    from citelode.operations.deep_search.sources.links import LinkSource
    from citelode.operations.deep_search.sources.search import FurtherSearchSource, SearchSource
    from citelode.operations.deep_search.sources.site import SiteSource

    sites = SiteFilter.of(call.request.sites)
    search = SearchSource(call, searcher)
    going_back: Plan = [[FurtherSearchSource(search)], [LinkSource(call, sites)]] if call.parts else []
    if not sites.included:
        return [[search], *going_back]
    if all(part.is_bare_domain for part in sites.included):
        return [[search], *going_back, [SiteSource(call, sites, unless_read=_ENOUGH_RESULTS)]]
    return [[SiteSource(call, sites), search], *going_back[:1]]  # exploring follows links itself


async def _plan_for_library(call: Call) -> Plan:
    """No provider is asked, since the package may be private."""
    from citelode.operations.deep_search.sources.library import LibrarySource
    from citelode.operations.deep_search.sources.library_site import LibrarySiteSource

    if call.access.project is None:
        advice = "Set CITELODE_PROJECT to the project's folder, or leave `library` out to search the web."
        raise UsageError("This server may read no installed library", advice=advice)
    library = await asyncio.to_thread(call.access.project.library, call.request.library)
    plan: list[list[Source]] = [[LibrarySource(call, library)]]
    if library[0].documentation_url:
        plan.append([LibrarySiteSource(call, library[0])])
    return plan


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
    if not progress.read and any(account.error for account in accounts[: len(plan[0])]):
        # That a private site was not searched for is as it should be. Why it could not be read says more.
        errors = [account.error for account in accounts if account.error]
        raise min(errors, key=lambda error: error.kind == "private_name")

    await gathering.report("Ranking passages", steps_left=1)
    request = call.request
    options = PackOptions(
        max_chars=request.max_chars,
        order=request.order or ("newest" if request.freshness else "relevance"),
        per_site=request.per_site or call.settings.per_site,
        max_excerpts=call.settings.max_excerpts,
        notes=[*(note for account in accounts for note in account.notes), *gathering.notes],
        provider=" and ".join(sorted(account.name for account in accounts if account.name)),
        named_unread=sum(failure.candidate.is_named for failure in progress.failures),
    )
    return await call.ranking.pack(options, call.deadline, functools.partial(printed, format=request.format))
