"""What a reader makes of a site's replies: a title and posts, whose bodies are still as their authors wrote them."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citelode.convert.options import ConvertOptions
from citelode.core.page import Page, PostRole

BodyFormat = Literal["comment", "markdown", "html"]
"""`comment` is Markdown in which every line break counts, as in GitHub's issues."""

NO_AUTHOR = "a deleted user"


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """A question, answer, comment, review or release."""

    label: str
    """The first words of its heading, such as `Answer`."""
    author: str = ""
    date: datetime.date | None = None
    marks: Sequence[str] = ()
    """The rest of its heading, such as `accepted`, `maintainer` or `score 12`."""
    role: PostRole = "other"
    """`endorsed` is what the site itself vouches for: an accepted answer, or a maintainer's word."""
    body: str = ""
    body_format: BodyFormat = "comment"
    preface: str = ""
    """Markdown from the reader that goes above the body, such as the lines that a review comment is about."""
    postscript: str = ""
    """The same below the body, such as a release's files."""
    anchors: Sequence[str] = ()
    """Each `#fragment` by which the site's own links name it."""
    is_reply: bool = False
    """It belongs under the nearest post above it that is no reply."""
    keeps_headings: bool = False
    """The body is a document by the owners of the page, such as release notes, and not a post by anyone."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Thread:
    """One page of a site."""

    title: str = ""
    author: str = ""
    date: datetime.date | None = None
    summary: str = ""
    """Plain text above the posts: the state, labels and counts."""
    posts: Sequence[Post] = ()
    base_url: str = ""
    """What relative links in the posts are relative to, if not the address that was read."""
    notices: Sequence[str] = ()
    """What is missing from it."""
    interrupted: bool = False
    """A request failed on the way, so a later read may get more."""


def render_thread(thread: Thread, url: str, options: ConvertOptions) -> Page:
    """The job that a worker is given. Only the worker loads the converters."""
    from citelode.fetch.sites.render import render

    return render(thread, url, options)


def date_from_unix(seconds: float | None) -> datetime.date | None:
    if not seconds:
        return None
    try:
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    except (OverflowError, OSError, ValueError):
        return None
