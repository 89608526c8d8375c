"""Where a map mentions a question's terms.

A large map is parsed and searched in a worker, and only these findings come back, so the server never holds one.
"""

import bisect
import heapq
import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from citelode.core.page import Link
from citelode.core.site_part import SiteFilter
from citelode.core.text import one_line
from citelode.core.urls import without_tracking
from citelode.evidence.languages import stemmer_for
from citelode.evidence.terms import Matcher
from citelode.fetch.sitemaps.contents import map_of_links, unlinked_contents_of
from citelode.fetch.sitemaps.parse import parse_map
from citelode.fetch.sitemaps.search_indexes import search_index_of
from citelode.fetch.sitemaps.site_map import InvertedIndex, MapAddress, MapEntry, SiteMap
from citelode.operations.explore.addresses import is_worth_reading, language_in, page_key
from citelode.operations.explore.links import SeenLink, followable, is_document
from citelode.operations.explore.terms import Terms

BYTES_A_LINK = 200
"""Roughly, to tell a worker how large a job `search_links` is."""

MAX_PAGES = 5000
"""Of one map, those that hold the most terms are kept."""
_MAX_LABELS = 60  # of one page in one map: those that hold the most terms
_MAX_LABEL_CHARS = 200
_MAX_FURTHER_MAPS = 1000  # far more than any allowance reads, so that the best can be chosen
# Two letters may also name a department or a tool, as in `/hr/`, `/it/` and `/go/`. One of these settles it.
_SURELY_LANGUAGES = frozenset(["de", "en", "es", "fr", "ja", "ko", "nl", "pt", "ru", "sv", "tr", "zh"])
_SHORTEST_STEM = 4  # a shorter one is the start of too many words
_TURNS_THE_PAGE = re.compile(r"\W*+(?:next|prev|previous|up|here|more)?\W*+", re.IGNORECASE)  # no title


class Label(NamedTuple):
    """A link's text, a heading or an index entry, of which it or its context holds a term."""

    text: str
    context: str
    terms: frozenset[int]
    context_terms: frozenset[int]


@dataclass(slots=True, eq=False)
class KnownPage:
    """What maps and links say of one page."""

    url: str
    title: str = ""
    title_terms: set[int] = field(default_factory=set)
    """In its title or its address."""
    labels: set[Label] = field(default_factory=set)
    label_count: int = 0
    """With those that hold no term."""
    text_terms: Counter[int] = field(default_factory=Counter)
    """How many of its sections hold each term. An inverted index knows only that one does."""
    text_length: float = 0
    """Against the mean in its search index, or 0 if it is in none."""

    @property
    def terms(self) -> set[int]:
        """In any field."""
        return self.title_terms.union(self.text_terms, *(label.terms | label.context_terms for label in self.labels))

    def best_labels(self) -> list[Label]:
        """Those with the most terms first, and of equals the shortest."""
        return sorted(self.labels, key=lambda label: (-len(label.terms | label.context_terms), len(label.text), label))

    def update(self, other: Self) -> None:
        """Add what another map says of the same page."""
        self.title = self.title or other.title
        self.title_terms |= other.title_terms
        self.labels |= other.labels
        self.label_count += other.label_count
        self.text_terms |= other.text_terms
        self.text_length = other.text_length or self.text_length


@dataclass(frozen=True, slots=True)
class MapFindings:
    """What one map says of the pages that may be read, as far as it bears on the question."""

    pages: dict[str, KnownPage] = field(default_factory=dict)
    """By `page_key`."""
    further_maps: Sequence[MapAddress] = ()
    has_full_text: bool = False
    passed_over: set[str] = field(default_factory=set)
    """The keys of the links that are not to be followed."""


def search_map(
    address: MapAddress, data: bytes, content_type: str | None, terms: Terms, sites: SiteFilter
) -> MapFindings:
    """A worker's job. Raises `ReadError` if the bytes are no map."""
    return findings_in(parse_map(address, data, content_type), terms, sites)


def generators_maps(source: str, url: str) -> tuple[MapAddress | None, list[MapAddress]]:
    """The search index and the unlinked contents pages that a page's HTML gives away."""
    return search_index_of(source, url), unlinked_contents_of(source, url)


def search_links(links: Sequence[Link], terms: Terms, sites: SiteFilter) -> MapFindings:
    """A worker's job: the links of a page that was read are a small map."""
    return findings_in(map_of_links(links), terms, sites)


def findings_in(site_map: SiteMap, terms: Terms, sites: SiteFilter) -> MapFindings:
    """The map's pages inside `sites`, with the terms that it has for each."""
    pages: dict[str, KnownPage] = {}
    by_url: dict[str, KnownPage] = {}
    for url in dict.fromkeys(entry.url for entry in site_map.entries):
        if is_worth_reading(url) and sites.admits(url):
            by_url[url] = pages.setdefault(page_key(url), KnownPage(without_tracking(url)))
    entries = [entry for entry in dict.fromkeys(site_map.entries) if entry.url in by_url]

    matcher = Matcher(terms.words, terms.language)
    paths = (_words_of_address(page.url) for page in pages.values())
    for page, found in zip(pages.values(), _terms_in(paths, matcher), strict=True):
        page.title_terms |= found
    _add_entries(entries, by_url, matcher)
    if site_map.index:
        _add_index(site_map.index, by_url, terms)

    lengths = [page.text_length for page in pages.values() if page.text_length]
    mean_length = statistics.fmean(lengths or [1])
    for page in pages.values():
        page.text_length /= mean_length
        page.labels = set(page.best_labels()[:_MAX_LABELS])
    known = set(pages)
    further_maps = site_map.further_maps[:_MAX_FURTHER_MAPS]
    if site_map.is_links:
        urls = _followable(entries, by_url, site_map)
        pages = {key: page for key, page in pages.items() if page.url in urls}
        further_maps = [address for address in further_maps if page_key(address.url) in pages]
    passed_over = known - pages.keys()
    if len(pages) > MAX_PAGES:
        pages = without_translations(pages, terms)
        pages = dict(heapq.nlargest(MAX_PAGES, pages.items(), key=lambda item: len(item[1].terms)))
    return MapFindings(pages, further_maps, bool(lengths), passed_over)


def without_translations(pages: dict[str, KnownPage], terms: Terms) -> dict[str, KnownPage]:
    """One copy of each page, which takes over what is known of the others: in the question's language, if it can be."""
    copies: dict[str, dict[str, str]] = defaultdict(dict)
    for key in pages:
        language, shared_key = language_in(key)
        copies[shared_key][key] = language
    preferred = [terms.asked_in, terms.language, "", "en"]
    kept = dict(pages)
    for languages in copies.values():
        if len(languages) == 1 or _SURELY_LANGUAGES.isdisjoint(languages.values()):
            continue
        best, *others = sorted(languages, key=lambda key: [*preferred, languages[key]].index(languages[key]))
        for key in others:
            if languages[key] not in terms.words:  # it may be a country that was asked about
                pages[best].update(kept.pop(key))
    return kept


def _followable(entries: Sequence[MapEntry], by_url: dict[str, KnownPage], site_map: SiteMap) -> set[str]:
    """Of a page's links, the addresses that have a reason to be read."""
    contents = {address.url for address in site_map.further_maps}
    links: dict[KnownPage, SeenLink] = {}
    for entry in entries:
        page = by_url[entry.url]
        link = links.setdefault(page, SeenLink(page.url))
        link.texts.add(entry.label)
        link.is_control |= entry.is_control
        link.is_asked |= entry.url in contents
    for page, link in links.items():
        # The words beside a link, or in its address, may be those of the record that it acts on.
        link.is_asked |= bool(page.terms) if is_document(page.url) else any(label.terms for label in page.labels)
    return followable(list(links.values()))


def _add_entries(entries: Sequence[MapEntry], by_url: dict[str, KnownPage], matcher: Matcher) -> None:
    in_labels = _terms_in((entry.label for entry in entries), matcher)
    in_contexts = _terms_in((entry.context for entry in entries), matcher)
    in_texts = _terms_in((entry.text for entry in entries), matcher)
    for entry, in_label, in_context, in_text in zip(entries, in_labels, in_contexts, in_texts, strict=True):
        page = by_url[entry.url]
        if entry.is_title:
            page.title_terms |= in_label
        if entry.is_title or not (page.title or _TURNS_THE_PAGE.fullmatch(entry.label)):
            page.title = one_line(entry.label, _MAX_LABEL_CHARS)
        if entry.label or entry.context:
            page.label_count += 1
        if in_label or in_context:
            text, context = one_line(entry.label, _MAX_LABEL_CHARS), one_line(entry.context, _MAX_LABEL_CHARS)
            page.labels.add(Label(text, context, in_label, in_context - in_label))
        page.text_length += len(entry.text)
        page.text_terms.update(in_text)


def _add_index(index: InvertedIndex, by_url: dict[str, KnownPage], terms: Terms) -> None:
    pages = {number: by_url[url] for number, url in enumerate(index.urls) if url in by_url}
    stem_counts = Counter(itertools.chain.from_iterable(index.postings.values()))
    for number, page in pages.items():
        page.text_length = stem_counts[number]
    stem = stemmer_for(terms.language)
    for term, word in enumerate(terms.words):
        holders = {number for key in _index_keys(word, stem(word), index) for number in index.postings[key]}
        for number in holders & pages.keys():
            pages[number].text_terms[term] = 1


def _index_keys(word: str, stem: str, index: InvertedIndex) -> list[str]:
    """Sphinx has changed stemmers: the older one makes `dai` of "day" and `gener` of "generate"."""
    known = [key for key in (word, stem, re.sub("y$", "i", stem)) if key in index.postings]
    if known:
        return known
    shorter = (stem[:length] for length in (len(stem) - 1, len(stem) - 2) if length >= _SHORTEST_STEM)
    return [key for key in shorter if key in index.postings][:1]


def _terms_in(texts: Iterable[str], matcher: Matcher) -> Iterator[frozenset[int]]:
    """The terms in each text. They are searched as one, which is far quicker than many short searches."""
    texts = list(texts)
    ends = list(itertools.accumulate(len(text) + 1 for text in texts))
    found: dict[int, set[int]] = {}
    for match in matcher.matches("\n".join(texts)):
        if match.weight == 1:
            found.setdefault(bisect.bisect_right(ends, match.start), set()).add(match.term)
    return (frozenset(found.get(index, ())) for index in range(len(texts)))


def _words_of_address(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path.removesuffix('.html')} {parts.query} {parts.fragment}")
