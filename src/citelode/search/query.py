"""One search, with its filters in the terms that several providers share."""

import datetime
from typing import Literal, NamedTuple

from citelode.arguments.kinds import WINDOWS
from citelode.arguments.requests import SearchRequest
from citelode.core.language_tags import LanguageTag, parse_language_tag
from citelode.core.site_part import SiteFilter

Filter = Literal[
    "freshness", "dates", "sites", "language", "region", "safesearch", "engines", "categories", "min_score"
]
"""`freshness` is a window that ends today, and `dates` a range."""

DateRange = tuple[datetime.date | None, datetime.date | None]
"""A first and a last day. None is an open end."""


class Query(NamedTuple):
    """One search. All fields but the last two are those of `SearchRequest`."""

    text: str
    type: str = "web"
    freshness: str = ""
    sites: tuple[str, ...] = ()
    language: str = ""
    region: str = ""
    safesearch: str = ""
    engines: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    min_score: float | None = None
    verbatim: bool = False
    likely_language: str = ""
    """What the text seems to be written in. It is no filter, and is set only if a provider `assumes_english`."""
    private: tuple[str, ...] = ()
    """The entries of `sites`, and the words of the text, that name private hosts. `PrivacyGate` sets it."""

    @classmethod
    def all_of(cls, request: SearchRequest) -> list["Query"]:
        """A request's distinct queries."""
        first = cls(request.query, **{name: getattr(request, name) for name in cls._fields if hasattr(request, name)})
        return [first, *(first._replace(text=text) for text in request.more_queries if text != request.query)]

    @property
    def public(self) -> "Query":
        """The query as a third party gets it."""
        text = " ".join(word for word in self.text.split(" ") if word not in self.private)
        return self._replace(text=text, sites=tuple(entry for entry in self.sites if entry not in self.private))

    @property
    def filters(self) -> list[Filter]:
        """The filters that are set."""
        values: dict[Filter, object] = {
            "dates" if self.has_date_range else "freshness": self.freshness,
            "sites": self.sites,
            "language": self.language not in ("", "all"),
            "region": self.region,
            "safesearch": self.safesearch,
            "engines": self.engines,
            "categories": self.categories,
            "min_score": self.min_score is not None,
        }
        return [name for name, value in values.items() if value]

    @property
    def filter_arguments(self) -> list[str]:
        """The same, by the names of their arguments."""
        return ["freshness" if name == "dates" else name for name in self.filters]

    @property
    def has_date_range(self) -> bool:
        return ".." in self.freshness

    @property
    def days(self) -> DateRange:
        """The first and last day that are admitted."""
        if self.freshness in WINDOWS:
            return today() - datetime.timedelta(WINDOWS[self.freshness]), None
        first, _, last = self.freshness.partition("..")
        return _day(first), _day(last)

    @property
    def window(self) -> str:
        """The window (day to year), or the shortest one that covers the date range, or ""."""
        if not self.has_date_range:
            return self.freshness
        first, _ = self.days
        if first is None:
            return ""
        for name, days in WINDOWS.items():
            # A day is spared because providers count a month as 30 days, and from the hour.
            if (today() - first).days < days - 1:
                return name
        return ""

    @property
    def locale(self) -> LanguageTag:
        return locale_of(self.language)

    @property
    def safe(self) -> bool | None:
        """Safe search as a switch, or None to leave it to the provider."""
        return self.safesearch != "off" if self.safesearch else None

    @property
    def site_filter(self) -> SiteFilter:
        return SiteFilter.of(self.sites)

    @property
    def included_domains(self) -> list[str]:
        """For a hosted provider that takes only domains."""
        return list(dict.fromkeys(part.domain for part in self.site_filter.included))

    @property
    def excluded_domains(self) -> list[str]:
        """The same. An exclusion with a path is left out, since the rest of its domain is still wanted."""
        return [part.domain for part in self.site_filter.excluded if not part.path]


def locale_of(text: str) -> LanguageTag:
    """A language with at most a country. Chinese always has one, CN or TW, which stands for its script."""
    tag = None if text == "all" else parse_language_tag(text, exact=True)
    if tag is None:
        return LanguageTag("")
    # A region may also be a number, such as 419 for Latin America, which no provider takes.
    country = tag.region if tag.region.isalpha() else ""
    if tag.language == "zh":
        traditional = tag.script == "Hant" or (tag.script != "Hans" and country in ("TW", "HK", "MO"))
        country = "TW" if traditional else "CN"
    return LanguageTag(tag.language, region=country)


def _day(text: str) -> datetime.date | None:
    return datetime.date.fromisoformat(text) if text else None


def today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()
