"""The sections of a changelog that lie between two versions.

No ranking finds them: the notes on 1.3 share no word with "what changed between 1.2 and 1.5".
"""

import dataclasses
import re
import sys
from collections.abc import Sequence

from citelode.core.markdown import Heading

Version = tuple[int, ...]

_NUMBER = r"\d{1,6}(?:\.\d{1,6}){1,3}"
_VERSION = r"v?(\d{1,6}(?:\.\d{1,6}){0,3})(?:\.x)?(?!\.?\d)"
_NAMED_VERSION = rf"(?:[^\W\d][\w-]{{0,30}}+ ){{0,2}}?{_VERSION}"  # "Flask version 1.2"
_RANGE = re.compile(
    rf"(?<![\w.]){_VERSION} ?(?:\.{{2,3}}|->|→|–|-| (?:and|(?:up )?to|through|until|vs\.?|with) ) ?{_NAMED_VERSION}",
    re.IGNORECASE,
)
_SINCE = re.compile(rf"\b(?:since|after|newer than) {_NAMED_VERSION}", re.IGNORECASE)
_ASKS_FOR_CHANGES = re.compile(
    r"\b(?:chang|new\b|upgrad|updat|migrat|mov(?:e|ing)|releases?\b|differ|fix|br[eo]a?k|deprecat|add(?:ed|itions)|remov)",
    re.IGNORECASE,
)
# A number that words follow at the start of a heading is that of a section: "3.2 Installing".
# Nor is "Upgrading from 1.2" a release.
_RELEASE_TITLE = re.compile(
    rf"(?!{_NUMBER}\.? (?!(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w{{0,6}}\.? \d)[^\W\d])"
    r"(?!.{0,40}?\b(?:from|since|to|for|with) v?\d)"
    rf".{{0,40}}?(?<![\w.])v?({_NUMBER})",
    re.IGNORECASE,
)
_LATEST: Version = (sys.maxsize,)


def asks_for_releases(question: str) -> bool:
    """Whether a question is about the changes between two versions, or since one."""
    return bool(_ASKS_FOR_CHANGES.search(question) and (_RANGE.search(question) or _SINCE.search(question)))


def releases_asked_about(question: str, headings: Sequence[Heading]) -> list[Heading]:
    """The releases that a question about changes needs. For any other question, none."""
    return releases_in(question, headings) if asks_for_releases(question) else []


def releases_in(text: str, headings: Sequence[Heading]) -> list[Heading]:
    """The releases in the range that `text` names, in the page's order.

    Those after the older version count, up to and with the newer: their notes are what differs between the two.
    """
    named = _RANGE.search(text) or _SINCE.search(text)
    if not named:
        return []
    versions = [_version(number) for number in named.groups()]
    older, newer = sorted([*versions, _LATEST][:2])
    releases = [
        (heading, _version(title[1])) for heading in headings if (title := _RELEASE_TITLE.match(heading.path[-1]))
    ]
    # Some changelogs give a patch a deeper heading than the release above it, which then seems to hold it.
    next_starts = [heading.start for heading, _ in releases[1:]]
    return [
        dataclasses.replace(heading, end=min(heading.end, next_start))
        for (heading, version), next_start in zip(releases, [*next_starts, sys.maxsize], strict=False)
        if older < version <= newer
    ]


def _version(number: str) -> Version:
    """Without zeros at its end, so that 1.2 is 1.2.0."""
    return tuple(map(int, re.sub(r"(?:\.0)+$", "", number).split(".")))
