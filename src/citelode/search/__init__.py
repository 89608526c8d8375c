"""Search: many providers behind one vocabulary, with fallback, pacing and a shared cache."""

from typing import TYPE_CHECKING

from citelode.search.offer import Offer, default_order, offered
from citelode.search.results import Answer, Failure, Hit, Infobox, Search, SearchFailedError, SearchResults
from citelode.search.status import Capabilities, Instance, ProviderStatus, Status

if TYPE_CHECKING:
    from citelode.search.searcher import Searcher

__all__ = [
    "Answer",
    "Capabilities",
    "Failure",
    "Hit",
    "Infobox",
    "Instance",
    "Offer",
    "ProviderStatus",
    "Search",
    "SearchFailedError",
    "SearchResults",
    "Searcher",
    "Status",
    "default_order",
    "offered",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "Searcher":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from citelode.search.searcher import Searcher  # it loads the HTTP stack, which `offered` must not wait for

        return Searcher
