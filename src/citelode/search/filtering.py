"""Tidy what a provider returned: apply the filters that it could not, say which nobody did, and merge duplicates."""

from dataclasses import replace

from citelode.core.urls import canonical, host_of, without_tracking
from citelode.search.fusion import add_hit
from citelode.search.provider import Endpoint, ResultPage
from citelode.search.query import Filter, Query
from citelode.search.refusals import broken_contract
from citelode.search.results import Hit
from citelode.upstream.fields import non_empty
from citelode.upstream.messages import HttpRequest

_DATE_FILTERS = {"freshness", "dates"}
# What we can check on the hits ourselves.
_LOCAL_FILTERS = {*_DATE_FILTERS, "sites", "min_score"}


def filtered(page: ResultPage, query: Query, endpoint: Endpoint, request: HttpRequest, notes: list[str]) -> ResultPage:
    """The page that answered `request`, as it is cached and shown. `notes` say how its text differed from the query."""
    provider = endpoint.provider
    are_places = query.type == "local"
    usable = [hit for hit in page.hits if hit.url or (are_places and hit.title)]  # a place may have no website
    if page.hits and not usable:
        raise broken_contract("no result in the reply has an address")

    unapplied = [name for name in query.filters if name not in provider.filters or request.unapplied.get(name)]
    kept = usable
    if query.sites:
        sites = query.site_filter
        kept = [hit for hit in kept if sites.admits(hit.url)]
    if (provider.loose_dates and query.has_date_range) or _DATE_FILTERS.intersection(unapplied):
        kept = _within_dates(kept, query)
    if query.min_score is not None:
        kept = [hit for hit in kept if hit.score is None or hit.score >= query.min_score]

    hits: dict[str, Hit] = {}
    for hit in kept:
        url = without_tracking(hit.url)
        tidied = hit._replace(url=url, title=hit.title or host_of(url), provider=provider.name)
        add_hit(hits, _duplicate_key(hit, query), tidied)
    return replace(
        page,
        hits=tuple(hits.values()),
        keys=tuple(hits),
        answers=tuple(answer for answer in page.answers if answer.text),
        infoboxes=tuple(infobox for infobox in page.infoboxes if infobox.title),
        corrections=non_empty(*page.corrections),
        suggestions=non_empty(*page.suggestions),
        notes=(*page.notes, *notes, *_notes(provider.name, query, unapplied, kept)),
        provider=provider.name,
        replica=endpoint.replica,
        dropped=len(usable) - len(kept),
    )


def _within_dates(hits: list[Hit], query: Query) -> list[Hit]:
    """Undated hits are kept."""
    first, last = query.days
    return [hit for hit in hits if not hit.date or (first or hit.date) <= hit.date <= (last or hit.date)]


def _notes(provider: str, query: Query, unapplied: list[Filter], hits: list[Hit]) -> list[str]:
    notes = []
    ignored = [name for name in unapplied if name not in _LOCAL_FILTERS]
    if ignored:
        notes.append(f"{provider} could not apply {', '.join(ignored)}.")
    if _DATE_FILTERS.intersection(unapplied):
        notes.append(f"{provider} cannot filter by these dates: dated results were checked, undated ones kept.")
    if query.min_score is not None and any(hit.score is None for hit in hits):
        notes.append(f"min_score was not applied to results that {provider} did not score.")
    return notes


def _duplicate_key(hit: Hit, query: Query) -> str:
    if query.type == "local":  # the branches of a chain share one website
        return f"{hit.title} {hit.address}"
    return canonical(hit.image or hit.url)  # and one page can hold many images
