"""What a search gives back."""

import dataclasses
import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from citelode.errors import SearchError
from citelode.search import render

FailureKind = Literal[
    "key", "quota", "slow_down", "blocked", "setup", "outage", "stalled", "rejected", "engines", "busy", "empty"
]


class Hit(NamedTuple):
    """One result. Every text but `text` is inert and on one line; what the provider did not give is empty or None."""

    url: str
    """The page. A place may have none."""
    title: str = ""
    snippet: str = ""
    date: datetime.date | None = None
    text: str = ""
    """More of the page than the snippet, from the providers that send it."""
    provider: str = ""
    score: float | None = None
    engines: tuple[str, ...] = ()
    category: str = ""
    source: str = ""
    author: str = ""
    thumbnail: str = ""
    # Images
    image: str = ""
    width: int | None = None
    height: int | None = None
    # Videos
    duration: str = ""
    views: int | None = None
    embed: str = ""
    # Places
    address: str = ""
    phone: str = ""
    hours: str = ""
    rating: float | None = None
    reviews: int | None = None
    price: str = ""
    latitude: float | None = None
    longitude: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Address, title and snippet, and whichever other fields are set, but for the long `text`."""
        fields: dict[str, Any] = {
            name: value for name, value in zip(self._fields, self, strict=True) if value or value == 0
        }
        fields.pop("text", None)
        if self.date:
            fields["date"] = self.date.isoformat()
        if self.engines:
            fields["engines"] = list(self.engines)
        return {"url": self.url, "title": self.title, "snippet": self.snippet} | fields


class Answer(NamedTuple):
    """A provider's direct answer."""

    text: str
    url: str = ""


class Infobox(NamedTuple):
    """A provider's fact sheet on the query's subject."""

    title: str
    text: str = ""
    url: str = ""
    image: str = ""
    attributes: tuple[tuple[str, str], ...] = ()
    """Labels with their values."""
    links: tuple[tuple[str, str], ...] = ()
    """Titles with their addresses."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "attributes": [{"label": label, "value": value} for label, value in self.attributes],
            "links": [{"title": title, "url": url} for title, url in self.links],
        }


class Failure(NamedTuple):
    """Why a provider was passed over."""

    provider: str
    kind: FailureKind
    message: str
    replica: str = ""
    """Which SearXNG, when there are several."""

    def __str__(self) -> str:
        return f"{self.provider}{self.replica and f' ({self.replica})'}: {self.message}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """One query's outcome."""

    query: str
    provider: str = ""
    """Who gave the first of `hits`, or found nothing."""
    hits: tuple[Hit, ...] = ()
    offset: int = 0
    next_offset: int | None = None
    """The `offset` that continues the list, or None at its end."""
    answers: tuple[Answer, ...] = ()
    infoboxes: tuple[Infobox, ...] = ()
    corrections: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    unresponsive_engines: tuple[tuple[str, str], ...] = ()
    """SearXNG's engines that failed, each with its reason."""
    html_fallback: bool = False
    """Whether SearXNG's HTML page was read in place of its JSON."""
    notes: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    error: str = ""
    """Why no provider answered, or ""."""
    cached: bool = False

    def first(self, count: int) -> "Search":
        """This search with at most `count` hits, and the offset that continues after them."""
        if count >= len(self.hits):
            return self
        return dataclasses.replace(self, hits=self.hits[:count], next_offset=self.offset + count)

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "answers": [answer._asdict() for answer in self.answers],
            "infoboxes": [infobox.to_dict() for infobox in self.infoboxes],
            "corrections": list(self.corrections),
            "suggestions": list(self.suggestions),
            "unresponsive_engines": [list(pair) for pair in self.unresponsive_engines],
            "html_fallback": self.html_fallback,
            "notes": list(self.notes),
            "failures": [failure._asdict() for failure in self.failures],
            "error": self.error,
        }
        return {
            "query": self.query,
            "provider": self.provider,
            "results": [hit.to_dict() for hit in self.hits],
            "offset": self.offset,
            "next_offset": self.next_offset,
            "cached": self.cached,
        } | {name: value for name, value in optional.items() if value}


@dataclass(frozen=True, slots=True)
class SearchResults:
    """The outcome of each query of a call. `str()` is the text of `search_web`."""

    searches: tuple[Search, ...]
    pages: tuple[str, ...] = ()
    """The top results' content, ready to print."""
    max_chars: int = 20_000

    def __str__(self) -> str:
        return render.text(self)

    def to_dict(self) -> dict[str, Any]:
        searches = {"searches": [search.to_dict() for search in self.searches]}
        return {**searches, "pages": list(self.pages)} if self.pages else searches

    def to_json(self) -> str:
        """`to_dict()` as JSON, cut to `max_chars` as the text is."""
        return render.json_text(self)


class SearchFailedError(SearchError):
    """Every query failed. `searches` holds each one's failures."""

    def __init__(self, message: str, searches: Sequence[Search] = ()) -> None:
        super().__init__(message)
        self.searches = tuple(searches)
