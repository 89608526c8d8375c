"""For each part that is still unanswered, a link that names its subject on one of the pages that were read."""

import time
from dataclasses import replace

from citelode.core.site_part import SiteFilter
from citelode.core.urls import host_of
from citelode.errors import ReadError
from citelode.evidence.terms import terms_of
from citelode.operations.deep_search.source import Batch, Call, Candidate, Progress, Source
from citelode.operations.explore.links import WithoutActions
from citelode.operations.explore.matching import BYTES_A_LINK, KnownPage, search_links
from citelode.operations.explore.terms import Terms, subject_of

_MAX_PARTS = 3
_MAX_LINKS = 20_000  # of all the pages together
_MIN_SECONDS = 5  # with less time left, a page would hardly come
_NAMING_SHARE = 0.5  # a link names a subject if it has this much of it, or if this much of its text is the subject


class LinkSource(Source):
    """One batch. The pages must have been read with their links."""

    activity = "Following links"

    def __init__(self, call: Call, sites: SiteFilter) -> None:
        self._call = call
        self._sites = sites
        self._is_spent = False

    async def more(self, progress: Progress) -> Batch | None:
        call = self._call
        if self._is_spent or not progress.open_parts or time.monotonic() > call.deadline - _MIN_SECONDS:
            return None
        self._is_spent = True
        links = [link for page in progress.read.values() for link in page.links][:_MAX_LINKS]
        terms = Terms.of("", parts=progress.open_parts)
        size = len(links) * BYTES_A_LINK
        try:
            findings = await call.reader.workers.run(search_links, links, terms, self._sites, size=size)
        except ReadError:
            return None
        linked = [page for page in findings.pages.values() if page.labels and not progress.has_tried(page.url)]
        urls = dict.fromkeys(filter(None, (self._link_for(part, linked, terms) for part in progress.open_parts)))
        hosts = {host_of(page.url) for page in progress.read.values()}
        candidates = [self._candidate(url, hosts) for url in list(urls)[:_MAX_PARTS]]
        return Batch(candidates, wait_for_all=False, deadline=call.deadline) if candidates else None

    def _link_for(self, part: str, linked: list[KnownPage], terms: Terms) -> str:
        """Of the links that name the part, the one with most of its terms, in its text and then in its address."""
        subject, own = subject_of(part, self._call.parts), set(terms_of(part))
        scores = {}
        for page in linked:
            in_address = own.intersection(terms.words[term] for term in page.title_terms)
            for label in page.labels:
                words = {terms.words[term] for term in label.terms}
                named = len(words & subject)
                if named and named >= _NAMING_SHARE * min(len(subject), len(label.text.split())):
                    scores[page.url, label.text] = len(words & own), len(in_address), -len(label.text)
        return max(scores, key=scores.__getitem__)[0] if scores else ""

    def _candidate(self, url: str, hosts: set[str]) -> Candidate:
        access = self._call.access.picking(WithoutActions(self._sites.included, self._sites.excluded))
        if host_of(url) not in hosts:  # a page of the open web must not steer a request into the user's network
            access = replace(access, private_hosts=False)
        return Candidate(url, self._call.reading(url, access))
