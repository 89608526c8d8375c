"""Hacker News threads, through the API that Algolia runs for the site's search. One request gives the whole tree."""

import re
import time

import httpx2

from citelode.core.text import counted
from citelode.errors import ReadError
from citelode.fetch.sites.api import SiteApi, Steps, contract_error, id_in, status_error
from citelode.fetch.sites.thread import NO_AUTHOR, Post, Thread, date_from_unix
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply, HttpRequest

_HOST = "news.ycombinator.com"
_FIRST_STORY = 1
_INDEX_LAG_SECONDS = 86_400  # the longest that a new thread has been reported to stay incomplete
_SHORTENED_LINK = re.compile(r'<a href="([^"<>]*+)"[^<>]*+>[^<>]*+(?<=\.\.\.)</a>')
_QUOTATION_MARK = "&gt;"


def _steps_for(url: httpx2.URL) -> Steps[Thread] | None:
    item_id = id_in(url.params.get("id", ""))
    return _read(item_id) if item_id and url.host == _HOST and url.path == "/item" else None


def _read(item_id: int) -> Steps[Thread]:
    item = (yield HttpRequest(f"/api/v1/items/{item_id}")).json
    comments = _comments_under(item)
    if not (item.get("title") or item.get("text") or comments):
        raise contract_error("the item has no title, text or comments")

    is_comment = item.get("type") == "comment"
    summary = f"Hacker News, {counted(len(comments), 'comment')}. They are oldest first, and have no scores."
    if item.get("url"):
        summary += f" The story is at {item.text('url')}"
    elif is_comment and item.get("story_id"):
        summary += f" The whole thread is at https://{_HOST}/item?id={item.text('story_id')}"
    notices = []
    if item.get("type") == "poll":
        notices.append("the API does not give a poll's options")
    if time.time() - (item.number("created_at_i") or 0) < _INDEX_LAG_SECONDS:
        notices.append("this thread is new, so its latest comments may be missing")

    points = item.whole("points")
    first = _post(item, "Comment" if is_comment else "Submitted", "" if points is None else counted(points, "point"))
    return Thread(
        title=item.text("title") or f"Comment by {first.author} on Hacker News",
        author=first.author,
        date=first.date,
        summary=summary,
        posts=[first, *comments],
        notices=notices,
    )


def _comments_under(root: Fields) -> list[Post]:
    """Every comment, each followed by its replies. A thread can be deeper than a function may recurse."""
    posts = []
    has_top_comment = False
    pending = _replies_to(root)
    while pending:
        item, parent = pending.pop()
        pending += _replies_to(item)
        if parent is root:
            has_top_comment = False
        if not item.get("text"):  # a deleted comment keeps its replies
            continue
        if parent is root:
            posts.append(_post(item, "Comment"))
        else:
            mark = f"to {parent.text('author') or 'a deleted comment'}"
            posts.append(_post(item, "Reply", mark, is_reply=has_top_comment))
        has_top_comment = True
    return posts


def _replies_to(item: Fields) -> list[tuple[Fields, Fields]]:
    """Each reply with this item, newest first."""
    replies = sorted(item.each("children"), key=lambda child: child.whole("id") or 0, reverse=True)
    return [(reply, item) for reply in replies]


def _post(item: Fields, label: str, mark: str = "", *, is_reply: bool = False) -> Post:
    return Post(
        label=label,
        author=item.text("author") or NO_AUTHOR,
        date=date_from_unix(item.number("created_at_i")),
        marks=[mark] if mark else [],
        body=_as_html(item.raw("text")),
        body_format="html",
        anchors=[item.raw("id")],
        is_reply=is_reply,
    )


def _as_html(text: str) -> str:
    """The site shortens the text of a long link, and its users quote each other by starting a paragraph with `>`."""
    text = _SHORTENED_LINK.sub(r'<a href="\1">\1</a>', text)
    paragraphs = []
    for paragraph in text.split("<p>"):
        if paragraph.startswith(_QUOTATION_MARK):
            paragraphs.append(f"<blockquote>{paragraph.removeprefix(_QUOTATION_MARK)}</blockquote>")
        else:
            paragraphs.append(f"<p>{paragraph}")
    return "".join(paragraphs)


def _error_in(reply: HttpReply) -> ReadError | None:
    if reply.status == 404:  # not `not_found`, since the site itself may have it
        return ReadError("the API does not have this item yet", kind="unavailable")
    return status_error(reply)


API = SiteApi(
    name="hackernews",
    label="Hacker News",
    origin="https://hn.algolia.com",
    steps_for=_steps_for,
    is_throttled=lambda reply: reply.status in (403, 429),
    error_in=_error_in,
    probe=lambda: _read(_FIRST_STORY),
    html_caveat="a very long thread may go on at &p=2",
)
