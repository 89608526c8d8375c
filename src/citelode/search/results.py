"""What a search gives back."""

import dataclasses
import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from citelode.errors import FailureKind, SearchError
from citelode.upstream.fields import TextPairs
from citelode.upstream.limits import duration_in_words

TEXT_GAP = "[…]"
"""In `Hit.text`, a paragraph of its own that stands for what the provider left out."""


class Hit(NamedTuple):
    """One result. Every text but `text` is inert and on one line; what the provider did not give is empty or None."""

    url: str
    """The page. A place may have none."""
    title: str = ""
    snippet: str = ""
    date: datetime.date | None = None
    text: str = ""
    """The provider's copy of the page, or of pieces of it with `TEXT_GAP` between them, if it sends one."""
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
        fields: dict[str, Any] = {"url": self.url, "title": self.title, "snippet": self.snippet}
        for name, value in zip(self._fields, self, strict=True):
            is_set = value or value == 0
            if is_set and name != "text":
                fields[name] = value
        if self.date:
            fields["date"] = self.date.isoformat()
        if self.engines:
            fields["engines"] = list(self.engines)
        return fields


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
    attributes: TextPairs = ()
    """Labels with their values."""
    links: TextPairs = ()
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
    cause: str
    advice: str = ""
    """What to try. It names settings of that provider at most, so it suits every front end."""
    replica: str = ""
    """Which of the provider's endpoints, when there are several."""
    rest_seconds: float = 0.0
    """How long its circuit breaker stays open."""

    @property
    def message(self) -> str:
        sentences = [self.cause]
        if self.advice:
            sentences.append(self.advice)
        if self.rest_seconds:
            sentences.append(f"Resting for {duration_in_words(self.rest_seconds)}")
        return ". ".join(sentences) + "."

    def __str__(self) -> str:
        return f"{endpoint_name(self.provider, self.replica)}: {self.message}"

    def to_dict(self) -> dict[str, str]:
        return {"provider": self.provider, "kind": self.kind, "message": self.message, "replica": self.replica}


@dataclass(frozen=True, slots=True, kw_only=True)
class Extras:
    """What comes beside a list of hits."""

    answers: tuple[Answer, ...] = ()
    infoboxes: tuple[Infobox, ...] = ()
    corrections: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    unresponsive_engines: TextPairs = ()
    """SearXNG's engines that failed, each with its reason."""
    html_fallback: bool = False
    """Whether SearXNG's HTML page was read in place of its JSON."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Search(Extras):
    """One query's outcome."""

    query: str
    provider: str = ""
    """Who gave the first of `hits`, or found nothing."""
    hits: tuple[Hit, ...] = ()
    offset: int = 0
    next_offset: int | None = None
    """The `offset` that continues the list, or None at its end."""
    failures: tuple[Failure, ...] = ()
    error: str = ""
    """Why no provider answered, or ""."""
    cached: bool = False

    def first(self, count: int) -> "Search":
        """This search with at most `count` hits, and the offset that continues after them."""
        if count >= len(self.hits):
            return self
        return dataclasses.replace(self, hits=self.hits[:count], next_offset=self.offset + count)

    def with_notes(self, notes: Sequence[str]) -> "Search":
        return dataclasses.replace(self, notes=(*self.notes, *notes)) if notes else self

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "answers": [answer._asdict() for answer in self.answers],
            "infoboxes": [infobox.to_dict() for infobox in self.infoboxes],
            "corrections": list(self.corrections),
            "suggestions": list(self.suggestions),
            "unresponsive_engines": [list(pair) for pair in self.unresponsive_engines],
            "html_fallback": self.html_fallback,
            "notes": list(self.notes),
            "failures": [failure.to_dict() for failure in self.failures],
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


class SearchFailedError(SearchError):
    """Every query failed. `searches` holds each one's failures."""

    def __init__(self, cause: str, searches: Sequence[Search] = (), *, advice: str = "") -> None:
        super().__init__(cause, advice=advice)
        self.searches = tuple(searches)

    def __str__(self) -> str:
        # The cause is a list, with a line for each provider.
        return f"{self.cause}\n{self.advice}".strip()


def latest_failures(failures: Iterable[Failure]) -> tuple[Failure, ...]:
    """One failure for each endpoint: its last."""
    return tuple({(failure.provider, failure.replica): failure for failure in failures}.values())


def endpoint_name(provider: str, replica: str) -> str:
    return f"{provider} ({replica})" if replica else provider
